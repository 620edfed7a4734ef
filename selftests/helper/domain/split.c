// SPDX-License-Identifier: GPL-2.0
/*
 * Keepalives on the backup path, and the split that they reveal. Silence proves
 * nothing: a peer is a rival only while it says itself that it is cut off from us.
 */
#include <stdlib.h>

#include "domain/types.h"

#define KEEPALIVE_VERSION	1
#define KEEPALIVE_MAX		(11 + 4 * SLOTS + 2 * MCLAG_MAX_GROUPS)
#define SIDE_UNATTENDED		BIT(0)
#define THROUGH			0	/* between two group ids: and all that lie between */

struct keepalive {
	u64 rank;			/* the side's best */
	struct reader ids;
	struct reader groups;		/* that it forwards, ascending */
	u16 first, last;		/* the run in hand */
	bool unattended;		/* the side has such a PE, so it may be larger */
};

static bool parse(struct reader msg, struct keepalive *k)
{
	u8 version = get_u8(&msg);

	*k = (struct keepalive){};
	k->unattended = get_u8(&msg) & SIDE_UNATTENDED;
	k->rank = get_u64(&msg);
	k->ids = get_part(&msg, get_u8(&msg) * sizeof(u32));
	k->groups = msg;
	return version == KEEPALIVE_VERSION && !msg.bad && k->ids.left;
}

static bool next_run(struct keepalive *k)
{
	u16 previous = k->last;
	struct reader ahead;

	k->first = get_u16(&k->groups);
	k->last = k->first;
	ahead = k->groups;
	if (ahead.left && get_u16(&ahead) == THROUGH) {
		k->last = get_u16(&ahead);
		k->groups = ahead;
	}
	return !k->groups.bad && k->first > previous && k->last >= k->first;
}

/* Ask in ascending order. */
static bool forwards(struct keepalive *k, u32 group)
{
	while (k->last < group && k->groups.left)
		next_run(k);
	return k->first <= group && group <= k->last;
}

bool split_receive(struct domain *d, struct backup_peer *peer, struct reader msg)
{
	struct keepalive k;

	if (!peer->payload || peer->len != msg.left ||
	    memcmp(peer->payload, msg.pos, msg.left) != 0) {
		if (!parse(msg, &k))
			return false;
		while (k.groups.left)
			if (!next_run(&k))
				return false;
		if (!peer->payload)
			d->log("backup path to PE %u: alive", peer->id);
		free(peer->payload);
		peer->len = msg.left;
		peer->payload = zalloc(peer->len);
		get_bytes(&msg, peer->payload, peer->len);
		d->stale = true;
	}
	peer->heard = d->now;
	return true;
}

void split_expire(struct domain *d)
{
	for (u32 i = 0; i < d->n_backups; i++) {
		struct backup_peer *peer = &d->backups[i];
		int slot = pe_find(d, peer->id);
		u64 theirs = slot == NO_SLOT ? 0 : d->pes[slot].node.heartbeat;
		u64 pace = MAX(d->config.heartbeat, theirs);

		if (!peer->payload || !due(d, &d->next, peer->heard + BACKUP_MISSES * pace))
			continue;
		d->log("backup path to PE %u: silent", peer->id);
		free(peer->payload);
		peer->payload = NULL;
		d->stale = true;
	}
}

static u64 side_rank(const struct domain *d, const struct outlook *o)
{
	u64 best = UINT64_MAX;

	for (u32 slots = o->attended; slots;) {
		u64 rank = pe_rank(d, set_pop(&slots));

		best = MIN(best, rank);
	}
	return best;
}

static u32 slots_of(const struct domain *d, struct reader ids)
{
	u32 slots = 0;

	while (ids.left) {
		int slot = pe_find(d, get_u32(&ids));

		slots |= slot == NO_SLOT ? 0 : BIT(slot);
	}
	return slots;
}

