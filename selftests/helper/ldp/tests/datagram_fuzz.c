// SPDX-License-Identifier: GPL-2.0
/* The input as a datagram, first as it is and then signed, so that no seeds are needed. */
#include <assert.h>

#include "ldp/datagram.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct channel channel = { .challenge = 1, .peer_epoch = 2, .peer_count = 3 };
	static u8 wire[2 * DATAGRAM_MAX];
	static EVP_MAC_CTX *hmac;
	struct writer w = WRITER(wire);
	struct datagram d;

	if (!hmac)
		hmac = hmac_new((const u8 *)"key", 3);
	datagram_get(READER(data, size), hmac, &d);

	put_bytes(&w, data, size);
	hmac_put(hmac, READER("MCLB", 4), READER(data, size), &w);
	if (!datagram_get(READER(wire, w.len), hmac, &d))
		return 0;
	assert(d.msg.left == size - DATAGRAM_HEADER && d.msg.left <= BACKUP_MAX);
	if (channel_judge(&channel, &d) <= FRESH_EPOCH)
		assert(channel_judge(&channel, &d) == REPLAYED);
	return 0;
}
