// SPDX-License-Identifier: GPL-2.0
/* The draft's five messages, octet by octet, and what is refused. */
#include "iccp/relay.h"
#include "iccp/tests/check.h"

static const struct {
	struct relay_msg msg;
	size_t len;
	u8 wire[RELAY_MSG_MAX];
} vectors[] = {
	{ { FAILOVER_REQUEST, 2, 1, 1, 0, 7 }, 20,
	  { 1, 1, 0, 20, 0, 0, 0, 2, 0, 1, 1, 0, 0, 1, 0, 4, 0, 7, 0, 0 } },
	{ { FAILOVER_RESPONSE, 0x01020304, 0xfffe, 8, STATUS_HOP_LIMIT_EXCEEDED, 0x1234 }, 21,
	  { 1, 2, 0, 21, 1, 2, 3, 4, 0xff, 0xfe, 8, 0, 3, 0, 1, 0, 4, 0x12, 0x34, 0, 0 } },
	{ { LIVENESS, 2, 6, 1, 0, 0 }, 12, { 1, 3, 0, 12, 0, 0, 0, 2, 0, 6, 1, 0 } },
	{ { REVERT_REQUEST, 2, 8, 2, 0, 7 }, 20,
	  { 1, 4, 0, 20, 0, 0, 0, 2, 0, 8, 2, 0, 0, 1, 0, 4, 0, 7, 0, 0 } },
	{ { REVERT_RESPONSE, 2, 8, 1, 0, 7 }, 20,
	  { 1, 5, 0, 20, 0, 0, 0, 2, 0, 8, 1, 0, 0, 1, 0, 4, 0, 7, 0, 0 } },
};

static void expect_encoding(const struct relay_msg *m, size_t vector)
{
	u8 data[RELAY_MSG_MAX];
	struct writer w = WRITER(data);

	relay_msg_put(&w, m);
	assert_int_equal(w.len, vectors[vector].len);
	assert_memory_equal(data, vectors[vector].wire, w.len);
}

static void relay_vectors(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++) {
		struct relay_msg m;

		expect_encoding(&vectors[i].msg, i);
		assert_true(relay_msg_get(READER(vectors[i].wire, vectors[i].len), &m));
		expect_encoding(&m, i);
	}
}

static bool decodes_with(size_t offset, u8 value, struct relay_msg *m)
{
	u8 wire[RELAY_MSG_MAX];

	memcpy(wire, vectors[0].wire, sizeof(wire));
	wire[offset] = value;
	return relay_msg_get(READER(wire, vectors[0].len), m);
}

static void reserved_fields_are_ignored(void **state)
{
	static const size_t offsets[] = { 11, 18, 19 };
	struct relay_msg m;

	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++) {
		assert_true(decodes_with(offsets[i], 0xff, &m));
		expect_encoding(&m, 0);
	}
}

static void malformed_relay_messages(void **state)
{
	static const u8 changes[][2] = {
		{ 0, 2 }, { 1, 0 }, { 1, 6 }, { 1, LIVENESS }, { 3, 19 }, { 13, 2 }, { 15, 5 },
	};
	struct relay_msg m;

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++)
		assert_false(decodes_with(changes[i][0], changes[i][1], &m));
	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++)
		for (size_t len = 0; len <= RELAY_MSG_MAX; len++)
			assert_int_equal(relay_msg_get(READER(vectors[i].wire, len), &m),
					 len == vectors[i].len);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(relay_vectors),
		cmocka_unit_test(reserved_fields_are_ignored),
		cmocka_unit_test(malformed_relay_messages),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
