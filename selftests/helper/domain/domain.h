/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every decision that the helper takes, with no I/O and no clock of its own.
 *
 * Feed it inputs, then call domain_run(), and again by the time that returns.
 * Before the first run, give it the config and the status of every link and
 * group that the kernel has: that is how a restarted helper adopts them.
 * Peers are named by their ids, and unknown peers and groups are ignored.
 */
#ifndef MCLAG_DOMAIN_H
#define MCLAG_DOMAIN_H

#include "common/config.h"
#include "common/wire.h"

#define VLANS_SIZE	48
#define TEXT_SIZE	96

struct link_settings {
	bool blocked;
	bool ring;
	u32 encap;			/* enum mclag_encap */
};

struct link_status {
	bool exists;
	bool alive;
	/* Encap mark does not fit the MTU. Clear this to have it tried again. */
	bool mark_refused;
	u32 peer_flags;			/* enum mclag_beat */
	struct link_settings settings;	/* as the kernel has them */
};

struct group_settings {
	u32 hold;			/* enum mclag_hold */
	u32 hop_limit;
	bool reach[MAX_ICLS];		/* in the order of group_config.path */
	bool lacp_fallback;
	bool pass_floods;
	bool yield_floods;
};

/* What PEs compare of a group's bond. */
struct bond_facts {
	bool present;
	bool lacp;
	bool partners_differ;		/* among this PE's own members */
	u8 partner_system[ETH_ALEN];	/* zero if no member, held or not, hears LACP */
	u16 partner_key;
	u32 mtu;
	u32 vlan_count;
	u32 vlan_digest;
	char vlans[VLANS_SIZE];
};

/* Make a group with MCLAG_HOLD_BOOT: the domain releases it. */
struct group_status {
	bool exists;
	u32 in_service;			/* members that are usable or fallback */
	u32 ready;			/* those, and the dampened, held and not-collecting */
	bool no_partner;		/* a member, held or not, has carrier and no LACP */
	u32 icl_state;			/* enum mclag_state */
	struct bond_facts bond;
	char fault[TEXT_SIZE];
	struct group_settings settings;	/* as the kernel has them */
};

/*
 * Called from domain_run(); send and log also from the inputs. None may call an
 * input, but all may call the queries. Settings are in force on return.
 */
struct domain_ops {
	void (*send)(void *ctx, u32 peer, enum msg_kind kind, const void *msg, size_t len);
	/* Run the domain when this becomes true again. */
	bool (*has_room)(void *ctx, u32 peer);
	void (*backup_send)(void *ctx, const void *msg, size_t len);
	void (*set_group)(void *ctx, u32 group, const struct group_settings *settings);
	void (*set_link)(void *ctx, u32 peer, const struct link_settings *settings);
	/* The session counts as down from here until domain_session() says otherwise. */
	void (*reset_session)(void *ctx, u32 peer, const char *why);
	/* Takes log_event; NULL is quiet. */
	__printf(1, 2) void (*log)(const char *fmt, ...);
};

struct domain;

/* @life tells this process from earlier ones, and is best larger: pass wall_ms(). */
struct domain *domain_new(const struct domain_ops *ops, void *ctx, u64 life);
void domain_free(struct domain *d);

/* Inputs */

/* Copies what it needs. The node's id must not change. */
void domain_configure(struct domain *d, const struct config *config);
void domain_link_status(struct domain *d, u32 peer, const struct link_status *status);
void domain_group_status(struct domain *d, u32 group, const struct group_status *status);
void domain_session(struct domain *d, u32 peer, bool up);

/* These two return false for a malformed message, which changes nothing. */
bool domain_receive(struct domain *d, u32 peer, enum msg_kind kind, struct reader msg, u64 now);
bool domain_receive_backup(struct domain *d, u32 peer, struct reader msg, u64 now);

/* Holds until the session goes down. Awaited only from peers on the tree. */
void domain_macs_synced(struct domain *d, u32 peer);

/* Holds every member, giving @why as the reason; NULL when the bridge is usable. */
void domain_bridge_unusable(struct domain *d, const char *why);

/* Returns 0, or refuses with a group whose last working leg is here. */
u32 domain_drain(struct domain *d, bool force);
void domain_undrain(struct domain *d);

/* Acts on the inputs and on timers. Returns when to run again, or NEVER. */
u64 domain_run(struct domain *d, u64 now);

/* Queries, as of the last run */

