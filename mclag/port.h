/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_PORT_H
#define MCLAG_PORT_H

#include "icl.h"
#include "note.h"

/* Kinds of frame that a port's flags can keep from it. */
#define MCLAG_REFUSES_ISOLATED	BIT(0)
#define MCLAG_REFUSES_UNKNOWN	BIT(1)
#define MCLAG_REFUSES_BROADCAST	BIT(2)
#define MCLAG_REFUSES_MULTICAST	BIT(3)

/* Where the bridge snoops, a group is a router port, and gets multicast whatever its flag. */
static inline u8 mclag_port_refusals(struct net_device *port)
{
	u8 refusals = br_port_flag_is_set(port, BR_ISOLATED) ? MCLAG_REFUSES_ISOLATED : 0;
	const struct net_device *bridge = mclag_bridge_of(port);
	bool floods = !br_port_flag_is_set(port, BR_PROXYARP);

	if (!floods || !br_port_flag_is_set(port, BR_FLOOD))
		refusals |= MCLAG_REFUSES_UNKNOWN;
	if (!floods || !br_port_flag_is_set(port, BR_BCAST_FLOOD))
		refusals |= MCLAG_REFUSES_BROADCAST;
	if ((!floods || !br_port_flag_is_set(port, BR_MCAST_FLOOD)) &&
	    bridge && !br_multicast_enabled(bridge))
		refusals |= MCLAG_REFUSES_MULTICAST;
	return refusals;
}

/* Whether mclag_port_flags() can be anything but 0. */
static inline bool mclag_may_have_port_flags(const struct mclag_icl *icl, const struct sk_buff *skb)
{
	return READ_ONCE(icl->mn->port_hook.priv) || mclag_note_flags(skb) ||
	       mclag_icl_says(icl, MCLAG_BEAT_VTEP);
}

bool mclag_has_vtep_for(const struct mclag_icl *icl);
u8 mclag_port_flags(struct mclag_icl *icl, const struct sk_buff *skb, u16 tci, bool flood);
bool mclag_is_forwarded(struct mclag_icl *icl, const struct sk_buff *skb);
bool mclag_port_refuses(struct mclag_net *mn, u8 refusals, const struct sk_buff *skb, bool flood);
int mclag_ports_sync(struct mclag_net *mn);

#endif
