// SPDX-License-Identifier: GPL-2.0
/* The preconditions. A request that breaks one is refused. When something else
 * breaks one later it cannot be, and the same words become the group's fault.
 */
#include <linux/if_arp.h>

#include "check.h"
#include "standin.h"

/* A check stops at its first objection, after it has passed over @skip of them. */
struct why {
	unsigned int skip;
	char text[MCLAG_WHY_LEN];
};

static __printf(2, 3) int object(struct why *why, const char *fmt, ...)
{
	va_list args;

	if (why->skip) {
		why->skip--;
		return 0;
	}
	va_start(args, fmt);
	vsnprintf(why->text, sizeof(why->text), fmt, args);
	va_end(args);
	return -EINVAL;
}

static int refuse(struct netlink_ext_ack *extack, int err, const struct why *why)
{
	return err ? mclag_refuse(extack, err, "%s", why->text) : 0;
}

static int check_port(struct net_device *dev, struct why *why)
{
	if (mclag_is_switch_port(dev))
		return object(why, "%s: a bridge offloaded to a switch chip cannot work",
			      dev->name);
	return 0;
}

/* @count is 1 if another is about to join. */
static int check_lower_ports(struct net_device *bond, unsigned int count, unsigned int most,
			     struct why *why)
{
	struct list_head *iter;
	struct net_device *dev;

	netdev_for_each_lower_dev(bond, dev, iter) {
		if (mclag_group_of_standin(dev))
			continue;
		if (++count > most)
			return object(why, "%s: at most %u members", bond->name, most);
		if (check_port(dev, why))
			return -EINVAL;
	}
	return 0;
}

static int check_icl_device(struct net_device *dev, struct why *why)
{
	struct net_device *lower;
	struct list_head *iter;

	if (dev->type != ARPHRD_ETHER || netif_is_bridge_master(dev) || mclag_group_of_standin(dev))
		return object(why, "ICL %s must be an Ethernet port or a bond", dev->name);
	if (netif_is_lag_port(dev))
		return object(why, "ICL %s is a slave; name its bond", dev->name);
	if (mclag_group_of_bond(dev))
		return object(why, "ICL %s is a group's bond", dev->name);
	netdev_for_each_lower_dev(dev, lower, iter)
		if (mclag_icl_find(mclag_pernet(dev_net(lower)), lower->ifindex))
			return object(why, "ICL %s runs over ICL %s; give each a VLAN", dev->name,
				      lower->name);
	if (netif_is_bond_master(dev) && !mclag_bond_layout_matches(dev))
		return object(why, "this module was built for another bonding driver");
	return check_port(dev, why) ?: check_lower_ports(dev, 0, MCLAG_MAX_LINKS, why);
}

static int check_icl(struct net_device *dev, struct why *why)
{
	if (check_icl_device(dev, why))
		return -EINVAL;
	if (netif_is_bridge_port(dev) && br_port_flag_is_set(dev, BR_LEARNING))
		return object(why, "ICL %s must have learning off", dev->name);
	return 0;
}

static int check_mtu(const struct net_device *bond, const struct net_device *icl,
		     enum mclag_encap encap, struct why *why)
{
	unsigned int mtu = bond->mtu + (encap == MCLAG_ENCAP_MARK ? MCLAG_MARK_ROOM : 0);

	if (icl->mtu < mtu)
		return object(why, "ICL %s needs MTU %u for %s, not %u", icl->name, mtu, bond->name,
			      icl->mtu);
	return 0;
}

static int check_bond(struct net_device *bond, struct why *why)
{
	const char *objection;
	unsigned int i;

	if (!netif_is_bond_master(bond))
		return object(why, "%s is not a bond", bond->name);
	if (!mclag_bond_layout_matches(bond))
		return object(why, "this module was built for another bonding driver");
	for (i = 0; (objection = mclag_bond_objection(bond, i)); i++)
		if (object(why, "%s: %s", bond->name, objection))
			return -EINVAL;
	if (mclag_icl_find(mclag_pernet(dev_net(bond)), bond->ifindex))
		return object(why, "%s is an ICL", bond->name);
	return check_lower_ports(bond, 0, MCLAG_MAX_MEMBERS, why);
}

static int check_pair(struct net_device *bond, const struct mclag_vlans *vlans,
		      struct net_device *dev, struct why *why)
{
	struct mclag_icl *icl = mclag_icl_find(mclag_pernet(dev_net(dev)), dev->ifindex);
	struct bridge_vlan_info info;
	unsigned int vid;

	if (dev == bond || netdev_has_upper_dev(bond, dev))
		return object(why, "ICL %s runs over %s", dev->name, bond->name);
	if (check_mtu(bond, dev, icl ? icl->encap : MCLAG_ENCAP_MARK, why))
		return -EINVAL;
	if (!mclag_bridge_of(bond) || !mclag_bridge_of(dev))
		return 0;
	if (mclag_bridge_of(bond) != mclag_bridge_of(dev))
		return object(why, "%s and ICL %s are on different bridges", bond->name, dev->name);
	if (icl && !icl->vlans.stale && bitmap_subset(vlans->all, icl->vlans.all, VLAN_N_VID))
		return 0;
	for_each_set_bit(vid, vlans->all, VLAN_N_VID)
		if (br_vlan_get_info(dev, vid, &info) &&
		    object(why, "ICL %s lacks VLAN %u of %s", dev->name, vid, bond->name))
			return -EINVAL;
	return 0;
}

