/* SPDX-License-Identifier: GPL-2.0 */
/*
 * mclagd joins the layers to each other and to the kernel. Handlers only note
 * what happened and call daemon_wake(); the next turn acts on it.
 */
#ifndef MCLAG_DAEMON_H
#define MCLAG_DAEMON_H

#include <event2/buffer.h>
#include <sys/queue.h>

#include "common/control.h"
#include "common/log.h"
#include "domain/domain.h"
#include "kernel/family.h"
#include "ldp/backup.h"
#include "ldp/sessions.h"
#include "mac/macs.h"

#define MS_PER_CLOCK_T	10	/* the bridge's unit of time */

/* A network device, as rtnetlink last described it. */
struct device {
	int ifindex;
	char name[IFNAMSIZ];
	u8 address[ETH_ALEN];
	int master;
	int lower;
	u32 mtu;
	bool up;
	bool undumped;
	u16 group;		/* whose bond it is */

	bool is_static_bond;

	bool is_bridge;
	bool stp;
	bool vlan_filtering;
	u32 ageing_ms;

	bool is_port;		/* of a bridge */
	bool learning;
	bool multicast_router;
	int backup_port;
};

struct icl {
	u32 peer;		/* 0 if the slot is free */
	int ifindex;		/* 0 until the module has it */
	u32 mtu;
	bool session;
	struct link_status status;
	char error[TEXT_SIZE];
};

struct group {
	struct group_config config;
	struct group_status status;
	int bond;		/* these two as the module has them */
	int standin;
	bool ce_sends;		/* on a member, by its own account */
	u64 held_since;
	bool negotiating;	/* a member has carrier, and is neither held nor in service */
	u64 negotiating_since;
	bool undumped;
	char error[TEXT_SIZE];
	bool queued;

	STAILQ_ENTRY(group) queue;
};

struct daemon {
	const char *config_path;
	struct config *config;
	char reload_error[256];
	struct event_base *base;
	struct event *turn;

	struct domain *domain;
	struct sessions *sessions;
	struct backup *backup;
	struct macs *macs;
	u32 backup_over_icl;	/* a peer whose keepalives come that way */
	bool lease_rival;

	struct family module;
	struct family module_events;
	struct nl route;
	struct nl link_events;
	struct nl fdb_events;
	void *devices;		/* by ifindex */
	void *device_names;

	struct device bridge;	/* a copy; its ifindex is 0 if there is none */
	struct icl icls[MAX_ICLS];
	bool icls_due;
	struct group *groups;	/* as in the config */
	struct group **by_bond;
	struct evbuffer *strays;	/* ids of the module's groups that the config lacks */

	STAILQ_HEAD(, group) due;

	bool fdb_dump_due;
	bool fdb_dumping;
	bool fdb_dump_torn;
	u64 fdb_dump_again;
	bool fdb_retry_due;
	bool fdb_busy;
	u8 fdb_batch[16384] __attribute__((aligned(4)));
	size_t fdb_batch_len;
};

#define for_each_group(g, d) \
	for (struct group *(g) = (d)->groups; (g) < (d)->groups + (d)->config->n_groups; (g)++)
#define for_each_icl(link, d) \
	for (struct icl *(link) = (d)->icls; (link) < (d)->icls + MAX_ICLS; (link)++)

/* devices.c */
void devices_start(struct daemon *d);
struct device *device_by_index(const struct daemon *d, int ifindex);
struct device *device_by_name(const struct daemon *d, const char *name);
void device_set_up(struct daemon *d, int ifindex, bool up);
void device_set_slaves_up(struct daemon *d, int master, bool up);
void device_prepare_port(struct daemon *d, struct device *port, bool learning, int backup_port);

/* fdb.c */
void fdb_start(struct daemon *d);
bool fdb_run(struct daemon *d, u64 now);

/* groups.c */
struct group *group_by_id(const struct daemon *d, u32 id);
void groups_configure(struct daemon *d, const struct config *old);
void groups_device_changed(struct daemon *d, const struct device *device);
void groups_enqueue_all(struct daemon *d, bool failed_only);
void group_enqueue(struct daemon *d, struct group *g);
bool groups_run(struct daemon *d, u64 deadline);
void group_apply(void *ctx, u32 id, const struct group_settings *settings);

/* icls.c */
struct icl *icl_by_peer(struct daemon *d, u32 peer);
struct icl *icl_by_index(struct daemon *d, int ifindex);
const struct peer_config *peer_by_id(const struct config *config, u32 id);
void icls_configure(struct daemon *d);
void icls_device_changed(struct daemon *d, const struct device *device);
void icls_retry_marks(struct daemon *d);
void icls_run(struct daemon *d);
void icls_read(struct daemon *d);
void icls_forget_unused(struct daemon *d);
void icl_apply(void *ctx, u32 peer, const struct link_settings *settings);

/* main.c */
void daemon_wake(struct daemon *d);
void daemon_watch(struct daemon *d, struct nl *nl, event_callback_fn fn);
void daemon_note_error(char error[TEXT_SIZE], const char *what, u32 id, const char *text);

/* observe.c */
void observe_start(struct daemon *d);
void observe_groups(struct daemon *d);

/* peers.c */
void peers_start(struct daemon *d);

/* report.c */
void report(struct daemon *d, enum request what, struct evbuffer *out, struct evbuffer *rest);
void report_more(struct daemon *d, struct evbuffer *out, struct evbuffer *rest);

/* server.c */
void server_claim(void);
void server_start(struct daemon *d);
void server_stop(void);

#endif
