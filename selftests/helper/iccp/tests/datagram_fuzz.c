// SPDX-License-Identifier: GPL-2.0
/* The input as a datagram, first as it is and then signed, so that no seeds are needed. */
#include <assert.h>

#include "iccp/backup.h"

#include "common/tests/fuzzer.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	EVP_MAC_CTX *hmac = hmac_new((const u8 *)"key", 3);
	struct channel channel = { .challenge = 1, .peer_epoch = 2, .peer_count = 3 };
	static u8 wire[2 * DATAGRAM_MAX];
	struct writer w = WRITER(wire);
	struct datagram d;

	(void)datagram_get(READER(data, size), hmac, &d);

	put_bytes(&w, data, size);
	hmac_put(hmac, READER("MCLB", 4), READER(data, size), &w);
	if (datagram_get(READER(wire, w.len), hmac, &d)) {
		enum freshness first = channel_check(&channel, &d);
		enum freshness second = channel_check(&channel, &d);

		assert(d.msg.left == size - DATAGRAM_HEADER && d.msg.left <= BACKUP_MAX);
		assert(second == (first == UNPROVEN ? UNPROVEN : REPLAYED));
	}
	EVP_MAC_CTX_free(hmac);
	return 0;
}
