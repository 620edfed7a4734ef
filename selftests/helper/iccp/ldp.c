// SPDX-License-Identifier: GPL-2.0
/* The LDP session (RFC 5036 2.5), for a speaker that has no labels. */
#include <arpa/inet.h>

#include "iccp/session.h"

constexpr int TLV_STATUS = 0x0300;
constexpr int TLV_RETURNED_TLVS = 0x0304;
constexpr int TLV_SESSION_PARAMETERS = 0x0500;
constexpr int TLV_ICCP_CAPABILITY = 0x0700;
constexpr u32 ICCP_ADVERTISE_1_0 = 0x80000100;
constexpr int STATUS_CODE = 0x3FFFFFFF;

constexpr int KEEPALIVE_SECONDS = 15;
constexpr int PROBE_MS = 200;

static u64 own_ldp_id(const struct session *s)
{
	return (u64)ntohl(s->config->address.s_addr) << 16;
}

bool ldp_is_active(const struct session *s)
{
	return ntohl(s->config->address.s_addr) > ntohl(s->peer.address.s_addr);
}

static struct writer *notification_begin(struct session *s, u32 status, const struct message *about)
{
	struct writer *w = message_begin(s, LDP_NOTIFICATION);
	size_t tlv = unit_begin(w, TLV_STATUS);

	put_u32(w, status);
	put_u32(w, about ? about->id : 0);
	put_u16(w, about ? about->type : 0);
	unit_end(w, tlv);
	return w;
}

static void notify(struct session *s, u32 status, const struct message *about)
{
	notification_begin(s, status, about);
	message_end(s);
}

void ldp_close(struct session *s, const char *why)
{
	if (s->ldp == LDP_NONEXISTENT)
		return;
	s->ldp = LDP_NONEXISTENT;
	s->iccp = ICCP_NONEXISTENT;
	app_stop(s, APP_NONEXISTENT);
	s->counters.resets++;
	session_error(s, "%s", why);
}

static void fail(struct session *s, enum status_code status, const struct message *about,
		 const char *why)
{
	notify(s, STATUS_FATAL | status, about);
	ldp_close(s, why);
}

void ldp_shutdown(struct session *s, const char *why)
{
	fail(s, SHUTDOWN, nullptr, why);
}

void ldp_malformed(struct session *s, enum status_code status, const struct message *about)
{
	static const char * const why[] = {
		[BAD_LDP_ID] = "received a PDU with another LDP identifier",
		[BAD_VERSION] = "received a PDU of another LDP version",
		[BAD_PDU_LENGTH] = "received a PDU of a bad length",
		[BAD_MESSAGE_LENGTH] = "received a message of a bad length",
		[BAD_TLV_LENGTH] = "received a TLV of a bad length",
		[MALFORMED_TLV] = "received a malformed TLV",
	};

	s->counters.malformed++;
	fail(s, status, about, why[status]);
}

/* The message is ignored, and the session goes on (RFC 5036 3.5.1.2). */
void ldp_ignore(struct session *s, enum status_code status, const struct message *msg)
{
	s->counters.malformed++;
	notify(s, status, msg);
}

bool ldp_require(struct session *s, const struct message *msg, u16 type, struct reader *value)
{
	*value = tlv_find(msg->tlvs, type);
	if (value->bad)
		ldp_ignore(s, MISSING_PARAMETERS, msg);
	return !value->bad;
}

static void send_keepalive(struct session *s)
{
	message_begin(s, LDP_KEEPALIVE);
	message_end(s);
}

static void send_init(struct session *s)
{
	struct writer *w = message_begin(s, LDP_INIT);
	size_t tlv = unit_begin(w, TLV_SESSION_PARAMETERS);

	put_u16(w, LDP_VERSION);
	put_u16(w, KEEPALIVE_SECONDS);
	put_u16(w, 0);
	put_u16(w, PDU_MAX);
	put_uint(w, s->peer_ldp_id, 6);
	unit_end(w, tlv);
	put_tlv_u32(w, U_BIT | TLV_ICCP_CAPABILITY, ICCP_ADVERTISE_1_0);
	message_end(s);
}

void ldp_open(struct session *s, u64 peer_ldp_id, u64 now)
{
	s->ldp = ldp_is_active(s) ? LDP_OPENSENT : LDP_INITIALIZED;
	s->now = now;
	s->received_at = now;
	s->paused_until = 0;
	s->peer_ldp_id = peer_ldp_id;
	s->keepalive = KEEPALIVE_SECONDS * 1000;
	if (s->ldp == LDP_OPENSENT)
		send_init(s);
}

static bool parameters_acceptable(struct session *s, const struct message *msg, struct reader value)
{
	u16 version = get_u16(&value), keepalive = get_u16(&value);
	/* The two octets before it concern only labels. */
	u16 max_pdu = (u16)get_u32(&value);
	u64 receiver = get_uint(&value, 6);

	if (value.bad || value.left)
		ldp_malformed(s, MALFORMED_TLV, msg);
	else if (version != LDP_VERSION)
		ldp_malformed(s, BAD_VERSION, msg);
	else if (receiver != own_ldp_id(s))
		fail(s, REJECTED_NO_HELLO, msg, "the peer's Init is meant for another LSR");
	else if (!keepalive)
		fail(s, REJECTED_KEEPALIVE, msg, "the peer proposes a KeepAlive time of 0");
	else if (max_pdu > UINT8_MAX && max_pdu < PDU_MAX)
		fail(s, REJECTED_MAX_PDU, msg, "the peer does not take PDUs of 4096 octets");
	s->keepalive = MIN(keepalive, KEEPALIVE_SECONDS) * 1000;
	return s->ldp != LDP_NONEXISTENT;
}

