// SPDX-License-Identifier: GPL-2.0
/* A frame's way out, from the bridge down:
 *
 * 1. mclag_bond_egress(), before the bond: split horizon. A frame that the bond
 *    would drop, or only give to the stand-in, is steered at once.
 * 2. mclag_member_egress() or mclag_standin_egress(), on the slave that the bond
 *    chose. If that cannot carry it, the frame is steered. Doing so here leaves
 *    the bond's tc and qdisc in force.
 * 3. steer() picks another member or an ICL, from live state.
 * 4. redirect() puts it on that ICL, plain or marked. A flood's copies for
 *    several groups cross as one; see set.c.
 *
 * A healthy frame needs a few loads and no shared store, and mostly goes from 1
 * straight to its member; see bypass.h.
 * mclag_icl_egress() sees what the bridge itself sends to an ICL.
 */
#include "bypass.h"
#include "detour.h"
#include "hash.h"
#include "member.h"
#include "note.h"
#include "port.h"
#include "set.h"
#include "tx.h"
#include "unicast.h"

static unsigned int steer(struct mclag_group *group, struct sk_buff *skb, int slot);
static void redirect(struct mclag_group *group, struct mclag_icl *icl, struct sk_buff *skb,
		     struct mclag_lan lan);

#define drop(group, skb, why)			\
	do {					\
		mclag_count(group, why);	\
		kfree_skb(skb);			\
	} while (0)

static unsigned int filter(struct mclag_group *group, struct sk_buff *skb)
{
	mclag_count(group, FILTERED);
	consume_skb(skb);
	return NF_STOLEN;
}

static enum mclag_traffic classify(struct mclag_group *group, struct net_device *bond,
				   const struct sk_buff *skb)
{
	struct mclag_lan lan = mclag_lan_sent(bond, &group->vlans, skb);
	const struct ethhdr *eth = skb_eth_hdr(skb);

	if (!lan.bridge || mclag_fdb_port(lan, eth->h_dest) == bond)
		return MCLAG_TRAFFIC_KNOWN;
	if (mclag_fdb_port(lan, eth->h_source) == bond)
		return MCLAG_TRAFFIC_ECHO;
	return MCLAG_TRAFFIC_FLOOD;
}

/* To the CE, and from an address of the PE's own. */
static bool is_routed(struct mclag_group *group, struct net_device *bond, const struct sk_buff *skb)
{
	struct mclag_lan lan = mclag_lan_sent(bond, &group->vlans, skb);
	const u8 *source = skb_eth_hdr(skb)->h_source;
	struct net_device *port = mclag_fdb_port(lan, source);

	return mclag_fdb_port(lan, skb->data) == bond &&
	       (!port || ether_addr_equal(source, port->dev_addr));
}

static bool horizon_passes(struct mclag_group *group, struct net_device *bond,
			   struct sk_buff *skb)
{
	const struct mclag_icl *from = mclag_icl_find(group->mn, skb->skb_iif);

	if (likely(!from))
		return mclag_note_of(skb) != MCLAG_NOTE_FLOOD;

	/* The ICL's hook takes plain unicast for a group before the bridge can. So this
	 * was routed by a flowtable, which keeps skb_iif, and its journey starts here.
	 */
	if (mclag_icl_says(from, MCLAG_BEAT_TAKES_PLAIN) && is_routed(group, bond, skb)) {
		skb->skb_iif = 0;
		return true;
	}
	return READ_ONCE(from->encap) == MCLAG_ENCAP_NONE &&
	       mclag_plain_wire_passes(classify(group, bond, skb),
				       READ_ONCE(group->config.pass_floods));
}

