// SPDX-License-Identifier: GPL-2.0
/* The ICCP connection (RFC 7275 4.2), for the one RG that a PE shares with a neighbour. */
#include "iccp/session.h"

/* The same at both ends, and unique: a domain's ids differ modulo LACP_NODES. */
static u32 rg_id(const struct session *s)
{
	u32 own = s->config->id % LACP_NODES, peer = s->peer.id % LACP_NODES;

	return MIN(own, peer) << 16 | MAX(own, peer);
}

static struct writer *begin_in_rg(struct session *s, enum message_type type, u32 rg)
{
	struct writer *w = message_begin(s, type);

	put_tlv_u32(w, ICC_RG_ID, rg);
	if (type == RG_CONNECT || type == RG_NOTIFICATION)
		put_tlv(w, ICC_SENDER_NAME, READER(s->config->name, strlen(s->config->name)));
	return w;
}

struct writer *rg_begin(struct session *s, enum message_type type)
{
	return begin_in_rg(s, type, rg_id(s));
}

static void nak_in_rg(struct session *s, u32 rg, enum status_code status,
		      const struct message *about, struct reader echo)
{
	struct writer *w = begin_in_rg(s, RG_NOTIFICATION, rg);
	size_t nak = unit_begin(w, ICC_NAK);
	struct tlv tlv;

	put_u32(w, status);
	put_u32(w, about->id);
	while (get_tlv(&echo, &tlv) && tlv.whole.left <= w->size - w->len)
		put_bytes(w, tlv.whole.pos, tlv.whole.left);
	unit_end(w, nak);
	message_end(s);
	s->counters.naks++;
}

void rg_nak(struct session *s, enum status_code status, const struct message *about,
	    struct reader echo)
{
	nak_in_rg(s, rg_id(s), status, about, echo);
}

static void send_connect(struct session *s)
{
	rg_begin(s, RG_CONNECT);
	message_end(s);
}

void rg_start(struct session *s)
{
	if (s->peer_has_iccp) {
		s->iccp = ICCP_CONNECTING;
		send_connect(s);
	} else {
		s->iccp = ICCP_CAPSENT;
		session_error(s, "the peer speaks LDP but not ICCP version 1");
	}
}

static void rg_stop(struct session *s)
{
	s->iccp = MIN(s->iccp, ICCP_CAPREC);
	app_stop(s, APP_NONEXISTENT);
}

void rg_leave(struct session *s)
{
	struct writer *w;

	if (s->iccp != ICCP_OPERATIONAL)
		return;
	if (s->app == APP_OPERATIONAL) {
		w = rg_begin(s, RG_DISCONNECT);
		put_tlv_u32(w, ICC_DISCONNECT_CODE, APP_REMOVED);
		put_tlv(w, s->config->tlv_disconnect, READER("", 0));
		message_end(s);
	}
	put_tlv_u32(rg_begin(s, RG_DISCONNECT), ICC_DISCONNECT_CODE, RG_REMOVED);
	message_end(s);
	rg_stop(s);
}

static void receive_connect(struct session *s, const struct message *msg)
{
	const u16 known[] = { ICC_SENDER_NAME, s->config->tlv_connect, 0 };
	struct tlv tlv;
	bool unknown = tlv_find_unknown(msg->tlvs, known, &tlv);

	/* Beside our Connect TLV, an unknown one voids the message. */
	if (unknown && !tlv_find(msg->tlvs, s->config->tlv_connect).bad)
		return rg_nak(s, REJECTED_MESSAGE, msg, msg->tlvs);
	if (s->iccp == ICCP_CAPREC)
		send_connect(s);
	if (s->iccp > ICCP_CAPSENT && s->iccp < ICCP_OPERATIONAL) {
		s->iccp = ICCP_OPERATIONAL;
		app_start(s);
	}
	/* Alone, it is another application's Connect. */
	if (unknown)
		return rg_nak(s, APP_NOT_IN_RG, msg, tlv.whole);
	for (struct reader rest = msg->tlvs; get_tlv(&rest, &tlv);)
		if (tlv.type == s->config->tlv_connect)
			return app_receive_connect(s, msg, &tlv);
}

