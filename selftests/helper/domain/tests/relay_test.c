// SPDX-License-Identifier: GPL-2.0
/* The draft's relay, between real domains. */
#include "domain/tests/scenario.h"

constexpr int STRANGER = 99;

struct step {
	u32 from, to;
	u8 type, hops;
};

/* All that was said of one originator's path, Liveness apart. Returns the first message. */
static struct sim_packet expect_exchange(u32 origin, const struct step *steps, size_t count)
{
	struct sim_packet first = {};
	size_t seen = 0;

	for (const struct sim_packet *p = sim.capture; p < sim.capture + sim.n_captured; p++) {
		if (p->msg.origin != origin || p->msg.type == LIVENESS)
			continue;
		if (!seen)
			first = *p;
		assert_in_range(seen, 0, count - 1);
		assert_int_equal(p->from, steps[seen].from);
		assert_int_equal(p->to, steps[seen].to);
		assert_int_equal(p->msg.type, steps[seen].type);
		assert_int_equal(p->msg.hops, steps[seen++].hops);
		assert_int_equal(p->msg.seq, first.msg.seq);
		assert_int_equal(p->msg.group, 1);
		assert_int_equal(p->msg.status, STATUS_SUCCESS);
	}
	assert_int_equal(seen, count);
	forget_capture();
	return first;
}

static void request(u32 from, u32 to, u8 type, u16 seq, u8 hops)
{
	struct relay_msg m = {
		.type = type, .origin = STRANGER, .seq = seq, .hops = hops, .group = 1,
	};

	forget_capture();
	inject(from, to, m);
}

static void combined_sequence(void **state)
{
	static const struct step failover[] = {
		{ 1, 2, FAILOVER_REQUEST, 1 }, { 2, 3, FAILOVER_REQUEST, 2 },
		{ 3, 2, FAILOVER_RESPONSE, 1 }, { 2, 1, FAILOVER_RESPONSE, 2 },
	}, reversion[] = {
		{ 1, 2, REVERT_REQUEST, 1 }, { 2, 3, REVERT_REQUEST, 2 },
		{ 3, 2, REVERT_RESPONSE, 1 }, { 2, 1, REVERT_RESPONSE, 2 },
	};
	struct sim_packet asked, reverted;
	u64 recovered;

	chain(3);
	boot();
	isolate(2, 2);
	sim_run(100);
	isolate(1, 1);
	sim_run(100);
	asked = expect_exchange(1, failover, ARRAY_SIZE(failover));
	assert_state(1, REQUESTING);
	assert_state(2, RELAYING);
	assert_state(3, SERVING);
	assert_int_equal(sim_info(1, 1).path_len, 3);
	assert_memory_equal(sim_info(1, 1).path, ((u32[]){ 1, 2, 3 }), 3 * sizeof(u32));
	assert_int_equal(sim_info(1, 1).serving, 3);
	assert_string_equal(sim_info(1, 1).last_status, "success");

	sim_member(1, 1, true);
	recovered = sim.now + LACP_DELAY_MS;
	sim_run(3000);
	assert_state(1, REVERTING);
	sim_run(2000);
	reverted = expect_exchange(1, reversion, ARRAY_SIZE(reversion));
	assert_int_equal(reverted.at - recovered, ICL_HOLD_MS + 3000);
	assert_true(seq_newer(reverted.msg.seq, asked.msg.seq));

	sim_member(2, 1, true);
	sim_run(5000);
	for (u32 id = 1; id <= 3; id++)
		assert_state(id, OPERATIONAL);
}

static void primary_peer_is_asked_first(void **state)
{
	chain(3);
	group_config(2)->path[0] = 3;
	group_config(2)->path[1] = 1;
	boot();
	sim_run(1000);
	assert_int_equal(count_sent(2, FAILOVER_REQUEST), 0);
	isolate(2, 2);
	sim_run(100);
	assert_int_equal(count_sent(2, FAILOVER_REQUEST), 1);
	assert_int_equal(sim_info(2, 1).serving, 3);
}

static void relay_keeps_to_the_configured_path(void **state)
{
	chain(3);
	group_config(2)->n_paths = 1;
	boot();
	isolate(1, 2);
	sim_run(100);
	assert_null(last_sent(2, 3, FAILOVER_REQUEST, 1));
	assert_string_equal(sim_info(1, 1).last_status, "no-resource");
	assert_int_equal(delivered_by(1), 0);
}

