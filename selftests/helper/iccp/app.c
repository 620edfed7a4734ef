// SPDX-License-Identifier: GPL-2.0
/* Our ICCP application: its connection (RFC 7275 4.4) and its authenticated data. */
#include "iccp/relay.h"
#include "iccp/session.h"

constexpr int APP_VERSION = 1;
constexpr int CONNECT_ACK = 0x8000;	/* the A bit */
constexpr int SUB_IDENTITY = 1;
constexpr int SUB_PROOF = 2;
constexpr int KIND_PROOF = 0xFF;
constexpr int CONTEXT_SIZE = 4 + 4 + 2 * NONCE_SIZE + 1 + 8;

/* The largest message fits a PDU, with its header, the RG ID, its own TLV and a digest. */
static_assert(PDU_HEADER + 8 + 8 + 4 + MSG_MAX + DIGEST_SIZE <= PDU_MAX);

enum direction { SENT, RECEIVED };

/* What ties a digest to one place in one direction of one connection. */
static struct reader context(const struct session *s, enum direction way, u8 kind, u8 *buffer)
{
	struct writer w = { .data = buffer, .size = CONTEXT_SIZE };
	bool sent = way == SENT;

	put_bytes(&w, "MCLS", 4);
	put_u32(&w, sent ? s->config->id : s->peer.id);
	put_bytes(&w, sent ? s->nonce : s->peer_nonce, NONCE_SIZE);
	put_bytes(&w, sent ? s->peer_nonce : s->nonce, NONCE_SIZE);
	put_u8(&w, kind);
	put_u64(&w, sent ? s->next_sent : s->next_received);
	return written(&w);
}

static void sign(struct session *s, u8 kind, struct reader msg, struct writer *w)
{
	u8 buffer[CONTEXT_SIZE];

	hmac_put(s->hmac, context(s, SENT, kind, buffer), msg, w);
}

static bool verify(struct session *s, u8 kind, struct reader msg, struct reader digest)
{
	u8 buffer[CONTEXT_SIZE];
	bool good = hmac_matches(s->hmac, context(s, RECEIVED, kind, buffer), msg, digest);

	s->counters.auth_failures += !good;
	return good;
}

/* The proof covers the data TLV types, so that PEs that disagree never come up. */
static struct reader proof_text(const struct session *s, u8 *buffer)
{
	struct writer w = { .data = buffer, .size = sizeof(u16) * MSG_KINDS };

	for (int kind = 0; kind < MSG_KINDS; kind++)
		put_u16(&w, s->config->tlv_type[kind]);
	return written(&w);
}

static void send_connect(struct session *s, bool ack)
{
	struct writer *w = rg_begin(s, RG_CONNECT);
	size_t tlv = unit_begin(w, s->config->tlv_connect), sub;
	u8 buffer[sizeof(u16) * MSG_KINDS];

	put_u16(w, APP_VERSION);
	put_u16(w, ack ? CONNECT_ACK : 0);
	sub = unit_begin(w, SUB_IDENTITY);
	put_u32(w, s->config->id);
	put_bytes(w, s->nonce, NONCE_SIZE);
	unit_end(w, sub);
	if (ack) {
		sub = unit_begin(w, SUB_PROOF);
		sign(s, KIND_PROOF, proof_text(s, buffer), w);
		unit_end(w, sub);
	}
	unit_end(w, tlv);
	message_end(s);
}

/* The counters start again only together with a new nonce. */
void app_stop(struct session *s, enum app_state state)
{
	s->app = s->iccp == ICCP_OPERATIONAL ? state : APP_NONEXISTENT;
	s->next_sent = 0;
	s->next_received = 0;
	random_fill(s->nonce, NONCE_SIZE);
}

void app_start(struct session *s)
{
	app_stop(s, APP_CONNSENT);
	send_connect(s, false);
}

static void refuse(struct session *s, enum status_code status, const struct message *msg,
		   struct reader echo)
{
	rg_nak(s, status, msg, echo);
	app_stop(s, APP_RESET);
}

static void refuse_version(struct session *s, const struct message *msg, const struct tlv *tlv)
{
	u8 buffer[PDU_MAX];
	struct writer echo = WRITER(buffer);

	put_bytes(&echo, tlv->whole.pos, tlv->whole.left);
	put_tlv_u32(&echo, ICC_REQUESTED_VERSION, s->config->tlv_connect << 16 | APP_VERSION);
	refuse(s, INCOMPATIBLE_VERSION, msg, written(&echo));
}

