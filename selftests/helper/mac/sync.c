// SPDX-License-Identifier: GPL-2.0
/* The peers' side. A message is a type, the sender's clock in 6 octets, and for
 * SYNC_CLAIMS any number of
 *
 *	VLAN:2  address:6  group:2  origin:4  kind:1  stamp:6 (0 withdraws)
 */
#include "mac/table.h"

constexpr int RECORD_LEN = 21;
constexpr int STAMP_LEN = 6;
constexpr u8 KIND_FABRIC = 0x80;
constexpr int VID_MAX = 4094;
constexpr u64 MULTICAST_BIT = 0x010000000000;
constexpr int MESSAGES_PER_RUN = 8;

static_assert(STAMP_LEN + sizeof(u64) + sizeof(u16) + sizeof(u32) + sizeof(u8) == RECORD_LEN);

enum sync_type : u8 {
	SYNC_CLAIMS = 1,
	SYNC_BEGIN,	/* the whole table follows */
	SYNC_END,	/* what it lacked is withdrawn */
	SYNC_REQUEST,	/* begin again */
	SYNC_PING,	/* say something */
};

static void put_header(struct macs *m, struct writer *w, enum sync_type type)
{
	put_u8(w, type);
	put_uint(w, macs_clock(m), STAMP_LEN);
}

static void send_type(struct macs *m, int icl, enum sync_type type)
{
	u8 buffer[sizeof(type) + STAMP_LEN];
	struct writer w = WRITER(buffer);

	put_header(m, &w, type);
	m->ops->send(m->ctx, icl, w.data, w.len);
}

static void make_stale(struct macs *m, int icl)
{
	for_each_mac(mac, m) {
		struct claim *claim = &mac->claims[icl];

		claim->stale = true;
		if (claim->group && m->ops->is_dead(m->ctx, claim->group))
			mac_enqueue(m, mac, MAC_LOCAL);
	}
}

static void drop_stale(struct macs *m, int icl, bool keep_groups)
{
	for_each_mac(mac, m) {
		const struct claim *claim = &mac->claims[icl];

		if (claim->stamp && claim->stale && !(claim->group && keep_groups))
			mac_set_claim(m, mac, icl, (struct claim){});
	}
}

static void begin_sending(struct macs *m, int icl)
{
	send_type(m, icl, SYNC_BEGIN);
	for_each_mac(mac, m)
		if (mac_newest(mac, icl) >= 0)
			mac_enqueue(m, mac, icl);
	m->peers[icl].backlog = macs_queued(m, icl);
	m->peers[icl].sending = true;
}

void macs_link(struct macs *m, int icl, enum mac_link state, u64 linger_until)
{
	struct mac_peer *peer = &m->peers[icl];
	struct mac *mac;

	if (state == peer->state || !m->dumped)
		return;
	if (peer->state == MAC_LINK_OPEN) {
		/* If a new session follows, the peer begins unasked. */
		peer->missed = state == MAC_LINK_CUT;
		peer->listening = false;
		peer->writing = false;
		peer->sending = false;
		make_stale(m, icl);
		while ((mac = mac_dequeue(m, icl)))
			mac_release(m, mac);
	}

	peer->state = state;
	peer->linger_until = state == MAC_LINK_CUT ? linger_until : 0;
	if (state == MAC_LINK_CUT || (state == MAC_LINK_QUIET && peer->turned))
		drop_stale(m, icl, true);
	if (state == MAC_LINK_OPEN) {
		if (peer->missed)
			send_type(m, icl, SYNC_REQUEST);
		begin_sending(m, icl);
	}
}

/* A peer that answers has followed the turn. One that does not may have stalled before it. */
void macs_tree_turned(struct macs *m)
{
	for (int icl = 0; icl < MAX_ICLS; icl++) {
		m->peers[icl].turned = true;
		if (m->peers[icl].state == MAC_LINK_QUIET)
			drop_stale(m, icl, true);
		if (m->peers[icl].state == MAC_LINK_OPEN)
			send_type(m, icl, SYNC_PING);
	}
}

static bool get_record(struct reader *r, u64 *key, struct claim *claim)
{
	u64 stamp;
	u8 kind;

	*key = get_u64(r);
	*claim = (struct claim){ .group = get_u16(r) };
	claim->origin = get_u32(r);
	kind = get_u8(r);
	stamp = get_uint(r, STAMP_LEN);
	claim->fabric = !!(kind & KIND_FABRIC);
	kind &= ~KIND_FABRIC;
	claim->kind = kind;
	claim->stamp = stamp;
	return !r->bad && MAC_VID(*key) <= VID_MAX && !(*key & MULTICAST_BIT) && *key << 16 &&
	       kind <= CLAIM_STICKY && stamp <= STAMP_MAX;
}

