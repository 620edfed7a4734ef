// SPDX-License-Identifier: GPL-2.0
#include <generated/utsrelease.h>
#include <linux/module.h>
#include <linux/utsname.h>
#include <net/netns/generic.h>

#include "events.h"
#include "fence.h"
#include "netlink.h"
#include "node.h"
#include "promisc.h"
#include "recheck.h"
#include "set.h"
#include "standin.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

static unsigned int mclag_net_id __read_mostly;

struct mclag_net *mclag_pernet(const struct net *net)
{
	return net_generic(net, mclag_net_id);
}

static int __net_init mclag_net_init(struct net *net)
{
	struct mclag_net *mn = mclag_pernet(net);
	static struct lock_class_key groups_key;

	mn->net = net;
	xa_init_flags(&mn->groups, XA_FLAGS_LOCK_BH);

	/* It alone nests in a group's lock, and xa_init() gives all of these one class. */
	lockdep_set_class(&mn->groups.xa_lock, &groups_key);
	xa_init_flags(&mn->bonds, XA_FLAGS_LOCK_BH);
	ida_init(&mn->ports);
	INIT_LIST_HEAD(&mn->icls);
	INIT_LIST_HEAD(&mn->bridges);
	xa_init(&mn->promiscuous);
	xa_init(&mn->lowered);
	xa_init_flags(&mn->fenced, XA_FLAGS_LOCK_BH);
	INIT_DELAYED_WORK(&mn->unfence, mclag_unfence_work);
	INIT_DELAYED_WORK(&mn->link_check, mclag_link_check_work);
	INIT_DELAYED_WORK(&mn->sweep, mclag_monitor_sweep);
	INIT_WORK(&mn->recheck, mclag_recheck_work);
	return 0;
}

static void __net_exit mclag_net_pre_exit(struct net *net)
{
	mclag_node_stop(mclag_pernet(net));
}

/* The groups and ICLs are gone by now: each holds the module, and goes with its devices. */
static void __net_exit mclag_net_exit(struct net *net)
{
	struct mclag_net *mn = mclag_pernet(net);

	mclag_node_free(mn);
	flush_delayed_work(&mn->unfence);
	cancel_delayed_work_sync(&mn->link_check);
	cancel_delayed_work_sync(&mn->sweep);
	flush_work(&mn->recheck);
	mclag_promisc_release_all(mn);
	xa_destroy(&mn->fenced);
	xa_destroy(&mn->lowered);
	ida_destroy(&mn->ports);
	WARN_ON_ONCE(!xa_empty(&mn->groups) || !xa_empty(&mn->bonds) ||
		     !list_empty(&mn->icls) || !list_empty(&mn->bridges));
}

static struct pernet_operations mclag_net_ops = {
	.init = mclag_net_init,
	.pre_exit = mclag_net_pre_exit,
	.exit = mclag_net_exit,
	.id = &mclag_net_id,
	.size = sizeof(struct mclag_net),
};

static int __init mclag_init(void)
{
	int err;

	/* With symbol versions the loader ignores the release, but bonding.h depends on it. */
	if (strcmp(init_utsname()->release, UTS_RELEASE)) {
		pr_err("mclag: built for kernel %s, so it cannot run on %s\n", UTS_RELEASE,
		       init_utsname()->release);
		return -ENOEXEC;
	}

	err = mclag_sets_init();
	if (err)
		return err;
	err = register_pernet_subsys(&mclag_net_ops);
	if (err)
		goto err_sets;
	err = mclag_events_init();
	if (err)
		goto err_pernet;
	err = genl_register_family(&mclag_family);
	if (err)
		goto err_events;
	err = rtnl_link_register(&mclag_link_ops);
	if (err)
		goto err_genl;
	return 0;

err_genl:
	genl_unregister_family(&mclag_family);
err_events:
	mclag_events_exit();
err_pernet:
	unregister_pernet_subsys(&mclag_net_ops);
err_sets:
	mclag_sets_exit();
	return err;
}

static void __exit mclag_exit(void)
{
	genl_unregister_family(&mclag_family);
	rtnl_link_unregister(&mclag_link_ops);
	mclag_events_exit();

	/* A frame may still be inside an unregistered hook, or wait in a set. Both need their
	 * namespace's share.
	 */
	synchronize_net();
	mclag_sets_exit();
	unregister_pernet_subsys(&mclag_net_ops);
}

module_init(mclag_init);
module_exit(mclag_exit);

MODULE_DESCRIPTION("Multi-chassis link aggregation");
MODULE_VERSION(MCLAG_VERSION);
MODULE_LICENSE("GPL");
MODULE_ALIAS_RTNL_LINK(MCLAG_FAMILY_NAME);
MODULE_ALIAS_GENL_FAMILY(MCLAG_FAMILY_NAME);
