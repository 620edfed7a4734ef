// SPDX-License-Identifier: GPL-2.0
/* Packs a session's messages into PDUs. */
#include <arpa/inet.h>

#include "ldp/session.h"

struct writer *message_begin(struct session *s, enum message_type type)
{
	s->message = WRITER(s->message_data);
	unit_begin(&s->message, type);
	put_u32(&s->message, ++s->message_id);
	return &s->message;
}

void message_end(struct session *s)
{
	unit_end(&s->message, 0);
	if (s->message.len > s->pdu.size - s->pdu.len)
		output_flush(s);
	/* A callback may have closed the session since this message was called for. */
	if (s->message.bad || s->ldp == LDP_NONEXISTENT)
		return;
	if (!s->pdu.len)
		pdu_begin(&s->pdu, ntohl(s->config->address.s_addr));
	put_bytes(&s->pdu, s->message.data, s->message.len);
}

void output_flush(struct session *s)
{
	if (!s->pdu.len)
		return;
	unit_end(&s->pdu, 0);
	if (output_queued(s) > OUTPUT_MAX || evbuffer_add(s->output, s->pdu.data, s->pdu.len))
		ldp_close(s, "the peer does not read what we send");
	s->pdu.len = 0;
	s->sent_at = s->now;
}

size_t output_queued(const struct session *s)
{
	return evbuffer_get_length(s->output) + s->pdu.len;
}
