/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_DETOUR_H
#define MCLAG_DETOUR_H

#include "icl.h"

static inline bool mclag_is_ifb(const struct net_device *dev)
{
	return dev->rtnl_link_ops && !strcmp(dev->rtnl_link_ops->kind, "ifb");
}

int mclag_detours_sync(struct mclag_net *mn);

void mclag_stamp_flood(const struct mclag_icl *icl, struct sk_buff *skb);
void mclag_unstamp(struct sk_buff *skb);
void __mclag_recall_entry(struct net_device *port, const struct mclag_vlans *vlans,
			  struct sk_buff *skb);

/* First thing in the egress hook of a bridge's @port. */
static inline void mclag_recall_entry(struct net_device *port, const struct mclag_vlans *vlans,
				      struct sk_buff *skb)
{
	if (unlikely(!skb->skb_iif && skb->protocol == htons(ETH_P_IPV6)))
		__mclag_recall_entry(port, vlans, skb);
}

#endif
