/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_NODE_H
#define MCLAG_NODE_H

#include "backup.h"

/**
 * struct mclag_contact - how the PE in one slot has been heard; flood.c's
 * @serial: of its last advert, or of our own
 * @age: since then
 * @backup_age: since one came from it on the backup path
 * @deaf_for: for how long its adverts have not named us
 *
 * Times are milliseconds that only our ticks advance, so that a machine that stalls
 * does not blame the others.
 */
struct mclag_contact {
	u32 serial;
	u32 age;
	u32 backup_age;
	u32 deaf_for;
};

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
 * @inbox: adverts from ICLs, under its own lock
 * @work: reads adverts, applies the rules and sends ours
 * @flush: forgets addresses that mclagd is not there to move
 * @lock: guards the rest, and each group's legs. It nests outside every spinlock,
 *	and RTNL is never taken under it.
 * @next_tick: in jiffies
 * @reported: a digest of what listeners were last told
 * @uplinks: looked at on every tick
 * @topology: the rules' inputs and results
 * @contacts: flood.c's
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
	struct sk_buff_head inbox;
	struct delayed_work work;
	struct work_struct flush;

	struct mutex lock;	/* see above */
	unsigned long next_tick;
	u32 reported;
	struct mclag_uplinks uplinks;
	struct mclag_topology topology;
	struct mclag_contact contacts[MCLAG_SLOTS];
	struct mclag_advert advert;
	struct mclag_backup backup;
};

/* What a request names. */
struct mclag_node_config {
	u32 priority;
	u32 interval;
	u32 lease;
	__be32 address;
	struct mclag_uplinks uplinks;
	struct mclag_backup_config backup;
};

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
