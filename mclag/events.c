// SPDX-License-Identifier: GPL-2.0
/* Follows the devices that groups are made of. */
#include <net/vxlan.h>

#include "check.h"
#include "detour.h"
#include "events.h"
#include "member.h"
#include "port.h"
#include "promisc.h"
#include "recheck.h"
#include "standin.h"

/* The stand-in that a bond is enslaving; under RTNL. Only ever compared. */
static const u8 *joining_address;

static int check_upper(struct net_device *dev, struct net_device *upper,
		       struct netlink_ext_ack *extack)
{
	struct mclag_group *standin = mclag_group_of_standin(dev);
	struct mclag_group *group = mclag_group_of_bond(upper);

	if (!standin && group)
		return mclag_check_member(group, dev, extack);
	if (!standin)
		return mclag_icl_find(mclag_pernet(dev_net(upper)), upper->ifindex) ?
		       mclag_check_link(upper, dev, extack) : 0;
	return mclag_check_standin(standin, upper, extack);
}

static int change_upper(struct mclag_net *mn, struct net_device *dev, struct net_device *upper,
			bool linking)
{
	struct mclag_group *standin = mclag_group_of_standin(dev);
	struct mclag_icl *icl = mclag_icl_find(mn, upper->ifindex);
	struct mclag_group *group = mclag_group_of_bond(upper);
	struct mclag_member *member;

	if (linking) {
		if (standin)
			return standin == group ? 0 : mclag_group_bind(standin, upper);
		if (group) {
			mclag_group_read_mode(group);
			return mclag_member_add(group, dev);
		}
		if (icl && netif_is_bond_master(upper))
			return mclag_link_add(icl, dev);
	} else if (group) {
		member = mclag_member_find(group, dev);
		if (member)
			mclag_member_del(member);
		else if (standin == group)
			mclag_group_lose_standin(group);
	} else if (icl) {
		mclag_link_del(icl, dev);
	}
	return 0;
}

/* The groups stay, so that the CE sees no change and the other ICLs serve on. */
static void forget_icl(struct mclag_icl *icl)
{
	struct mclag_net *mn = icl->mn;
	struct mclag_path_list list;
	struct mclag_group *group;
	unsigned long id;

	mclag_icl_get(icl->dev);
	xa_for_each(&mn->groups, id, group) {
		mclag_paths_get(group, icl->dev, &list);
		mclag_paths_set(group, &list);
	}
	mclag_icl_unpin(icl);
	mclag_icl_put(icl);
	mclag_monitor_report_all(mn);
}

static void icl_event(struct mclag_icl *icl, unsigned long event)
{
	struct mclag_net *mn = icl->mn;
	struct mclag_group *group;
	unsigned long id;

	switch (event) {
	case NETDEV_UP:
	case NETDEV_DOWN:
	case NETDEV_CHANGE:
		/* No precondition depends on it, and mclagd will want RTNL just now. */
		mclag_icl_update(icl, true);
		return;
	case NETDEV_CHANGEUPPER:
		/* Not later: the bridge may be on its way out. */
		mclag_vlans_invalidate(&icl->vlans);
		mclag_promisc_keep(icl->dev);
		mclag_bridges_sync(mn);
		xa_for_each(&mn->groups, id, group)
			mclag_group_follow_bond(group, false);
		break;
	case NETDEV_UNREGISTER:
		forget_icl(icl);
		break;
	case NETDEV_CHANGEMTU:
	case NETDEV_CHANGENAME:
		break;
	default:
		return;
	}
	mclag_recheck_later(mn, NULL);
}

static void bond_event(struct mclag_group *group, unsigned long event)
{
	switch (event) {
	case NETDEV_CHANGEUPPER:
		mclag_vlans_invalidate(&group->vlans);
		mclag_promisc_keep(rtnl_dereference(group->bond));
		fallthrough;
	case NETDEV_UP:
	case NETDEV_GOING_DOWN:
	case NETDEV_DOWN:
	case NETDEV_CHANGE:
	case NETDEV_CHANGEMTU:
	case NETDEV_CHANGENAME:
	case NETDEV_CHANGEINFODATA:
		mclag_group_follow_bond(group, event == NETDEV_GOING_DOWN);
		mclag_recheck_later(group->mn, group);

		/* Not later: the next request may be for the bond's mode. */
		if (event == NETDEV_DOWN)
			mclag_standin_step_aside(group);
		break;
	case NETDEV_UNREGISTER:
		if (!netif_is_bond_slave(group->dev))
			mclag_group_unbind(group);
		break;
	}
}

static void slave_event(struct mclag_group *group, struct net_device *dev, unsigned long event)
{
	struct mclag_member *member = mclag_member_find(group, dev);

	switch (event) {
	case NETDEV_UP:
	case NETDEV_DOWN:
	case NETDEV_CHANGE:
		if (member)
			mclag_member_follow_link(member);
		else
			mclag_recheck_later(group->mn, group);
		break;
	case NETDEV_GOING_DOWN:
		if (member)
			mclag_member_going_down(member);
		break;
	case NETDEV_CHANGELOWERSTATE:
		mclag_monitor_kick(group);
		break;
	}
}

/* A bond with no address yet takes its first slave's. Give the stand-in the
 * bond's own just before, and the bond keeps what it had.
 */
static void keep_bond_address(struct mclag_net *mn, struct net_device *bond, const u8 *address)
{
	struct mclag_group *group;
	unsigned long id;

	if (address != joining_address || !netif_is_bond_master(bond))
		return;
	xa_for_each(&mn->groups, id, group)
		if (group->dev->dev_addr == address)
			eth_hw_addr_set(group->dev, bond->dev_addr);
}

