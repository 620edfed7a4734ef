// SPDX-License-Identifier: GPL-2.0
/*
 * The link-state database: one record for each PE and one for each of its
 * groups, flooded over the sessions. A queue names records and holds no copies,
 * so a slow peer costs no memory and gets only the latest of each.
 */
#include "domain/types.h"

#define RECORD_MAX		160
#define CLASH_PAUSE_MS		1000
#define CLASH_MEMORY_MS		5000
#define CLASHES_OF_DUPLICATE	3

/* Origin 0 ends the initial sync, and group 0 is the node record. */
struct record {
	u32 origin;
	u16 group_id;
	struct version version;
	struct node_record node;
	struct group_record group;
};

static bool newer(const struct version *a, const struct version *b)
{
	return a->life != b->life ? a->life > b->life : a->serial > b->serial;
}

/* Queues node records if @g is NULL. */
static void queue(struct domain *d, int l, struct group *g, u32 slots)
{
	struct link *link = &d->links[l];

	if (!link->session || !slots)
		return;
	if (!g) {
		link->unsent_nodes |= slots;
		return;
	}
	if (!g->unsent[l])
		STAILQ_INSERT_TAIL(&link->unsent, g, unsent_entry[l]);
	g->unsent[l] |= slots;
}

static void flood(struct domain *d, int except, struct group *g, int slot)
{
	for (int l = 0; l < MAX_ICLS; l++)
		if (l != except)
			queue(d, l, g, BIT(slot));
}

static void dequeue(struct domain *d, int l)
{
	struct group *g = STAILQ_FIRST(&d->links[l].unsent);

	STAILQ_REMOVE_HEAD(&d->links[l].unsent, unsent_entry[l]);
	g->unsent[l] = 0;
	/* This may have been the last reason to keep it. */
	if (!g->configured)
		group_touch(d, g);
}

static void store_group(struct domain *d, struct group *g, int slot,
			const struct group_record *record, struct version version)
{
	int change = record->exists - !!record_of(g, slot);

	d->pes[slot].n_records += change;
	d->stale |= change != 0;
	if (!g->stored[slot])
		g->stored[slot] = zalloc(sizeof(*g->stored[slot]));
	*g->stored[slot] = (struct stored_group){ version, *record };
	group_touch(d, g);
}

static struct version next_version(struct domain *d)
{
	d->version.serial++;
	return d->version;
}

static void issue_node(struct domain *d)
{
	d->pes[SELF].version = next_version(d);
	d->pes[SELF].known = true;
	flood(d, NO_LINK, NULL, SELF);
}

static void issue_group(struct domain *d, struct group *g, const struct group_record *record)
{
	store_group(d, g, SELF, record, next_version(d));
	flood(d, NO_LINK, g, SELF);
}

/* Returns whether anything changed. */
bool database_publish_node(struct domain *d, const struct node_record *node)
{
	if (d->pes[SELF].known && nodes_equal(node, &d->pes[SELF].node))
		return false;
	d->pes[SELF].node = *node;
	issue_node(d);
	return true;
}

/* A change leaves the group dirty. */
void database_publish_group(struct domain *d, struct group *g, const struct group_record *record)
{
	if (g->stored[SELF] ? !group_records_equal(record, &g->stored[SELF]->record) :
			      record->exists)
		issue_group(d, g, record);
}

/* A session began or ended. */
void database_session(struct domain *d, int l)
{
	struct link *link = &d->links[l];

	while (!STAILQ_EMPTY(&link->unsent))
		dequeue(d, l);
	link->unsent_nodes = 0;
	link->sync_sent = false;
	link->synced = false;
	queue(d, l, NULL, ~0U);
	for (u32 i = 0; i < d->n_groups; i++)
		queue(d, l, d->groups[i], ~0U);
}

static void send_batch(struct domain *d, int l, struct writer *w)
{
	if (w->len)
		d->ops->send(d->ctx, d->links[l].peer, MSG_STATE, w->data, w->len);
	w->len = 0;
}

static void put_record(struct domain *d, int l, struct writer *w, const struct group *g, int slot)
{
	const struct pe *pe = &d->pes[slot];
	const struct version *version;
	size_t body;

	if (g ? !g->stored[slot] : !pe->known)
		return;
	version = g ? &g->stored[slot]->version : &pe->version;
	put_u32(w, pe->node.id);
	put_u16(w, g ? g->id : 0);
	put_u64(w, version->life);
	put_u64(w, version->serial);
	put_u8(w, 0);
	body = w->len;
	if (g)
		group_record_put(w, &g->stored[slot]->record);
	else
		node_put(w, &pe->node);
	w->data[body - 1] = w->len - body;
	if (w->size - w->len < RECORD_MAX)
		send_batch(d, l, w);
}

