// SPDX-License-Identifier: GPL-2.0
/*
 * The link-state database: one record for each PE and one for each of its
 * groups, flooded over the sessions. A queue names records and holds no copies,
 * so a slow peer costs no memory and gets only the latest of each.
 */
#include "domain/domain.h"

constexpr int RECORD_HEADER = 24;
constexpr int CONFLICT_PAUSE_MS = 1000;
constexpr int CONFLICT_MEMORY_MS = 5000;
constexpr int CONFLICTS_OF_DUPLICATE = 3;

static_assert(RECORD_HEADER + RECORD_BODY_MAX + sizeof(u32) <= MSG_MAX);

/* Origin 0 ends the initial sync, and group 0 is the node record. */
struct record {
	u32 origin;
	u16 group_id;
	struct version version;
	struct node_record node;
	struct group_record group;
};

int pe_find(const struct domain *d, u32 id)
{
	for (int slot = 0; id && slot < SLOTS; slot++)
		if (d->pes[slot].node.id == id)
			return slot;
	return NO_SLOT;
}

static void pe_forget(struct domain *d, int slot)
{
	for_each_group(g, d) {
		free(g->stored[slot]);
		g->stored[slot] = nullptr;
		group_touch(d, g);
	}
	d->pes[slot] = (struct pe){};
}

/* A new PE takes a free slot, or that of the PE which left the domain longest ago. */
int pe_get(struct domain *d, u32 id)
{
	int slot = pe_find(d, id);

	if (slot != NO_SLOT)
		return slot;
	for_each_bit(spare, ~d->in_domain)
		if (slot == NO_SLOT || d->pes[spare].heard < d->pes[slot].heard)
			slot = spare;
	if (slot == NO_SLOT)
		return NO_SLOT;
	if (d->pes[slot].node.id)
		pe_forget(d, slot);
	d->pes[slot].node.id = id;
	d->pes[slot].heard = d->now + 1;
	d->in_domain |= BIT(slot);
	d->stale = true;
	return slot;
}

static bool newer(const struct version *a, const struct version *b)
{
	return (COMPARE(a->incarnation, b->incarnation) ?: COMPARE(a->serial, b->serial)) > 0;
}

/* Without @g, queues node records. */
static void queue(struct domain *d, int l, struct group *g, u32 slots)
{
	struct peer *peer = &d->peers[l];

	if (!peer->session || !slots)
		return;
	if (!g) {
		peer->unsent_nodes |= slots;
		return;
	}
	if (!g->unsent[l])
		STAILQ_INSERT_TAIL(&peer->unsent, g, unsent_entry[l]);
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
	struct group *g = STAILQ_FIRST(&d->peers[l].unsent);

	STAILQ_REMOVE_HEAD(&d->peers[l].unsent, unsent_entry[l]);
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
	flood(d, NO_LINK, nullptr, SELF);
}

static void issue_group(struct domain *d, struct group *g, const struct group_record *record)
{
	store_group(d, g, SELF, record, next_version(d));
	flood(d, NO_LINK, g, SELF);
}

void lsdb_publish_node(struct domain *d, const struct node_record *node)
{
	if (d->pes[SELF].known && nodes_equal(node, &d->pes[SELF].node))
		return;
	d->pes[SELF].node = *node;
	issue_node(d);
}

/* A change leaves the group dirty. */
void lsdb_publish_group(struct domain *d, struct group *g, const struct group_record *record)
{
	if (g->stored[SELF] ? !group_records_equal(record, &g->stored[SELF]->record) :
			      record->exists)
		issue_group(d, g, record);
}

/* A session began or ended. */
void lsdb_session(struct domain *d, int l)
{
	struct peer *peer = &d->peers[l];

	while (!STAILQ_EMPTY(&peer->unsent))
		dequeue(d, l);
	peer->unsent_nodes = 0;
	peer->sync_sent = false;
	peer->synced = false;
	queue(d, l, nullptr, ~0U);
	for_each_group(g, d)
		queue(d, l, g, ~0U);
}

static void send_batch(struct domain *d, int l, struct writer *w)
{
	if (w->len)
		iccp_send(d->peers[l].iccp, MSG_STATE, w->data, w->len);
	w->len = 0;
}

