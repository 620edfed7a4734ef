// SPDX-License-Identifier: GPL-2.0
/* Who is joined to whom. */
#include <linux/string.h>

#include "topology.h"

/* The slot of the PE that @near leads to, if that agrees that it is alive; else -1. */
int mclag_far_end(const struct mclag_topology *t, unsigned int slot,
		  const struct mclag_pe_link *near, const struct mclag_pe_link **far)
{
	unsigned int other, i;

	mclag_for_each_slot(other, t->heard) {
		if (other == slot || t->pes[other].nonce != near->nonce)
			continue;
		for (i = 0; i < MCLAG_MAX_PATHS; i++) {
			*far = &t->pes[other].links[i];
			if ((*far)->nonce == t->pes[slot].nonce)
				return (int)other;
		}
	}
	*far = NULL;
	return -1;
}

int mclag_pe_heard_index(const struct mclag_pe *pe, u32 id)
{
	int i;

	for (i = 0; i < MCLAG_MAX_PES; i++)
		if (pe->heard[i] == id)
			return i;
	return -1;
}

static void find_neighbours(const struct mclag_topology *t, unsigned long *neighbours)
{
	const struct mclag_pe_link *far;
	unsigned int slot, i;

	mclag_for_each_slot(slot, t->heard) {
		neighbours[slot] = 0;
		for (i = 0; i < MCLAG_MAX_PATHS; i++) {
			int other = mclag_far_end(t, slot, &t->pes[slot].links[i], &far);

			if (other >= 0)
				neighbours[slot] |= BIT(other);
		}
	}
}

/* Those of @among that the first of them is joined to. */
static unsigned long component(const unsigned long *neighbours, unsigned long among)
{
	unsigned long found = among & -among, before;
	unsigned int slot;

	do {
		before = found;
		mclag_for_each_slot(slot, before)
			found |= neighbours[slot] & among;
	} while (found != before);
	return found;
}

static u32 digest_of(const struct mclag_topology *t, unsigned long set)
{
	unsigned int slot;
	u32 digest = 0;

	mclag_for_each_slot(slot, set)
		digest += mclag_mix(t->pes[slot].nonce, 0);
	return digest;
}

/* Silence proves nothing, so a partition counts only once its PEs name it themselves.
 * The last advert of a PE that has died never does.
 */
static bool is_confirmed(const struct mclag_topology *t, unsigned long partition)
{
	u32 digest = digest_of(t, partition);
	unsigned int slot;

	mclag_for_each_slot(slot, partition)
		if (t->pes[slot].partition != digest)
			return false;
	return true;
}

static void list_heard(struct mclag_topology *t)
{
	struct mclag_pe *self = &t->pes[MCLAG_SELF];
	unsigned int slot, count = 0;

	memset(self->heard, 0, sizeof(self->heard));
	self->by_backup = 0;
	mclag_for_each_slot(slot, t->heard) {
		if (slot == MCLAG_SELF || count == MCLAG_MAX_PES)
			continue;
		if (t->by_backup & BIT(slot))
			self->by_backup |= BIT(count);
		self->heard[count++] = t->pes[slot].id;
	}
}

/* @links are this PE's own, as they are now. */
void mclag_topology_update(struct mclag_topology *t, const struct mclag_pe_link *links)
{
	struct mclag_pe *self = &t->pes[MCLAG_SELF];
	unsigned long neighbours[MCLAG_SLOTS], rest;
	unsigned int count = 0;

	if (memcmp(self->links, links, sizeof(self->links)) != 0)
		self->links_version++;
	memcpy(self->links, links, sizeof(self->links));
	self->legs = 0;
	self->working = 0;
	list_heard(t);

	find_neighbours(t, neighbours);
	t->partition = component(neighbours, t->heard);
	self->partition = digest_of(t, t->partition);
	t->unsure = 0;
	t->decided = true;
	for (rest = t->heard; rest; rest &= ~t->ranking[count++]) {
		unsigned long partition = component(neighbours, rest);

		t->ranking[count] = partition;
		if (partition == t->heard || is_confirmed(t, partition))
			continue;
		t->unsure |= partition & ~t->partition;
		t->decided = false;
	}
	t->ranking[count] = 0;
}

static bool is_heard_of(const struct mclag_topology *t, u32 id)
{
	unsigned long sure = t->heard & ~t->unsure;
	unsigned int slot;

	mclag_for_each_slot(slot, sure)
		if (t->pes[slot].id == id)
			return true;
	return false;
}

/* The ids that our partition's dead ICLs should lead to, and that nobody hears. Such a
 * PE is off, or else cut off and forwarding by itself. Returns how many.
 */
unsigned int mclag_missing_pes(const struct mclag_topology *t, u32 ids[MCLAG_MAX_PES])
{
	unsigned int slot, i, at, count = 0;

	mclag_for_each_slot(slot, t->partition) {
		for (i = 0; i < MCLAG_MAX_PATHS; i++) {
			const struct mclag_pe_link *link = &t->pes[slot].links[i];

			if (!link->id || link->alive || is_heard_of(t, link->id))
				continue;
			for (at = 0; at < count && ids[at] != link->id; at++)
				;
			if (at == count && count < MCLAG_MAX_PES)
				ids[count++] = link->id;
		}
	}
	return count;
}

bool mclag_hears_by_backup(const struct mclag_pe *pe, const struct mclag_pe *other)
{
	int index = mclag_pe_heard_index(pe, other->id);

	return index >= 0 && pe->by_backup & BIT(index);
}

/* Whether the PEs would still hear each other without any one ICL, or any one of them. */
bool mclag_is_guarded(const struct mclag_topology *t)
{
	unsigned long joined[MCLAG_SLOTS], only_icl[MCLAG_SLOTS];
	unsigned int a, b;

	find_neighbours(t, joined);
	mclag_for_each_slot(a, t->heard) {
		only_icl[a] = joined[a];
		mclag_for_each_slot(b, t->heard) {
			if (!mclag_hears_by_backup(&t->pes[a], &t->pes[b]) ||
			    !mclag_hears_by_backup(&t->pes[b], &t->pes[a]))
				continue;
			joined[a] |= BIT(b);
			only_icl[a] &= ~BIT(b);
		}
	}
	mclag_for_each_slot(a, t->heard) {
		if (component(joined, t->heard & ~BIT(a)) != (t->heard & ~BIT(a)))
			return false;
		mclag_for_each_slot(b, only_icl[a]) {
			joined[a] &= ~BIT(b);
			joined[b] &= ~BIT(a);
			if (component(joined, t->heard) != t->heard)
				return false;
			joined[a] |= BIT(b);
			joined[b] |= BIT(a);
		}
	}
	return true;
}