unsigned int mclag_bond_egress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct net_device *bond = state->out;
	struct mclag_group *group = priv;

	mclag_recall_entry(bond, &group->vlans, skb);
	if (!horizon_passes(group, bond, skb))
		return filter(group, skb);

	if (unlikely(this_cpu_read(group->cpu->proxy_floods))) {
		/* The ICL's hook has begun to make the copies, or not yet stopped. */
		if (mclag_note_of(skb) != MCLAG_NOTE_SERVED &&
		    classify(group, bond, skb) != MCLAG_TRAFFIC_KNOWN)
			return filter(group, skb);
		if (!mclag_group_is_open(group))
			return steer(group, skb, MCLAG_CHOICE_NONE);
	}
	if (unlikely(!READ_ONCE(group->monitor.forwarding)) && mclag_may_bypass(group, bond, skb))
		return steer(group, skb, MCLAG_CHOICE_NONE);
	if (likely(mclag_bond_will_xmit(bond, group->dev)))
		return mclag_bypass_bond(group, bond, skb) ? NF_STOLEN : NF_ACCEPT;
	if (READ_ONCE(group->monitor.fallback) >= 0 && mclag_bond_has_tx_slave(bond))
		return NF_ACCEPT;
	return steer(group, skb, MCLAG_CHOICE_NONE);
}

unsigned int mclag_member_egress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct mclag_member *member = priv;
	struct mclag_group *group = member->group;

	if (mclag_is_slow_protocol(skb) && READ_ONCE(group->lacp))
		return mclag_lacp_transmit(member, skb);
	if (likely(mclag_member_keeps_frames(member)) || mclag_is_own_link_local(skb))
		return NF_ACCEPT;
	return steer(group, skb, member->slot);
}

/* That member's hook sees it next, and agrees unless something has changed again. */
static unsigned int repair(struct mclag_member *member, struct sk_buff *skb)
{
	mclag_count(member->group, REPAIRED);
	skb->dev = member->dev;
	dev_queue_xmit(skb);
	return NF_STOLEN;
}

/* For a frame that the bond gave to no member: where it goes while all work. */
static struct mclag_member *hashed_member(const struct mclag_group *group, struct sk_buff *skb)
{
	unsigned long slots = READ_ONCE(group->slots);
	u32 nth = 0;

	if (!slots)
		return NULL;
	if (!is_power_of_2(slots))
		nth = reciprocal_scale(mclag_hash_flow(skb), hweight_long(slots));
	return rcu_dereference(group->members[fns(slots, nth)]);
}

unsigned int mclag_standin_egress(void *priv, struct sk_buff *skb,
				  const struct nf_hook_state *state)
{
	struct mclag_group *group = priv;
	struct mclag_member *member;

	/* The bond's LACPDUs for the stand-in: there is nobody to hear them. */
	if (mclag_is_slow_protocol(skb)) {
		consume_skb(skb);
		return NF_STOLEN;
	}

	/* balance-xor hashes healthy flows here too. */
	member = mclag_group_uses_members_only(group) ? hashed_member(group, skb) : NULL;
	if (member && mclag_member_keeps_frames(member) && !skb_shared(skb))
		return repair(member, skb);
	return steer(group, skb, MCLAG_CHOICE_NONE);
}

/* The monitor learns here what no event has told it yet: RTNL may be busy. */
static void notice_shortage(struct mclag_group *group, const struct mclag_view *view)
{
	if (!view->working && READ_ONCE(group->monitor.forwarding))
		mclag_monitor_kick(group);
}

static void icl_xmit(struct mclag_icl *icl, struct sk_buff *skb)
{
	mclag_note_set(skb, MCLAG_NOTE_FOR_ICL, 0);
	mclag_xmit_accepted(icl->dev, skb);
}

/* For a frame that is tagged for the ICL, and fits. False if memory ran out. */
bool mclag_tx_marked(struct mclag_icl *icl, struct sk_buff *skb, const struct mclag_mark *mark)
{
	struct sk_buff *segments, *next;
	bool whole;

	/* Queues, qdiscs and links find the flow by this; they could not after marking. */
	skb_get_hash(skb);
	segments = mclag_skb_finish(skb);
	whole = segments;
	skb_list_walk_safe(segments, skb, next) {
		skb_mark_not_on_list(skb);
		if (mclag_skb_mark(skb, mark)) {
			icl_xmit(icl, skb);
		} else {
			kfree_skb(skb);
			whole = false;
		}
	}
	return whole;
}

static void send_for_group(struct mclag_group *group, struct mclag_icl *icl, struct sk_buff *skb,
			   enum mclag_kind kind, u8 hops, u16 tci)
{
	struct mclag_mark mark = { .kind = kind, .hops = hops, .group = group->id, .tci = tci };

