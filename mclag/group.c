// SPDX-License-Identifier: GPL-2.0
/* A group's life: made, tied to its ICLs and its bond, changed, unmade. */
#include <linux/module.h>

#include "private.h"

static const struct mclag_config default_config = {
	.min_links = 1,
	.hold_time = 1000,
	.damp = { .penalty = 5000, .flaps = 3, .max = 10000 },
	.hop_limit = 8,
};

static const struct mclag_path_list no_paths;

struct mclag_group *mclag_group_of_bond(const struct net_device *dev)
{
	return xa_load(&mclag_pernet(dev_net(dev))->bonds, dev->ifindex);
}

void mclag_group_init(struct mclag_group *group, struct net_device *dev)
{
	group->dev = dev;
	group->config = default_config;
	group->fallback = MCLAG_CHOICE_NONE;
	group->fsm.since = mclag_now();
	spin_lock_init(&group->lock);
	INIT_DELAYED_WORK(&group->monitor, mclag_monitor_work);
}

int mclag_group_register(struct mclag_group *group, u32 id, const struct mclag_path_list *list,
			 struct netlink_ext_ack *extack)
{
	struct mclag_net *mn = mclag_pernet(dev_net(group->dev));
	int err;

	if (!id || id > U16_MAX)
		return mclag_refuse(extack, -ERANGE, "the group ID must be 1 to 65535");
	if (xa_load(&mn->groups, id))
		return mclag_refuse(extack, -EEXIST, "group %u exists", id);
	if (mn->n_groups == MCLAG_MAX_GROUPS)
		return mclag_refuse(extack, -ENOSPC, "at most %u groups", MCLAG_MAX_GROUPS);

	/* A reservation reads as NULL: nothing finds the group until it is whole. */
	err = xa_insert_bh(&mn->groups, id, NULL, GFP_KERNEL);
	if (err)
		return err;
	group->mn = mn;
	group->id = id;
	err = mclag_group_set_paths(group, list);
	if (err)
		goto err_erase;
	err = register_netdevice(group->dev);
	if (err)
		goto err_paths;

	__module_get(THIS_MODULE);
	mn->n_groups++;
	xa_store_bh(&mn->groups, id, group, GFP_ATOMIC);
	mclag_group_follow_bond(group, false);
	mclag_recheck_later(mn, group);
	return 0;

err_paths:
	mclag_group_set_paths(group, &no_paths);
err_erase:
	xa_erase_bh(&mn->groups, id);
	return mclag_refuse(extack, err, "cannot make link %s", group->dev->name);
}

static bool group_is_registered(struct mclag_group *group)
{
	return xa_load(&group->mn->groups, group->id) == group;
}

void mclag_group_unregister(struct mclag_group *group)
{
	struct mclag_net *mn = group->mn;

	if (!group_is_registered(group))
		return;
	xa_erase_bh(&mn->groups, group->id);
	mn->n_groups--;

	spin_lock_bh(&group->lock);
	group->dying = true;
	spin_unlock_bh(&group->lock);
	cancel_delayed_work_sync(&group->monitor);
	atomic_sub(group->forwarding, &mn->forwarding);

	mclag_group_notify(group, MCLAG_CMD_GROUP_DEL_NTF);
	mclag_group_set_paths(group, &no_paths);
	module_put(THIS_MODULE);
}

void mclag_group_get_paths(const struct mclag_group *group, const struct net_device *except,
			   struct mclag_path_list *list)
{
	const struct mclag_path *path;
	struct mclag_icl *icl;

	list->count = 0;
	mclag_for_each_path(path, icl, group) {
		if (icl->dev == except)
			continue;
		list->dev[list->count] = icl->dev;
		list->reach[list->count++] = READ_ONCE(path->reach);
	}
}

/* Fails only for want of memory for an ICL that is new. */
int mclag_group_set_paths(struct mclag_group *group, const struct mclag_path_list *list)
{
	struct mclag_icl *icls[MCLAG_MAX_PATHS] = {};
	unsigned int i;
	int err = 0;

	for (i = 0; i < list->count; i++) {
		struct mclag_icl *icl = mclag_icl_get(list->dev[i]);

		err = PTR_ERR_OR_ZERO(icl);
		if (err)
			goto put;
		icls[i] = icl;
	}

	spin_lock_bh(&group->lock);
	for (i = 0; i < MCLAG_MAX_PATHS; i++) {
		struct mclag_path *path = &group->paths[i];

		if (icls[i] != mclag_path_icl(path)) {
			WRITE_ONCE(path->dead_end, false);
			path->told_dead_end = false;
		}
		WRITE_ONCE(path->reach, icls[i] && list->reach[i]);
		icls[i] = rcu_replace_pointer(path->icl, icls[i], lockdep_rtnl_is_held());
	}
	spin_unlock_bh(&group->lock);
put:
	for (i = 0; i < MCLAG_MAX_PATHS; i++)
		if (icls[i])
			mclag_icl_put(icls[i]);
	return err;
}

/* Needs only RCU, so an ICL may have gone since @list was made. */
void mclag_group_set_reach(struct mclag_group *group, const struct mclag_path_list *list)
{
	struct mclag_path *path;
	struct mclag_icl *icl;
	unsigned int i;

	spin_lock_bh(&group->lock);
	mclag_for_each_path(path, icl, group)
		for (i = 0; i < list->count; i++)
			if (list->dev[i] == icl->dev)
				WRITE_ONCE(path->reach, list->reach[i]);
	spin_unlock_bh(&group->lock);
}

static void group_forget_lacp(struct mclag_group *group)
{
	struct mclag_member *member;

	mclag_for_each_member(member, group) {
		WRITE_ONCE(member->lacp_epoch, -1);
		member->announce = true;
	}
}

