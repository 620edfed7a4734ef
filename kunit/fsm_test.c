// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "../mclag/fsm.c"

#define HOLD	1000
#define REACHES	MCLAG_GRADE_REACHES

/* One step at time @now, which must end in state @to for cause @why. */
#define STEP(working, grade, now, to, why) do {						\
	struct mclag_view view = { working, 0, min_links, grade };			\
											\
	mclag_fsm_step(&fsm, &view, MCLAG_CAUSE_CARRIER_LOST, HOLD, now);		\
	KUNIT_ASSERT_EQ(test, fsm.state, MCLAG_STATE_##to);				\
	KUNIT_ASSERT_EQ(test, fsm.cause, MCLAG_CAUSE_##why);				\
} while (0)

static void fails_over_and_returns(struct kunit *test)
{
	struct mclag_fsm fsm = {};
	u32 min_links = 1;

	STEP(1, REACHES, 0, STANDBY, CREATED);
	STEP(0, REACHES, 10, JOINING, CARRIER_LOST);
	STEP(0, REACHES, 10, ACTIVE_MEMBER, CARRIER_LOST);
	STEP(1, REACHES, 20, LEAVING, RECOVERED);
	STEP(1, REACHES, 19 + HOLD, LEAVING, RECOVERED);
	STEP(1, REACHES, 20 + HOLD, STANDBY, HOLD_EXPIRED);
}

static void a_failure_restarts_the_hold_timer(struct kunit *test)
{
	struct mclag_fsm fsm = { MCLAG_STATE_LEAVING };
	u32 min_links = 1;

	STEP(0, REACHES, 900, ACTIVE_MEMBER, CARRIER_LOST);
	STEP(1, REACHES, 950, LEAVING, RECOVERED);
	STEP(1, REACHES, 949 + HOLD, LEAVING, RECOVERED);
}

static void joins_at_the_threshold(struct kunit *test)
{
	struct mclag_fsm fsm = {};
	u32 min_links = 2;

	STEP(0b11, REACHES, 0, STANDBY, CREATED);
	STEP(0b10, MCLAG_GRADE_NO_REACH, 0, STANDBY, CREATED);
	STEP(0b10, REACHES, 0, JOINING, CARRIER_LOST);
}

static void waits_for_an_icl(struct kunit *test)
{
	struct mclag_fsm fsm = { MCLAG_STATE_ACTIVE_MEMBER, MCLAG_CAUSE_HELD };
	u32 min_links = 1;

	STEP(0, MCLAG_GRADE_DOWN, 0, JOINING, HELD);
	STEP(0, MCLAG_GRADE_DOWN, 1, JOINING, HELD);
	STEP(1, MCLAG_GRADE_DOWN, 2, STANDBY, NO_REACH);
}

static void does_not_wait_on_a_dead_end(struct kunit *test)
{
	struct mclag_fsm fsm = { MCLAG_STATE_ACTIVE_MEMBER };
	u32 min_links = 1;

	STEP(1, MCLAG_GRADE_DEAD_END, 0, LEAVING, NO_REACH);
	STEP(1, MCLAG_GRADE_DEAD_END, 0, STANDBY, NO_REACH);
}

static struct kunit_case fsm_cases[] = {
	KUNIT_CASE(fails_over_and_returns),
	KUNIT_CASE(a_failure_restarts_the_hold_timer),
	KUNIT_CASE(joins_at_the_threshold),
	KUNIT_CASE(waits_for_an_icl),
	KUNIT_CASE(does_not_wait_on_a_dead_end),
	{}
};

static struct kunit_suite fsm_suite = { .name = "mclag_fsm", .test_cases = fsm_cases };

static const struct mclag_damp_config config = { .penalty = 5000, .flaps = 3, .max = 10000 };

/* The delay after @count flaps, @gap apart. */
static u32 delay_after(const struct mclag_damp_config *with, int count, u64 gap)
{
	struct mclag_damp damp = {};
	u64 now = 0;

	while (count--) {
		now += gap;
		mclag_damp_flap(&damp, with, now);
	}
	return mclag_damp_left(&damp, with, now);
}

static void a_few_flaps_are_free(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, delay_after(&config, 3, 0), 0);
	KUNIT_EXPECT_EQ(test, delay_after(&config, 4, 0), 5000);
	KUNIT_EXPECT_EQ(test, delay_after(&config, 4, 1000), 2000);
}

static void slow_flaps_are_free(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, delay_after(&config, 1000, 5000), 0);
}

static void the_delay_is_capped_and_ends(struct kunit *test)
{
	struct mclag_damp damp = {};
	int i;

	for (i = 0; i < 1000; i++)
		mclag_damp_flap(&damp, &config, 0);
	KUNIT_EXPECT_EQ(test, mclag_damp_left(&damp, &config, 0), 10000);
	KUNIT_EXPECT_EQ(test, mclag_damp_left(&damp, &config, 9999), 1);
	KUNIT_EXPECT_EQ(test, mclag_damp_left(&damp, &config, 10000), 0);
}

static void no_penalty_turns_it_off(struct kunit *test)
{
	struct mclag_damp_config off = { .flaps = 3, .max = 10000 };
	struct mclag_damp owing = { .paid = 20000 };

	KUNIT_EXPECT_EQ(test, delay_after(&off, 100, 0), 0);
	KUNIT_EXPECT_EQ(test, mclag_damp_left(&owing, &off, 0), 0);
}

static struct kunit_case damp_cases[] = {
	KUNIT_CASE(a_few_flaps_are_free),
	KUNIT_CASE(slow_flaps_are_free),
	KUNIT_CASE(the_delay_is_capped_and_ends),
	KUNIT_CASE(no_penalty_turns_it_off),
	{}
};

static struct kunit_suite damp_suite = { .name = "mclag_damp", .test_cases = damp_cases };

kunit_test_suites(&fsm_suite, &damp_suite);
