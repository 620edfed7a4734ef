// SPDX-License-Identifier: GPL-2.0
/* A session's two ends: what it tells its owner, and its stream of PDUs. */
#include <arpa/inet.h>

#include "common/log.h"
#include "iccp/session.h"

void session_init(struct session *s, const struct config *config, const struct peer_config *peer,
		  const struct iccp_ops *ops, void *ctx, u64 now)
{
	*s = (struct session){
		.config = config,
		.peer = *peer,
		.ops = ops,
		.ctx = ctx,
		.hmac = hmac_new(config->key, config->key_len),
		.now = now,
		.pdu = WRITER(s->pdu_data),
		.output = must(evbuffer_new()),
	};
}

void session_destroy(struct session *s)
{
	EVP_MAC_CTX_free(s->hmac);
	evbuffer_free(s->output);
}

void session_error(struct session *s, const char *fmt, ...)
{
	char text[sizeof(s->last_error)];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	if (!strcmp(text, s->last_error))
		return;
	memcpy(s->last_error, text, sizeof(text));
	log_limited("peer %s: %s", s->peer.name, text);
}

void session_announce(struct session *s)
{
	bool up = s->app == APP_OPERATIONAL;

	if (up == s->announced)
		return;
	s->announced = up;
	if (up)
		*s->last_error = '\0';
	s->ops->changed(s->ctx, s->peer.id, up);
}

struct iccp_status session_status(const struct session *s)
{
	static const char * const ldp[] = {
		"nonexistent", "initialized", "opensent", "openrec", "operational"
	};
	static const char * const iccp[] = {
		"nonexistent", "capsent", "caprec", "connecting", "operational"
	};
	static const char * const app[] = {
		"nonexistent", "reset", "connsent", "connecting", "operational"
	};

	return (struct iccp_status){
		.ldp = ldp[s->ldp],
		.iccp = iccp[s->iccp],
		.application = app[s->app],
		.last_error = s->last_error,
		.up = s->app == APP_OPERATIONAL,
		.counters = s->counters,
	};
}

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

static u64 message_cost_us(const struct session *s)
{
	return 1000000 / s->config->rate_limit;
}

void input_charge(struct session *s)
{
	bucket_add(&s->rate_us, s->now * 1000, message_cost_us(s));
}

static bool must_pause(struct session *s)
{
	u64 level = bucket_level(&s->rate_us, s->now * 1000);
	u64 burst = RATE_BURST * message_cost_us(s);

	if (level <= burst)
		return false;
	s->paused_until = s->now + howmany(level - burst, 1000);
	s->counters.rate_limited++;
	return true;
}

static void receive_pdu(struct session *s, struct reader pdu)
{
	u64 ldp_id = get_uint(&pdu, 6);
	struct message msg;

	/* Take the id from the connection, which has TCP MD5. A Hello could be forged. */
	if (s->ldp == LDP_INITIALIZED)
		s->peer_ldp_id = ldp_id;
	if (ldp_id != s->peer_ldp_id) {
		ldp_malformed(s, BAD_LDP_ID, nullptr);
		return;
	}
	s->received_at = s->now;
	while (s->ldp != LDP_NONEXISTENT && get_message(&pdu, &msg)) {
		input_charge(s);
		ldp_receive(s, &msg);
		session_announce(s);
	}
	if (pdu.bad)
		ldp_malformed(s, BAD_MESSAGE_LENGTH, nullptr);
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
			ldp_malformed(s, BAD_VERSION, nullptr);
		else if (len < PDU_MIN || len > PDU_MAX)
			ldp_malformed(s, BAD_PDU_LENGTH, nullptr);
		if (s->ldp == LDP_NONEXISTENT || len > input.left || must_pause(s))
			break;
		receive_pdu(s, get_part(&input, len));
		used = size - input.left;
	}
	return used;
}
