// SPDX-License-Identifier: GPL-2.0
/* This PE as a member of its domain. All liveness is judged from here and in
 * heartbeat.c, so a mclagd that is dead or stuck makes no other fault worse.
 */
#include "flood.h"
#include "icl.h"
#include "report.h"

/* Adverts from ICLs that may wait for one run. */
#define INBOX_LIMIT	1024

/* Bits of mclag_node.flags. */
enum {
	NODE_TOUCHED,		/* a group or an ICL has changed */
	NODE_TREE_TURNED,	/* and mclagd has not been heard from since */
};

/* Agreeing on a change takes several runs, so they follow each other at once. But each
 * looks at every group, and only so many may be looked at in one jiffy.
 */
#define LOAD_OF_A_RUN	32
#define MOST_LOAD	512

void mclag_node_wake(struct mclag_net *mn)
{
	struct mclag_node *node = mclag_node_of(mn);

	if (node)
		mod_delayed_work(system_highpri_wq, &node->work,
				 READ_ONCE(node->load) >= MOST_LOAD &&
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

static void publish(struct mclag_node *node, struct mclag_instance *instance, bool tick)
{
	if (instance->changed || tick)
		mclag_flood_own(node, instance);
	if (mclag_instance_has_news(node, instance))
		mclag_node_notify(node, instance);
	if (instance->turned)
		set_bit(NODE_TREE_TURNED, &node->flags);
}

static void node_work(struct work_struct *work)
{
	struct mclag_node *node = container_of(work, struct mclag_node, work.work);
	struct mclag_instance *instance;
	unsigned long now = jiffies;
	bool tick, changed;

	mutex_lock(&node->lock);
	if (!node->n_instances)
		goto out;
	WRITE_ONCE(node->load, (now == node->last_run ? node->load : 0) + LOAD_OF_A_RUN +
			       READ_ONCE(node->mn->n_groups));
	WRITE_ONCE(node->last_run, now);
	changed = test_and_clear_bit(NODE_TOUCHED, &node->flags);
	changed |= mclag_flood_receive(node);

	tick = time_after_eq(now, node->next_tick);
	if (tick) {
		node->next_tick = now + msecs_to_jiffies(node->interval);
		mclag_for_each_instance(instance, node)
			mclag_flood_age(instance);
		mclag_backup_follow_vrf(&node->backup);
	}
	if (tick || changed) {
		mclag_instances_run(node);
		mclag_for_each_instance(instance, node)
			publish(node, instance, tick);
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
	skb_queue_head_init(&node->inbox);
	INIT_DELAYED_WORK(&node->work, node_work);
	INIT_WORK(&node->flush, flush_icls);
	mutex_init(&node->lock);
	if (cmpxchg(&mn->node, NULL, node))
		kfree(node);
	return mclag_node_of(mn);
}

static void describe_self(struct mclag_pe *self, const struct mclag_node_config *config)
{
	self->id = config->backup.own_id;
	self->priority = config->priority;
	self->interval = config->interval;

	/* Rank orders the tree, so no agreement on the old rank may stand. */
	self->links_version++;
}

int mclag_node_configure(struct mclag_net *mn, struct mclag_node_config *config,
			 struct netlink_ext_ack *extack)
{
	struct mclag_node *node = get_node(mn);
	struct mclag_instance *instance;
	int err;

	if (!node)
		return mclag_refuse(extack, -ENOMEM, "out of memory");

	mutex_lock(&node->lock);
	if (mclag_instances_grow(node, config->instances))
		err = mclag_refuse(extack, -ENOMEM, "out of memory");
	else
		err = mclag_backup_configure(&node->backup, mn->net, &config->backup, extack);
	if (!err) {
		node->n_instances = config->instances;
		node->interval = config->interval;
		node->uplinks = config->uplinks;
		WRITE_ONCE(node->address, config->address);
		mclag_for_each_instance(instance, node)
			describe_self(&instance->topology.pes[MCLAG_SELF], config);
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
	node->n_instances = 0;
	mclag_backup_close(&node->backup);
	mutex_unlock(&node->lock);
}

void mclag_node_free(struct mclag_net *mn)
{
	struct mclag_node *node = mn->node;
	unsigned int i;

	if (!node)
		return;
	cancel_delayed_work_sync(&node->work);
	cancel_work_sync(&node->flush);
	skb_queue_purge(&node->inbox);
	for (i = 0; i < MCLAG_MAX_INSTANCES; i++)
		kfree(node->instances[i]);
	kfree_sensitive(node);
}
