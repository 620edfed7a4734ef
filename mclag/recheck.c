// SPDX-License-Identifier: GPL-2.0
/* Does under RTNL what cannot be done where the need arises. */
#include "check.h"
#include "detour.h"
#include "member.h"
#include "port.h"
#include "recheck.h"
#include "report.h"
#include "standin.h"
#include "svi.h"

static void recheck_group(struct mclag_group *group)
{
	struct net_device *bond = rtnl_dereference(group->bond);
	bool news = group->vlans.stale;
	struct mclag_member *member;
	char why[MCLAG_WHY_LEN];

	mclag_group_read_mode(group);
	mclag_standin_step_aside(group);
	if (bond && !netif_is_bond_slave(group->dev) && mclag_standin_enslave(group, bond, NULL)) {
		if (rtnl_dereference(group->bond))
			mclag_group_unbind(group);
		return;
	}
	if (!group->lacp)
		mclag_for_each_member(member, group)
			mclag_fence_hold(member, !mclag_group_is_open(group));

	/* A static bond read the stand-in's speed before it was one of its slaves. */
	if (netif_is_bond_slave(group->dev) && !group->lacp &&
	    mclag_slave_has_speed(mclag_slave_of(group->dev)))
		netdev_state_change(group->dev);

	if (group->vlans.stale)
		mclag_group_read_port(group, bond);
	mclag_group_watch_vlans(group, READ_ONCE(group->config.watch_vlans) ? bond : NULL);
	mclag_find_fault(group, why);
	if (mclag_group_set_fault(group, why)) {
		if (*why && bond)
			netdev_warn(bond, "mclag group %u: %s\n", group->id, why);
		news = true;
	}
	if (news)
		mclag_monitor_report(group);
}

void mclag_recheck_work(struct work_struct *work)
{
	struct mclag_net *mn = container_of(work, struct mclag_net, recheck);
	struct mclag_group *group;
	struct mclag_icl *icl;
	unsigned long id;

	rtnl_lock();
	mclag_for_each_icl(icl, mn) {
		if (!icl->vlans.stale)
			continue;
		mclag_vlans_read(&icl->vlans, icl->dev);
		mclag_icl_notify(icl);
	}
	xa_for_each_marked(&mn->groups, id, group, MCLAG_RECHECK) {
		mclag_xa_assign_mark(&mn->groups, id, MCLAG_RECHECK, false);
		recheck_group(group);
		cond_resched();
	}
	mclag_svis_sync(mn);
	if (mclag_bridges_sync(mn) ?: mclag_ports_sync(mn) ?: mclag_detours_sync(mn))
		pr_warn_ratelimited("mclag: no memory for a bridge's hooks\n");
	rtnl_unlock();
}

/* NULL for every group. Safe wherever bottom halves may be disabled. */
void mclag_recheck_later(struct mclag_net *mn, struct mclag_group *group)
{
	unsigned long id;

	if (group)
		mclag_xa_assign_mark(&mn->groups, group->id, MCLAG_RECHECK, true);
	else
		xa_for_each(&mn->groups, id, group)
			mclag_xa_assign_mark(&mn->groups, id, MCLAG_RECHECK, true);
	schedule_work(&mn->recheck);
}
