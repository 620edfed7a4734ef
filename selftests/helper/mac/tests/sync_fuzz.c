// SPDX-License-Identifier: GPL-2.0
/* Messages from two peers, each led by an octet for its ICL and its length. */
#include <assert.h>

#include "common/tests/fuzzer.h"
#include "mac/macs.h"

static u64 op_now(void *ctx)
{
	return 0;
}

static bool op_is_dead(void *ctx, u16 group)
{
	return group == 3;
}

static void op_send(void *ctx, int icl, const void *msg, size_t len)
{
	assert(len && len <= MSG_MAX);
}

static bool op_has_room(void *ctx, int icl)
{
	return true;
}

static void op_synced(void *ctx, int icl)
{
}

static int op_port(void *ctx, u16 group, int icl)
{
	return group ? group % 2 : 2 + icl;
}

static void op_write(void *ctx, u64 key, int port, enum fdb_kind kind)
{
	assert(MAC_VID(key) < 4095 && !(key >> 40 & 1) && port);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const struct mac_ops ops = {
		.send = op_send, .has_room = op_has_room, .synced = op_synced, .port = op_port,
		.write = op_write, .now = op_now, .is_dead = op_is_dead,
	};
	struct macs *m = macs_new(&ops, nullptr, 1);
	struct reader input = READER(data, size);

	macs_dump_end(m, true);
	for (int icl = 0; icl < 2; icl++) {
		macs_link(m, icl, MAC_LINK_OPEN, 0);
		(void)macs_receive(m, icl, READER("\2\0\0\0\0\0\0", 7));
	}
	while (input.left) {
		u8 lead = get_u8(&input);
		u32 before = macs_count(m);

		if (!macs_receive(m, lead >> 7, get_part(&input, MIN(lead & 0x7fU, input.left))))
			assert(macs_count(m) == before);
		macs_run(m);
	}
	macs_free(m);
	return 0;
}
