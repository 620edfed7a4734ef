/* SPDX-License-Identifier: GPL-2.0 */
/*
 * MAC sync, with no I/O and no clock of its own. Each PE tells each neighbour
 * on the tree the newest claim to an address that it has from anywhere else,
 * and puts the newest of all in its bridge. ICLs are numbered from 0.
 */
#ifndef MCLAG_MACS_H
#define MCLAG_MACS_H

#include "common/config.h"
#include "common/wire.h"

#define MAC_KEY(vid, address)	((u64)(vid) << 48 | (address))
#define MAC_VID(key)		((u16)((key) >> 48))
constexpr int MAC_MSG_MAX = MSG_MAX - 1;	/* the bridge's number goes first */
constexpr int MAC_LOCAL = MAX_ICLS;	/* in place of an ICL */

/* What a bridge has for an address. */
enum fdb_kind {
	FDB_ABSENT,
	FDB_LEARNED,
	FDB_IDLE,	/* ours: it never ages, and the bridge says when it hears it */
	FDB_HEARD,	/* ours, and heard within the ageing time */
	FDB_FIXED,	/* ours, and sticky */
	FDB_STATIC,	/* the operator's; it moves with its host, and stays static */
	FDB_STICKY,	/* the operator's; no frame moves it */
	FDB_EXTERNAL,	/* another program's: never touched */
	FDB_REMOTE,	/* likewise, on a VXLAN port; not synced, as each PE has its own */
	FDB_OWN,	/* the bridge's address: never touched */
	FDB_GATEWAY,	/* ours, and local */
	FDB_PRIVATE,	/* any other local one: never touched, and synced only for a gateway */
};

struct fdb_entry {
	u64 key;
	enum fdb_kind kind;
	int port;
	u16 group;	/* whose bond @port is, or 0 */
	int icl;	/* whose ICL @port is, or MAC_LOCAL */
	u64 age;	/* milliseconds since it was last heard */
	bool fabric;	/* @port is a VXLAN port */
	bool late;	/* not fresh news, so it may be older than a peer's claim */
};

enum mac_link {
	MAC_LINK_QUIET,	/* frames cross it and messages do not: believe what it said */
	MAC_LINK_CUT,	/* frames do not cross it */
	MAC_LINK_OPEN,
};

struct mac_ops {
	u64 (*now)(void *ctx);	/* monotonic; the PEs' need not agree */
	void (*send)(void *ctx, int icl, const void *msg, size_t len);
	bool (*has_room)(void *ctx, int icl);
	/* The peer's table is in the bridge, though addresses that moved may lag. */
	void (*synced)(void *ctx, int icl);
	/* The group's bond, or with group 0 the ICL; 0 if there is none. */
	int (*port)(void *ctx, u16 group, int icl);
	/* No PE has a leg to it. Call macs_retry() when that comes to be so. */
	bool (*is_dead)(void *ctx, u16 group);
	/* As in struct fdb_entry, but of this moment. NEVER if the bridge lacks it. */
	u64 (*age)(void *ctx, u64 key);
	/* Port 0 is the bridge itself. The result is to come back through macs_fdb(). */
	void (*write)(void *ctx, u64 key, int port, enum fdb_kind kind);
	/* Asks for a dump of the bridge, to find what a full table turned away. */
	void (*dump)(void *ctx);
};

struct mac_info {
	u64 key;
	u32 origin;	/* the PE that learned it last */
	u16 group;	/* 0 if it is single-homed */
	int port;	/* where this bridge has it, or 0 */
	bool heard_here;
	bool stale;
};

struct macs;

struct macs *macs_new(const struct mac_ops *ops, void *ctx, u32 own_id);
void macs_free(struct macs *m);

void macs_fdb(struct macs *m, const struct fdb_entry *entry);

/* For an entry of ours on a group's bond, if the bridge does not say when it is heard. */
enum fdb_kind macs_kind_by_age(struct macs *m, const struct fdb_entry *entry, u64 ageing);

/* Around a dump: if it is @whole, what it does not show is gone. Nothing is sent
 * or written until the first has ended.
 */
void macs_dump_begin(struct macs *m);
void macs_dump_end(struct macs *m, bool whole);

/* All the addresses that devices above the bridge answer to. Takes over @keys. */
void macs_set_gateways(struct macs *m, u64 *keys, size_t count);

/* Writes again whatever the bridge has not taken. */
void macs_retry(struct macs *m);

/* Claims to groups outlive a cut link until @linger_until. */
void macs_link(struct macs *m, int icl, enum mac_link state, u64 linger_until);

/* The tree has changed, and a quiet link cannot say what lies behind it now. */
void macs_tree_turned(struct macs *m);

/* False for a malformed message, which changes nothing. */
[[nodiscard]] bool macs_receive(struct macs *m, int icl, struct reader msg);

/* Does a slice of work. True if it should be called again at once. */
bool macs_run(struct macs *m);

/* Where the bridge was last seen to have it, or 0. */
int macs_port_of(struct macs *m, u64 key);

u32 macs_count(const struct macs *m);

/* Addresses were turned away. They are fetched once the table has shrunk by an eighth. */
bool macs_overflowed(const struct macs *m);

/* Moves @info on to the next address; start with a key of 0. False after the last. */
bool macs_next(struct macs *m, struct mac_info *info);

#endif
