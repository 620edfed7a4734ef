// SPDX-License-Identifier: GPL-2.0
/* One unicast frame through a domain, by the module's rules in unicast.h, for every
 * way that the PEs' FDBs, legs and agreements can be.
 */
#include <assert.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../../mclag/unicast.h"

enum { MAX_PES = 4, HOP_LIMIT = 8, MOST_CROSSINGS = 24 };

/* A PE's ports, and so what its FDB can say. */
enum port { LEFT, RIGHT, GROUP, HOST, NOWHERE, PORTS };
enum wire { PLAIN, FLOOD, FOR_GROUP, RETURNED };

struct pe {
	enum port destination;
	bool source_in_group;
	bool has_member;
	bool agreed;		/* its RIGHT ICL takes plain unicast, both ways */
	bool blocked[2];
	int to_host;
};

static struct {
	struct pe pes[MAX_PES];
	int count;
	bool ring;
	int to_ce;
	int crossings;
} net;

static void cross(int from, enum port side, enum wire wire, int hops);

static bool has_icl(int pe, enum port side)
{
	return net.ring || (side == LEFT ? pe > 0 : pe < net.count - 1);
}

static int beyond(int pe, enum port side)
{
	return (pe + (side == RIGHT ? 1 : net.count - 1)) % net.count;
}

static bool agreed(int pe, enum port side)
{
	return net.pes[side == RIGHT ? pe : beyond(pe, LEFT)].agreed;
}

/* What mclagd's reach and the modules' dead ends come to. */
static bool reaches(int pe, enum port side)
{
	for (int hop = 1; hop < net.count && has_icl(pe, side); hop++) {
		pe = beyond(pe, side);
		assert(pe >= 0 && pe < MAX_PES);
		if (net.pes[pe].has_member)
			return true;
	}
	return false;
}

static enum mclag_place place(int pe, enum port icl)
{
	const struct pe *at = &net.pes[pe];

	if (at->destination == GROUP)
		return at->source_in_group ? MCLAG_PLACE_OWN_GROUP : MCLAG_PLACE_GROUP;
	if (at->destination == NOWHERE)
		return MCLAG_PLACE_UNKNOWN;
	return at->destination == icl ? MCLAG_PLACE_THIS_ICL : MCLAG_PLACE_OTHER;
}

/* Only where the frame entered is the FDB asked for its @destination. */
static void give_to_group(int pe, enum port in, int hops, enum mclag_place destination)
{
	enum port side = in != LEFT && reaches(pe, LEFT) ? LEFT : RIGHT;

	if (net.pes[pe].has_member)
		net.to_ce++;
	else if (side != in && reaches(pe, side) && hops < HOP_LIMIT)
		cross(pe, side,
		      agreed(pe, side) && destination == MCLAG_PLACE_GROUP ? PLAIN : FOR_GROUP,
		      hops + 1);
}

/* @chosen is what the FDB said as the bridge looked; it may have learned since. */
static void bridge(int pe, enum port in, bool flooded, enum port chosen)
{
	struct pe *at = &net.pes[pe];

	for (enum port out = LEFT; out < NOWHERE; out++) {
		if (out == in || (chosen != NOWHERE && out != chosen))
			continue;
		if (out == HOST)
			at->to_host++;
		else if (out == GROUP && in == HOST)
			give_to_group(pe, NOWHERE, 0, place(pe, NOWHERE));
		else if (out != GROUP && has_icl(pe, out) && !at->blocked[out])
			cross(pe, out, agreed(pe, out) &&
			      mclag_is_flood(flooded, at->destination == out) ? FLOOD : PLAIN, 1);
	}
}

