// SPDX-License-Identifier: GPL-2.0
/* Where a group's marked frames can go, and where they would find a member. */
#include "domain/domain.h"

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
	return record_of(g, slot)->in_service && !(d->topo.idle & BIT(slot));
}

/* Whether the PE in @to takes the group's frames from its neighbour in @from. */
static bool enter(const struct domain *d, const struct group *g, struct walk *w, int from, int to)
{
	const struct group_record *record = record_of(g, to);
	const struct topology *t = &d->topo;

	if (!record) {
		w->unknown |= !(t->complete & BIT(to));
		return false;
	}
	if (!has_path_to(d, record, from))
		return false;
	/* Its members may have come back since its last record, or its ICLs. */
	w->unknown |= !(t->connected & BIT(to)) && (t->hidden || !(t->idle & BIT(to)));
	w->visited |= BIT(to);
	w->previous[to] = from;
	return true;
}

static void walk(const struct domain *d, const struct group *g, int l, struct walk *w)
{
	int first = pe_find(d, d->peers[l].config.id);
	u32 front;

	*w = (struct walk){ .nearest = NO_SLOT };
	if (first == NO_SLOT || !(d->topo.adjacent[SELF] & BIT(first)) ||
	    !enter(d, g, w, SELF, first))
		return;
	front = BIT(first);
	for (u32 hops = 1; front; hops++) {
		u32 next = 0;

		while (front) {
			int slot = set_pop(&front);
			u32 onward = d->topo.adjacent[slot] & ~w->visited & ~BIT(SELF);

			if (w->nearest == NO_SLOT && in_service(d, g, slot)) {
				w->nearest = slot;
				w->distance = hops;
			}
			while (onward && hops < d->topo.hop_limit) {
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

	if (d->topo.ineligible & BIT(slot))
		return false;
	if (!(d->topo.connected & BIT(slot)))
		return in_service(d, g, slot);
	return record->ready &&
	       (record->hold == MCLAG_HOLD_NONE || record->hold == MCLAG_HOLD_STANDBY ||
		record->hold == MCLAG_HOLD_MISMATCH);
}

struct reach reach_find(const struct domain *d, const struct group *g)
{
	struct reach reach = {};
	u32 shortest = UINT32_MAX;

	for_each_bit(l, g->links) {
		struct walk w;

		walk(d, g, l, &w);
		reach.within |= w.visited;
		if (w.nearest == NO_SLOT) {
			reach.unknown |= w.unknown ? BIT(l) : 0;
		} else if (!d->topo.shortest_only || w.distance == shortest) {
			reach.links |= BIT(l);
		} else if (w.distance < shortest) {
			reach.links = BIT(l);
			shortest = w.distance;
		}
	}
	for_each_bit(slot, reach.within) {
		reach.serving |= in_service(d, g, slot) ? BIT(slot) : 0;
		reach.ready |= can_offer(d, g, slot) ? BIT(slot) : 0;
	}
	return reach;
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
