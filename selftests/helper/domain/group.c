// SPDX-License-Identifier: GPL-2.0
/* Groups: their entries, and what the config and the module say of them. */
#include "domain/domain.h"

/* Beyond this many groups, those that only peers speak of are ignored. */
constexpr int MAX_KNOWN_GROUPS = 2 * MCLAG_MAX_GROUPS;

static int compare_groups(const struct group *a, const struct group *b)
{
	return COMPARE(a->id, b->id);
}

RB_GENERATE(group_tree, group, entry, compare_groups)

struct group *group_first(const struct domain *d)
{
	return RB_MIN(group_tree, (struct group_tree *)&d->groups);
}

struct group *group_find(const struct domain *d, u32 id)
{
	struct group key;

	key.id = id;
	return RB_FIND(group_tree, (struct group_tree *)&d->groups, &key);
}

struct group *group_new(struct domain *d, u32 id)
{
	struct group *g = zalloc(sizeof(*g));

	g->id = id;
	g->own.relay.up = NO_LINK;
	g->own.relay.deadline = NEVER;
	RB_INSERT(group_tree, &d->groups, g);
	d->n_groups++;
	return g;
}

/* Finds or makes a group that a peer has named, and marks it dirty. Fails if the table is full. */
struct group *group_get(struct domain *d, u32 id)
{
	struct group *g = group_find(d, id);

	if (!g && d->n_groups >= MAX_KNOWN_GROUPS)
		return nullptr;
	if (!g)
		g = group_new(d, id);
	group_touch(d, g);
	return g;
}

/* The group must be in no queue. */
void group_free(struct domain *d, struct group *g)
{
	struct relay *r, *next;

	RB_REMOVE(group_tree, &d->groups, g);
	d->n_groups--;
	SLIST_FOREACH_SAFE(r, &g->relays, entry, next)
		free(r);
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
	for_each_group(g, d)
		group_touch(d, g);
}

void groups_configure(struct domain *d, const struct config *config)
{
	for_each_group(g, d) {
		g->configured = false;
		g->links = 0;
	}
	for (u32 i = 0; i < config->n_groups; i++) {
		const struct group_config *wanted = &config->groups[i];
		struct group *g = group_find(d, wanted->id) ?: group_new(d, wanted->id);

		g->configured = true;
		if (d->drain.on && !g->drain.on)
			g->drain = d->drain;
		memcpy(&g->config, wanted, sizeof(*wanted));
		for (u32 p = 0; p < wanted->n_paths; p++) {
			int l = link_find(d, wanted->path[p]);

			g->links |= l == NO_LINK ? 0 : BIT(l);
		}
	}
	for_each_group(g, d)
		if (!g->configured) {
			g->status = (struct group_status){};
			g->drain = (struct drain){};
		}
}

void domain_group_status(struct domain *d, u32 id, const struct group_status *status)
{
	struct group *g = group_find(d, id);
	u32 hold = status->settings.hold;
	bool appeared;

	if (!g || !g->configured)
		return;
	appeared = status->exists && !g->status.exists;
	g->status = status->exists ? *status : (struct group_status){};
	if (appeared) {
		g->hold = hold;
		g->restore_until = hold == MCLAG_HOLD_RESTORE ? NEVER : 0;
		notice_adopt(g);
	}
	if (appeared && !d->started)
		d->booting &= hold == MCLAG_HOLD_BOOT;
	if (g->status.bond.present && !d->has_had_bond) {
		d->has_had_bond = true;
		d->stale = true;
	}
	group_touch(d, g);
}

static bool is_needed(const struct group *g)
{
	if (g->configured || g->dirty || g->dev.queued || g->relay_links ||
	    !SLIST_EMPTY(&g->relays))
		return true;
	for (int l = 0; l < MAX_ICLS; l++)
		if (g->unsent[l])
			return true;
	for (int slot = 0; slot < SLOTS; slot++)
		if (record_of(g, slot))
			return true;
	return false;
}

void groups_run(struct domain *d)
{
	struct group *g;

	while ((g = STAILQ_FIRST(&d->dirty))) {
		STAILQ_REMOVE_HEAD(&d->dirty, dirty_entry);
		g->dirty = false;
		g->timer = NEVER;
		group_decide(d, g);
		d->group_timer = MIN(d->group_timer, g->timer);
		if (!is_needed(g))
			group_free(d, g);
	}
}