/* Node records are few and urgent, and never wait for room. */
void database_flush(struct domain *d, int l, bool with_groups)
{
	struct link *link = &d->links[l];
	u8 batch[MSG_MAX];
	struct writer w = WRITER(batch);

	if (!link->session || !d->started)
		return;
	while (link->unsent_nodes)
		put_record(d, l, &w, NULL, set_pop(&link->unsent_nodes));
	while (with_groups && !STAILQ_EMPTY(&link->unsent) &&
	       d->ops->has_room(d->ctx, link->peer)) {
		const struct group *g = STAILQ_FIRST(&link->unsent);

		for (u32 slots = g->unsent[l]; slots;)
			put_record(d, l, &w, g, set_pop(&slots));
		dequeue(d, l);
	}
	if (with_groups && !link->sync_sent && STAILQ_EMPTY(&link->unsent)) {
		put_u32(&w, 0);
		link->sync_sent = true;
	}
	send_batch(d, l, &w);
}

static bool get_record(struct reader *msg, struct record *record)
{
	struct reader body;

	*record = (struct record){ .origin = get_u32(msg) };
	if (!record->origin)
		return !msg->bad;
	record->group_id = get_u16(msg);
	record->version.life = get_u64(msg);
	record->version.serial = get_u64(msg);
	body = get_part(msg, get_u8(msg));
	record->node.id = record->origin;
	if (record->group_id)
		group_record_get(&body, &record->group);
	else
		node_get(&body, &record->node);
	return !body.bad;
}

static void accept_node(struct domain *d, int l, int slot, const struct record *record)
{
	struct pe *pe = &d->pes[slot];

	if (pe->known && !newer(&record->version, &pe->version))
		return;
	pe->node = record->node;
	pe->version = record->version;
	pe->known = true;
	pe->heard = d->now + 1;
	d->members |= BIT(slot);
	for (int i = 0; i < record->node.n_links; i++)
		pe_get(d, record->node.links[i].peer);
	d->stale = true;
	flood(d, l, NULL, slot);
}

static void accept_group(struct domain *d, int l, int slot, const struct record *record)
{
	struct group *g = group_find(d, record->group_id);
	const struct stored_group *have = g ? g->stored[slot] : NULL;

	if (have && !newer(&record->version, &have->version)) {
		if (newer(&have->version, &record->version))
			queue(d, l, g, BIT(slot));
		return;
	}
	/* A tombstone stops where there is nothing to bury, so it can be freed once sent. */
	if (!have && !record->group.exists)
		return;
	g = group_get(d, record->group_id);
	if (!g)
		return;
	if (slot == SELF) {
		/* Left by an earlier helper. If we have the group, our record follows. */
		issue_group(d, g, &(struct group_record){});
		return;
	}
	store_group(d, g, slot, &record->group, record->version);
	flood(d, l, g, slot);
}

static void accept_record(struct domain *d, int l, const struct record *record)
{
	int slot = pe_get(d, record->origin);

	if (slot == SELF && newer(&record->version, &d->version)) {
		d->usurper = MAX(d->usurper, record->version.life);
		d->stale = true;
	} else if (slot != NO_SLOT && record->group_id) {
		accept_group(d, l, slot, record);
	} else if (slot != NO_SLOT && slot != SELF) {
		accept_node(d, l, slot, record);
	}
}

bool database_receive(struct domain *d, int l, struct reader msg)
{
	struct record record;

	for (struct reader check = msg; check.left;)
		if (!get_record(&check, &record))
			return false;
	while (msg.left && get_record(&msg, &record)) {
		if (record.origin) {
			accept_record(d, l, &record);
		} else {
			d->links[l].synced = true;
			d->stale = true;
		}
	}
	return true;
}

static void reissue_groups(struct domain *d)
{
	for (u32 i = 0; i < d->n_groups; i++)
		if (d->groups[i]->stored[SELF])
			issue_group(d, d->groups[i], &d->groups[i]->stored[SELF]->record);
}

/*
 * Records under our id that are newer than ours come from an earlier helper
 * whose clock was ahead, or from another PE. Outbidding settles the first at
 * once. The second outbids us in turn, which gives it away; that contest is
 * paced, and fought with node records alone.
 */
void database_defend_id(struct domain *d)
{
	if (d->usurper &&
	    (!d->clashes || due(d, &d->outlook_timer, d->clashed_at + CLASH_PAUSE_MS))) {
		d->version.life = MAX(d->usurper, d->version.life) + 1;
		d->usurper = 0;
		d->clashed_at = d->now;
		issue_node(d);
		if (!d->clashes++)
			reissue_groups(d);
		if (d->clashes == CLASHES_OF_DUPLICATE)
			d->log("another PE in the domain has id %u", d->config.id);
	}
	if (d->clashes && due(d, &d->outlook_timer, d->clashed_at + CLASH_MEMORY_MS)) {
		if (d->clashes > 1)
			reissue_groups(d);
		d->clashes = 0;
	}
}

bool database_id_is_duplicate(const struct domain *d)
{
	return d->clashes >= CLASHES_OF_DUPLICATE;
}
