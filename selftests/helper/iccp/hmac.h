/* SPDX-License-Identifier: GPL-2.0 */
/* HMAC-SHA-256 with the key set up once, and nonces. A failure ends the process. */
#ifndef MCLAG_HMAC_H
#define MCLAG_HMAC_H

#include <openssl/evp.h>

#include "common/wire.h"

constexpr int DIGEST_SIZE = 32;

/* Free it with EVP_MAC_CTX_free(). */
EVP_MAC_CTX *hmac_new(const u8 *key, size_t len);

/* Both cover @context, then @msg. */
void hmac_put(EVP_MAC_CTX *hmac, struct reader context, struct reader msg, struct writer *w);
[[nodiscard]] bool hmac_matches(EVP_MAC_CTX *hmac, struct reader context, struct reader msg,
				struct reader digest);

void random_fill(void *out, size_t len);

#endif
