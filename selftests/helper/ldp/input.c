// SPDX-License-Identifier: GPL-2.0
/* Cuts a session's byte stream into messages, no faster than the rate limit allows. */
#include "ldp/session.h"

static u64 message_cost_us(const struct session *s)
{
	return 1000000 / s->config->rate_limit;
}

void input_charge(struct session *s)
{
	s->paid_until_us = MAX(s->paid_until_us, s->now * 1000) + message_cost_us(s);
}

static bool must_pause(struct session *s)
{
	u64 allowed_us = s->now * 1000 + RATE_BURST * message_cost_us(s);

	if (s->paid_until_us <= allowed_us)
		return false;
	s->paused_until = s->now + howmany(s->paid_until_us - allowed_us, 1000);
	s->counters.rate_limited++;
	return true;
}

static void receive_pdu(struct session *s, struct reader pdu)
{
	u64 ldp_id = get_uint(&pdu, 6);
	struct message msg;

	/* TCP MD5 vouches for the sender; the Hello that names it may be forged. */
	if (s->ldp == LDP_INITIALIZED)
		s->peer_ldp_id = ldp_id;
	if (ldp_id != s->peer_ldp_id) {
		ldp_malformed(s, BAD_LDP_ID, NULL);
		return;
	}
	s->received_at = s->now;
	while (s->ldp != LDP_NONEXISTENT && get_message(&pdu, &msg)) {
		input_charge(s);
		ldp_receive(s, &msg);
		session_announce(s);
	}
	if (pdu.bad)
		ldp_malformed(s, BAD_MESSAGE_LENGTH, NULL);
}

size_t input_feed(struct session *s, struct reader input, u64 now)
{
	size_t size = input.left, used = 0;

	s->now = now;
	if (now < s->paused_until)
		return 0;
	s->paused_until = 0;
	while (s->ldp != LDP_NONEXISTENT && input.left >= 4) {
		u16 version = get_u16(&input), len = get_u16(&input);

		if (version != LDP_VERSION)
			ldp_malformed(s, BAD_VERSION, NULL);
		else if (len < PDU_MIN || len > PDU_MAX)
			ldp_malformed(s, BAD_PDU_LENGTH, NULL);
		if (s->ldp == LDP_NONEXISTENT || len > input.left || must_pause(s))
			break;
		receive_pdu(s, get_part(&input, len));
		used = size - input.left;
	}
	return used;
}
