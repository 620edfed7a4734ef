/* SPDX-License-Identifier: GPL-2.0 */
/* The two objects behind iccp.h. */
#ifndef MCLAG_ICCP_PEER_H
#define MCLAG_ICCP_PEER_H

#include <bsd/sys/queue.h>

#include "iccp/discovery.h"
#include "iccp/session.h"
#include "iccp/sockets.h"

struct iccp_peer {
	LIST_ENTRY(iccp_peer) entry;
	struct iccp *iccp;
	struct session session;		/* has the peer's config; idle if that names no ICL */
	struct discovery discovery;
	struct event *timer;
	int device;			/* with one subnet on several ICLs, routing would guess */
	struct event *listener;		/* on that device */
	struct event *readable;		/* owns the connection's socket */
	struct event *writable;
	bool connecting;
	bool was_full;
	size_t input_len;
	u8 input[4 * PDU_MAX];
};

struct iccp {
	struct event_base *base;
	const struct iccp_ops *ops;
	void *ctx;
	struct config config;		/* without its groups */
	u32 sequence;			/* of the config, for Hellos */
	struct event *hellos;
	struct event *listener;
	u64 refused;
	u64 quiet_until;		/* in the log, about strangers */

	LIST_HEAD(, iccp_peer) peers;
};

/* peer.c */
void peer_wake(struct iccp_peer *p);
void peer_accept(struct iccp_peer *p, int fd);
void peer_disconnect(struct iccp_peer *p, const char *why);
void peer_restart(struct iccp_peer *p);

/* iccp.c */
struct event *iccp_listen(struct iccp *iccp, int device);

#endif