static void mark_groups(struct domain *d, const struct outlook *o, struct keepalive *rivals,
			int n_rivals)
{
	u64 rank = side_rank(d, o);

	for (u32 i = 0; i < d->n_groups; i++) {
		enum rivalry rivalry = RIVAL_NONE;
		struct group *g = d->groups[i];

		for (struct keepalive *k = rivals; k < rivals + n_rivals; k++) {
			if (!forwards(k, g->id) || rivalry == RIVAL_OUTRANKS)
				continue;
			/* An unattended PE cannot be told to hold, so its side wins. */
			if (k->unattended || (o->side == o->attended && k->rank < rank))
				rivalry = RIVAL_OUTRANKS;
			else
				rivalry = RIVAL_FORWARDS;
		}
		if (rivalry != g->rivalry)
			group_touch(d, g);
		g->rivalry = rivalry;
	}
}

/* Returns the PEs on other sides. */
u32 split_update(struct domain *d, const struct outlook *o)
{
	struct keepalive rivals[ARRAY_SIZE(d->backups)];
	int n_rivals = 0;
	u32 others = 0;

	for (u32 i = 0; i < d->n_backups; i++) {
		struct backup_peer *peer = &d->backups[i];
		struct keepalive *k = &rivals[n_rivals];
		u32 side;

		peer->rival = false;
		if (!peer->payload || !parse(READER(peer->payload, peer->len), k))
			continue;
		side = slots_of(d, k->ids);
		/* Two sides that both end in unattended PEs may well be joined. */
		if ((side & o->side) || (k->unattended && o->side != o->attended))
			continue;
		peer->rival = true;
		others |= side;
		n_rivals++;
	}
	if (n_rivals || d->split)
		mark_groups(d, o, rivals, n_rivals);
	if (d->split != !!n_rivals)
		d->log(n_rivals ? "the domain is split" : "no other side of a split is heard");
	d->split = n_rivals;

	d->lease_rival = false;
	for (int l = 0; l < MAX_ICLS; l++) {
		int slot = pe_find(d, d->links[l].peer);

		d->lease_rival |= slot != NO_SLOT && (others & BIT(slot));
	}
	return others;
}

static void put_groups(const struct domain *d, struct writer *w)
{
	for (u32 i = 0; i < d->n_groups; i++) {
		u32 first = d->groups[i]->id;

		if (!d->groups[i]->side_forwards)
			continue;
		while (i + 1 < d->n_groups && d->groups[i + 1]->side_forwards &&
		       d->groups[i + 1]->id == d->groups[i]->id + 1)
			i++;
		put_u16(w, first);
		if (d->groups[i]->id > first + 1)
			put_u16(w, THROUGH);
		if (d->groups[i]->id > first)
			put_u16(w, d->groups[i]->id);
	}
}

static void rebuild_keepalive(struct domain *d)
{
	const struct outlook *o = &d->outlook;
	u8 payload[KEEPALIVE_MAX];
	struct writer w = WRITER(payload);

	put_u8(&w, KEEPALIVE_VERSION);
	put_u8(&w, o->side != o->attended ? SIDE_UNATTENDED : 0);
	put_u64(&w, side_rank(d, o));
	put_u8(&w, __builtin_popcount(o->side));
	for (u32 slots = o->side; slots;)
		put_u32(&w, d->pes[set_pop(&slots)].node.id);
	put_groups(d, &w);

	d->keepalive_stale = false;
	if (d->keepalive && w.len == d->keepalive_len && !memcmp(payload, d->keepalive, w.len))
		return;
	free(d->keepalive);
	d->keepalive = zalloc(w.len);
	memcpy(d->keepalive, payload, w.len);
	d->keepalive_len = w.len;
	d->keepalive_at = d->now;
}

void split_send(struct domain *d)
{
	if (!d->n_backups)
		return;
	if (d->keepalive_stale)
		rebuild_keepalive(d);
	if (d->now >= d->keepalive_at) {
		d->ops->backup_send(d->ctx, d->keepalive, d->keepalive_len);
		d->keepalive_at = d->now + heartbeats(d, 1);
	}
	d->next = MIN(d->next, d->keepalive_at);
}
