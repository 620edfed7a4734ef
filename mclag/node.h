/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_NODE_H
#define MCLAG_NODE_H

#include "backup.h"
#include "instance.h"

/* By name, since devices come and go. The list ends with an empty one. */
struct mclag_uplinks {
	char names[MCLAG_MAX_UPLINKS + 1][IFNAMSIZ];
};

/**
 * struct mclag_node - this PE as a member of its domain; made by mclagd's first request
 * @mn: its namespace
 * @nonce: see struct mclag_pe
 * @lease_end: when mclagd stops counting as running; needs no lock
 * @flags: what is asked of the next run; changed atomically
 * @address: mclagd's; needs no lock
 * @last_run: in jiffies; needs no lock
 * @load: of the runs in that jiffy; likewise
 * @inbox: adverts from ICLs, under its own lock
 * @work: reads adverts, applies the rules and sends ours
 * @flush: forgets addresses that mclagd is not there to move
 * @lock: guards the rest, and each group's legs. It nests outside every spinlock,
 *	and RTNL is never taken under it.
 * @next_tick: in jiffies
 * @interval: between ticks
 * @uplinks: looked at on every tick
 * @n_instances: in use; 0 until it is configured
 * @instances: instance.c's
 * @advert: flood.c's; the one in hand
 * @backup: backup.c's
 */
struct mclag_node {
	struct mclag_net *mn;
	u32 nonce;
	u64 lease_end;
	unsigned long flags;
	__be32 address;
	unsigned long last_run;
	unsigned int load;
	struct sk_buff_head inbox;
	struct delayed_work work;
	struct work_struct flush;

	struct mutex lock;	/* see above */
	unsigned long next_tick;
	u32 interval;
	struct mclag_uplinks uplinks;
	unsigned int n_instances;
	struct mclag_instance *instances[MCLAG_MAX_INSTANCES];
	struct mclag_advert advert;
	struct mclag_backup backup;
};

/* What a request names. */
struct mclag_node_config {
	u32 priority;
	u32 interval;
	u32 lease;
	u32 instances;
	__be32 address;
	struct mclag_uplinks uplinks;
	struct mclag_backup_config backup;
};

static inline struct mclag_instance *mclag_instance_of(const struct mclag_node *node, u32 number)
{
	return number < node->n_instances ? node->instances[number] : NULL;
}

#define mclag_for_each_instance(instance, node)			\
	for (instance = mclag_instance_of(node, 0); instance;	\
	     instance = mclag_instance_of(node, instance->number + 1))

/* NULL if there is none. Once made, it lasts as long as the namespace. */
static inline struct mclag_node *mclag_node_of(const struct mclag_net *mn)
{
	/* Pairs with the cmpxchg() that publishes it. */
	return smp_load_acquire(&mn->node);
}

static inline bool mclag_daemon_is_up(const struct mclag_net *mn)
{
	const struct mclag_node *node = mclag_node_of(mn);

	return node && mclag_now() < READ_ONCE(node->lease_end);
}

int mclag_node_configure(struct mclag_net *mn, struct mclag_node_config *config,
			 struct netlink_ext_ack *extack);
void mclag_node_renew(struct mclag_node *node, u32 lease);
void mclag_node_stop(struct mclag_net *mn);
void mclag_node_free(struct mclag_net *mn);

/* From any context: adverts are waiting; a group or an ICL has changed. */
void mclag_node_wake(struct mclag_net *mn);
void mclag_node_touch(struct mclag_net *mn);
void mclag_node_enqueue(struct mclag_net *mn, struct sk_buff *skb);

#endif
