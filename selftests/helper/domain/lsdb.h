/* SPDX-License-Identifier: GPL-2.0 */
/* The link-state database: what each PE tells the domain, and the topology that follows. */
#ifndef MCLAG_DOMAIN_LSDB_H
#define MCLAG_DOMAIN_LSDB_H

#include "common/bits.h"
#include "common/config.h"
#include "common/vlans.h"
#include "domain/bridge.h"

/* Each known PE has a slot, with room for some that have left. A set of PEs is a bit mask. */
constexpr int SLOTS = 2 * MAX_PES;
enum { NO_SLOT = -1, SELF };

/* A PE sends its ICLs' VLANs or the facts of many bridges, but not both. */
constexpr int RECORD_BODY_MAX = 640 + MAX_ICLS * VLANS_WIRE_MAX;

struct version {
	u64 incarnation;		/* of the mclagd process that wrote the record */
	u64 serial;
};

struct node_link {
	u32 peer;
	u8 encap;			/* as configured */
	bool alive;
	bool blocked;
	bool session;
	bool peer_idle;			/* with no session: its heartbeats show no member */
	struct vlans vlans;
};

/* What a PE says of itself. */
struct node_record {
	u32 id;
	u32 priority;
	char name[NAME_SIZE];
	char version[NAME_SIZE];
	u8 n_bridges;
	struct bridge_facts bridges[MAX_BRIDGES];
	struct loop_notes loops;
	u8 system_mac[ETH_ALEN];
	u8 hop_limit;
	u32 liveness_interval;
	u32 n_groups;
	bool settled;			/* has caught up with its neighbours */
	bool ineligible;		/* to serve any group: drained, or misconfigured */
	bool duplicate;			/* another PE uses its id */
	u8 n_links;
	struct node_link links[MAX_ICLS];
};

/* What PEs compare of a group's bond. */
struct bond_facts {
	bool present;
	bool lacp;
	bool partners_differ;		/* among this PE's own members */
	u8 partner_system[ETH_ALEN];	/* zero if no member, held or not, hears LACP */
	u16 partner_key;
	u32 mtu;
	u16 pvid;
	struct vlans vlans;
	struct vlans untagged;
};

/* What a PE says of one of its groups. */
struct group_record {
	bool exists;
	bool standby;
	bool unrequested;		/* a standby that is in service with no request */
	bool ready;			/* has a member that works, or would if released */
	bool lacks_vlan;		/* that another PE has, and that the CE has used here */
	bool retagged;			/* since its tagging last agreed with the others' */
	bool fallback_claimed;
	bool fallback;
	u8 in_service;
	u8 hold;			/* enum mclag_hold */
	u8 n_paths;
	u32 path[MAX_ICLS];
	u32 port_flags;
	char fault[TEXT_SIZE];		/* the module's */
	struct bond_facts bond;
};

struct stored_group {
	struct version version;
	struct group_record record;
};

struct pe {
	struct node_record node;	/* only the id, until @known; id 0 is a free slot */
	struct version version;
	bool known;
	bool drained;			/* when its module was last heard */
	u32 n_records;			/* of groups that exist */
	u64 heard;
};

/* All that groups depend on besides their own records, so a change revisits every group. */
struct topology {
	u32 connected;			/* joined to us by sessions: their records are current */
	u32 partition;			/* those, and their neighbours over live ICLs */
	u32 reachable;			/* those, and the PEs that their last records lead to */
	u32 joining;			/* not connected yet, though their modules are joined */
	u32 hidden;			/* not 0 if ICLs that no record shows join more PEs */
	u32 idle;			/* not connected, and known to have no member in service */
	u32 complete;			/* all their group records are here */
	u32 ineligible;
	u32 adjacent[SLOTS];		/* over live ICLs */
	u32 hop_limit;
	u32 shortest_only;		/* this and the rest are flags; memcmp() wants no padding */
	u32 booting;
	u32 resyncing;
	u32 rejoining;			/* the partition has changed and has yet to settle */
	u32 restart_grace;		/* requests to the last mclagd may yet be repeated */
};

struct domain;
struct group;

/* lsdb.c */
int pe_find(const struct domain *d, u32 id);
int pe_get(struct domain *d, u32 id);
void lsdb_publish_node(struct domain *d, const struct node_record *node);
void lsdb_publish_group(struct domain *d, struct group *g, const struct group_record *record);
void lsdb_session(struct domain *d, int l);
[[nodiscard]] bool lsdb_receive(struct domain *d, int l, struct reader msg);
void lsdb_flush(struct domain *d, int l, bool with_groups);
void lsdb_defend_id(struct domain *d);
bool lsdb_id_is_duplicate(const struct domain *d);

/* records.c */
void node_put(struct writer *w, const struct node_record *node);
void node_get(struct reader *r, struct node_record *node);
void group_record_put(struct writer *w, const struct group_record *record);
void group_record_get(struct reader *r, struct group_record *record);
bool nodes_equal(const struct node_record *a, const struct node_record *b);
bool group_records_equal(const struct group_record *a, const struct group_record *b);

/* topology.c */
const struct node_link *node_link_to(const struct node_record *node, u32 peer);
void topology_find(struct domain *d, struct topology *t);

#endif
