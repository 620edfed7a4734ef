// SPDX-License-Identifier: GPL-2.0
/* Maintenance of one group, or of the whole PE. */
#include "domain/domain.h"

/* The module knows the other PEs' legs as they are now, and we know which are in reach. */
static bool is_last_leg(const struct domain *d, const struct group *g)
{
	struct reach reach = reach_find(d, g);

	if ((g->hold != MCLAG_HOLD_NONE && !g->status.waived) || !group_ready(d, g))
		return false;
	return g->status.standing & MCLAG_STANDING_LAST_LEG || (!reach.ready && !reach.unknown);
}

u32 domain_last_leg(const struct domain *d, u32 id)
{
	for_each_group(g, d)
		if ((!id || g->id == id) && is_last_leg(d, g))
			return g->id;
	return 0;
}

static void add_to(struct drain *drain, struct drain more)
{
	drain->on |= more.on;
	drain->forced |= more.forced;
	drain->persists |= more.persists;
}

static void add_drain(struct domain *d, u32 id, struct drain more)
{
	if (!id)
		add_to(&d->drain, more);
	for_each_group(g, d) {
		if (!g->configured || (id && g->id != id))
			continue;
		add_to(&g->drain, more);
		group_touch(d, g);
	}
	d->stale = true;
}

void domain_drain(struct domain *d, u32 id, bool force)
{
	if (id)
		log_event("group %u: draining", id);
	else
		log_event("draining");
	add_drain(d, id, (struct drain){ .on = true, .forced = force });
}

void domain_drain_persists(struct domain *d, u32 id)
{
	add_drain(d, id, (struct drain){ .on = true, .persists = true });
}

void domain_undrain(struct domain *d, u32 id)
{
	if (id)
		log_event("group %u: undraining", id);
	else
		log_event("undraining");
	d->drain = (struct drain){};
	for_each_group(g, d) {
		if (id && g->id != id)
			continue;
		g->drain = (struct drain){};
		group_touch(d, g);
	}
	d->stale = true;
}

/* The module's holds are where a drain survives a restart. */
void drain_adopt(struct domain *d)
{
	bool any = false, all = true;

	for_each_group(g, d) {
		bool held = g->status.settings.hold == MCLAG_HOLD_DRAIN;

		add_to(&g->drain, (struct drain){ held, held && g->status.settings.firm });
		any |= held;
		all &= held || !g->status.exists || g->status.settings.hold == MCLAG_HOLD_BOOT;
	}
	if (any && all)
		add_drain(d, 0, (struct drain){ .on = true });
}
