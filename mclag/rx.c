// SPDX-License-Identifier: GPL-2.0
/* A frame's way in, before the bond or the bridge sees it.
 *
 * From the CE, mclag_member_ingress() keeps out what LACP has not agreed to.
 * From a peer, mclag_icl_ingress() takes what is for a group or for the module.
 * The rest goes on to the bridge, and from there never leaves by a group.
 */
#include "detour.h"
#include "gateway.h"
#include "member.h"
#include "node.h"
#include "note.h"
#include "rx.h"
#include "tx.h"
#include "unicast.h"

/* Only an 802.3ad bond's members have this hook. */
unsigned int mclag_member_ingress(void *priv, struct sk_buff *skb,
				  const struct nf_hook_state *state)
{
	struct mclag_member *member = priv;
	struct mclag_group *group = member->group;
	struct slave *slave = member->slave;
	struct net_device *bond;

	if (mclag_is_slow_protocol(skb))
		return mclag_lacp_receive(member, skb);
	if (likely(mclag_group_is_open(group) && !mclag_slave_drops_rx(slave) &&
		   !mclag_slave_is_defaulted(slave)))
		return NF_ACCEPT;
	if (is_link_local_ether_addr(eth_hdr(skb)->h_dest))
		return NF_ACCEPT;

	/* A CE without LACP has its legs on every PE up at once. */
	if (mclag_slave_is_defaulted(slave)) {
		if (!mclag_member_is_fallback(member)) {
			mclag_count(group, DROP_NO_LACP);
			return NF_DROP;
		}
	} else if (mclag_lacp_hold_refuses(member)) {
		mclag_count(group, DROP_HELD);
		return NF_DROP;
	} else if (!mclag_slave_drops_rx(slave) || !mclag_slave_is_in_sync(slave)) {
		return NF_ACCEPT;
	}

	/* The CE may send as soon as we say In Sync, but the bond would drop
	 * that until it has heard the CE's answer and ticked once more.
	 */
	bond = rcu_dereference(group->bond);
	if (!bond || skb_shared(skb))
		return NF_ACCEPT;
	skb->dev = bond;
	netif_receive_skb_core(skb);
	return NF_STOLEN;
}

/* Only while another PE's bond has a VLAN that we cannot carry: is it in use? */
unsigned int mclag_bond_ingress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct mclag_group *group = priv;
	struct mclag_path *path;
	struct mclag_icl *icl;
	struct mclag_lan lan;
	int err;

	err = mclag_lan_received(state->in, skb, &lan);
	if (err == -ENOENT && skb_vlan_tag_present(skb))
		mclag_group_note_refused(group, skb_vlan_tag_get_id(skb));
	mclag_for_each_path(path, icl, group)
		if (!err && lan.tci && !test_bit(lan.tci & VLAN_VID_MASK, icl->vlans.all))
			mclag_group_note_refused(group, lan.tci & VLAN_VID_MASK);
	return NF_ACCEPT;
}

static unsigned int malformed(struct mclag_icl *icl)
{
	mclag_icl_count(icl, DROP_UNKNOWN);
	return NF_DROP;
}

static unsigned int to_bridge(struct mclag_icl *icl, const struct sk_buff *skb)
{
	return mclag_icl_blocks(icl, skb) ? NF_DROP : NF_ACCEPT;
}

/* Where the FDB has a frame's destination. Sets @group if that is a group. */
static enum mclag_place locate(struct mclag_icl *icl, const struct ethhdr *eth,
			       struct mclag_lan lan, struct mclag_group **group)
{
	struct net_device *port;

	if (!lan.bridge || ether_addr_equal(eth->h_dest, lan.bridge->dev_addr))
		return MCLAG_PLACE_OTHER;
	port = mclag_fdb_port(lan, eth->h_dest);
	if (!port)
		return MCLAG_PLACE_UNKNOWN;

