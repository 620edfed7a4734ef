// SPDX-License-Identifier: GPL-2.0
/*
 * The first octet says how far a real handshake goes before the rest arrives,
 * and how the rest is wrapped: as it is, as one message, as the TLVs of an ICCP
 * message, or as signed application data. So no seeds are needed.
 */
#include <assert.h>

#include "iccp/discovery.h"
#include "iccp/tests/pair.h"

enum wrapping {
	RAW,
	MESSAGE,
	ICCP,
	SIGNED,
};

#include "common/tests/fuzzer.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct pe pe1, pe2;
	struct reader input = READER(data, size);
	u8 plan = get_u8(&input), kind = plan >> 5 & 3;
	enum wrapping wrapping = plan >> 3 & 3;
	struct hello hello;
	struct writer *w;

	(void)hello_get(input, &hello);
	pe_configure(&pe1, 1, 2);
	pe_configure(&pe2, 2, 1);
	pe_open(&pe1);
	pe_open(&pe2);
	for (int round = plan & 7; round; round--) {
		pe_pass(&pe2, &pe1);
		pe_pass(&pe1, &pe2);
	}
	assert((plan & 7) < 5 || pe1.ups);
	pe_take(&pe2);
	pe1.refuses = plan >> 7;

	if (wrapping == RAW) {
		input_feed(&pe1.s, input, START);
	} else if (wrapping == SIGNED) {
		app_send(&pe2.s, kind, input);
		pe_pass(&pe2, &pe1);
		assert(!pe1.received || pe1.len == input.left);
		assert(!memcmp(pe1.msg, input.pos, pe1.len));
	} else {
		w = wrapping == ICCP ? rg_begin(&pe2.s, RG_CONNECT + kind) :
				       message_begin(&pe2.s, get_u16(&input));
		put_bytes(w, input.pos, input.left);
		message_end(&pe2.s);
	}
	pe_settle(&pe2, &pe1);
	assert(wrapping == SIGNED || !pe1.received);
	ldp_tick(&pe1.s, START + 20000);
	assert(pe1.s.ldp == LDP_NONEXISTENT);

	session_destroy(&pe1.s);
	session_destroy(&pe2.s);
	return 0;
}
