// SPDX-License-Identifier: GPL-2.0
/* Differences between PEs: which of them hold members, and how they read. */
#include <arpa/inet.h>

#include "domain/mismatch.h"

enum difference {
	DIFF_MODE,
	DIFF_VLANS,
	DIFF_TAGGING,
	DIFF_MTU,
	DIFF_PARTNER,
	DIFF_KEY,
	DIFF_PORTS,
	DIFFS
};

static const struct {
	const char *kind;
	const char *why;
} differences[DIFFS] = {
	[DIFF_MODE] = { "bond-mode", "the bond is static, and another PE's speaks LACP" },
	[DIFF_VLANS] = { "vlans", "the CE uses a VLAN that the bond or an ICL lacks" },
	[DIFF_TAGGING] = { "tagging", "the bond's PVID or tagging differs from another PE's" },
	[DIFF_MTU] = { "mtu", "the bond's MTU differs from another PE's" },
	[DIFF_PARTNER] = { "lacp-partner", "another PE's members lead to a different CE" },
	[DIFF_KEY] = { "lacp-key", "the legs differ in speed, or are in two of the CE's LAGs" },
	[DIFF_PORTS] = { "lacp-port", "another PE's id gives the same LACP port numbers" },
};

bool bond_has_partner(const struct bond_facts *bond)
{
	return bond->lacp && !mac_is_zero(bond->partner_system);
}

static u32 compare(const struct domain *d, const struct group *g, int slot)
{
	const struct bond_facts *a = &g->status.bond, *b = &record_of(g, slot)->bond;
	u32 set = 0;

	if (!a->present || !b->present)
		return 0;
	if (a->lacp != b->lacp)
		set |= BIT(DIFF_MODE);
	if (!vlans_equal(&a->vlans, &b->vlans))
		set |= BIT(DIFF_VLANS);
	if (tagging_conflicts(a, b))
		set |= BIT(DIFF_TAGGING);
	if (a->mtu != b->mtu)
		set |= BIT(DIFF_MTU);
	if (bond_has_partner(a) && bond_has_partner(b)) {
		if (memcmp(a->partner_system, b->partner_system, ETH_ALEN) != 0)
			set |= BIT(DIFF_PARTNER);
		else if (a->partner_key != b->partner_key)
			set |= BIT(DIFF_KEY);
	}
	if (a->lacp && b->lacp && d->pes[slot].node.id % LACP_NODES == d->config.id % LACP_NODES)
		set |= BIT(DIFF_PORTS);
	return set;
}

/* One order for all PEs, whatever they differ in, so that the best is never held. */
static bool is_better(const struct domain *d, const struct group *g, int slot)
{
	const struct group_record *theirs = record_of(g, slot);
	const struct bond_facts *a = &g->status.bond, *b = &theirs->bond;

	/* A working leg gives way only to another. */
	if (group_in_service(g) && !theirs->in_service)
		return false;
	if (bond_has_partner(a) != bond_has_partner(b))
		return bond_has_partner(b);
	if (g->lacks_vlan != theirs->lacks_vlan)
		return g->lacks_vlan;
	if (!*g->status.fault != !*theirs->fault)
		return *g->status.fault;
	if (a->mtu != b->mtu)
		return b->mtu > a->mtu;
	if (g->retagged != theirs->retagged)
		return g->retagged;
	return (theirs->in_service && !group_in_service(g)) || outranks_us(d, slot);
}

const char *mismatch_of_group(const struct domain *d, const struct group *g, u32 others)
{
	/* An old record may prolong a hold, but starts none. */
	if (g->hold != MCLAG_HOLD_MISMATCH)
		others &= d->topo.connected;
	for_each_bit(slot, others) {
		u32 set = compare(d, g, slot) & ~BIT(DIFF_VLANS);

		set |= g->lacks_vlan ? BIT(DIFF_VLANS) : 0;
		if (!bond_has_partner(&record_of(g, slot)->bond))
			set &= ~BIT(DIFF_MODE);
		if (set && is_better(d, g, slot))
			return differences[set_pop(&set)].why;
	}
	return nullptr;
}

const char *mismatch_of_pe(const struct domain *d)
{
	if (lsdb_id_is_duplicate(d))
		return "another PE has this PE's id";
	for_each_icl(peer, d)
		if (peer->status.mark_refused)
			return "an ICL's MTU leaves no room for encap mark";
	return nullptr;
}

struct report {
	mismatch_fn *fn;
	void *ctx;
	bool everything;	/* also what agrees */
	struct mismatch m;
};

static void emit_if(struct report *r, bool differs, const char *kind, const char *local,
		    const char *remote, bool held)
{
	if (!differs && !r->everything)
		return;
	r->m.kind = kind;
	copy_text(r->m.local, TEXT_SIZE, local);
	copy_text(r->m.remote, TEXT_SIZE, remote);
	r->m.differs = differs;
	r->m.held = differs && held;
	r->fn(r->ctx, &r->m);
}

