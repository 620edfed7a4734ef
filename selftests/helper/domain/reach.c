// SPDX-License-Identifier: GPL-2.0
/* Where a group's marked frames can go, and where they would find a member. */
#include "domain/types.h"

/* What lies beyond one of our ICLs. */
struct walk {
	u32 visited;
	int nearest;			/* the first PE with a member in service, or NO_SLOT */
	u32 distance;			/* to it */
	bool unknown;			/* a member may lie where we cannot see */
	int previous[SLOTS];
};

static bool has_path_to(const struct domain *d, const struct group_record *record, int slot)
{
	for (int i = 0; i < record->n_paths; i++)
		if (record->path[i] == d->pes[slot].node.id)
			return true;
	return false;
}

static bool in_service(const struct domain *d, const struct group *g, int slot)
{
	return record_of(g, slot)->in_service && !(d->outlook.idle & BIT(slot));
}

/* Whether the PE in @to takes the group's frames from its neighbour in @from. */
static bool enter(const struct domain *d, const struct group *g, struct walk *w, int from, int to)
{
	const struct group_record *record = record_of(g, to);
	const struct outlook *o = &d->outlook;

	if (!record) {
		w->unknown |= !(o->complete & BIT(to));
		return false;
	}
	if (!has_path_to(d, record, from))
		return false;
	/* Its members may have come back since its helper last spoke. */
	w->unknown |= !((o->attended | o->idle) & BIT(to));
	w->visited |= BIT(to);
	w->previous[to] = from;
	return true;
}

static void walk(const struct domain *d, const struct group *g, int l, struct walk *w)
{
	int first = pe_find(d, d->links[l].peer);
	u32 front;

	*w = (struct walk){ .nearest = NO_SLOT };
	if (first == NO_SLOT || !(d->outlook.adjacent[SELF] & BIT(first)) ||
	    !enter(d, g, w, SELF, first))
		return;
	front = BIT(first);
	for (u32 hops = 1; front; hops++) {
		u32 next = 0;

		while (front) {
			int slot = set_pop(&front);
			u32 onward = d->outlook.adjacent[slot] & ~w->visited & ~BIT(SELF);

			if (w->nearest == NO_SLOT && in_service(d, g, slot)) {
				w->nearest = slot;
				w->distance = hops;
			}
			while (onward && hops < d->outlook.hop_limit) {
				int to = set_pop(&onward);

				if (has_path_to(d, record_of(g, slot), to) &&
				    enter(d, g, w, slot, to))
					next |= BIT(to);
			}
		}
		front = next;
	}
}

static bool can_offer(const struct domain *d, const struct group *g, int slot)
{
	const struct group_record *record = record_of(g, slot);

	if (d->outlook.unfit & BIT(slot))
		return false;
	if (!(d->outlook.attended & BIT(slot)))
		return in_service(d, g, slot);
	return record->ready &&
	       (record->hold == MCLAG_HOLD_NONE || record->hold == MCLAG_HOLD_STANDBY ||
		record->hold == MCLAG_HOLD_MISMATCH);
}

void reach_survey(const struct domain *d, const struct group *g, struct survey *survey)
{
	u32 shortest = UINT32_MAX;

	*survey = (struct survey){};
	for (u32 links = g->links; links;) {
		int l = set_pop(&links);
		struct walk w;

		walk(d, g, l, &w);
		survey->within |= w.visited;
		if (w.nearest == NO_SLOT) {
			survey->unknown |= w.unknown ? BIT(l) : 0;
		} else if (!d->outlook.shortest_only || w.distance == shortest) {
			survey->reach |= BIT(l);
		} else if (w.distance < shortest) {
			survey->reach = BIT(l);
			shortest = w.distance;
		}
	}
	for (u32 slots = survey->within; slots;) {
		int slot = set_pop(&slots);

		survey->serving |= in_service(d, g, slot) ? BIT(slot) : 0;
		survey->ready |= can_offer(d, g, slot) ? BIT(slot) : 0;
	}
}

/* The ids from us to the nearest member in service beyond link @l. Returns how many. */
u32 reach_path(const struct domain *d, const struct group *g, int l, u32 path[MAX_PES])
{
	struct walk w;

	walk(d, g, l, &w);
	if (w.nearest == NO_SLOT || w.distance >= MAX_PES)
		return 0;
	path[0] = d->config.id;
	for (int slot = w.nearest, i = (int)w.distance; i; slot = w.previous[slot], i--)
		path[i] = d->pes[slot].node.id;
	return w.distance + 1;
}
