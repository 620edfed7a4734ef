// SPDX-License-Identifier: GPL-2.0
/* The bodies of link-state records on the wire. Anything invalid makes the reader bad. */
#include "domain/domain.h"

/* One octet, with the first flag in the lowest bit. */
#define put_flags(w, ...)	put_bits(w, (const bool[8]) { __VA_ARGS__ })
#define get_flags(r, ...)	get_bits(r, (bool *const[8]) { __VA_ARGS__ })

static void put_bits(struct writer *w, const bool flags[8])
{
	u8 bits = 0;

	for (int i = 0; i < 8; i++)
		bits |= flags[i] << i;
	put_u8(w, bits);
}

static void get_bits(struct reader *r, bool *const flags[8])
{
	u8 bits = get_u8(r);

	for (int i = 0; i < 8 && flags[i]; i++)
		*flags[i] = bits & BIT(i);
}

static u8 get_at_most(struct reader *r, size_t limit)
{
	u8 value = get_u8(r);

	r->bad |= value > limit;
	return r->bad ? 0 : value;
}

static void put_text(struct writer *w, const char *text, size_t size)
{
	size_t len = strnlen(text, size - 1);

	put_u8(w, len);
	put_bytes(w, text, len);
}

static void get_text(struct reader *r, char *text, size_t size)
{
	u8 len = get_at_most(r, size - 1);

	get_bytes(r, text, len);
	text[len] = '\0';
	sanitize(text);
}

static void put_bridge(struct writer *w, const struct bridge_facts *bridge)
{
	put_flags(w, bridge->present);
	for (int i = 0; i < BRIDGE_OPTIONS; i++)
		put_uint(w, bridge->options[i], bridge_options[i].octets);
	put_bytes(w, &bridge->vtep, sizeof(bridge->vtep));
}

static void get_bridge(struct reader *r, struct bridge_facts *bridge)
{
	get_flags(r, &bridge->present);
	for (int i = 0; i < BRIDGE_OPTIONS; i++)
		bridge->options[i] = get_uint(r, bridge_options[i].octets);
	get_bytes(r, &bridge->vtep, sizeof(bridge->vtep));
}

static void put_loops(struct writer *w, const struct loop_notes *loops)
{
	put_u8(w, loops->count);
	for (int i = 0; i < loops->count; i++) {
		put_u16(w, loops->notes[i].probe);
		put_u16(w, loops->notes[i].group);
		put_text(w, loops->notes[i].text, TEXT_SIZE);
	}
}

static void get_loops(struct reader *r, struct loop_notes *loops)
{
	loops->count = get_at_most(r, MAX_LOOP_NOTES);
	for (int i = 0; i < loops->count; i++) {
		loops->notes[i].probe = get_u16(r);
		loops->notes[i].group = get_u16(r);
		get_text(r, loops->notes[i].text, TEXT_SIZE);
	}
}

void node_put(struct writer *w, const struct node_record *node)
{
	put_flags(w, node->settled, node->ineligible, node->duplicate);
	put_u32(w, node->priority);
	put_bytes(w, node->system_mac, ETH_ALEN);
	put_u8(w, node->hop_limit);
	put_u32(w, node->liveness_interval);
	put_u16(w, node->n_groups);
	put_text(w, node->name, sizeof(node->name));
	put_text(w, node->version, sizeof(node->version));
	put_u8(w, node->n_bridges);
	for (int i = 0; i < node->n_bridges; i++)
		put_bridge(w, &node->bridges[i]);
	put_loops(w, &node->loops);
	put_u8(w, node->n_links);
	for (int i = 0; i < node->n_links; i++) {
		const struct node_link *link = &node->links[i];

		put_u32(w, link->peer);
		put_u8(w, link->encap);
		put_flags(w, link->alive, link->blocked, link->session, link->peer_idle);
		vlans_put(w, &link->vlans);
	}
}

