// SPDX-License-Identifier: GPL-2.0
#include "iccp/discovery.h"
#include "iccp/tests/check.h"

constexpr int T = 1000000;
#define SENDER	"c000 0202 0000 "
#define HOLD_45	"0400 0004 002d "
#define HELLO	"0001 001e " SENDER "0100 0014 0000 0001 " HOLD_45

static const struct hello peer = { .ldp_id = 1, .sequence = 7 };

static void hello_matches_the_vector(void **state)
{
	struct reader wire = hex(HELLO "c000 0401 0004 c000 0202");
	struct hello hello;
	u8 buffer[64];
	struct writer w = WRITER(buffer);

	assert_true(hello_get(wire, &hello));
	assert_int_equal(hello.ldp_id, 0xC00002020000);
	assert_int_equal(hello.transport, 0xC0000202);
	assert_int_equal(hello.hold, 45);
	while (wire.left--)
		assert_false(hello_get(wire, &hello));
	assert_false(hello_get(hex(HELLO "0000 0401 0004 c000 0202"), &hello));

	hello_put(&w, 0xC0000202, 9);
	assert_hex(written(&w), "0001 0026 " SENDER "0100 001c 0000 0001 " HOLD_45
		   "c000 0401 0004 c000 0202 0402 0004 0000 0009");
}

static void dials_only_while_adjacent(void **state)
{
	struct discovery d = {};

	assert_int_equal(discovery_connect_due(&d, false, T), NEVER);
	discovery_heard(&d, &peer, T);
	assert_true(discovery_connect_due(&d, false, T) <= T);
	discovery_connect_started(&d, T);
	assert_int_equal(discovery_connect_due(&d, false, T), T + 250);
	assert_int_equal(discovery_connect_due(&d, true, T), T + 3000);
	assert_int_equal(discovery_connect_due(&d, false, T + 45000), NEVER);
}

static void a_returning_peer_is_answered_at_once(void **state)
{
	struct discovery d = {};

	discovery_heard(&d, &peer, T);
	discovery_hello_sent(&d, T);
	discovery_connect_started(&d, T);
	discovery_heard(&d, &peer, T + 10);
	assert_int_equal(discovery_hello_due(&d, true), T + 1000);
	assert_int_equal(discovery_connect_due(&d, true, T + 10), T + 3000);
	discovery_heard(&d, &peer, T + 2000);
	assert_true(discovery_hello_due(&d, true) <= T + 2000);
	assert_true(discovery_connect_due(&d, true, T + 2000) <= T + 2000);
}

static void only_a_rejected_init_backs_off(void **state)
{
	static const int waits[] = { 15000, 30000, 60000, 120000, 120000 };
	struct hello reconfigured = peer;
	struct discovery d = {};

	discovery_heard(&d, &peer, T);
	discovery_lost(&d, false, T);
	assert_int_equal(discovery_connect_due(&d, false, T), T);
	for (size_t i = 0; i < ARRAY_SIZE(waits); i++) {
		discovery_lost(&d, true, T);
		discovery_heard(&d, &peer, T);
		assert_int_equal(discovery_connect_due(&d, false, T), T + waits[i]);
	}
	reconfigured.sequence++;
	discovery_heard(&d, &reconfigured, T);
	assert_true(discovery_connect_due(&d, false, T) <= T);
}

static void hellos_without_a_connection_are_noticed(void **state)
{
	struct discovery d = {};

	for (int ms = 0; ms <= 4000; ms += 250) {
		discovery_heard(&d, &peer, T + ms);
		assert_int_equal(discovery_stalled(&d, T + ms), ms == 3000);
	}
	assert_false(discovery_stalled(&d, T + 60000));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hello_matches_the_vector),
		cmocka_unit_test(dials_only_while_adjacent),
		cmocka_unit_test(a_returning_peer_is_answered_at_once),
		cmocka_unit_test(only_a_rejected_init_backs_off),
		cmocka_unit_test(hellos_without_a_connection_are_noticed),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
