// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "bonding.h"

static const struct mclag_lacp_id own = { .system = { 2, 0, 0, 0, 0, 1 }, .port = cpu_to_be16(1) };
static const struct mclag_lacp_id shown = { .system = { 2, 0x5e }, .port = cpu_to_be16(65) };

static void matches_the_bonds_layout(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, offsetof(struct mclag_lacpdu, partner.state),
			offsetof(struct lacpdu, partner_state));
	KUNIT_EXPECT_EQ(test, sizeof(struct lacpdu), MCLAG_LACPDU_LEN);
}

static void shows_the_shared_identity(struct kunit *test)
{
	struct mclag_lacpdu pdu = { .actor = { .id = own, .state = 0x3f } };

	mclag_lacpdu_out(&pdu, NULL, false);
	KUNIT_EXPECT_MEMEQ(test, &pdu.actor.id, &own, sizeof(own));
	mclag_lacpdu_out(&pdu, &shown, false);
	KUNIT_EXPECT_MEMEQ(test, &pdu.actor.id, &shown, sizeof(shown));
	KUNIT_EXPECT_EQ(test, pdu.actor.state, 0x3f);
	mclag_lacpdu_out(&pdu, &shown, true);
	KUNIT_EXPECT_EQ(test, pdu.actor.state, 0x07);
}

static void only_the_right_echo_matches(struct kunit *test)
{
	struct mclag_lacpdu pdu = { .partner.id = shown };

	mclag_lacpdu_in(&pdu, &shown, &own);
	KUNIT_EXPECT_MEMEQ(test, &pdu.partner.id, &own, sizeof(own));
	mclag_lacpdu_in(&pdu, &shown, &own);
	KUNIT_EXPECT_MEMNEQ(test, &pdu.partner.id, &own, sizeof(own));
}

static struct kunit_case lacpdu_cases[] = {
	KUNIT_CASE(matches_the_bonds_layout),
	KUNIT_CASE(shows_the_shared_identity),
	KUNIT_CASE(only_the_right_echo_matches),
	{}
};

static struct kunit_suite lacpdu_suite = { .name = "mclag_lacpdu", .test_cases = lacpdu_cases };

kunit_test_suite(lacpdu_suite);
