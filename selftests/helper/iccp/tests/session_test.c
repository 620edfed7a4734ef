// SPDX-License-Identifier: GPL-2.0
/* The three state machines. pe2 is the active end, as in the vectors. */
#include "iccp/tests/check.h"
#include "iccp/tests/pair.h"

#define PARAMETERS	"0500 000e 0001 000f 0000 1000 c000 0201 0000 "
#define CAPABILITY	"8700 0004 8000 0100 "
#define FROM2		"c000 0202 0000 "
#define RG		"0005 0004 0001 0002 "
#define NAME1		"0001 0003 706531 "
#define NAME2		"0001 0003 706532 "
#define IDENTITY(id)	"0001 0014 0000 000" #id " 00112233445566778899aabbccddeeff "
#define RELAY		"0101 0014 0000 0002 0001 0100 0001 0004 0007 0000"
#define TEXT(s)		READER(s, sizeof(s) - 1)

static struct pe pe1, pe2;

static int setup(void **state)
{
	pe_configure(&pe1, 1, 2);
	pe_configure(&pe2, 2, 1);
	pe_open(&pe1);
	pe_open(&pe2);
	return 0;
}

static int teardown(void **state)
{
	session_destroy(&pe1.s);
	session_destroy(&pe2.s);
	return 0;
}

static void start_again(void)
{
	teardown(nullptr);
	setup(nullptr);
}

static void bring_up(void)
{
	pe_settle(&pe1, &pe2);
	assert_int_equal(pe1.s.app, APP_OPERATIONAL);
	assert_int_equal(pe2.s.app, APP_OPERATIONAL);
}

static void feed(struct reader wire)
{
	input_feed(&pe1.s, wire, pe1.s.now);
}

/* Message 9 from pe2, after forgetting what pe1 had queued. */
static void inject(u16 type, const char *tlvs)
{
	u8 buffer[512];
	struct writer w = WRITER(buffer);
	size_t pdu = pdu_begin(&w, 0xC0000202), msg = unit_begin(&w, type);
	struct reader body = *tlvs ? hex(tlvs) : TEXT("");

	put_u32(&w, 9);
	put_bytes(&w, body.pos, body.left);
	unit_end(&w, msg);
	unit_end(&w, pdu);
	pe_take(&pe1);
	feed(written(&w));
}

/* The TLVs of the first message that pe1 has queued. */
static struct reader answer(u16 type)
{
	struct reader wire = pe_take(&pe1);
	struct message msg = {};

	get_part(&wire, PDU_HEADER);
	assert_true(get_message(&wire, &msg));
	assert_int_equal(msg.type, type);
	return msg.tlvs;
}

static void assert_status(u16 type, u16 tlv, u32 status)
{
	struct reader value = tlv_find(answer(type), tlv);

	assert_int_equal(get_u32(&value), status);
}

#define assert_nak(status)	assert_status(RG_NOTIFICATION, ICC_NAK, status)
#define assert_silent()		assert_int_equal(output_queued(&pe1.s), 0)

static void assert_fatal(u32 status)
{
	assert_status(LDP_NOTIFICATION, 0x0300, STATUS_FATAL | status);
	assert_int_equal(pe1.s.ldp, LDP_NONEXISTENT);
	assert_int_equal(pe1.s.iccp, ICCP_NONEXISTENT);
	assert_int_equal(pe1.s.app, APP_NONEXISTENT);
}

static void reach_connecting(void)
{
	inject(LDP_INIT, PARAMETERS CAPABILITY);
	inject(LDP_KEEPALIVE, "");
	assert_int_equal(pe1.s.iccp, ICCP_CONNECTING);
}

static void reach_connsent(void)
{
	reach_connecting();
	inject(RG_CONNECT, RG NAME2);
	assert_int_equal(pe1.s.app, APP_CONNSENT);
}