static void cross(int from, enum port side, enum wire wire, int hops)
{
	enum port in = side == LEFT ? RIGHT : LEFT;
	int pe = beyond(from, side);
	bool blocked = net.pes[pe].blocked[in];
	enum mclag_verdict verdict;

	assert_true(++net.crossings < MOST_CROSSINGS);
	if (wire == PLAIN && !agreed(pe, in))
		wire = FLOOD;
	verdict = wire == PLAIN ? mclag_judge_plain(place(pe, in), blocked) : MCLAG_VERDICT_BRIDGE;

	if (wire == FOR_GROUP || verdict == MCLAG_VERDICT_GROUP)
		give_to_group(pe, in, hops, MCLAG_PLACE_UNKNOWN);
	else if (verdict == MCLAG_VERDICT_RETURN)
		cross(pe, in, RETURNED, 0);
	else if (wire == RETURNED && mclag_returned_is_for_group(place(pe, in)))
		give_to_group(pe, NOWHERE, 0, MCLAG_PLACE_UNKNOWN);
	else if (wire == RETURNED && !blocked)
		cross(pe, in, FLOOD, 0);
	else if (wire != RETURNED && !blocked)
		bridge(pe, in, wire == FLOOD, net.pes[pe].destination);
}

static int copies_at_hosts(void)
{
	int copies = 0;

	for (int pe = 0; pe < net.count; pe++) {
		assert_true(net.pes[pe].to_host <= 1);
		copies += net.pes[pe].to_host;
	}
	return copies;
}

static void send(int pe, enum port in, enum port chosen)
{
	net.to_ce = 0;
	net.crossings = 0;
	for (int i = 0; i < net.count; i++)
		net.pes[i].to_host = 0;
	bridge(pe, in, false, chosen);
}

/* Whether some other PE takes the address for a host's: then it may have moved. */
static bool may_have_moved(int entry)
{
	for (int pe = 0; pe < net.count; pe++)
		if (pe != entry && net.pes[pe].destination != NOWHERE &&
		    net.pes[pe].destination != GROUP)
			return true;
	return false;
}

static void try_entries(int entry)
{
	const struct pe *at = &net.pes[entry];
	bool served = at->has_member || reaches(entry, LEFT) || reaches(entry, RIGHT);
	bool all_know_source = true;

	for (int pe = 0; pe < net.count; pe++)
		all_know_source &= net.pes[pe].source_in_group;

	/* From a host. Its own PE has just learned that it is one. */
	if (!at->source_in_group) {
		send(entry, HOST, at->destination);
		assert_true(net.to_ce <= 1);
		if (at->destination == NOWHERE)
			assert_int_equal(net.to_ce, served);
		if (copies_at_hosts() && at->destination == GROUP)
			assert_true(may_have_moved(entry));
		if (at->destination == GROUP && !may_have_moved(entry))
			assert_int_equal(net.to_ce, served);

		/* It was learned on the group in the middle of a flood. */
		if (at->destination == GROUP) {
			send(entry, HOST, NOWHERE);
			assert_true(net.to_ce <= 1);
		}
	}

	/* From the CE, to which nothing may return. */
	if (at->source_in_group && (all_know_source || at->destination == NOWHERE)) {
		send(entry, GROUP, at->destination);
		assert_int_equal(net.to_ce, 0);
		copies_at_hosts();
	}
}

/* Each number below PORTS * 8 is one way for a PE to be. */
static void try_states(int pe)
{
	struct pe *at = &net.pes[pe];

	if (pe == net.count) {
		for (int entry = 0; entry < net.count; entry++)
			try_entries(entry);
		return;
	}
	for (int state = 0; state < PORTS * 8; state++) {
		at->destination = state / 8;
		at->source_in_group = state & 1;
		at->has_member = state & 2;
		at->agreed = state & 4;
		if (at->destination > RIGHT || has_icl(pe, at->destination))
			try_states(pe + 1);
	}
}

static void pairs_and_chains(void **state)
{
	for (int count = 2; count <= MAX_PES; count++) {
		net = (typeof(net)){ .count = count };
		try_states(0);
	}
}

/* Blocked at one end of an ICL, the other, or both. */
static void rings(void **state)
{
	for (int ends = 1; ends <= 3; ends++) {
		net = (typeof(net)){ .count = 3, .ring = true };
		net.pes[0].blocked[RIGHT] = ends & 1;
		net.pes[1].blocked[LEFT] = ends & 2;
		try_states(0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pairs_and_chains),
		cmocka_unit_test(rings),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
