// SPDX-License-Identifier: GPL-2.0
#include "iccp/hmac.h"

EVP_MAC_CTX *hmac_new(const u8 *key, size_t len)
{
	const OSSL_PARAM params[] = {
		OSSL_PARAM_utf8_string("digest", "SHA256", 6),
		OSSL_PARAM_END,
	};
	EVP_MAC *mac = EVP_MAC_fetch(nullptr, "HMAC", nullptr);
	EVP_MAC_CTX *hmac = mac ? EVP_MAC_CTX_new(mac) : nullptr;

	EVP_MAC_free(mac);
	if (!hmac || !EVP_MAC_init(hmac, key, len, params))
		errx(EXIT_FAILURE, "libcrypto offers no HMAC-SHA-256");
	return hmac;
}

static void compute(EVP_MAC_CTX *hmac, struct reader context, struct reader msg, u8 *digest)
{
	size_t len;

	if (!EVP_MAC_init(hmac, nullptr, 0, nullptr) ||
	    !EVP_MAC_update(hmac, context.pos, context.left) ||
	    !EVP_MAC_update(hmac, msg.pos, msg.left) ||
	    !EVP_MAC_final(hmac, digest, &len, DIGEST_SIZE))
		errx(EXIT_FAILURE, "HMAC-SHA-256 failed");
}

void hmac_put(EVP_MAC_CTX *hmac, struct reader context, struct reader msg, struct writer *w)
{
	u8 digest[DIGEST_SIZE];

	compute(hmac, context, msg, digest);
	put_bytes(w, digest, sizeof(digest));
}

bool hmac_matches(EVP_MAC_CTX *hmac, struct reader context, struct reader msg,
		  struct reader digest)
{
	u8 expected[DIGEST_SIZE];

	compute(hmac, context, msg, expected);
	return digest.left == DIGEST_SIZE && !CRYPTO_memcmp(expected, digest.pos, DIGEST_SIZE);
}

void random_fill(void *out, size_t len)
{
	if (getentropy(out, len))
		err(EXIT_FAILURE, "getentropy");
}