	/* A port's own address is on that port in the FDB, but is the PE's. */
	if (ether_addr_equal(eth->h_dest, port->dev_addr))
		return MCLAG_PLACE_OTHER;
	if (port == icl->dev)
		return MCLAG_PLACE_THIS_ICL;
	*group = netif_is_bond_master(port) ? mclag_group_of_bond(port) : NULL;
	if (!*group)
		return MCLAG_PLACE_OTHER;
	if (mclag_fdb_port(lan, eth->h_source) == port &&
	    !br_port_flag_is_set(port, BR_HAIRPIN_MODE))
		return MCLAG_PLACE_OWN_GROUP;
	return MCLAG_PLACE_GROUP;
}

static bool has_room_for_mark(struct mclag_icl *icl, struct sk_buff *skb)
{
	bool fits;

	__skb_push(skb, ETH_HLEN);
	fits = mclag_skb_fits(skb, icl->dev, sizeof(struct mclag_mark_header));
	__skb_pull(skb, ETH_HLEN);
	return fits;
}

static unsigned int receive_plain(struct mclag_icl *icl, struct sk_buff *skb)
{
	struct mclag_group *group = NULL;
	enum mclag_verdict verdict;
	struct mclag_lan lan;

	if (mclag_lan_received(icl->dev, skb, &lan) || mclag_is_for_vlan_device(icl->dev, skb) ||
	    skb_shared(skb))
		return to_bridge(icl, skb);
	verdict = mclag_judge_plain(locate(icl, eth_hdr(skb), lan, &group),
				    READ_ONCE(icl->blocked));
	if (verdict == MCLAG_VERDICT_BRIDGE ||
	    (verdict == MCLAG_VERDICT_RETURN && !has_room_for_mark(icl, skb)))
		return to_bridge(icl, skb);

	if (!mclag_skb_turn_round(skb))
		return malformed(icl);
	if (verdict == MCLAG_VERDICT_GROUP) {
		mclag_tx_serve(group, icl, skb, 1, lan);
	} else {
		struct mclag_mark mark = { .kind = MCLAG_KIND_RETURNED, .tci = lan.tci };

		mclag_icl_count(icl, RETURNED);
		mclag_tx_marked(icl, skb, &mark);
	}
	return NF_STOLEN;
}

/* It starts afresh from here, and is marked this time. */
static unsigned int receive_returned(struct mclag_icl *icl, struct sk_buff *skb, u16 tci)
{
	struct mclag_lan lan = mclag_lan_at(icl->dev, tci);
	struct mclag_group *group = NULL;
	bool for_group = mclag_returned_is_for_group(locate(icl, eth_hdr(skb), lan, &group));

	if (!for_group && mclag_icl_blocks(icl, skb))
		return NF_DROP;
	if (!mclag_skb_turn_round(skb))
		return malformed(icl);
	if (for_group) {
		mclag_path_note_return(group, icl);
		mclag_tx_serve(group, NULL, skb, 0, lan);
	} else {
		mclag_tx_marked(icl, skb,
				&(struct mclag_mark){ .kind = MCLAG_KIND_FLOOD, .tci = tci });
	}
	return NF_STOLEN;
}

static unsigned int receive_flood(struct mclag_icl *icl, struct sk_buff *skb, u8 flags)
{
	/* The stack would have taken an outer tag off, but for the mark before it. */
	if (eth_type_vlan(skb->protocol) && !skb_vlan_untag(skb))
		return NF_STOLEN;
	mclag_note_set(skb, MCLAG_NOTE_FLOOD, flags);
	mclag_stamp_flood(icl, skb);
	return to_bridge(icl, skb);
}

/* A mark must not carry a frame from one bridge into another. */
static bool shares_bridge(const struct mclag_group *group, const struct mclag_icl *icl)
{
	struct mclag_icl *primary = mclag_path_icl(&group->paths[0]);

	return primary == icl ||
	       mclag_bridge_of(primary ? primary->dev : rcu_dereference(group->bond)) ==
	       mclag_bridge_of(icl->dev);
}

