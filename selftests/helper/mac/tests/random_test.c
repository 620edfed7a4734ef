// SPDX-License-Identifier: GPL-2.0
/* Random events, for which the chain must do what one bridge would. */
#include "mac/tests/chain.h"

constexpr int USED = 4;		/* addresses; few, so that events meet */
constexpr int ROUNDS = 20000;

/* The one bridge. Its ports are each PE's host port, and the bond. */
static struct place {
	enum fdb_kind kind;
	int port;
	int pe;
} one[USED];

static unsigned short seed[3];

static int pick(int choices)
{
	return (int)(nrand48(seed) % choices);
}

static struct place any_place(enum fdb_kind kind)
{
	return (struct place){ kind, group_is_dead || pick(2) ? HOST : BOND, pick(PES) };
}

static void speak(int n, struct place at)
{
	hear(at.pe, n, at.port);
	at.kind = one[n].kind ?: FDB_LEARNED;
	if (at.kind != FDB_STICKY)
		one[n] = at;
}

static void assert_like_one_bridge(void)
{
	for (int n = 0; n < USED; n++) {
		for (int pe = 0; pe < PES; pe++) {
			bool far = one[n].port == HOST && one[n].pe != pe;

			assert_int_equal(pes[pe].fdb[n].port,
					 !far ? one[n].port : one[n].pe < pe ? LEFT : RIGHT);
		}
	}
}

/* Those on @port, or with 0 on any. */
static void forget_learned(int port)
{
	for (int n = 0; n < USED; n++)
		if (one[n].kind == FDB_LEARNED && (!port || one[n].port == port))
			one[n] = (struct place){};
}

static void age_everything(void)
{
	for (int pe = 0; pe < PES; pe++) {
		for (int n = 0; n < USED; n++)
			if (pes[pe].fdb[n].kind == FDB_LEARNED || pes[pe].fdb[n].kind == FDB_HEARD)
				age(pe, n);
		settle();
	}
	forget_learned(0);
}

static void delete_everywhere(int n)
{
	for (int pe = 0; pe < PES; pe++) {
		operator_sets(pe, n, 0, FDB_ABSENT);
		settle();
	}
	one[n] = (struct place){};
}

static void kill_or_revive_group(void)
{
	group_is_dead = !group_is_dead;
	for (int pe = 0; pe < PES; pe++)
		macs_retry(pes[pe].macs);
	forget_learned(BOND);
}

/* As after a reboot, its clock is anywhere. */
static void restart_any(void)
{
	int pe = pick(PES);

	pes[pe].clock_error = pick(1000000000);
	restart(pe);
}

static void open_links(void)
{
	int first = pick(2);

	set_link(first, MAC_LINK_OPEN);
	if (pick(2))
		settle();
	set_link(!first, MAC_LINK_OPEN);
	settle();
}

static void any_event(int n)
{
	switch (pick(12)) {
	case 0:
		one[n] = any_place(pick(2) ? FDB_STATIC : FDB_STICKY);
		return operator_sets(one[n].pe, n, one[n].port, one[n].kind);
	case 1:
		return delete_everywhere(n);
	case 2:
		return age_everything();
	case 3:
		return kill_or_revive_group();
	case 4:
		return restart_any();
	default:
		return speak(n, any_place(FDB_LEARNED));
	}
}

static void one_event_at_a_time(void **state)
{
	memset(one, 0, sizeof(one));
	for (int round = 0; round < ROUNDS; round++) {
		true_time += 1000;
		any_event(pick(USED));
		open_links();
		assert_like_one_bridge();
	}
}

static void moves_while_the_helpers_cannot_talk(void **state)
{
	memset(one, 0, sizeof(one));
	for (int round = 0; round < ROUNDS / 10; round++) {
		restart_any();
		restart_any();
		for (int moves = pick(8); moves; moves--) {
			true_time += 1000;
			speak(pick(USED), any_place(FDB_LEARNED));
			settle();
		}
		true_time += 1000;
		open_links();
		assert_like_one_bridge();
	}
}

/* The helpers run in any order meanwhile, so the order of the frames is lost on them. */
static void one_frame_after_a_flap_puts_it_right(void **state)
{
	memset(one, 0, sizeof(one));
	for (int round = 0; round < ROUNDS; round++) {
		for (int turns = pick(16); turns; turns--) {
			true_time += !pick(4);
			if (pick(2))
				speak(0, any_place(FDB_LEARNED));
			else
				step(&pes[pick(PES)]);
		}
		settle();
		speak(0, any_place(FDB_LEARNED));
		settle();
		assert_like_one_bridge();
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(one_event_at_a_time),
		TEST(moves_while_the_helpers_cannot_talk),
		TEST(one_frame_after_a_flap_puts_it_right),
	};

	seed[0] = strtoul(getenv("SEED") ?: "1", nullptr, 10);
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
