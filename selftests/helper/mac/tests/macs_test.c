// SPDX-License-Identifier: GPL-2.0
/* A chain of three PEs, each with a model of the bridge's table. */
#include <setjmp.h>
#include <event2/buffer.h>

#include "mac/macs.h"

#include <cmocka.h>

constexpr int PES = 3;
constexpr int ADDRESSES = 1000;
constexpr int GROUP = 7;
#define KEY(n)		MAC_KEY(10, 0x020000000000ULL + (n))

/* ICL 0 leads to the PE before, and ICL 1 to the one after. */
enum port { HOST = 1, BOND, LEFT, RIGHT };

static struct pe {
	struct macs *macs;
	struct fdb_entry fdb[ADDRESSES];
	struct evbuffer *inbox[2];
	struct evbuffer *events;
	bool deaf;		/* it reads no messages */
	bool full;		/* its sessions have no room */
	int synced;
	int deletions;
	int dumps_asked;
	u64 clock;
} pes[PES];

static void set_entry(struct pe *pe, u64 key, int port, enum fdb_kind kind)
{
	struct fdb_entry *entry = &pe->fdb[key - KEY(0)];

	pe->deletions += kind == FDB_ABSENT;
	port = kind == FDB_ABSENT ? 0 : port;
	*entry = (struct fdb_entry){
		key, kind, port, port == BOND ? GROUP : 0, port >= LEFT ? port - LEFT : MAC_LOCAL,
		++pe->clock
	};
	evbuffer_add(pe->events, entry, sizeof(*entry));
}

static void op_write(void *pe, u64 key, int port, enum fdb_kind kind)
{
	set_entry(pe, key, port, kind);
}

static void op_send(void *ctx, int icl, const void *msg, size_t len)
{
	struct evbuffer *inbox = ((struct pe *)ctx)[icl ? 1 : -1].inbox[!icl];

	evbuffer_add(inbox, &len, sizeof(len));
	evbuffer_add(inbox, msg, len);
}

static bool op_has_room(void *pe, int icl)
{
	return !((struct pe *)pe)->full;
}

static void op_synced(void *pe, int icl)
{
	((struct pe *)pe)->synced++;
}

static void op_dump(void *pe)
{
	((struct pe *)pe)->dumps_asked++;
}

static bool has_icl(const struct pe *pe, int icl)
{
	return icl == 0 ? pe > pes : icl == 1 && pe < pes + PES - 1;
}

static int op_port(void *pe, u16 group, int icl)
{
	return group ? BOND : has_icl(pe, icl) ? LEFT + icl : 0;
}

static bool step(struct pe *pe, u64 now)
{
	struct fdb_entry entry;
	bool busy = false;
	u8 msg[MSG_MAX];
	size_t len;

	for (; evbuffer_remove(pe->events, &entry, sizeof(entry)) > 0; busy = true)
		macs_fdb(pe->macs, &entry);
	for (int icl = 0; icl < 2 && !pe->deaf; icl++) {
		for (; evbuffer_remove(pe->inbox[icl], &len, sizeof(len)) > 0; busy = true) {
			evbuffer_remove(pe->inbox[icl], msg, len);
			assert_true(macs_receive(pe->macs, icl, READER(msg, len)));
		}
	}
	return macs_run(pe->macs, now) || busy || evbuffer_get_length(pe->events);
}

static void settle_at(u64 now)
{
	for (int quiet = 0, rounds = 0; quiet < 2 * PES; rounds++) {
		assert_in_range(rounds, 0, 10000);
		quiet = step(&pes[rounds % PES], now) ? 0 : quiet + 1;
	}
}

static void settle(void)
{
	settle_at(0);
}

/* The ICL after PE @left. */
static void set_link(int left, enum mac_link state)
{
	macs_link(pes[left].macs, 1, state, 1000);
	macs_link(pes[left + 1].macs, 0, state, 1000);
}

static void start(struct pe *pe)
{
	static const struct mac_ops ops = {
		op_send, op_has_room, op_synced, op_port, op_write, op_dump
	};

	pe->macs = macs_new(&ops, pe, pe - pes + 1);
	macs_dump_begin(pe->macs);
	for (int n = 0; n < ADDRESSES; n++) {
		struct fdb_entry entry = pe->fdb[n];

		entry.dumped = true;
		if (entry.kind != FDB_ABSENT)
			macs_fdb(pe->macs, &entry);
	}
	macs_dump_end(pe->macs, true);
}

static void hear(int index, int n, int port)
{
	enum fdb_kind kind = pes[index].fdb[n].kind;

	set_entry(&pes[index], KEY(n), port,
		  kind == FDB_IDLE || kind == FDB_HEARD ? FDB_HEARD : FDB_LEARNED);
}

