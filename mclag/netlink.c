// SPDX-License-Identifier: GPL-2.0
/* Generic netlink requests that change something. Each checks all of its input
 * before it touches anything.
 */
#include <linux/module.h>

#include "check.h"
#include "netlink.h"
#include "node.h"
#include "recheck.h"
#include "report.h"
#include "standin.h"

static u32 attr_or(const struct nlattr *attr, u32 otherwise)
{
	return attr ? nla_get_u32(attr) : otherwise;
}

static int parse_device(struct genl_info *info, const struct nlattr *attr, const char *role,
			struct net_device **dev)
{
	if (!attr)
		return mclag_refuse(info->extack, -EINVAL, "the %s's ifindex is needed", role);

	/* It lasts as long as the caller's RTNL or RCU. */
	rcu_read_lock();
	*dev = dev_get_by_index_rcu(genl_info_net(info), nla_get_u32(attr));
	rcu_read_unlock();
	if (*dev)
		return 0;
	NL_SET_BAD_ATTR(info->extack, attr);
	return mclag_refuse(info->extack, -ENODEV, "the %s does not exist", role);
}

static int parse_paths(struct genl_info *info, struct mclag_path_list *list)
{
	struct nlattr *tb[ARRAY_SIZE(mclag_path_nl_policy)], *attr;
	int err, left;

	list->count = 0;
	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) != MCLAG_A_GROUP_PATH)
			continue;
		if (list->count == MCLAG_MAX_PATHS)
			return mclag_refuse(info->extack, -E2BIG, "at most %u ICLs",
					    MCLAG_MAX_PATHS);
		err = nla_parse_nested(tb, ARRAY_SIZE(tb) - 1, attr, mclag_path_nl_policy,
				       info->extack) ?:
		      parse_device(info, tb[MCLAG_A_PATH_IFINDEX], "ICL", &list->dev[list->count]);
		if (err)
			return err;
		list->reach[list->count++] = attr_or(tb[MCLAG_A_PATH_REACH], true);
	}
	return 0;
}

static bool same_icls(const struct mclag_path_list *a, const struct mclag_path_list *b)
{
	return a->count == b->count && !memcmp(a->dev, b->dev, a->count * sizeof(*a->dev));
}

/* @bond and @list come in as the group has them, and leave as it is to. */
static int parse_topology(struct genl_info *info, struct net_device **bond,
			  struct mclag_path_list *list)
{
	const struct nlattr *bond_attr = info->attrs[MCLAG_A_GROUP_BOND];
	struct mclag_path_list old_list = *list;
	struct net_device *old_bond = *bond;
	struct mclag_group *owner;
	int err = 0;

	if (info->attrs[MCLAG_A_GROUP_PATH])
		err = parse_paths(info, list);
	if (bond_attr)
		err = err ?: parse_device(info, bond_attr, "bond", bond);
	if (err)
		return err;

	/* A fault that has arisen since must not stand in the way of a hold. */
	if (*bond == old_bond && same_icls(list, &old_list))
		return 0;

	if (old_bond && *bond != old_bond)
		return mclag_refuse(info->extack, -EBUSY, "the group already has bond %s",
				    old_bond->name);
	owner = *bond != old_bond ? mclag_group_of_bond(*bond) : NULL;
	if (owner)
		return mclag_refuse(info->extack, -EBUSY, "%s is group %u's bond", (*bond)->name,
				    owner->id);
	return mclag_check_group(*bond, list, info->extack);
}

static int group_new(struct genl_info *info)
{
	const struct nlattr *name = info->attrs[MCLAG_A_GROUP_IFNAME];
	u32 id = attr_or(info->attrs[MCLAG_A_GROUP_ID], 0);
	struct mclag_path_list list = {};
	struct net_device *dev, *bond = NULL;
	struct mclag_change change;
	char ifname[IFNAMSIZ];
	int err;

	err = mclag_settings_parse(info, &change) ?: parse_topology(info, &bond, &list);
	if (err)
		return err;

	if (name)
		nla_strscpy(ifname, name, sizeof(ifname));
	else
		snprintf(ifname, sizeof(ifname), "mclag%u", id);
	dev = alloc_netdev(mclag_link_ops.priv_size, ifname,
			   name ? NET_NAME_USER : NET_NAME_PREDICTABLE, mclag_link_ops.setup);
	if (!dev)
		return -ENOMEM;
	dev_net_set(dev, genl_info_net(info));
	dev->rtnl_link_ops = &mclag_link_ops;

	err = mclag_group_register(dev, id, &list, &change,
				   bond ? MCLAG_BOND_UNBOUND : MCLAG_BOND_MISSING, info->extack);
	if (err) {
		free_netdev(dev);
		return err;
	}

	err = bond ? mclag_standin_enslave(netdev_priv(dev), bond, info->extack) : 0;
	if (err)
		unregister_netdevice(dev);
	return err;
}

