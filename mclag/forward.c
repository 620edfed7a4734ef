// SPDX-License-Identifier: GPL-2.0
/* A frame's way out of a group. It is decided twice, from live state:
 *
 * - Before the bond, for split horizon, and to take a frame that the bond would
 *   drop. Such a frame only ever goes to an ICL.
 * - After the bond, on the slave that it chose, which may be dead or may be
 *   the stand-in. Repairing here leaves the bond's tc and qdisc in force.
 *
 * A healthy frame passes both with a few loads and no shared store. If the bond
 * has nothing attached to it, the frame skips that and the second hook.
 */
#include <linux/netfilter_netdev.h>
#include <net/sch_generic.h>

#include "hash.h"
#include "private.h"

/* A marked frame, between its ICL and a member. */
struct arrival {
	const struct sk_buff *skb;
	const struct mclag_mark *mark;
	struct mclag_icl *in;
};

/* Each is set around one dev_queue_xmit(), with bottom halves off. Egress hooks
 * cannot count on that: a packet socket may bypass the qdisc.
 */
static DEFINE_PER_CPU(const struct arrival *, arriving);
static DEFINE_PER_CPU(const struct sk_buff *, repairing);

static enum mclag_grade path_grade(const struct mclag_path *path, const struct mclag_icl *icl)
{
	if (!mclag_icl_takes_marks(icl))
		return MCLAG_GRADE_DOWN;
	if (!READ_ONCE(icl->alive))
		return MCLAG_GRADE_SILENT;
	if (READ_ONCE(path->dead_end))
		return MCLAG_GRADE_DEAD_END;
	return READ_ONCE(path->reach) ? MCLAG_GRADE_REACHES : MCLAG_GRADE_NO_REACH;
}

struct mclag_icl *mclag_best_icl(struct mclag_group *group, const struct mclag_icl *except,
				 enum mclag_grade *grade)
{
	struct mclag_icl *icl, *best = NULL;
	struct mclag_path *path;

	*grade = MCLAG_GRADE_DOWN;
	mclag_for_each_path(path, icl, group) {
		enum mclag_grade this = path_grade(path, icl);

		if (icl != except && this > *grade) {
			*grade = this;
			best = icl;
		}
	}
	return best;
}

/* Returns the ICL that @view grades. */
struct mclag_icl *mclag_view_group(struct mclag_group *group, const struct mclag_icl *except,
				   struct mclag_view *view)
{
	struct net_device *bond = rcu_dereference(group->bond);
	struct mclag_member *member;
	unsigned long willing = 0;

	*view = (struct mclag_view){ .min_links = READ_ONCE(group->config.min_links) };
	mclag_for_each_member(member, group) {
		if (mclag_member_works(member))
			willing |= BIT(member->slot);
		if (mclag_member_is_fallback(member))
			view->working |= BIT(member->slot);
		if (READ_ONCE(member->withheld))
			view->dampened |= BIT(member->slot);
	}
	if (willing && bond && mclag_bond_will_xmit(bond, group->dev))
		view->working |= willing;
	return mclag_best_icl(group, except, &view->icl);
}

static enum mclag_traffic classify(struct mclag_group *group, struct net_device *bond,
				   const struct sk_buff *skb)
{
	const struct ethhdr *eth = skb_eth_hdr(skb);
	u16 vid = mclag_vlan_of(bond, &group->vlans, skb);

	if (!netif_is_bridge_port(bond) || mclag_fdb_port(bond, eth->h_dest, vid) == bond)
		return MCLAG_TRAFFIC_KNOWN;
	if (mclag_fdb_port(bond, eth->h_source, vid) == bond)
		return MCLAG_TRAFFIC_ECHO;
	return MCLAG_TRAFFIC_FLOOD;
}

/* Made here for the link itself, as opposed to passed on by the bridge. */
static bool is_own_link_local(const struct sk_buff *skb)
{
	return !skb->skb_iif && is_link_local_ether_addr(skb_eth_hdr(skb)->h_dest);
}

static void relay(struct mclag_group *group, struct mclag_icl *icl, struct sk_buff *skb,
		  const struct mclag_mark *mark)
{
	struct mclag_mark next = *mark;

	if (!icl || READ_ONCE(icl->encap) != MCLAG_ENCAP_MARK) {
		mclag_count(group, DROP_NO_PATH);
		kfree_skb(skb);
	} else if (next.hops++ >= READ_ONCE(group->config.hop_limit)) {
		mclag_count(group, DROP_HOP_LIMIT);
		kfree_skb(skb);
	} else {
		mclag_count(group, RELAYED);
		mclag_send_marked(group, icl, skb, &next);
	}
}

static bool may_keep_frames(const struct mclag_member *member)
{
	return READ_ONCE(member->group->steady) && !READ_ONCE(member->withheld) &&
	       mclag_member_works(member);
}

