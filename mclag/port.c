// SPDX-License-Identifier: GPL-2.0
/* One bridge knows which port a frame came in on, and where else it has sent it. Across
 * an ICL the mark's flags say so: then isolated ports stay isolated, and PEs that share
 * a VTEP give each flood to the fabric once.
 *
 * A bridge with neither kind of port runs none of this.
 */
#include <linux/netfilter_bridge.h>
#include <net/dst_metadata.h>
#include <net/vxlan.h>

#include "port.h"

static struct net_device *entry_port(struct mclag_net *mn, const struct sk_buff *skb)
{
	return skb->skb_iif > 0 ? dev_get_by_index_rcu(mn->net, skb->skb_iif) : NULL;
}

static bool is_isolated(const struct net_device *port)
{
	return port && netif_is_bridge_port(port) && br_port_flag_is_set(port, BR_ISOLATED);
}

/* The bridge has just walked the same list, to flood. */
static bool has_vtep_in(struct net_device *bridge, u16 vid)
{
	struct list_head *iter = &bridge->adj_list.lower;
	struct bridge_vlan_info info;
	struct net_device *port;

	while ((port = netdev_next_lower_dev_rcu(bridge, &iter)))
		if (netif_is_vxlan(port) && mclag_link_is_up(port) &&
		    (!vid || !br_vlan_get_info_rcu(port, vid, &info)))
			return true;
	return false;
}

/* The first open ICL of @bridge that leads to a VTEP, but for the one with @ifindex. */
static const struct mclag_icl *way_to_vtep(struct net_device *bridge, int ifindex)
{
	const struct mclag_icl *icl;

	mclag_for_each_icl(icl, mclag_pernet(dev_net(bridge)))
		if (icl->ifindex != ifindex && READ_ONCE(icl->alive) && !READ_ONCE(icl->blocked) &&
		    READ_ONCE(icl->heartbeat.peer.flags) & MCLAG_BEAT_VTEP &&
		    mclag_bridge_of(icl->dev) == bridge)
			return icl;
	return NULL;
}

/* Whether the peer's floods can reach the fabric by way of @icl. */
bool mclag_has_vtep_for(const struct mclag_icl *icl)
{
	struct net_device *bridge;
	bool found;

	rcu_read_lock();
	bridge = mclag_bridge_of(icl->dev);
	found = bridge && ((READ_ONCE(icl->mn->port_hook.priv) && has_vtep_in(bridge, 0)) ||
			   way_to_vtep(bridge, icl->ifindex));
	rcu_read_unlock();
	return found;
}

/* A PE with no VTEP of its own leaves the fabric's copy to one of its ICLs. */
static bool reaches_fabric_otherwise(const struct mclag_icl *icl, struct net_device *bridge,
				     const struct sk_buff *skb, u16 vid)
{
	const struct mclag_icl *way;

	if (has_vtep_in(bridge, vid))
		return true;
	way = mclag_note_of(skb) ? NULL : way_to_vtep(bridge, skb->skb_iif);
	return way && way != icl;
}

/* For a frame that the bridge sends to @icl. */
u8 mclag_port_flags(struct mclag_icl *icl, const struct sk_buff *skb, u16 tci, bool flood)
{
	struct net_device *from = entry_port(icl->mn, skb), *bridge = mclag_bridge_of(icl->dev);
	u8 flags = mclag_note_flags(skb);

	if (is_isolated(from))
		flags |= MCLAG_MARK_ISOLATED;
	if (flood && bridge && reaches_fabric_otherwise(icl, bridge, skb, tci & VLAN_VID_MASK))
		flags |= MCLAG_MARK_IN_FABRIC;
	return flags;
}

/* For a frame that is sent to @icl: whether the bridge forwards it from another port.
 * A flowtable keeps the port's index in what it routes, but gives that a route.
 */
bool mclag_is_forwarded(struct mclag_icl *icl, const struct sk_buff *skb)
{
	struct net_device *bridge = mclag_bridge_of(entry_port(icl->mn, skb));

	return mclag_note_of(skb) == MCLAG_NOTE_FLOOD ||
	       (bridge && bridge == mclag_bridge_of(icl->dev) && !skb_valid_dst(skb));
}

/* What the bridge would decide, for a port that is down or gone. */
bool mclag_port_refuses(struct mclag_net *mn, u8 refusals, const struct sk_buff *skb, bool flood)
{
	if (refusals & MCLAG_REFUSES_ISOLATED && is_isolated(entry_port(mn, skb)))
		return true;
	if (is_broadcast_ether_addr(skb->data))
		return refusals & MCLAG_REFUSES_BROADCAST;
	if (is_multicast_ether_addr(skb->data))
		return refusals & MCLAG_REFUSES_MULTICAST;
	return flood && refusals & MCLAG_REFUSES_UNKNOWN;
}

static unsigned int bridge_forward(void *priv, struct sk_buff *skb,
				   const struct nf_hook_state *state)
{
	u8 flags = mclag_note_flags(skb);

	if ((flags & MCLAG_MARK_ISOLATED && is_isolated(state->out)) ||
	    (flags & MCLAG_MARK_IN_FABRIC && netif_is_vxlan(state->out)))
		return NF_DROP;
	return NF_ACCEPT;
}

static bool needs_hook(struct mclag_net *mn)
{
	struct net_device *bridge, *port;
	struct list_head *iter;
	struct mclag_icl *icl;

	mclag_for_each_icl(icl, mn) {
		bridge = mclag_bridge_of(icl->dev);
		if (!bridge)
			continue;
		netdev_for_each_lower_dev(bridge, port, iter)
			if (netif_is_vxlan(port) || is_isolated(port))
				return true;
	}
	return false;
}

/* Needs RTNL. */
int mclag_ports_sync(struct mclag_net *mn)
{
	return mclag_bridge_hook_set(mn, &mn->port_hook, NF_BR_FORWARD,
				     needs_hook(mn) ? bridge_forward : NULL);
}
