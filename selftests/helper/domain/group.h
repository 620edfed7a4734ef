/* SPDX-License-Identifier: GPL-2.0 */
/* The table of groups: this PE's own, and those that only other PEs have. */
#ifndef MCLAG_DOMAIN_GROUP_H
#define MCLAG_DOMAIN_GROUP_H

#include <bsd/sys/tree.h>

#include "domain/relay.h"

struct group_settings {
	u32 hold;			/* enum mclag_hold, as asked for */
	bool firm;			/* it does not yield when nobody else serves */
	bool watch_vlans;
	u32 hop_limit;
	bool reach[MAX_ICLS];		/* in the order of group_config.path */
	bool lacp_fallback;
	bool pass_floods;
	bool yield_floods;
};

/* What the module reports of a group. */
struct group_status {
	bool exists;
	u32 in_service;			/* members that carry frames */
	u32 ready;			/* those, and the held and not-collecting */
	bool no_partner;		/* a member, held or not, has carrier and no LACP */
	u32 icl_state;			/* enum mclag_state */
	u32 selected_peer;		/* the id of the PE that it redirects to, or 0 */
	u32 standing;			/* enum mclag_standing */
	bool waived;			/* the hold has yielded */
	struct bond_facts bond;
	struct vlans refused;		/* while watched: what the CE sent in vain */
	char fault[TEXT_SIZE];
	struct group_settings settings;
};

/* The group's devices. Written by daemon/groups.c and daemon/observe.c. */
struct group_devices {
	RB_ENTRY(group) by_bond;
	TAILQ_ENTRY(group) entry;
	bool queued;			/* the module is to be brought in line with the config */
	bool created;			/* known before the module's report arrives */
	bool undumped;
	int bond;			/* ifindexes, as the module has them */
	int standin;
	bool in_service;		/* a member was, in the last report */
	bool has_members;
	bool ce_sends;			/* on a member, by its own account */
	u64 held_since;
	u64 negotiating_since;		/* a free member has carrier but does not work; or 0 */
	char error[TEXT_SIZE];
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

struct drain {
	bool on;
	bool forced;			/* it does not yield to the last leg */
	bool persists;			/* across reboots */
};

/* Exists while any PE has the group, or something about it is still to be sent. */
struct group {
	RB_ENTRY(group) entry;
	STAILQ_ENTRY(group) dirty_entry;
	u32 id;
	bool configured;
	struct group_config config;
	u32 links;			/* those of config.path */
	struct group_devices dev;
	struct group_status status;	/* its settings follow ours at once */
	bool dirty;
	u64 timer;

	struct drain drain;
	u32 bridge;			/* the number of the one that its bond is on, or was */
	u32 port_flags;			/* the bond's */
	u32 hold;			/* as decided and announced; the module's may lag */
	const char *hold_why;
	u64 hold_at;			/* when the module's follows */
	u64 waking_until;		/* a released member is expected in service */
	u64 restore_until;		/* NEVER until the delay starts */
	u64 claimed_at;			/* the LACP fallback */

	/* vlans.c */
	bool lacks_vlan;
	bool retagged;
	u32 agreed_tagging;		/* a digest of ours, when it last agreed with the others' */

	/* relay.c */
	struct origination own;
	struct relay_list relays;	/* for other originators */
	enum relay_state relay_state;
	u32 relay_links;		/* those that need Liveness */

	/* notice.c */
	struct notice notices[MAX_ICLS];

	/* lsdb.c */
	STAILQ_ENTRY(group) unsent_entry[MAX_ICLS];
	u32 unsent[MAX_ICLS];		/* slots; in the peer's queue unless empty */
	struct stored_group *stored[SLOTS];
};

STAILQ_HEAD(group_queue, group);
RB_HEAD(group_tree, group);
RB_PROTOTYPE(group_tree, group, entry, compare_groups)

/* In the order of their ids. */
#define for_each_group(g, d) \
	for (struct group *(g) = group_first(d); (g); (g) = RB_NEXT(group_tree, &(d)->groups, g))

/* What the rest of the domain offers one group. Sets of PEs, unless noted. */
struct reach {
	u32 within;			/* other PEs that a frame can get to */
	u32 serving;			/* those with a member in service */
	u32 ready;			/* those that are eligible and have a member to offer */
	u32 links;			/* links that lead to a member in service */
	u32 unknown;			/* links that may */
};

static inline const struct group_record *record_of(const struct group *g, int slot)
{
	const struct stored_group *stored = g->stored[slot];

	return stored && stored->record.exists ? &stored->record : nullptr;
}

static inline u32 group_in_service(const struct group *g)
{
	return g->hold == MCLAG_HOLD_NONE || g->status.waived ? g->status.in_service : 0;
}

/* group.c */
struct group *group_first(const struct domain *d);
struct group *group_find(const struct domain *d, u32 id);
struct group *group_new(struct domain *d, u32 id);
[[nodiscard]] struct group *group_get(struct domain *d, u32 id);
void group_free(struct domain *d, struct group *g);
void group_touch(struct domain *d, struct group *g);
void group_touch_all(struct domain *d);
void groups_configure(struct domain *d, const struct config *config);
void groups_run(struct domain *d);

/* decide.c */
bool group_ready(const struct domain *d, const struct group *g);
void group_decide(struct domain *d, struct group *g);

/* vlans.c */
bool tagging_conflicts(const struct bond_facts *a, const struct bond_facts *b);
[[nodiscard]] bool vlans_compare(const struct domain *d, struct group *g, u32 others);

/* reach.c */
struct reach reach_find(const struct domain *d, const struct group *g);
u32 reach_path(const struct domain *d, const struct group *g, int l, u32 path[MAX_PES]);

/* notice.c */
[[nodiscard]] bool notice_receive(struct domain *d, int l, struct reader msg);
void notice_adopt(struct group *g);
void notice_update(struct domain *d, struct group *g, struct group_settings *settings);
void notice_acknowledge(struct domain *d, struct group *g);
void notice_flush(struct domain *d, int l);
u32 notice_redirecting(const struct group *g);

#endif
