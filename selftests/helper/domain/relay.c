// SPDX-License-Identifier: GPL-2.0
/*
 * The draft's ICL relay. Frames do not wait for it: it brings standby members
 * into service, confirms the path and watches it.
 *
 * An originator uses the even sequence numbers. The odd ones are for a relaying
 * PE that tears down its own part of a path.
 */
#include "domain/domain.h"

constexpr int ANSWER_MS = 6000;
constexpr u32 BACKOFF_MIN_MS = 250;
constexpr u32 BACKOFF_MAX_MS = 8000;
/* One counter serves all groups and may wrap between two requests, so forget it in time. */
constexpr int SEQ_MEMORY_MS = 10000;
constexpr int MAX_RELAYS = MAX_PES * MAX_ICLS;

/* The steps of a path, the same for our own and for another PE's */

static void relay_send(struct domain *d, int l, const struct relay_msg *m)
{
	u8 data[RELAY_MSG_MAX];
	struct writer w = WRITER(data);

	if (!d->peers[l].session)
		return;
	/* The news of an originator's restart must travel ahead of its requests. */
	if (d->peers[l].unsent_nodes)
		lsdb_flush(d, l, false);
	relay_msg_put(&w, m);
	iccp_send(d->peers[l].iccp, MSG_RELAY, data, w.len);
}

static void path_send_down(struct domain *d, const struct group *g, const struct relay *r,
			   enum relay_type type, u16 seq)
{
	struct relay_msg m = {
		.type = type, .origin = r->origin, .seq = seq, .hops = r->hops + 1, .group = g->id,
	};

	relay_send(d, r->down, &m);
}

/* @hops is that of the response being passed on, or 0. */
static void path_send_up(struct domain *d, const struct group *g, const struct relay *r,
			 enum relay_type type, enum relay_status status, u8 hops)
{
	struct relay_msg m = {
		.type = type, .origin = r->origin, .seq = r->seq, .hops = hops + 1,
		.status = status, .group = g->id,
	};

	if (r->up != NO_LINK && !r->upstream_lost)
		relay_send(d, r->up, &m);
}

static u16 relay_next_seq(struct domain *d)
{
	d->relay_seq += 2;
	return d->relay_seq;
}

static bool path_leads_down(const struct relay *r)
{
	return r->phase == PHASE_ASKING || r->phase == PHASE_ESTABLISHED;
}

static void path_enter(struct relay *r, enum relay_phase phase, u64 deadline)
{
	r->phase = phase;
	r->deadline = deadline;
}

/* Gives up what lies beyond this PE, and waits for no answer. */
static void path_abandon(struct domain *d, const struct group *g, const struct relay *r)
{
	if (path_leads_down(r))
		path_send_down(d, g, r, REVERT_REQUEST, r->seq + 1);
}

static void path_failed(struct relay *r, enum relay_status status)
{
	r->status = status;
	path_enter(r, PHASE_SEEKING, NEVER);
}

static void path_confirm(struct domain *d, const struct group *g, struct relay *r, u8 hops)
{
	if (!r->confirmed)
		path_send_up(d, g, r, FAILOVER_RESPONSE, STATUS_SUCCESS, hops);
	r->confirmed = true;
}

static void path_revert(struct domain *d, const struct group *g, struct relay *r, u16 seq)
{
	r->seq = seq;
	if (path_leads_down(r)) {
		path_send_down(d, g, r, REVERT_REQUEST, seq);
		path_enter(r, PHASE_REVERTING, d->now + ANSWER_MS);
	} else {
		path_send_up(d, g, r, REVERT_RESPONSE, 0, 0);
		path_enter(r, PHASE_IDLE, NEVER);
	}
}

/* Sends the request over the next ICL of the path, if there is one. */
static bool path_ask_next(struct domain *d, struct group *g, struct relay *r)
{
	for (u32 i = 0; i < g->config.n_paths; i++) {
		int l = link_find(d, g->config.path[i]);

		if (l == NO_LINK || l == r->up || (r->tried & BIT(l)) ||
		    !peer_is_usable(&d->peers[l]))
			continue;
		if (r->hops >= d->config.hop_limit) {
			r->status = STATUS_HOP_LIMIT_EXCEEDED;
			return false;
		}
		r->tried |= BIT(l);
		r->down = l;
		path_enter(r, PHASE_ASKING, d->now + ANSWER_MS);
		path_send_down(d, g, r, FAILOVER_REQUEST, r->seq);
		return true;
	}
	return false;
}

static void path_check(struct domain *d, struct group *g, struct relay *r)
{
	if ((path_leads_down(r) && !(g->links & BIT(r->down))) ||
	    (r->phase == PHASE_ASKING && d->now >= r->deadline)) {
		path_abandon(d, g, r);
		path_failed(r, STATUS_NO_RESOURCE);
	} else if (r->phase == PHASE_REVERTING && d->now >= r->deadline) {
		path_revert(d, g, r, r->seq);
	}
}

/* This PE as an originator: it asks while it is isolated, and reverts afterwards */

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

/* Each isolation adds a penalty. What is left of the earlier ones delays the revert. */
static void dampen(struct domain *d, struct origination *own)
{
	own->damping.empty_at = MIN(own->damping.empty_at, d->now + d->config.relay_damp_max);
	bucket_add(&own->damping, d->now, d->config.relay_damp_penalty);
}

static void revert_when_due(struct domain *d, struct group *g)
{
	struct origination *own = &g->own;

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
		own->revert_at = d->now + d->config.revert_hold +
				 bucket_level(&own->damping, d->now + d->config.relay_damp_penalty);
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
		revert_when_due(d, g);
	}
	g->timer = MIN(g->timer, own->relay.deadline);
}

