/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_GATEWAY_H
#define MCLAG_GATEWAY_H

#include "icl.h"

nf_hookfn mclag_gateway_ingress;
void mclag_gateway_receive(struct mclag_icl *in, struct sk_buff *skb, u8 hops);

#endif
