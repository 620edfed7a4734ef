/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Targeted Hellos, and when to connect. Hellos carry no authentication, so
 * they may start a session, but never end one.
 */
#ifndef MCLAG_DISCOVERY_H
#define MCLAG_DISCOVERY_H

#include "iccp/pdu.h"

/* Addresses and LSR IDs are in host order. */
struct hello {
	u64 ldp_id;		/* LSR ID and label space */
	u32 transport;		/* 0: the datagram's source */
	u32 sequence;		/* of the sender's configuration */
	u16 hold;		/* seconds */
};

struct discovery {
	struct hello heard;
	u64 heard_at;		/* 0: not since the last connection was lost */
	u64 adjacent_until;
	u64 waiting_since;	/* for a connection to follow the Hellos */
	u64 hello_sent_at;
	bool hello_soon;
	u64 connect_started_at;
	bool connect_soon;
	u32 backoff;
	u64 backoff_until;
};

void hello_put(struct writer *w, u32 address, u32 sequence);
[[nodiscard]] bool hello_get(struct reader datagram, struct hello *hello);

void discovery_heard(struct discovery *d, const struct hello *hello, u64 now);
void discovery_hello_sent(struct discovery *d, u64 now);
void discovery_connect_started(struct discovery *d, u64 now);

/* A connection has ended; @rejected if that was over an Initialization message. */
void discovery_lost(struct discovery *d, bool rejected, u64 now);

u64 discovery_hello_due(const struct discovery *d, bool connected);

/* @connecting: an earlier attempt is still unanswered, and would be given up. */
u64 discovery_connect_due(const struct discovery *d, bool connecting, u64 now);

/* True, now and then, while Hellos arrive but no connection comes of them. */
bool discovery_stalled(struct discovery *d, u64 now);

#endif
