/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of this directory share. */
#ifndef MCLAG_DOMAIN_TYPES_H
#define MCLAG_DOMAIN_TYPES_H

#include <sys/queue.h>

#include "domain/domain.h"

/* PEs live in slots, with room to remember some that have left. Sets are bit masks. */
#define SLOTS		(2 * MAX_PES)
#define SELF		0
#define NO_SLOT		(-1)
#define NO_LINK		(-1)
#define BIT(n)		(1U << (n))

/* Heartbeat intervals after which a backup path counts as dead. */
#define BACKUP_MISSES	6

/* Takes the lowest number out of a set that is not empty. */
static inline int set_pop(u32 *set)
{
	int n = __builtin_ctz(*set);

	*set &= *set - 1;
	return n;
}

struct version {
	u64 life;			/* of the helper that wrote the record */
	u64 serial;
};

struct pe {
	struct node_record node;	/* only the id, until @known; id 0 is a free slot */
	struct version version;
	bool known;
	u32 n_records;			/* of groups that exist */
	u64 heard;
};

struct stored_group {
	struct version version;
	struct group_record record;
};

enum relay_phase {
	PHASE_IDLE,			/* kept only to recognize duplicates */
	PHASE_SEEKING,
	PHASE_WAKING,			/* a member here is coming into service */
	PHASE_SERVED,			/* by a member here */
	PHASE_ASKING,
	PHASE_ESTABLISHED,		/* served beyond @down */
	PHASE_REVERTING,
	PHASE_BACKOFF,
};

/* One originator's path for one group, as it passes this PE. */
struct relay {
	SLIST_ENTRY(relay) entry;
	enum relay_phase phase;
	u32 origin;
	u16 seq;			/* of the request in hand */
	u8 hops;			/* as it arrived; 0 at the originator */
	u8 status;			/* of the last attempt that failed */
	int up;				/* toward the originator; NO_LINK if that is us */
	int down;			/* while asking, established or reverting */
	u32 tried;			/* links */
	u64 deadline;			/* of the phase */
	bool confirmed;			/* Success has gone up */
	bool orphan;			/* the session on @up has ended */
	u64 orphan_until;		/* 0 until a new one begins */

	u16 highest;			/* sequence number seen, ... */
	u64 highest_until;		/* ... until when it outdates lower ones, ... */
	u64 life;			/* ... and from which of the originator's helpers */
};

SLIST_HEAD(relay_list, relay);

/* This PE as an originator. */
struct origination {
	struct relay relay;
	bool isolated;
	bool answered;
	u8 status;			/* of the last answer */
	u32 backoff;
	u32 candidates;			/* PEs that could serve, when last looked at */
	u64 revert_at;			/* 0 unless the revert hold runs */
	u64 debt_until;			/* dampening */
};

/* Redirect notices for one group on one link. */
struct notice {
	u8 told;
	u8 serial;
	bool current;			/* the peer has been sent @told in this session */
	bool introduced;		/* it has been asked for its own notice */
	bool yielding;
	u8 heard;
	u8 heard_serial;
	bool ack_due;
};

enum rivalry {
	RIVAL_NONE,
	RIVAL_FORWARDS,			/* another side of a split forwards the group */
	RIVAL_OUTRANKS,			/* and wins if we do too */
};

/* Exists while any PE has the group, or something is still to be said of it. */
struct group {
	u32 id;
	bool configured;
	struct group_config config;
	u32 links;			/* those of config.path */
	struct group_status status;	/* its settings follow ours at once */

	u32 hold;			/* as decided and announced; the kernel's may lag */
	const char *hold_why;
	u64 hold_at;			/* when the kernel's follows */
	u64 waking_until;		/* a released member is expected in service */
	u64 claimed_at;			/* the LACP fallback */
	bool side_forwards;
	enum rivalry rivalry;

	struct origination own;
	struct relay_list relays;	/* for other originators */
	enum relay_state relay_state;
	u32 relay_links;		/* those that need Liveness */
	struct notice notices[MAX_ICLS];

	struct stored_group *stored[SLOTS];
	u32 unsent[MAX_ICLS];		/* slots; in the link's queue unless empty */
	bool dirty;
	u64 timer;

