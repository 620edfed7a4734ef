// SPDX-License-Identifier: GPL-2.0
#include "iccp/relay.h"

constexpr int RELAY_VERSION = 1;
constexpr int TLV_HEADER_LEN = 4;
constexpr int GROUP_TLV = 1;
constexpr int GROUP_TLV_LEN = 4;

/* The longest is a Failover-Response, which has a Status octet. */
static_assert(RELAY_HEADER + sizeof(u8) + TLV_HEADER_LEN + GROUP_TLV_LEN == RELAY_MSG_MAX);

static size_t length_of(enum relay_type type)
{
	if (type == LIVENESS)
		return RELAY_HEADER;
	return RELAY_HEADER + (type == FAILOVER_RESPONSE) + TLV_HEADER_LEN + GROUP_TLV_LEN;
}

void relay_msg_put(struct writer *w, const struct relay_msg *m)
{
	put_u8(w, RELAY_VERSION);
	put_u8(w, m->type);
	put_u16(w, length_of(m->type));
	put_u32(w, m->origin);
	put_u16(w, m->seq);
	put_u8(w, m->hops);
	put_u8(w, 0);
	if (m->type == LIVENESS)
		return;
	if (m->type == FAILOVER_RESPONSE)
		put_u8(w, m->status);
	put_u16(w, GROUP_TLV);
	put_u16(w, GROUP_TLV_LEN);
	put_u16(w, m->group);
	put_u16(w, 0);
}

bool relay_msg_get(struct reader r, struct relay_msg *m)
{
	size_t len = r.left;

	if (get_u8(&r) != RELAY_VERSION)
		return false;
	*m = (struct relay_msg){ .type = get_u8(&r) };
	if (m->type < FAILOVER_REQUEST || m->type > REVERT_RESPONSE || get_u16(&r) != len ||
	    len != length_of(m->type))
		return false;
	m->origin = get_u32(&r);
	m->seq = get_u16(&r);
	m->hops = get_u8(&r);
	get_part(&r, 1);	/* Reserved */
	if (m->type == LIVENESS)
		return true;
	if (m->type == FAILOVER_RESPONSE)
		m->status = get_u8(&r);
	if (get_u16(&r) != GROUP_TLV)
		return false;
	if (get_u16(&r) != GROUP_TLV_LEN)
		return false;
	m->group = get_u16(&r);
	return true;
}

const char *relay_status_name(enum relay_status status)
{
	static const char *const names[] = {
		[STATUS_SUCCESS] = "success",
		[STATUS_NO_RESOURCE] = "no-resource",
		[STATUS_LOOP_DETECTED] = "loop-detected",
		[STATUS_HOP_LIMIT_EXCEEDED] = "hop-limit-exceeded",
	};

	return status < ARRAY_SIZE(names) ? names[status] : "unassigned";
}