	if (!mclag_skb_fits(skb, icl->dev, sizeof(struct mclag_mark_header)))
		drop(group, skb, DROP_MTU);
	else if (!mclag_set_take(icl, skb, &mark) && !mclag_tx_marked(icl, skb, &mark))
		mclag_count(group, DROP_NO_MEMORY);
}

/* A frame that came from @in goes on to @icl. With no way on, it goes back if the CE
 * lies that way too: the peer sent it before it could learn that we are a dead end.
 */
static void relay(struct mclag_group *group, struct mclag_icl *in, struct mclag_icl *icl,
		  struct sk_buff *skb, u8 hops, struct mclag_lan lan)
{
	enum mclag_kind kind = icl ? MCLAG_KIND_GROUP : MCLAG_KIND_RETURNED;

	if (!icl && mclag_path_reaches(group, in))
		icl = in;
	if (!icl || READ_ONCE(icl->encap) != MCLAG_ENCAP_MARK) {
		drop(group, skb, DROP_NO_PATH);
	} else if (hops >= READ_ONCE(group->config.hop_limit)) {
		drop(group, skb, DROP_HOP_LIMIT);
	} else {
		mclag_count(group, RELAYED);
		mclag_tag_for(icl->dev, skb, lan);
		send_for_group(group, icl, skb, kind, hops + 1, lan.tci);
	}
}

/* The ICL that a served frame came from, if that is one of the group's. */
static struct mclag_icl *served_from(const struct mclag_group *group, u32 note)
{
	unsigned int slot = FIELD_GET(MCLAG_NOTE_PATH, note);

	return slot < MCLAG_MAX_PATHS ? mclag_path_icl(&group->paths[slot]) : NULL;
}

/* @slot is the member that the frame is about to leave by, if any. */
static unsigned int steer(struct mclag_group *group, struct sk_buff *skb, int slot)
{
	struct net_device *bond = rcu_dereference(group->bond);
	bool served = mclag_note_of(skb) == MCLAG_NOTE_SERVED;
	bool local_only, plain_flood = false;
	struct mclag_member *member;
	u32 note = skb->skb_iif;
	struct mclag_icl *in, *icl;
	struct mclag_view view;
	int choice;

	if (!bond || !pskb_may_pull(skb, ETH_HLEN))
		return NF_DROP;
	in = served ? served_from(group, note) : NULL;
	mclag_view_members_of(group, &view);
	icl = mclag_best_icl(group, in, &view.icl);
	notice_shortage(group, &view);

	/* With encap none the bridge itself floods to the ICL, and just one of
	 * the two PEs passes that on.
	 */
	local_only = served || mclag_is_own_link_local(skb) ||
		     mclag_icl_find(group->mn, skb->skb_iif);
	if (!local_only && icl && READ_ONCE(icl->encap) == MCLAG_ENCAP_NONE)
		plain_flood = classify(group, bond, skb) != MCLAG_TRAFFIC_KNOWN;
	if (plain_flood && (!view.working || READ_ONCE(group->config.yield_floods)))
		return filter(group, skb);

	member = slot < 0 && view.working ? hashed_member(group, skb) : NULL;
	choice = mclag_choose(&view, READ_ONCE(group->monitor.fsm.state), local_only || plain_flood,
			      member ? member->slot : slot,
			      view.working ? mclag_hash_flow(skb) : 0);
	if (choice >= 0 && choice == slot)
		return NF_ACCEPT;
	skb = skb_share_check(skb, GFP_ATOMIC);
	if (!skb)
		return NF_STOLEN;

	member = choice >= 0 ? rcu_dereference(group->members[choice]) : NULL;
	if (member)
		repair(member, skb);
	else if (served)
		relay(group, in, icl, skb, FIELD_GET(MCLAG_NOTE_HOPS, note),
		      mclag_lan_at(bond, FIELD_GET(MCLAG_NOTE_TCI, note)));
	else if (icl && !local_only)
		redirect(group, icl, skb, mclag_lan_sent(bond, &group->vlans, skb));
	else
		drop(group, skb, DROP_NO_PATH);
	return NF_STOLEN;
}

