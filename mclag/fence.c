// SPDX-License-Identifier: GPL-2.0
/* Sets members down, which is all that a CE without LACP can be told.
 *
 * Many cards keep their link up even then: for their management firmware, for
 * their VFs, or because they are virtual. The CE would go on sending into a closed
 * port, so such a member stays up while it is held, and only stops transmitting.
 */
#include <linux/ethtool.h>

#include "member.h"

/* Long enough for the link monitors at both ends to notice. */
#define FENCE_MS	2000

/* Long enough for a PHY to power down. A cable may be plugged in later, too. */
#define LINK_FALL_MS	200
#define LINK_CHECK_MS	1000

/* Their link is the hypervisor's, and they report no speed while they are down. */
static bool is_paravirtual(const struct net_device *dev)
{
	static const char *const drivers[] = { "virtio_net", "vmxnet3", "hv_netvsc", "vif" };

	return dev->dev.parent &&
	       match_string(drivers, ARRAY_SIZE(drivers), dev_driver_string(dev->dev.parent)) >= 0;
}

/* Drivers clear the carrier of a closed port, but most ask the card for its speed. */
static bool link_is_still_up(struct net_device *dev)
{
	struct ethtool_link_ksettings link;

	return !__ethtool_get_link_ksettings(dev, &link) && link.base.speed &&
	       link.base.speed != SPEED_UNKNOWN;
}

static void reopen(struct net_device *dev)
{
	if (dev->reg_state == NETREG_REGISTERED && dev_open(dev, NULL))
		netdev_warn(dev, "mclag: cannot bring the member back up\n");
}

/* A software device has no PHY to stay up, and its speed means nothing. */
static void watch_link(struct mclag_member *member)
{
	member->fence.closed_at = mclag_now();
	if (member->dev->dev.parent)
		mod_delayed_work(system_percpu_wq, &member->group->mn->link_check,
				 msecs_to_jiffies(LINK_FALL_MS) + 1);
}

/* For a new member, which an earlier group may have left down. */
void mclag_fence_adopt(struct mclag_member *member)
{
	struct net_device *dev = member->dev;

	if (member->group->lacp)
		return;
	WRITE_ONCE(member->fence.keeps_link, is_paravirtual(dev));
	if (xa_erase_bh(&member->group->mn->fenced, dev->ifindex) && !netif_running(dev)) {
		WRITE_ONCE(member->fence.closed, true);
		watch_link(member);
	}
}

/* One with no carrier stays up, so that adverts can tell it from a leg. */
void mclag_fence_hold(struct mclag_member *member, bool hold)
{
	struct mclag_fence *fence = &member->fence;

	hold = hold && !fence->keeps_link;
	if (hold && mclag_link_is_up(member->dev)) {
		WRITE_ONCE(fence->closed, true);
		dev_close(member->dev);
		watch_link(member);
	} else if (!hold && fence->closed) {
		reopen(member->dev);
		WRITE_ONCE(fence->closed, false);
	}
}

/* True if it must be looked at again. */
static bool check_link(struct mclag_member *member)
{
	struct mclag_fence *fence = &member->fence;

	if (!fence->closed || !member->dev->dev.parent)
		return false;
	if (mclag_now() < fence->closed_at + LINK_FALL_MS || !link_is_still_up(member->dev))
		return true;

	netdev_warn(member->dev, "mclag: the link stays up while it is down; the CE is not told\n");
	WRITE_ONCE(fence->keeps_link, true);
	mclag_fence_hold(member, false);
	mclag_monitor_report(member->group);
	return false;
}

void mclag_link_check_work(struct work_struct *work)
{
	struct mclag_net *mn = container_of(work, struct mclag_net, link_check.work);
	struct mclag_member *member;
	struct mclag_group *group;
	bool again = false;
	unsigned long id;

	rtnl_lock();
	xa_for_each(&mn->groups, id, group)
		mclag_for_each_member(member, group)
			again |= check_link(member);
	if (again)
		schedule_delayed_work(&mn->link_check, msecs_to_jiffies(LINK_CHECK_MS));
	rtnl_unlock();
}

/* For a member whose group goes away. The CE still counts it in the domain's
 * LAG, where it would forward with no split horizon, so it is set down. With
 * LACP it can come back under the bond's own identity. Without, it stays down
 * until it is a group's again, or the operator says otherwise.
 */
void mclag_fence_off(struct mclag_member *member)
{
	struct mclag_net *mn = member->group->mn;
	bool lacp = member->group->lacp;

	if (netif_running(member->dev) || member->fence.closed)
		xa_store_bh(&mn->fenced, member->dev->ifindex, xa_mk_value(lacp), GFP_KERNEL);
	if (member->fence.keeps_link)
		netdev_warn(member->dev, "mclag: the link stays up; take it out of the CE's LAG\n");
	dev_close(member->dev);
	WRITE_ONCE(member->fence.closed, false);
	if (lacp)
		mod_delayed_work(system_percpu_wq, &mn->unfence, msecs_to_jiffies(FENCE_MS));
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
