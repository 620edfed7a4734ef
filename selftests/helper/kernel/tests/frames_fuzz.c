// SPDX-License-Identifier: GPL-2.0
/* The module's own code for marks and LACPDUs, built for userspace. */
#include <arpa/inet.h>
#include <assert.h>
#include <linux/if_ether.h>
#include <linux/mclag.h>

#include "common/tests/fuzzer.h"
#include "common/wire.h"

#define __packed __attribute__((packed))
#include "../../mclag/advert.h"
#include "../../mclag/wire.h"

static void fuzz_mark(struct reader input)
{
	struct mclag_mark_header header, again;
	struct mclag_id_range ranges[U8_MAX] = {};
	struct mclag_mark mark;
	u32 groups;

	get_bytes(&input, &header, sizeof(header));
	if (!mclag_mark_decode(&mark, &header))
		return;
	assert(mark.hops <= MCLAG_MAX_HOPS && mark.kind <= MCLAG_KIND_ADVERT);
	again.proto = header.proto;
	mclag_mark_encode(&mark, &again);
	assert(!memcmp(&header, &again, sizeof(header)));

	/* However a set is written, it gives a frame to no group twice. */
	get_bytes(&input, ranges, mark.n_ranges * sizeof(*ranges));
	mark.ranges = ranges;
	if (!mark.last_group || !mclag_ranges_are_valid(&mark))
		return;
	groups = mark.last_group - mark.group + 1;
	for (u32 i = 0; i < mark.n_ranges; i++)
		groups += ntohs(ranges[i].last) - ntohs(ranges[i].first) + 1;
	assert(groups && groups <= U16_MAX + 1);
}

static void fuzz_lacpdu(struct reader input)
{
	static const struct mclag_lacp_id shown = { .key = 1, .port = 0x2100 },
		own = { .port = 0x100 };
	struct mclag_lacpdu pdu, before;

	get_bytes(&input, &pdu, sizeof(pdu));
	if (!mclag_is_lacpdu(&pdu))
		return;

	/* The bond sees its own identity echoed only if the CE echoed ours. */
	before = pdu;
	mclag_lacpdu_in(&pdu, &shown, &own);
	assert(!memcmp(&pdu.partner.id, &own, sizeof(own)) ==
	       !memcmp(&before.partner.id, &shown, sizeof(shown)));
	assert(!memcmp(&pdu.actor, &before.actor, sizeof(pdu.actor)));

	mclag_lacpdu_out(&pdu, &shown, true);
	assert(!(pdu.actor.state & (MCLAG_LACP_READY | MCLAG_LACP_DISTRIBUTING)));
	assert(!memcmp(&pdu.actor.id, &shown, sizeof(shown)));
}

/* Whatever runs it has, they are read within bounds; and a PE survives the way back. */
static void fuzz_advert(struct reader input)
{
	size_t len = MIN(input.left, sizeof(struct mclag_advert));
	struct mclag_advert advert = {};
	struct mclag_pe pe, again;
	unsigned int cursor = 0;

	get_bytes(&input, &advert, len);
	if (!mclag_advert_decode(&pe, &advert, len))
		return;
	for (u32 group = 1; group <= U16_MAX; group *= 2)
		mclag_advert_leg(&advert, &cursor, group);
	assert(cursor <= MCLAG_ADVERT_RUNS);
	mclag_advert_encode(&advert, &pe, 1, 0);
	assert(mclag_advert_decode(&again, &advert, mclag_advert_len(&advert)));
	assert(!memcmp(&pe, &again, sizeof(pe)));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	fuzz_mark(READER(data, size));
	fuzz_lacpdu(READER(data, size));
	fuzz_advert(READER(data, size));
	return 0;
}