static void put_record(struct domain *d, int l, struct writer *w, const struct group *g, int slot)
{
	const struct pe *pe = &d->pes[slot];
	const struct version *version;
	u8 octets[RECORD_BODY_MAX];
	struct writer body = WRITER(octets);

	if (g ? !g->stored[slot] : !pe->known)
		return;
	if (g)
		group_record_put(&body, &g->stored[slot]->record);
	else
		node_put(&body, &pe->node);

	/* Room stays for the end of the sync. */
	if (w->size - w->len < RECORD_HEADER + body.len + sizeof(u32))
		send_batch(d, l, w);
	version = g ? &g->stored[slot]->version : &pe->version;
	put_u32(w, pe->node.id);
	put_u16(w, g ? g->id : 0);
	put_u64(w, version->incarnation);
	put_u64(w, version->serial);
	put_u16(w, body.len);
	put_bytes(w, octets, body.len);
}

/* Node records are few and urgent, and never wait for room. */
void lsdb_flush(struct domain *d, int l, bool with_groups)
{
	struct peer *peer = &d->peers[l];
	u8 batch[MSG_MAX];
	struct writer w = WRITER(batch);

	if (!peer->session || !d->started)
		return;
	while (peer->unsent_nodes)
		put_record(d, l, &w, nullptr, set_pop(&peer->unsent_nodes));
	while (with_groups && !STAILQ_EMPTY(&peer->unsent) &&
	       iccp_has_room(peer->iccp)) {
		const struct group *g = STAILQ_FIRST(&peer->unsent);

		for_each_bit(slot, g->unsent[l])
			put_record(d, l, &w, g, slot);
		dequeue(d, l);
	}
	if (with_groups && !peer->sync_sent && STAILQ_EMPTY(&peer->unsent)) {
		put_u32(&w, 0);
		peer->sync_sent = true;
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
	record->version.incarnation = get_u64(msg);
	record->version.serial = get_u64(msg);
	body = get_part(msg, get_u16(msg));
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
	d->in_domain |= BIT(slot);
	for (int i = 0; i < record->node.n_links; i++)
		pe_get(d, record->node.links[i].peer);
	d->stale = true;
	flood(d, l, nullptr, slot);
}

static void accept_group(struct domain *d, int l, int slot, const struct record *record)
{
	struct group *g = group_find(d, record->group_id);
	const struct stored_group *have = g ? g->stored[slot] : nullptr;

	if (have && !newer(&record->version, &have->version)) {
		if (newer(&have->version, &record->version))
			queue(d, l, g, BIT(slot));
		return;
	}
	/* A deletion is not passed on by a PE that lacks the record, so its flooding ends. */
	if (!have && !record->group.exists)
		return;
	g = group_get(d, record->group_id);
	if (!g)
		return;
	if (slot == SELF) {
		/* Left by an earlier mclagd. If we have the group, our record follows. */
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
		d->foreign_incarnation = MAX(d->foreign_incarnation, record->version.incarnation);
		d->stale = true;
	} else if (slot != NO_SLOT && record->group_id) {
		accept_group(d, l, slot, record);
	} else if (slot != NO_SLOT && slot != SELF) {
		accept_node(d, l, slot, record);
	}
}

bool lsdb_receive(struct domain *d, int l, struct reader msg)
{
	struct record record;

	for (struct reader check = msg; check.left;)
		if (!get_record(&check, &record))
			return false;
	while (msg.left && get_record(&msg, &record)) {
		if (record.origin) {
			accept_record(d, l, &record);
		} else {
			d->peers[l].synced = true;
			d->stale = true;
		}
	}
	return true;
}

static void reissue_groups(struct domain *d)
{
	for_each_group(g, d)
		if (g->stored[SELF])
			issue_group(d, g, &g->stored[SELF]->record);
}

/*
 * A record under our id that is newer than ours comes from an earlier mclagd
 * whose clock was ahead, or from a PE with the same id. We take a higher
 * incarnation, which settles the first case. If it keeps happening, the id is a
 * duplicate: from then on only the node record is reissued, once a second.
 */
void lsdb_defend_id(struct domain *d)
{
	if (d->foreign_incarnation &&
	    (!d->conflicts || due(d, &d->topo_timer, d->conflict_at + CONFLICT_PAUSE_MS))) {
		d->version.incarnation = MAX(d->foreign_incarnation, d->version.incarnation) + 1;
		d->foreign_incarnation = 0;
		d->conflict_at = d->now;
		issue_node(d);
		if (!d->conflicts++)
			reissue_groups(d);
		if (d->conflicts == CONFLICTS_OF_DUPLICATE)
			log_at(LOG_ERR, "another PE in the domain has id %u", d->config.id);
	}
	if (d->conflicts && due(d, &d->topo_timer, d->conflict_at + CONFLICT_MEMORY_MS)) {
		if (d->conflicts > 1)
			reissue_groups(d);
		d->conflicts = 0;
	}
}

bool lsdb_id_is_duplicate(const struct domain *d)
{
	return d->conflicts >= CONFLICTS_OF_DUPLICATE;
}