void mclag_group_update_open(struct mclag_group *group)
{
	bool open = group->fit && !group->config.hold;

	lockdep_assert_held(&group->lock);

	if (open == group->open)
		return;
	WRITE_ONCE(group->open, open);
	group_forget_lacp(group);
	if (!group->lacp)
		mclag_recheck_later(group->mn, group);
}

/* Needs only RCU. */
void mclag_group_configure(struct mclag_group *group, const struct mclag_change *change)
{
	struct mclag_config old, *config = &group->config;

	spin_lock_bh(&group->lock);
	old = *config;
	mclag_settings_apply(config, change);
	if (config->lacp_node != old.lacp_node ||
	    !ether_addr_equal(config->lacp_system, old.lacp_system))
		group_forget_lacp(group);
	if (config->min_links > old.min_links)
		group->loss = MCLAG_CAUSE_MIN_LINKS;
	WRITE_ONCE(group->steady, false);
	mclag_group_update_open(group);
	spin_unlock_bh(&group->lock);

	mclag_monitor_report(group);
}

/* The text is made here, and not for each notification of a failover. */
void mclag_group_read_vlans(struct mclag_group *group, struct net_device *bond)
{
	char *text = group->vlan_text;
	size_t size = sizeof(group->vlan_text);

	mclag_vlans_read(&group->vlans, bond);
	spin_lock_bh(&group->lock);
	if (snprintf(text, size, "%*pbl", VLAN_N_VID, group->vlans.all) >= size)
		strscpy(text + size - sizeof("..."), "...", sizeof("..."));
	spin_unlock_bh(&group->lock);
}

static void group_set_fit(struct mclag_group *group, bool up)
{
	struct mclag_icl *icl = mclag_path_icl(&group->paths[0]);
	bool on_bridge = mclag_bridge_of(rtnl_dereference(group->bond));

	group->bridged |= on_bridge || (icl && mclag_bridge_of(icl->dev));
	spin_lock_bh(&group->lock);
	group->fit = up && (on_bridge || !group->bridged);
	mclag_group_update_open(group);
	spin_unlock_bh(&group->lock);
}

/* Takes note of whether the bond is up, and whether the bridge sends to it. */
void mclag_group_follow_bond(struct mclag_group *group, bool going_down)
{
	struct net_device *bond = rtnl_dereference(group->bond);
	struct xarray *groups = &group->mn->groups;
	bool up = bond && netif_running(bond) && !going_down;
	bool covered = bond ? !up || !netif_oper_up(bond) || !mclag_bridge_of(bond) :
			      group->orphan;

	xa_lock_bh(groups);
	if (covered)
		__xa_set_mark(groups, group->id, MCLAG_COVERED);
	else
		__xa_clear_mark(groups, group->id, MCLAG_COVERED);
	WRITE_ONCE(group->covered, covered);
	xa_unlock_bh(groups);

	group_set_fit(group, up);
	mclag_monitor_report(group);
}

static void group_drop_members(struct mclag_group *group)
{
	struct mclag_member *member;

	while ((member = mclag_member_from(group, 0))) {
		mclag_member_hold_static(member, false);
		mclag_member_del(member);
	}
}

int mclag_group_bind(struct mclag_group *group, struct net_device *bond)
{
	struct mclag_net *mn = group->mn;
	struct mclag_member *member;
	struct list_head *iter;
	struct net_device *dev;
	int err;

	err = xa_insert_bh(&mn->bonds, bond->ifindex, group, GFP_KERNEL);
	if (err)
		return err;
	mclag_group_read_vlans(group, bond);
	WRITE_ONCE(group->lacp, mclag_bond_is_lacp(bond));
	rcu_assign_pointer(group->bond, bond);

	/* Open before there are members, so that a running LAG stays trusted. */
	group_set_fit(group, netif_running(bond));
	netdev_for_each_lower_dev(bond, dev, iter) {
		err = dev == group->dev ? 0 : mclag_member_add(group, dev);
		if (err)
			goto err_members;
	}

	group->hooks[0] = mclag_hook(bond, NF_NETDEV_EGRESS, mclag_bond_egress, group);
	group->hooks[1] = mclag_hook(group->dev, NF_NETDEV_EGRESS, mclag_standin_egress, group);
	err = nf_register_net_hooks(mn->net, group->hooks, ARRAY_SIZE(group->hooks));
	if (err)
		goto err_members;

	mclag_bond_keep_promiscuous(bond);
	group->orphan = false;
	group->lends_speed = !group->lacp;
	mclag_group_follow_bond(group, false);
	mclag_recheck_later(mn, group);
	return 0;

err_members:
	mclag_for_each_member(member, group)
		if (member->closed)
			mclag_member_fence(member);
	group_drop_members(group);
	RCU_INIT_POINTER(group->bond, NULL);
	xa_erase_bh(&mn->bonds, bond->ifindex);
	return err;
}

/* A bond that merely released the stand-in carries on as a plain one. */
void mclag_group_unbind(struct mclag_group *group)
{
	struct net_device *bond = rtnl_dereference(group->bond);
	struct mclag_member *member;

	if (bond->reg_state == NETREG_REGISTERED && !is_zero_ether_addr(group->config.lacp_system))
		mclag_for_each_member(member, group)
			mclag_member_fence(member);

	nf_unregister_net_hooks(group->mn->net, group->hooks, ARRAY_SIZE(group->hooks));
	group_drop_members(group);
	RCU_INIT_POINTER(group->bond, NULL);
	xa_erase_bh(&group->mn->bonds, bond->ifindex);

	group->orphan = bond->reg_state != NETREG_REGISTERED;
	mclag_group_follow_bond(group, false);
	mclag_recheck_later(group->mn, group);
}
