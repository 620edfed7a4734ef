// SPDX-License-Identifier: GPL-2.0
/*
 * Keepalives on the backup path, and the split brain that they reveal. Silence
 * proves nothing: a split exists only while a peer itself lists a partition that
 * has none of our PEs.
 */
#include "domain/domain.h"

constexpr u8 KEEPALIVE_VERSION = 1;
constexpr u8 HAS_UNCONNECTED = BIT(0);
enum { THROUGH };	/* in place of a group id: all those between the last and the next */

/* The header, the PEs, and at worst two octets for each group. */
static_assert(11 + 4 * SLOTS + 2 * MCLAG_MAX_GROUPS <= BACKUP_MAX);

/* A partition, as a keepalive describes it. */
struct partition {
	u64 rank;			/* its best */
	struct reader ids;
	struct reader groups;		/* that it forwards, ascending */
	u16 first, last;		/* the current run of them */
	bool unconnected;		/* it has a PE with no session, so it may be larger */
};

static bool parse(struct reader msg, struct partition *p)
{
	u8 version = get_u8(&msg);

	*p = (struct partition){};
	p->unconnected = get_u8(&msg) & HAS_UNCONNECTED;
	p->rank = get_u64(&msg);
	p->ids = get_part(&msg, get_u8(&msg) * sizeof(u32));
	p->groups = msg;
	return version == KEEPALIVE_VERSION && !msg.bad && p->ids.left;
}

static bool next_run(struct partition *p)
{
	u16 previous = p->last;
	struct reader ahead;

	p->first = get_u16(&p->groups);
	p->last = p->first;
	ahead = p->groups;
	if (ahead.left && get_u16(&ahead) == THROUGH) {
		p->last = get_u16(&ahead);
		p->groups = ahead;
	}
	return !p->groups.bad && p->first > previous && p->last >= p->first;
}

/* Ask in ascending order. */
static bool forwards(struct partition *p, u32 group)
{
	while (p->last < group && p->groups.left)
		next_run(p);
	return p->first <= group && group <= p->last;
}

bool split_receive(struct domain *d, struct peer *peer, struct reader msg)
{
	struct keepalive *last = &peer->keepalive;
	struct partition p;

	if (!last->payload || last->len != msg.left ||
	    memcmp(last->payload, msg.pos, msg.left) != 0) {
		if (!parse(msg, &p))
			return false;
		while (p.groups.left)
			if (!next_run(&p))
				return false;
		if (!last->payload)
			log_event("backup path to PE %u: alive", peer->config.id);
		free(last->payload);
		last->len = msg.left;
		last->payload = memcpy(zalloc(msg.left), msg.pos, msg.left);
		d->stale = true;
	}
	last->heard = d->now;
	return true;
}

void split_expire(struct domain *d)
{
	for_each_peer(peer, d) {
		struct keepalive *last = &peer->keepalive;
		int slot = pe_find(d, peer->config.id);
		u64 theirs = slot == NO_SLOT ? 0 : d->pes[slot].node.heartbeat;
		u64 interval = MAX(d->config.heartbeat, theirs);

		if (!last->payload || !due(d, &d->next, last->heard + BACKUP_MISSES * interval))
			continue;
		log_event("backup path to PE %u: silent", peer->config.id);
		free(last->payload);
		last->payload = nullptr;
		d->stale = true;
	}
}

static u64 partition_rank(const struct domain *d, const struct topology *t)
{
	u64 best = UINT64_MAX;

	for_each_bit(slot, t->connected)
		best = MIN(best, pe_rank(d, slot));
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

/* A PE with no session cannot be told to hold, so a partition that has one wins. */
static bool other_wins(const struct domain *d, const struct topology *t, const struct partition *p)
{
	return p->unconnected || (t->partition == t->connected && p->rank < partition_rank(d, t));
}

static void mark_groups(struct domain *d, const struct topology *t, struct partition *others,
			int count)
{
	for_each_group(g, d) {
		enum split_role role = SPLIT_NONE;

		for (struct partition *p = others; p < others + count; p++)
			if (forwards(p, g->id) && role != SPLIT_OTHER_WINS)
				role = other_wins(d, t, p) ? SPLIT_OTHER_WINS :
							     SPLIT_OTHER_FORWARDS;
		if (role != g->split)
			group_touch(d, g);
		g->split = role;
	}
}

/* Returns the PEs in other partitions. */
u32 split_update(struct domain *d, struct topology *t)
{
	struct partition others[MAX_PES];
	u32 cut_off = 0;
	int count = 0;

	for_each_peer(peer, d) {
		struct keepalive *last = &peer->keepalive;
		struct partition *p = &others[count];
		u32 theirs;

		last->split = false;
		if (!last->payload || !parse(READER(last->payload, last->len), p))
			continue;
		theirs = slots_of(d, p->ids);
		/* The two ends of an ICL do not see it return at the same moment. */
		t->joining |= theirs & BIT(SELF) ? theirs & ~t->partition : 0;
		/* If both end in PEs with no session, they may be joined through those. */
		if ((theirs & t->partition) || (p->unconnected && t->partition != t->connected))
			continue;
		last->split = true;
		cut_off |= theirs;
		count++;
	}
	if (count || d->split)
		mark_groups(d, t, others, count);
	if (d->split != !!count)
		log_event(count ? "the domain is split" : "no other side of a split is heard");
	if (d->split && !count)
		d->partition_changed_at = d->now;
	d->split = count;

	d->split_neighbour = false;
	for_each_bit(slot, cut_off)
		d->split_neighbour |= link_find(d, d->pes[slot].node.id) != NO_LINK;
	return cut_off;
}

static void put_run(struct writer *w, u32 first, u32 last)
{
	if (first)
		put_u16(w, first);
	if (last > first + 1)
		put_u16(w, THROUGH);
	if (last > first)
		put_u16(w, last);
}

static void put_groups(const struct domain *d, struct writer *w)
{
	u32 first = 0, last = 0;

	for_each_group(g, d) {
		if (!g->partition_forwards)
			continue;
		if (!first || g->id != last + 1) {
			put_run(w, first, last);
			first = g->id;
		}
		last = g->id;
	}
	put_run(w, first, last);
}

static void rebuild_keepalive(struct domain *d)
{
	const struct topology *t = &d->topo;
	u8 payload[BACKUP_MAX];
	struct writer w = WRITER(payload);

	put_u8(&w, KEEPALIVE_VERSION);
	put_u8(&w, t->partition != t->connected ? HAS_UNCONNECTED : 0);
	put_u64(&w, partition_rank(d, t));
	put_u8(&w, __builtin_popcount(t->partition));
	for_each_bit(slot, t->partition)
		put_u32(&w, d->pes[slot].node.id);
	put_groups(d, &w);

	d->keepalive_stale = false;
	if (w.len == d->keepalive_len && !memcmp(payload, d->keepalive, w.len))
		return;
	memcpy(d->keepalive, payload, w.len);
	d->keepalive_len = w.len;
	d->keepalive_at = d->now;
}

/* Every heartbeat interval, and at once after a change. */
void split_send(struct domain *d)
{
	bool wanted = false;

	for_each_peer(peer, d)
		wanted |= peer->config.backup_address.s_addr != 0;
	if (!wanted)
		return;
	if (d->keepalive_stale)
		rebuild_keepalive(d);
	if (d->now >= d->keepalive_at) {
		iccp_send_keepalive(d->iccp, d->keepalive, d->keepalive_len);
		d->keepalive_at = d->now + heartbeats(d, 1);
	}
	d->next = MIN(d->next, d->keepalive_at);
}
