// SPDX-License-Identifier: GPL-2.0
/* The ICCP connection (RFC 7275 4.2), for the one RG that a PE shares with a neighbour. */
#include "ldp/session.h"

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

struct writer *iccp_begin(struct session *s, enum message_type type)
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

void iccp_nak(struct session *s, enum status_code status, const struct message *about,
	      struct reader echo)
{
	nak_in_rg(s, rg_id(s), status, about, echo);
}

static void send_connect(struct session *s)
{
	iccp_begin(s, RG_CONNECT);
	message_end(s);
}

void iccp_start(struct session *s)
{
	if (s->peer_has_iccp) {
		s->iccp = ICCP_CONNECTING;
		send_connect(s);
	} else {
		s->iccp = ICCP_CAPSENT;
		session_error(s, "the peer speaks LDP but not ICCP version 1");
	}
}

static void iccp_stop(struct session *s)
{
	s->iccp = MIN(s->iccp, ICCP_CAPREC);
	app_stop(s, APP_NONEXISTENT);
}

void iccp_leave(struct session *s)
{
	struct writer *w;

	if (s->iccp != ICCP_OPERATIONAL)
		return;
	if (s->app == APP_OPERATIONAL) {
		w = iccp_begin(s, RG_DISCONNECT);
		put_tlv_u32(w, ICC_DISCONNECT_CODE, APP_REMOVED);
		put_tlv(w, s->config->tlv_disconnect, READER("", 0));
		message_end(s);
	}
	put_tlv_u32(iccp_begin(s, RG_DISCONNECT), ICC_DISCONNECT_CODE, RG_REMOVED);
	message_end(s);
	iccp_stop(s);
}

static void receive_connect(struct session *s, const struct message *msg)
{
	struct reader rest = msg->tlvs;
	struct tlv tlv;

	if (s->iccp == ICCP_CAPREC)
		send_connect(s);
	if (s->iccp > ICCP_CAPSENT && s->iccp < ICCP_OPERATIONAL) {
		s->iccp = ICCP_OPERATIONAL;
		app_start(s);
	}
	while (get_tlv(&rest, &tlv)) {
		if (tlv.type == s->config->tlv_connect) {
			app_receive_connect(s, msg, &tlv);
			return;
		}
		if (tlv.type != ICC_SENDER_NAME && !tlv.optional) {
			iccp_nak(s, APP_NOT_IN_RG, msg, tlv.whole);
			return;
		}
	}
}

static void receive_disconnect(struct session *s, const struct message *msg)
{
	const u16 known[] = { ICC_DISCONNECT_CODE, s->config->tlv_disconnect, 0 };
	struct reader code = tlv_find(msg->tlvs, ICC_DISCONNECT_CODE);
	struct tlv tlv;

	if (tlv_find_unknown(msg->tlvs, known, &tlv)) {
		iccp_nak(s, REJECTED_MESSAGE, msg, msg->tlvs);
	} else if (get_u32(&code) != APP_REMOVED) {
		session_error(s, "the peer left the redundancy group");
		iccp_stop(s);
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

/* Never answered: two PEs could trade NAKs for ever. */
static void receive_nak(struct session *s, const struct message *msg)
{
	struct reader nak = tlv_find(msg->tlvs, ICC_NAK);
	u32 status = get_u32(&nak);

	if (nak.bad) {
		ldp_malformed(s, MALFORMED_TLV, msg);
		return;
	}
	s->counters.naks++;
	/* When both ends refuse, our own reason is the more exact. */
	if (s->iccp != ICCP_CAPREC && s->app != APP_RESET)
		session_error(s, "NAK 0x%08x from the peer: %s", status, nak_meaning(status));
	if (s->iccp != ICCP_OPERATIONAL)
		iccp_stop(s);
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
	iccp_stop(s);
}

void iccp_receive(struct session *s, const struct message *whole)
{
	struct message msg = *whole;
	struct tlv first;
	u32 rg;

	if (!get_tlv(&msg.tlvs, &first) || first.type != ICC_RG_ID || first.value.left != 4) {
		ldp_malformed(s, MALFORMED_TLV, &msg);
		return;
	}
	rg = get_u32(&first.value);

	if (rg != rg_id(s)) {
		if (msg.type != RG_NOTIFICATION)
			refuse_rg(s, rg, &msg);
	} else if (msg.type == RG_NOTIFICATION) {
		receive_nak(s, &msg);
	} else if (msg.type == RG_CONNECT) {
		receive_connect(s, &msg);
	} else if (s->iccp != ICCP_OPERATIONAL) {
		iccp_nak(s, REJECTED_MESSAGE, &msg, msg.tlvs);
		iccp_stop(s);
	} else if (msg.type == RG_DISCONNECT) {
		receive_disconnect(s, &msg);
	} else {
		app_receive_data(s, &msg);
	}
}
