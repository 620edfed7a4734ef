// SPDX-License-Identifier: GPL-2.0
/* Brings one group up to date: gathers the facts, asks the policy, and tells everyone. */
#include "domain/policy.h"
#include "domain/types.h"

/* How long a released member may take to get into the CE's LAG. */
#define WAKE_MS			4000

/* In heartbeat intervals: the warning that peers get before a planned hold, ... */
#define HOLD_WARNING		2
/* ... and how long a claim to the LACP fallback stands open to objection. */
#define CLAIM_PERIOD		(BACKUP_MISSES + 2)

static const struct group_record no_record;

static const struct group_record *own_record(const struct group *g)
{
	return record_of(g, SELF) ?: &no_record;
}

/* A member that is free to work and does not is of no use, whatever its carrier says. */
bool group_ready(const struct domain *d, const struct group *g)
{
	return g->status.in_service ||
	       (g->status.ready && (g->hold != MCLAG_HOLD_NONE || d->now < g->waking_until));
}

void group_adopt(struct domain *d, struct group *g, const struct group_status *status)
{
	bool appeared = status->exists && !g->status.exists;
	u32 hold = status->settings.hold;

	g->status = status->exists ? *status : (struct group_status){};
	if (appeared) {
		g->hold = hold;
		notice_adopt(g);
	}
	if (appeared && !d->started) {
		d->booting &= hold == MCLAG_HOLD_BOOT;
		d->drained |= hold == MCLAG_HOLD_DRAIN;
	}
	/* The kernel supposed a split while we were away. Listen before we differ. */
	if (status->exists && hold == MCLAG_HOLD_WATCHDOG) {
		g->hold = MCLAG_HOLD_SPLIT;
		d->resync_due = true;
		d->stale = true;
	}
	group_touch(d, g);
}

static bool record_forwards(const struct group_record *record)
{
	return record->hold == MCLAG_HOLD_NONE && (record->ready || record->fallback_claimed);
}

static void gather_split(struct domain *d, struct group *g, struct policy_input *in, bool *verdict)
{
	const struct outlook *o = &d->outlook;
	bool forwards = false;

	for (u32 slots = o->side & ~o->idle; slots;) {
		int slot = set_pop(&slots);
		const struct group_record *record = record_of(g, slot);
		bool attended = o->attended & BIT(slot);

		forwards |= record ? record_forwards(record) : !(o->complete & BIT(slot));
		if (slot == SELF)
			continue;
		in->outvoted |= attended && record && record->outvoted;
		in->rejoining |= o->rejoining && (!attended || (record && record_forwards(record)));
	}
	d->keepalive_stale |= forwards != g->side_forwards;
	g->side_forwards = forwards;
	*verdict = g->rivalry == RIVAL_OUTRANKS || (g->rivalry == RIVAL_FORWARDS && !forwards);
	in->outvoted |= *verdict;
}

/*
 * Members that are in the LAG give way only to members in service, and between
 * standbys that came in unasked, rank decides. Held ones can wait for a promise.
 */
static bool is_covered(const struct domain *d, const struct group *g, const struct survey *s)
{
	bool held = g->hold != MCLAG_HOLD_NONE;

	for (u32 slots = s->within & ~d->outlook.unfit; slots;) {
		int slot = set_pop(&slots);
		const struct group_record *record = record_of(g, slot);

		if ((s->serving & BIT(slot)) &&
		    (!record->self_serving || outranks_us(d, slot) || !g->status.in_service))
			return true;
		if (held && (d->outlook.attended & BIT(slot)) && !record->standby &&
		    (record_forwards(record) || (record->ready && record->hold == MCLAG_HOLD_BOOT)))
			return true;
	}
	return false;
}

static void gather_fallback(struct domain *d, struct group *g, struct policy_input *in)
{
	bool have = g->status.settings.lacp_fallback;
	const struct outlook *o = &d->outlook;

	in->fallback_wanted = g->config.lacp_fallback && g->status.no_partner;
	if (!in->fallback_wanted)
		return;
	in->lacp_heard = bond_has_partner(&g->status.bond);
	for (u32 slots = o->believed & ~o->idle & ~BIT(SELF); slots;) {
		int slot = set_pop(&slots);
		const struct group_record *record = record_of(g, slot) ?: &no_record;

		in->lacp_heard |= bond_has_partner(&record->bond);
		if (record->fallback != have)
			in->fallback_taken |= record->fallback;
		else if (record->fallback_claimed)
			in->fallback_taken |= outranks_us(d, slot);
	}
	if (!own_record(g)->fallback_claimed)
		g->claimed_at = d->now;
	/* An unattended PE cannot object, and neither can a rival not yet heard. */
	in->fallback_ripe = have || (o->side == o->attended && !o->resyncing &&
				     due(d, &g->timer, MAX(g->claimed_at, d->side_changed_at) +
						       heartbeats(d, CLAIM_PERIOD)));
}

static void change_hold(struct domain *d, struct group *g, const struct policy_output *out)
{
	bool planned = out->hold == MCLAG_HOLD_DRAIN || out->hold == MCLAG_HOLD_STANDBY;

	g->hold_why = out->why;
	if (out->hold == g->hold)
		return;
	if (out->hold == MCLAG_HOLD_NONE) {
		d->log("group %u: members released", g->id);
		g->waking_until = d->now + WAKE_MS;
	} else {
		d->log("group %u: members held: %s", g->id, out->why);
	}
	/* Peers turn their frames away first, or those in flight would meet a dead end. */
	g->hold_at = planned && group_in_service(g) ? d->now + heartbeats(d, HOLD_WARNING) : 0;
	g->hold = out->hold;
}

