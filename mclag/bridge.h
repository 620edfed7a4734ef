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
int mclag_bridge_hook_set(struct mclag_net *mn, struct nf_hook_ops *hook, unsigned int hooknum,
			  nf_hookfn *fn);

/**
 * struct mclag_lan - where a frame is being bridged; lasts as long as RCU is held
 * @bridge: or NULL
 * @tpid: of its VLANs, or 0 if it does not filter
 * @tci: the frame's priority and VLAN, or 0 if it does not filter
 */
struct mclag_lan {
	struct net_device *bridge;
	__be16 tpid;
	u16 tci;
};

/* What a port makes of a frame's VLAN and priority. */
enum mclag_tagging {
	MCLAG_TAG_REFUSED,	/* the bridge would not send it there */
	MCLAG_TAG_LOST,		/* a bridge like ours at the far end would find others */
	MCLAG_TAG_KEPT,
};

struct mclag_lan mclag_lan_at(struct net_device *port, u16 tci);
struct mclag_lan mclag_lan_sent(struct net_device *port, const struct mclag_vlans *vlans,
				const struct sk_buff *skb);
int mclag_lan_received(struct net_device *port, const struct sk_buff *skb, struct mclag_lan *lan);
enum mclag_tagging mclag_tag_for(struct net_device *port, struct sk_buff *skb,
				 struct mclag_lan lan);
struct net_device *mclag_fdb_port(struct mclag_lan lan, const u8 *addr);
void mclag_fdb_flush(struct net_device *port);

#endif
