// SPDX-License-Identifier: GPL-2.0
/* MAC sync, one scenario at a time. */
#include "mac/tests/chain.h"

static int deletions(void)
{
	return pes[0].deletions + pes[1].deletions + pes[2].deletions;
}

static void covers_the_chain_and_ages_out(void **state)
{
	hear(0, 0, HOST);
	hear(2, 1, BOND);
	settle();
	assert_ports(0, HOST, LEFT, LEFT);
	assert_ports(1, BOND, BOND, BOND);
	assert_int_equal(pes[1].synced, 2);

	age(0, 0);
	age(2, 1);
	settle();
	assert_ports(0, 0, 0, 0);
	assert_ports(1, 0, 0, 0);
	assert_int_equal(macs_count(pes[1].macs), 0);
}

static void a_move_beats_a_faster_clock(void **state)
{
	hear(0, 0, HOST);
	settle();
	hear(2, 0, HOST);
	settle();
	assert_ports(0, RIGHT, RIGHT, HOST);
	assert_int_equal(pes[2].fdb[0].kind, FDB_LEARNED);
	hear(1, 0, BOND);
	settle();
	assert_ports(0, BOND, BOND, BOND);
	assert_int_equal(deletions(), 0);
}

static void a_late_claim_undoes_no_move(void **state)
{
	pes[0].deaf = true;
	hear(2, 0, HOST);
	settle();
	true_time++;
	hear(0, 0, HOST);
	settle();
	pes[0].deaf = false;
	settle();
	assert_ports(0, HOST, LEFT, LEFT);
}

static void a_write_that_a_move_overtook_is_undone(void **state)
{
	hear(1, 0, HOST);
	step(&pes[1]);
	true_time++;
	hear(0, 0, HOST);
	op_write(&pes[0], KEY(0), RIGHT, FDB_IDLE);
	settle();
	assert_ports(0, HOST, LEFT, LEFT);
}

static void stays_while_any_pe_hears_it(void **state)
{
	hear(0, 0, BOND);
	settle();
	hear(2, 0, BOND);
	settle();
	age(0, 0);
	settle();
	assert_ports(0, BOND, BOND, BOND);
	assert_int_equal(deletions(), 0);
	age(2, 0);
	settle();
	assert_ports(0, 0, 0, 0);
}

static void leaves_other_programs_entries(void **state)
{
	set_entry(&pes[1], KEY(0), HOST, FDB_EXTERNAL);
	set_entry(&pes[1], KEY(1), HOST, FDB_PRIVATE);
	settle();
	assert_ports(0, RIGHT, HOST, LEFT);
	assert_ports(1, 0, HOST, 0);
	hear(0, 1, BOND);
	settle();
	assert_ports(1, BOND, HOST, BOND);
}

static void a_restart_deletes_only_what_has_gone(void **state)
{
	hear(0, 0, HOST);
	hear(2, 1, BOND);
	hear(2, 2, HOST);
	settle();
	restart(1);
	age(2, 2);
	set_link(0, MAC_LINK_OPEN);
	settle();
	set_link(1, MAC_LINK_OPEN);
	settle();
	assert_ports(0, HOST, LEFT, LEFT);
	assert_ports(1, BOND, BOND, BOND);
	assert_ports(2, 0, 0, 0);
	assert_int_equal(deletions(), PES);
}

static void a_cut_link_keeps_the_ces_addresses_a_while(void **state)
{
	hear(2, 0, HOST);
	hear(2, 1, BOND);
	settle();
	set_link(1, MAC_LINK_CUT);
	true_time += 999;
	settle();
	assert_ports(0, 0, 0, HOST);
	assert_ports(1, BOND, BOND, BOND);
	true_time++;
	settle();
	assert_ports(1, 0, 0, BOND);
}

static void one_end_may_open_late(void **state)
{
	set_link(0, MAC_LINK_QUIET);
	hear(0, 0, HOST);
	macs_link(pes[0].macs, 1, MAC_LINK_OPEN, 0);
	settle();
	macs_link(pes[1].macs, 0, MAC_LINK_OPEN, 0);
	settle();
	assert_ports(0, HOST, LEFT, LEFT);
}

static void a_slow_peer_gets_only_the_outcome(void **state)
{
	pes[0].full = true;
	for (int round = 0; round < 20; round++) {
		for (int n = 0; n < ADDRESSES; n++)
			hear(0, n, round % 2 ? BOND : HOST);
		settle();
	}
	pes[0].full = false;
	pes[1].deaf = true;
	settle();
	assert_in_range(evbuffer_get_length(pes[1].inbox[0]), 21 * ADDRESSES, 22 * ADDRESSES);
	pes[1].deaf = false;
	settle();
	assert_ports(ADDRESSES - 1, BOND, BOND, BOND);
}

