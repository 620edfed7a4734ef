// SPDX-License-Identifier: GPL-2.0
/* An ICL's life: it exists while a group uses it, or while it is pinned. */
#include <linux/module.h>

#include "detour.h"
#include "icl.h"
#include "monitor.h"
#include "node.h"
#include "port.h"
#include "promisc.h"
#include "recheck.h"
#include "report.h"
#include "rx.h"
#include "tx.h"

/* After a tick, a heartbeat, or a change of carrier or settings. */
void mclag_icl_update(struct mclag_icl *icl, bool news)
{
	bool alive, changed;

	spin_lock_bh(&icl->lock);
	alive = mclag_heartbeat_update(icl) && mclag_link_is_up(icl->dev);
	changed = alive != icl->alive;
	WRITE_ONCE(icl->alive, alive);
	if (!alive && icl->peer_id)
		WRITE_ONCE(icl->blocked, true);
	spin_unlock_bh(&icl->lock);

	if (changed || news) {
		mclag_node_touch(icl->mn);
		mclag_icl_notify(icl);
	}
	if (changed)
		mclag_monitor_report_all(icl->mn);
}

/* Needs only RCU. */
void mclag_icl_configure(struct mclag_icl *icl, const struct mclag_icl_change *change)
{
	bool new_encap;

	spin_lock_bh(&icl->lock);
	new_encap = change->encap >= 0 && change->encap != icl->encap;
	if (new_encap)
		WRITE_ONCE(icl->encap, change->encap);
	if (change->peer_id >= 0)
		WRITE_ONCE(icl->peer_id, change->peer_id);
	if (change->instance >= 0)
		WRITE_ONCE(icl->instance, change->instance);
	if (change->blocked >= 0)
		WRITE_ONCE(icl->blocked, change->blocked || (icl->peer_id && !icl->alive));
	if (change->heartbeat >= 0)
		mclag_heartbeat_set_interval(icl, change->heartbeat);
	spin_unlock_bh(&icl->lock);

	if (new_encap)
		mclag_recheck_later(icl->mn, NULL);
	mclag_icl_update(icl, true);
}

void mclag_icl_set_blocked(struct mclag_icl *icl, bool blocked)
{
	struct mclag_icl_change change = {
		.encap = -1, .blocked = blocked, .peer_id = -1, .instance = -1, .heartbeat = -1,
	};

	mclag_icl_configure(icl, &change);
}

/* False if it is no part of a domain. */
bool mclag_icl_describe(struct mclag_icl *icl, struct mclag_pe_link *link)
{
	spin_lock_bh(&icl->lock);
	if (icl->peer_id)
		*link = (struct mclag_pe_link){
			.id = icl->peer_id,
			.nonce = icl->alive ? icl->heartbeat.peer.nonce : 0,
			.alive = icl->alive,
			.blocked = icl->blocked,
		};
	spin_unlock_bh(&icl->lock);
	return link->id;
}

static void icl_free(struct mclag_icl *icl)
{
	list_del_rcu(&icl->list);
	mclag_node_touch(icl->mn);
	mclag_heartbeat_stop(icl);
	mclag_link_del(icl, NULL);
	mclag_bridges_sync(icl->mn);
	mclag_ports_sync(icl->mn);
	mclag_detours_sync(icl->mn);
	kfree_rcu(icl, rcu);
}

static struct mclag_icl *find_or_make(struct net_device *dev)
{
	struct mclag_net *mn = mclag_pernet(dev_net(dev));
	struct mclag_icl *icl = mclag_icl_find(mn, dev->ifindex);
	struct net_device *slave;
	struct list_head *iter;
	int err;

	if (icl)
		return icl;
	icl = kzalloc_obj(*icl);
	if (!icl)
		return ERR_PTR(-ENOMEM);
	icl->dev = dev;
	icl->ifindex = dev->ifindex;
	icl->mn = mn;
	icl->alive = mclag_link_is_up(dev);
	INIT_LIST_HEAD(&icl->links);
	spin_lock_init(&icl->lock);
	mclag_heartbeat_init(icl);
	mclag_vlans_read(&icl->vlans, dev);
	list_add_tail_rcu(&icl->list, &mn->icls);

	err = mclag_bridges_sync(mn) ?: mclag_detours_sync(mn);
	if (netif_is_bond_master(dev))
		netdev_for_each_lower_dev(dev, slave, iter)
			err = err ?: mclag_link_add(icl, slave);
	icl->hooks[0] = mclag_hook(dev, NF_NETDEV_EGRESS, mclag_icl_egress, icl);
	icl->hooks[1] = mclag_hook(dev, NF_NETDEV_INGRESS, mclag_icl_ingress, icl);
	err = err ?: nf_register_net_hooks(mn->net, icl->hooks, ARRAY_SIZE(icl->hooks));
	if (err) {
		icl_free(icl);
		return ERR_PTR(err);
	}
	mclag_promisc_keep(dev);
	return icl;
}

static void free_if_unused(struct mclag_icl *icl)
{
	if (icl->paths || icl->pinned)
		return;
	nf_unregister_net_hooks(icl->mn->net, icl->hooks, ARRAY_SIZE(icl->hooks));
	icl_free(icl);
}

struct mclag_icl *mclag_icl_get(struct net_device *dev)
{
	struct mclag_icl *icl = find_or_make(dev);

	if (!IS_ERR(icl))
		WRITE_ONCE(icl->paths, icl->paths + 1);
	return icl;
}

void mclag_icl_put(struct mclag_icl *icl)
{
	WRITE_ONCE(icl->paths, icl->paths - 1);
	free_if_unused(icl);
}

/* A pinned ICL holds the module, as a group does. */
int mclag_icl_pin(struct net_device *dev, const struct mclag_icl_change *change)
{
	struct mclag_icl *icl = find_or_make(dev);

	if (IS_ERR(icl))
		return PTR_ERR(icl);
	if (!icl->pinned && !try_module_get(THIS_MODULE)) {
		free_if_unused(icl);
		return -ENODEV;
	}
	WRITE_ONCE(icl->pinned, true);
	mclag_icl_configure(icl, change);
	return 0;
}

void mclag_icl_unpin(struct mclag_icl *icl)
{
	if (!icl->pinned)
		return;
	WRITE_ONCE(icl->pinned, false);
	free_if_unused(icl);
	module_put(THIS_MODULE);
}
