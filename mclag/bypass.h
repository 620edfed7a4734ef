/* SPDX-License-Identifier: GPL-2.0 */
/* A healthy frame skips the bond, when all that the bond would do is pick a member.
 * That pays for our two hooks, which otherwise cost 5 or 6% on a card.
 *
 * This does bonding's work in its place, so a new bonding feature can break it.
 * selftests/bypass.sh compares the two ways for each option, and lint fails on
 * one that it does not name.
 */
#ifndef MCLAG_BYPASS_H
#define MCLAG_BYPASS_H

#include <net/sch_generic.h>

#include "member.h"

/* No tc filter, qdisc, packet socket or later hook waits for the bond's frames. */
static inline bool mclag_may_bypass(const struct mclag_group *group, struct net_device *bond,
				    const struct sk_buff *skb)
{
	const struct nf_hook_entries *hooks = rcu_dereference(bond->nf_hooks_egress);

	return !rcu_dereference(netdev_get_tx_queue(bond, 0)->qdisc)->enqueue &&
	       !netdev_has_tc_egress(bond) && !dev_nit_active(bond) &&
	       hooks && hooks->hooks[hooks->num_hook_entries - 1].priv == group &&
	       !skb_shared(skb) && !mclag_is_slow_protocol(skb);
}

/* NULL unless the bond's hash alone decides. An offloaded socket has a member of its own. */
static inline struct mclag_member *mclag_bond_choice(struct mclag_group *group,
						     struct net_device *bond, struct sk_buff *skb)
{
	struct mclag_member *member, *chosen = NULL;
	struct net_device *port;

	if (is_power_of_2(READ_ONCE(group->slots)))
		return mclag_member_from(group, 0);
	if (skb_is_decrypted(skb) || mclag_bond_copies_frames(bond))
		return NULL;

	port = netdev_get_xmit_slave(bond, skb, false);
	mclag_for_each_member(member, group) {
		if (mclag_slave_has_queue(member->slave))
			return NULL;
		if (member->dev == port)
			chosen = member;
	}
	return chosen;
}

/* For a frame that has passed the bond's hooks. False if it must take the ordinary way. */
static inline bool mclag_bypass_bond(struct mclag_group *group, struct net_device *bond,
				     struct sk_buff *skb)
{
	struct mclag_member *member;

	if (!mclag_may_bypass(group, bond, skb))
		return false;
	member = mclag_bond_choice(group, bond, skb);
	if (!member || !mclag_member_keeps_frames(member))
		return false;
	mclag_xmit_accepted(member->dev, skb);
	return true;
}

#endif
