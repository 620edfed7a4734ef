// SPDX-License-Identifier: GPL-2.0
#include "ldp/datagram.h"

#define VERSION		1
#define HAS_MESSAGE	0x01
#define CONTEXT		READER("MCLB", 4)

void channel_init(struct channel *c, u32 own_id, u32 peer_id)
{
	*c = (struct channel){ .own_id = own_id, .peer_id = peer_id };
	random_fill(&c->epoch, sizeof(c->epoch));
	random_fill(&c->challenge, sizeof(c->challenge));
}

enum freshness channel_judge(struct channel *c, const struct datagram *d)
{
	bool known = d->epoch == c->peer_epoch;

	if (known && d->count <= c->peer_count)
		return REPLAYED;
	if (!known && d->echo != c->challenge)
		return UNPROVEN;
	c->peer_epoch = d->epoch;
	c->peer_count = d->count;
	c->peer_challenge = d->challenge;
	if (known)
		return FRESH;
	random_fill(&c->challenge, sizeof(c->challenge));
	return FRESH_EPOCH;
}

void datagram_put(struct writer *w, EVP_MAC_CTX *hmac, struct channel *c, u64 echo,
		  const struct reader *msg)
{
	put_u8(w, VERSION);
	put_u8(w, msg ? HAS_MESSAGE : 0);
	put_u32(w, c->own_id);
	put_u32(w, c->peer_id);
	put_u64(w, c->epoch);
	put_u64(w, ++c->count);
	put_u64(w, c->challenge);
	put_u64(w, echo);
	if (msg)
		put_bytes(w, msg->pos, msg->left);
	hmac_put(hmac, CONTEXT, READER(w->data, w->len), w);
}

bool datagram_get(struct reader wire, EVP_MAC_CTX *hmac, struct datagram *d)
{
	struct reader body;

	if (wire.left < DATAGRAM_HEADER + DIGEST_SIZE || wire.left > DATAGRAM_MAX)
		return false;
	body = get_part(&wire, wire.left - DIGEST_SIZE);
	if (!hmac_matches(hmac, CONTEXT, body, wire) || get_u8(&body) != VERSION)
		return false;
	d->has_msg = get_u8(&body) & HAS_MESSAGE;
	d->sender = get_u32(&body);
	d->receiver = get_u32(&body);
	d->epoch = get_u64(&body);
	d->count = get_u64(&body);
	d->challenge = get_u64(&body);
	d->echo = get_u64(&body);
	d->msg = body;
	return true;
}