/* The group lasts as long as the caller's RTNL or RCU. */
int mclag_request_group(struct genl_info *info, struct mclag_group **group)
{
	u32 id = attr_or(info->attrs[MCLAG_A_GROUP_ID], 0);

	*group = xa_load(&mclag_pernet(genl_info_net(info))->groups, id);
	return *group ? 0 : mclag_refuse(info->extack, -ENOENT, "there is no group %u", id);
}

int mclag_request_icl(struct genl_info *info, struct mclag_icl **icl)
{
	struct net_device *dev;
	int err = parse_device(info, info->attrs[MCLAG_A_ICL_IFINDEX], "ICL", &dev);

	if (err)
		return err;
	*icl = mclag_icl_find(mclag_pernet(dev_net(dev)), dev->ifindex);
	return *icl ? 0 : mclag_refuse(info->extack, -ENOENT, "%s is not an ICL", dev->name);
}

/* Under RCU. -EAGAIN if the request changes the group's devices too. */
static int group_tune(struct genl_info *info)
{
	struct mclag_path_list list, old_list;
	struct mclag_change change;
	struct mclag_group *group;
	int err;

	err = mclag_settings_parse(info, &change) ?: mclag_request_group(info, &group) ?:
	      parse_paths(info, &list);
	if (err)
		return err;
	mclag_paths_get(group, NULL, &old_list);
	if (info->attrs[MCLAG_A_GROUP_BOND] || (list.count && !same_icls(&list, &old_list)))
		return -EAGAIN;

	mclag_paths_set_reach(group, &list);
	mclag_group_configure(group, &change);
	return 0;
}

static int group_rewire(struct genl_info *info)
{
	struct mclag_path_list list, old_list = {};
	struct mclag_change change, undo;
	struct mclag_group *group;
	struct net_device *bond;
	unsigned int i;
	int err;

	err = mclag_settings_parse(info, &change) ?: mclag_request_group(info, &group);
	if (err)
		return err;
	bond = rtnl_dereference(group->bond);
	mclag_paths_get(group, NULL, &old_list);
	list = old_list;
	err = parse_topology(info, &bond, &list);
	if (err)
		return err;

	/* Keep the old ICLs, so that going back to them cannot fail. */
	for (i = 0; i < old_list.count; i++)
		mclag_icl_get(old_list.dev[i]);

	/* A new bond's members must be held, if at all, from the first moment. */
	err = info->attrs[MCLAG_A_GROUP_PATH] ? mclag_paths_set(group, &list) : 0;
	if (!err)
		mclag_group_try(group, &change, &undo);
	if (!err && bond != rtnl_dereference(group->bond)) {
		err = mclag_standin_enslave(group, bond, info->extack);
		if (err && info->attrs[MCLAG_A_GROUP_PATH])
			mclag_paths_set(group, &old_list);
		if (err)
			mclag_group_undo(group, &undo);
	}

	for (i = 0; i < old_list.count; i++)
		mclag_icl_put(mclag_icl_find(group->mn, old_list.dev[i]->ifindex));
	if (!same_icls(&list, &old_list)) {
		mclag_group_follow_bond(group, false);
		mclag_recheck_later(group->mn, group);
	}
	return err;
}

static int group_del(struct genl_info *info)
{
	struct mclag_group *group;
	int err = mclag_request_group(info, &group);

	if (!err)
		unregister_netdevice(group->dev);
	return err;
}

static int devices_check(struct genl_info *info)
{
	const struct nlattr *bond_attr = info->attrs[MCLAG_A_GROUP_BOND];
	u32 skip = attr_or(info->attrs[MCLAG_A_GROUP_SKIP], 0);
	struct mclag_path_list list = {};
	struct net_device *bond = NULL;
	int err = parse_paths(info, &list);

	if (!err && list.count > 1)
		return mclag_refuse(info->extack, -E2BIG, "one ICL at a time");
	if (!err && (bond_attr || !list.count))
		err = parse_device(info, bond_attr, "bond", &bond);
	return err ?: mclag_check_devices(bond, list.dev[0], skip, info->extack);
}

