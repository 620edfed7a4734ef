// SPDX-License-Identifier: GPL-2.0
/* Who is joined to whom, from the node records. */
#include "domain/types.h"

const struct node_link *node_link_to(const struct node_record *node, u32 peer)
{
	for (int i = 0; i < node->n_links; i++)
		if (node->links[i].peer == peer)
			return &node->links[i];
	return NULL;
}

/* What @peer says of its link to the PE in @slot, or NULL. */
const struct node_link *far_end(const struct domain *d, int slot, u32 peer)
{
	int far = pe_find(d, peer);

	return far == NO_SLOT ? NULL : node_link_to(&d->pes[far].node, d->pes[slot].node.id);
}

/* An ICL as one of its ends reports it. */
struct edge {
	int from, to;
	const struct node_link *near, *far;	/* @far may be NULL */
};

/* Visits every PE that @follow leads to from us, and returns them. */
static u32 explore(const struct domain *d, struct outlook *o,
		   bool (*follow)(struct outlook *o, const struct edge *e))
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
			if (!follow(o, &e))
				continue;
			todo |= BIT(e.to) & ~found;
			found |= BIT(e.to);
		}
	}
	return found;
}

static bool has_session(struct outlook *o, const struct edge *e)
{
	return e->near->session && e->far && e->far->session;
}

/* An attended PE's word on an ICL overrides the old record of an unattended one. */
static bool is_alive(const struct outlook *o, const struct edge *e)
{
	bool near_current = o->attended & BIT(e->from), far_current = o->attended & BIT(e->to);

	if (near_current != far_current)
		return near_current ? e->near->alive : e->far && e->far->alive;
	return e->near->alive && (!e->far || e->far->alive);
}

static bool note_edge(struct outlook *o, const struct edge *e)
{
	if (!is_alive(o, e))
		return true;
	o->adjacent[e->from] |= BIT(e->to);
	o->adjacent[e->to] |= BIT(e->from);
	if (o->attended & BIT(e->from)) {
		o->side |= BIT(e->to);
		if (e->near->peer_idle)
			o->idle |= BIT(e->to) & ~o->attended;
	}
	return true;
}

void topology_find_side(struct domain *d, struct outlook *o)
{
	o->attended = explore(d, o, has_session);
	o->side = o->attended;
	d->members = explore(d, o, note_edge);
}

/* Dead ICLs count here: one may return before the kernel is told. */
static void find_shape(const struct domain *d, struct outlook *o)
{
	u32 n_pes = __builtin_popcount(d->members), ends = 0;
	bool known = true, branches = false, cycle;

	for (u32 slots = d->members; slots;) {
		const struct pe *pe = &d->pes[set_pop(&slots)];

		known &= pe->known;
		branches |= pe->node.n_links > 2;
		ends += pe->node.n_links;
	}
	cycle = ends >= 2 * n_pes;
	o->hop_limit = d->config.hop_limit;
	if (known && cycle)
		o->hop_limit = MIN(o->hop_limit, n_pes - 1);
	/* At a fork, a frame that takes the long way could go round, or run out of hops. */
	o->shortest_only = branches && (cycle || n_pes - 1 > o->hop_limit);
}

/* @rivals are known to be cut off, whatever old records say. */
void topology_find_paths(const struct domain *d, struct outlook *o, u32 rivals)
{
	o->believed = BIT(SELF);
	for (u32 todo = o->believed; todo;) {
		int slot = set_pop(&todo);
		const struct pe *pe = &d->pes[slot];

		o->adjacent[slot] &= ~rivals;
		todo |= o->adjacent[slot] & ~o->believed;
		o->believed |= o->adjacent[slot];
		if (pe->known && pe->n_records >= pe->node.n_groups)
			o->complete |= BIT(slot);
		if (pe->node.unfit)
			o->unfit |= BIT(slot);
	}
	find_shape(d, o);
}