static int check_group(struct net_device *bond, const struct mclag_vlans *vlans,
		       const struct mclag_path_list *list, struct why *why)
{
	unsigned int i, j;

	if (bond && check_bond(bond, why))
		return -EINVAL;
	for (i = 0; i < list->count; i++) {
		struct net_device *dev = list->dev[i];

		for (j = 0; j < i; j++)
			if (list->dev[j] == dev)
				return object(why, "ICL %s is named twice", dev->name);
		if (check_icl(dev, why) || (bond && check_pair(bond, vlans, dev, why)))
			return -EINVAL;
	}
	return 0;
}

/* Valid until the next call. */
static const struct mclag_vlans *vlans_of(struct net_device *bond)
{
	static struct mclag_vlans vlans;	/* too big for the stack; under RTNL */

	mclag_vlans_read(&vlans, bond);
	return &vlans;
}

/* @bond may be NULL. */
int mclag_check_group(struct net_device *bond, const struct mclag_path_list *list,
		      struct netlink_ext_ack *extack)
{
	struct why why = {};

	return refuse(extack, check_group(bond, vlans_of(bond), list, &why), &why);
}

/* For a stand-in that is about to join @bond, or to return to it. */
int mclag_check_standin(const struct mclag_group *group, struct net_device *bond,
			struct netlink_ext_ack *extack)
{
	const struct mclag_group *owner = mclag_group_of_bond(bond);
	struct mclag_path_list list;

	if (owner == group && mclag_bond_mode_works(bond))
		return 0;
	if (owner != group && rtnl_dereference(group->bond))
		return mclag_refuse(extack, -EBUSY, "group %u has a bond", group->id);
	if (owner != group && owner)
		return mclag_refuse(extack, -EBUSY, "%s is group %u's bond", bond->name, owner->id);
	mclag_paths_get(group, NULL, &list);
	return mclag_check_group(bond, &list, extack);
}

/* Either device alone, or with both, only how they fit together. An ICL may still learn. */
int mclag_check_devices(struct net_device *bond, struct net_device *icl, unsigned int skip,
			struct netlink_ext_ack *extack)
{
	struct net_device *dev = bond ?: icl;
	struct why why = { .skip = skip };
	int err;

	if (bond && icl)
		return refuse(extack, check_pair(bond, vlans_of(bond), icl, &why), &why);
	err = bond ? check_bond(bond, &why) : check_icl_device(icl, &why);
	if (!err && !mclag_bridge_of(dev))
		err = object(&why, "%s is on no bridge", dev->name);
	return refuse(extack, err, &why);
}

int mclag_check_icl(struct net_device *dev, struct netlink_ext_ack *extack)
{
	struct why why = {};

	return refuse(extack, check_icl(dev, &why), &why);
}

/* For a port that is about to join a bonded ICL. */
int mclag_check_link(struct net_device *icl, struct net_device *dev, struct netlink_ext_ack *extack)
{
	struct why why = {};

	return refuse(extack, check_port(dev, &why) ?:
		      check_lower_ports(icl, 1, MCLAG_MAX_LINKS, &why), &why);
}

/* For a port that is about to join the group's bond. */
int mclag_check_member(const struct mclag_group *group, struct net_device *dev,
		       struct netlink_ext_ack *extack)
{
	struct why why = {};

	if (mclag_icl_find(group->mn, dev->ifindex))
		return mclag_refuse(extack, -EINVAL, "%s is an ICL", dev->name);
	return refuse(extack, check_port(dev, &why) ?:
		      check_lower_ports(rtnl_dereference(group->bond), 1, MCLAG_MAX_MEMBERS, &why),
		      &why);
}

/* For an ICL that is about to carry marks. */
int mclag_check_room(const struct mclag_icl *icl, struct netlink_ext_ack *extack)
{
	struct why why = {};
	struct mclag_group *group;
	struct mclag_path *path;
	struct mclag_icl *used;
	unsigned long id;

	xa_for_each(&icl->mn->groups, id, group) {
		struct net_device *bond = rtnl_dereference(group->bond);

		mclag_for_each_path(path, used, group)
			if (used == icl && bond &&
			    check_mtu(bond, icl->dev, MCLAG_ENCAP_MARK, &why))
				return refuse(extack, -EINVAL, &why);
	}
	return 0;
}

/* These are steps of an ordinary set-up, so they are never refused. */
static int check_complete(const struct mclag_group *group, struct net_device *bond,
			  const struct mclag_path_list *list, struct why *why)
{
	unsigned int i;

	if (!list->count)
		return object(why, "there is no ICL");
	if (!bond)
		return object(why, "%s is in no bond", group->dev->name);
	if (!mclag_bridge_of(bond))
		return object(why, "%s is on no bridge", bond->name);
	if (netif_is_bond_slave(group->dev) && !netif_running(group->dev))
		return object(why, "%s is down", group->dev->name);
	for (i = 0; i < list->count; i++)
		if (!mclag_bridge_of(list->dev[i]))
			return object(why, "ICL %s is on no bridge", list->dev[i]->name);
	return 0;
}

/* @fault is empty if there is none. */
void mclag_find_fault(const struct mclag_group *group, char fault[MCLAG_WHY_LEN])
{
	struct net_device *bond = rtnl_dereference(group->bond);
	struct mclag_path_list list;
	struct why why = {};

	mclag_paths_get(group, NULL, &list);
	if (!check_group(bond, &group->vlans, &list, &why))
		check_complete(group, bond, &list, &why);
	strscpy(fault, why.text, MCLAG_WHY_LEN);
}
