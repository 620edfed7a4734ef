// SPDX-License-Identifier: GPL-2.0
#include "domain/policy.h"
#include "domain/tests/scenario.h"

#define NONE		MCLAG_HOLD_NONE
#define DRAIN		MCLAG_HOLD_DRAIN
#define BOOT		MCLAG_HOLD_BOOT
#define SPLIT		MCLAG_HOLD_SPLIT
#define STANDBY		MCLAG_HOLD_STANDBY
#define MISMATCH	MCLAG_HOLD_MISMATCH

static const struct {
	const char *name;
	u32 hold;
	struct policy_input in;
} holds[] = {
	{ "healthy", NONE, { .in_service = true } },
	{ "drained", DRAIN, { .drained = true, .in_service = true, .others_ready = true,
			      .others_serving = true } },
	{ "drain awaits relief", NONE, { .drained = true, .in_service = true,
					 .others_ready = true } },
	{ "forced drain", DRAIN, { .drained = true, .in_service = true } },
	{ "drain comes first", DRAIN, { .drained = true, .bridge_fault = "",
					.split_loser = true } },
	{ "undrained in a resync", NONE, { .hold = DRAIN, .resyncing = true } },
	{ "bridge, even alone", MISMATCH, { .bridge_fault = "" } },
	{ "booting", BOOT, { .hold = BOOT, .booting = true } },
	{ "boot takes nothing back", NONE, { .booting = true } },
	{ "booted", NONE, { .hold = BOOT } },
	{ "booted into a split", SPLIT, { .hold = BOOT, .split_loser = true } },
	{ "split_loser despite a request", SPLIT, { .split_loser = true, .requested = true } },
	{ "rejoining", SPLIT, { .hold = SPLIT, .rejoining = true } },
	{ "winner waits for no one", NONE, { .rejoining = true } },
	{ "split over", NONE, { .hold = SPLIT } },
	{ "resync keeps a hold", MISMATCH, { .hold = MISMATCH, .resyncing = true } },
	{ "resync starts none", NONE, { .resyncing = true, .group_mismatch = "", .standby = true,
					.served_elsewhere = true } },
	{ "resync serves", NONE, { .hold = STANDBY, .resyncing = true, .requested = true } },
	{ "PE mismatch", MISMATCH, { .pe_mismatch = "", .others_ready = true } },
	{ "PE mismatch, and the last", NONE, { .pe_mismatch = "" } },
	{ "mismatch despite a request", MISMATCH, { .group_mismatch = "", .requested = true } },
	{ "standby", STANDBY, { .standby = true, .served_elsewhere = true } },
	{ "standby asked", NONE, { .standby = true, .served_elsewhere = true, .requested = true } },
	{ "standby alone", NONE, { .hold = STANDBY, .standby = true } },
	{ "standby adopted in service", NONE, { .standby = true, .served_elsewhere = true,
						.restart_grace = true } },
	{ "standby adopted held", STANDBY, { .hold = STANDBY, .standby = true,
					     .served_elsewhere = true, .restart_grace = true } },
};

static const struct {
	const char *name;
	bool claimed, granted;
	struct policy_input in;
} fallbacks[] = {
	{ "off", false, false, { .fallback_confirmed = true } },
	{ "claimed", true, false, { .fallback_wanted = true } },
	{ "granted", true, true, { .fallback_wanted = true, .fallback_confirmed = true } },
	{ "LACP elsewhere", false, false, { .fallback_wanted = true, .fallback_confirmed = true,
					    .lacp_heard = true } },
	{ "taken", false, false, { .fallback_wanted = true, .fallback_confirmed = true,
				   .fallback_taken = true } },
	{ "held", false, false, { .fallback_wanted = true, .fallback_confirmed = true,
				  .split_loser = true } },
};

static void hold_table(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(holds); i++) {
		struct policy_output out = policy_decide(&holds[i].in);

		if (out.hold != holds[i].hold || !out.why != !out.hold)
			fail_msg("%s: hold %u", holds[i].name, out.hold);
	}
}

static void fallback_table(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(fallbacks); i++) {
		struct policy_output out = policy_decide(&fallbacks[i].in);

		if (out.fallback_claimed != fallbacks[i].claimed ||
		    out.fallback != fallbacks[i].granted)
			fail_msg("%s", fallbacks[i].name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hold_table),
		cmocka_unit_test(fallback_table),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
