// SPDX-License-Identifier: GPL-2.0
/* The tree that the bridges' frames keep to. An ICL blocks itself when it fails, and
 * only this opens it.
 *
 * Every PE of a partition works out the same spanning forest from the same adverts,
 * and none acts until all have announced the same digest of those adverts.
 *
 * We cannot know what the other PEs do, so we assume the worst: that they are one
 * node, OUTSIDE, with all its ICLs open. An ICL that closes no cycle even then is
 * safe to open, also while a PE is still acting on an earlier digest.
 */
#include "topology.h"

#define OUTSIDE MCLAG_SLOTS

/* The order in which ICLs are offered to the forest: working ones keep their place. */
enum edge_class {
	OPEN_INNER,
	OPEN_OUTER,
	BLOCKED_INNER,
	BLOCKED_OUTER,
	UNUSABLE,
};

struct forest {
	u8 parent[MCLAG_SLOTS + 1];
	bool work;		/* some PE has an end to change */
	unsigned long changes;	/* which of our own links */
	u32 open_digest;	/* of the ICLs that are open now */
	u32 n_open;
};

static bool join(struct forest *f, unsigned int a, unsigned int b)
{
	while (f->parent[a] != a)
		a = f->parent[a];
	while (f->parent[b] != b)
		b = f->parent[b];
	f->parent[a] = b;
	return a != b;
}

static enum edge_class class_of(const struct mclag_pe_link *near, const struct mclag_pe_link *far)
{
	if (far)
		return near->blocked || far->blocked ? BLOCKED_INNER : OPEN_INNER;
	if (!near->id)
		return UNUSABLE;
	if (!near->blocked)
		return OPEN_OUTER;
	return near->alive ? BLOCKED_OUTER : UNUSABLE;
}

static void decide_end(const struct mclag_topology *t, struct forest *f, unsigned int slot,
		       const struct mclag_pe_link *end, bool blocked)
{
	if (end->blocked == blocked)
		return;
	f->work = true;
	if (slot == MCLAG_SELF)
		f->changes |= BIT(end - t->pes[slot].links);
}

static void offer_links(const struct mclag_topology *t, struct forest *f, unsigned int slot,
			enum edge_class class)
{
	const struct mclag_pe *pe = &t->pes[slot];
	const struct mclag_pe_link *near, *far;

	for (near = pe->links; near < pe->links + MCLAG_MAX_PATHS; near++) {
		int peer = mclag_far_end(t, slot, near, &far);
		bool needed;

		if (class_of(near, far) != class || (far && mclag_outranks(&t->pes[peer], pe)))
			continue;
		needed = join(f, slot, far ? peer : OUTSIDE);
		if (class == OPEN_INNER) {
			f->open_digest += mclag_mix(pe->nonce, near->nonce);
			f->n_open++;
		}

		/* A cycle through OUTSIDE is only assumed, so it blocks no ICL that is open. */
		decide_end(t, f, slot, near, !needed && class != OPEN_OUTER);
		if (far)
			decide_end(t, f, peer, far, !needed);
	}
}

static void grow(const struct mclag_topology *t, struct forest *f)
{
	unsigned int slot, i, count = 0;
	u8 sorted[MCLAG_SLOTS];
	enum edge_class class;

	mclag_for_each_slot(slot, t->partition) {
		for (i = count++; i && mclag_outranks(&t->pes[slot], &t->pes[sorted[i - 1]]); i--)
			sorted[i] = sorted[i - 1];
		sorted[i] = slot;
	}
	*f = (struct forest){};
	for (i = 0; i <= OUTSIDE; i++)
		f->parent[i] = i;
	for (class = OPEN_INNER; class < UNUSABLE; class++)
		for (i = 0; i < count; i++)
			offer_links(t, f, sorted[i], class);
}

static bool all_agree(struct mclag_topology *t)
{
	unsigned int slot;
	u32 digest = 0;

	mclag_for_each_slot(slot, t->partition)
		digest += mclag_mix(t->pes[slot].nonce, t->pes[slot].links_version);
	t->pes[MCLAG_SELF].tree_digest = digest | 1;
	mclag_for_each_slot(slot, t->partition)
		if (t->pes[slot].tree_digest != (digest | 1))
			return false;
	return true;
}

void mclag_tree_update(struct mclag_topology *t)
{
	struct mclag_pe *self = &t->pes[MCLAG_SELF];
	struct forest f;
	unsigned int i;

	for (grow(t, &f); f.work && all_agree(t) && f.changes; grow(t, &f)) {
		for_each_set_bit(i, &f.changes, MCLAG_MAX_PATHS)
			self->links[i].blocked = !self->links[i].blocked;
		self->links_version++;
	}
	if (f.work)
		t->decided = false;
	else
		self->tree_digest = 0;

	/* Hosts lie another way only after an ICL has opened, and not when one has failed. */
	t->tree_turns += f.open_digest != t->tree && f.n_open >= t->tree_size;
	t->tree = f.open_digest;
	t->tree_size = f.n_open;
}
