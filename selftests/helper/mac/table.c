// SPDX-License-Identifier: GPL-2.0
/* The addresses and their claims. An entry waits in each queue once at most,
 * so a slow peer costs no more memory than a quick one.
 */
#include <search.h>
#include <stdlib.h>

#include "mac/table.h"

struct visit {
	struct macs *m;
	mac_visitor *fn;
	int slot;
};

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
	for (int i = 0; i <= MAC_LOCAL; i++)
		evbuffer_free(m->queues[i]);
	tdestroy(m->tree, free);
	free(m);
}

static int compare_keys(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

struct mac *mac_find(struct macs *m, u64 key, bool make)
{
	struct mac **node = tfind(&key, &m->tree, compare_keys), *mac;

	if (node || !make)
		return node ? *node : NULL;
	mac = zalloc(sizeof(*mac));
	mac->key = key;
	must(tsearch(mac, &m->tree, compare_keys));
	m->count++;
	return mac;
}

struct mac *mac_admit(struct macs *m, u64 key, bool make)
{
	struct mac *mac = mac_find(m, key, make && macs_count(m) < MAX_MACS);

	m->overflowed |= make && !mac;
	return mac;
}

static void visit_mac(void *mac, void *ctx)
{
	struct visit *visit = ctx;

	visit->fn(visit->m, mac, visit->slot);
}

void macs_visit(struct macs *m, mac_visitor *visit, int slot)
{
	tree_visit(m->tree, visit_mac, &(struct visit){ m, visit, slot });
}

int mac_newest(const struct mac *mac, int except)
{
	u64 newest = 1;
	int found = -1;

	for (int slot = 0; slot <= MAC_LOCAL; slot++) {
		u64 rank = (u64)mac->claims[slot].stamp << 1 | !mac->claims[slot].stale;

		if (slot != except && mac->claims[slot].stamp && rank >= newest) {
			newest = rank;
			found = slot;
		}
	}
	return found;
}

void mac_enqueue(struct macs *m, struct mac *mac, int slot)
{
	if (mac->queued & 1 << slot)
		return;
	mac->queued |= 1 << slot;
	if (evbuffer_add(m->queues[slot], &mac, sizeof(struct mac *)))
		must(NULL);
}

size_t macs_queued(const struct macs *m, int slot)
{
	return evbuffer_get_length(m->queues[slot]) / sizeof(struct mac *);
}

struct mac *mac_dequeue(struct macs *m, int slot)
{
	struct mac *mac = NULL;

	if (evbuffer_remove(m->queues[slot], &mac, sizeof(struct mac *)) > 0)
		mac->queued &= ~(1 << slot);
	return mac;
}

void mac_release(struct macs *m, struct mac *mac)
{
	if (mac->queued || mac->kind != FDB_ABSENT || mac_newest(mac, -1) >= 0)
		return;
	tdelete(mac, &m->tree, compare_keys);
	free(mac);
	m->count--;
}

void mac_set_claim(struct macs *m, struct mac *mac, int slot, struct claim claim)
{
	bool same = claim.stamp == mac->claims[slot].stamp &&
		    claim.group == mac->claims[slot].group &&
		    claim.origin == mac->claims[slot].origin;
	struct mac before = *mac;

	mac->claims[slot] = claim;
	mac_enqueue(m, mac, MAC_LOCAL);
	for (int to = 0; to < MAX_ICLS && !same; to++)
		if (m->peers[to].state == MAC_LINK_OPEN &&
		    (mac_newest(&before, to) == slot || mac_newest(mac, to) == slot))
			mac_enqueue(m, mac, to);
}

u32 macs_count(const struct macs *m)
{
	return m->count - m->n_private;
}

bool macs_overflowed(const struct macs *m)
{
	return m->overflowed;
}

static void list_mac(void *key, void *list)
{
	const struct mac *mac = key;
	int slot = mac_newest(mac, -1);

	if (slot >= 0)
		evbuffer_add(list, &(struct mac_info){
			.key = mac->key,
			.origin = mac->claims[slot].origin,
			.group = mac->claims[slot].group,
			.port = mac->port,
			.heard_here = mac->claims[MAC_LOCAL].stamp > 0,
			.stale = mac->claims[slot].stale,
		}, sizeof(struct mac_info));
}

void macs_list(const struct macs *m, struct evbuffer *list)
{
	tree_visit(m->tree, list_mac, list);
}