/* Whether the peer's FDB can be left to find the group. */
static bool goes_plain(struct mclag_group *group, struct mclag_icl *icl, const struct sk_buff *skb,
		       struct mclag_lan lan)
{
	struct net_device *bond = rcu_dereference(group->bond);

	return bond && mclag_fdb_port(lan, skb->data) == bond && mclag_path_goes_plain(group, icl);
}

/* A frame that entered at this PE leaves by the stand-in. Only egress hooks call this. */
static void redirect(struct mclag_group *group, struct mclag_icl *icl, struct sk_buff *skb,
		     struct mclag_lan lan)
{
	enum mclag_tagging tagging;

	mclag_count(group, REDIRECTED);
	dev_sw_netstats_tx_add(group->dev, 1, skb->len);
	if (dev_nit_active(group->dev)) {
		skb->dev = group->dev;
		dev_queue_xmit_nit(skb, group->dev);
	}

	tagging = mclag_tag_for(icl->dev, skb, lan);
	if (mclag_skb_looks_marked(skb) || mclag_is_for_vlan_device(icl->dev, skb))
		tagging = MCLAG_TAG_REFUSED;
	if (READ_ONCE(icl->encap) == MCLAG_ENCAP_MARK &&
	    !(tagging == MCLAG_TAG_KEPT && goes_plain(group, icl, skb, lan))) {
		send_for_group(group, icl, skb, MCLAG_KIND_GROUP, 1, lan.tci);
	} else if (tagging == MCLAG_TAG_REFUSED) {
		drop(group, skb, DROP_VLAN);
	} else if (!mclag_skb_fits(skb, icl->dev, 0)) {
		drop(group, skb, DROP_MTU);
	} else {
		mclag_set_flush();
		icl_xmit(icl, skb);
	}
}

/* Gives a frame that has crossed @hops ICLs, @in the last, to the group and nothing else. */
void mclag_tx_serve(struct mclag_group *group, struct mclag_icl *in, struct sk_buff *skb,
		    u8 hops, struct mclag_lan lan)
{
	struct net_device *bond = rcu_dereference(group->bond);
	struct mclag_view view;

	mclag_view_members_of(group, &view);
	if (!view.working || !bond) {
		notice_shortage(group, &view);
		relay(group, in, mclag_best_icl(group, in, &view.icl), skb, hops, lan);
	} else if (mclag_tag_for(bond, skb, lan) == MCLAG_TAG_REFUSED) {
		drop(group, skb, DROP_VLAN);
	} else if (!is_skb_forwardable(bond, skb)) {
		drop(group, skb, DROP_MTU);
	} else {
		mclag_count(group, DELIVERED);
		mclag_note_set(skb, MCLAG_NOTE_SERVED,
			       FIELD_PREP(MCLAG_NOTE_PATH, mclag_path_slot(group, in)) |
			       FIELD_PREP(MCLAG_NOTE_HOPS, hops) |
			       FIELD_PREP(MCLAG_NOTE_TCI, lan.tci));
		skb->dev = bond;
		if (!mclag_hook_is_alone(bond) || !mclag_bypass_bond(group, bond, skb))
			dev_queue_xmit(skb);
	}
}

/* The ICL for the frames of a group whose bond the bridge does not send to, or NULL.
 * It still hears the CE on a bond that is closing, and that must not go back to it.
 */
static struct mclag_icl *proxy_icl(struct mclag_group *group, const struct sk_buff *skb)
{
	const struct net_device *bond = rcu_dereference(group->bond);
	enum mclag_grade grade;

	if (!this_cpu_read(group->cpu->proxy_floods) || (bond && bond->ifindex == skb->skb_iif))
		return NULL;
	return mclag_best_icl(group, NULL, &grade);
}

/* Linux does not announce every flag, so ask the port while there is one. */
static u8 refusals_of(const struct mclag_group *group)
{
	struct net_device *bond = rcu_dereference(group->bond);

	return mclag_bridge_of(bond) ? mclag_port_refusals(bond) : READ_ONCE(group->refuses);
}

/* Stands in for bonds that are down or gone. A flood's copy for one is made from the
 * ICL's. Known unicast for it, which the FDB has on @port, comes here if the ICL is
 * its backup_port. True if the frame was for a group alone, and has been taken.
 */