static void no_resource_until_a_member_returns(void **state)
{
	chain(3);
	boot();
	isolate(1, 3);
	sim_run(60000);
	assert_int_equal(sent(3, 2, FAILOVER_RESPONSE, 1).msg.status, STATUS_NO_RESOURCE);
	assert_string_equal(sim_info(1, 1).last_status, "no-resource");
	assert_int_equal(sim_info(1, 1).serving, 0);
	/* From 250 ms, doubling up to 8 s. */
	assert_int_equal(count_sent(1, FAILOVER_REQUEST), 12);

	sim_member(3, 1, true);
	sim_run(LACP_DELAY_MS + 20);
	assert_int_equal(sim_info(1, 1).serving, 3);
}

static void loop_detected_in_a_ring(void **state)
{
	ring(4);
	boot();
	isolate(1, 4);
	sim_run(100);
	assert_int_equal(sent(4, 1, FAILOVER_REQUEST, 1).msg.hops, 4);
	assert_int_equal(sent(1, 4, FAILOVER_RESPONSE, 1).msg.status, STATUS_LOOP_DETECTED);
	assert_string_equal(sim_info(1, 1).last_status, "loop-detected");
	assert_int_equal(sim_status(1, 1)->settings.hop_limit, 3);
}

static void loop_that_avoids_the_originator(void **state)
{
	chain(4);
	sim_cable(4, 2);
	boot();
	isolate(1, 4);
	sim_run(100);
	assert_int_equal(sent(2, 4, FAILOVER_RESPONSE, 1).msg.status, STATUS_LOOP_DETECTED);
	assert_string_equal(sim_info(1, 1).last_status, "loop-detected");
}

static void chain_of_ten(void **state)
{
	u64 failed;

	chain(10);
	boot();
	isolate(1, 8);
	failed = sim.now;
	sim_run(100);
	assert_int_equal(sim_info(1, 1).serving, 9);
	assert_int_equal(delivered_by(1), 9);
	/* Each hop takes 1 ms, each way. */
	assert_int_equal(sent(2, 1, FAILOVER_RESPONSE, 1).at + 1 - failed, 2 * 8);

	isolate(9, 9);
	sim_run(100);
	assert_null(last_sent(9, 10, FAILOVER_REQUEST, 1));
	assert_string_equal(sim_info(1, 1).last_status, "hop-limit-exceeded");
	assert_false(sim_status(1, 1)->settings.reach[0]);
	assert_int_equal(sim_info(2, 1).serving, 10);
}

static void message_past_the_hop_limit(void **state)
{
	chain(2);
	boot();
	request(1, 2, FAILOVER_REQUEST, 2, 9);
	assert_int_equal(sent(2, 1, FAILOVER_RESPONSE, STRANGER).msg.status,
			 STATUS_HOP_LIMIT_EXCEEDED);
	assert_state(2, OPERATIONAL);

	request(1, 2, FAILOVER_REQUEST, 2, 8);
	request(1, 2, REVERT_REQUEST, 4, 9);
	assert_int_equal(sent(2, 1, FAILOVER_RESPONSE, STRANGER).msg.status,
			 STATUS_HOP_LIMIT_EXCEEDED);
	assert_state(2, SERVING);

	request(1, 2, FAILOVER_RESPONSE, 2, 9);
	assert_int_equal(sim.n_captured, 0);
}

static void duplicates_are_discarded(void **state)
{
	static const struct {
		u8 type;
		u16 seq;
		bool answered;
	} cases[] = {
		{ FAILOVER_REQUEST, 65534, true }, { FAILOVER_REQUEST, 65534, false },
		{ FAILOVER_REQUEST, 65533, false }, { REVERT_REQUEST, 65534, false },
		{ REVERT_REQUEST, 0, true }, { REVERT_REQUEST, 0, false },
		{ FAILOVER_REQUEST, 65535, false }, { FAILOVER_REQUEST, 32768, false },
		{ FAILOVER_REQUEST, 32767, true },
	};

	chain(3);
	boot();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		request(1, 2, cases[i].type, cases[i].seq, 1);
		assert_int_equal(sim.n_captured, cases[i].answered);
	}
	/* Another path has numbers of its own. */
	request(3, 2, FAILOVER_REQUEST, 32000, 1);
	assert_int_equal(sim.n_captured, 1);
}

