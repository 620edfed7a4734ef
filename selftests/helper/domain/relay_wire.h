/* SPDX-License-Identifier: GPL-2.0 */
/* The draft's five messages, without the Authentication Data that the session adds. */
#ifndef MCLAG_DOMAIN_RELAY_WIRE_H
#define MCLAG_DOMAIN_RELAY_WIRE_H

#include "common/wire.h"

#define RELAY_MSG_MAX	21

enum relay_type {
	FAILOVER_REQUEST = 1,
	FAILOVER_RESPONSE,
	LIVENESS,
	REVERT_REQUEST,
	REVERT_RESPONSE,
};

enum relay_status {
	STATUS_SUCCESS,
	STATUS_NO_RESOURCE,
	STATUS_LOOP_DETECTED,
	STATUS_HOP_LIMIT_EXCEEDED,
};

struct relay_msg {
	u8 type;
	u32 origin;
	u16 seq;
	u8 hops;
	u8 status;			/* in a Failover-Response */
	u16 group;			/* in all but Liveness */
};

void relay_msg_put(struct writer *w, const struct relay_msg *m);
bool relay_msg_get(struct reader r, struct relay_msg *m);
const char *relay_status_name(u8 status);

/* RFC 1982. Numbers half the range apart are neither newer nor older. */
static inline bool seq_newer(u16 a, u16 b)
{
	return a != b && (u16)(a - b) < 0x8000;
}

#endif
