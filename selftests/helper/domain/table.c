// SPDX-License-Identifier: GPL-2.0
/* The tables of PEs and groups, both bounded. */
#include <stdlib.h>

#include "domain/types.h"

/* Beyond this many groups, those that only peers speak of are ignored. */
#define MAX_KNOWN_GROUPS	(2 * MCLAG_MAX_GROUPS)
#define TABLE_STEP		64

int pe_find(const struct domain *d, u32 id)
{
	for (int slot = 0; id && slot < SLOTS; slot++)
		if (d->pes[slot].node.id == id)
			return slot;
	return NO_SLOT;
}

static void pe_forget(struct domain *d, int slot)
{
	for (u32 i = 0; i < d->n_groups; i++) {
		struct group *g = d->groups[i];

		free(g->stored[slot]);
		g->stored[slot] = NULL;
		group_touch(d, g);
	}
	d->pes[slot] = (struct pe){};
}

/* A new PE takes a free slot, or that of the PE which left the domain longest ago. */
int pe_get(struct domain *d, u32 id)
{
	int slot = pe_find(d, id);

	if (slot != NO_SLOT)
		return slot;
	for (u32 spare = ~d->members; spare;) {
		int s = set_pop(&spare);

		if (slot == NO_SLOT || d->pes[s].heard < d->pes[slot].heard)
			slot = s;
	}
	if (slot == NO_SLOT)
		return NO_SLOT;
	if (d->pes[slot].node.id)
		pe_forget(d, slot);
	d->pes[slot].node.id = id;
	d->pes[slot].heard = d->now + 1;
	d->members |= BIT(slot);
	d->stale = true;
	return slot;
}

static u32 group_position(const struct domain *d, u32 id)
{
	u32 low = 0, high = d->n_groups;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (d->groups[middle]->id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct group *group_find(const struct domain *d, u32 id)
{
	u32 i = group_position(d, id);

	return i < d->n_groups && d->groups[i]->id == id ? d->groups[i] : NULL;
}

struct group *group_new(struct domain *d, u32 id)
{
	struct group *g = zalloc(sizeof(*g));
	u32 i = group_position(d, id);

	if (d->n_groups % TABLE_STEP == 0)
		d->groups = must(reallocarray(d->groups, d->n_groups + TABLE_STEP, sizeof(void *)));
	memmove(&d->groups[i + 1], &d->groups[i], (d->n_groups++ - i) * sizeof(void *));
	d->groups[i] = g;
	g->id = id;
	g->own.relay.up = NO_LINK;
	g->own.relay.deadline = NEVER;
	return g;
}

/* Finds or makes a group and marks it dirty. NULL if the table is full. */
struct group *group_get(struct domain *d, u32 id)
{
	struct group *g = group_find(d, id);

	if (!g && d->n_groups >= MAX_KNOWN_GROUPS)
		return NULL;
	if (!g)
		g = group_new(d, id);
	group_touch(d, g);
	return g;
}

/* The group must be in no queue. */
void group_free(struct domain *d, struct group *g)
{
	u32 i = group_position(d, g->id);

	memmove(&d->groups[i], &d->groups[i + 1], (--d->n_groups - i) * sizeof(void *));
	while (!SLIST_EMPTY(&g->relays)) {
		struct relay *r = SLIST_FIRST(&g->relays);

		SLIST_REMOVE_HEAD(&g->relays, entry);
		free(r);
	}
	for (int slot = 0; slot < SLOTS; slot++)
		free(g->stored[slot]);
	free(g);
}

void group_touch(struct domain *d, struct group *g)
{
	if (!g->dirty)
		STAILQ_INSERT_TAIL(&d->dirty, g, dirty_entry);
	g->dirty = true;
}

void group_touch_all(struct domain *d)
{
	for (u32 i = 0; i < d->n_groups; i++)
		group_touch(d, d->groups[i]);
}
