// SPDX-License-Identifier: GPL-2.0
/* Who is joined to whom, from the node records. */
#include "domain/domain.h"

const struct node_link *node_link_to(const struct node_record *node, u32 peer)
{
	for (int i = 0; i < node->n_links; i++)
		if (node->links[i].peer == peer)
			return &node->links[i];
	return nullptr;
}

/* An ICL as one of its ends reports it. */
struct edge {
	int from, to;
	const struct node_link *near, *far;	/* @far may be nullptr */
};

/* Visits every PE that @follow leads to from us, and returns them. */
static u32 explore(const struct domain *d, struct topology *t,
		   bool (*follow)(struct topology *t, const struct edge *e))
{
	u32 found = BIT(SELF);

	for (u32 todo = found; todo;) {
		struct edge e = { .from = set_pop(&todo) };
		const struct node_record *node = &d->pes[e.from].node;

		for (int i = 0; i < node->n_links; i++) {
			e.near = &node->links[i];
			e.to = pe_find(d, e.near->peer);
			if (e.to == NO_SLOT)
				continue;
			e.far = node_link_to(&d->pes[e.to].node, node->id);
			if (!follow(t, &e))
				continue;
			todo |= BIT(e.to) & ~found;
			found |= BIT(e.to);
		}
	}
	return found;
}

static bool has_session(struct topology *t, const struct edge *e)
{
	return e->near->session && e->far && e->far->session;
}

/* A connected PE's record of an ICL is current, so it overrides that of the other end. */
static bool is_alive(const struct topology *t, const struct edge *e)
{
	bool near_current = t->connected & BIT(e->from), far_current = t->connected & BIT(e->to);

	if (near_current != far_current)
		return near_current ? e->near->alive : e->far && e->far->alive;
	return e->near->alive && (!e->far || e->far->alive);
}

static bool note_edge(struct topology *t, const struct edge *e)
{
	if (!is_alive(t, e))
		return true;
	t->adjacent[e->from] |= BIT(e->to);
	t->adjacent[e->to] |= BIT(e->from);
	if (t->connected & BIT(e->from)) {
		t->partition |= BIT(e->to);
		if (e->near->peer_idle)
			t->idle |= BIT(e->to) & ~t->connected;
	}
	return true;
}

/* Dead ICLs count here: one may return before the module is told. */
static void find_shape(const struct domain *d, struct topology *t)
{
	u32 n_pes = __builtin_popcount(d->in_domain), ends = 0;
	bool known = true, branches = false, cycle;

	for_each_bit(slot, d->in_domain) {
		const struct pe *pe = &d->pes[slot];

		known &= pe->known;
		branches |= pe->node.n_links > 2;
		ends += pe->node.n_links;
	}
	cycle = ends >= 2 * n_pes;
	t->hop_limit = d->config.hop_limit;
	if (known && cycle)
		t->hop_limit = MIN(t->hop_limit, n_pes - 1);
	/* At a fork, a frame that takes the long way could go round, or run out of hops. */
	t->shortest_only = branches && (cycle || n_pes - 1 > t->hop_limit);
}

/* The PEs that the modules find joined to us. That outweighs what old records say. */
static u32 find_joined(struct domain *d, struct topology *t)
{
	u32 joined = BIT(SELF);

	for_each_sighting(pe, &d->view) {
		int slot = pe_find(d, pe->id);

		if (slot != NO_SLOT && slot != SELF && pe->presence != MCLAG_PRESENCE_MISSING)
			d->pes[slot].drained = pe->drained;
		if (pe->presence != MCLAG_PRESENCE_JOINED)
			continue;
		t->hidden |= slot == NO_SLOT;
		if (slot == NO_SLOT)
			continue;
		joined |= BIT(slot);
		t->joining |= pe->daemon_up ? BIT(slot) & ~t->connected : 0;
	}
	return joined;
}

void topology_find(struct domain *d, struct topology *t)
{
	u32 joined;

	t->connected = explore(d, t, has_session);
	t->partition = t->connected;
	d->in_domain = explore(d, t, note_edge);
	joined = find_joined(d, t) | t->partition;

	t->reachable = BIT(SELF);
	for (u32 todo = t->reachable; todo;) {
		int slot = set_pop(&todo);
		const struct pe *pe = &d->pes[slot];

		t->adjacent[slot] &= joined;
		todo |= t->adjacent[slot] & ~t->reachable;
		t->reachable |= t->adjacent[slot];
		if (pe->known && pe->n_records >= pe->node.n_groups)
			t->complete |= BIT(slot);
		if (pe->node.ineligible)
			t->ineligible |= BIT(slot);
	}
	t->hidden |= joined & ~t->reachable;
	find_shape(d, t);
}
