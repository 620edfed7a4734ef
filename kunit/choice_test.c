// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>
#include <linux/jhash.h>
#include <linux/module.h>

#include "choice.h"

#define FLOWS	3000
#define ICL	MCLAG_CHOICE_ICL
#define NONE	MCLAG_CHOICE_NONE

/* How many of FLOWS flows take @choice. */
static int share(const struct mclag_view *view, enum mclag_state state, bool local_first,
		 int preferred, int choice)
{
	int flow, count = 0;

	for (flow = 0; flow < FLOWS; flow++)
		count += mclag_choose(view, state, local_first, preferred,
				      jhash_1word(flow, 0)) == choice;
	return count;
}

#define EXPECT_ALL(test, count)		KUNIT_EXPECT_EQ(test, count, FLOWS)
#define EXPECT_PART(test, count, parts)	KUNIT_EXPECT_LT(test, abs((count) - FLOWS / (parts)), 120)

static void keeps_the_bonds_choice(struct kunit *test)
{
	struct mclag_view view = { 0b101, 0, 1, MCLAG_GRADE_REACHES };

	EXPECT_ALL(test, share(&view, MCLAG_STATE_STANDBY, false, 2, 2));
}

static void spreads_a_dead_members_flows(struct kunit *test)
{
	struct mclag_view view = { BIT(0) | BIT(30), 0, 1, MCLAG_GRADE_REACHES };

	EXPECT_PART(test, share(&view, MCLAG_STATE_STANDBY, false, 1, 0), 2);
	EXPECT_PART(test, share(&view, MCLAG_STATE_STANDBY, false, 1, 30), 2);
	KUNIT_EXPECT_EQ(test, share(&view, MCLAG_STATE_STANDBY, false, 1, ICL), 0);
}

static void fails_over_before_the_state_does(struct kunit *test)
{
	struct mclag_view view = { 0, 0, 1 };

	for (view.icl = MCLAG_GRADE_SILENT; view.icl <= MCLAG_GRADE_REACHES; view.icl++)
		EXPECT_ALL(test, share(&view, MCLAG_STATE_STANDBY, false, 0, ICL));
	view.icl = MCLAG_GRADE_DOWN;
	EXPECT_ALL(test, share(&view, MCLAG_STATE_STANDBY, false, 0, NONE));
}

static void shares_below_the_threshold(struct kunit *test)
{
	struct mclag_view view = { 0b10, 0, 2, MCLAG_GRADE_REACHES };

	EXPECT_PART(test, share(&view, MCLAG_STATE_STANDBY, false, 1, ICL), 2);
	EXPECT_PART(test, share(&view, MCLAG_STATE_STANDBY, false, 1, 1), 2);
	EXPECT_ALL(test, share(&view, MCLAG_STATE_ACTIVE_MEMBER, true, 1, 1));
}

static void shares_while_leaving(struct kunit *test)
{
	struct mclag_view view = { 0b11, 0, 1, MCLAG_GRADE_REACHES };

	EXPECT_PART(test, share(&view, MCLAG_STATE_LEAVING, false, 0, ICL), 3);
}

static void never_shares_with_a_doubtful_icl(struct kunit *test)
{
	struct mclag_view view = { 0b10, 0, 2 };

	for (view.icl = MCLAG_GRADE_DOWN; view.icl < MCLAG_GRADE_REACHES; view.icl++)
		EXPECT_ALL(test, share(&view, MCLAG_STATE_LEAVING, false, 1, 1));
}

static void uses_a_dampened_member_last(struct kunit *test)
{
	struct mclag_view view = { 0b11, 0b01, 1, MCLAG_GRADE_REACHES };

	EXPECT_ALL(test, share(&view, MCLAG_STATE_STANDBY, false, 0, 1));
	view.working = 0b01;
	EXPECT_ALL(test, share(&view, MCLAG_STATE_STANDBY, false, 0, ICL));
	EXPECT_ALL(test, share(&view, MCLAG_STATE_STANDBY, true, 0, 0));
	view.icl = MCLAG_GRADE_DEAD_END;
	EXPECT_ALL(test, share(&view, MCLAG_STATE_STANDBY, false, 0, 0));
}

static struct kunit_case choice_cases[] = {
	KUNIT_CASE(keeps_the_bonds_choice),
	KUNIT_CASE(spreads_a_dead_members_flows),
	KUNIT_CASE(fails_over_before_the_state_does),
	KUNIT_CASE(shares_below_the_threshold),
	KUNIT_CASE(shares_while_leaving),
	KUNIT_CASE(never_shares_with_a_doubtful_icl),
	KUNIT_CASE(uses_a_dampened_member_last),
	{}
};

static struct kunit_suite choice_suite = { .name = "mclag_choice", .test_cases = choice_cases };

static void none_passes_known_unicast(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, mclag_plain_wire_passes(MCLAG_TRAFFIC_KNOWN, false));
}

static void none_passes_floods_on_notice(struct kunit *test)
{
	KUNIT_EXPECT_FALSE(test, mclag_plain_wire_passes(MCLAG_TRAFFIC_FLOOD, false));
	KUNIT_EXPECT_TRUE(test, mclag_plain_wire_passes(MCLAG_TRAFFIC_FLOOD, true));
	KUNIT_EXPECT_FALSE(test, mclag_plain_wire_passes(MCLAG_TRAFFIC_ECHO, true));
}

static struct kunit_case horizon_cases[] = {
	KUNIT_CASE(none_passes_known_unicast),
	KUNIT_CASE(none_passes_floods_on_notice),
	{}
};

static struct kunit_suite horizon_suite = { .name = "mclag_horizon", .test_cases = horizon_cases };

kunit_test_suites(&choice_suite, &horizon_suite);

MODULE_DESCRIPTION("KUnit tests for mclag");
MODULE_LICENSE("GPL");
