// SPDX-License-Identifier: GPL-2.0
/* A group's life: made, tied to its bond, changed, unmade. */
#include <linux/cpu.h>
#include <linux/module.h>
#include <linux/sched/isolation.h>

#include "member.h"
#include "node.h"
#include "port.h"
#include "promisc.h"
#include "recheck.h"
#include "report.h"
#include "rx.h"
#include "tx.h"

static const struct mclag_path_list no_paths;

/* As the stand-in is registered. */
int mclag_group_init(struct mclag_group *group)
{
	group->cpu = alloc_percpu(struct mclag_group_cpu);
	return group->cpu ? 0 : -ENOMEM;
}

void mclag_group_destroy(struct mclag_group *group)
{
	/* The last frames may have queued it again. */
	cancel_delayed_work_sync(&group->monitor.work);
	free_percpu(group->cpu);
}

static long flip_proxy_here(void *priv)
{
	struct mclag_group *group = priv;

	this_cpu_write(group->cpu->proxy_floods, !this_cpu_read(group->cpu->proxy_floods));
	return 0;
}

/* A work item runs between a CPU's frames, so each flood sees one value throughout.
 * An isolated CPU might never run it.
 */
static void set_proxy(struct mclag_group *group, bool proxy)
{
	struct xarray *groups = &group->mn->groups;
	int cpu;

	if (proxy == xa_get_mark(groups, group->id, MCLAG_PROXIED))
		return;
	if (proxy)
		mclag_xa_assign_mark(groups, group->id, MCLAG_PROXIED, true);

	cpus_read_lock();
	for_each_possible_cpu(cpu)
		if (cpu_online(cpu) && housekeeping_cpu(cpu, HK_TYPE_DOMAIN))
			work_on_cpu(cpu, flip_proxy_here, group);
		else
			per_cpu_ptr(group->cpu, cpu)->proxy_floods = proxy;
	cpus_read_unlock();

	if (!proxy)
		mclag_xa_assign_mark(groups, group->id, MCLAG_PROXIED, false);
}

/* The CE must be told afresh, by LACP or by carrier. */
static void renegotiate(struct mclag_group *group)
{
	struct mclag_member *member;

	mclag_for_each_member(member, group)
		mclag_lacp_restart(member);
	if (!group->lacp)
		mclag_recheck_later(group->mn, group);
}

static void set_bond_state(struct mclag_group *group, enum mclag_bond_state state)
{
	bool was_open;

	set_proxy(group, state != MCLAG_BOND_UNBOUND && state != MCLAG_BOND_UP);
	spin_lock_bh(&group->lock);
	was_open = mclag_group_is_open(group);
	WRITE_ONCE(group->bond_state, state);
	if (was_open != mclag_group_is_open(group))
		renegotiate(group);
	spin_unlock_bh(&group->lock);
	mclag_monitor_report(group);
}

/* After any event on the bond or the primary ICL. */
void mclag_group_follow_bond(struct mclag_group *group, bool going_down)
{
	struct mclag_icl *icl = mclag_path_icl(&group->paths[0]);
	struct net_device *bond = rtnl_dereference(group->bond);
	bool on_bridge = mclag_bridge_of(bond);

	group->bridged |= on_bridge || (icl && mclag_bridge_of(icl->dev));
	if (!bond)
		set_bond_state(group, group->bond_state);
	else if (!netif_running(bond) || going_down || (group->bridged && !on_bridge))
		set_bond_state(group, MCLAG_BOND_DOWN);
	else if (!on_bridge || !netif_oper_up(bond))
		set_bond_state(group, MCLAG_BOND_DORMANT);
	else
		set_bond_state(group, MCLAG_BOND_UP);
}

/* Registers the stand-in @dev too. @state says whether a bond is to follow at once. */
int mclag_group_register(struct net_device *dev, u32 id, const struct mclag_path_list *list,
			 const struct mclag_change *change, enum mclag_bond_state state,
			 struct netlink_ext_ack *extack)
{
	struct mclag_net *mn = mclag_pernet(dev_net(dev));
	struct mclag_group *group = netdev_priv(dev);
	int err;

	if (!id || id > U16_MAX)
		return mclag_refuse(extack, -ERANGE, "the group ID must be 1 to 65535");
	if (xa_load(&mn->groups, id))
		return mclag_refuse(extack, -EEXIST, "group %u exists", id);
	if (mn->n_groups == MCLAG_MAX_GROUPS)
		return mclag_refuse(extack, -ENOSPC, "at most %u groups", MCLAG_MAX_GROUPS);
	if (!try_module_get(THIS_MODULE))
		return mclag_refuse(extack, -ENODEV, "the module is being unloaded");