enum relay_state {
	RELAY_OPERATIONAL,
	RELAY_REVERTING,
	RELAY_REQUESTING,
	RELAY_RELAYING,
	RELAY_SERVING,
};

struct domain_info {
	bool drained;
	bool degraded;			/* no backup path is alive */
	bool split;
	u64 lease_rank;
	bool lease_rival;
};

struct peer_info {
	bool synced;			/* its link-state database has arrived */
	bool on_tree;			/* unmarked frames cross its ICL, both ways */
	bool backup_alive;
	bool rival;			/* alive, on another side of a split */
};

struct group_info {
	enum relay_state relay_state;
	u32 path[MAX_PES];		/* from this PE to the serving one */
	u32 path_len;			/* 0 if there is none */
	u32 serving;			/* 0 if none */
	const char *last_status;	/* of this PE's own request, in lower case, or NULL */
	u32 hold;			/* enum mclag_hold */
	char hold_text[TEXT_SIZE];	/* empty if not held */
	u32 redirecting[MAX_ICLS];	/* peers whose notice says that they redirect to us */
	u32 n_redirecting;
};

struct node_link {
	u32 peer;
	u8 encap;			/* as configured */
	bool alive;
	bool blocked;
	bool session;
	bool peer_idle;			/* with no session: its heartbeats show no member */
};

/* What a PE tells the domain about itself. */
struct node_record {
	u32 id;
	u32 priority;
	char name[NAME_SIZE];
	u8 system_mac[ETH_ALEN];
	u8 hop_limit;
	u32 liveness_interval;
	u16 heartbeat;			/* 0 if it has not said */
	u32 n_groups;
	u32 topology;			/* counts changes to @links */
	u64 view;			/* digest of the topologies that it knows */
	bool settled;			/* has caught up with its neighbours */
	bool unfit;			/* drained, or at odds with the domain */
	bool drained;
	bool duplicate;			/* another PE uses its id */
	bool split;			/* hears another side on a backup path */
	u8 n_links;
	struct node_link links[MAX_ICLS];
};

/* What a PE tells the domain about one of its groups. */
struct group_record {
	bool exists;
	bool standby;
	bool self_serving;		/* a standby, in service with no request */
	bool ready;			/* has a member that works, or would if released */
	bool outvoted;			/* its backup path shows that this side must hold */
	bool fallback_claimed;
	bool fallback;
	u8 in_service;
	u8 hold;			/* enum mclag_hold */
	u8 n_paths;
	u32 path[MAX_ICLS];
	struct bond_facts bond;
};

enum pe_presence {
	PE_ATTENDED,			/* sessions lead to it: its records are current */
	PE_UNATTENDED,			/* only ICLs do: its records are the last heard */
	PE_UNREACHABLE,
};

struct mismatch {
	const char *kind;		/* "vlans", "mtu", "encap", "duplicate-id", ... */
	u32 group;			/* 0 if it concerns the whole PE */
	u32 peer;			/* 0 if it concerns this PE alone */
	char local[TEXT_SIZE];
	char remote[TEXT_SIZE];
	bool differs;
	bool held;			/* members are held for it, here or there */
};

typedef void domain_node_fn(void *ctx, const struct node_record *node, enum pe_presence presence);
typedef void domain_mismatch_fn(void *ctx, const struct mismatch *mismatch);

void domain_info(const struct domain *d, struct domain_info *info);
void domain_peer_info(const struct domain *d, u32 peer, struct peer_info *info);

/* False if the group is not configured. */
bool domain_group_info(const struct domain *d, u32 group, struct group_info *info);

/* What to make a peer's ICL with. Valid from domain_configure() on. */
struct link_settings domain_new_link_settings(const struct domain *d, u32 peer);

/* This PE first. */
void domain_list_nodes(const struct domain *d, domain_node_fn *fn, void *ctx);

/* NULL if @pe is not known to have the group. Valid until the next input or run. */
const struct group_record *domain_group_record(const struct domain *d, u32 group, u32 pe);

void domain_list_mismatches(const struct domain *d, domain_mismatch_fn *fn, void *ctx);

/* The mismatches, and among them the settings that agree. */
void domain_list_settings(const struct domain *d, domain_mismatch_fn *fn, void *ctx);

/* True if `mclagctl wait` may return; if not, @why says what it waits for. */
bool domain_ready(const struct domain *d, char why[TEXT_SIZE]);

const char *relay_state_name(enum relay_state state);

#endif