static void emit(struct report *r, const char *kind, const char *local, const char *remote,
		 bool held)
{
	emit_if(r, true, kind, local, remote, held);
}

static const char *number_text(char text[TEXT_SIZE], u32 number)
{
	snprintf(text, TEXT_SIZE, "%u", number);
	return text;
}

static const char *bond_text(char text[TEXT_SIZE], enum difference diff,
			     const struct bond_facts *bond, const struct bond_facts *other, u32 id)
{
	char list[TEXT_SIZE - sizeof("PVID 65535, untagged ")];
	size_t len;

	switch (diff) {
	case DIFF_MODE:
		return bond->lacp ? "802.3ad" : "balance-xor";
	case DIFF_VLANS:
		return vlans_text(text, TEXT_SIZE, &bond->vlans, &other->vlans);
	case DIFF_TAGGING:
		snprintf(text, TEXT_SIZE, "PVID %u, untagged %s", bond->pvid,
			 vlans_text(list, sizeof(list), &bond->untagged, &other->untagged));
		return text;
	case DIFF_MTU:
		return number_text(text, bond->mtu);
	case DIFF_PARTNER:
	case DIFF_KEY:
		len = strlen(mac_text(text, bond->partner_system));
		snprintf(text + len, TEXT_SIZE - len, " key %u", bond->partner_key);
		return text;
	default:
		return number_text(text, id);
	}
}

static void emit_fault(struct report *r, const char *local, const char *remote, bool has_bond)
{
	r->m.loses = has_bond;
	emit(r, "fault", local, remote, false);
	r->m.loses = false;
}

/* Of the many settings of a bridge, only those that differ are worth a row. */
static void report_port(const struct group *g, const struct group_record *theirs, struct report *r)
{
	if (!(g->port_flags & theirs->port_flags & PORT_PRESENT))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(port_flags); i++)
		if ((g->port_flags ^ theirs->port_flags) & BIT(i))
			emit(r, port_flags[i].name, g->port_flags & BIT(i) ? "on" : "off",
			     theirs->port_flags & BIT(i) ? "on" : "off", false);
	if (g->status.bond.lacp && theirs->bond.lacp &&
	    (g->port_flags ^ theirs->port_flags) & PORT_FAST_LACP)
		emit(r, "lacp_rate", g->port_flags & PORT_FAST_LACP ? "fast" : "slow",
		     theirs->port_flags & PORT_FAST_LACP ? "fast" : "slow", false);
}

static void report_pair(const struct domain *d, const struct group *g, int slot, struct report *r)
{
	const struct group_record *theirs = record_of(g, slot);
	char local[TEXT_SIZE], remote[TEXT_SIZE];
	u32 differing, shown;

	r->m.peer = d->pes[slot].node.id;
	if (!theirs && g->status.exists && (d->topo.complete & BIT(slot))) {
		r->m.loses = !group_in_service(g) && d->topo.reachable == (BIT(SELF) | BIT(slot));
		emit(r, "group", "present", "missing", false);
		r->m.loses = false;
	}
	if (theirs && !g->status.exists)
		emit(r, "group", "missing", "present", false);
	if (!theirs)
		return;
	if (*theirs->fault)
		emit_fault(r, "", theirs->fault, theirs->bond.present);
	report_port(g, theirs, r);

	differing = compare(d, g, slot);
	shown = differing;
	if (r->everything && g->status.bond.present && theirs->bond.present)
		shown |= BIT(DIFF_MODE) | BIT(DIFF_VLANS) | BIT(DIFF_MTU);
	if (r->everything && bond_has_partner(&g->status.bond) && bond_has_partner(&theirs->bond))
		shown |= BIT(DIFF_PARTNER);
	for_each_bit(diff, shown)
		emit_if(r, differing & BIT(diff), differences[diff].kind,
			bond_text(local, diff, &g->status.bond, &theirs->bond, d->config.id),
			bond_text(remote, diff, &theirs->bond, &g->status.bond, r->m.peer),
			g->hold == MCLAG_HOLD_MISMATCH || theirs->hold == MCLAG_HOLD_MISMATCH);
}

static void report_group(const struct domain *d, const struct group *g, struct report *r)
{
	r->m.group = g->id;
	r->m.peer = 0;
	if (g->status.fault[0])
		emit_fault(r, g->status.fault, "", g->status.bond.present);
	if (g->status.bond.partners_differ)
		emit(r, "lacp-partner", "the members differ in speed, or lead to different CEs", "",
		     false);
	for_each_bit(slot, d->topo.reachable & ~BIT(SELF))
		report_pair(d, g, slot, r);
}

static bool holds_for_mismatch(const struct domain *d, int slot)
{
	for_each_group(g, d)
		if (record_of(g, slot) && record_of(g, slot)->hold == MCLAG_HOLD_MISMATCH)
			return true;
	return false;
}

