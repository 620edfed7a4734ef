/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_RX_H
#define MCLAG_RX_H

#include <linux/netfilter.h>

nf_hookfn mclag_member_ingress, mclag_bond_ingress, mclag_icl_ingress;

#endif
