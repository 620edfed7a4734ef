// SPDX-License-Identifier: GPL-2.0
/*
 * The draft's ICL relay. Frames do not wait for it: it wakes standby members,
 * confirms the path and watches it.
 *
 * An originator uses every second sequence number. The odd ones are left for a
 * relaying PE that must tear down its part of a path on its own account.
 */
#include <stdlib.h>

#include "domain/relay_wire.h"
#include "domain/types.h"

#define ANSWER_MS		6000
#define BACKOFF_MIN_MS		250U
#define BACKOFF_MAX_MS		8000U
/* One counter serves all groups, so a number says nothing of those that come much later. */
#define SEQ_MEMORY_MS		10000
#define MAX_RELAYS		(MAX_PES * MAX_ICLS)

static void send_msg(struct domain *d, int l, const struct relay_msg *m)
{
	u8 data[RELAY_MSG_MAX];
	struct writer w = WRITER(data);

	if (!d->links[l].session)
		return;
	/* The news of an originator's restart must travel ahead of its requests. */
	if (d->links[l].unsent_nodes)
		database_flush(d, l, false);
	relay_msg_put(&w, m);
	d->ops->send(d->ctx, d->links[l].peer, MSG_RELAY, data, w.len);
}

static void send_down(struct domain *d, const struct group *g, const struct relay *r, u8 type,
		      u16 seq)
{
	struct relay_msg m = {
		.type = type, .origin = r->origin, .seq = seq, .hops = r->hops + 1, .group = g->id,
	};

	send_msg(d, r->down, &m);
}

/* @hops is that of the response being passed on, or 0. */
static void send_up(struct domain *d, const struct group *g, const struct relay *r, u8 type,
		    u8 status, u8 hops)
{
	struct relay_msg m = {
		.type = type, .origin = r->origin, .seq = r->seq, .hops = hops + 1,
		.status = status, .group = g->id,
	};

	if (r->up != NO_LINK && !r->orphan)
		send_msg(d, r->up, &m);
}

/* Answers a request that leaves no state. */
static void reply(struct domain *d, int l, struct relay_msg m, u8 type, u8 status)
{
	m.type = type;
	m.status = status;
	m.hops = 1;
	send_msg(d, l, &m);
}

static bool leads_down(const struct relay *r)
{
	return r->phase == PHASE_ASKING || r->phase == PHASE_ESTABLISHED;
}

static void enter(struct relay *r, enum relay_phase phase, u64 deadline)
{
	r->phase = phase;
	r->deadline = deadline;
}

/* Gives up what lies beyond this PE, and waits for no answer. */
static void abandon(struct domain *d, const struct group *g, const struct relay *r)
{
	if (leads_down(r))
		send_down(d, g, r, REVERT_REQUEST, r->seq + 1);
}

static void attempt_failed(struct relay *r, u8 status)
{
	r->status = status;
	enter(r, PHASE_SEEKING, NEVER);
}

static void confirm(struct domain *d, const struct group *g, struct relay *r, u8 hops)
{
	if (!r->confirmed)
		send_up(d, g, r, FAILOVER_RESPONSE, STATUS_SUCCESS, hops);
	r->confirmed = true;
}

static void revert(struct domain *d, const struct group *g, struct relay *r, u16 seq)
{
	r->seq = seq;
	if (leads_down(r)) {
		send_down(d, g, r, REVERT_REQUEST, seq);
		enter(r, PHASE_REVERTING, d->now + ANSWER_MS);
	} else {
		send_up(d, g, r, REVERT_RESPONSE, 0, 0);
		enter(r, PHASE_IDLE, NEVER);
	}
}

/* Sends the request over the next ICL of the path, if there is one. */
static bool ask_next(struct domain *d, struct group *g, struct relay *r)
{
	for (u32 i = 0; i < g->config.n_paths; i++) {
		int l = link_find(d, g->config.path[i]);

		if (l == NO_LINK || l == r->up || (r->tried & BIT(l)) || !link_talks(&d->links[l]))
			continue;
		if (r->hops >= d->config.hop_limit) {
			r->status = STATUS_HOP_LIMIT_EXCEEDED;
			return false;
		}
		r->tried |= BIT(l);
		r->down = l;
		enter(r, PHASE_ASKING, d->now + ANSWER_MS);
		send_down(d, g, r, FAILOVER_REQUEST, r->seq);
		return true;
	}
	return false;
}

static void check_downstream(struct domain *d, struct group *g, struct relay *r)
{
	if ((leads_down(r) && !(g->links & BIT(r->down))) ||
	    (r->phase == PHASE_ASKING && d->now >= r->deadline)) {
		abandon(d, g, r);
		attempt_failed(r, STATUS_NO_RESOURCE);
	} else if (r->phase == PHASE_REVERTING && d->now >= r->deadline) {
		revert(d, g, r, r->seq);
	}
}

static struct relay *relay_get(struct group *g, u32 origin, int up)
{
	struct relay *r;
	int count = 0;