static void age(int index, int n)
{
	const struct fdb_entry *entry = &pes[index].fdb[n];

	set_entry(&pes[index], KEY(n), entry->port,
		  entry->kind == FDB_HEARD ? FDB_IDLE : FDB_ABSENT);
}

#define assert_ports(n, a, b, c) \
	assert_int_equal(pes[0].fdb[n].port << 8 | pes[1].fdb[n].port << 4 | pes[2].fdb[n].port, \
			 (a) << 8 | (b) << 4 | (c))

static int deletions(void)
{
	return pes[0].deletions + pes[1].deletions + pes[2].deletions;
}

static int set_up(void **state)
{
	memset(pes, 0, sizeof(pes));
	for (struct pe *pe = pes; pe < pes + PES; pe++) {
		pe->inbox[0] = evbuffer_new();
		pe->inbox[1] = evbuffer_new();
		pe->events = evbuffer_new();

		/* The clocks are far apart. */
		pe->clock = 1000000 * (PES - (pe - pes));
		start(pe);
	}
	set_link(0, MAC_LINK_OPEN);
	set_link(1, MAC_LINK_OPEN);
	settle();
	return 0;
}

static int tear_down(void **state)
{
	for (struct pe *pe = pes; pe < pes + PES; pe++) {
		macs_free(pe->macs);
		evbuffer_free(pe->inbox[0]);
		evbuffer_free(pe->inbox[1]);
		evbuffer_free(pe->events);
	}
	return 0;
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
	hear(0, 0, HOST);
	settle();
	pes[0].deaf = false;
	settle();
	assert_ports(0, HOST, LEFT, LEFT);
}

static void a_write_that_a_move_overtook_is_undone(void **state)
{
	hear(1, 0, HOST);
	step(&pes[1], 0);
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

static void leaves_the_operators_entries(void **state)
{
	set_entry(&pes[1], KEY(0), HOST, FDB_PINNED);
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
	set_link(0, MAC_LINK_QUIET);
	set_link(1, MAC_LINK_QUIET);
	macs_free(pes[1].macs);
	start(&pes[1]);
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
	settle_at(999);
	assert_ports(0, 0, 0, HOST);
	assert_ports(1, BOND, BOND, BOND);
	settle_at(1000);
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
	assert_in_range(evbuffer_get_length(pes[1].inbox[0]), 20 * ADDRESSES, 21 * ADDRESSES);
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
		step(&pes[rounds % 2], 0);
	}
	for (int n = 0; n < ADDRESSES; n++)
		assert_int_equal(pes[1].fdb[n].port, LEFT);
}

#define REST "\0\0\0\0\0\0\0\0\0\0\1\0\0\0\0\0\11"

static void a_bad_message_changes_nothing(void **state)
{
	[[gnu::nonstring]] static const u8 good[21] = "\1\0\12\2" REST;
	[[gnu::nonstring]] static const u8 bad[][41] = {
		"\1\0\12\2" REST "\20\12\2" REST,	/* a VLAN past 4094 */
		"\1\0\12\2" REST "\0\12\3" REST,	/* multicast */
		"\1\0\12\2" REST "\0\12\0" REST,	/* all zeroes */
		"\2\0\12\2" REST,			/* a body where none belongs */
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(macs_receive(pes[1].macs, 0, READER(bad[i], sizeof(bad[i]))));
	assert_false(macs_receive(pes[1].macs, 0, READER(good, sizeof(good) - 1)));
	assert_false(macs_receive(pes[1].macs, 0, READER("\5", 1)));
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
	fill(&pes[0], MAX_MACS, FDB_PINNED);
	assert_false(macs_overflowed(pes[0].macs));
	fill(&pes[0], MAX_MACS + 1, FDB_PINNED);
	assert_true(macs_overflowed(pes[0].macs));
	assert_int_equal(macs_count(pes[0].macs), MAX_MACS);
}

static void what_was_turned_away_is_fetched_later(void **state)
{
	pes[0].full = true;
	fill(&pes[0], MAX_MACS, FDB_PINNED);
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

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(covers_the_chain_and_ages_out),
		TEST(a_move_beats_a_faster_clock),
		TEST(a_late_claim_undoes_no_move),
		TEST(a_write_that_a_move_overtook_is_undone),
		TEST(stays_while_any_pe_hears_it),
		TEST(leaves_the_operators_entries),
		TEST(a_restart_deletes_only_what_has_gone),
		TEST(a_cut_link_keeps_the_ces_addresses_a_while),
		TEST(one_end_may_open_late),
		TEST(a_slow_peer_gets_only_the_outcome),
		TEST(a_dump_finds_what_events_missed),
		TEST(synced_means_written),
		TEST(a_bad_message_changes_nothing),
		TEST(the_table_has_a_limit),
		TEST(what_was_turned_away_is_fetched_later),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