static void handshake_matches_the_vectors(void **state)
{
	struct iccp_status status;

	pe_take(&pe2);
	ldp_open(&pe2.s, 0xC00002010000, START);
	assert_int_equal(pe2.s.ldp, LDP_OPENSENT);
	assert_int_equal(pe1.s.ldp, LDP_INITIALIZED);
	feed(pe_take(&pe2));
	assert_int_equal(pe1.s.ldp, LDP_OPENREC);
	pe_pass(&pe1, &pe2);
	assert_hex(pe_take(&pe2), "0001 0025 " FROM2
		   "0201 0004 0000 0003 0700 0013 0000 0004 " RG NAME2);
	status = session_status(&pe2.s);
	assert_string_equal(status.ldp, "operational");
	assert_string_equal(status.iccp, "connecting");
	assert_string_equal(status.application, "nonexistent");

	pe2.s.message_id = 1;
	ldp_open(&pe2.s, 0xC00002010000, START);
	assert_hex(pe_take(&pe2), "0001 0028 c000 0202 0000 0200 001e 0000 0002 "
		   PARAMETERS CAPABILITY);
	pe2.s.message_id = 8;
	ldp_shutdown(&pe2.s, "test");
	assert_hex(pe_take(&pe2), "0001 001c " FROM2
		   "0001 0012 0000 0009 0300 000a 8000 000a 0000 0000 0000");
}

static void bad_inits_are_rejected(void **state)
{
	static const struct {
		const char *tlvs;
		u32 status;
	} cases[] = {
		{ "0500 0002 0001", MALFORMED_TLV },
		{ PARAMETERS CAPABILITY CAPABILITY, MALFORMED_TLV },
		{ "0500 000e 0002 000f 0000 1000 c000 0201 0000", BAD_VERSION },
		{ "0500 000e 0001 0000 0000 1000 c000 0201 0000", REJECTED_KEEPALIVE },
		{ "0500 000e 0001 000f 0000 0400 c000 0201 0000", REJECTED_MAX_PDU },
		{ "0500 000e 0001 000f 0000 1000 c000 0209 0000", REJECTED_NO_HELLO },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		inject(LDP_INIT, cases[i].tlvs);
		assert_true(pe1.s.init_rejected);
		assert_fatal(cases[i].status);
		start_again();
	}
	inject(LDP_INIT, PARAMETERS "0599 0001 80");
	assert_hex(answer(LDP_NOTIFICATION),
		   "0300 000a 0000 002e 0000 0009 0200 8304 0005 0599 0001 80");
	assert_int_equal(pe1.s.ldp, LDP_NONEXISTENT);
	start_again();
	inject(LDP_INIT, CAPABILITY);
	pe_pass(&pe1, &pe2);
	assert_true(pe2.s.init_rejected);
}

static void messages_out_of_turn_end_the_session(void **state)
{
	inject(LDP_KEEPALIVE, "");
	assert_fatal(SHUTDOWN);
	start_again();
	inject(LDP_INIT, PARAMETERS CAPABILITY);
	inject(U_BIT | RG_CONNECT, RG NAME2);
	assert_fatal(SHUTDOWN);
	start_again();
	bring_up();
	inject(LDP_INIT, PARAMETERS);
	assert_fatal(SHUTDOWN);
	assert_false(pe1.s.init_rejected);
}

static void a_plain_ldp_speaker_is_held_without_iccp(void **state)
{
	inject(LDP_INIT, "0500 000e 0001 00b4 0000 0000 c000 0201 0000 8506 0001 80");
	inject(LDP_KEEPALIVE, "");
	assert_silent();
	assert_int_equal(pe1.s.iccp, ICCP_CAPSENT);
	inject(LDP_ADDRESS, "0101 0006 0001 c000 0202");
	assert_silent();
	inject(U_BIT | 0x0999, "ff");
	assert_silent();
	inject(LDP_LABEL_WITHDRAW, "0100 0001 01");
	assert_hex(answer(LDP_LABEL_RELEASE), "0100 0001 01");
	inject(RG_CONNECT, RG NAME2);
	assert_status(LDP_NOTIFICATION, 0x0300, UNKNOWN_MESSAGE);
	inject(LDP_NOTIFICATION, "0300 000a 0000 0004 0000 0000 0000");
	assert_int_equal(pe1.s.ldp, LDP_OPERATIONAL);
	inject(LDP_NOTIFICATION, "0300 000a 8000 000a 0000 0000 0000");
	assert_fatal(SHUTDOWN);
}

static void keepalives_are_sent_and_expected(void **state)
{
	inject(LDP_INIT, "0500 000e 0001 0009 0000 1000 c000 0201 0000");
	inject(LDP_KEEPALIVE, "");
	assert_int_equal(ldp_tick(&pe1.s, START + 2999), START + 3000);
	assert_silent();
	assert_int_equal(ldp_tick(&pe1.s, START + 3000), START + 6000);
	answer(LDP_KEEPALIVE);
	inject(LDP_KEEPALIVE, "");
	ldp_tick(&pe1.s, START + 11999);
	answer(LDP_KEEPALIVE);
	assert_int_equal(ldp_tick(&pe1.s, START + 12000), NEVER);
	assert_fatal(KEEPALIVE_EXPIRED);
}