	SLIST_FOREACH(r, &g->relays, entry) {
		if (r->origin == origin && r->up == up)
			return r;
		count++;
	}
	if (count >= MAX_RELAYS)
		return NULL;
	r = zalloc(sizeof(*r));
	r->origin = origin;
	r->up = up;
	r->deadline = NEVER;
	SLIST_INSERT_HEAD(&g->relays, r, entry);
	return r;
}

/* Who sent the request with @m's originator and number down link @l, or down any. */
static struct relay *relay_sender(struct group *g, const struct relay_msg *m, int l)
{
	struct relay *r = &g->own.relay;

	if (r->origin != m->origin)
		r = SLIST_FIRST(&g->relays);
	for (; r; r = SLIST_NEXT(r, entry))
		if (r->origin == m->origin && r->seq == m->seq && (l == NO_LINK || r->down == l) &&
		    (leads_down(r) || r->phase == PHASE_REVERTING))
			return r;
	return NULL;
}

static bool is_duplicate(struct domain *d, struct relay *r, const struct relay_msg *m)
{
	int slot = pe_find(d, m->origin);
	u64 life = slot == NO_SLOT ? 0 : d->pes[slot].version.life;

	if (r->highest_until && r->life == life &&
	    (m->seq == r->highest || (d->now < r->highest_until && !seq_newer(m->seq, r->highest))))
		return true;
	/* A teardown may still carry the numbers of the originator's last life. */
	if (m->type == FAILOVER_REQUEST)
		r->life = life;
	r->highest = m->seq;
	r->highest_until = d->now + SEQ_MEMORY_MS;
	return false;
}

static void receive_request(struct domain *d, int l, const struct relay_msg *m)
{
	struct group *g = group_find(d, m->group);
	bool failover = m->type == FAILOVER_REQUEST;
	struct relay *r = NULL;

	if (failover && m->origin == d->config.id)
		return reply(d, l, *m, FAILOVER_RESPONSE, STATUS_LOOP_DETECTED);
	if (m->hops > d->config.hop_limit)
		return reply(d, l, *m, FAILOVER_RESPONSE, STATUS_HOP_LIMIT_EXCEEDED);
	if (g && m->origin != d->config.id)
		r = relay_get(g, m->origin, l);
	if (!r)
		return reply(d, l, *m, failover ? FAILOVER_RESPONSE : REVERT_RESPONSE,
			     STATUS_NO_RESOURCE);
	if (is_duplicate(d, r, m))
		return;
	group_touch(d, g);
	r->orphan = false;
	r->hops = m->hops;
	if (!failover)
		return revert(d, g, r, m->seq);

	if (leads_down(r))
		send_down(d, g, r, REVERT_REQUEST, m->seq - 1);
	enter(r, PHASE_IDLE, NEVER);
	/* We have passed it on already: it went round a cycle that avoids its originator. */
	if (relay_sender(g, m, NO_LINK))
		return reply(d, l, *m, FAILOVER_RESPONSE, STATUS_LOOP_DETECTED);
	r->seq = m->seq;
	r->tried = 0;
	r->confirmed = false;
	attempt_failed(r, STATUS_NO_RESOURCE);
}

static void receive_response(struct domain *d, int l, const struct relay_msg *m)
{
	struct group *g = group_find(d, m->group);
	struct relay *r = g ? relay_sender(g, m, l) : NULL;
	bool reverted = m->type == REVERT_RESPONSE;

	if (!r || leads_down(r) == reverted)
		return;
	group_touch(d, g);
	if (reverted) {
		send_up(d, g, r, REVERT_RESPONSE, 0, m->hops);
		enter(r, PHASE_IDLE, NEVER);
		return;
	}
	if (r == &g->own.relay) {
		if (!g->own.answered || m->status != g->own.status)
			d->log("group %u: PE %u answers %s", g->id, d->links[l].peer,
			       relay_status_name(m->status));
		g->own.answered = true;
		g->own.status = m->status;
	}
	if (m->status == STATUS_SUCCESS) {
		confirm(d, g, r, m->hops);
		enter(r, PHASE_ESTABLISHED, NEVER);
	} else {
		attempt_failed(r, m->status);
	}
}

bool relay_receive(struct domain *d, int l, struct reader msg)
{
	struct relay_msg m;

	if (!relay_msg_get(msg, &m))
		return false;
	if (m.type == FAILOVER_REQUEST || m.type == REVERT_REQUEST)
		receive_request(d, l, &m);
	else if (m.hops > d->config.hop_limit)
		return true;
	else if (m.type == LIVENESS)
		d->links[l].liveness_heard = d->now;
	else
		receive_response(d, l, &m);
	return true;
}

static void session_lost(struct relay *r, int l)
{
	if (r->up == l) {
		r->orphan = true;
		r->orphan_until = 0;
		r->highest_until = 0;
	} else if (r->down == l && r->phase == PHASE_REVERTING) {
		r->deadline = 0;
	} else if (r->down == l && leads_down(r)) {
		attempt_failed(r, STATUS_NO_RESOURCE);
	}
}

