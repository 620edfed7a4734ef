// SPDX-License-Identifier: GPL-2.0
/* Relay messages from neighbours, and the paths that other PEs ask of us. */
#include <stdlib.h>

#include "domain/relay.h"

/* One counter serves all groups, so a number says nothing of those that come much later. */
#define SEQ_MEMORY_MS	10000
#define MAX_RELAYS	(MAX_PES * MAX_ICLS)

/* Answers a request that leaves no state. */
static void reply(struct domain *d, int l, struct relay_msg m, u8 type, u8 status)
{
	m.type = type;
	m.status = status;
	m.hops = 1;
	relay_send(d, l, &m);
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

/* Who sent the request with @m's originator and number down one of @links. */
static struct relay *relay_sender(struct group *g, const struct relay_msg *m, u32 links)
{
	struct relay *r = &g->own.relay;

	if (r->origin != m->origin)
		r = SLIST_FIRST(&g->relays);
	for (; r; r = SLIST_NEXT(r, entry))
		if (r->origin == m->origin && r->seq == m->seq && (links & BIT(r->down)) &&
		    (path_leads_down(r) || r->phase == PHASE_REVERTING))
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
		return path_revert(d, g, r, m->seq);

	if (path_leads_down(r))
		path_send_down(d, g, r, REVERT_REQUEST, m->seq - 1);
	path_enter(r, PHASE_IDLE, NEVER);
	/* We have passed it on already: it went round a cycle that avoids its originator. */
	if (relay_sender(g, m, ~0U))
		return reply(d, l, *m, FAILOVER_RESPONSE, STATUS_LOOP_DETECTED);
	r->seq = m->seq;
	r->tried = 0;
	r->confirmed = false;
	path_failed(r, STATUS_NO_RESOURCE);
}

static void receive_response(struct domain *d, int l, const struct relay_msg *m)
{
	struct group *g = group_find(d, m->group);
	struct relay *r = g ? relay_sender(g, m, BIT(l)) : NULL;
	bool reverted = m->type == REVERT_RESPONSE;

	if (!r || path_leads_down(r) == reverted)
		return;
	group_touch(d, g);
	if (reverted) {
		path_send_up(d, g, r, REVERT_RESPONSE, 0, m->hops);
		path_enter(r, PHASE_IDLE, NEVER);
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
		path_confirm(d, g, r, m->hops);
		path_enter(r, PHASE_ESTABLISHED, NEVER);
	} else {
		path_failed(r, m->status);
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
	} else if (r->down == l && path_leads_down(r)) {
		path_failed(r, STATUS_NO_RESOURCE);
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
	path_abandon(d, g, r);
	path_send_up(d, g, r, FAILOVER_RESPONSE, status, 0);
	path_enter(r, PHASE_IDLE, NEVER);
}

static void serve(struct domain *d, struct group *g, struct relay *r, bool can_serve)
{
	bool in_service = can_serve && group_in_service(g);

	path_check(d, g, r);
	if (r->phase == PHASE_IDLE || r->phase == PHASE_REVERTING)
		return;
	if (upstream_gone(d, g, r))
		return refuse(d, g, r, STATUS_NO_RESOURCE);
	if (r->phase == PHASE_ESTABLISHED) {
		/* Our own member takes the frames now. Once it has lasted, shorten the path. */
		r->deadline = in_service ? MIN(r->deadline, d->now + d->config.revert_hold) : NEVER;
		if (d->now < r->deadline)
			return;
		path_abandon(d, g, r);
	} else if (r->phase == PHASE_ASKING) {
		return;
	}

	if (in_service) {
		path_confirm(d, g, r, 0);
		path_enter(r, PHASE_SERVED, NEVER);
	} else if (can_serve) {
		path_enter(r, PHASE_WAKING, NEVER);
	} else if (!path_ask_next(d, g, r)) {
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
