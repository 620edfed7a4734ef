/* SPDX-License-Identifier: GPL-2.0 */
/*
 * mclagd joins the layers to each other and to the kernel. Handlers only note
 * what happened and call daemon_wake(); the next turn of the loop acts on it.
 */
#ifndef MCLAG_DAEMON_H
#define MCLAG_DAEMON_H

#include <bsd/sys/tree.h>
#include <event2/buffer.h>

#include "common/control.h"
#include "domain/domain.h"
#include "kernel/family.h"
#include "mac/macs.h"

/* libbsd's RB_GENERATE_STATIC needs BSD's __unused, which Linux's headers use as a name. */
#define RB_GENERATE_LOCAL(name, type, field, compare) \
	RB_GENERATE_INTERNAL(name, type, field, compare, [[maybe_unused]] static)

constexpr int MS_PER_CLOCK_T = 10;	/* the bridge's unit of time */

/* A network device, as rtnetlink last described it. */
struct device {
	RB_ENTRY(device) by_index;
	RB_ENTRY(device) by_name;
	int ifindex;
	char name[IFNAMSIZ];
	u8 address[ETH_ALEN];
	int master;
	int lower;
	u32 mtu;
	bool up;
	bool running;
	bool undumped;
	u16 group;		/* whose bond it is; written by observe.c */
	bool is_static_bond;
	bool fast_lacp;
	bool is_stacked;	/* it takes its frames from @lower */
	u16 vid;		/* if it is a VLAN device */

	bool is_bridge;
	bool stp;
	bool vlan_filtering;
	u32 vlan_protocol;
	u32 ageing_ms;
	u32 options[BRIDGE_OPTIONS];

	LIST_ENTRY(device) in_vxlans;
	bool is_vxlan;
	struct in6_addr source;	/* an IPv4 one is mapped */

	bool is_port;		/* of a bridge */
	bool disabled;
	u32 port_flags;		/* in the order of port_flags[] */
	bool learning;
	bool multicast_router;
	int backup_port;
};

/* One peer's ICL on one bridge. */
struct icl {
	u32 peer;		/* its id */
	int ifindex;		/* 0 until the module has it */
	u32 mtu;
	bool mark_refused;	/* cleared to try again */
	bool joined;		/* the module knows its peer, and may open it */
	bool is_second;		/* to that peer on its bridge, so it stays blocked */
	char error[TEXT_SIZE];
	struct link_status status;
};

/* The bridge that has the n-th ICL of each peer. */
struct bridge {
	/* icls.c */
	struct icl icls[MAX_ICLS];	/* by link */

	/* bridges.c */
	struct macs *macs;
	struct device dev;		/* a copy; its ifindex is 0 if there is none */
	bool has_vxlan;

	/* fdb.c */
	u32 mac_peers[MAX_ICLS];	/* whose claims @macs has, by id */
	u32 synced;			/* links whose tables have come */
	u64 dump_due;
};

/* main.c */
extern struct domain *domain;	/* has the tables of peers and groups */
extern const char *config_path;
extern char reload_error[256];
void daemon_wake(void);
void daemon_watch(struct nl *nl, event_callback_fn fn);

/* bridges.c: those that a reload has dropped stay, with no ICL. */
extern struct bridge bridges[MAX_BRIDGES];
extern u32 n_bridges;
struct bridge *bridge_by_index(int ifindex);
void bridges_configure(void);
void bridges_follow(void);

#define for_each_bridge(b)	for (struct bridge *(b) = bridges; (b) < bridges + n_bridges; (b)++)

/* channel.c */
[[nodiscard]] const char *channel_open(const struct peer *peer, const struct device *icl);
bool channel_is_ours(const struct device *device);
bool channel_is_unwanted(const struct device *device);

/* check.c */
void check_devices(const struct config *config);

/* devices.c */
extern struct nl route;
void devices_start(void);
void devices_retry(void);
struct device *device_by_index(int ifindex);
struct device *device_by_name(const char *name);
int device_with_address(struct in_addr address, const char *lower);
const struct device *device_vxlan_on(int master);
void devices_delete_if(bool (*unwanted)(const struct device *device));
void device_set_up(int ifindex, bool up);
void device_set_slaves_up(int master, bool up);
void device_disable_port(struct device *port, bool disabled);
void device_prepare_port(struct device *port, bool learning, int backup_port);

/* drain.c */
void drain_restore(void);
[[nodiscard]] const char *drain_request(bool drain, struct request_args args);

/* entries.c */
struct fdb_entry entry_read(struct bridge *b, const struct nlmsghdr *nlh,
			    const struct nl_attrs *attrs);
u64 entry_age(void *bridge, u64 key);
void entry_write(void *bridge, u64 key, int port, enum fdb_kind kind);
void entries_flush(void);

/* fdb.c */
extern const struct mac_ops fdb_ops;
void fdb_start(void);
void fdb_session_lost(int l);
[[nodiscard]] bool fdb_receive(int l, struct reader msg);
void fdb_request_dump(void);
void fdb_request_retry(void);
bool fdb_run(u64 now);
bool fdb_is_busy(void);

/* gateways.c */
void gateways_start(void);
void gateways_device_changed(const struct device *device);
void gateways_run(u64 now);

/* groups.c */
struct group *group_by_id(u32 id);
void groups_enqueue_changed(const struct config *config);
void groups_index_bonds(void);
void groups_device_changed(const struct device *device);
void groups_enqueue_all(bool failed_only);
void group_enqueue(struct group *g);
void group_enqueue_deletion(u32 id);
bool groups_pending(void);
bool groups_sync(u64 deadline);

/* icls.c */
struct icl *icl_by_index(int ifindex);
void icls_configure(void);
void icls_join(void);
void icls_device_changed(const struct device *device);
void icls_retry(void);
void icls_retry_marks(void);
void icls_sync(void);
void icls_read(void);
void icls_delete_unused(void);

/* loops.c */
void loops_start(void);
bool loops_is_probe(u64 key);
void loops_suspect(int port, u64 key);
u64 loops_run(u64 now);

/* node.c */
[[nodiscard]] bool node_configure(const struct config *config);
void node_renew_lease(bool running);
void node_check_routing(void);
void node_read(void);

/* observe.c */
extern struct family module;
void observe_start(void);
void observe_groups(void);
void read_vlans(struct vlans *set, const struct nlattr *attr);
void note_error(char error[TEXT_SIZE], const char *what, u32 id, const char *text);

/* peers.c */
extern const struct iccp_ops peer_ops;

/* report.c */
void report(enum request request, struct request_args args, struct evbuffer *out);
struct mac_cursor {
	u32 bridge;
	struct mac_info last;
};

void report_macs(struct mac_cursor *cursor, struct evbuffer *out);

/* server.c */
void server_claim(void);
const char *server_marker(const char *what);
void server_start(struct event_base *base);
void server_stop(void);

/* vlan_states.c */
extern char vlan_state_fault[TEXT_SIZE];
void vlan_states_changed(const struct nlmsghdr *nlh);	/* nullptr if events were lost */
void vlan_states_read(void);

#endif
