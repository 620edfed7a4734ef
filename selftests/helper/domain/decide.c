// SPDX-License-Identifier: GPL-2.0
/* Brings one group up to date: gathers the facts, asks the policy, and tells everyone. */
#include "domain/mismatch.h"
#include "domain/policy.h"

/* How long a released member may take to get into the CE's LAG. */
constexpr int WAKE_MS = 4000;

/* In heartbeat intervals: the warning that peers get before a planned hold, ... */
constexpr int HOLD_WARNING = 2;
/* ... and how long a claim to the LACP fallback stands open to objection. */
constexpr int CLAIM_PERIOD = ADVERT_LIFE + 2;

constexpr int ROUTER_RESTORE_MS = 30000;

static const struct group_record no_record;

static const struct group_record *own_record(const struct group *g)
{
	return record_of(g, SELF) ?: &no_record;
}

/* A released member that has not come into service in time does not count. */
bool group_ready(const struct domain *d, const struct group *g)
{
	return g->status.in_service ||
	       (g->status.ready && (g->hold != MCLAG_HOLD_NONE || d->now < g->waking_until));
}

static bool record_forwards(const struct group_record *record)
{
	return record->hold == MCLAG_HOLD_NONE && (record->ready || record->fallback_claimed);
}

/*
 * Whether a standby can stay out of the LAG. One that is in service leaves only
 * for another PE in service, and rank decides between two unrequested standbys.
 * One that is held may also rely on a PE that is about to serve.
 */
static bool is_served_elsewhere(const struct domain *d, const struct group *g,
				const struct reach *reach)
{
	bool held = g->hold != MCLAG_HOLD_NONE;

	for_each_bit(slot, reach->within & ~d->topo.ineligible) {
		const struct group_record *record = record_of(g, slot);

		if ((reach->serving & BIT(slot)) &&
		    (!record->unrequested || outranks_us(d, slot) || !g->status.in_service))
			return true;
		if (held && (d->topo.connected & BIT(slot)) && !record->standby &&
		    (record_forwards(record) || (record->ready && record->hold == MCLAG_HOLD_BOOT)))
			return true;
	}
	return false;
}

static void gather_fallback(struct domain *d, struct group *g, struct policy_input *in)
{
	bool have = g->status.settings.lacp_fallback;
	const struct topology *t = &d->topo;
	u64 stands;

	in->fallback_wanted = g->config.lacp_fallback && g->status.no_partner;
	if (!in->fallback_wanted)
		return;
	in->lacp_heard = bond_has_partner(&g->status.bond);
	for_each_bit(slot, t->reachable & ~t->idle & ~BIT(SELF)) {
		const struct group_record *record = record_of(g, slot) ?: &no_record;

		in->lacp_heard |= bond_has_partner(&record->bond);
		if (record->fallback != have)
			in->fallback_taken |= record->fallback;
		else if (record->fallback_claimed)
			in->fallback_taken |= outranks_us(d, slot);
	}
	if (!own_record(g)->fallback_claimed)
		g->claimed_at = d->now;
	/* A PE with no session cannot object, and the winner of a split goes first. */
	stands = heartbeats(d, d->view.wins ? CLAIM_PERIOD : 2 * CLAIM_PERIOD);
	in->fallback_confirmed = have || (t->partition == t->connected && !t->resyncing &&
		due(d, &g->timer, MAX(g->claimed_at, d->partition_changed_at) + stands));
}

static u32 restore_delay(const struct domain *d)
{
	if (d->config.restore_delay != RESTORE_IF_ROUTING)
		return d->config.restore_delay;
	return d->routes ? ROUTER_RESTORE_MS : 0;
}

/* Routes may have been lost during some holds. A member that had to serve waits no more. */
static void time_restore(struct domain *d, struct group *g, u32 hold)
{
	if (hold == MCLAG_HOLD_BOOT || hold == MCLAG_HOLD_SPLIT || hold == MCLAG_HOLD_UPLINKS)
		g->restore_until = NEVER;
	else if (hold == MCLAG_HOLD_NONE)
		g->restore_until = 0;
	else if (g->restore_until == NEVER)
		g->restore_until = d->now + restore_delay(d);
	due(d, &g->timer, g->restore_until);
}

static void change_hold(struct domain *d, struct group *g, const struct policy_output *out)
{
	bool planned = out->hold == MCLAG_HOLD_DRAIN || out->hold == MCLAG_HOLD_STANDBY ||
		       (out->hold == MCLAG_HOLD_MISMATCH && !bridge_fault_of(d, g));

	g->hold_why = out->why;
	if (out->hold == g->hold)
		return;
	if (out->hold == MCLAG_HOLD_NONE) {
		log_event("group %u: members released", g->id);
		g->waking_until = d->now + WAKE_MS;
	} else {
		log_fault(out->hold == MCLAG_HOLD_SPLIT || out->hold == MCLAG_HOLD_MISMATCH ||
			  out->hold == MCLAG_HOLD_UPLINKS,
			  "group %u: members held: %s", g->id, out->why);
	}
	/* Peers turn their frames away first, or those in flight would meet a dead end. */
	g->hold_at = planned && group_in_service(g) ? d->now + heartbeats(d, HOLD_WARNING) : 0;
	g->hold = out->hold;
}