static void bad_framing_is_fatal_and_counted(void **state)
{
	static const struct {
		const char *wire;
		u32 status;
	} cases[] = {
		{ "0002 000e", BAD_VERSION },
		{ "0001 1001", BAD_PDU_LENGTH },
		{ "0001 000d", BAD_PDU_LENGTH },
		{ "0001 000e c000 0209 0000 0201 0004 0000 0003", BAD_LDP_ID },
		{ "0001 000e c000 0202 0000 0201 0005 0000 0003", BAD_MESSAGE_LENGTH },
		{ "0001 000e c000 0202 0000 0201 0003 0000 0003", BAD_MESSAGE_LENGTH },
		{ "0001 0012 c000 0202 0000 0703 0008 0000 0003 0005 0004", BAD_TLV_LENGTH },
		{ "0001 0013 c000 0202 0000 0703 0009 0000 0003 0005 0001 00", MALFORMED_TLV },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		start_again();
		bring_up();
		feed(hex(cases[i].wire));
		assert_fatal(cases[i].status);
		assert_int_equal(pe1.s.counters.malformed, 1);
	}
}

static void octets_may_arrive_one_at_a_time(void **state)
{
	for (int round = 0; round < 8; round++) {
		struct reader wire = pe_take(&pe2);
		size_t used = 0;

		for (size_t have = 1; have <= wire.left; have++)
			used += input_feed(&pe1.s, READER(wire.pos + used, have - used), START);
		assert_int_equal(used, wire.left);
		pe_pass(&pe1, &pe2);
		if (!pe2.s.counters.sent)
			app_send(&pe2.s, MSG_STATE, TEXT("state"));
	}
	assert_int_equal(pe1.received, 1);
	assert_memory_equal(pe1.msg, "state", 5);
}

static void an_unknown_rg_is_refused_once(void **state)
{
	reach_connecting();
	inject(RG_CONNECT, "0005 0004 0001 0005 " NAME2);
	assert_hex(answer(RG_NOTIFICATION), "0005 0004 0001 0005 " NAME1
		   "0002 0008 0001 0001 0000 0009");
	assert_contains(pe1.s.last_error, "the peer has 1 and 5");
	assert_int_equal(pe1.s.iccp, ICCP_CAPREC);
	start_again();
	reach_connecting();
	inject(RG_NOTIFICATION, RG "0002 0008 0001 0001 0000 0003");
	assert_silent();
	assert_int_equal(pe1.s.iccp, ICCP_CAPREC);
}

static void data_before_a_connection_is_refused(void **state)
{
	reach_connecting();
	inject(RG_DATA, RG "3df4 0001 aa");
	assert_hex(answer(RG_NOTIFICATION), RG NAME1 "0002 000d 0001 0006 0000 0009 3df4 0001 aa");
	assert_int_equal(pe1.s.iccp, ICCP_CAPREC);
	inject(RG_CONNECT, RG NAME2);
	assert_hex(answer(RG_CONNECT), RG NAME1);
	assert_int_equal(pe1.s.iccp, ICCP_OPERATIONAL);
	inject(RG_DATA, RG "3df4 0001 aa");
	assert_nak(REJECTED_MESSAGE);
	assert_int_equal(pe1.s.app, APP_RESET);
	assert_int_equal(pe1.received, 0);
}

static void one_connect_opens_rg_and_application(void **state)
{
	reach_connecting();
	inject(RG_CONNECT, RG NAME2 "3df0 001c 0001 0000 " IDENTITY(2));
	assert_int_equal(pe1.s.iccp, ICCP_OPERATIONAL);
	assert_int_equal(pe1.s.app, APP_CONNECTING);
}

static void another_application_is_refused(void **state)
{
	bring_up();
	inject(RG_CONNECT, RG NAME2 "0030 0004 0001 0000");
	assert_hex(answer(RG_NOTIFICATION), RG NAME1
		   "0002 0010 0001 0004 0000 0009 0030 0004 0001 0000");
	assert_int_equal(pe1.s.app, APP_OPERATIONAL);
}

