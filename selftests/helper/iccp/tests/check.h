/* SPDX-License-Identifier: GPL-2.0 */
/* cmocka, and octets written in hex. */
#ifndef MCLAG_CHECK_H
#define MCLAG_CHECK_H

#include <setjmp.h>
#include <openssl/crypto.h>

#include "common/wire.h"

#include <cmocka.h>

#define assert_contains(text, part)	assert_non_null(strstr(text, part))

/* Blanks are skipped. The result stays valid until the next call. */
static inline struct reader hex(const char *text)
{
	static u8 octets[512];
	size_t len = 0;

	assert_true(OPENSSL_hexstr2buf_ex(octets, sizeof(octets), &len, text, ' '));
	return READER(octets, len);
}

static inline void assert_hex(struct reader got, const char *text)
{
	struct reader want = hex(text);

	assert_int_equal(got.left, want.left);
	assert_memory_equal(got.pos, want.pos, want.left);
}

#endif
