/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_MAC_TABLE_H
#define MCLAG_MAC_TABLE_H

#include <bsd/sys/tree.h>
#include <event2/buffer.h>

#include "mac/macs.h"

constexpr u64 STAMP_MAX = (1ULL << 44) - 1;

/* Sightings that are closer than this may seem to be in either order. */
constexpr u64 CLOCK_SLACK_MS = 100;

enum claim_kind {
	CLAIM_DYNAMIC,
	CLAIM_STATIC,
	CLAIM_STICKY,
};

/*
 * "This address is here." The stamp is the domain's clock when it was learned,
 * but always later than any claim known then: a move wins, and a claim that
 * was slow to arrive does not undo it. 0 is no claim.
 */
struct claim {
	[[gnu::packed]] u64 stamp : 44;
	[[gnu::packed]] u64 fabric : 1;	/* on a VXLAN port, which other PEs may have too */
	[[gnu::packed]] u64 kind : 2;
	[[gnu::packed]] u64 stale : 1;	/* not repeated since its link's last sync began */
	u16 group;
	u32 origin;
};

/* Each address has five, and there may be MAX_MACS addresses. */
static_assert(sizeof(struct claim) == 12);

struct mac {
	RB_ENTRY(mac) entry;
	u64 key;
	struct claim claims[MAX_ICLS + 1];	/* by ICL, then MAC_LOCAL */
	int heard_on;				/* the local claim's port */
	int port;				/* as the bridge has it */
	u8 kind;
	u8 queued;				/* a bit for each of macs.queues */
	bool on_icl : 1;			/* @port is one */
	bool gateway : 1;			/* in macs.gateways */
	bool undumped : 1;
};

RB_HEAD(mac_tree, mac);
RB_PROTOTYPE(mac_tree, mac, entry, compare_macs)

#define for_each_mac(it, m) \
	for (struct mac *(it) = RB_MIN(mac_tree, &(m)->tree); (it); (it) = RB_NEXT(mac_tree, 0, it))

struct mac_peer {
	enum mac_link state;
	bool listening;		/* its table has begun to arrive */
	bool missed;		/* it may have sent a table that we did not take */
	bool writing;		/* all of it is here, on its way to the bridge */
	u64 written_at;		/* macs.written, once it is there */
	bool turned;		/* the tree has, since it last spoke */
	bool tell_clock;	/* ours has jumped */
	bool sending;		/* ours is on its way */
	size_t backlog;		/* entries until all of it is */
	u64 linger_until;
};

struct macs {
	const struct mac_ops *ops;
	void *ctx;
	u32 own_id;
	u64 clock_offset;	/* from ops->now() to the domain's clock */
	struct mac_tree tree;
	u32 count;
	u32 n_private;	/* each port has one in each VLAN, so they do not count */
	bool dumped;
	bool overflowed;	/* an address was turned away, and has not been asked for again */
	u64 *gateways;
	size_t n_gateways;
	struct mac_peer peers[MAX_ICLS];
	/* What to tell each peer; at MAC_LOCAL, what to write to the bridge. */
	struct evbuffer *queues[MAX_ICLS + 1];
	u64 written;	/* entries taken from that queue so far */
};

/* nullptr if it is absent and not to be made. */
struct mac *mac_find(struct macs *m, u64 key, bool make);

/* Like mac_find(), but makes it only if there is room. */
struct mac *mac_admit(struct macs *m, u64 key, bool make);

/* The ICL of the claim that wins, of those from anywhere but @except, or -1. */
int mac_newest(const struct mac *mac, int except);
bool claims_share_group(const struct claim *a, const struct claim *b);
void mac_set_claim(struct macs *m, struct mac *mac, int icl, struct claim claim);

void mac_enqueue(struct macs *m, struct mac *mac, int icl);
size_t macs_queued(const struct macs *m, int icl);

/* Pass what it returns to mac_release() when done. */
struct mac *mac_dequeue(struct macs *m, int icl);
void mac_release(struct macs *m, struct mac *mac);

/* clock.c */
u64 macs_clock(const struct macs *m);
u64 macs_stamp(const struct macs *m, u64 age);
void macs_follow_clock(struct macs *m, u64 theirs);

/* bridge.c */
bool macs_write(struct macs *m);

#endif