static int netdev_event(struct notifier_block *nb, unsigned long event, void *ptr)
{
	struct netdev_notifier_pre_changeaddr_info *addr_info = ptr;
	struct netdev_notifier_changeupper_info *info = ptr;
	struct net_device *dev = netdev_notifier_info_to_dev(ptr);
	struct mclag_net *mn = mclag_pernet(dev_net(dev));
	struct mclag_group *group;
	struct mclag_icl *icl;
	int err = 0;

	if (event == NETDEV_CHANGEUPPER && info->master && !info->linking)
		mclag_promisc_release(dev);
	if (xa_empty(&mn->groups) && list_empty(&mn->icls))
		return NOTIFY_DONE;

	if (event == NETDEV_JOIN && mclag_group_of_standin(dev))
		joining_address = dev->dev_addr;
	else if (event == NETDEV_PRE_CHANGEADDR)
		keep_bond_address(mn, dev, addr_info->dev_addr);
	else if (event == NETDEV_PRECHANGEUPPER && info->master && info->linking)
		err = check_upper(dev, info->upper_dev, info->info.extack);
	else if (event == NETDEV_CHANGEUPPER && info->master)
		err = change_upper(mn, dev, info->upper_dev, info->linking);
	if (err)
		return notifier_from_errno(err);

	/* An SVI may have appeared in a split, or have been given its carrier back. */
	if ((event == NETDEV_UP || event == NETDEV_CHANGE) && netif_carrier_ok(dev) &&
	    (is_vlan_dev(dev) || netif_is_bridge_master(dev) || netif_is_vxlan(dev)))
		schedule_work(&mn->recheck);

	/* Not later, or its first floods would go into the fabric twice. */
	if (event == NETDEV_CHANGEUPPER && netif_is_vxlan(dev))
		mclag_ports_sync(mn);
	if ((event == NETDEV_REGISTER || event == NETDEV_UNREGISTER) && mclag_is_ifb(dev))
		mclag_detours_sync(mn);

	icl = mclag_icl_find(mn, dev->ifindex);
	if (icl)
		icl_event(icl, event);
	group = mclag_group_of_bond(dev);
	if (group)
		bond_event(group, event);
	if (netif_is_bond_slave(dev) && netdev_master_upper_dev_get(dev)) {
		group = mclag_group_of_bond(netdev_master_upper_dev_get(dev));
		if (group)
			slave_event(group, dev, event);
	}
	return NOTIFY_DONE;
}

/* The bridge tells only switchdev of VLANs and port flags, under RTNL, mostly
 * before it makes the change. We only listen.
 */
static int switchdev_event(struct notifier_block *nb, unsigned long event, void *ptr)
{
	struct net_device *dev = switchdev_notifier_info_to_dev(ptr);
	struct switchdev_notifier_port_attr_info *attr = ptr;
	struct switchdev_notifier_port_obj_info *obj = ptr;
	struct mclag_net *mn = mclag_pernet(dev_net(dev));
	struct mclag_group *group;
	struct mclag_icl *icl;
	bool whole_bridge;
	unsigned long id;

	if (event == SWITCHDEV_PORT_ATTR_SET) {
		whole_bridge = attr->attr->id == SWITCHDEV_ATTR_ID_BRIDGE_VLAN_FILTERING;
		if (!whole_bridge && attr->attr->id != SWITCHDEV_ATTR_ID_PORT_BRIDGE_FLAGS)
			return NOTIFY_DONE;

		/* Any port may have become isolated. */
		if (!list_empty(&mn->icls))
			schedule_work(&mn->recheck);
	} else if ((event == SWITCHDEV_PORT_OBJ_ADD || event == SWITCHDEV_PORT_OBJ_DEL) &&
		   obj->obj->id == SWITCHDEV_OBJ_ID_PORT_VLAN) {
		whole_bridge = false;
	} else {
		return NOTIFY_DONE;
	}

	/* A range of VLANs is one event each, so a second one must cost little. */
	mclag_for_each_icl(icl, mn) {
		if ((whole_bridge || icl->dev == dev) && !icl->vlans.stale) {
			mclag_vlans_invalidate(&icl->vlans);
			mclag_recheck_later(mn, NULL);
		}
	}
	group = mclag_group_of_bond(dev);
	if (group) {
		mclag_vlans_invalidate(&group->vlans);
		mclag_recheck_later(mn, group);
	}
	if (whole_bridge)
		xa_for_each(&mn->groups, id, group)
			mclag_vlans_invalidate(&group->vlans);
	return NOTIFY_DONE;
}

/* Last: after the bond and the bridge have acted, and with nobody left to veto
 * a link that we have already acted on.
 */
static struct notifier_block netdev_nb = { .notifier_call = netdev_event, .priority = INT_MIN };
static struct notifier_block switchdev_nb = { .notifier_call = switchdev_event };

int mclag_events_init(void)
{
	int err = register_netdevice_notifier(&netdev_nb);

	if (err)
		return err;
	err = register_switchdev_blocking_notifier(&switchdev_nb);
	if (err)
		unregister_netdevice_notifier(&netdev_nb);
	return err;
}

void mclag_events_exit(void)
{
	unregister_switchdev_blocking_notifier(&switchdev_nb);
	unregister_netdevice_notifier(&netdev_nb);
}
