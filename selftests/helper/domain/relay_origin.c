// SPDX-License-Identifier: GPL-2.0
/* This PE as an originator: it asks while it is isolated, and reverts afterwards. */
#include "domain/relay.h"

#define BACKOFF_MIN_MS	250U
#define BACKOFF_MAX_MS	8000U

static bool ask_again(struct domain *d, struct group *g)
{
	g->own.relay.seq = relay_next_seq(d);
	return path_ask_next(d, g, &g->own.relay);
}

/* A round tries each ICL once. With a back-off of 0, the next follows at once. */
static void keep_asking(struct domain *d, struct group *g)
{
	struct origination *own = &g->own;
	struct relay *r = &own->relay;

	if (r->phase == PHASE_ESTABLISHED)
		own->backoff = 0;
	if (r->phase == PHASE_SEEKING && !ask_again(d, g))
		path_enter(r, PHASE_BACKOFF, d->now + own->backoff);
	if (path_leads_down(r) ||
	    (r->phase == PHASE_BACKOFF && own->backoff && d->now < r->deadline))
		return;
	own->backoff = MIN(MAX(2 * own->backoff, BACKOFF_MIN_MS), BACKOFF_MAX_MS);
	r->origin = d->config.id;
	r->tried = 0;
	if (!ask_again(d, g))
		path_enter(r, PHASE_BACKOFF, d->now + own->backoff);
}

/* Each isolation runs up a debt. What is owed beyond the last delays the return. */
static void dampen(struct domain *d, struct origination *own)
{
	u64 owed_until = MIN(MAX(own->debt_until, d->now), d->now + d->config.relay_damp_max);

	own->debt_until = owed_until + d->config.relay_damp_penalty;
}

static void wind_down(struct domain *d, struct group *g)
{
	struct origination *own = &g->own;
	u64 penalty = d->config.relay_damp_penalty;

	if (!path_leads_down(&own->relay)) {
		if (own->relay.phase != PHASE_REVERTING)
			path_enter(&own->relay, PHASE_IDLE, NEVER);
		own->revert_at = 0;
		return;
	}
	/* The path carries frames for as long as the ICL is in the member set. */
	if (g->hold == MCLAG_HOLD_NONE && g->status.icl_state != MCLAG_STATE_STANDBY) {
		own->revert_at = 0;
		return;
	}
	if (!own->revert_at)
		own->revert_at = MAX(own->debt_until, d->now + penalty) - penalty +
				 d->config.revert_hold;
	if (!g->status.exists || due(d, &g->timer, own->revert_at)) {
		path_revert(d, g, &own->relay, relay_next_seq(d));
		own->revert_at = 0;
	}
}

/* @candidates could serve us. When one is added, no back-off is waited out. */
void relay_originate(struct domain *d, struct group *g, bool isolated, u32 candidates)
{
	struct origination *own = &g->own;

	if (isolated && !own->isolated)
		dampen(d, own);
	if (!own->isolated || (candidates & ~own->candidates))
		own->backoff = 0;
	own->isolated = isolated;
	own->candidates = candidates;

	path_check(d, g, &own->relay);
	if (isolated) {
		own->revert_at = 0;
		keep_asking(d, g);
	} else {
		wind_down(d, g);
	}
	g->timer = MIN(g->timer, own->relay.deadline);
}