static void serve_range(struct mclag_icl *icl, struct sk_buff *skb, u8 hops, struct mclag_lan lan,
			u16 first, u16 last)
{
	XA_STATE(xas, &icl->mn->groups, first);
	struct mclag_group *group;
	struct sk_buff *copy;

	xas_for_each(&xas, group, last) {
		if (xas_retry(&xas, group) || !shares_bridge(group, icl))
			continue;
		copy = skb_clone(skb, GFP_ATOMIC);
		if (copy)
			mclag_tx_serve(group, icl, copy, hops, lan);
		else
			mclag_count(group, DROP_NO_MEMORY);
	}
}

static unsigned int receive_set(struct mclag_icl *icl, struct sk_buff *skb,
				const struct mclag_mark *mark)
{
	struct mclag_lan lan = mclag_lan_at(icl->dev, mark->tci);
	unsigned int i;

	if (!mclag_skb_turn_round(skb))
		return malformed(icl);
	serve_range(icl, skb, mark->hops, lan, mark->group, mark->last_group);
	for (i = 0; i < mark->n_ranges; i++)
		serve_range(icl, skb, mark->hops, lan, ntohs(mark->ranges[i].first),
			    ntohs(mark->ranges[i].last));
	consume_skb(skb);
	return NF_STOLEN;
}

static unsigned int receive_marked(struct mclag_icl *icl, struct sk_buff *skb,
				   const struct mclag_mark *mark)
{
	struct mclag_group *group = mark->group ? xa_load(&icl->mn->groups, mark->group) : NULL;
	unsigned int verdict;

	if (mark->last_group) {
		verdict = receive_set(icl, skb, mark);
		kfree(mark->ranges);
		return verdict;
	}
	if (group && !shares_bridge(group, icl))
		group = NULL;

	switch (mark->kind) {
	case MCLAG_KIND_RETURNED:
		if (!mark->group)
			return receive_returned(icl, skb, mark->tci);

		/* Known at once, so that the frame cannot go back a second time. */
		if (group)
			mclag_path_hear(group, icl, true);
		fallthrough;
	case MCLAG_KIND_GROUP:
		if (!group || !mclag_skb_turn_round(skb))
			return malformed(icl);
		mclag_tx_serve(group, icl, skb, mark->hops, mclag_lan_at(icl->dev, mark->tci));
		return NF_STOLEN;
	case MCLAG_KIND_FLOOD:
		return receive_flood(icl, skb, mark->flags);
	case MCLAG_KIND_GATEWAY:
		mclag_gateway_receive(icl, skb, mark->hops);
		return NF_STOLEN;
	case MCLAG_KIND_ADVERT:
		mclag_node_enqueue(icl->mn, skb);
		return NF_STOLEN;
	case MCLAG_KIND_HEARTBEAT:
		if (!mclag_heartbeat_receive(icl, skb))
			return malformed(icl);
		break;
	case MCLAG_KIND_DEAD_END:
	case MCLAG_KIND_WAY_ON:
		if (group)
			mclag_path_hear(group, icl, mark->kind == MCLAG_KIND_DEAD_END);
		break;
	}
	consume_skb(skb);
	return NF_STOLEN;
}

unsigned int mclag_icl_ingress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	const u8 *destination = eth_hdr(skb)->h_dest;
	bool marked = skb->protocol == htons(MCLAG_MARK_PROTO);
	bool beacon = mclag_is_beacon_address(destination);
	struct mclag_icl *icl = priv;
	struct mclag_mark mark;

	/* A switch on the way sends its own LLDP, whatever becomes of the peer. */
	if (!is_link_local_ether_addr(destination))
		mclag_heartbeat_note_traffic(&icl->heartbeat);

	if (unlikely(beacon || marked)) {
		if (marked && mclag_skb_unmark(skb, &mark))
			return receive_marked(icl, skb, &mark);
		if (beacon)
			mclag_heartbeat_note_other_version(&icl->heartbeat, !marked);
		return malformed(icl);
	}
	if (is_unicast_ether_addr(destination) && mclag_icl_says(icl, MCLAG_BEAT_TAKES_PLAIN))
		return receive_plain(icl, skb);
	mclag_stamp_flood(icl, skb);
	return to_bridge(icl, skb);
}