	STAILQ_ENTRY(group) unsent_entry[MAX_ICLS];
	STAILQ_ENTRY(group) dirty_entry;
};

STAILQ_HEAD(group_queue, group);

/* An ICL and the session over it. Its index survives a reload. */
struct link {
	u32 peer;			/* 0 if unused */
	u32 encap;			/* as configured */
	struct link_status status;	/* its settings follow ours at once */
	bool blocked;			/* as announced, and enforced */

	bool session;
	const char *reset_why;		/* a reset is due */
	bool sync_sent;
	bool synced;
	bool macs_synced;
	u32 unsent_nodes;
	struct group_queue unsent;
	u64 quiet_until;		/* records and notices give way to requests; or 0 */
	u64 quiet_since;		/* when they began to */

	u32 relay_groups;		/* that need Liveness */
	u64 liveness_sent;
	u64 liveness_heard;		/* NEVER in a new session: its clock has yet to start */

	size_t notices_len;
	u8 notices[MSG_MAX];
};

/* The last keepalive from a peer's backup address. */
struct backup_peer {
	u32 id;
	bool rival;
	u64 heard;
	u8 *payload;			/* NULL while the peer is silent */
	size_t len;
};

/* What groups depend on beyond their own records. A change revisits them all. */
struct outlook {
	u32 attended;			/* joined to us by sessions, ourselves included */
	u32 side;			/* those, and their neighbours over live ICLs */
	u32 believed;			/* those, and whom their last records lead to */
	u32 idle;			/* unattended, and heard to have no member in service */
	u32 complete;			/* all their group records are here */
	u32 unfit;
	u32 adjacent[SLOTS];		/* over live ICLs */
	u32 hop_limit;
	u32 shortest_only;
	u32 booting;
	u32 resyncing;
	u32 rejoining;
	u32 lingering;
};

struct domain {
	const struct domain_ops *ops;
	void *ctx;
	void (*log)(const char *fmt, ...) __printf(1, 2);
	struct config config;		/* without the key and the groups */
	u64 now;
	u64 next;			/* when to run again; worked out anew by each run */

	struct link links[MAX_ICLS];
	struct backup_peer backups[MAX_PES - 1];
	u32 n_backups;

	struct pe pes[SLOTS];
	u32 members;			/* slots that configured ICLs lead to, dead or alive */
	struct version version;		/* the last that we issued */
	u64 usurper;			/* a later life, seen under our id */
	u32 clashes;			/* recent times that this happened */
	u64 clashed_at;

	struct group **groups;		/* sorted by id */
	u32 n_groups;
	struct group_queue dirty;
	u64 group_timer;

	bool stale;			/* the outlook must be worked out again, ... */
	u64 outlook_timer;		/* ... as it must at this time */
	struct outlook outlook;
	u64 side_changed_at;
	u64 view;			/* 0 while the tree needs no change */

	bool started;
	bool booting;
	bool resyncing;
	bool resync_due;
	u64 resync_began;
	u64 linger_until;		/* adopted standby members wait for their requests */
	bool drained;
	char bridge_fault[TEXT_SIZE];

	u16 relay_seq;
	bool split;
	bool lease_rival;
	bool keepalive_stale;
	u8 *keepalive;
	size_t keepalive_len;
	u64 keepalive_at;
};

/* How the rest of the domain stands for one group. Sets of slots, unless noted. */
struct survey {
	u32 within;			/* other PEs that a frame can get to */
	u32 serving;			/* those with a member in service */
	u32 ready;			/* those that have one to offer, and are fit to */
	u32 reach;			/* links */
	u32 unknown;			/* links */
};

/* Whether @when has come. If not, @timer will ring by then. */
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

/* The lower wins. */
static inline u64 rank_of(u32 priority, u32 id)
{
	return (u64)priority << 32 | id;
}

static inline u64 pe_rank(const struct domain *d, int slot)
{
	return rank_of(d->pes[slot].node.priority, d->pes[slot].node.id);
}

static inline bool outranks_us(const struct domain *d, int slot)
{
	return pe_rank(d, slot) < pe_rank(d, SELF);
}

static inline const struct group_record *record_of(const struct group *g, int slot)
{
	return g->stored[slot] && g->stored[slot]->record.exists ? &g->stored[slot]->record : NULL;
}

