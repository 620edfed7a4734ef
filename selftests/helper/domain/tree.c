// SPDX-License-Identifier: GPL-2.0
/*
 * The tree that unmarked frames keep to, and the other settings of ICLs.
 *
 * Every connected PE works out the same spanning forest from the same records,
 * and none acts until all have announced the same digest of those records.
 *
 * We cannot know what the other PEs do, so we assume the worst: that they are one
 * node, OUTSIDE, with all its ICLs open. An ICL that closes no cycle even then is
 * safe to open, also while a PE is still acting on an earlier digest.
 */
#include "domain/domain.h"

constexpr int OUTSIDE = SLOTS;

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

/* What @peer says of its ICL to us, if we know. */
static const struct node_link *far_end(const struct domain *d, const struct peer *peer)
{
	int slot = pe_find(d, peer->config.id);

	return slot == NO_SLOT ? nullptr : node_link_to(&d->pes[slot].node, d->config.id);
}

static bool in_ring(const struct domain *d)
{
	int count = 0;

	for_each_icl(peer, d)
		count++;
	return count > 1;
}

/* Plain frames need both ends to want them. Until the peer is known, nothing changes. */
static u32 wanted_encap(const struct domain *d, const struct peer *peer)
{
	const struct node_link *far = far_end(d, peer);

	if (peer->status.mark_refused)
		return MCLAG_ENCAP_NONE;
	if (peer->config.encap == MCLAG_ENCAP_MARK)
		return MCLAG_ENCAP_MARK;
	if (far)
		return far->encap;
	return peer->status.exists ? peer->status.settings.encap : peer->config.encap;
}

struct link_settings tree_settings(const struct domain *d, const struct peer *peer)
{
	bool ring = in_ring(d);

	return (struct link_settings){
		.blocked = ring && (peer->blocked || !peer->status.alive),
		.ring = ring,
		.encap = wanted_encap(d, peer),
	};
}

bool link_on_tree(const struct domain *d, const struct peer *peer)
{
	const struct node_link *far = far_end(d, peer);

	return peer->status.alive && !peer->blocked && far && !far->blocked;
}

void tree_apply(struct domain *d)
{
	for_each_icl(peer, d) {
		struct link_settings *have = &peer->status.settings;
		struct link_settings want = tree_settings(d, peer);

		peer->blocked = want.blocked;
		if (!peer->status.exists || (want.blocked == have->blocked &&
					     want.ring == have->ring && want.encap == have->encap))
			continue;
		log_event("ICL to PE %u: %s, encap %s", peer->config.id,
			  want.blocked ? "blocked" : "open", encap_names[want.encap]);
		if (want.encap != have->encap)
			group_touch_all(d);
		*have = want;
		module_set_icl(d, peer);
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

static void offer_links(const struct domain *d, struct forest *f, u32 connected, int slot,
			enum edge_class class)
{
	const struct node_record *node = &d->pes[slot].node;

	for (int i = 0; i < node->n_links; i++) {
		const struct node_link *near = &node->links[i], *far = nullptr;
		int peer = pe_find(d, near->peer);
		bool needed;

		if (peer != NO_SLOT && (connected & BIT(peer)))
			far = node_link_to(&d->pes[peer].node, node->id);
		if (classify(near, far) != class || (far && near->peer < node->id))
			continue;
		needed = join(f, slot, far ? peer : OUTSIDE);
		/* A cycle through OUTSIDE is only assumed, so it blocks no ICL that is open. */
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

void tree_update(struct domain *d, u32 connected)
{
	int sorted[SLOTS], count = sort_by_id(d, connected, sorted);
	struct forest f = {};

	for (int i = 0; i <= OUTSIDE; i++)
		f.parent[i] = i;
	for (int l = 0; l < MAX_ICLS; l++)
		f.blocked[l] = d->peers[l].blocked;
	for (enum edge_class class = OPEN_INNER; class < UNUSABLE; class++)
		for (int i = 0; i < count; i++)
			offer_links(d, &f, connected, sorted[i], class);

	d->tree_digest = 0;
	if (!f.work)
		return;
	for (int i = 0; i < count; i++) {
		const struct pe *pe = &d->pes[sorted[i]];

		d->tree_digest = mix(mix(mix(d->tree_digest, pe->node.id), pe->version.incarnation),
				     pe->node.links_version);
	}
	d->tree_digest |= 1;
	for (int i = 0; i < count; i++)
		if (sorted[i] != SELF && d->pes[sorted[i]].node.tree_digest != d->tree_digest)
			return;
	for (int l = 0; l < MAX_ICLS; l++)
		d->peers[l].blocked = f.blocked[l];
	tree_apply(d);
}