void relay_session_lost(struct group *g, int l)
{
	struct relay *r;

	session_lost(&g->own.relay, l);
	SLIST_FOREACH(r, &g->relays, entry)
		session_lost(r, l);
}

/*
 * Frames keep coming over a live ICL whose helper has gone, so its paths stand
 * until a new helper has had time to ask again.
 */
static bool upstream_gone(struct domain *d, struct group *g, struct relay *r)
{
	const struct link *link = &d->links[r->up];

	if (!g->status.exists || !(g->links & BIT(r->up)))
		return true;
	if (!r->orphan)
		return false;
	if (!link->session)
		return !link->status.alive;
	if (!r->orphan_until)
		r->orphan_until = d->now + d->config.revert_hold;
	return due(d, &g->timer, r->orphan_until);
}

static void refuse(struct domain *d, struct group *g, struct relay *r, u8 status)
{
	abandon(d, g, r);
	send_up(d, g, r, FAILOVER_RESPONSE, status, 0);
	enter(r, PHASE_IDLE, NEVER);
}

static void serve(struct domain *d, struct group *g, struct relay *r, bool can_serve)
{
	bool in_service = can_serve && group_in_service(g);

	check_downstream(d, g, r);
	if (r->phase == PHASE_IDLE || r->phase == PHASE_REVERTING)
		return;
	if (upstream_gone(d, g, r))
		return refuse(d, g, r, STATUS_NO_RESOURCE);
	if (r->phase == PHASE_ESTABLISHED) {
		/* Our own member takes the frames now. Once it has lasted, shorten the path. */
		r->deadline = in_service ? MIN(r->deadline, d->now + d->config.revert_hold) : NEVER;
		if (d->now < r->deadline)
			return;
		abandon(d, g, r);
	} else if (r->phase == PHASE_ASKING) {
		return;
	}

	if (in_service) {
		confirm(d, g, r, 0);
		enter(r, PHASE_SERVED, NEVER);
	} else if (can_serve) {
		enter(r, PHASE_WAKING, NEVER);
	} else if (!ask_next(d, g, r)) {
		/* An originator that was told Success hears of any failure as No-Resource. */
		refuse(d, g, r, r->confirmed ? STATUS_NO_RESOURCE : r->status);
	}
}

/* Moves other PEs' requests on. Returns whether any needs our members. */
bool relay_serve(struct domain *d, struct group *g, bool can_serve)
{
	struct relay **at = &SLIST_FIRST(&g->relays);
	bool needed = false;

	while (*at) {
		struct relay *r = *at;

		serve(d, g, r, can_serve);
		if (r->phase == PHASE_IDLE && due(d, &g->timer, r->highest_until)) {
			*at = SLIST_NEXT(r, entry);
			free(r);
			continue;
		}
		needed |= r->phase == PHASE_WAKING || r->phase == PHASE_SERVED;
		g->timer = MIN(g->timer, r->deadline);
		at = &SLIST_NEXT(r, entry);
	}
	return needed;
}

static u16 next_seq(struct domain *d)
{
	d->relay_seq += 2;
	return d->relay_seq;
}

static bool ask_again(struct domain *d, struct group *g)
{
	g->own.relay.seq = next_seq(d);
	return ask_next(d, g, &g->own.relay);
}

/* A round tries each ICL once. With a back-off of 0, the next follows at once. */
static void keep_asking(struct domain *d, struct group *g)
{
	struct origination *own = &g->own;
	struct relay *r = &own->relay;

	if (r->phase == PHASE_ESTABLISHED)
		own->backoff = 0;
	if (r->phase == PHASE_SEEKING && !ask_again(d, g))
		enter(r, PHASE_BACKOFF, d->now + own->backoff);
	if (leads_down(r) || (r->phase == PHASE_BACKOFF && own->backoff && d->now < r->deadline))
		return;
	own->backoff = MIN(MAX(2 * own->backoff, BACKOFF_MIN_MS), BACKOFF_MAX_MS);
	r->origin = d->config.id;
	r->tried = 0;
	if (!ask_again(d, g))
		enter(r, PHASE_BACKOFF, d->now + own->backoff);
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

	if (!leads_down(&own->relay)) {
		if (own->relay.phase != PHASE_REVERTING)
			enter(&own->relay, PHASE_IDLE, NEVER);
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
		revert(d, g, &own->relay, next_seq(d));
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

	check_downstream(d, g, &own->relay);
	if (isolated) {
		own->revert_at = 0;
		keep_asking(d, g);
	} else {
		wind_down(d, g);
	}
	g->timer = MIN(g->timer, own->relay.deadline);
}

static u32 links_of(const struct relay *r)
{
	u32 links = leads_down(r) || r->phase == PHASE_REVERTING ? BIT(r->down) : 0;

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
	return leads_down(r) ? RELAY_RELAYING : RELAY_SERVING;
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
			.type = LIVENESS, .origin = d->config.id, .seq = next_seq(d), .hops = 1,
		};

		send_msg(d, l, &m);
		link->liveness_sent = d->now;
	}
	d->next = MIN(d->next, link->liveness_sent + interval);
}