static void a_higher_version_is_told_ours(void **state)
{
	reach_connsent();
	inject(RG_CONNECT, RG NAME2 "3df0 0004 0002 0000");
	assert_hex(answer(RG_NOTIFICATION), RG NAME1
		   "0002 0018 0001 0005 0000 0009 3df0 0004 0002 0000 0003 0004 3df0 0001");
	assert_int_equal(pe1.s.app, APP_RESET);
	inject(RG_CONNECT, RG NAME2 "3df0 0004 0000 0000");
	assert_nak(INCOMPATIBLE_VERSION);
	inject(RG_CONNECT, RG NAME2 "3df0 001c 0001 0000 " IDENTITY(2));
	assert_int_equal(pe1.s.app, APP_CONNECTING);
}

static void a_refused_application_waits_for_the_peer(void **state)
{
	reach_connsent();
	inject(RG_NOTIFICATION, RG NAME2 "0002 0008 0001 0004 0000 0004");
	assert_int_equal(pe1.s.app, APP_RESET);
	ldp_tick(&pe1.s, START + 4000);
	assert_silent();
	inject(RG_CONNECT, RG NAME2 "3df0 001c 0001 0000 " IDENTITY(2));
	assert_false(tlv_find(answer(RG_CONNECT), 0x3DF0).bad);
}

static void a_wrong_id_is_named(void **state)
{
	reach_connsent();
	inject(RG_CONNECT, RG NAME2 "3df0 001c 0001 0000 " IDENTITY(7));
	assert_nak(ADMINISTRATIVELY_DISABLED);
	assert_contains(pe1.s.last_error, "id is 7, not 2");
	inject(RG_CONNECT, RG NAME2 "3df0 001c 0001 0000 " IDENTITY(1));
	assert_contains(pe1.s.last_error, "our own id");
	assert_int_equal(pe1.s.app, APP_RESET);
}

static void a_wrong_key_or_tlv_type_never_comes_up(void **state)
{
	for (int wrong_key = 0; wrong_key < 2; wrong_key++) {
		start_again();
		session_destroy(&pe2.s);
		pe2.config.key[31] ^= wrong_key;
		pe2.config.tlv_type[MSG_MAC] += !wrong_key;
		pe_open(&pe2);
		pe_settle(&pe1, &pe2);
		assert_int_equal(pe1.ups + pe2.ups, 0);
		assert_int_equal(pe1.s.counters.auth_failures, 1);
		assert_contains(pe1.s.last_error, "authentication failed");
	}
}

static void leaving_disconnects_application_then_rg(void **state)
{
	bring_up();
	pe2.s.message_id = 6;
	rg_leave(&pe2.s);
	assert_hex(pe_take(&pe2), "0001 003a " FROM2 "0701 0018 0000 0007 " RG
		   "0004 0004 0001 0011 3df1 0000 0701 0014 0000 0008 " RG
		   "0004 0004 0001 0010");
	inject(RG_DISCONNECT, RG "0004 0004 0001 0011 3df1 0000");
	assert_silent();
	assert_int_equal(pe1.downs, 1);
	assert_int_equal(pe1.s.app, APP_RESET);
	inject(RG_DISCONNECT, RG "0004 0004 0001 0010");
	assert_silent();
	assert_int_equal(pe1.s.iccp, ICCP_CAPREC);
	assert_int_equal(pe1.s.app, APP_NONEXISTENT);
}

static void a_restarted_application_reconnects(void **state)
{
	bring_up();
	app_send(&pe2.s, MSG_MAC, TEXT("old"));
	app_start(&pe2.s);
	bring_up();
	assert_int_equal(pe1.downs, 1);
	assert_int_equal(pe1.ups, 2);
	app_send(&pe2.s, MSG_MAC, TEXT("new"));
	pe_pass(&pe2, &pe1);
	assert_int_equal(pe1.received, 2);
}

static void relay_digest_follows_the_common_header(void **state)
{
	struct reader value;

	bring_up();
	app_send(&pe1.s, MSG_RELAY, hex(RELAY));
	value = tlv_find(answer(RG_DATA), 0x3DF2);
	assert_hex(get_part(&value, 12), "0101 0034 0000 0002 0001 0100");
	get_part(&value, DIGEST_SIZE);
	assert_hex(value, "0001 0004 0007 0000");

	app_send(&pe2.s, MSG_RELAY, hex(RELAY));
	pe_pass(&pe2, &pe1);
	assert_int_equal(pe1.kind, MSG_RELAY);
	assert_hex(READER(pe1.msg, pe1.len), RELAY);
}