static void receive_disconnect(struct session *s, const struct message *msg)
{
	const u16 known[] = { ICC_DISCONNECT_CODE, s->config->tlv_disconnect, 0 };
	struct reader code;
	struct tlv tlv;

	if (!ldp_require(s, msg, ICC_DISCONNECT_CODE, &code))
		return;
	if (tlv_find_unknown(msg->tlvs, known, &tlv)) {
		rg_nak(s, REJECTED_MESSAGE, msg, msg->tlvs);
	} else if (get_u32(&code) != APP_REMOVED) {
		session_error(s, "the peer left the redundancy group");
		rg_stop(s);
	} else if (!tlv_find(msg->tlvs, s->config->tlv_disconnect).bad) {
		session_error(s, "the peer stopped the application");
		app_stop(s, APP_RESET);
	}
}

static const char *nak_meaning(u32 status)
{
	switch (status) {
	case UNKNOWN_RG:
		return "it expects other PE ids";
	case APP_NOT_IN_RG:
		return "it lacks our application, or its tlv-connect differs";
	case INCOMPATIBLE_VERSION:
		return "no common version";
	case ADMINISTRATIVELY_DISABLED:
		return "our id, key or TLV types are not what it expects";
	default:
		return "a message was refused";
	}
}

/* Never answered with a NAK, or two PEs could trade them for ever. */
static void receive_nak(struct session *s, const struct message *msg)
{
	static const u16 known[] = { ICC_SENDER_NAME, ICC_NAK, 0 };
	struct reader nak;
	struct tlv tlv;
	u32 status;

	if (tlv_find_unknown(msg->tlvs, known, &tlv))
		return ldp_ignore(s, UNKNOWN_TLV, msg);
	if (!ldp_require(s, msg, ICC_NAK, &nak))
		return;
	status = get_u32(&nak);
	if (nak.bad)
		return ldp_malformed(s, MALFORMED_TLV, msg);
	s->counters.naks++;
	/* When both ends refuse, our own reason is the more exact. */
	if (s->iccp != ICCP_CAPREC && s->app != APP_RESET)
		session_error(s, "NAK 0x%08x from the peer: %s", status, nak_meaning(status));
	if (s->iccp != ICCP_OPERATIONAL)
		rg_stop(s);
	else if (s->app != APP_OPERATIONAL || status != REJECTED_MESSAGE)
		app_stop(s, APP_RESET);
}

static void refuse_rg(struct session *s, u32 rg, const struct message *msg)
{
	nak_in_rg(s, rg, UNKNOWN_RG, msg, READER("", 0));
	if (s->iccp == ICCP_OPERATIONAL)
		return;
	session_error(s, "PE ids differ: the peer has %u and %u (modulo %u), we have %u and %u",
		      rg >> 16, rg & 0xFFFF, LACP_NODES, MIN(s->config->id, s->peer.id),
		      MAX(s->config->id, s->peer.id));
	rg_stop(s);
}

void rg_receive(struct session *s, const struct message *whole)
{
	struct message msg = *whole;
	struct tlv first;
	u32 rg;

	if (!get_tlv(&msg.tlvs, &first) || first.type != ICC_RG_ID)
		return ldp_ignore(s, MISSING_PARAMETERS, &msg);
	if (first.value.left != sizeof(rg))
		return ldp_malformed(s, MALFORMED_TLV, &msg);
	rg = get_u32(&first.value);

	if (rg != rg_id(s)) {
		if (msg.type != RG_NOTIFICATION)
			refuse_rg(s, rg, &msg);
	} else if (msg.type == RG_NOTIFICATION) {
		receive_nak(s, &msg);
	} else if (msg.type == RG_CONNECT) {
		receive_connect(s, &msg);
	} else if (s->iccp != ICCP_OPERATIONAL) {
		rg_nak(s, REJECTED_MESSAGE, &msg, msg.tlvs);
		rg_stop(s);
	} else if (msg.type == RG_DISCONNECT) {
		receive_disconnect(s, &msg);
	} else {
		app_receive_data(s, &msg);
	}
}