static bool proxy_for_groups(struct mclag_icl *icl, struct sk_buff *skb,
			     const struct net_device *port, struct mclag_lan lan)
{
	struct mclag_group *group;
	unsigned long id;

	if (port) {
		group = mclag_group_of_bond(port);
		icl = group ? proxy_icl(group, skb) : NULL;
		if (!icl || skb_shared(skb))
			return false;
		if (mclag_port_refuses(icl->mn, refusals_of(group), skb, false))
			filter(group, skb);
		else
			redirect(group, icl, skb, lan);
		return true;
	}

	xa_for_each_marked(&icl->mn->groups, id, group, MCLAG_PROXIED) {
		struct sk_buff *copy;

		if (proxy_icl(group, skb) != icl ||
		    mclag_port_refuses(icl->mn, refusals_of(group), skb, true))
			continue;
		copy = skb_clone(skb, GFP_ATOMIC);
		if (copy)
			redirect(group, icl, copy, lan);
		else
			mclag_count(group, DROP_NO_MEMORY);
	}
	return false;
}

static unsigned int forged(struct mclag_icl *icl)
{
	mclag_icl_count(icl, DROP_FORGED);
	return NF_DROP;
}

unsigned int mclag_icl_egress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct mclag_mark mark = { .kind = MCLAG_KIND_FLOOD };
	struct mclag_icl *icl = priv, *from;
	struct net_device *port = NULL;
	struct mclag_lan lan = {};
	bool proxies, marks, flood;
	enum mclag_note note;

	mclag_recall_entry(icl->dev, &icl->vlans, skb);
	note = mclag_note_of(skb);
	if (note == MCLAG_NOTE_FOR_ICL || note == MCLAG_NOTE_FOR_LINK)
		return NF_ACCEPT;
	if (!pskb_may_pull(skb, ETH_HLEN))
		return NF_DROP;

	/* Or a host could reach the peer's end of that VLAN, where ICCP listens. */
	if (unlikely(mclag_is_for_vlan_device(icl->dev, skb)))
		return mclag_is_forwarded(icl, skb) || mclag_skb_looks_marked(skb) ? forged(icl) :
										     NF_ACCEPT;

	from = mclag_icl_find(icl->mn, skb->skb_iif);
	marks = mclag_icl_says(icl, MCLAG_BEAT_MARKS_FLOODS) &&
		(is_unicast_ether_addr(skb->data) ||
		 (mclag_may_have_port_flags(icl, skb) && !mclag_is_own_link_local(skb)));
	proxies = xa_marked(&icl->mn->groups, MCLAG_PROXIED) && !from && !note &&
		  READ_ONCE(icl->encap) == MCLAG_ENCAP_MARK && !mclag_is_own_link_local(skb);
	if (!netif_is_bridge_port(icl->dev)) {
		marks = false;
		proxies = false;
	}
	if (marks || proxies) {
		lan = mclag_lan_sent(icl->dev, &icl->vlans, skb);
		port = mclag_fdb_port(lan, skb->data);
		mark.tci = lan.tci;
	}
	if (unlikely(proxies) && proxy_for_groups(icl, skb, port, lan))
		return NF_STOLEN;

	if (unlikely(mclag_skb_looks_marked(skb)))
		return forged(icl);
	if (mclag_icl_blocks(icl, skb))
		return NF_DROP;
	if (!marks)
		return NF_ACCEPT;

	/* On an ICL that takes no plain unicast, every frame counts as a flood. */
	flood = mclag_is_flood(note == MCLAG_NOTE_FLOOD ||
			       (from && !mclag_icl_says(from, MCLAG_BEAT_TAKES_PLAIN)),
			       port == icl->dev);
	if (unlikely(mclag_may_have_port_flags(icl, skb)))
		mark.flags = mclag_port_flags(icl, skb, mark.tci, port != icl->dev);
	if (!mark.flags && !(flood && is_unicast_ether_addr(skb->data)))
		return NF_ACCEPT;

	/* One that has no room for a mark is too big for any group. */
	if (!mclag_skb_fits(skb, icl->dev, sizeof(struct mclag_mark_header)))
		return mark.flags ? NF_DROP : NF_ACCEPT;
	mclag_tx_marked(icl, skb, &mark);
	return NF_STOLEN;
}