	group->dev = dev;
	group->mn = mn;
	group->id = id;
	group->bond_state = state;
	group->config = mclag_default_config;
	mclag_settings_apply(&group->config, change);
	group->hold = group->config.hold;
	spin_lock_init(&group->lock);
	mclag_monitor_init(group);

	/* A reservation reads as NULL: nothing finds the group until it is whole. */
	err = xa_insert_bh(&mn->groups, id, NULL, GFP_KERNEL);
	if (err)
		goto err_module;
	err = mclag_paths_set(group, list);
	if (err)
		goto err_erase;
	err = register_netdevice(dev);
	if (err)
		goto err_paths;

	WRITE_ONCE(mn->n_groups, mn->n_groups + 1);
	xa_store_bh(&mn->groups, id, group, GFP_ATOMIC);
	mclag_group_follow_bond(group, false);
	mclag_recheck_later(mn, group);
	return 0;

err_paths:
	mclag_paths_set(group, &no_paths);
err_erase:
	xa_erase_bh(&mn->groups, id);
err_module:
	module_put(THIS_MODULE);
	return mclag_refuse(extack, err, "cannot make link %s", dev->name);
}

void mclag_group_unregister(struct mclag_group *group)
{
	struct mclag_net *mn = group->mn;

	/* register_netdevice() is undoing its own work. */
	if (xa_load(&mn->groups, group->id) != group)
		return;
	if (rtnl_dereference(group->bond))
		mclag_group_unbind(group);
	xa_erase_bh(&mn->groups, group->id);
	WRITE_ONCE(mn->n_groups, mn->n_groups - 1);

	mclag_monitor_stop(group);
	mclag_node_touch(mn);
	schedule_work(&mn->recheck);
	mclag_group_notify(group, MCLAG_CMD_GROUP_DEL_NTF);
	mclag_paths_set(group, &no_paths);
	module_put(THIS_MODULE);
}

/* True if that opens or closes it. */
static bool update_hold(struct mclag_group *group)
{
	bool was_open = mclag_group_is_open(group);

	WRITE_ONCE(group->hold,
		   mclag_hold_in_force(group->config.hold, group->config.hold_firm, group->ruling));
	return was_open != mclag_group_is_open(group);
}

static void apply(struct mclag_group *group, const struct mclag_change *change)
{
	struct mclag_config old = group->config, *config = &group->config;

	lockdep_assert_held(&group->lock);

	mclag_settings_apply(config, change);
	group->overridden |= change->given;
	if (update_hold(group) || config->lacp_node != old.lacp_node ||
	    !ether_addr_equal(config->lacp_system, old.lacp_system))
		renegotiate(group);
	if (config->min_links > old.min_links)
		mclag_monitor_note_loss(group, MCLAG_CAUSE_MIN_LINKS);
	if (config->hold != old.hold || config->hold_firm != old.hold_firm)
		mclag_node_touch(group->mn);
	if (config->watch_vlans != old.watch_vlans)
		mclag_recheck_later(group->mn, group);
}

/* Needs only RCU. */
void mclag_group_configure(struct mclag_group *group, const struct mclag_change *change)
{
	spin_lock_bh(&group->lock);
	apply(group, change);
	spin_unlock_bh(&group->lock);
	mclag_monitor_report(group);
}

/* The same, for a request that may yet fail. */
void mclag_group_try(struct mclag_group *group, const struct mclag_change *change,
		     struct mclag_change *undo)
{
	ASSERT_RTNL();

	spin_lock_bh(&group->lock);
	*undo = (struct mclag_change){ .given = change->given, .to = group->config };
	apply(group, change);
	group->overridden = 0;
	spin_unlock_bh(&group->lock);
	mclag_monitor_report(group);
}

/* What another request has set since stays as that one left it. */
void mclag_group_undo(struct mclag_group *group, struct mclag_change *undo)
{
	spin_lock_bh(&group->lock);
	undo->given &= ~group->overridden;
	apply(group, undo);
	spin_unlock_bh(&group->lock);
	mclag_monitor_report(group);
}

/* Needs RCU and the node's lock. */
void mclag_group_set_ruling(struct mclag_group *group, struct mclag_ruling ruling)
{
	u8 changed = ruling.flags ^ group->ruling.flags;
	bool news = changed;
	u32 old;

	if (!news && ruling.waived == group->ruling.waived)
		return;
	spin_lock_bh(&group->lock);
	old = group->hold;
	WRITE_ONCE(group->ruling.flags, ruling.flags);
	group->ruling.waived = ruling.waived;
	if (update_hold(group))
		renegotiate(group);
	news |= group->hold != old;
	spin_unlock_bh(&group->lock);
	if (changed & (MCLAG_STANDING_LOSES_SPLIT | MCLAG_STANDING_NO_UPLINK))
		mclag_recheck_later(group->mn, group);
	if (news)
		mclag_monitor_report(group);
}

