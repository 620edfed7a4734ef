// SPDX-License-Identifier: GPL-2.0
#include "iccp/backup.h"
#include "iccp/tests/check.h"

static void *hmac;
static struct channel a, b;
static u8 wire[DATAGRAM_MAX];
static size_t wire_len;

static struct datagram say(struct channel *from, u64 echo)
{
	struct writer w = WRITER(wire);
	struct datagram d;

	datagram_put(&w, hmac, from, echo, &READER("beat", 4));
	wire_len = w.len;
	assert_true(datagram_get(READER(wire, wire_len), hmac, &d));
	return d;
}

/* Returns a datagram that @to took as fresh. */
static struct datagram introduce(struct channel *from, struct channel *to)
{
	struct datagram d = say(from, from->peer_challenge);

	assert_int_equal(channel_check(to, &d), UNPROVEN);
	d = say(to, d.challenge);
	assert_in_range(channel_check(from, &d), FRESH, FRESH_EPOCH);
	d = say(from, from->peer_challenge);
	assert_int_equal(channel_check(to, &d), FRESH_EPOCH);
	return d;
}

static int setup(void **state)
{
	hmac = hmac_new((const u8 *)"key", 3);
	channel_init(&a, 1, 2);
	channel_init(&b, 2, 1);
	return 0;
}

static int teardown(void **state)
{
	EVP_MAC_CTX_free(hmac);
	return 0;
}

static void every_octet_is_authenticated(void **state)
{
	EVP_MAC_CTX *other = hmac_new((const u8 *)"kez", 3);
	struct datagram d = say(&a, 0);

	assert_hex(READER(wire, 10), "0101 0000 0001 0000 0002");
	assert_hex(d.msg, "62656174");
	assert_false(datagram_get(READER(wire, wire_len), other, &d));
	for (size_t i = 0; i < wire_len; i++) {
		assert_false(datagram_get(READER(wire, i), hmac, &d));
		wire[i] ^= 1;
		assert_false(datagram_get(READER(wire, wire_len), hmac, &d));
		wire[i] ^= 1;
	}
	EVP_MAC_CTX_free(other);
}

static void a_datagram_counts_once(void **state)
{
	struct datagram first = introduce(&a, &b), late = say(&a, 0), last = say(&a, 0);

	assert_int_equal(channel_check(&b, &first), REPLAYED);
	assert_int_equal(channel_check(&b, &last), FRESH);
	assert_int_equal(channel_check(&b, &late), REPLAYED);
}

static void recordings_do_not_survive_a_restart(void **state)
{
	struct datagram old = introduce(&a, &b);

	channel_init(&a, 1, 2);
	introduce(&a, &b);
	assert_int_equal(channel_check(&b, &old), UNPROVEN);

	old = say(&a, a.peer_challenge);
	channel_init(&b, 2, 1);
	assert_int_equal(channel_check(&b, &old), UNPROVEN);
	introduce(&a, &b);
	assert_int_equal(channel_check(&b, &old), REPLAYED);
}

#define TEST(name)	cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_octet_is_authenticated),
		TEST(a_datagram_counts_once),
		TEST(recordings_do_not_survive_a_restart),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
