/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Authenticated, ordered messages to each adjacent PE: our ICCP application,
 * over ICCP, over targeted LDP. Peers are named by their ids.
 */
#ifndef MCLAG_SESSIONS_H
#define MCLAG_SESSIONS_H

#include <event2/event.h>

#include "common/config.h"
#include "common/wire.h"

/* Called from the event loop only, never from within session_send(). */
struct session_ops {
	void (*changed)(void *ctx, u32 peer, bool up);
	/* False refuses the message, which draws a NAK. */
	bool (*receive)(void *ctx, u32 peer, enum msg_kind kind, struct reader msg);
	/* A session that had no room has room again. */
	void (*writable)(void *ctx, u32 peer);
};

struct session_counters {
	u64 sent;
	u64 received;
	u64 resets;
	u64 auth_failures;
	u64 malformed;
	u64 naks;
	u64 rate_limited;
};

struct session_status {
	const char *ldp;	/* the three state machines, in lower case */
	const char *iccp;
	const char *application;
	const char *last_error;	/* printable; empty if none */
	bool up;
	struct session_counters counters;
};

struct sessions;

/* NULL, with errno set, if port 646 cannot be had. */
struct sessions *sessions_new(struct event_base *base, const struct session_ops *ops, void *ctx);
void sessions_free(struct sessions *all);

/* Copies what it needs, and restarts only the sessions that it changes. */
void sessions_configure(struct sessions *all, const struct config *config);

/* Hellos and connections from addresses that are not a peer's. */
u64 sessions_strangers(const struct sessions *all);

/* Queues at most MSG_MAX octets; does nothing if the session is down. */
void session_send(struct sessions *all, u32 peer, enum msg_kind kind, const void *msg, size_t len);

/* Bulk senders stop while this is false, so that urgent messages never wait long. */
bool session_has_room(const struct sessions *all, u32 peer);

/* Drops the connection, and tries again at once. */
void session_reset(struct sessions *all, u32 peer, const char *why);

void session_status(const struct sessions *all, u32 peer, struct session_status *status);

#endif