static void sequence_wraps_around(void **state)
{
	chain(2);
	boot();
	sim_pe(1)->d->relay_seq = 65532;
	isolate(1, 1);
	sim_run(100);
	assert_int_equal(sent(1, 2, FAILOVER_REQUEST, 1).msg.seq, 65534);
	sim_member(1, 1, true);
	sim_run(5000);
	assert_in_range(sent(2, 1, REVERT_RESPONSE, 1).msg.seq, 0, 100);
	assert_state(2, OPERATIONAL);
}

/* Other groups can move the counter on by more than half its range meanwhile. */
static void long_lived_path_is_reverted(void **state)
{
	chain(2);
	boot();
	isolate(1, 1);
	sim_run(20000);
	sim_pe(1)->d->relay_seq += 40000;
	sim_member(1, 1, true);
	sim_run(5000);
	assert_state(2, OPERATIONAL);
}

static void restarted_originator_is_heard_at_once(void **state)
{
	chain(3);
	boot();
	sim_pe(1)->d->relay_seq = 1000;
	isolate(1, 2);
	sim_run(100);
	restart(1);
	sim_run(200);
	assert_in_range((u16)(1000 - sent(3, 2, FAILOVER_RESPONSE, 1).msg.seq), 1, 32767);
	assert_int_equal(sim_info(1, 1).serving, 3);
}

static void one_revert_leaves_other_paths(void **state)
{
	chain(3);
	group_config(2)->standby = true;
	boot();
	isolate(1, 1);
	isolate(3, 3);
	sim_run(1000);
	assert_int_equal(sim_info(1, 1).serving, 2);
	assert_int_equal(sim_info(3, 1).serving, 2);
	sim_member(1, 1, true);
	sim_run(10000);
	assert_state(1, OPERATIONAL);
	assert_state(2, SERVING);
	assert_int_equal(delivered_by(3), 2);
}

static void liveness_follows_the_path(void **state)
{
	chain(4);
	boot();
	isolate(1, 2);
	sim_run(10500);
	assert_int_equal(count_sent(1, LIVENESS), 10);
	assert_int_equal(count_sent(2, LIVENESS), 20);
	assert_int_equal(count_sent(3, LIVENESS), 10);
	assert_int_equal(count_sent(4, LIVENESS), 0);
}

/* Its lease is kept up, so that only Liveness can tell. */
static void hang(u32 id)
{
	sim_pe(id)->frozen = true;
}

static void frozen_relay_is_routed_around(void **state)
{
	ring(4);
	boot();
	isolate(1, 2);
	sim_run(1100);
	assert_int_equal(sim_info(1, 1).serving, 3);
	hang(2);
	sim_run(3300);
	assert_null(last_sent(1, 4, FAILOVER_REQUEST, 1));
	sim_run(200);
	assert_int_equal(sim_info(1, 1).serving, 4);
}

static void lost_liveness_is_reported_to_the_originator(void **state)
{
	chain(3);
	boot();
	isolate(1, 2);
	sim_run(100);
	hang(3);
	forget_capture();
	sim_run(3600);
	assert_int_equal(sent(2, 1, FAILOVER_RESPONSE, 1).msg.status, STATUS_NO_RESOURCE);
	assert_int_equal(sim_info(1, 1).serving, 0);
	assert_int_equal(delivered_by(1), 3);
}

static void unanswered_request_is_retried(void **state)
{
	u16 first;

	chain(2);
	sim_pe(1)->config.liveness_misses = 100;
	boot();
	hang(2);
	isolate(1, 1);
	sim_run(100);
	first = sent(1, 2, FAILOVER_REQUEST, 1).msg.seq;
	sim_run(7000);
	assert_int_equal(count_sent(1, FAILOVER_REQUEST), 2);
	assert_true(seq_newer(sent(1, 2, FAILOVER_REQUEST, 1).msg.seq, first));
	sim_freeze(2, false);
	sim_run(100);
	assert_int_equal(sim_info(1, 1).serving, 2);
}