/* Skips the port's egress hooks if there is only ours, and it would do nothing. */
static __always_inline void member_xmit(struct net_device *port, struct sk_buff *skb)
{
	const struct nf_hook_entries *hooks = rcu_dereference(port->nf_hooks_egress);

	if (hooks && hooks->num_hook_entries == 1 && hooks->hooks[0].hook == mclag_member_egress &&
	    may_keep_frames(hooks->hooks[0].priv) && !mclag_is_slow_protocol(skb))
		nf_skip_egress(skb, true);
	skb->dev = port;
	dev_queue_xmit(skb);
}

static void repair(struct mclag_group *group, struct mclag_member *member, struct sk_buff *skb)
{
	const struct sk_buff *outer;

	mclag_count(group, REPAIRED);
	local_bh_disable();
	outer = __this_cpu_read(repairing);
	__this_cpu_write(repairing, skb);
	member_xmit(member->dev, skb);
	__this_cpu_write(repairing, outer);
	local_bh_enable();
}

static unsigned int filter(struct mclag_group *group, struct sk_buff *skb)
{
	mclag_count(group, FILTERED);
	consume_skb(skb);
	return NF_STOLEN;
}

/* The monitor learns here what no event has told it yet: RTNL may be busy. */
static void notice_shortage(struct mclag_group *group, const struct mclag_view *view)
{
	if (!view->working && READ_ONCE(group->forwarding))
		mclag_monitor_kick(group);
}

/* For a frame that the bond gave to no member: where it goes while all work. */
static struct mclag_member *hashed_member(const struct mclag_group *group, u32 hash)
{
	unsigned long slots = READ_ONCE(group->slots);
	u32 nth = reciprocal_scale(hash, hweight_long(slots));

	return slots ? rcu_dereference(group->members[fns(slots, nth)]) : NULL;
}

/* @slot is the member that the frame is about to leave by, if any. */
static unsigned int steer(struct mclag_group *group, struct sk_buff *skb, int slot)
{
	const struct arrival *arrival = this_cpu_read(arriving);
	struct net_device *bond = rcu_dereference(group->bond);
	bool local_only, plain_flood = false;
	struct mclag_member *member;
	struct mclag_view view;
	struct mclag_icl *icl;
	int choice;
	u32 hash;

	if (!bond || !pskb_may_pull(skb, ETH_HLEN))
		return NF_DROP;
	if (arrival && arrival->skb != skb)
		arrival = NULL;
	icl = mclag_view_group(group, arrival ? arrival->in : NULL, &view);
	notice_shortage(group, &view);

	/* With encap none the bridge itself floods to the ICL, and just one of
	 * the two PEs passes that on.
	 */
	local_only = skb->skb_iif == group->dev->ifindex || is_own_link_local(skb) ||
		     mclag_icl_find(group->mn, skb->skb_iif);
	if (!local_only && icl && READ_ONCE(icl->encap) == MCLAG_ENCAP_NONE)
		plain_flood = classify(group, bond, skb) != MCLAG_TRAFFIC_KNOWN;
	if (plain_flood && (!view.working || READ_ONCE(group->config.yield_floods)))
		return filter(group, skb);

	hash = view.working ? mclag_hash_flow(skb) : 0;
	member = slot < 0 && view.working ? hashed_member(group, hash) : NULL;
	choice = mclag_choose(&view, READ_ONCE(group->fsm.state), local_only || plain_flood,
			      member ? member->slot : slot, hash);
	if (choice >= 0 && choice == slot)
		return NF_ACCEPT;
	skb = skb_share_check(skb, GFP_ATOMIC);
	if (!skb)
		return NF_STOLEN;

	member = choice >= 0 ? rcu_dereference(group->members[choice]) : NULL;
	if (member) {
		repair(group, member, skb);
	} else if (arrival) {
		relay(group, icl, skb, arrival->mark);
	} else if (icl && !local_only) {
		mclag_redirect(group, icl, skb);
	} else {
		mclag_count(group, DROP_NO_PATH);
		kfree_skb(skb);
	}
	return NF_STOLEN;
}

/* No tc filter, qdisc or packet socket waits for the bond's frames. Nor does a
 * hook, other than those that a frame has passed once it is @at_our_hook.
 */
static __always_inline bool is_bare(const struct mclag_group *group, struct net_device *bond,
				    bool at_our_hook)
{
	const struct nf_hook_entries *hooks = rcu_dereference(bond->nf_hooks_egress);

	return !rcu_dereference(netdev_get_tx_queue(bond, 0)->qdisc)->enqueue &&
	       !netdev_has_tc_egress(bond) && !dev_nit_active(bond) &&
	       !mclag_bond_copies_frames(bond) &&
	       hooks && hooks->hooks[hooks->num_hook_entries - 1].priv == group &&
	       (at_our_hook || hooks->num_hook_entries == 1);
}

/* All that a bare bond would do is pick a slave. Doing that here pays for the hooks. */
static __always_inline unsigned int skip_bond(struct mclag_group *group, struct net_device *bond,
					      struct sk_buff *skb)
{
	struct net_device *slave = group->dev;
	struct mclag_member *member = NULL;

