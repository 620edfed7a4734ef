// SPDX-License-Identifier: GPL-2.0
/* Runs the rules of topology.h on this PE's devices. All liveness is judged here and
 * in heartbeat.c, so a mclagd that is dead or stuck makes no other fault worse.
 */
#include "flood.h"
#include "group.h"
#include "report.h"

/* Adverts from ICLs that may wait for one run. */
#define INBOX_LIMIT	1024

/* Bits of mclag_node.flags. */
enum {
	NODE_TOUCHED,		/* a group or an ICL has changed */
	NODE_TREE_TURNED,	/* and mclagd has not been heard from since */
};

/* At most one run in a jiffy, since each looks at every group. */
void mclag_node_wake(struct mclag_net *mn)
{
	struct mclag_node *node = mclag_node_of(mn);

	if (node)
		mod_delayed_work(system_highpri_wq, &node->work,
				 !time_after(jiffies, READ_ONCE(node->last_run)));
}

void mclag_node_touch(struct mclag_net *mn)
{
	struct mclag_node *node = mclag_node_of(mn);

	if (node && !test_and_set_bit(NODE_TOUCHED, &node->flags))
		mclag_node_wake(mn);
}

/* Takes a frame whose data is an advert. */
void mclag_node_enqueue(struct mclag_net *mn, struct sk_buff *skb)
{
	struct mclag_node *node = mclag_node_of(mn);

	if (!node || skb_queue_len_lockless(&node->inbox) >= INBOX_LIMIT) {
		kfree_skb(skb);
		return;
	}
	skb->skb_iif = skb->dev->ifindex;
	skb->dev = NULL;
	skb_queue_tail(&node->inbox, skb);
	mclag_node_wake(mn);
}

/* An ICL that a reload has replaced stays for a moment. Its successor comes later in
 * the list and is blocked, so that is the one to leave out.
 */
static bool is_second_to_its_peer(const struct mclag_pe_link *links, unsigned int count)
{
	unsigned int i;

	for (i = 0; i < count; i++)
		if (links[count].nonce && links[i].nonce == links[count].nonce)
			return true;
	return false;
}

static void update_links(struct mclag_node *node)
{
	struct mclag_pe_link links[MCLAG_MAX_PATHS] = {};
	struct mclag_topology *t = &node->topology;
	struct mclag_icl *icls[MCLAG_MAX_PATHS], *icl;
	unsigned int count = 0, i;
	u32 turns = t->tree_turns;

	t->older_peer = false;
	mclag_for_each_icl(icl, node->mn) {
		if (count == MCLAG_MAX_PATHS || !mclag_icl_describe(icl, &links[count]))
			continue;
		if (is_second_to_its_peer(links, count)) {
			links[count] = (struct mclag_pe_link){};
			continue;
		}
		t->older_peer |= !links[count].alive && mclag_peer_is_older(&icl->heartbeat);
		icls[count++] = icl;
	}
	mclag_topology_update(t, links);
	mclag_tree_update(t);

	for (i = 0; i < count; i++)
		if (t->pes[MCLAG_SELF].links[i].blocked != links[i].blocked)
			mclag_icl_set_blocked(icls[i], !links[i].blocked);
	if (count > 1 && t->tree_turns != turns)
		set_bit(NODE_TREE_TURNED, &node->flags);
}

static bool has_uplink(const struct mclag_node *node)
{
	unsigned int i;

	for (i = 0; node->uplinks.names[i][0]; i++) {
		struct net_device *dev = dev_get_by_name_rcu(node->mn->net, node->uplinks.names[i]);

		if (dev && mclag_link_is_up(dev))
			return true;
	}
	return !i;
}

/* True if our advert has changed. */
static bool apply_rules(struct mclag_node *node)
{
	struct mclag_topology *t = &node->topology;
	struct mclag_pe *self = &t->pes[MCLAG_SELF], before = *self;
	struct xarray *groups = &node->mn->groups;
	struct mclag_group *group;
	bool changed = false;
	unsigned long id;
	u32 holds = 0;

	rcu_read_lock();
	update_links(node);
	self->flags = mclag_daemon_is_up(node->mn) ? MCLAG_PE_DAEMON_UP : 0;
	self->flags |= has_uplink(node) ? 0 : MCLAG_PE_NO_UPLINK;
	xa_for_each(groups, id, group)
		holds |= BIT(READ_ONCE(group->config.hold));
	self->flags |= mclag_pe_flags_of(holds);
	xa_for_each(groups, id, group) {
		u8 said = group->legs[MCLAG_SELF];

		mclag_tally(t, group->legs, mclag_group_leg(group),
			    READ_ONCE(group->config.hold_firm));
		changed |= said != group->legs[MCLAG_SELF];
	}
	mclag_rank_partitions(t);
	xa_for_each(groups, id, group)
		mclag_group_set_ruling(group, mclag_rule(t, group->legs, mclag_group_leg(group),
							 group->ruling));
	rcu_read_unlock();
	return changed || memcmp(&before, self, sizeof(before));
}