static bool is_well_formed(u8 type, struct reader body)
{
	struct claim claim;
	u64 key;

	while (type == SYNC_CLAIMS && body.left)
		if (!get_record(&body, &key, &claim))
			return false;
	return type >= SYNC_CLAIMS && type <= SYNC_PING && !body.left;
}

static void take_claims(struct macs *m, int icl, struct reader body)
{
	struct claim claim;
	u64 key;

	while (body.left && get_record(&body, &key, &claim)) {
		struct mac *mac = mac_admit(m, key, claim.stamp);

		if (mac)
			mac_set_claim(m, mac, icl, claim);
	}
}

bool macs_receive(struct macs *m, int icl, struct reader msg)
{
	struct mac_peer *peer = &m->peers[icl];
	u8 type = get_u8(&msg);
	u64 clock = get_uint(&msg, STAMP_LEN);

	if (msg.bad || clock > STAMP_MAX || !is_well_formed(type, msg))
		return false;
	macs_follow_clock(m, clock);
	peer->turned = false;
	if (peer->state != MAC_LINK_OPEN) {
		peer->missed = true;
	} else if (type == SYNC_REQUEST) {
		begin_sending(m, icl);
	} else if (type == SYNC_PING) {
		peer->tell_clock = true;
	} else if (type == SYNC_BEGIN) {
		peer->listening = true;
		peer->missed = false;
		make_stale(m, icl);
	} else if (peer->listening && type == SYNC_END) {
		drop_stale(m, icl, false);
		peer->writing = true;
		peer->written_at = m->written + macs_queued(m, MAC_LOCAL);
	} else if (peer->listening) {
		take_claims(m, icl, msg);
	}
	return true;
}

/* False if there was nothing to say. */
static bool send_claims(struct macs *m, int icl)
{
	struct mac_peer *peer = &m->peers[icl];
	u8 buffer[MAC_MSG_MAX];
	struct writer w = WRITER(buffer);
	bool has_news = peer->tell_clock || macs_queued(m, icl);
	struct mac *mac;

	peer->tell_clock = false;
	put_header(m, &w, SYNC_CLAIMS);
	while (w.len + RECORD_LEN <= w.size && (mac = mac_dequeue(m, icl))) {
		int newest = mac_newest(mac, icl);
		struct claim claim = newest < 0 ? (struct claim){} : mac->claims[newest];

		put_u64(&w, mac->key);
		put_u16(&w, claim.group);
		put_u32(&w, claim.origin);
		put_u8(&w, claim.kind | (claim.fabric ? KIND_FABRIC : 0));
		put_uint(&w, claim.stamp, STAMP_LEN);
		mac_release(m, mac);
		peer->backlog -= peer->backlog > 0;
	}
	if (has_news)
		m->ops->send(m->ctx, icl, w.data, w.len);
	if (peer->sending && !peer->backlog) {
		peer->sending = false;
		send_type(m, icl, SYNC_END);
	}
	return has_news;
}

/* Held members wait for this. Released any sooner, they would have the CE's frames flooded. */
static void announce_written(struct macs *m, int icl)
{
	struct mac_peer *peer = &m->peers[icl];

	if (!peer->writing || m->written < peer->written_at)
		return;
	peer->writing = false;
	m->ops->synced(m->ctx, icl);
}

/* Waits until there is plenty of room, because each try transfers whole tables. */
static void recover_from_overflow(struct macs *m)
{
	if (!m->overflowed || macs_count(m) > MAX_MACS - MAX_MACS / 8)
		return;
	m->overflowed = false;
	m->ops->dump(m->ctx);
	for (int icl = 0; icl < MAX_ICLS; icl++)
		if (m->peers[icl].state == MAC_LINK_OPEN)
			send_type(m, icl, SYNC_REQUEST);
}

bool macs_run(struct macs *m)
{
	u64 now = m->ops->now(m->ctx);
	bool more;

	if (!m->dumped)
		return false;
	for (int icl = 0; icl < MAX_ICLS; icl++) {
		if (m->peers[icl].linger_until && now >= m->peers[icl].linger_until) {
			m->peers[icl].linger_until = 0;
			drop_stale(m, icl, false);
		}
	}

	more = macs_write(m);
	recover_from_overflow(m);
	for (int icl = 0; icl < MAX_ICLS; icl++) {
		int sent = 0;

		announce_written(m, icl);
		while (m->peers[icl].state == MAC_LINK_OPEN && sent < MESSAGES_PER_RUN &&
		       m->ops->has_room(m->ctx, icl) && send_claims(m, icl))
			sent++;
		more |= sent == MESSAGES_PER_RUN;
	}
	return more;
}
