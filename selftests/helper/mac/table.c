// SPDX-License-Identifier: GPL-2.0
/* The addresses and their claims. An entry waits in each queue once at most,
 * so a slow peer costs no more memory than a quick one.
 */
#include "mac/table.h"

static int compare_macs(const struct mac *a, const struct mac *b)
{
	return COMPARE(a->key, b->key);
}

RB_GENERATE(mac_tree, mac, entry, compare_macs)

struct macs *macs_new(const struct mac_ops *ops, void *ctx, u32 own_id)
{
	struct macs *m = zalloc(sizeof(*m));

	*m = (struct macs){ .ops = ops, .ctx = ctx, .own_id = own_id };
	for (int i = 0; i <= MAC_LOCAL; i++)
		m->queues[i] = must(evbuffer_new());
	return m;
}

void macs_free(struct macs *m)
{
	struct mac *mac;

	for (int i = 0; i <= MAC_LOCAL; i++)
		evbuffer_free(m->queues[i]);
	while ((mac = RB_ROOT(&m->tree)))
		free(RB_REMOVE(mac_tree, &m->tree, mac));
	free(m->gateways);
	free(m);
}

struct mac *mac_find(struct macs *m, u64 key, bool make)
{
	struct mac *mac = RB_FIND(mac_tree, &m->tree, &(struct mac){ .key = key });

	if (mac || !make)
		return mac;
	mac = zalloc(sizeof(*mac));
	mac->key = key;
	RB_INSERT(mac_tree, &m->tree, mac);
	m->count++;
	return mac;
}

struct mac *mac_admit(struct macs *m, u64 key, bool make)
{
	struct mac *mac = mac_find(m, key, make && macs_count(m) < MAX_MACS);

	m->overflowed |= make && !mac;
	return mac;
}

/* Every PE must break a tie in the same way, or two would each keep their own claim. */
static bool is_older(const struct claim *a, const struct claim *b)
{
	return (COMPARE((u64)a->stamp, (u64)b->stamp) ?: COMPARE(a->origin, b->origin) ?:
		b->stale - a->stale) < 0;
}

bool claims_share_group(const struct claim *a, const struct claim *b)
{
	return (a->group && a->group == b->group) || (a->fabric && b->fabric);
}

int mac_newest(const struct mac *mac, int except)
{
	const struct claim *claims = mac->claims;
	int learned = -1, set = -1;

	for (int icl = 0; icl <= MAC_LOCAL; icl++) {
		int *best = claims[icl].kind == CLAIM_DYNAMIC ? &learned : &set;

		if (icl != except && claims[icl].stamp &&
		    (*best < 0 || !is_older(&claims[icl], &claims[*best])))
			*best = icl;
	}
	if (learned < 0 || set < 0)
		return MAX(learned, set);

	/* A frame overrules the operator only by moving an entry that is not sticky. */
	if (claims[set].kind == CLAIM_STICKY || claims_share_group(&claims[set], &claims[learned]))
		return set;
	return is_older(&claims[set], &claims[learned]) ? learned : set;
}

void mac_enqueue(struct macs *m, struct mac *mac, int icl)
{
	if (mac->queued & 1 << icl)
		return;
	mac->queued |= 1 << icl;
	if (evbuffer_add(m->queues[icl], &mac, sizeof(struct mac *)))
		must(nullptr);
}

size_t macs_queued(const struct macs *m, int icl)
{
	return evbuffer_get_length(m->queues[icl]) / sizeof(struct mac *);
}

struct mac *mac_dequeue(struct macs *m, int icl)
{
	struct mac *mac = nullptr;

	if (evbuffer_remove(m->queues[icl], &mac, sizeof(struct mac *)) > 0)
		mac->queued &= ~(1 << icl);
	return mac;
}

void mac_release(struct macs *m, struct mac *mac)
{
	if (mac->queued || mac->gateway || mac->kind != FDB_ABSENT || mac_newest(mac, -1) >= 0)
		return;
	RB_REMOVE(mac_tree, &m->tree, mac);
	free(mac);
	m->count--;
}

void mac_set_claim(struct macs *m, struct mac *mac, int icl, struct claim claim)
{
	const struct claim *old = &mac->claims[icl];
	bool same = claim.stamp == old->stamp && claim.kind == old->kind &&
		    claim.group == old->group && claim.origin == old->origin;
	struct mac before = *mac;

	mac->claims[icl] = claim;
	mac_enqueue(m, mac, MAC_LOCAL);
	for (int to = 0; to < MAX_ICLS && !same; to++) {
		int newest;

		if (m->peers[to].state != MAC_LINK_OPEN)
			continue;
		newest = mac_newest(mac, to);
		if (newest == icl || newest != mac_newest(&before, to))
			mac_enqueue(m, mac, to);
	}
}

int macs_port_of(struct macs *m, u64 key)
{
	const struct mac *mac = mac_find(m, key, false);

	return mac ? mac->port : 0;
}

u32 macs_count(const struct macs *m)
{
	return m->count - m->n_private;
}

bool macs_overflowed(const struct macs *m)
{
	return m->overflowed;
}

bool macs_next(struct macs *m, struct mac_info *info)
{
	struct mac *mac = RB_NFIND(mac_tree, &m->tree, &(struct mac){ .key = info->key + 1 });

	for (; mac; mac = RB_NEXT(mac_tree, &m->tree, mac)) {
		int icl = mac_newest(mac, -1);

		if (icl < 0)
			continue;
		*info = (struct mac_info){
			.key = mac->key,
			.origin = mac->claims[icl].origin,
			.group = mac->claims[icl].group,
			.port = mac->port,
			.heard_here = mac->claims[MAC_LOCAL].stamp > 0,
			.stale = mac->claims[icl].stale,
		};
		return true;
	}
	return false;
}
