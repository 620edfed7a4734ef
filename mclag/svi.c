// SPDX-License-Identifier: GPL-2.0
/* The loser of a split must stop attracting routed traffic. So its interfaces in the
 * CEs' VLANs (SVIs) lose carrier, which every routing daemon follows. So do its
 * VXLAN ports and the device with their address, also when it has no uplink.
 *
 * The bridge and VLAN drivers have no protodown, and setting a device down would delete
 * its routes and IPv6 addresses. mclagd cannot do it: it may be dead when the split ends.
 */
#include <linux/inetdevice.h>
#include <net/vxlan.h>

#include "group.h"
#include "node.h"
#include "svi.h"

/* In mclag_net.lowered, during one pass. */
#define STILL_LOWERED	XA_MARK_0

#define CUT_OFF		(MCLAG_STANDING_LOSES_SPLIT | MCLAG_STANDING_NO_UPLINK)

static void lower(struct mclag_net *mn, struct net_device *dev)
{
	struct net_device *upper;
	struct list_head *iter;

	if (!netif_carrier_ok(dev) && !xa_load(&mn->lowered, dev->ifindex))
		return;
	if (xa_is_err(xa_store(&mn->lowered, dev->ifindex, xa_mk_value(0), GFP_KERNEL)))
		return;
	xa_set_mark(&mn->lowered, dev->ifindex, STILL_LOWERED);
	if (!netif_carrier_ok(dev))
		return;
	netif_carrier_off(dev);

	/* linkwatch tells of a few hundred a second, and routing daemons must know now. */
	netdev_state_change(dev);
	netdev_for_each_upper_dev_rcu(dev, upper, iter)
		if (!netif_carrier_ok(upper))
			netdev_state_change(upper);
}

/* Returns the standing of @bridge's groups, and the VLANs of those that have lost. */
static u8 find_lost_vlans(struct mclag_net *mn, struct net_device *bridge, unsigned long *lost)
{
	struct mclag_group *group;
	unsigned long id;
	u8 standing = 0;

	bitmap_zero(lost, VLAN_N_VID);
	xa_for_each(&mn->groups, id, group) {
		u8 flags = READ_ONCE(group->ruling.flags) & CUT_OFF;

		if (!flags || mclag_bridge_of(rtnl_dereference(group->bond)) != bridge)
			continue;
		if (flags & MCLAG_STANDING_LOSES_SPLIT)
			bitmap_or(lost, lost, group->vlans.all, VLAN_N_VID);
		standing |= flags;
	}
	if (!br_vlan_enabled(bridge))
		bitmap_fill(lost, VLAN_N_VID);
	return standing;
}

static struct net_device *device_with(struct mclag_net *mn, __be32 address)
{
	struct net_device *dev;

	rcu_read_lock();
	dev = address ? __ip_dev_find(mn->net, address, false) : NULL;
	rcu_read_unlock();
	return dev;
}

/* Only a dummy device is sure to be there for that address alone. */
static void lower_vteps(struct mclag_net *mn, struct net_device *bridge, struct net_device *iccp)
{
	struct net_device *port, *source;
	struct list_head *iter;

	netdev_for_each_lower_dev(bridge, port, iter) {
		const struct vxlan_dev *vxlan = netdev_priv(port);

		if (!netif_is_vxlan(port))
			continue;
		lower(mn, port);
		source = vxlan->cfg.saddr.sa.sa_family == AF_INET ?
			 device_with(mn, vxlan->cfg.saddr.sin.sin_addr.s_addr) : NULL;
		if (source && source != iccp && source->rtnl_link_ops &&
		    !strcmp(source->rtnl_link_ops->kind, "dummy"))
			lower(mn, source);
	}
}

/* Macvlans follow the device that they are on. So would every VLAN device follow the
 * bridge, which therefore keeps its carrier if any of them must.
 */
static void lower_on(struct mclag_net *mn, struct net_device *bridge)
{
	static DECLARE_BITMAP(lost, VLAN_N_VID);	/* too big for the stack; under RTNL */
	u8 standing = find_lost_vlans(mn, bridge, lost);
	struct net_device *dev, *iccp;
	struct list_head *iter;
	bool lower_bridge;
	u16 pvid = 0;

	if (!standing)
		return;
	iccp = device_with(mn, READ_ONCE(mclag_node_of(mn)->address));
	lower_vteps(mn, bridge, iccp);
	if (!(standing & MCLAG_STANDING_LOSES_SPLIT))
		return;

	br_vlan_get_pvid(bridge, &pvid);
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

		/* Only these two work out their carrier anew as they are set up. */
		if (dev && (netif_running(dev) ||
			    (!is_vlan_dev(dev) && !netif_is_bridge_master(dev))))
			netif_carrier_on(dev);
	}
}
