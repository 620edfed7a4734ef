/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_TX_H
#define MCLAG_TX_H

#include "group.h"

nf_hookfn mclag_bond_egress, mclag_member_egress, mclag_standin_egress, mclag_icl_egress;

/* These consume a frame that has data at its Ethernet header. */
void mclag_tx_serve(struct mclag_group *group, struct mclag_icl *in, struct sk_buff *skb,
		    u8 hops, struct mclag_lan lan);
bool mclag_tx_marked(struct mclag_icl *icl, struct sk_buff *skb, const struct mclag_mark *mark);

#endif
