// SPDX-License-Identifier: GPL-2.0
/* Members come and go with the bond's slaves. */
#include "private.h"

/* Long enough for the link monitors at both ends to notice. */
#define FENCE_MS	2000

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

int mclag_member_add(struct mclag_group *group, struct net_device *dev)
{
	bool renamed = !is_zero_ether_addr(group->config.lacp_system);
	struct mclag_member *member;
	int err;

	member = kzalloc(sizeof(*member), GFP_KERNEL);
	if (!member)
		return -ENOMEM;
	member->dev = dev;
	member->slave = mclag_slave_of(dev);
	member->group = group;
	member->slot = ffz(group->slots);
	member->state = MCLAG_MEMBER_STATE_NO_CARRIER;
	member->closed = !group->lacp && xa_load(&group->mn->fenced, dev->ifindex) &&
			 !netif_running(dev);
	member->link_epoch = mclag_link_epoch(dev);
	member->announce = renamed || !group->open;
	member->lacp_epoch = member->announce ? -1 : member->link_epoch;

	member->hooks[0] = mclag_hook(dev, NF_NETDEV_EGRESS, mclag_member_egress, member);
	member->hooks[1] = mclag_hook(dev, NF_NETDEV_INGRESS, mclag_lacp_ingress, member);
	rcu_assign_pointer(group->members[member->slot], member);
	set_bit(member->slot, &group->slots);
	err = nf_register_net_hooks(dev_net(dev), member->hooks, member_hook_count(group));
	if (err) {
		clear_bit(member->slot, &group->slots);
		RCU_INIT_POINTER(group->members[member->slot], NULL);
		kfree_rcu(member, rcu);
		return err;
	}

	if (!group->lacp)
		xa_erase_bh(&group->mn->fenced, dev->ifindex);
	mclag_recheck_later(group->mn, group);
	mclag_monitor_report(group);
	return 0;
}

void mclag_member_del(struct mclag_member *member)
{
	struct mclag_group *group = member->group;

	spin_lock_bh(&group->lock);
	clear_bit(member->slot, &group->slots);
	RCU_INIT_POINTER(group->members[member->slot], NULL);
	group->loss = MCLAG_CAUSE_MEMBER_REMOVED;
	spin_unlock_bh(&group->lock);

	nf_unregister_net_hooks(dev_net(member->dev), member->hooks, member_hook_count(group));
	kfree_rcu(member, rcu);
	mclag_monitor_report(group);
}

/* Called once the stack has acted on a change of carrier. */
void mclag_member_follow_link(struct mclag_member *member)
{
	int epoch = mclag_link_epoch(member->dev);

	if (netif_carrier_ok(member->dev) && netif_oper_up(member->dev))
		WRITE_ONCE(member->link_epoch, epoch);
	if (netif_running(member->dev) && !member->group->lacp && !READ_ONCE(member->group->open))
		mclag_recheck_later(member->group->mn, member->group);
	mclag_monitor_kick(member->group);
}

static void reopen(struct net_device *dev)
{
	if (dev->reg_state == NETREG_REGISTERED && dev_open(dev, NULL))
		netdev_warn(dev, "mclag: cannot bring the member back up\n");
}

/* A CE without LACP can only be told by carrier. */
void mclag_member_hold_static(struct mclag_member *member, bool hold)
{
	struct net_device *dev = member->dev;

	if (hold && netif_running(dev)) {
		WRITE_ONCE(member->closed, true);
		dev_close(dev);
	} else if (!hold && member->closed) {
		reopen(dev);
		WRITE_ONCE(member->closed, false);
	}
}

/* For a member whose group goes away. The CE still counts it in the domain's
 * LAG, where it would forward with no split horizon, so it is set down. With
 * LACP it can come back under the bond's own identity. Without, it stays down
 * until it is a group's again, or the operator says otherwise.
 */
void mclag_member_fence(struct mclag_member *member)
{
	struct mclag_net *mn = member->group->mn;
	bool lacp = member->group->lacp;

	mclag_member_hold_static(member, true);
	if (member->closed)
		xa_store_bh(&mn->fenced, member->dev->ifindex, xa_mk_value(lacp), GFP_KERNEL);
	member->closed = false;
	if (lacp)
		mod_delayed_work(system_wq, &mn->unfence, msecs_to_jiffies(FENCE_MS));
}

void mclag_unfence_work(struct work_struct *work)
{
	struct mclag_net *mn = container_of(work, struct mclag_net, unfence.work);
	struct net_device *dev;
	unsigned long ifindex;
	void *lacp;

	rtnl_lock();
	xa_for_each(&mn->fenced, ifindex, lacp) {
		if (!xa_to_value(lacp))
			continue;
		xa_erase_bh(&mn->fenced, ifindex);
		dev = __dev_get_by_index(mn->net, ifindex);
		if (dev && netif_is_bond_slave(dev))
			reopen(dev);
	}
	rtnl_unlock();
}