/* Messages from neighbours, and the paths that other PEs ask of us */

/* Answers a request that leaves no state. */
static void reply(struct domain *d, int l, struct relay_msg m, enum relay_type type,
		  enum relay_status status)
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
		return nullptr;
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
	return nullptr;
}

static bool is_duplicate(struct domain *d, struct relay *r, const struct relay_msg *m)
{
	int slot = pe_find(d, m->origin);
	u64 incarnation = slot == NO_SLOT ? 0 : d->pes[slot].version.incarnation;

	if (r->highest_until && r->incarnation == incarnation &&
	    (m->seq == r->highest || (d->now < r->highest_until && !seq_newer(m->seq, r->highest))))
		return true;
	/* A teardown may still carry the numbers of the originator's last incarnation. */
	if (m->type == FAILOVER_REQUEST)
		r->incarnation = incarnation;
	r->highest = m->seq;
	r->highest_until = d->now + SEQ_MEMORY_MS;
	return false;
}

static void receive_request(struct domain *d, int l, const struct relay_msg *m)
{
	struct group *g = group_find(d, m->group);
	bool failover = m->type == FAILOVER_REQUEST;
	struct relay *r = nullptr;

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
	r->upstream_lost = false;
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
	struct relay *r = g ? relay_sender(g, m, BIT(l)) : nullptr;
	bool reverted = m->type == REVERT_RESPONSE;

	if (!r || path_leads_down(r) == reverted)
		return;
	group_touch(d, g);
	if (reverted) {
		path_send_up(d, g, r, REVERT_RESPONSE, 0, m->hops);
		path_enter(r, PHASE_IDLE, NEVER);
		return;
	}
	if (r == &g->own.relay && g->own.last_status != relay_status_name(m->status)) {
		g->own.last_status = relay_status_name(m->status);
		log_event("group %u: PE %u answers %s", g->id, d->peers[l].config.id,
			  g->own.last_status);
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
		d->peers[l].liveness_heard = d->now;
	else
		receive_response(d, l, &m);
	return true;
}

static void session_lost(struct relay *r, int l)
{
	if (r->up == l) {
		r->upstream_lost = true;
		r->upstream_grace_until = 0;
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
 * Frames keep coming over a live ICL whose mclagd has gone, so its paths stand
 * until a new one has had time to ask again.
 */
static bool upstream_gone(struct domain *d, struct group *g, struct relay *r)
{
	const struct peer *peer = &d->peers[r->up];

	if (!g->status.exists || !(g->links & BIT(r->up)))
		return true;
	if (!r->upstream_lost)
		return false;
	if (!peer->session)
		return !peer->status.alive;
	if (!r->upstream_grace_until)
		r->upstream_grace_until = d->now + d->config.revert_hold;
	return due(d, &g->timer, r->upstream_grace_until);
}

static void refuse(struct domain *d, struct group *g, struct relay *r, enum relay_status status)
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

/* What a group's paths add up to */

static u32 links_of(const struct relay *r)
{
	u32 links = path_leads_down(r) || r->phase == PHASE_REVERTING ? BIT(r->down) : 0;

	if (r->phase != PHASE_IDLE && r->up != NO_LINK && !r->upstream_lost)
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
		log_event("group %u: relay operational: no path remains", g->id);
	else if (state != g->relay_state)
		log_event("group %u: relay %s for PE %u", g->id, relay_state_name(state), cause);
	g->relay_state = state;

	for_each_bit(l, links ^ g->relay_links) {
		struct peer *peer = &d->peers[l];

		if (!peer->relay_groups) {
			peer->liveness_sent = d->now;
			peer->liveness_heard = d->now;
		}
		peer->relay_groups += links & BIT(l) ? 1 : -1;
	}
	g->relay_links = links;
}

/* One Liveness speaks for every path over the link. */
void relay_liveness(struct domain *d, int l)
{
	struct peer *peer = &d->peers[l];
	u64 interval = d->config.liveness_interval, expected;
	int slot;

	if (!peer->relay_groups || !peer->session)
		return;
	slot = pe_find(d, peer->config.id);
	expected = slot == NO_SLOT ? interval : MAX(interval, d->pes[slot].node.liveness_interval);
	peer->liveness_heard = MIN(peer->liveness_heard, d->now);
	/* A message is missed when it is half an interval late. */
	if (due(d, &d->next,
		peer->liveness_heard + expected * d->config.liveness_misses + expected / 2))
		return peer_reset(d, l, "Liveness was missed");
	if (d->now >= peer->liveness_sent + interval) {
		struct relay_msg m = {
			.type = LIVENESS, .origin = d->config.id, .seq = relay_next_seq(d),
			.hops = 1,
		};

		relay_send(d, l, &m);
		peer->liveness_sent = d->now;
	}
	d->next = MIN(d->next, peer->liveness_sent + interval);
}

u32 relay_route(const struct domain *d, const struct group *g, u32 path[MAX_PES])
{
	const struct relay *r;

	if (g->relay_state == RELAY_SERVING) {
		path[0] = d->config.id;
		return 1;
	}
	if (g->own.relay.phase == PHASE_ESTABLISHED)
		return reach_path(d, g, g->own.relay.down, path);
	SLIST_FOREACH(r, &g->relays, entry)
		if (r->phase == PHASE_ESTABLISHED)
			return reach_path(d, g, r->down, path);
	return 0;
}
