// SPDX-License-Identifier: GPL-2.0
/* The module's own code for marks and LACPDUs, built for userspace. */
#include <arpa/inet.h>
#include <assert.h>
#include <linux/if_ether.h>
#include <linux/mclag.h>

#include "common/tests/fuzzer.h"
#include "common/wire.h"

#define __packed __attribute__((packed))
#include "../../mclag/wire.h"

static void fuzz_mark(struct reader input)
{
	struct mclag_mark_header header, again;
	struct mclag_mark mark;

	get_bytes(&input, &header, sizeof(header));
	if (!mclag_mark_decode(&mark, &header))
		return;
	assert(mark.hops <= MCLAG_MAX_HOPS && mark.kind <= MCLAG_KIND_WAY_ON);
	again.proto = header.proto;
	mclag_mark_encode(&mark, &again);
	again.reserved = header.reserved;
	assert(!memcmp(&header, &again, sizeof(header)));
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

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	fuzz_mark(READER(data, size));
	fuzz_lacpdu(READER(data, size));
	return 0;
}