static void a_dump_finds_what_events_missed(void **state)
{
	hear(0, 0, HOST);
	settle();
	macs_dump_begin(pes[0].macs);
	macs_dump_end(pes[0].macs, false);
	settle();
	assert_ports(0, HOST, LEFT, LEFT);
	macs_dump_begin(pes[0].macs);
	macs_dump_end(pes[0].macs, true);
	settle();
	assert_int_equal(pes[2].fdb[0].kind, FDB_ABSENT);
}

static void synced_means_written(void **state)
{
	set_link(0, MAC_LINK_QUIET);
	for (int n = 0; n < ADDRESSES; n++)
		hear(0, n, HOST);
	settle();
	pes[1].synced = 0;
	set_link(0, MAC_LINK_OPEN);
	for (int rounds = 0; !pes[1].synced; rounds++) {
		assert_in_range(rounds, 0, 100);
		step(&pes[rounds % 2]);
	}
	for (int n = 0; n < ADDRESSES; n++)
		assert_int_equal(pes[1].fdb[n].port, LEFT);
}

static void sightings_in_the_same_millisecond_leave_one_winner(void **state)
{
	hear(0, 0, HOST);
	hear(1, 0, HOST);
	step(&pes[1]);
	settle();
	assert_ports(0, RIGHT, HOST, LEFT);
}

static void a_sticky_address_is_not_moved_by_a_frame_that_beat_its_claim(void **state)
{
	operator_sets(0, 0, HOST, FDB_STICKY);
	step(&pes[0]);
	true_time += 1000;
	hear(2, 0, HOST);
	settle();
	assert_ports(0, HOST, LEFT, LEFT);
	assert_int_equal(pes[2].fdb[0].kind, FDB_FIXED);
}

static void a_static_address_that_talks_costs_no_writes(void **state)
{
	operator_sets(0, 0, BOND, FDB_STATIC);
	settle();
	pes[1].writes = 0;
	hear(1, 0, BOND);
	settle();
	assert_int_equal(pes[1].writes, 0);
}

static void an_entry_on_an_icl_is_the_operators_business(void **state)
{
	operator_sets(1, 0, LEFT, FDB_STATIC);
	hear(2, 0, HOST);
	settle();
	assert_ports(0, RIGHT, LEFT, HOST);
}

static void a_dead_group_takes_a_silent_peers_claims_with_it(void **state)
{
	hear(2, 0, BOND);
	settle();
	group_is_dead = true;
	set_link(1, MAC_LINK_QUIET);
	settle();
	assert_ports(0, 0, 0, BOND);
}

static void a_turned_tree_voids_what_a_quiet_link_said(void **state)
{
	hear(0, 0, HOST);
	hear(2, 1, HOST);
	hear(2, 2, BOND);
	settle();
	set_link(1, MAC_LINK_QUIET);
	macs_tree_turned(pes[1].macs);
	settle();
	assert_ports(0, HOST, LEFT, LEFT);
	assert_ports(1, 0, 0, HOST);
	assert_ports(2, BOND, BOND, BOND);

	/* This peer has answered since. */
	set_link(0, MAC_LINK_QUIET);
	settle();
	assert_ports(0, HOST, LEFT, LEFT);
	set_link(0, MAC_LINK_OPEN);
	settle();

	/* A stalled peer's session outlives the turn. */
	macs_tree_turned(pes[1].macs);
	set_link(0, MAC_LINK_QUIET);
	settle();
	assert_ports(0, HOST, 0, LEFT);
}

static void set_gateway(int index, bool present)
{
	u64 *keys = zalloc(sizeof(*keys));

	*keys = KEY(0);
	macs_set_gateways(pes[index].macs, keys, present);
	settle();
}

static void a_gateway_is_local_wherever_it_answers(void **state)
{
	hear(0, 0, HOST);
	set_gateway(0, true);
	assert_ports(0, BRIDGE, LEFT, LEFT);
	hear(2, 0, HOST);
	settle();
	assert_ports(0, BRIDGE, LEFT, LEFT);
	set_gateway(2, true);
	assert_ports(0, BRIDGE, RIGHT, BRIDGE);
	set_gateway(0, false);
	assert_ports(0, RIGHT, RIGHT, BRIDGE);
	assert_int_equal(deletions(), 0);
	set_gateway(2, false);
	assert_ports(0, 0, 0, 0);
	assert_int_equal(macs_count(pes[2].macs), 0);
}

static void a_local_entry_is_synced_only_while_it_answers(void **state)
{
	operator_sets(0, 0, BRIDGE, FDB_PRIVATE);
	settle();
	assert_ports(0, BRIDGE, 0, 0);
	set_gateway(0, true);
	assert_ports(0, BRIDGE, LEFT, LEFT);
	set_gateway(0, false);
	assert_ports(0, BRIDGE, 0, 0);
	assert_int_equal(pes[0].writes, 0);
}

