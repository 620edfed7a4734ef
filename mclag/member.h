/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_MEMBER_H
#define MCLAG_MEMBER_H

#include "fence.h"
#include "group.h"
#include "lacp.h"

/**
 * struct mclag_member - a real slave of a group's bond
 * @dev: the port
 * @slave: the bond's state for it
 * @group: its group
 * @link_epoch: mclag_link_epoch() when the stack last found carrier, or -1 from the
 *	moment that it is set down. Until the stack has caught up with a return,
 *	the port's qdisc drops everything.
 * @slot: index in the group
 * @port: a number from 1 that no other member in the namespace has
 * @watch: monitor.c's
 * @lacp: lacp.c's
 * @fence: fence.c's
 * @hooks: egress, and ingress for 802.3ad
 * @rcu: frees it
 */
struct mclag_member {
	struct net_device *dev;
	struct slave *slave;
	struct mclag_group *group;
	int link_epoch;
	u8 slot;
	u16 port;
	struct mclag_member_watch watch;
	struct mclag_lacp lacp;
	struct mclag_fence fence;
	struct nf_hook_ops hooks[2];
	struct rcu_head rcu;
};

static inline struct mclag_member *mclag_member_from(const struct mclag_group *group, int slot)
{
	unsigned long slots = READ_ONCE(group->slots) & ~(BIT(slot) - 1);
	struct mclag_member *member = NULL;

	for (; slots && !member; slots &= slots - 1)
		member = rcu_dereference_rtnl(group->members[__ffs(slots)]);
	return member;
}

#define mclag_for_each_member(member, group)				\
	for (member = mclag_member_from(group, 0); member;		\
	     member = mclag_member_from(group, member->slot + 1))

/* Whether the CE would get a frame put on @member now. */
static inline bool mclag_member_works(const struct mclag_member *member)
{
	const struct mclag_group *group = member->group;
	int epoch = mclag_link_epoch(member->dev);

	if (!mclag_group_is_open(group) || READ_ONCE(member->link_epoch) != epoch ||
	    !mclag_slave_can_tx(member->slave))
		return false;
	return !READ_ONCE(group->lacp) ||
	       (READ_ONCE(member->lacp.epoch) == epoch && mclag_slave_ce_collects(member->slave));
}

/* Whether a frame that the bond gives it needs no steering. */
static inline bool mclag_member_keeps_frames(const struct mclag_member *member)
{
	return mclag_group_uses_members_only(member->group) && !READ_ONCE(member->watch.damped) &&
	       mclag_member_works(member);
}

static inline bool mclag_member_is_closing(const struct mclag_member *member)
{
	return READ_ONCE(member->link_epoch) == -1;
}

static inline bool mclag_member_is_looped(const struct mclag_member *member)
{
	return READ_ONCE(member->lacp.looped_epoch) == mclag_link_epoch(member->dev);
}

static inline bool mclag_member_may_fall_back(const struct mclag_member *member)
{
	return mclag_link_is_up(member->dev) && mclag_slave_gave_up_lacp(member->slave) &&
	       !mclag_member_is_looped(member);
}

static inline bool mclag_member_is_fallback(const struct mclag_member *member)
{
	return READ_ONCE(member->group->monitor.fallback) == member->slot &&
	       mclag_group_is_open(member->group) && mclag_member_may_fall_back(member);
}

void mclag_view_members_of(const struct mclag_group *group, struct mclag_view *view);
struct mclag_member *mclag_member_find(struct mclag_group *group, const struct net_device *dev);
int mclag_member_add(struct mclag_group *group, struct net_device *dev);
void mclag_member_del(struct mclag_member *member);
void mclag_member_follow_link(struct mclag_member *member);
void mclag_member_going_down(struct mclag_member *member);

#endif
