/* SPDX-License-Identifier: GPL-2.0 */
/* The draft's five messages, without the Authentication Data that the session adds. */
#ifndef MCLAG_ICCP_RELAY_H
#define MCLAG_ICCP_RELAY_H

#include "common/wire.h"

constexpr int RELAY_HEADER = 12;
constexpr int RELAY_MSG_MAX = 21;

enum relay_type : u8 {
	FAILOVER_REQUEST = 1,
	FAILOVER_RESPONSE,
	LIVENESS,
	REVERT_REQUEST,
	REVERT_RESPONSE,
};

enum relay_status : u8 {
	STATUS_SUCCESS,
	STATUS_NO_RESOURCE,
	STATUS_LOOP_DETECTED,
	STATUS_HOP_LIMIT_EXCEEDED,
};

struct relay_msg {
	enum relay_type type;
	u32 origin;
	u16 seq;
	u8 hops;
	enum relay_status status;	/* in a Failover-Response */
	u16 group;			/* in all but Liveness */
};

void relay_msg_put(struct writer *w, const struct relay_msg *m);
[[nodiscard]] bool relay_msg_get(struct reader r, struct relay_msg *m);
const char *relay_status_name(enum relay_status status);

/* RFC 1982. Numbers half the range apart are neither newer nor older. */
static inline bool seq_newer(u16 a, u16 b)
{
	return a != b && (u16)(a - b) < 0x8000;
}

#endif
