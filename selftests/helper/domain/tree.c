// SPDX-License-Identifier: GPL-2.0
/*
 * The tree that unmarked frames keep to, and the other settings of ICLs.
 *
 * Every attended PE works out the same forest from the same records, and none
 * acts until all have announced a digest of those records. Everything beyond
 * the attended PEs is taken for one node, with its ends of all ICLs open. A
 * link that closes no cycle then closes none whatever the others do, or have
 * yet to do on a view that they agreed earlier.
 */
#include "domain/types.h"

#define OUTSIDE		SLOTS

/* The order in which ICLs are offered to the forest: working ones keep their place. */
enum edge_class {
	OPEN_INNER,
	OPEN_OUTER,
	BLOCKED_INNER,
	BLOCKED_OUTER,
	UNUSABLE,
};

struct forest {
	int parent[SLOTS + 1];
	bool work;			/* some PE has an end to change */
	bool blocked[MAX_ICLS];		/* our ends, afterwards */
};

static bool in_ring(const struct domain *d)
{
	int count = 0;

	for (int l = 0; l < MAX_ICLS; l++)
		count += d->links[l].peer != 0;
	return count > 1;
}

/* Plain frames need both ends to want them. Until the peer is known, nothing changes. */
static u32 wanted_encap(const struct domain *d, const struct link *link)
{
	const struct node_link *far = far_end(d, SELF, link->peer);

	if (link->status.mark_refused)
		return MCLAG_ENCAP_NONE;
	if (link->encap == MCLAG_ENCAP_MARK)
		return MCLAG_ENCAP_MARK;
	if (far)
		return far->encap;
	return link->status.exists ? link->status.settings.encap : link->encap;
}

struct link_settings link_wanted(const struct domain *d, const struct link *link)
{
	bool ring = in_ring(d);

	return (struct link_settings){
		.blocked = ring && (link->blocked || !link->status.alive),
		.ring = ring,
		.encap = wanted_encap(d, link),
	};
}

bool link_on_tree(const struct domain *d, const struct link *link)
{
	const struct node_link *far = far_end(d, SELF, link->peer);

	return link->status.alive && !link->blocked && far && !far->blocked;
}

void tree_apply(struct domain *d)
{
	for (int l = 0; l < MAX_ICLS; l++) {
		struct link *link = &d->links[l];
		struct link_settings *have = &link->status.settings;
		struct link_settings want = link_wanted(d, link);

		link->blocked = want.blocked;
		if (!link->status.exists || (want.blocked == have->blocked &&
					     want.ring == have->ring && want.encap == have->encap))
			continue;
		d->log("ICL to PE %u: %s, encap %s", link->peer, want.blocked ? "blocked" : "open",
		       encap_name(want.encap));
		if (want.encap != have->encap)
			group_touch_all(d);
		*have = want;
		d->ops->set_link(d->ctx, link->peer, &want);
	}
}

static bool join(struct forest *f, int a, int b)
{
	while (f->parent[a] != a)
		a = f->parent[a];
	while (f->parent[b] != b)
		b = f->parent[b];
	f->parent[a] = b;
	return a != b;
}

static enum edge_class classify(const struct node_link *near, const struct node_link *far)
{
	if (!far)
		return !near->blocked ? OPEN_OUTER : near->alive ? BLOCKED_OUTER : UNUSABLE;
	if (!near->blocked && !far->blocked)
		return OPEN_INNER;
	return near->alive && far->alive ? BLOCKED_INNER : UNUSABLE;
}

static void decide_end(const struct domain *d, struct forest *f, int slot,
		       const struct node_link *end, bool blocked)
{
	int l = slot == SELF ? link_find(d, end->peer) : NO_LINK;

	f->work |= end->blocked != blocked;
	if (l != NO_LINK)
		f->blocked[l] = blocked;
}

static void offer_links(const struct domain *d, struct forest *f, u32 attended, int slot,
			enum edge_class class)
{
	const struct node_record *node = &d->pes[slot].node;

	for (int i = 0; i < node->n_links; i++) {
		const struct node_link *near = &node->links[i], *far = NULL;
		int peer = pe_find(d, near->peer);
		bool needed;

		if (peer != NO_SLOT && (attended & BIT(peer)))
			far = node_link_to(&d->pes[peer].node, node->id);
		if (classify(near, far) != class || (far && near->peer < node->id))
			continue;
		needed = join(f, slot, far ? peer : OUTSIDE);
		/* A cycle through the outside is only supposed, and closes nothing. */
		decide_end(d, f, slot, near, !needed && class != OPEN_OUTER);
		if (far)
			decide_end(d, f, peer, far, !needed);
	}
}

static int sort_by_id(const struct domain *d, u32 slots, int sorted[SLOTS])
{
	int count = 0;

	while (slots) {
		int slot = set_pop(&slots), i = count++;

		for (; i && d->pes[sorted[i - 1]].node.id > d->pes[slot].node.id; i--)
			sorted[i] = sorted[i - 1];
		sorted[i] = slot;
	}
	return count;
}

static u64 mix(u64 digest, u64 value)
{
	digest = (digest ^ value) * 0x9e3779b97f4a7c15ULL;
	return digest ^ digest >> 29;
}

void tree_update(struct domain *d, u32 attended)
{
	int sorted[SLOTS], count = sort_by_id(d, attended, sorted);
	struct forest f = {};

	for (int i = 0; i <= OUTSIDE; i++)
		f.parent[i] = i;
	for (int l = 0; l < MAX_ICLS; l++)
		f.blocked[l] = d->links[l].blocked;
	for (enum edge_class class = OPEN_INNER; class < UNUSABLE; class++)
		for (int i = 0; i < count; i++)
			offer_links(d, &f, attended, sorted[i], class);

	d->view = 0;
	if (!f.work)
		return;
	for (int i = 0; i < count; i++) {
		const struct pe *pe = &d->pes[sorted[i]];

		d->view = mix(mix(mix(d->view, pe->node.id), pe->version.life), pe->node.topology);
	}
	d->view |= 1;
	for (int i = 0; i < count; i++)
		if (sorted[i] != SELF && d->pes[sorted[i]].node.view != d->view)
			return;
	for (int l = 0; l < MAX_ICLS; l++)
		d->links[l].blocked = f.blocked[l];
	tree_apply(d);
}