	if (is_power_of_2(READ_ONCE(group->slots))) {
		member = mclag_member_from(group, 0);
	} else if (READ_ONCE(group->forwarding)) {
		slave = netdev_get_xmit_slave(bond, skb, false);
		if (slave == group->dev)
			member = hashed_member(group, mclag_hash_flow(skb));
	}
	if (member && mclag_member_works(member))
		slave = member->dev;
	if (!slave || slave == group->dev)
		return mclag_standin_egress(group, skb, NULL);

	member_xmit(slave, skb);
	return NF_STOLEN;
}

unsigned int mclag_bond_egress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct net_device *bond = state->out;
	struct mclag_group *group = priv;
	struct mclag_icl *from;

	mclag_for_each_icl(from, group->mn) {
		enum mclag_encap encap;

		if (likely(from->ifindex != skb->skb_iif))
			continue;
		encap = READ_ONCE(from->encap);
		if (!mclag_horizon_passes(encap, encap == MCLAG_ENCAP_NONE ?
					  classify(group, bond, skb) : MCLAG_TRAFFIC_FLOOD,
					  READ_ONCE(group->config.pass_floods)))
			return filter(group, skb);
	}

	if (unlikely(READ_ONCE(group->covered))) {
		/* The ICL's hook has begun to make the copies, or not yet stopped. */
		if (skb->skb_iif != group->dev->ifindex &&
		    classify(group, bond, skb) != MCLAG_TRAFFIC_KNOWN)
			return filter(group, skb);
		if (!READ_ONCE(group->open))
			return steer(group, skb, MCLAG_CHOICE_NONE);
	}
	if (likely(mclag_bond_will_xmit(bond, group->dev)))
		return is_bare(group, bond, true) ? skip_bond(group, bond, skb) : NF_ACCEPT;
	if (READ_ONCE(group->fallback) >= 0 && mclag_bond_has_tx_slave(bond))
		return NF_ACCEPT;
	return steer(group, skb, MCLAG_CHOICE_NONE);
}

unsigned int mclag_member_egress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct mclag_member *member = priv;
	struct mclag_group *group = member->group;

	if (mclag_is_slow_protocol(skb) && READ_ONCE(group->lacp))
		return mclag_lacp_egress(member, skb);
	if (likely(may_keep_frames(member)))
		return NF_ACCEPT;
	if (this_cpu_read(repairing) == skb || is_own_link_local(skb))
		return NF_ACCEPT;
	return steer(group, skb, member->slot);
}

unsigned int mclag_standin_egress(void *priv, struct sk_buff *skb,
				  const struct nf_hook_state *state)
{
	struct mclag_member *member = NULL;
	struct mclag_group *group = priv;

	/* The bond's LACPDUs for the stand-in: there is nobody to hear them. */
	if (mclag_is_slow_protocol(skb)) {
		consume_skb(skb);
		return NF_STOLEN;
	}

	/* balance-xor hashes healthy flows here too, and mostly there is no choice. */
	if (is_power_of_2(READ_ONCE(group->slots)))
		member = mclag_member_from(group, 0);
	else if (READ_ONCE(group->steady))
		member = hashed_member(group, mclag_hash_flow(skb));
	if (member && may_keep_frames(member) && !skb_shared(skb)) {
		repair(group, member, skb);
		return NF_STOLEN;
	}
	return steer(group, skb, MCLAG_CHOICE_NONE);
}

void mclag_steer(struct mclag_group *group, struct sk_buff *skb)
{
	if (mclag_standin_egress(group, skb, NULL) == NF_DROP)
		kfree_skb(skb);
}

/* Gives a frame that came marked to the group's member set and nothing else. */
void mclag_forward_marked(struct mclag_group *group, struct mclag_icl *in, struct sk_buff *skb,
			  const struct mclag_mark *mark)
{
	struct arrival arrival = { .skb = skb, .mark = mark, .in = in };
	const struct arrival *outer = __this_cpu_read(arriving);
	struct net_device *bond = rcu_dereference(group->bond);
	struct mclag_view view;
	struct mclag_icl *next;

	next = mclag_view_group(group, in, &view);
	if (!view.working || !bond) {
		notice_shortage(group, &view);
		relay(group, next, skb, mark);
		return;
	}

	if (!mclag_vlan_tag_for(bond, skb, mark->vid, mark->priority)) {
		mclag_count(group, DROP_VLAN);
	} else if (!is_skb_forwardable(bond, skb)) {
		mclag_count(group, DROP_MTU);
	} else {
		mclag_count(group, DELIVERED);
		skb->dev = bond;
		skb->skb_iif = group->dev->ifindex;
		__this_cpu_write(arriving, &arrival);
		if (!is_bare(group, bond, false))
			dev_queue_xmit(skb);
		else if (skip_bond(group, bond, skb) == NF_DROP)
			kfree_skb(skb);
		__this_cpu_write(arriving, outer);
		return;
	}
	kfree_skb(skb);
}