static const char *option_text(char text[TEXT_SIZE], const struct bridge_facts *bridge, int i)
{
	if (bridge_options[i].attr == IFLA_BR_VLAN_PROTOCOL)
		return bridge->options[i] == ETH_P_8021Q ? "802.1Q" : "802.1ad";
	return number_text(text, bridge->options[i]);
}

static const char *address_text(char text[TEXT_SIZE], const struct in6_addr *address)
{
	if (IN6_IS_ADDR_V4MAPPED(address))
		return inet_ntop(AF_INET, &address->s6_addr32[3], text, TEXT_SIZE);
	return inet_ntop(AF_INET6, address, text, TEXT_SIZE);
}

/* The fabric would give each of two VTEPs a copy of its floods. */
static void report_bridge(const struct bridge_facts *ours, const struct bridge_facts *theirs,
			  struct report *r)
{
	char local[TEXT_SIZE], remote[TEXT_SIZE];

	if (!ours->present || !theirs->present)
		return;
	for (int i = 0; i < BRIDGE_OPTIONS; i++)
		if (ours->options[i] != theirs->options[i])
			emit(r, bridge_options[i].name, option_text(local, ours, i),
			     option_text(remote, theirs, i), false);
	if (IN6_IS_ADDR_UNSPECIFIED(&ours->vtep) || IN6_IS_ADDR_UNSPECIFIED(&theirs->vtep))
		return;
	r->m.loses = !IN6_ARE_ADDR_EQUAL(&ours->vtep, &theirs->vtep);
	emit_if(r, r->m.loses, "vtep", address_text(local, &ours->vtep),
		address_text(remote, &theirs->vtep), false);
	r->m.loses = false;
}

static void report_node(const struct domain *d, int slot, struct report *r)
{
	const struct node_record *ours = &d->pes[SELF].node, *theirs = &d->pes[slot].node;
	const struct node_link *near = node_link_to(ours, theirs->id);
	const struct node_link *far = node_link_to(theirs, ours->id);
	char local[TEXT_SIZE], remote[TEXT_SIZE];

	r->m.peer = theirs->id;
	if (!d->pes[slot].known)
		return;
	if (theirs->duplicate)
		emit(r, "duplicate-id", number_text(local, ours->id),
		     number_text(remote, theirs->id), holds_for_mismatch(d, slot));
	for (int i = 0; i < theirs->loops.count; i++)
		if (!theirs->loops.notes[i].probe)
			emit(r, "loop", theirs->loops.notes[i].text, "", false);
	if (slot == SELF)
		return;
	emit_if(r, memcmp(ours->system_mac, theirs->system_mac, ETH_ALEN) != 0, "system-mac",
		mac_text(local, ours->system_mac), mac_text(remote, theirs->system_mac), false);
	if (near && far)
		emit_if(r, near->encap != far->encap, "encap", encap_names[near->encap],
			encap_names[far->encap], false);

	/* These are steps of a change that goes from PE to PE. */
	r->m.blocks = false;
	emit_if(r, strcmp(ours->version, theirs->version) != 0, "version", ours->version,
		theirs->version, false);
	emit_if(r, ours->hop_limit != theirs->hop_limit, "hop-limit",
		number_text(local, ours->hop_limit), number_text(remote, theirs->hop_limit), false);
	if (near && far)
		emit_if(r, near->alive && far->alive && !vlans_equal(&near->vlans, &far->vlans),
			"icl-vlans", vlans_text(local, TEXT_SIZE, &near->vlans, &far->vlans),
			vlans_text(remote, TEXT_SIZE, &far->vlans, &near->vlans), false);
	emit_if(r, ours->n_bridges != theirs->n_bridges, "bridges",
		number_text(local, ours->n_bridges), number_text(remote, theirs->n_bridges), false);
	for (int i = 0; i < MIN(ours->n_bridges, theirs->n_bridges); i++)
		report_bridge(&ours->bridges[i], &theirs->bridges[i], r);
	r->m.blocks = true;
}

void mismatch_list(const struct domain *d, enum mismatch_scope scope, mismatch_fn *fn, void *ctx)
{
	struct report r = { .fn = fn, .ctx = ctx, .everything = scope == MISMATCH_AND_AGREED };

	r.m.blocks = true;
	for (u32 i = 0; i < d->config.n_bridges; i++)
		if (*d->bridges[i].fault)
			emit(&r, "bridge", d->bridges[i].fault, "", true);
	for_each_icl(peer, d) {
		r.m.peer = peer->config.id;
		if (peer->status.mark_refused)
			emit(&r, "encap", "the ICL's MTU leaves no room for mark", "mark",
			     holds_for_mismatch(d, SELF));
	}
	for_each_bit(slot, d->topo.reachable)
		report_node(d, slot, &r);
	if (scope != MISMATCH_PES)
		for_each_group(g, d)
			report_group(d, g, &r);
}