static struct mclag_icl_change parse_icl_change(struct nlattr **tb)
{
	return (struct mclag_icl_change) {
		.encap = attr_or(tb[MCLAG_A_ICL_ENCAP], -1),
		.blocked = attr_or(tb[MCLAG_A_ICL_BLOCKED], -1),
		.peer_id = tb[MCLAG_A_ICL_PEER] ? (s64)nla_get_u32(tb[MCLAG_A_ICL_PEER]) : -1,
		.instance = attr_or(tb[MCLAG_A_ICL_INSTANCE], -1),
		.heartbeat = attr_or(tb[MCLAG_A_ICL_HEARTBEAT], -1),
	};
}

/* Under RCU. -EAGAIN if the request makes an ICL, or changes its encap. */
static int icl_tune(struct genl_info *info)
{
	struct mclag_icl_change change = parse_icl_change(info->attrs);
	struct mclag_icl *icl = mclag_icl_find(mclag_pernet(genl_info_net(info)),
					       attr_or(info->attrs[MCLAG_A_ICL_IFINDEX], 0));

	if (!icl || !READ_ONCE(icl->pinned) ||
	    (change.encap >= 0 && change.encap != READ_ONCE(icl->encap)))
		return -EAGAIN;
	mclag_icl_configure(icl, &change);
	return 0;
}

static int icl_set(struct genl_info *info)
{
	struct mclag_icl_change change = parse_icl_change(info->attrs);
	struct net_device *dev;
	struct mclag_icl *icl;
	int err;

	err = parse_device(info, info->attrs[MCLAG_A_ICL_IFINDEX], "ICL", &dev);
	if (err)
		return err;
	icl = mclag_icl_find(mclag_pernet(dev_net(dev)), dev->ifindex);
	if (!icl)
		err = mclag_check_icl(dev, info->extack);
	else if (change.encap == MCLAG_ENCAP_MARK && icl->encap != MCLAG_ENCAP_MARK)
		err = mclag_check_room(icl, info->extack);
	return err ?: mclag_icl_pin(dev, &change);
}

static int icl_del(struct genl_info *info)
{
	struct mclag_icl *icl;
	int err = mclag_request_icl(info, &icl);

	if (err)
		return err;
	if (icl->paths)
		return mclag_refuse(info->extack, -EBUSY, "a group uses ICL %s", icl->dev->name);
	mclag_icl_unpin(icl);
	return 0;
}

static int under_rtnl(int (*handler)(struct genl_info *info), struct genl_info *info)
{
	int err;

	rtnl_lock();
	err = handler(info);
	rtnl_unlock();
	if (err == -ENOMEM && !info->extack->_msg)
		NL_SET_ERR_MSG_MOD(info->extack, "out of memory");
	return err;
}

/* A hold or a reach bit does not wait for RTNL: a failing
 * card's driver may have it. Only what @tune cannot do does.
 */
static int tune_or(int (*tune)(struct genl_info *info), int (*handler)(struct genl_info *info),
		   struct genl_info *info)
{
	int err;

	rcu_read_lock();
	err = tune(info);
	rcu_read_unlock();
	return err == -EAGAIN ? under_rtnl(handler, info) : err;
}

int mclag_nl_group_new_doit(struct sk_buff *skb, struct genl_info *info)
{
	return under_rtnl(group_new, info);
}

int mclag_nl_group_set_doit(struct sk_buff *skb, struct genl_info *info)
{
	return tune_or(group_tune, group_rewire, info);
}

int mclag_nl_group_del_doit(struct sk_buff *skb, struct genl_info *info)
{
	return under_rtnl(group_del, info);
}

int mclag_nl_devices_check_doit(struct sk_buff *skb, struct genl_info *info)
{
	return under_rtnl(devices_check, info);
}

int mclag_nl_icl_set_doit(struct sk_buff *skb, struct genl_info *info)
{
	return tune_or(icl_tune, icl_set, info);
}

int mclag_nl_icl_del_doit(struct sk_buff *skb, struct genl_info *info)
{
	return under_rtnl(icl_del, info);
}