static void server_loses_its_member(void **state)
{
	chain(3);
	boot();
	isolate(1, 1);
	sim_run(100);
	isolate(2, 2);
	sim_run(100);
	assert_int_equal(count_sent(1, FAILOVER_REQUEST), 1);
	assert_int_equal(sim_info(1, 1).serving, 3);
	isolate(3, 3);
	sim_run(2);
	assert_int_equal(sent(2, 1, FAILOVER_RESPONSE, 1).msg.status, STATUS_NO_RESOURCE);
}

static void relay_with_a_member_again_shortens_the_path(void **state)
{
	chain(3);
	boot();
	isolate(1, 2);
	sim_run(100);
	sim_member(2, 1, true);
	sim_run(5000);
	assert_state(2, SERVING);
	assert_state(3, OPERATIONAL);
}

static void standby_comes_in_and_goes_out(void **state)
{
	chain(3);
	group_config(3)->standby = true;
	group_config(2)->path[0] = 3;
	group_config(2)->path[1] = 1;
	sim_member(2, 1, false);
	boot();
	sim_run(500);
	assert_hold(3, NONE);
	sim_member(2, 1, true);
	sim.after_step = check_lossless;
	sim_run(6000);
	assert_hold(3, STANDBY);
	assert_true(is_ready(3));

	sim.after_step = nullptr;
	forget_capture();
	isolate(1, 2);
	sim_run(LACP_DELAY_MS - 10);
	assert_hold(3, NONE);
	assert_null(last_sent(3, 2, FAILOVER_RESPONSE, 1));
	sim_run(30);
	assert_int_equal(sent(3, 2, FAILOVER_RESPONSE, 1).msg.status, STATUS_SUCCESS);
	assert_int_equal(delivered_by(1), 3);
}

/* How long the path outlasts the ICL's place in the member set. */
static u64 flap(void)
{
	u64 icl_left;

	forget_capture();
	isolate(1, 1);
	sim_run(50);
	sim_member(1, 1, true);
	icl_left = sim.now + LACP_DELAY_MS + ICL_HOLD_MS;
	sim_run(30000);
	return sent(1, 2, REVERT_REQUEST, 1).at - icl_left;
}

static void failure_cancels_the_revert_hold(void **state)
{
	chain(2);
	sim_pe(1)->config.revert_hold = 2000;
	boot();
	assert_int_equal(flap(), 2000);
	isolate(1, 1);
	sim_run(50);
	sim_member(1, 1, true);
	sim_run(3400);
	forget_capture();
	isolate(1, 1);
	sim_run(10000);
	assert_int_equal(count_sent(1, REVERT_REQUEST) + count_sent(1, FAILOVER_REQUEST), 0);
	assert_state(1, REQUESTING);
	assert_state(2, SERVING);
}

static void path_outlives_the_upstream_helper(void **state)
{
	chain(2);
	boot();
	isolate(1, 1);
	sim_run(100);
	sim_kill(1);
	sim_member(1, 1, true);
	sim_run(60000);
	assert_state(2, SERVING);
	sim_start(1);
	sim_run(3200);
	assert_state(2, OPERATIONAL);
}

static void dampening_delays_only_returns(void **state)
{
	for (u32 penalty = 0; penalty <= 5000; penalty += 5000) {
		chain(2);
		sim_pe(1)->config.relay_damp_penalty = penalty;
		boot();
		for (int i = 0; i < 10; i++) {
			isolate(1, 1);
			sim_run(5);
			assert_state(2, SERVING);
			sim_member(1, 1, true);
			sim_run(600);
		}
		/* The longest delay is counted from the last failure. */
		assert_int_equal(flap(), 3000 + (penalty ? 10000 - 1550 : 0));
		assert_int_equal(flap(), 3000);
		sim_end();
	}
}

static void many_groups_fail_at_once(void **state)
{
	chain_with(3, 1024);
	boot();
	sim.state_messages = 0;
	for (u32 group = 1; group <= 1024; group++)
		sim_member(1, group, false);
	sim_run(2);
	for (u32 group = 1; group <= 1024; group++)
		assert_int_equal(sim_info(1, group).serving, 2);
	sim_run(5);
	assert_in_range(sim.state_messages, 1, 64);
	sim_run(1500);
	assert_int_equal(count_sent(1, LIVENESS), 1);
}

