// SPDX-License-Identifier: GPL-2.0
/* The peers' side. A message is a type, and for SYNC_CLAIMS any number of
 *
 *	VLAN:2  address:6  group:2  origin:4  stamp:6 (0 withdraws)
 */
#include "mac/table.h"

#define RECORD_LEN		20
#define STAMP_LEN		6
#define VID_MAX			4094
#define MULTICAST_BIT		0x010000000000ULL
#define MESSAGES_PER_RUN	8

enum sync_type {
	SYNC_CLAIMS = 1,
	SYNC_BEGIN,	/* the whole table follows */
	SYNC_END,	/* what it lacked is withdrawn */
	SYNC_REQUEST,	/* begin again */
};

static void send_type(struct macs *m, int slot, u8 type)
{
	m->ops->send(m->ctx, slot, &type, sizeof(type));
}

static void make_stale(struct macs *m, struct mac *mac, int slot)
{
	mac->claims[slot].stale = true;
}

static void drop_stale(struct macs *m, struct mac *mac, int slot)
{
	if (mac->claims[slot].stamp && mac->claims[slot].stale)
		mac_set_claim(m, mac, slot, (struct claim){});
}

static void drop_single_homed(struct macs *m, struct mac *mac, int slot)
{
	if (!mac->claims[slot].group)
		drop_stale(m, mac, slot);
}

static void enqueue_claimed(struct macs *m, struct mac *mac, int slot)
{
	if (mac_newest(mac, slot) >= 0)
		mac_enqueue(m, mac, slot);
}

static void begin_sending(struct macs *m, int slot)
{
	send_type(m, slot, SYNC_BEGIN);
	macs_visit(m, enqueue_claimed, slot);
	m->peers[slot].backlog = macs_queued(m, slot);
	m->peers[slot].sending = true;
}

void macs_link(struct macs *m, int slot, enum mac_link state, u64 linger_until)
{
	struct mac_peer *peer = &m->peers[slot];
	struct mac *mac;

	if (state == peer->state || !m->dumped)
		return;
	if (peer->state == MAC_LINK_OPEN) {
		/* If a new session follows, the peer begins unasked. */
		peer->missed = state == MAC_LINK_CUT;
		peer->listening = false;
		peer->writing = false;
		peer->sending = false;
		macs_visit(m, make_stale, slot);
		while ((mac = mac_dequeue(m, slot)))
			mac_release(m, mac);
	}

	peer->state = state;
	peer->linger_until = state == MAC_LINK_CUT ? linger_until : 0;
	if (state == MAC_LINK_CUT)
		macs_visit(m, drop_single_homed, slot);
	if (state == MAC_LINK_OPEN) {
		if (peer->missed)
			send_type(m, slot, SYNC_REQUEST);
		begin_sending(m, slot);
	}
}

static bool get_record(struct reader *r, u64 *key, struct claim *claim)
{
	u64 stamp;

	*key = get_u64(r);
	*claim = (struct claim){ .group = get_u16(r) };
	claim->origin = get_u32(r);
	stamp = get_uint(r, STAMP_LEN);
	claim->stamp = stamp;
	return !r->bad && MAC_VID(*key) <= VID_MAX && !(*key & MULTICAST_BIT) && *key << 16 &&
	       stamp <= STAMP_MAX;
}

static bool is_well_formed(u8 type, struct reader body)
{
	struct claim claim;
	u64 key;

	while (type == SYNC_CLAIMS && body.left)
		if (!get_record(&body, &key, &claim))
			return false;
	return type >= SYNC_CLAIMS && type <= SYNC_REQUEST && !body.left;
}

static void take_claims(struct macs *m, int slot, struct reader body)
{
	struct claim claim;
	u64 key;

	while (body.left && get_record(&body, &key, &claim)) {
		struct mac *mac = mac_admit(m, key, claim.stamp);

		if (mac)
			mac_set_claim(m, mac, slot, claim);
	}
}

bool macs_receive(struct macs *m, int slot, struct reader msg)
{
	struct mac_peer *peer = &m->peers[slot];
	u8 type = get_u8(&msg);

	if (!is_well_formed(type, msg))
		return false;
	if (peer->state != MAC_LINK_OPEN) {
		peer->missed = true;
	} else if (type == SYNC_REQUEST) {
		begin_sending(m, slot);
	} else if (type == SYNC_BEGIN) {
		peer->listening = true;
		peer->missed = false;
		macs_visit(m, make_stale, slot);
	} else if (peer->listening && type == SYNC_END) {
		macs_visit(m, drop_stale, slot);
		peer->writing = true;
		peer->written_at = m->written + macs_queued(m, MAC_LOCAL);
	} else if (peer->listening) {
		take_claims(m, slot, msg);
	}
	return true;
}

/* False if there was nothing to say. */
static bool send_claims(struct macs *m, int slot)
{
	struct mac_peer *peer = &m->peers[slot];
	u8 buffer[MSG_MAX];
	struct writer w = WRITER(buffer);
	struct mac *mac;

	put_u8(&w, SYNC_CLAIMS);
	while (w.len + RECORD_LEN <= w.size && (mac = mac_dequeue(m, slot))) {
		int newest = mac_newest(mac, slot);
		struct claim claim = newest < 0 ? (struct claim){} : mac->claims[newest];

		put_u64(&w, mac->key);
		put_u16(&w, claim.group);
		put_u32(&w, claim.origin);
		put_uint(&w, claim.stamp, STAMP_LEN);
		mac_release(m, mac);
		peer->backlog -= peer->backlog > 0;
	}
	if (w.len > 1)
		m->ops->send(m->ctx, slot, w.data, w.len);
	if (peer->sending && !peer->backlog) {
		peer->sending = false;
		send_type(m, slot, SYNC_END);
	}
	return w.len > 1;
}

/* Held members wait for this. Any sooner, and the bridge would flood the CE's frames. */
static void announce_written(struct macs *m, int slot)
{
	struct mac_peer *peer = &m->peers[slot];

	if (!peer->writing || m->written < peer->written_at)
		return;
	peer->writing = false;
	m->ops->synced(m->ctx, slot);
}

/* Not at the first free entry: each try costs a whole table. */
static void recover_from_overflow(struct macs *m)
{
	if (!m->overflowed || macs_count(m) > MAX_MACS - MAX_MACS / 8)
		return;
	m->overflowed = false;
	m->ops->dump(m->ctx);
	for (int slot = 0; slot < MAX_ICLS; slot++)
		if (m->peers[slot].state == MAC_LINK_OPEN)
			send_type(m, slot, SYNC_REQUEST);
}

bool macs_run(struct macs *m, u64 now)
{
	bool more;

	if (!m->dumped)
		return false;
	for (int slot = 0; slot < MAX_ICLS; slot++) {
		if (m->peers[slot].linger_until && now >= m->peers[slot].linger_until) {
			m->peers[slot].linger_until = 0;
			macs_visit(m, drop_stale, slot);
		}
	}

	more = macs_write(m);
	recover_from_overflow(m);
	for (int slot = 0; slot < MAX_ICLS; slot++) {
		int sent = 0;

		announce_written(m, slot);
		while (m->peers[slot].state == MAC_LINK_OPEN && sent < MESSAGES_PER_RUN &&
		       m->ops->has_room(m->ctx, slot) && send_claims(m, slot))
			sent++;
		more |= sent == MESSAGES_PER_RUN;
	}
	return more;
}