static bool capabilities_acceptable(struct session *s, const struct message *msg)
{
	static const u16 known[] = { TLV_SESSION_PARAMETERS, TLV_ICCP_CAPABILITY, 0 };
	struct reader rest = msg->tlvs, iccp = tlv_find(msg->tlvs, TLV_ICCP_CAPABILITY);
	struct tlv tlv;

	while (get_tlv(&rest, &tlv)) {
		if (!tlv_find(rest, tlv.type).bad) {
			ldp_malformed(s, MALFORMED_TLV, msg);
			return false;
		}
	}
	if (tlv_find_unknown(msg->tlvs, known, &tlv)) {
		put_tlv(notification_begin(s, UNSUPPORTED_CAPABILITY, msg),
			U_BIT | TLV_RETURNED_TLVS, tlv.whole);
		message_end(s);
		ldp_close(s, "the peer demands a capability that we lack");
		return false;
	}
	/* Only the major version counts. */
	s->peer_has_iccp = !((get_u32(&iccp) ^ ICCP_ADVERTISE_1_0) & 0xFF00);
	return true;
}

static void receive_init(struct session *s, const struct message *msg)
{
	struct reader parameters;

	if (!ldp_require(s, msg, TLV_SESSION_PARAMETERS, &parameters) ||
	    !parameters_acceptable(s, msg, parameters) || !capabilities_acceptable(s, msg)) {
		ldp_close(s, "the peer's Init is not acceptable");
		s->init_rejected = true;
		return;
	}
	if (s->ldp == LDP_INITIALIZED)
		send_init(s);
	send_keepalive(s);
	s->ldp = LDP_OPENREC;
}

static void receive_notification(struct session *s, const struct message *msg)
{
	struct reader value;
	u32 status, code;
	char why[64];

	if (!ldp_require(s, msg, TLV_STATUS, &value))
		return;
	status = get_u32(&value);
	code = status & STATUS_CODE;
	snprintf(why, sizeof(why), "the peer sent LDP status 0x%02x%s", code,
		 code == SHUTDOWN ? " (Shutdown)" : "");
	if (value.bad) {
		ldp_malformed(s, MALFORMED_TLV, msg);
	} else if (s->ldp != LDP_OPERATIONAL) {
		s->init_rejected = code != SHUTDOWN && code != KEEPALIVE_EXPIRED;
		ldp_close(s, why);
	} else if (code == SHUTDOWN) {
		ldp_shutdown(s, why);
	} else if (status & STATUS_FATAL) {
		ldp_close(s, why);
	}
}

static bool is_known(const struct session *s, u16 type)
{
	switch (type) {
	case LDP_NOTIFICATION:
	case LDP_INIT ... LDP_KEEPALIVE:
	case LDP_ADDRESS ... LDP_ADDRESS_WITHDRAW:
	case LDP_LABEL_MAPPING ... LDP_LABEL_ABORT:
		return true;
	default:
		return type >= RG_CONNECT && type <= RG_DATA && s->peer_has_iccp;
	}
}

void ldp_receive(struct session *s, const struct message *msg)
{
	if (s->ldp == LDP_OPERATIONAL && !is_known(s, msg->type)) {
		if (!msg->optional)
			notify(s, UNKNOWN_MESSAGE, msg);
	} else if (!tlvs_fit(msg->tlvs)) {
		ldp_malformed(s, BAD_TLV_LENGTH, msg);
	} else if (msg->type == LDP_NOTIFICATION) {
		receive_notification(s, msg);
	} else if (msg->type == LDP_INIT && s->ldp < LDP_OPENREC) {
		receive_init(s, msg);
	} else if (msg->type == LDP_KEEPALIVE && s->ldp == LDP_OPENREC) {
		s->ldp = LDP_OPERATIONAL;
		rg_start(s);
	} else if (msg->type == LDP_INIT || s->ldp != LDP_OPERATIONAL) {
		s->counters.malformed++;
		fail(s, SHUTDOWN, msg, "received a message out of turn");
	} else if (msg->type == LDP_LABEL_WITHDRAW) {
		put_bytes(message_begin(s, LDP_LABEL_RELEASE), msg->tlvs.pos, msg->tlvs.left);
		message_end(s);
	} else if (msg->type >= RG_CONNECT) {
		rg_receive(s, msg);
	}
}

static u64 keepalive_at(const struct session *s)
{
	if (s->ldp != LDP_OPERATIONAL)
		return NEVER;
	return s->sent_at + (s->probe ? PROBE_MS : s->keepalive / 3);
}

u64 ldp_tick(struct session *s, u64 now)
{
	s->now = now;
	if (now >= s->received_at + s->keepalive)
		fail(s, KEEPALIVE_EXPIRED, nullptr, "the peer fell silent");
	if (now >= keepalive_at(s)) {
		s->probe = false;
		send_keepalive(s);
	}
	output_flush(s);
	if (s->ldp == LDP_NONEXISTENT)
		return NEVER;
	return MIN(MIN(s->received_at + s->keepalive, keepalive_at(s)), s->paused_until ?: NEVER);
}