/* @bond is NULL to stop. Without memory for the hook, the next recheck tries again. */
void mclag_group_watch_vlans(struct mclag_group *group, struct net_device *bond)
{
	struct nf_hook_ops *hook = &group->vlan_watch;

	if (hook->dev == bond)
		return;
	if (hook->dev)
		nf_unregister_net_hook(group->mn->net, hook);
	*hook = mclag_hook(bond, NF_NETDEV_INGRESS, mclag_bond_ingress, group);
	bitmap_zero(group->refused_vlans, VLAN_N_VID);
	if (bond && nf_register_net_hook(group->mn->net, hook))
		hook->dev = NULL;
}

void mclag_group_note_refused(struct mclag_group *group, u16 vid)
{
	if (!test_bit(vid, group->refused_vlans) && !test_and_set_bit(vid, group->refused_vlans))
		mclag_monitor_report(group);
}

/* The port's flags are kept while the bond is gone, for the floods that are made for it. */
void mclag_group_read_port(struct mclag_group *group, struct net_device *bond)
{
	mclag_vlans_read(&group->vlans, bond);
	if (mclag_bridge_of(bond))
		WRITE_ONCE(group->refuses, mclag_port_refusals(bond));
}

/* It can have changed only while the bond had no slave. */
void mclag_group_read_mode(struct mclag_group *group)
{
	struct net_device *bond = rtnl_dereference(group->bond);

	if (bond)
		WRITE_ONCE(group->lacp, mclag_bond_is_lacp(bond));
}

/* True if that is news. */
bool mclag_group_set_fault(struct mclag_group *group, const char *why)
{
	if (!strcmp(why, group->fault))
		return false;
	spin_lock_bh(&group->lock);
	strscpy(group->fault, why, sizeof(group->fault));
	spin_unlock_bh(&group->lock);
	return true;
}

static void drop_bond(struct mclag_group *group, struct net_device *bond,
		      enum mclag_bond_state state)
{
	struct mclag_member *member;

	while ((member = mclag_member_from(group, 0))) {
		mclag_fence_hold(member, false);
		mclag_member_del(member);
	}
	mclag_group_watch_vlans(group, NULL);
	RCU_INIT_POINTER(group->bond, NULL);
	xa_erase_bh(&group->mn->bonds, bond->ifindex);
	set_bond_state(group, state);
}

int mclag_group_bind(struct mclag_group *group, struct net_device *bond)
{
	enum mclag_bond_state old_state = group->bond_state;
	struct mclag_net *mn = group->mn;
	struct mclag_member *member;
	struct list_head *iter;
	struct net_device *dev;
	int err;

	err = xa_insert_bh(&mn->bonds, bond->ifindex, group, GFP_KERNEL);
	if (err)
		return err;
	mclag_group_read_port(group, bond);
	WRITE_ONCE(group->lacp, mclag_bond_is_lacp(bond));
	rcu_assign_pointer(group->bond, bond);

	/* Open before there are members, so that a running LAG stays trusted. */
	mclag_group_follow_bond(group, false);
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

	mclag_promisc_keep(bond);
	mclag_recheck_later(mn, group);
	return 0;

err_members:
	mclag_for_each_member(member, group)
		if (member->fence.closed)
			mclag_fence_off(member);
	drop_bond(group, bond, old_state);
	return err;
}

/* Network managers release each slave that their files do not list. A group of a domain
 * stays on its bond, and the next recheck puts the stand-in back.
 */
void mclag_group_lose_standin(struct mclag_group *group)
{
	if (rtnl_dereference(group->bond)->reg_state == NETREG_REGISTERED &&
	    group->dev->reg_state == NETREG_REGISTERED &&
	    !is_zero_ether_addr(group->config.lacp_system))
		mclag_recheck_later(group->mn, group);
	else
		mclag_group_unbind(group);
}

/* A bond that is not deleted carries on as a plain one. */
void mclag_group_unbind(struct mclag_group *group)
{
	struct net_device *bond = rtnl_dereference(group->bond);
	bool deleted = bond->reg_state != NETREG_REGISTERED;
	struct mclag_member *member;

	if (!deleted && !is_zero_ether_addr(group->config.lacp_system))
		mclag_for_each_member(member, group)
			mclag_fence_off(member);

	nf_unregister_net_hooks(group->mn->net, group->hooks, ARRAY_SIZE(group->hooks));
	drop_bond(group, bond, deleted ? MCLAG_BOND_MISSING : MCLAG_BOND_UNBOUND);
	mclag_recheck_later(group->mn, group);
}