#define CLOCK "\0\0\0\0\0\0"
#define PLACE "\0\0\0\0\0\0\0\0\0\0\1"
#define REST PLACE "\0\0\0\0\0\0\11"
#define GOOD "\0\12\2" REST

static void a_bad_message_changes_nothing(void **state)
{
	[[gnu::nonstring]] static const u8 good[28] = "\1" CLOCK GOOD;
	[[gnu::nonstring]] static const u8 bad[][49] = {
		"\1" CLOCK GOOD "\20\12\2" REST,			/* a VLAN past 4094 */
		"\1" CLOCK GOOD "\0\12\3" REST,				/* multicast */
		"\1" CLOCK GOOD "\0\12\0" REST,				/* all zeroes */
		"\1" CLOCK GOOD "\0\12\2" PLACE "\3\0\0\0\0\0\11",	/* an unknown kind */
		"\1" CLOCK GOOD "\0\12\2" PLACE "\0\40\0\0\0\0\0",	/* a stamp too large */
		"\1\40\0\0\0\0\0" GOOD GOOD,				/* a clock too large */
		"\2" CLOCK GOOD GOOD,					/* no body belongs here */
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(macs_receive(pes[1].macs, 0, READER(bad[i], sizeof(bad[i]))));
	assert_false(macs_receive(pes[1].macs, 0, READER(good, sizeof(good) - 1)));
	assert_false(macs_receive(pes[1].macs, 0, READER("\6" CLOCK, 7)));
	assert_false(macs_receive(pes[1].macs, 0, READER("\2", 1)));
	assert_false(macs_receive(pes[1].macs, 0, READER("", 0)));
	assert_int_equal(macs_count(pes[1].macs), 0);
	assert_true(macs_receive(pes[1].macs, 0, READER(good, sizeof(good))));
	settle();
	assert_ports(0, 0, LEFT, LEFT);
}

/* With addresses that the model does not hold. */
static void fill(struct pe *pe, u64 count, enum fdb_kind kind)
{
	for (u64 n = 0; n < count; n++)
		macs_fdb(pe->macs,
			 &(struct fdb_entry){ KEY(ADDRESSES + n), kind, .icl = MAC_LOCAL });
}

static void the_table_has_a_limit(void **state)
{
	macs_fdb(pes[0].macs, &(struct fdb_entry){ KEY(0) - 1, FDB_PRIVATE });
	assert_int_equal(macs_count(pes[0].macs), 0);
	fill(&pes[0], MAX_MACS, FDB_EXTERNAL);
	assert_false(macs_overflowed(pes[0].macs));
	fill(&pes[0], MAX_MACS + 1, FDB_EXTERNAL);
	assert_true(macs_overflowed(pes[0].macs));
	assert_int_equal(macs_count(pes[0].macs), MAX_MACS);
}

static void what_was_turned_away_is_fetched_later(void **state)
{
	pes[0].full = true;
	fill(&pes[0], MAX_MACS, FDB_EXTERNAL);
	hear(1, 0, HOST);
	settle();
	assert_ports(0, 0, HOST, LEFT);

	fill(&pes[0], MAX_MACS, FDB_ABSENT);
	pes[0].full = false;
	settle();
	assert_ports(0, RIGHT, HOST, LEFT);
	assert_int_equal(pes[0].dumps_asked, 1);
	assert_false(macs_overflowed(pes[0].macs));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(covers_the_chain_and_ages_out),
		TEST(a_move_beats_a_faster_clock),
		TEST(a_late_claim_undoes_no_move),
		TEST(a_write_that_a_move_overtook_is_undone),
		TEST(stays_while_any_pe_hears_it),
		TEST(leaves_other_programs_entries),
		TEST(a_restart_deletes_only_what_has_gone),
		TEST(a_cut_link_keeps_the_ces_addresses_a_while),
		TEST(one_end_may_open_late),
		TEST(a_slow_peer_gets_only_the_outcome),
		TEST(a_dump_finds_what_events_missed),
		TEST(synced_means_written),
		TEST(sightings_in_the_same_millisecond_leave_one_winner),
		TEST(a_sticky_address_is_not_moved_by_a_frame_that_beat_its_claim),
		TEST(a_static_address_that_talks_costs_no_writes),
		TEST(an_entry_on_an_icl_is_the_operators_business),
		TEST(a_dead_group_takes_a_silent_peers_claims_with_it),
		TEST(a_turned_tree_voids_what_a_quiet_link_said),
		TEST(a_gateway_is_local_wherever_it_answers),
		TEST(a_local_entry_is_synced_only_while_it_answers),
		TEST(a_bad_message_changes_nothing),
		TEST(the_table_has_a_limit),
		TEST(what_was_turned_away_is_fetched_later),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
