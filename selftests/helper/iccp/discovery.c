// SPDX-License-Identifier: GPL-2.0
#include "iccp/discovery.h"

constexpr int TLV_HELLO_PARAMETERS = 0x0400;
constexpr int TLV_TRANSPORT_IPV4 = 0x0401;
constexpr int TLV_CONFIG_SEQUENCE = 0x0402;
constexpr int HELLO_TARGETED = 0x8000;
constexpr int HELLO_REQUEST = 0x4000;
constexpr int HOLD_SECONDS = 45;

constexpr int HELLO_CONNECTED_MS = 1000;	/* a third of the least hold time in use */
constexpr int RETRY_MS = 250;
constexpr int SOON_MS = 50;
constexpr int SILENCE_MS = 1500;
constexpr int TIMEOUT_MS = 3000;
constexpr int BACKOFF_FIRST_MS = 15000;
constexpr int BACKOFF_LAST_MS = 120000;

void hello_put(struct writer *w, u32 address, u32 sequence)
{
	size_t pdu = pdu_begin(w, address), msg = unit_begin(w, LDP_HELLO);

	put_u32(w, 1);
	put_tlv_u32(w, TLV_HELLO_PARAMETERS, HOLD_SECONDS << 16 | HELLO_TARGETED | HELLO_REQUEST);
	put_tlv_u32(w, TLV_TRANSPORT_IPV4, address);
	put_tlv_u32(w, TLV_CONFIG_SEQUENCE, sequence);
	unit_end(w, msg);
	unit_end(w, pdu);
}

bool hello_get(struct reader datagram, struct hello *hello)
{
	u16 version = get_u16(&datagram);
	struct reader pdu = get_part(&datagram, get_u16(&datagram));
	struct reader value;
	struct message msg;

	hello->ldp_id = get_uint(&pdu, 6);
	if (version != LDP_VERSION || !get_message(&pdu, &msg) || msg.type != LDP_HELLO ||
	    !tlvs_fit(msg.tlvs))
		return false;
	value = tlv_find(msg.tlvs, TLV_TRANSPORT_IPV4);
	hello->transport = get_u32(&value);
	value = tlv_find(msg.tlvs, TLV_CONFIG_SEQUENCE);
	hello->sequence = get_u32(&value);
	value = tlv_find(msg.tlvs, TLV_HELLO_PARAMETERS);
	hello->hold = get_u16(&value);
	return get_u16(&value) & HELLO_TARGETED;
}

void discovery_heard(struct discovery *d, const struct hello *hello, u64 now)
{
	bool changed = hello->sequence != d->heard.sequence || hello->ldp_id != d->heard.ldp_id;
	bool returned = !d->heard_at || now - d->heard_at > SILENCE_MS;

	if (changed) {
		d->backoff = 0;
		d->backoff_until = 0;
	}
	if (changed || returned) {
		d->hello_soon = true;
		d->connect_soon = true;
		d->waiting_since = now;
	}
	d->heard = *hello;
	d->heard_at = now;
	d->adjacent_until = now + 1000ULL * MIN(hello->hold ?: HOLD_SECONDS, HOLD_SECONDS);
}

void discovery_hello_sent(struct discovery *d, u64 now)
{
	d->hello_sent_at = now;
	d->hello_soon = false;
}

void discovery_connect_started(struct discovery *d, u64 now)
{
	d->connect_started_at = now;
	d->connect_soon = false;
}

void discovery_lost(struct discovery *d, bool rejected, u64 now)
{
	d->backoff = rejected ? MIN(d->backoff * 2 ?: BACKOFF_FIRST_MS, BACKOFF_LAST_MS) : 0;
	d->backoff_until = now + d->backoff;
	d->heard_at = 0;
	d->hello_soon = true;
}

u64 discovery_hello_due(const struct discovery *d, bool connected)
{
	if (d->hello_soon)
		return d->hello_sent_at + SOON_MS;
	return d->hello_sent_at + (connected ? HELLO_CONNECTED_MS : RETRY_MS);
}

u64 discovery_connect_due(const struct discovery *d, bool connecting, u64 now)
{
	u64 wait = connecting ? TIMEOUT_MS : RETRY_MS;

	if (now >= d->adjacent_until)
		return NEVER;
	return MAX(d->connect_started_at + (d->connect_soon ? SOON_MS : wait), d->backoff_until);
}

bool discovery_stalled(struct discovery *d, u64 now)
{
	if (d->backoff || d->heard_at < d->waiting_since + TIMEOUT_MS)
		return false;
	d->waiting_since = now;
	return true;
}
