/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Authenticated messages between PEs. This is all that the rest of mclagd sees
 * of ICCP, besides the draft's relay messages in relay.h.
 * A peer with an ICL gets them in order, over ICCP on a targeted LDP session.
 */
#ifndef MCLAG_ICCP_H
#define MCLAG_ICCP_H

#include <event2/event.h>

#include "common/config.h"
#include "common/wire.h"

/* Called only from the event loop, never from a function below. @peer is a PE's id. */
struct iccp_ops {
	void (*changed)(void *ctx, u32 peer, bool up);
	/* False refuses the message, which draws a NAK. */
	bool (*receive)(void *ctx, u32 peer, enum msg_kind kind, struct reader msg);
	/* A session that had no room has room again. */
	void (*writable)(void *ctx, u32 peer);
	/* The device to bind the session's sockets to, or 0 to leave that to routing. */
	int (*device)(void *ctx, u32 peer);
};

struct iccp_counters {
	u64 sent;
	u64 received;
	u64 resets;
	u64 auth_failures;
	u64 malformed;
	u64 naks;
	u64 rate_limited;
};

struct iccp_status {
	const char *ldp;	/* the three state machines, in lower case */
	const char *iccp;
	const char *application;
	const char *last_error;	/* printable; empty if none */
	bool up;
	struct iccp_counters counters;
};

/* Fails, with errno set, if port 646 is taken. */
[[nodiscard]] struct iccp *iccp_new(struct event_base *base, const struct iccp_ops *ops, void *ctx);
void iccp_free(struct iccp *iccp);

/* Call it before adding or changing peers. */
void iccp_configure(struct iccp *iccp, const struct config *config);

/* Hellos and connections that were not from a peer. */
u64 iccp_refused(const struct iccp *iccp);

struct iccp_peer *iccp_peer_new(struct iccp *iccp, const struct peer_config *config);
void iccp_peer_free(struct iccp_peer *peer);

/* Restarts the session only if its address or its ICL has changed. */
void iccp_peer_configure(struct iccp_peer *peer, const struct peer_config *config);

/* Queues at most MSG_MAX octets; does nothing if the session is down. */
void iccp_send(struct iccp_peer *peer, enum msg_kind kind, const void *msg, size_t len);

/* Bulk senders stop while this is false, so that urgent messages never wait long. */
bool iccp_has_room(const struct iccp_peer *peer);

/* Drops the connection, and tries again at once. */
void iccp_reset(struct iccp_peer *peer, const char *why);

struct iccp_status iccp_status(const struct iccp_peer *peer);

#endif
