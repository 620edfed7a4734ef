/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every decision that mclagd takes. Who lives, which ICLs are open and who wins a
 * split are the module's. This layer has no socket and no clock: it talks to peers
 * through iccp.h and to the module through module_set_*(), and the simulation
 * supplies both.
 *
 * Feed it inputs, then call domain_run(), and again by the time that returns.
 * Before the first run, give it the config and the status of every ICL and group
 * that the module has. That is how a restarted mclagd adopts them.
 */
#ifndef MCLAG_DOMAIN_H
#define MCLAG_DOMAIN_H

#include "common/log.h"
#include "domain/peer.h"
#include "domain/view.h"

/* Other layers may read all of this. They write only a group's "dev". */
struct domain {
	struct iccp *iccp;
	struct config config;		/* without the key and the groups */
	u64 now;
	u64 next;			/* when to run again */
	bool started;			/* the first run has looked at every group */
	struct drain drain;		/* of the whole PE: new groups get it too */
	struct bridge_status bridges[MAX_BRIDGES];
	struct loop_notes loops;
	bool routes;			/* this PE forwards IP */

	struct peer peers[MAX_PEERS];
	struct group_tree groups;
	u32 n_groups;
	struct group_queue dirty;
	u64 group_timer;

	/* lsdb.c */
	struct pe pes[SLOTS];
	u32 in_domain;			/* PEs that configured ICLs lead to, dead or alive */
	struct version version;		/* the last that we issued */
	u64 foreign_incarnation;	/* a later one than ours, seen under our id */
	u32 conflicts;			/* recent times that this happened */
	u64 conflict_at;

	/* node.c */
	struct view view;
	struct topology topo;
	u64 topo_timer;			/* when @topo must be worked out again */
	u64 partition_changed_at;
	u64 resync_began;
	bool has_had_bond;
	u64 network_began;		/* for boot-timeout */
	u64 grace_until;
	bool stale;			/* @topo must be worked out at once */
	bool booting;
	bool resyncing;			/* holds and reach stand until the peers are heard */

	u16 relay_seq;			/* relay.c */
};

/* @incarnation tells this process from earlier ones, and should be larger: pass wall_ms(). */
struct domain *domain_new(struct iccp *iccp, u64 incarnation);
void domain_free(struct domain *d);

/* Inputs. PEs and groups are named by their ids, and unknown ones are ignored. */

/* Copies what it needs. The node's id must not change. */
void domain_configure(struct domain *d, const struct config *config);
void domain_view(struct domain *d, const struct view *view);
void domain_link_status(struct domain *d, u32 id, const struct link_status *status);
void domain_session(struct domain *d, u32 id, bool up);

/* Create a group with MCLAG_HOLD_BOOT: the domain releases it. */
void domain_group_status(struct domain *d, u32 id, const struct group_status *status);

/* Returns false for a malformed message, which changes nothing. */
[[nodiscard]] bool domain_receive(struct domain *d, u32 id, enum msg_kind kind, struct reader msg,
				  u64 now);

/* Valid until the session goes down. Awaited only from peers on the tree. */
void domain_macs_synced(struct domain *d, u32 id);

/* Bridges are numbered in the order of each peer's ICLs. */
void domain_bridge(struct domain *d, u32 number, const struct bridge_status *status);
void domain_group_port(struct domain *d, u32 id, u32 bridge, u32 flags);
void domain_loops(struct domain *d, const struct loop_notes *loops);
void domain_routes(struct domain *d, bool routes);

/* drain.c: each for one group, or with 0 for the whole PE. */

/* The id of a group whose last working leg is here, or 0. */
[[nodiscard]] u32 domain_last_leg(const struct domain *d, u32 id);
void domain_drain(struct domain *d, u32 id, bool force);
void domain_drain_persists(struct domain *d, u32 id);
void domain_undrain(struct domain *d, u32 id);
void drain_adopt(struct domain *d);

/* Acts on the inputs and on timers. Returns when to run again, or NEVER. */
u64 domain_run(struct domain *d, u64 now);

/* Outputs, called from domain_run(). The status's settings must be in force on return. */
void module_set_group(struct domain *d, struct group *g);
void module_set_icl(struct domain *d, struct peer *peer);

/* node.c */
void node_update(struct domain *d);

/* True if "mclagctl wait" may return; if not, @why says what it waits for. */
bool domain_ready(const struct domain *d, char why[TEXT_SIZE]);

/* Whether @when has come. If not, @timer is brought forward to it. */
static inline bool due(const struct domain *d, u64 *timer, u64 when)
{
	if (d->now >= when)
		return true;
	*timer = MIN(*timer, when);
	return false;
}

static inline u64 heartbeats(const struct domain *d, u32 count)
{
	return (u64)d->config.heartbeat * count;
}

static inline const char *bridge_fault_of(const struct domain *d, const struct group *g)
{
	return *d->bridges[g->bridge].fault ? d->bridges[g->bridge].fault : nullptr;
}

/* The lower wins. */
static inline u64 pe_rank(const struct domain *d, int slot)
{
	return (u64)d->pes[slot].node.priority << 32 | d->pes[slot].node.id;
}

static inline bool outranks_us(const struct domain *d, int slot)
{
	return pe_rank(d, slot) < pe_rank(d, SELF);
}

#endif
