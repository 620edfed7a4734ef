// SPDX-License-Identifier: GPL-2.0
#include "iccp/hmac.h"
#include "iccp/tests/check.h"

/* Every split between context and message, and all with one keyed context. */
static void check_vector(const void *key, size_t key_len, const char *data, const char *digest)
{
	EVP_MAC_CTX *hmac = hmac_new(key, key_len);

	for (size_t split = 0; split <= strlen(data); split++) {
		struct reader msg = READER(data, strlen(data)), context = get_part(&msg, split);
		u8 out[DIGEST_SIZE];
		struct writer w = WRITER(out);

		hmac_put(hmac, context, msg, &w);
		assert_hex(READER(out, w.len), digest);
		assert_true(hmac_matches(hmac, context, msg, READER(out, w.len)));
		assert_false(hmac_matches(hmac, context, msg, READER(out, w.len - 1)));
		out[split % DIGEST_SIZE] ^= 1;
		assert_false(hmac_matches(hmac, context, msg, READER(out, w.len)));
	}
	EVP_MAC_CTX_free(hmac);
}

static void rfc4231_vectors(void **state)
{
	u8 key[131];

	check_vector(memset(key, 0x0b, 20), 20, "Hi There",
		     "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7");
	check_vector("Jefe", 4, "what do ya want for nothing?",
		     "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
	check_vector(memset(key, 0xaa, 131), 131,
		     "Test Using Larger Than Block-Size Key - Hash Key First",
		     "60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54");
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(rfc4231_vectors) };

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