static void choose_reach(const struct domain *d, const struct group *g, const struct reach *reach,
			 struct group_settings *want)
{
	/* The module's old reach is better than what half a database would give. */
	if (d->topo.resyncing)
		return;
	want->hop_limit = d->topo.hop_limit;
	for (u32 i = 0; i < g->config.n_paths; i++) {
		int l = link_find(d, g->config.path[i]);

		if (l == NO_LINK)
			continue;
		/* An unknown link keeps its setting, but is tried if no other has reach. */
		if (reach->unknown & BIT(l))
			want->reach[i] |= !reach->links && !group_in_service(g);
		else
			want->reach[i] = reach->links & BIT(l);
	}
}

static bool settings_equal(const struct group_settings *a, const struct group_settings *b)
{
	return a->hold == b->hold && a->firm == b->firm && a->watch_vlans == b->watch_vlans &&
	       a->hop_limit == b->hop_limit && !memcmp(a->reach, b->reach, sizeof(a->reach)) &&
	       a->lacp_fallback == b->lacp_fallback && a->pass_floods == b->pass_floods &&
	       a->yield_floods == b->yield_floods;
}

/* @want has the settings that are not decided here. */
static void tell_module(struct domain *d, struct group *g, const struct reach *reach,
			struct group_settings want)
{
	if (due(d, &g->timer, g->hold_at)) {
		want.hold = g->hold;
		want.firm = bridge_fault_of(d, g) ||
			    (g->hold == MCLAG_HOLD_DRAIN && g->drain.forced);
	}
	g->status.waived &= want.hold != MCLAG_HOLD_NONE && !want.firm;
	if (want.hold != MCLAG_HOLD_NONE && !g->status.waived)
		g->status.in_service = 0;
	choose_reach(d, g, reach, &want);
	notice_update(d, g, &want);
	if (settings_equal(&want, &g->status.settings))
		return;
	g->status.settings = want;
	module_set_group(d, g);
}

/*
 * A PE that is drained, mismatched or cannot route asks like any other, so that a standby
 * takes over. The other holds either pass, or mean that members are in service elsewhere.
 */
static bool is_isolated(const struct domain *d, const struct group *g)
{
	if (g->drain.on || g->hold == MCLAG_HOLD_MISMATCH || g->hold == MCLAG_HOLD_UPLINKS ||
	    g->hold == MCLAG_HOLD_RESTORE)
		return true;
	return (g->hold == MCLAG_HOLD_NONE || g->hold == MCLAG_HOLD_STANDBY) && !group_ready(d, g);
}

static void decide(struct domain *d, struct group *g, struct group_record *record)
{
	const struct topology *t = &d->topo;
	struct reach reach = reach_find(d, g);
	struct group_settings want = g->status.settings;
	bool watch_vlans = vlans_compare(d, g, reach.within);
	struct policy_output out;
	struct policy_input in = {
		.hold = g->hold,
		.in_service = g->status.in_service,
		.others_ready = reach.ready,
		.others_serving = reach.serving & reach.ready,
		/* A drain would yield before the peers are heard, and this one is saved. */
		.drained = g->drain.on &&
			   !(g->drain.persists && g->hold == MCLAG_HOLD_BOOT && t->booting),
		.bridge_fault = bridge_fault_of(d, g),
		.pe_mismatch = mismatch_of_pe(d),
		.group_mismatch = mismatch_of_group(d, g, reach.ready),
		.booting = t->booting,
		.resyncing = t->resyncing,
		.split_loser = g->status.standing & MCLAG_STANDING_LOSES_SPLIT,
		.rejoining = t->rejoining,
		.no_uplink = g->status.standing & MCLAG_STANDING_NO_UPLINK,
		.awaits_routes = d->now < g->restore_until && restore_delay(d),
		.standby = g->config.standby,
		.requested = true,
		.served_elsewhere = g->config.standby && is_served_elsewhere(d, g, &reach),
		.restart_grace = t->restart_grace,
	};

	gather_fallback(d, g, &in);
	/* A request can be served if the policy would release the members for one. */
	in.requested = relay_serve(d, g, !g->drain.on && group_ready(d, g) &&
				   policy_decide(&in).hold == MCLAG_HOLD_NONE);
	out = policy_decide(&in);

	time_restore(d, g, out.hold);
	change_hold(d, g, &out);
	want.lacp_fallback = out.fallback;
	want.watch_vlans = watch_vlans || (want.watch_vlans && t->resyncing);
	tell_module(d, g, &reach, want);
	if (g->status.in_service || due(d, &g->timer, g->waking_until))
		g->waking_until = 0;
	relay_originate(d, g, g->links && is_isolated(d, g), reach.ready & t->connected);

	record->exists = true;
	record->standby = g->config.standby;
	record->unrequested = in.standby && !in.requested && g->hold == MCLAG_HOLD_NONE;
	record->ready = group_ready(d, g) && !in.bridge_fault;
	record->lacks_vlan = g->lacks_vlan;
	record->retagged = g->retagged;
	record->fallback_claimed = out.fallback_claimed;
	record->fallback = out.fallback;
	record->in_service = group_in_service(g);
	record->hold = g->hold;
	record->n_paths = g->config.n_paths;
	memcpy(record->path, g->config.path, sizeof(record->path));
	memcpy(record->fault, g->status.fault, sizeof(record->fault));
	record->port_flags = g->port_flags;
	record->bond = g->status.bond;
}

void group_decide(struct domain *d, struct group *g)
{
	struct group_record record = {};

	if (g->status.exists) {
		decide(d, g, &record);
	} else {
		g->hold = MCLAG_HOLD_NONE;
		relay_serve(d, g, false);
		relay_originate(d, g, false, 0);
	}
	notice_acknowledge(d, g);
	relay_summarize(d, g);
	lsdb_publish_group(d, g, &record);
}