static void notify_if_new(struct mclag_node *node)
{
	const struct mclag_topology *t = &node->topology;
	u32 digest = mclag_mix(mclag_mix(t->partition, t->unsure), t->tree_turns);
	unsigned int slot;

	digest = mclag_mix(mclag_mix(digest, t->by_backup), t->ranking[0]);
	digest = mclag_mix(mclag_mix(digest, t->decided), node->backup.ignored);
	mclag_for_each_slot(slot, t->heard)
		digest = mclag_mix(digest, t->pes[slot].nonce + t->pes[slot].flags);
	if (digest != node->reported)
		mclag_node_notify(node);
	node->reported = digest;
}

static void node_work(struct work_struct *work)
{
	struct mclag_node *node = container_of(work, struct mclag_node, work.work);
	unsigned long now = jiffies;
	bool tick, changed;

	mutex_lock(&node->lock);
	if (!node->topology.pes[MCLAG_SELF].id)
		goto out;
	WRITE_ONCE(node->last_run, now);
	changed = test_and_clear_bit(NODE_TOUCHED, &node->flags);
	changed |= mclag_flood_receive(node);

	tick = time_after_eq(now, node->next_tick);
	if (tick) {
		node->next_tick = now + msecs_to_jiffies(node->topology.pes[MCLAG_SELF].interval);
		mclag_flood_age(node);
		mclag_backup_follow_vrf(&node->backup);
	}
	if (tick || changed) {
		if (apply_rules(node) || tick)
			mclag_flood_own(node);
		notify_if_new(node);
	}
	if (!mclag_daemon_is_up(node->mn) && test_and_clear_bit(NODE_TREE_TURNED, &node->flags))
		schedule_work(&node->flush);
	queue_delayed_work(system_highpri_wq, &node->work, node->next_tick - now);
out:
	mutex_unlock(&node->lock);
}

/* mclagd's entries never age, and may point the wrong way now. Flooding finds the hosts. */
static void flush_icls(struct work_struct *work)
{
	struct mclag_node *node = container_of(work, struct mclag_node, flush);
	struct mclag_icl *icl;

	rtnl_lock();
	mclag_for_each_icl(icl, node->mn)
		if (READ_ONCE(icl->peer_id))
			mclag_fdb_flush(icl->dev);
	rtnl_unlock();
}

static struct mclag_node *get_node(struct mclag_net *mn)
{
	struct mclag_node *node = mclag_node_of(mn);

	if (node)
		return node;
	node = kzalloc_obj(*node);
	if (!node)
		return NULL;
	node->mn = mn;
	node->last_run = jiffies;
	node->nonce = get_random_u32() | 1;
	node->topology.pes[MCLAG_SELF].nonce = node->nonce;
	node->topology.heard = BIT(MCLAG_SELF);
	skb_queue_head_init(&node->inbox);
	INIT_DELAYED_WORK(&node->work, node_work);
	INIT_WORK(&node->flush, flush_icls);
	mutex_init(&node->lock);
	if (cmpxchg(&mn->node, NULL, node))
		kfree(node);
	return mclag_node_of(mn);
}

int mclag_node_configure(struct mclag_net *mn, struct mclag_node_config *config,
			 struct netlink_ext_ack *extack)
{
	struct mclag_node *node = get_node(mn);
	struct mclag_pe *self;
	int err;

	if (!node)
		return mclag_refuse(extack, -ENOMEM, "out of memory");
	self = &node->topology.pes[MCLAG_SELF];

	mutex_lock(&node->lock);
	err = mclag_backup_configure(&node->backup, mn->net, &config->backup, extack);
	if (!err) {
		self->id = config->backup.own_id;
		self->priority = config->priority;
		self->interval = config->interval;
		node->uplinks = config->uplinks;
		WRITE_ONCE(node->address, config->address);

		/* Rank orders the tree, so no agreement on the old rank may stand. */
		self->links_version++;
		node->next_tick = jiffies;
		mclag_node_renew(node, config->lease);
		mclag_node_wake(mn);
	}
	mutex_unlock(&node->lock);
	return err;
}

/* A mclagd that runs on after the tree has turned moves its entries itself. */
void mclag_node_renew(struct mclag_node *node, u32 lease)
{
	bool was_up = mclag_daemon_is_up(node->mn);

	WRITE_ONCE(node->lease_end, mclag_now() + lease);
	if (lease)
		clear_bit(NODE_TREE_TURNED, &node->flags);
	if (was_up != !!lease)
		mclag_node_touch(node->mn);
}

/* An RCU grace period must pass between these two, for datagrams on their way in. */
void mclag_node_stop(struct mclag_net *mn)
{
	struct mclag_node *node = mn->node;

	if (!node)
		return;
	mutex_lock(&node->lock);
	node->topology.pes[MCLAG_SELF].id = 0;
	mclag_backup_close(&node->backup);
	mutex_unlock(&node->lock);
}

void mclag_node_free(struct mclag_net *mn)
{
	struct mclag_node *node = mn->node;

	if (!node)
		return;
	cancel_delayed_work_sync(&node->work);
	cancel_work_sync(&node->flush);
	skb_queue_purge(&node->inbox);
	kfree_sensitive(node);
}