static void refused_data_draws_a_nak_and_no_more(void **state)
{
	static const u8 largest[MSG_MAX];
	struct reader nak;

	bring_up();
	pe1.refuses = true;
	app_send(&pe2.s, MSG_MAC, READER(largest, MSG_MAX));
	pe_pass(&pe2, &pe1);
	nak = tlv_find(answer(RG_NOTIFICATION), ICC_NAK);
	assert_int_equal(nak.left, 8 + 4 + MSG_MAX + DIGEST_SIZE);
	app_send(&pe2.s, MSG_MAC, TEXT(""));
	bring_up();
	assert_int_equal(pe1.received, 2);
	assert_int_equal(pe2.s.counters.naks, 1);
}

static void unknown_tlvs_follow_the_u_bit(void **state)
{
	bring_up();
	inject(RG_DATA, RG "b000 0001 aa");
	assert_silent();
	inject(RG_DATA, RG "3df4 0000 3000 0001 aa");
	assert_hex(answer(RG_NOTIFICATION), RG NAME1
		   "0002 0011 0001 0006 0000 0009 3df4 0000 3000 0001 aa");
	assert_int_equal(pe1.s.app, APP_OPERATIONAL);
}

static void an_unknown_tlv_voids_a_connect(void **state)
{
	reach_connecting();
	inject(RG_CONNECT, RG NAME2 "3df0 001c 0001 0000 " IDENTITY(2) "3000 0001 aa");
	assert_nak(REJECTED_MESSAGE);
	assert_int_equal(pe1.s.iccp, ICCP_CONNECTING);
	inject(RG_CONNECT, RG NAME2 "3df0 001c 0001 0000 " IDENTITY(2) "b000 0001 aa");
	assert_int_equal(pe1.s.app, APP_CONNECTING);
}

static void an_unknown_tlv_voids_a_notification(void **state)
{
	bring_up();
	inject(RG_NOTIFICATION, RG NAME2 "0002 0008 0001 0007 0000 0001 3000 0001 aa");
	assert_status(LDP_NOTIFICATION, 0x0300, UNKNOWN_TLV);
	assert_int_equal(pe1.s.app, APP_OPERATIONAL);
	inject(RG_NOTIFICATION, RG NAME2 "0002 0008 0001 0007 0000 0001 b000 0001 aa");
	assert_silent();
	assert_int_equal(pe1.s.app, APP_RESET);
}

static void a_missing_parameter_is_not_fatal(void **state)
{
	static const struct {
		u16 type;
		const char *tlvs;
	} cases[] = {
		{ RG_DATA, "" },
		{ RG_CONNECT, NAME2 },
		{ RG_DISCONNECT, RG },
		{ RG_NOTIFICATION, RG NAME2 },
		{ LDP_NOTIFICATION, "" },
	};

	bring_up();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		inject(cases[i].type, cases[i].tlvs);
		assert_status(LDP_NOTIFICATION, 0x0300, MISSING_PARAMETERS);
		assert_int_equal(pe1.s.app, APP_OPERATIONAL);
		assert_int_equal(pe1.s.counters.malformed, i + 1);
	}

	/* An Init that is not acceptable ends the attempt, whatever the reason. */
	start_again();
	inject(LDP_INIT, CAPABILITY);
	assert_status(LDP_NOTIFICATION, 0x0300, MISSING_PARAMETERS);
	assert_int_equal(pe1.s.ldp, LDP_NONEXISTENT);
	assert_true(pe1.s.init_rejected);
}

static void assert_forgery(int received)
{
	assert_fatal(SHUTDOWN);
	assert_int_equal(pe1.s.counters.auth_failures, 1);
	assert_int_equal(pe1.received, received);
}

static void replayed_or_altered_data_ends_the_session(void **state)
{
	enum { TYPE_LOW_OCTET = PDU_HEADER + 17 };
	struct reader wire;

	bring_up();
	app_send(&pe2.s, MSG_STATE, TEXT("state"));
	wire = pe_take(&pe2);
	feed(wire);
	feed(wire);
	assert_forgery(1);

	/* As another kind, and then each octet of the value. */
	for (size_t i = TYPE_LOW_OCTET; i < wire.left; i += i == TYPE_LOW_OCTET ? 3 : 1) {
		start_again();
		bring_up();
		app_send(&pe2.s, MSG_STATE, TEXT("state"));
		wire = pe_take(&pe2);
		((u8 *)wire.pos)[i] ^= 1;
		feed(wire);
		assert_forgery(0);
	}

	/* Reflected to its sender. */
	start_again();
	bring_up();
	app_send(&pe1.s, MSG_STATE, TEXT("state"));
	wire = pe_take(&pe1);
	((u8 *)wire.pos)[7] = 2;
	feed(wire);
	assert_forgery(0);
}