static void news_is_sent_at_once(void **state)
{
	chain(2);
	boot();
	isolate(1, 1);
	sim_run(1);
	assert_state(2, SERVING);
	assert_false(sim_status(2, 1)->settings.reach[0]);
	assert_int_equal(sim_info(2, 1).n_redirecting, 1);
}

static void notice_names_the_redirecting_peer(void **state)
{
	chain(3);
	boot();
	isolate(2, 2);
	sim_run(5);
	assert_int_equal(sim_info(1, 1).n_redirecting, 1);
	assert_int_equal(sim_info(1, 1).redirecting[0], 2);
	assert_int_equal(sim_info(3, 1).n_redirecting, 0);
	assert_false(sim_status(1, 1)->settings.pass_floods);
	sim_member(2, 1, true);
	sim_run(LACP_DELAY_MS + ICL_HOLD_MS - 5);
	assert_int_equal(sim_info(1, 1).n_redirecting, 1);
	sim_run(10);
	assert_int_equal(sim_info(1, 1).n_redirecting, 0);
}

static void plain_pair(void)
{
	chain(2);
	sim_pe(1)->config.peers[0].encap = MCLAG_ENCAP_NONE;
	sim_pe(2)->config.peers[0].encap = MCLAG_ENCAP_NONE;
	boot();
}

static void check_floods_not_doubled(void)
{
	assert_true(!sim_status(2, 1)->settings.pass_floods ||
		    sim_status(1, 1)->settings.yield_floods);
}

static void notice_moves_floods_and_back(void **state)
{
	plain_pair();
	sim.after_step = check_floods_not_doubled;
	isolate(1, 1);
	sim_run(1);
	assert_true(sim_status(2, 1)->settings.pass_floods);
	restart(1);
	sim_run(1000);
	sim_kill(2);
	sim_member(1, 1, true);
	sim_run(5000);
	assert_true(sim_status(1, 1)->settings.yield_floods);
	sim_start(2);
	sim_run(200);
	assert_false(sim_status(1, 1)->settings.yield_floods);
}

/* The draft's {m2, ICL}. */
static void shared_group_keeps_its_floods(void **state)
{
	struct group_status shared;

	plain_pair();
	shared = *sim_status(1, 1);
	shared.icl_state = MCLAG_STATE_ACTIVE_MEMBER;
	domain_group_status(sim_pe(1)->d, 1, &shared);
	wake_by(sim_pe(1), sim.now);
	sim_run(5);
	assert_int_equal(sim_info(2, 1).n_redirecting, 1);
	assert_false(sim_status(2, 1)->settings.pass_floods);
	assert_false(sim_status(1, 1)->settings.yield_floods);
	assert_int_equal(count_sent(1, FAILOVER_REQUEST), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scenario(combined_sequence),
		scenario(primary_peer_is_asked_first),
		scenario(relay_keeps_to_the_configured_path),
		scenario(no_resource_until_a_member_returns),
		scenario(loop_detected_in_a_ring),
		scenario(loop_that_avoids_the_originator),
		scenario(chain_of_ten),
		scenario(message_past_the_hop_limit),
		scenario(duplicates_are_discarded),
		scenario(sequence_wraps_around),
		scenario(long_lived_path_is_reverted),
		scenario(restarted_originator_is_heard_at_once),
		scenario(one_revert_leaves_other_paths),
		scenario(liveness_follows_the_path),
		scenario(frozen_relay_is_routed_around),
		scenario(lost_liveness_is_reported_to_the_originator),
		scenario(unanswered_request_is_retried),
		scenario(server_loses_its_member),
		scenario(relay_with_a_member_again_shortens_the_path),
		scenario(standby_comes_in_and_goes_out),
		scenario(failure_cancels_the_revert_hold),
		scenario(path_outlives_the_upstream_helper),
		scenario(dampening_delays_only_returns),
		scenario(many_groups_fail_at_once),
		scenario(news_is_sent_at_once),
		scenario(notice_names_the_redirecting_peer),
		scenario(notice_moves_floods_and_back),
		scenario(shared_group_keeps_its_floods),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
