/* SPDX-License-Identifier: GPL-2.0 */
/* An adjacent PE: its discovery and its session, joined to sockets and the clock. */
#ifndef MCLAG_NEIGHBOUR_H
#define MCLAG_NEIGHBOUR_H

#include "ldp/discovery.h"
#include "ldp/session.h"
#include "ldp/sockets.h"

struct neighbour {
	struct sessions *all;
	struct session session;
	struct discovery discovery;
	struct event *timer;
	/*
	 * With one subnet on several ICLs, routing would choose the wrong one.
	 * So our sockets are bound to the device on this peer's ICL, if any.
	 */
	int device;
	struct event *listener;
	struct event *readable;		/* owns the connection's socket */
	struct event *writable;
	bool dialling;
	bool was_full;
	size_t input_len;
	u8 input[4 * PDU_MAX];
};

struct sessions {
	struct event_base *base;
	const struct session_ops *ops;
	void *ctx;
	struct config config;		/* without its groups */
	u32 sequence;
	struct event *hellos;
	struct event *listener;
	struct neighbour *neighbours[MAX_ICLS];
	u64 strangers;
	u64 quiet_until;		/* about strangers */
};

/* neighbour.c */
struct neighbour *neighbour_new(struct sessions *all, const struct peer_config *peer);
void neighbour_free(struct neighbour *n);
void neighbour_wake(struct neighbour *n);
void neighbour_adopt(struct neighbour *n, int fd);
void neighbour_leave(struct neighbour *n, const char *why);

/* sessions.c */
struct event *sessions_listen(struct sessions *all, int device);

#endif