static void a_recorded_session_never_comes_up(void **state)
{
	u8 tape[1024];
	struct writer recording = WRITER(tape);

	while (!pe1.received) {
		struct reader wire;

		app_send(&pe2.s, MSG_STATE, TEXT("state"));
		wire = pe_take(&pe2);
		put_bytes(&recording, wire.pos, wire.left);
		assert_false(recording.bad || !wire.left);
		feed(wire);
		pe_pass(&pe1, &pe2);
	}
	ldp_close(&pe1.s, "test");
	session_announce(&pe1.s);
	ldp_open(&pe1.s, 0, START);
	feed(written(&recording));
	assert_int_equal(pe1.ups, 1);
	assert_int_equal(pe1.received, 1);
	assert_int_equal(pe1.s.counters.auth_failures, 1);
}

static void rate_limit_pauses_and_loses_nothing(void **state)
{
	const int total = RATE_BURST + 20000;
	struct reader wire;
	u64 now = START;

	bring_up();
	for (int i = 0; i < total; i++)
		app_send(&pe2.s, MSG_NOTICE, TEXT("1234"));
	wire = pe_take(&pe2);
	/* The messages share PDUs. */
	assert_true(wire.left < (size_t)total * (16 + 4 + 4 + DIGEST_SIZE + 1));
	get_part(&wire, input_feed(&pe1.s, wire, now));
	assert_in_range(pe1.received, RATE_BURST - 100, RATE_BURST + 100);
	assert_int_equal(input_feed(&pe1.s, wire, now), 0);
	while (wire.left) {
		now = ldp_tick(&pe1.s, now);
		assert_in_range(now, START, START + 1010);
		get_part(&wire, input_feed(&pe1.s, wire, now));
	}
	assert_true(now > START + 990);
	assert_int_equal(pe1.received, total);
	assert_true(pe1.s.counters.rate_limited);
}

static void a_peer_that_never_reads_is_dropped(void **state)
{
	static const u8 largest[MSG_MAX];

	bring_up();
	for (int i = 0; i < 2 * OUTPUT_MAX / MSG_MAX; i++)
		app_send(&pe1.s, MSG_MAC, READER(largest, MSG_MAX));
	assert_int_equal(pe1.s.ldp, LDP_NONEXISTENT);
	assert_in_range(output_queued(&pe1.s), OUTPUT_MAX - PDU_MAX, OUTPUT_MAX);
	assert_int_equal(pe1.downs, 0);
}

#define TEST(name)	cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(handshake_matches_the_vectors),
		TEST(bad_inits_are_rejected),
		TEST(messages_out_of_turn_end_the_session),
		TEST(a_plain_ldp_speaker_is_held_without_iccp),
		TEST(keepalives_are_sent_and_expected),
		TEST(bad_framing_is_fatal_and_counted),
		TEST(octets_may_arrive_one_at_a_time),
		TEST(an_unknown_rg_is_refused_once),
		TEST(data_before_a_connection_is_refused),
		TEST(one_connect_opens_rg_and_application),
		TEST(another_application_is_refused),
		TEST(a_higher_version_is_told_ours),
		TEST(a_refused_application_waits_for_the_peer),
		TEST(a_wrong_id_is_named),
		TEST(a_wrong_key_or_tlv_type_never_comes_up),
		TEST(leaving_disconnects_application_then_rg),
		TEST(a_restarted_application_reconnects),
		TEST(relay_digest_follows_the_common_header),
		TEST(refused_data_draws_a_nak_and_no_more),
		TEST(unknown_tlvs_follow_the_u_bit),
		TEST(an_unknown_tlv_voids_a_connect),
		TEST(an_unknown_tlv_voids_a_notification),
		TEST(a_missing_parameter_is_not_fatal),
		TEST(replayed_or_altered_data_ends_the_session),
		TEST(a_recorded_session_never_comes_up),
		TEST(rate_limit_pauses_and_loses_nothing),
		TEST(a_peer_that_never_reads_is_dropped),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