static int parse_backup_peers(struct genl_info *info, struct mclag_backup_config *config)
{
	struct nlattr *tb[ARRAY_SIZE(mclag_peer_nl_policy)], *attr;
	struct mclag_backup_peer *peer = config->peers;
	int err, left;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) != MCLAG_A_NODE_PEER)
			continue;
		if (peer == config->peers + ARRAY_SIZE(config->peers))
			return mclag_refuse(info->extack, -E2BIG, "at most %u PEs", MCLAG_MAX_PES);
		err = nla_parse_nested(tb, ARRAY_SIZE(tb) - 1, attr, mclag_peer_nl_policy,
				       info->extack);
		if (err)
			return err;
		if (!tb[MCLAG_A_PEER_ID] || !tb[MCLAG_A_PEER_BACKUP_ADDRESS])
			return mclag_refuse(info->extack, -EINVAL,
					    "a peer needs an id and a backup-address");
		peer->id = nla_get_u32(tb[MCLAG_A_PEER_ID]);
		peer->address = nla_get_in_addr(tb[MCLAG_A_PEER_BACKUP_ADDRESS]);
		peer++;
	}
	return 0;
}

static int parse_uplinks(struct genl_info *info, struct mclag_uplinks *uplinks)
{
	unsigned int count = 0;
	struct nlattr *attr;
	int left;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) != MCLAG_A_NODE_UPLINK)
			continue;
		if (count == MCLAG_MAX_UPLINKS)
			return mclag_refuse(info->extack, -E2BIG, "at most %u uplinks", count);
		if (nla_strscpy(uplinks->names[count++], attr, IFNAMSIZ) <= 0)
			return mclag_refuse(info->extack, -EINVAL, "an uplink needs a name");
	}
	return 0;
}

static int parse_node(struct genl_info *info, struct mclag_node_config *config)
{
	struct nlattr **tb = info->attrs;
	__le64 key[2];

	if (!tb[MCLAG_A_NODE_HEARTBEAT])
		return mclag_refuse(info->extack, -EINVAL, "heartbeat is needed");
	config->backup.own_id = nla_get_u32(tb[MCLAG_A_NODE_ID]);
	config->priority = attr_or(tb[MCLAG_A_NODE_PRIORITY], 0);
	config->instances = attr_or(tb[MCLAG_A_NODE_INSTANCES], 1);
	config->interval = nla_get_u32(tb[MCLAG_A_NODE_HEARTBEAT]);
	if (tb[MCLAG_A_NODE_ADDRESS])
		config->address = nla_get_in_addr(tb[MCLAG_A_NODE_ADDRESS]);
	if (!tb[MCLAG_A_NODE_PEER])
		return 0;

	if (!tb[MCLAG_A_NODE_BACKUP_PORT] || !tb[MCLAG_A_NODE_BACKUP_KEY])
		return mclag_refuse(info->extack, -EINVAL, "backup-port and backup-key are needed");
	config->backup.port = nla_get_u16(tb[MCLAG_A_NODE_BACKUP_PORT]);
	if (tb[MCLAG_A_NODE_BACKUP_VRF])
		nla_strscpy(config->backup.vrf, tb[MCLAG_A_NODE_BACKUP_VRF], IFNAMSIZ);
	nla_memcpy(key, tb[MCLAG_A_NODE_BACKUP_KEY], sizeof(key));
	config->backup.key = (siphash_key_t){ { le64_to_cpu(key[0]), le64_to_cpu(key[1]) } };
	memzero_explicit(key, sizeof(key));
	return parse_backup_peers(info, &config->backup);
}

int mclag_nl_node_set_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct mclag_net *mn = mclag_pernet(genl_info_net(info));
	const struct nlattr *lease = info->attrs[MCLAG_A_NODE_LEASE];
	struct mclag_node_config *config;
	int err;

	if (!info->attrs[MCLAG_A_NODE_ID]) {
		if (!mclag_node_of(mn) || !lease)
			return mclag_refuse(info->extack, -EINVAL, "id is needed");
		mclag_node_renew(mclag_node_of(mn), nla_get_u32(lease));
		return 0;
	}

	config = kzalloc_obj(*config);
	if (!config)
		return mclag_refuse(info->extack, -ENOMEM, "out of memory");
	config->lease = attr_or(lease, 0);
	err = parse_node(info, config) ?: parse_uplinks(info, &config->uplinks) ?:
	      mclag_node_configure(mn, config, info->extack);
	kfree_sensitive(config);
	return err;
}

static const struct genl_multicast_group multicast_groups[] = {
	[MCLAG_NLGRP_EVENTS] = { .name = MCLAG_MCGRP_EVENTS },
};

struct genl_family mclag_family __ro_after_init = {
	.name = MCLAG_FAMILY_NAME,
	.version = MCLAG_FAMILY_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = mclag_nl_ops,
	.n_ops = ARRAY_SIZE(mclag_nl_ops),
	.mcgrps = multicast_groups,
	.n_mcgrps = ARRAY_SIZE(multicast_groups),
};
