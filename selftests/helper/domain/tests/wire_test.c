// SPDX-License-Identifier: GPL-2.0
/* What goes on the wire, octet by octet, and what is refused. */
#include "domain/tests/scenario.h"

#define OCTETS(text)	READER(text, sizeof(text) - 1)

static bool pe1_takes(enum msg_kind kind, struct reader msg)
{
	return domain_receive(sim_pe(1)->d, 2, kind, msg, sim.now);
}

static void state_record_is_all_or_nothing(void **state)
{
	static const u8 batch[] = {
		0, 0, 0, 9, 0, 1,				/* origin, group */
		0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1,	/* incarnation, serial */
		0, 37, 0x09, 2, 0, 1, 0, 0, 0, 2,		/* length, members, path */
		0x03, 2, 0, 0, 0, 0, 1, 0, 7, 0, 0, 0x05, 0xdc,	/* bond, partner, MTU */
		0, 1, 1, 3, 0, 0, 0, 0x10, 0,			/* PVID, VLAN 100, untagged */
		0, 0, 0, 0, 2, '1', 0x1b,			/* port flags, fault */
		0, 0, 0, 0,					/* end of the sync */
	};
	const struct group_record *record;

	chain(2);
	boot();
	for (size_t len = 1; len < sizeof(batch); len++)
		if (len != sizeof(batch) - 4)
			assert_false(pe1_takes(MSG_STATE, READER(batch, len)));
	assert_null(sim_record(1, 1, 9));
	assert_true(pe1_takes(MSG_STATE, READER(batch, sizeof(batch))));
	record = sim_record(1, 1, 9);
	assert_non_null(record);
	assert_true(record->ready && record->bond.lacp);
	assert_int_equal(record->in_service, 2);
	assert_int_equal(record->bond.mtu, 1500);
	assert_int_equal(record->bond.vlans.words[100 / 32], BIT(100 % 32));
	assert_string_equal(record->fault, "1?");
}

static void departed_pes_make_room(void **state)
{
	chain(2);
	boot();
	for (u32 id = 100; id < 200; id++) {
		u8 data[128];
		struct writer w = WRITER(data);

		put_u32(&w, id);
		put_u16(&w, 0);
		put_u64(&w, 1);
		put_u64(&w, 1);
		put_u16(&w, 23);
		node_put(&w, &(struct node_record){});
		assert_true(pe1_takes(MSG_STATE, READER(data, w.len)));
		wake_by(sim_pe(1), sim.now);
		sim_run(1);
		assert_int_not_equal(pe_find(sim_pe(1)->d, id), NO_SLOT);
	}
	assert_true(is_ready(1));
}

static void notice_vector(void **state)
{
	chain(2);
	boot();
	assert_false(pe1_takes(MSG_NOTICE, OCTETS("")));
	assert_false(pe1_takes(MSG_NOTICE, OCTETS("\0\x01\x01\x05\0")));
	assert_int_equal(sim_info(1, 1).n_redirecting, 0);
	assert_true(pe1_takes(MSG_NOTICE, OCTETS("\0\x01\x01\x05")));
	assert_int_equal(sim_info(1, 1).n_redirecting, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scenario(state_record_is_all_or_nothing),
		scenario(departed_pes_make_room),
		scenario(notice_vector),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
