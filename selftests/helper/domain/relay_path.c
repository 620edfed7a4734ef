// SPDX-License-Identifier: GPL-2.0
/* The steps of one originator's path, the same for our own and for another PE's. */
#include "domain/relay.h"

#define ANSWER_MS	6000

void relay_send(struct domain *d, int l, const struct relay_msg *m)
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

void path_send_down(struct domain *d, const struct group *g, const struct relay *r, u8 type,
		    u16 seq)
{
	struct relay_msg m = {
		.type = type, .origin = r->origin, .seq = seq, .hops = r->hops + 1, .group = g->id,
	};

	relay_send(d, r->down, &m);
}

/* @hops is that of the response being passed on, or 0. */
void path_send_up(struct domain *d, const struct group *g, const struct relay *r, u8 type,
		  u8 status, u8 hops)
{
	struct relay_msg m = {
		.type = type, .origin = r->origin, .seq = r->seq, .hops = hops + 1,
		.status = status, .group = g->id,
	};

	if (r->up != NO_LINK && !r->orphan)
		relay_send(d, r->up, &m);
}

u16 relay_next_seq(struct domain *d)
{
	d->relay_seq += 2;
	return d->relay_seq;
}

bool path_leads_down(const struct relay *r)
{
	return r->phase == PHASE_ASKING || r->phase == PHASE_ESTABLISHED;
}

void path_enter(struct relay *r, enum relay_phase phase, u64 deadline)
{
	r->phase = phase;
	r->deadline = deadline;
}

/* Gives up what lies beyond this PE, and waits for no answer. */
void path_abandon(struct domain *d, const struct group *g, const struct relay *r)
{
	if (path_leads_down(r))
		path_send_down(d, g, r, REVERT_REQUEST, r->seq + 1);
}

void path_failed(struct relay *r, u8 status)
{
	r->status = status;
	path_enter(r, PHASE_SEEKING, NEVER);
}

void path_confirm(struct domain *d, const struct group *g, struct relay *r, u8 hops)
{
	if (!r->confirmed)
		path_send_up(d, g, r, FAILOVER_RESPONSE, STATUS_SUCCESS, hops);
	r->confirmed = true;
}

void path_revert(struct domain *d, const struct group *g, struct relay *r, u16 seq)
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
bool path_ask_next(struct domain *d, struct group *g, struct relay *r)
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
		link_give_way(d, l);
		path_enter(r, PHASE_ASKING, d->now + ANSWER_MS);
		path_send_down(d, g, r, FAILOVER_REQUEST, r->seq);
		return true;
	}
	return false;
}

void path_check(struct domain *d, struct group *g, struct relay *r)
{
	if ((path_leads_down(r) && !(g->links & BIT(r->down))) ||
	    (r->phase == PHASE_ASKING && d->now >= r->deadline)) {
		path_abandon(d, g, r);
		path_failed(r, STATUS_NO_RESOURCE);
	} else if (r->phase == PHASE_REVERTING && d->now >= r->deadline) {
		path_revert(d, g, r, r->seq);
	}
}