static inline const char *encap_name(u32 encap)
{
	return encap == MCLAG_ENCAP_NONE ? "none" : "mark";
}

static inline bool link_talks(const struct link *link)
{
	return link->session && link->status.alive;
}

static inline u32 group_in_service(const struct group *g)
{
	return g->hold == MCLAG_HOLD_NONE ? g->status.in_service : 0;
}

/* domain.c */
int link_find(const struct domain *d, u32 peer);
int backup_find(const struct domain *d, u32 peer);
void link_give_way(struct domain *d, int l);
void link_reset(struct domain *d, int l, const char *why);

/* table.c */
int pe_find(const struct domain *d, u32 id);
int pe_get(struct domain *d, u32 id);
struct group *group_find(const struct domain *d, u32 id);
struct group *group_new(struct domain *d, u32 id);
struct group *group_get(struct domain *d, u32 id);
void group_free(struct domain *d, struct group *g);
void group_touch(struct domain *d, struct group *g);
void group_touch_all(struct domain *d);

/* records.c */
void node_put(struct writer *w, const struct node_record *node);
void node_get(struct reader *r, struct node_record *node);
void group_record_put(struct writer *w, const struct group_record *record);
void group_record_get(struct reader *r, struct group_record *record);
bool nodes_equal(const struct node_record *a, const struct node_record *b);
bool group_records_equal(const struct group_record *a, const struct group_record *b);

/* database.c */
bool database_publish_node(struct domain *d, const struct node_record *node);
void database_publish_group(struct domain *d, struct group *g, const struct group_record *record);
void database_session(struct domain *d, int l);
bool database_receive(struct domain *d, int l, struct reader msg);
void database_flush(struct domain *d, int l, bool with_groups);
void database_defend_id(struct domain *d);
bool database_id_is_duplicate(const struct domain *d);

/* topology.c */
const struct node_link *node_link_to(const struct node_record *node, u32 peer);
const struct node_link *far_end(const struct domain *d, int slot, u32 peer);
void topology_find_side(struct domain *d, struct outlook *o);
void topology_find_paths(const struct domain *d, struct outlook *o, u32 rivals);

/* tree.c */
struct link_settings link_wanted(const struct domain *d, const struct link *link);
bool link_on_tree(const struct domain *d, const struct link *link);
void tree_update(struct domain *d, u32 attended);
void tree_apply(struct domain *d);

/* outlook.c */
void outlook_update(struct domain *d);

/* reach.c */
void reach_survey(const struct domain *d, const struct group *g, struct survey *survey);
u32 reach_path(const struct domain *d, const struct group *g, int l, u32 path[MAX_PES]);

/* split.c */
bool split_receive(struct domain *d, struct backup_peer *peer, struct reader msg);
void split_expire(struct domain *d);
u32 split_update(struct domain *d, const struct outlook *o);
void split_send(struct domain *d);

/* mismatch.c */
bool bond_has_partner(const struct bond_facts *bond);
const char *mismatch_loses(const struct domain *d, const struct group *g, u32 others);
const char *mismatch_unfit(const struct domain *d);
void mismatch_report_pes(const struct domain *d, domain_mismatch_fn *fn, void *ctx);

/* group.c */
bool group_ready(const struct domain *d, const struct group *g);
void group_adopt(struct domain *d, struct group *g, const struct group_status *status);
void group_run(struct domain *d, struct group *g);

/* relay_serve.c */
bool relay_receive(struct domain *d, int l, struct reader msg);
void relay_session_lost(struct group *g, int l);
bool relay_serve(struct domain *d, struct group *g, bool can_serve);

/* relay_origin.c */
void relay_originate(struct domain *d, struct group *g, bool isolated, u32 candidates);

/* relay_state.c */
void relay_summarize(struct domain *d, struct group *g);
void relay_liveness(struct domain *d, int l);

/* notice.c */
bool notice_receive(struct domain *d, int l, struct reader msg);
void notice_adopt(struct group *g);
void notice_update(struct domain *d, struct group *g, struct group_settings *settings);
void notice_acknowledge(struct domain *d, struct group *g);
void notice_flush(struct domain *d, int l);
bool notice_redirects(const struct notice *notice);

#endif
