// SPDX-License-Identifier: GPL-2.0
/* Members come and go with the bond's slaves. */
#include "member.h"
#include "recheck.h"
#include "rx.h"
#include "tx.h"

/* Takes a look at a group's members. */
void mclag_view_members_of(const struct mclag_group *group, struct mclag_view *view)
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
		if (READ_ONCE(member->watch.damped))
			view->dampened |= BIT(member->slot);
	}
	if (willing && bond && mclag_bond_will_xmit(bond, group->dev))
		view->working |= willing;
}

struct mclag_member *mclag_member_find(struct mclag_group *group, const struct net_device *dev)
{
	struct mclag_member *member;

	mclag_for_each_member(member, group)
		if (member->dev == dev)
			break;
	return member;
}

static unsigned int member_hook_count(const struct mclag_group *group)
{
	return group->lacp ? 2 : 1;
}

static void member_free(struct mclag_member *member)
{
	struct mclag_group *group = member->group;

	spin_lock_bh(&group->lock);
	clear_bit(member->slot, &group->slots);
	RCU_INIT_POINTER(group->members[member->slot], NULL);
	mclag_monitor_note_loss(group, MCLAG_CAUSE_MEMBER_REMOVED);
	spin_unlock_bh(&group->lock);

	ida_free(&group->mn->ports, member->port);
	kfree_rcu(member, rcu);
}

int mclag_member_add(struct mclag_group *group, struct net_device *dev)
{
	struct mclag_member *member;
	int port, err;

	member = kzalloc_obj(*member);
	if (!member)
		return -ENOMEM;
	port = ida_alloc_range(&group->mn->ports, 1, U16_MAX, GFP_KERNEL);
	if (port < 0) {
		kfree(member);
		return port;
	}
	member->dev = dev;
	member->slave = mclag_slave_of(dev);
	member->group = group;
	member->link_epoch = mclag_link_epoch(dev);
	member->slot = ffz(group->slots);
	member->port = port;
	mclag_member_watch_init(&member->watch);
	mclag_lacp_init(member);

	member->hooks[0] = mclag_hook(dev, NF_NETDEV_EGRESS, mclag_member_egress, member);
	member->hooks[1] = mclag_hook(dev, NF_NETDEV_INGRESS, mclag_member_ingress, member);
	rcu_assign_pointer(group->members[member->slot], member);
	set_bit(member->slot, &group->slots);
	err = nf_register_net_hooks(dev_net(dev), member->hooks, member_hook_count(group));
	if (err) {
		member_free(member);
		return err;
	}

	mclag_fence_adopt(member);
	mclag_recheck_later(group->mn, group);
	mclag_monitor_report(group);
	return 0;
}

void mclag_member_del(struct mclag_member *member)
{
	struct mclag_group *group = member->group;

	nf_unregister_net_hooks(dev_net(member->dev), member->hooks, member_hook_count(group));
	member_free(member);
	mclag_recheck_later(group->mn, group);
	mclag_monitor_report(group);
}

/* Called once the stack has acted on a change of carrier. */
void mclag_member_follow_link(struct mclag_member *member)
{
	int epoch = mclag_link_epoch(member->dev);
	struct mclag_group *group = member->group;

	/* A loss between the two loads must leave the epoch old. The driver counts
	 * it after it has changed the carrier with a full barrier.
	 */
	smp_rmb();
	if (mclag_link_is_up(member->dev) && netif_oper_up(member->dev))
		WRITE_ONCE(member->link_epoch, epoch);
	if (netif_running(member->dev) && !group->lacp && !mclag_group_is_open(group))
		mclag_recheck_later(group->mn, group);
	mclag_monitor_kick(group);
}

/* The port's queues are about to be emptied, and its link may well stay up. */
void mclag_member_going_down(struct mclag_member *member)
{
	struct mclag_group *group = member->group;

	WRITE_ONCE(member->link_epoch, -1);
	if (!group->lacp)
		return;
	spin_lock_bh(&group->lock);
	mclag_lacp_restart(member);
	spin_unlock_bh(&group->lock);
	mclag_lacp_announce(member);
}