static bool identity_acceptable(struct session *s, struct reader subs, bool ack)
{
	struct reader identity = tlv_find(subs, SUB_IDENTITY);
	u8 buffer[sizeof(u16) * MSG_KINDS];
	u32 id = get_u32(&identity);

	get_bytes(&identity, s->peer_nonce, NONCE_SIZE);
	if (identity.bad)
		session_error(s, "the peer's Connect lacks its PE id and nonce");
	else if (id == s->config->id)
		session_error(s, "the peer claims our own id, %u", id);
	else if (id != s->peer.id)
		session_error(s, "the peer's id is %u, not %u as configured", id, s->peer.id);
	else if (ack && !verify(s, KIND_PROOF, proof_text(s, buffer), tlv_find(subs, SUB_PROOF)))
		session_error(s, "authentication failed: the keys or the TLV types differ");
	else
		return true;
	return false;
}

void app_receive_connect(struct session *s, const struct message *msg, const struct tlv *tlv)
{
	struct reader value = tlv->value;
	u16 version = get_u16(&value);
	bool ack = get_u16(&value) & CONNECT_ACK;
	bool acked = s->app == APP_CONNECTING;

	/* Without the A bit, the peer's application has started again. */
	if (s->app == APP_OPERATIONAL) {
		if (ack)
			return;
		app_stop(s, APP_RESET);
	}
	if (value.bad) {
		ldp_malformed(s, MALFORMED_TLV, msg);
	} else if (version != APP_VERSION) {
		session_error(s, "the peer offers version %u; we speak %u", version, APP_VERSION);
		refuse_version(s, msg, tlv);
	} else if (!identity_acceptable(s, value, ack)) {
		refuse(s, ADMINISTRATIVELY_DISABLED, msg, tlv->whole);
	} else if (s->app != APP_NONEXISTENT) {
		s->app = ack ? APP_OPERATIONAL : APP_CONNECTING;
		if (!ack || !acked)
			send_connect(s, true);
	}
}

/* Copies a relay message's common header, with another Total Length. */
static void copy_relay_header(struct writer *w, struct reader *msg, int growth)
{
	u16 length;

	put_u16(w, get_u16(msg));
	w->bad |= ckd_add(&length, get_u16(msg), growth);
	put_u16(w, length);
	put_u64(w, get_u64(msg));
}

void app_send(struct session *s, enum msg_kind kind, struct reader msg)
{
	struct reader rest = msg;
	struct writer *w;
	size_t tlv;

	if (s->app != APP_OPERATIONAL || msg.left > MSG_MAX ||
	    (kind == MSG_RELAY && msg.left < RELAY_HEADER))
		return;
	w = rg_begin(s, RG_DATA);
	tlv = unit_begin(w, s->config->tlv_type[kind]);
	if (kind == MSG_RELAY) {
		copy_relay_header(w, &rest, DIGEST_SIZE);
		sign(s, kind, msg, w);
		put_bytes(w, rest.pos, rest.left);
	} else {
		put_bytes(w, msg.pos, msg.left);
		sign(s, kind, msg, w);
	}
	unit_end(w, tlv);
	s->next_sent++;
	s->counters.sent++;
	message_end(s);
}

static void deliver(struct session *s, const struct message *msg, enum msg_kind kind,
		    const struct tlv *tlv)
{
	struct reader value = tlv->value, plain, digest;
	u8 buffer[PDU_MAX];
	struct writer relay = WRITER(buffer);

	if (kind == MSG_RELAY) {
		copy_relay_header(&relay, &value, -DIGEST_SIZE);
		digest = get_part(&value, DIGEST_SIZE);
		put_bytes(&relay, value.pos, value.left);
		plain = written(&relay);
	} else {
		plain = get_part(&value, value.left - MIN(value.left, DIGEST_SIZE));
		digest = value;
	}
	if (!verify(s, kind, plain, digest)) {
		ldp_shutdown(s, "a message failed authentication");
		return;
	}
	s->next_received++;
	s->counters.received++;
	if (plain.left > MSG_MAX || !s->ops->receive(s->ctx, s->peer.id, kind, plain))
		rg_nak(s, REJECTED_MESSAGE, msg, tlv->whole);
}

void app_receive_data(struct session *s, const struct message *msg)
{
	struct reader rest = msg->tlvs;
	u16 known[MSG_KINDS + 1] = {};
	struct tlv tlv;

	for (int kind = 0; kind < MSG_KINDS; kind++)
		known[kind] = s->config->tlv_type[kind];
	if (tlv_find_unknown(msg->tlvs, known, &tlv)) {
		rg_nak(s, REJECTED_MESSAGE, msg, msg->tlvs);
		return;
	}
	if (s->app != APP_OPERATIONAL)
		refuse(s, REJECTED_MESSAGE, msg, msg->tlvs);
	while (s->app == APP_OPERATIONAL && get_tlv(&rest, &tlv)) {
		for (int kind = 0; kind < MSG_KINDS; kind++)
			if (tlv.type == known[kind])
				deliver(s, msg, kind, &tlv);
		if (rest.left)
			input_charge(s);
	}
}
