// SPDX-License-Identifier: GPL-2.0
/* The loser of a split must stop attracting routed traffic. So its interfaces in the
 * CEs' VLANs (SVIs) lose carrier, which every routing daemon follows.
 *
 * The bridge and VLAN drivers have no protodown, and setting a device down would delete
 * its routes and IPv6 addresses. mclagd cannot do it: it may be dead when the split ends.
 */
#include <linux/inetdevice.h>

#include "group.h"
#include "node.h"
#include "svi.h"

/* In mclag_net.lowered, during one pass. */
#define STILL_LOWERED	XA_MARK_0

static void lower(struct mclag_net *mn, struct net_device *dev)
{
	if (!netif_carrier_ok(dev) && !xa_load(&mn->lowered, dev->ifindex))
		return;
	if (xa_is_err(xa_store(&mn->lowered, dev->ifindex, xa_mk_value(0), GFP_KERNEL)))
		return;
	xa_set_mark(&mn->lowered, dev->ifindex, STILL_LOWERED);
	netif_carrier_off(dev);
}

/* False if no group of @bridge has lost. */
static bool find_lost_vlans(struct mclag_net *mn, struct net_device *bridge, unsigned long *lost)
{
	struct mclag_group *group;
	bool found = false;
	unsigned long id;

	bitmap_zero(lost, VLAN_N_VID);
	xa_for_each(&mn->groups, id, group) {
		if (!(READ_ONCE(group->ruling.flags) & MCLAG_STANDING_LOSES_SPLIT) ||
		    mclag_bridge_of(rtnl_dereference(group->bond)) != bridge)
			continue;
		bitmap_or(lost, lost, group->vlans.all, VLAN_N_VID);
		found = true;
	}
	if (!br_vlan_enabled(bridge))
		bitmap_fill(lost, VLAN_N_VID);
	return found;
}

/* Macvlans follow the device that they are on. So would every VLAN device follow the
 * bridge, which therefore keeps its carrier if any of them must.
 */
static void lower_on(struct mclag_net *mn, struct net_device *bridge)
{
	static DECLARE_BITMAP(lost, VLAN_N_VID);	/* too big for the stack; under RTNL */
	struct net_device *dev, *iccp;
	struct list_head *iter;
	bool lower_bridge;
	u16 pvid = 0;

	if (!find_lost_vlans(mn, bridge, lost))
		return;
	br_vlan_get_pvid(bridge, &pvid);

	rcu_read_lock();
	iccp = __ip_dev_find(mn->net, READ_ONCE(mclag_node_of(mn)->address), false);
	rcu_read_unlock();
	lower_bridge = test_bit(pvid, lost) && bridge != iccp;
	netdev_for_each_upper_dev_rcu(bridge, dev, iter) {
		if (dev == iccp || (iccp && netdev_has_upper_dev(dev, iccp)))
			lower_bridge = false;
		else if (is_vlan_dev(dev) && test_bit(vlan_dev_vlan_id(dev), lost))
			lower(mn, dev);
		else if (is_vlan_dev(dev))
			lower_bridge = false;
	}
	if (lower_bridge)
		lower(mn, bridge);
}

/* Needs RTNL. Call it again if a driver may have raised a carrier that we lowered. */
void mclag_svis_sync(struct mclag_net *mn)
{
	struct net_device *dev;
	struct mclag_icl *icl;
	unsigned long ifindex;
	void *entry;

	mclag_for_each_icl(icl, mn)
		if (mclag_bridge_of(icl->dev))
			lower_on(mn, mclag_bridge_of(icl->dev));

	xa_for_each(&mn->lowered, ifindex, entry) {
		if (xa_get_mark(&mn->lowered, ifindex, STILL_LOWERED)) {
			xa_clear_mark(&mn->lowered, ifindex, STILL_LOWERED);
			continue;
		}
		xa_erase(&mn->lowered, ifindex);
		dev = __dev_get_by_index(mn->net, ifindex);
		if (dev && netif_running(dev))
			netif_carrier_on(dev);
	}
}
