// SPDX-License-Identifier: GPL-2.0
/* What a group's paths add up to: the draft's state, and the need for Liveness. */
#include "domain/relay.h"

static u32 links_of(const struct relay *r)
{
	u32 links = path_leads_down(r) || r->phase == PHASE_REVERTING ? BIT(r->down) : 0;

	if (r->phase != PHASE_IDLE && r->up != NO_LINK && !r->orphan)
		links |= BIT(r->up);
	return links;
}

static enum relay_state state_of(const struct relay *r)
{
	if (r->phase == PHASE_IDLE)
		return RELAY_OPERATIONAL;
	if (r->phase == PHASE_REVERTING)
		return RELAY_REVERTING;
	if (r->up == NO_LINK)
		return RELAY_REQUESTING;
	return path_leads_down(r) ? RELAY_RELAYING : RELAY_SERVING;
}

const char *relay_state_name(enum relay_state state)
{
	static const char *const names[] = {
		[RELAY_OPERATIONAL] = "operational",
		[RELAY_REVERTING] = "reverting",
		[RELAY_REQUESTING] = "requesting",
		[RELAY_RELAYING] = "relaying",
		[RELAY_SERVING] = "serving",
	};

	return names[state];
}

/* Works out the draft's one state for the group, and which links need Liveness. */
void relay_summarize(struct domain *d, struct group *g)
{
	enum relay_state state = g->own.revert_at ? RELAY_REVERTING : state_of(&g->own.relay);
	u32 links = links_of(&g->own.relay), cause = d->config.id;
	const struct relay *r;

	SLIST_FOREACH(r, &g->relays, entry) {
		links |= links_of(r);
		if (state_of(r) > state) {
			state = state_of(r);
			cause = r->origin;
		}
	}
	if (state != g->relay_state && state == RELAY_OPERATIONAL)
		d->log("group %u: relay operational: no path remains", g->id);
	else if (state != g->relay_state)
		d->log("group %u: relay %s for PE %u", g->id, relay_state_name(state), cause);
	g->relay_state = state;

	for (u32 changed = links ^ g->relay_links; changed;) {
		int l = set_pop(&changed);
		struct link *link = &d->links[l];

		if (!link->relay_groups) {
			link->liveness_sent = d->now;
			link->liveness_heard = d->now;
		}
		link->relay_groups += links & BIT(l) ? 1 : -1;
	}
	g->relay_links = links;
}

/* One Liveness speaks for every path over the link. */
void relay_liveness(struct domain *d, int l)
{
	struct link *link = &d->links[l];
	u64 interval = d->config.liveness_interval, expected;
	int slot;

	if (!link->relay_groups || !link->session)
		return;
	slot = pe_find(d, link->peer);
	expected = slot == NO_SLOT ? interval : MAX(interval, d->pes[slot].node.liveness_interval);
	link->liveness_heard = MIN(link->liveness_heard, d->now);
	/* A message is missed when it is half an interval late. */
	if (due(d, &d->next,
		link->liveness_heard + expected * d->config.liveness_misses + expected / 2))
		return link_reset(d, l, "Liveness was missed");
	if (d->now >= link->liveness_sent + interval) {
		struct relay_msg m = {
			.type = LIVENESS, .origin = d->config.id, .seq = relay_next_seq(d),
			.hops = 1,
		};

		relay_send(d, l, &m);
		link->liveness_sent = d->now;
	}
	d->next = MIN(d->next, link->liveness_sent + interval);
}
