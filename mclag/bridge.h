/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_BRIDGE_H
#define MCLAG_BRIDGE_H

#include "main.h"
#include "netdev.h"

/**
 * struct mclag_vlans - a bridge port's VLANs, as of the last recheck
 * @all: those that it is in
 * @untagged: those that leave untagged
 * @pvid: or 0
 * @native: one that leaves untagged, the PVID if that does; 0 if none
 * @ambiguous: more than one leaves untagged
 * @stale: the bridge has announced a change since
 */
struct mclag_vlans {
	DECLARE_BITMAP(all, VLAN_N_VID);
	DECLARE_BITMAP(untagged, VLAN_N_VID);
	u16 pvid;
	u16 native;
	bool ambiguous;
	bool stale;
};

static inline void mclag_vlans_invalidate(struct mclag_vlans *vlans)
{
	vlans->stale = true;
}

void mclag_vlans_read(struct mclag_vlans *vlans, struct net_device *port);
int mclag_bridges_sync(struct mclag_net *mn);

/* A TCI here is a frame's priority and its VLAN, which is 0 on a plain bridge. */
u16 mclag_tci_sent(struct net_device *port, const struct mclag_vlans *vlans,
		   const struct sk_buff *skb);
int mclag_tci_received(struct net_device *port, const struct sk_buff *skb);
bool mclag_tag_for(struct net_device *port, struct sk_buff *skb, u16 tci);
bool mclag_tci_survives(struct net_device *port, const struct sk_buff *skb, u16 tci);
struct net_device *mclag_fdb_port(struct net_device *port, const u8 *addr, u16 tci);
void mclag_fdb_flush(struct net_device *port);

#endif