/* @node has its id already. */
void node_get(struct reader *r, struct node_record *node)
{
	u8 n_links;

	get_flags(r, &node->settled, &node->ineligible, &node->duplicate);
	node->priority = get_u32(r);
	get_bytes(r, node->system_mac, ETH_ALEN);
	node->hop_limit = get_u8(r);
	node->liveness_interval = get_u32(r);
	node->n_groups = get_u16(r);
	get_text(r, node->name, sizeof(node->name));
	get_text(r, node->version, sizeof(node->version));
	node->n_bridges = get_at_most(r, MAX_BRIDGES);
	for (int i = 0; i < node->n_bridges; i++)
		get_bridge(r, &node->bridges[i]);
	get_loops(r, &node->loops);
	n_links = get_at_most(r, MAX_ICLS);
	for (node->n_links = 0; node->n_links < n_links; node->n_links++) {
		struct node_link *link = &node->links[node->n_links];

		link->peer = get_u32(r);
		link->encap = get_at_most(r, MCLAG_ENCAP_NONE);
		get_flags(r, &link->alive, &link->blocked, &link->session, &link->peer_idle);
		vlans_get(r, &link->vlans);
		r->bad |= link->vlans.len && node->n_bridges > 1;
		r->bad |= !link->peer || link->peer == node->id || node_link_to(node, link->peer);
	}
}

void group_record_put(struct writer *w, const struct group_record *record)
{
	const struct bond_facts *bond = &record->bond;

	put_flags(w, record->exists, record->standby, record->unrequested, record->ready,
		  record->lacks_vlan, record->fallback_claimed, record->fallback, record->retagged);
	if (!record->exists)
		return;
	put_u8(w, record->in_service);
	put_u8(w, record->hold);
	put_u8(w, record->n_paths);
	for (int i = 0; i < record->n_paths; i++)
		put_u32(w, record->path[i]);
	put_flags(w, bond->present, bond->lacp, bond->partners_differ);
	put_bytes(w, bond->partner_system, ETH_ALEN);
	put_u16(w, bond->partner_key);
	put_u32(w, bond->mtu);
	put_u16(w, bond->pvid);
	vlans_put(w, &bond->vlans);
	vlans_put(w, &bond->untagged);
	put_u32(w, record->port_flags);
	put_text(w, record->fault, sizeof(record->fault));
}

void group_record_get(struct reader *r, struct group_record *record)
{
	struct bond_facts *bond = &record->bond;

	get_flags(r, &record->exists, &record->standby, &record->unrequested, &record->ready,
		  &record->lacks_vlan, &record->fallback_claimed, &record->fallback,
		  &record->retagged);
	if (!record->exists)
		return;
	record->in_service = get_u8(r);
	record->hold = get_at_most(r, MCLAG_HOLD_RESTORE);
	record->n_paths = get_at_most(r, MAX_ICLS);
	for (int i = 0; i < record->n_paths; i++)
		record->path[i] = get_u32(r);
	get_flags(r, &bond->present, &bond->lacp, &bond->partners_differ);
	get_bytes(r, bond->partner_system, ETH_ALEN);
	bond->partner_key = get_u16(r);
	bond->mtu = get_u32(r);
	bond->pvid = get_u16(r);
	vlans_get(r, &bond->vlans);
	vlans_get(r, &bond->untagged);
	record->port_flags = get_u32(r);
	get_text(r, record->fault, sizeof(record->fault));
}

static bool halves_equal(const struct writer *w, size_t first)
{
	return w->len == 2 * first && !memcmp(w->data, w->data + first, first);
}

bool nodes_equal(const struct node_record *a, const struct node_record *b)
{
	u8 both[2 * RECORD_BODY_MAX];
	struct writer w = WRITER(both);
	size_t first;

	node_put(&w, a);
	first = w.len;
	node_put(&w, b);
	return halves_equal(&w, first);
}

bool group_records_equal(const struct group_record *a, const struct group_record *b)
{
	u8 both[2 * RECORD_BODY_MAX];
	struct writer w = WRITER(both);
	size_t first;

	group_record_put(&w, a);
	first = w.len;
	group_record_put(&w, b);
	return halves_equal(&w, first);
}