static void choose_reach(const struct domain *d, const struct group *g, const struct survey *s,
			 struct group_settings *want)
{
	/* A kernel that was left to itself has better bits than half a database. */
	if (d->outlook.resyncing)
		return;
	want->hop_limit = d->outlook.hop_limit;
	for (u32 i = 0; i < g->config.n_paths; i++) {
		int l = link_find(d, g->config.path[i]);

		if (l == NO_LINK)
			continue;
		/* An unknown way stays as it is, unless it is the only hope. */
		if (s->unknown & BIT(l))
			want->reach[i] |= !s->reach && !group_in_service(g);
		else
			want->reach[i] = s->reach & BIT(l);
	}
}

static bool settings_equal(const struct group_settings *a, const struct group_settings *b)
{
	return a->hold == b->hold && a->hop_limit == b->hop_limit &&
	       !memcmp(a->reach, b->reach, sizeof(a->reach)) &&
	       a->lacp_fallback == b->lacp_fallback && a->pass_floods == b->pass_floods &&
	       a->yield_floods == b->yield_floods;
}

static void tell_kernel(struct domain *d, struct group *g, const struct survey *s, bool fallback)
{
	struct group_settings want = g->status.settings;

	if (want.hold == MCLAG_HOLD_WATCHDOG || due(d, &g->timer, g->hold_at))
		want.hold = g->hold;
	want.lacp_fallback = fallback;
	choose_reach(d, g, s, &want);
	notice_update(d, g, &want);
	if (want.hold != MCLAG_HOLD_NONE)
		g->status.in_service = 0;
	if (settings_equal(&want, &g->status.settings))
		return;
	g->status.settings = want;
	d->ops->set_group(d->ctx, g->id, &want);
}

/*
 * A drained or mismatched PE asks like any other, so that a standby takes over.
 * The other holds either pass, or mean that members are in service elsewhere.
 */
static bool is_isolated(const struct domain *d, const struct group *g)
{
	if (d->drained || g->hold == MCLAG_HOLD_MISMATCH)
		return true;
	return (g->hold == MCLAG_HOLD_NONE || g->hold == MCLAG_HOLD_STANDBY) && !group_ready(d, g);
}

static void decide(struct domain *d, struct group *g, struct group_record *record)
{
	const struct outlook *o = &d->outlook;
	struct policy_output out;
	struct policy_input in;
	struct survey s;

	reach_survey(d, g, &s);
	in = (struct policy_input){
		.hold = g->hold,
		.in_service = g->status.in_service,
		.others_ready = s.ready,
		.others_serving = s.serving & s.ready,
		.drained = d->drained,
		.bridge_fault = d->bridge_fault[0] ? d->bridge_fault : NULL,
		.unfit = mismatch_unfit(d),
		.mismatch = mismatch_loses(d, g, s.ready),
		.booting = o->booting,
		.resyncing = o->resyncing,
		.standby = g->config.standby,
		.requested = true,
		.covered = g->config.standby && is_covered(d, g, &s),
		.lingering = o->lingering,
	};
	gather_split(d, g, &in, &record->outvoted);
	gather_fallback(d, g, &in);
	/* A request can be served if the policy would release the members for one. */
	in.requested = relay_serve(d, g, !d->drained && group_ready(d, g) &&
				   policy_decide(&in).hold == MCLAG_HOLD_NONE);
	out = policy_decide(&in);

	change_hold(d, g, &out);
	tell_kernel(d, g, &s, out.fallback);
	if (g->status.in_service || due(d, &g->timer, g->waking_until))
		g->waking_until = 0;
	relay_originate(d, g, g->links && is_isolated(d, g), s.ready & o->attended);

	record->exists = true;
	record->standby = g->config.standby;
	record->self_serving = in.standby && !in.requested && g->hold == MCLAG_HOLD_NONE;
	record->ready = group_ready(d, g);
	record->fallback_claimed = out.fallback_claimed;
	record->fallback = out.fallback;
	record->in_service = group_in_service(g);
	record->hold = g->hold;
	record->n_paths = g->config.n_paths;
	memcpy(record->path, g->config.path, sizeof(record->path));
	record->bond = g->status.bond;
}

static bool is_needed(const struct group *g)
{
	if (g->configured || g->dirty || g->relay_links || !SLIST_EMPTY(&g->relays))
		return true;
	for (int l = 0; l < MAX_ICLS; l++)
		if (g->unsent[l])
			return true;
	for (int slot = 0; slot < SLOTS; slot++)
		if (record_of(g, slot))
			return true;
	return false;
}

void group_run(struct domain *d, struct group *g)
{
	struct group_record record = {};

	g->timer = NEVER;
	if (g->status.exists) {
		decide(d, g, &record);
	} else {
		d->keepalive_stale |= g->side_forwards;
		g->side_forwards = false;
		g->hold = MCLAG_HOLD_NONE;
		relay_serve(d, g, false);
		relay_originate(d, g, false, 0);
	}
	notice_acknowledge(d, g);
	relay_summarize(d, g);
	database_publish_group(d, g, &record);
	d->group_timer = MIN(d->group_timer, g->timer);
	if (!is_needed(g))
		group_free(d, g);
}
