// SPDX-License-Identifier: GPL-2.0
/* Splits, restarts, boots, drains, mismatches and the tree, between real domains. */
#include "domain/tests/scenario.h"

struct search {
	const char *kind;
	struct mismatch found;
	int count;
};

static void match(void *ctx, const struct mismatch *m)
{
	struct search *search = ctx;

	if (search->kind && strcmp(search->kind, m->kind) != 0)
		return;
	search->found = *m;
	search->count++;
}

static struct search mismatches(u32 id, const char *kind)
{
	struct search search = { .kind = kind };

	mismatch_list(sim_pe(id)->d, MISMATCH_ALL, match, &search);
	return search;
}

static bool hears_backup(u32 id)
{
	return sim_pe(id)->topology.by_backup;
}

static bool is_split(u32 id)
{
	return view_is_split(&sim_pe(id)->d->view);
}

static struct bond_facts *bond(u32 id)
{
	return &sim_pe(id)->groups[0].bond;
}

static void bonds_changed(void)
{
	for (int p = 0; p < sim.n_pes; p++)
		kernel_update_group(&sim.pes[p], 0);
	sim_run(1000);
}

static void backed_chain(int n_pes)
{
	chain(n_pes);
	sim_backup_mesh();
}

static bool is_open(u32 a, u32 b)
{
	return icl_is_open(icl_to(sim_pe(a), b));
}

static int count_serving(void)
{
	int count = 0;

	for (int p = 0; p < sim.n_pes; p++)
		count += (int)sim.pes[p].n_in_service;
	return count;
}

static void check_pe2_forwards(void)
{
	assert_int_equal(sim_status(2, 1)->in_service, 1);
}

static void check_one_forwards_at_most(void)
{
	assert_in_range(count_serving(), 0, 1);
}

static void split_leaves_one_side(void **state)
{
	backed_chain(2);
	sim_pe(1)->config.priority = 1;
	boot();
	assert_true(hears_backup(1));
	sim.after_step = check_pe2_forwards;
	sim_cut(1, 2, true);
	sim_run(210);
	assert_hold(1, SPLIT);
	assert_true(is_split(2));

	sim.macs_stall = true;
	sim_cut(1, 2, false);
	sim_run(2000);
	assert_hold(1, SPLIT);
	domain_macs_synced(sim_pe(1)->d, 2);
	domain_macs_synced(sim_pe(2)->d, 1);
	wake_by(sim_pe(1), sim.now);
	wake_by(sim_pe(2), sim.now);
	sim_run(100);
	assert_hold(1, NONE);
}

/* The two ends of an ICL do not see it return at the same moment. */
static void loser_waits_for_its_end_of_the_icl(void **state)
{
	backed_chain(2);
	boot();
	sim_cut(1, 2, true);
	sim_run(20000);
	assert_hold(2, SPLIT);

	sim.wires[0].cut = false;
	kernel_sense(sim_pe(1), sim_pe(1)->icls);
	sim_run(40);
	assert_hold(2, SPLIT);
	kernel_sense(sim_pe(2), sim_pe(2)->icls);
	sim_run(200);
	assert_hold(2, NONE);
}

/* It runs again before it has read what arrived meanwhile. */
static void stall(u32 id, u64 ms)
{
	domain_run(sim_pe(id)->d, sim.now + ms);
}

static void stall_does_not_end_a_split(void **state)
{
	backed_chain(2);
	boot();
	sim_cut(1, 2, true);
	sim_run(1000);
	stall(2, 1900);
	stall(2, 3800);
	assert_hold(2, SPLIT);
}

static void stall_does_not_miss_liveness(void **state)
{
	backed_chain(2);
	boot();
	isolate(1, 1);
	sim_run(100);
	stall(2, 5000);
	assert_true(sim_pe(2)->d->peers[0].session);
}

static void check_pe2_is_held(void)
{
	assert_hold(2, SPLIT);
}

static void slow_adverts_are_no_silence(void **state)
{
	backed_chain(2);
	sim_pe(1)->config.heartbeat = 1000;
	boot();
	sim_run(10000);
	sim_cut(1, 2, true);
	sim_run(1000);
	sim.after_step = check_pe2_is_held;
	sim_run(5000);
}

static void side_with_members_wins_and_stays(void **state)
{
	backed_chain(2);
	boot();
	isolate(1, 1);
	sim.after_step = check_pe2_forwards;
	sim_cut(1, 2, true);
	sim_run(1000);
	sim_member(1, 1, true);
	sim_run(5000);
	assert_hold(1, SPLIT);
}

static void loser_takes_over_when_the_winner_dies(void **state)
{
	backed_chain(2);
	boot();
	sim_cut(1, 2, true);
	sim_run(1000);
	assert_hold(2, SPLIT);
	sim_power_off(1);
	sim_run(360);
	assert_hold(2, NONE);
	assert_false(hears_backup(2));
}

static void split_is_learned_through_a_neighbour(void **state)
{
	chain(3);
	sim_backup_path(1, 2);
	boot();
	sim_cut(1, 2, true);
	sim_run(250);
	assert_hold(1, NONE);
	assert_hold(2, SPLIT);
	assert_hold(3, SPLIT);
	assert_true(is_split(3));
}

static void split_without_backup_is_degraded(void **state)
{
	chain(2);
	boot();
	sim_cut(1, 2, true);
	sim_run(5000);
	assert_int_equal(count_serving(), 2);
	assert_false(hears_backup(1));
}

static void power_loss_and_return_never_hold_the_survivor(void **state)
{
	backed_chain(2);
	boot();
	sim.after_step = check_pe2_forwards;
	sim_power_off(1);
	sim_run(5000);
	sim_cut(1, 2, true);
	sim_start(1);
	sim_run(20000);
	assert_hold(1, SPLIT);
	sim_cut(1, 2, false);
	sim_run(1000);
	assert_true(is_ready(1));
}

/* PE 2 has no say, and yet gives way; it comes back when it is needed, or its helper does. */
static void split_needs_no_helper(void **state)
{
	backed_chain(2);
	boot();
	sim_kill(1);
	sim_kill(2);
	sim_run(2000);
	sim_cut(1, 2, true);
	sim_run(1000);
	assert_hold(1, NONE);
	assert_hold(2, SPLIT);
	sim_start(2);
	sim_run(2000);
	assert_hold(2, SPLIT);
	sim_kill(2);
	isolate(1, 1);
	sim_run(1000);
	assert_int_equal(delivered_by(2), 2);
}

/* The side that hears nothing takes the other for dead, and will not give way. */
static void one_way_backup_leaves_one_side(void **state)
{
	for (u32 deaf = 1; deaf <= 2; deaf++) {
		backed_chain(2);
		boot();
		sim_lose_backup(3 - deaf, deaf, true);
		sim_cut(1, 2, true);
		sim_run(2000);
		assert_hold(deaf, NONE);
		assert_hold(3 - deaf, SPLIT);
		sim_end();
	}
}

static void drain_yields_unless_forced(void **state)
{
	for (int force = 0; force <= 1; force++) {
		chain(2);
		boot();
		assert_int_equal(sim_drain(1, force), 0);
		sim_run(1000);
		restart(1);
		sim_run(1000);
		sim_kill(1);
		isolate(2, 2);
		sim_run(1000);
		assert_int_equal(delivered_by(2), !force);
		sim_member(2, 1, true);
		sim_run(1000);
		assert_hold(1, DRAIN);
		sim_end();
	}
}

static void lose_uplinks(u32 id, bool lost)
{
	sim_pe(id)->no_uplink = lost;
	touch_node(sim_pe(id));
	sim_run(1000);
}

static void routers(void)
{
	backed_chain(2);
	boot();
	for (u32 id = 1; id <= 2; id++) {
		sim_pe(id)->config.restore_delay = RESTORE_IF_ROUTING;
		domain_routes(sim_pe(id)->d, true);
		reload(id);
	}
}

static void uplinks_hold_all_but_the_last(void **state)
{
	for (int helpers = 0; helpers <= 1; helpers++) {
		routers();
		for (u32 id = 1; id <= 2 && !helpers; id++)
			sim_kill(id);
		lose_uplinks(1, true);
		assert_hold(1, UPLINKS);
		lose_uplinks(2, true);
		assert_int_equal(count_serving(), 2);
		lose_uplinks(2, false);
		assert_hold(1, UPLINKS);
		assert_hold(2, NONE);
		isolate(2, 2);
		sim_run(1000);
		assert_int_equal(delivered_by(2), 1);
		sim_end();
	}
}

/* PE 1 has the better rank. */
static void split_prefers_uplinks(void **state)
{
	routers();
	sim_cut(1, 2, true);
	sim_run(1000);
	assert_hold(2, SPLIT);
	lose_uplinks(1, true);
	assert_hold(1, SPLIT);
	assert_hold(2, NONE);
}

static void router_waits_unless_it_is_needed(void **state)
{
	routers();
	lose_uplinks(1, true);
	lose_uplinks(1, false);
	assert_hold(1, RESTORE);
	assert_int_equal(sim_drain(2, false), 1);
	sim_run(28000);
	assert_hold(1, RESTORE);
	sim_run(2000);
	assert_true(is_ready(1));

	sim_cut(1, 2, true);
	sim_run(1000);
	sim_cut(1, 2, false);
	sim_run(2000);
	assert_hold(2, RESTORE);
	isolate(1, 1);
	sim_run(600);
	assert_int_equal(delivered_by(1), 2);
}

/* It has more legs, but its ICL is only slow to come up. */
static void booting_pe_displaces_nobody(void **state)
{
	chain_with(2, 2);
	sim_backup_mesh();
	boot();
	sim_power_off(1);
	sim_member(2, 2, false);
	sim_cut(1, 2, true);
	sim_run(1000);
	sim.after_step = check_pe2_forwards;
	sim_start(1);
	sim_run(3000);
	sim_cut(1, 2, false);
	sim_run(3000);
	assert_hold(1, NONE);
}

static void boot_waits_for_macs_or_the_timeout(void **state)
{
	chain(2);
	sim_start(1);
	sim_run(4990);
	assert_hold(1, BOOT);
	sim_run(20);
	assert_hold(1, NONE);

	sim.macs_stall = true;
	sim_start(2);
	sim_run(2000);
	assert_hold(2, BOOT);
	assert_false(is_ready(2));
	sim.macs_stall = false;
	restart(1);
	sim_run(1000);
	assert_true(is_ready(2));
}

static void boot_outlasts_the_timeout_beside_a_mute_peer(void **state)
{
	chain(2);
	sim_refuse_sessions(1, 2, true);
	sim_start(1);
	sim_run(6000);
	sim_start(2);
	sim_run(20000);
	assert_hold(2, BOOT);
	assert_int_equal(delivered_by(2), 1);
	isolate(1, 1);
	sim_run(100);
	assert_hold(2, NONE);
}

static void restarts_and_key_changes_change_nothing(void **state)
{
	ring(4);
	sim_backup_mesh();
	group_config(3)->standby = true;
	boot();
	isolate(1, 2);
	sim_drain(4, true);
	sim_run(3000);
	assert_int_equal(delivered_by(1), 3);
	for (int p = 0; p < 4; p++)
		sim.pes[p].settings_made = 0;
	sim.after_step = check_lossless;
	for (u32 id = 1; id <= 4; id++) {
		sim_kill(id);
		sim_run(60000);
		sim_start_as(id, id % 2 ? sim.now : 0);
		sim_run(10000);
	}
	for (int refuse = 1; refuse >= 0; refuse--) {
		for (u32 id = 1; id <= 4; id++)
			sim_refuse_sessions(id, id % 4 + 1, refuse);
		sim_run(20000);
	}
	assert_hold(4, DRAIN);
	for (int p = 0; p < 4; p++)
		assert_int_equal(sim.pes[p].settings_made, 0);
}

static void standby_serves_its_own_hosts(void **state)
{
	chain(3);
	group_config(2)->standby = true;
	group_config(3)->standby = true;
	boot();
	assert_int_equal(count_serving(), 1);
	sim_power_off(1);
	sim_run(2000);
	assert_hold(2, NONE);
	assert_hold(3, STANDBY);
	sim_start(1);
	sim_run(3000);
	assert_hold(2, STANDBY);
}

static void drain_makes_before_it_breaks(void **state)
{
	chain(3);
	group_config(3)->standby = true;
	sim_member(2, 1, false);
	boot();
	sim.after_step = check_lossless;
	assert_int_equal(sim_drain(1, false), 0);
	sim_run(1000);
	assert_hold(1, DRAIN);
	assert_int_equal(delivered_by(1), 3);
	assert_int_equal(sim_drain(3, false), 1);
	sim_undrain(1);
	sim_run(10000);
	assert_int_equal(delivered_by(1), 1);
}

/* PE 2 prefers PE 1, and must turn away before PE 1 stops delivering. */
static void drain_warns_its_peers(void **state)
{
	chain(3);
	sim_member(2, 1, false);
	boot();
	sim.after_step = check_lossless;
	assert_int_equal(sim_drain(1, false), 0);
	sim_run(1000);
	assert_int_equal(delivered_by(2), 3);

	sim.after_step = nullptr;
	assert_int_equal(sim_drain(3, true), 0);
	assert_int_equal(sim_drain(1, true), 0);
	sim_run(1000);
	assert_int_equal(count_serving(), 0);
}

static void ring_turns_round_and_stays(void **state)
{
	ring(4);
	boot();
	assert_int_equal(is_open(1, 2) + is_open(2, 3) + is_open(3, 4) + is_open(4, 1), 3);
	for (u32 a = 1, b = 2; a <= 4; a++, b = a % 4 + 1) {
		sim_cut(a, b, true);
		sim_run(220);
		assert_int_equal(spread(0, icl_forwards, MAX_PES), 0xf);
		sim_cut(a, b, false);
		sim_run(1000);
		assert_false(is_open(a, b));
		assert_true(peer_find(sim_pe(a)->d, b)->synced);
		assert_false(link_on_tree(sim_pe(a)->d, peer_find(sim_pe(a)->d, b)));
	}
}

static u32 pes_up_to(const struct domain *d, u32 last)
{
	u32 set = 0;

	for (u32 id = 1; id <= last; id++) {
		assert_int_not_equal(pe_find(d, id), NO_SLOT);
		set |= BIT(pe_find(d, id));
	}
	return set;
}

static void nodes_show_their_presence(void **state)
{
	const struct domain *d;

	ring(4);
	boot();
	sim_power_off(4);
	sim_run(1000);
	sim_kill(3);
	sim_run(1000);
	d = sim_pe(1)->d;
	assert_int_equal(d->topo.connected, pes_up_to(d, 2));
	assert_int_equal(d->topo.reachable, pes_up_to(d, 3));
	assert_int_equal(d->in_domain, pes_up_to(d, 4));
}

static void adopted_loop_is_broken(void **state)
{
	ring(3);
	boot();
	for (struct sim_pe *pe = sim.pes; pe < sim.pes + 3; pe++)
		sim_kill(pe->config.id);
	for (struct sim_pe *pe = sim.pes; pe < sim.pes + 3; pe++) {
		pe->icls[0].status.blocked = false;
		pe->icls[1].status.blocked = false;
	}
	sim.loop_given = true;
	boot();
	assert_int_equal(is_open(1, 2) + is_open(2, 3) + is_open(3, 1), 2);
}

static void expect_held_for(u32 id, const char *kind, const char *local, const char *remote)
{
	struct bond_facts good = *bond(3 - id);
	struct search search;

	bonds_changed();
	assert_hold(id, MISMATCH);
	assert_hold(3 - id, NONE);
	search = mismatches(id, kind);
	assert_true(search.found.held);
	assert_string_equal(search.found.local, local);
	assert_string_equal(search.found.remote, remote);

	isolate(3 - id, 3 - id);
	sim_run(1000);
	assert_int_equal(delivered_by(3 - id), id);
	sim_member(3 - id, 1, true);
	*bond(id) = good;
	bonds_changed();
	assert_int_equal(count_serving(), 2);
	assert_int_equal(mismatches(id, nullptr).count, 0);
}

static void mismatched_bond_is_held_until_fixed(void **state)
{
	chain(2);
	boot();
	bond(1)->mtu = 1400;
	expect_held_for(1, "mtu", "1400", "1500");
	bond(1)->pvid = 7;
	expect_held_for(1, "tagging", "PVID 7, untagged none", "PVID 0, untagged none");
	bond(1)->lacp = false;
	expect_held_for(1, "bond-mode", "balance-xor", "802.3ad");
	bond(1)->partner_key = 9;
	expect_held_for(2, "lacp-key", "02:00:00:00:00:00 key 0", "02:00:00:00:00:00 key 9");
}

static void set_vlans(struct vlans *set, u32 word)
{
	*set = (struct vlans){ .len = 1, .words = { word } };
}

/* PE 1 has the better rank, and as many VLANs. */
static void vlan_holds_only_who_lacks_one_in_use(void **state)
{
	chain(2);
	boot();
	for (u32 id = 1; id <= 2; id++) {
		domain_bridge(sim_pe(id)->d, 0,
			      &(struct bridge_status){ .icl_vlans = { 1, { ~0U } } });
		set_vlans(&bond(id)->vlans, BIT(1) | BIT(10 * id));
	}
	bonds_changed();
	assert_int_equal(count_serving(), 2);
	assert_true(sim_status(1, 1)->settings.watch_vlans);
	assert_string_equal(mismatches(2, "vlans").found.remote, "1,10");

	set_vlans(&sim_pe(1)->groups->status.refused, BIT(30));
	bonds_changed();
	assert_int_equal(count_serving(), 2);
	set_vlans(&sim_pe(1)->groups->status.refused, BIT(20));
	bonds_changed();
	assert_hold(1, MISMATCH);
	assert_hold(2, NONE);

	bond(1)->vlans = bond(2)->vlans;
	bonds_changed();
	assert_int_equal(count_serving(), 2);
	assert_false(sim_status(1, 1)->settings.watch_vlans);
}

static void long_vlan_lists_show_their_difference(void **state)
{
	struct vlans odd = { .len = VLAN_WORDS }, more;
	char text[32];

	memset(odd.words, 0xaa, sizeof(odd.words));
	more = odd;
	more.words[4000 / 32] |= BIT(4000 % 32);
	assert_string_equal(vlans_text(text, sizeof(text), &odd, &odd), "1,3,5,7,9,11,13,15,...");
	assert_string_equal(vlans_text(text, sizeof(text), &odd, &more), "...,4001,4003,4005,...");
	assert_string_equal(vlans_text(text, sizeof(text), &more, &odd), "...,4000-4001,4003,...");
}

static void miscabled_newcomer_yields(void **state)
{
	chain(2);
	sim_member(1, 1, false);
	boot();
	sim.after_step = check_pe2_forwards;
	bond(1)->partner_key = 9;
	sim_member(1, 1, true);
	sim_run(3000);
	assert_hold(1, MISMATCH);
}

static void harmless_differences_are_only_reported(void **state)
{
	chain_with(2, 2);
	boot();
	sim_pe(2)->config.system_mac[0] = 2;
	sim_pe(2)->config.hop_limit = 4;
	sim_pe(2)->config.n_groups = 1;
	reload(2);
	sim_run(100);
	assert_int_equal(mismatches(1, nullptr).count, 3);
	assert_string_equal(mismatches(1, "group").found.remote, "missing");
	assert_string_equal(mismatches(2, "group").found.local, "missing");
	assert_string_equal(mismatches(1, "hop-limit").found.remote, "4");
	assert_string_equal(mismatches(1, "system-mac").found.remote, "02:00:00:00:00:00");
	assert_false(sim_status(1, 2)->settings.reach[0]);
	assert_int_equal(sim_pe(1)->n_in_service, 2);
	assert_false(is_ready(1));
}

static void encap_mismatch_falls_back_to_mark(void **state)
{
	for (int small_mtu = 0; small_mtu <= 1; small_mtu++) {
		chain(2);
		sim_pe(1)->config.peers[0].encap = MCLAG_ENCAP_NONE;
		sim_pe(1)->icls[0].small_mtu = small_mtu;
		boot();
		assert_string_equal(mismatches(2, "encap").found.remote, "none");
		assert_false(is_ready(2));
		assert_int_equal(sim_pe(1)->icls[0].status.encap,
				 small_mtu ? MCLAG_ENCAP_NONE : MCLAG_ENCAP_MARK);
		assert_int_equal(sim_status(1, 1)->in_service, !small_mtu);
		assert_hold(2, NONE);
		sim_end();
	}
}

static void unusable_bridge_holds_everything(void **state)
{
	chain(2);
	boot();
	domain_bridge(sim_pe(1)->d, 0, &(struct bridge_status){ .fault = "STP is on" });
	bonds_changed();
	assert_hold(1, MISMATCH);
	assert_string_equal(sim_info(1, 1).hold_text, "STP is on");
	domain_bridge(sim_pe(1)->d, 0, &(struct bridge_status){});
	bonds_changed();
	assert_true(is_ready(1));
}

static void duplicate_id_is_found_without_a_storm(void **state)
{
	chain(4);
	sim_pe(4)->config.id = 1;
	sim_pe(3)->config.peers[1].id = 1;
	group_config(3)->path[1] = 1;
	boot();
	sim_run(5000);
	sim.state_messages = 0;
	sim_run(10000);
	assert_in_range(sim.state_messages, 1, 400);
	assert_hold(1, MISMATCH);
	assert_hold(4, MISMATCH);
	assert_int_equal(count_serving(), 2);
	assert_int_equal(mismatches(2, "duplicate-id").found.peer, 1);
	sim_power_off(4);
	sim_run(10000);
	assert_hold(1, NONE);
	assert_int_equal(mismatches(2, nullptr).count, 0);
}

static void fallback_has_one_leg(void **state)
{
	backed_chain(3);
	sim.ce_speaks_lacp = false;
	sim.after_step = check_one_forwards_at_most;
	boot();
	assert_int_equal(count_serving(), 0);
	for (u32 id = 3; id; id--) {
		group_config(id)->lacp_fallback = true;
		reload(id);
	}
	sim_run(1000);
	assert_int_equal(delivered_by(3), 1);
	isolate(1, 1);
	sim_run(1000);
	sim_member(1, 1, true);
	sim_run(1000);
	assert_int_equal(delivered_by(1), 2);
	sim_cut(1, 2, true);
	sim_run(3000);
	assert_int_equal(count_serving(), 1);
}

static void fallback_has_one_leg_when_booting_split(void **state)
{
	backed_chain(2);
	sim.ce_speaks_lacp = false;
	group_config(1)->lacp_fallback = true;
	group_config(2)->lacp_fallback = true;
	sim_cut(1, 2, true);
	sim.after_step = check_one_forwards_at_most;
	boot();
	sim_run(5000);
	assert_int_equal(count_serving(), 1);
}

static void reload_touches_only_what_changed(void **state)
{
	chain_with(2, 2);
	boot();
	sim_pe(1)->settings_made = 0;
	reload(1);
	sim_run(1000);
	assert_int_equal(sim_pe(1)->settings_made, 0);

	sim_pe(1)->config.n_groups = 1;
	reload(1);
	sim_run(10);
	sim_pe(1)->config.n_groups = 2;
	sim_pe(1)->groups[1].status.settings.hold = MCLAG_HOLD_BOOT;
	kernel_update_group(sim_pe(1), 1);
	reload(1);
	sim_run(10);
	assert_int_equal(sim_status(1, 2)->settings.hold, MCLAG_HOLD_NONE);
	assert_non_null(sim_record(2, 2, 1));
}

/* By a reload, and by a restart that leaves the old records to be found. */
static void removed_groups_leave_no_memory(void **state)
{
	chain_with(3, 3);
	boot();
	sim_member(1, 3, false);
	sim_run(100);
	for (u32 id = 1; id <= 3; id++) {
		sim_pe(id)->config.n_groups = 1;
		if (id == 2)
			restart(id);
		else
			reload(id);
		sim_run(1000);
	}
	sim_run(20000);
	for (u32 id = 1; id <= 3; id++)
		assert_int_equal(sim_pe(id)->d->n_groups, 1);
}

static void congestion_delays_state_but_not_the_relay(void **state)
{
	chain(2);
	boot();
	sim.wires[0].congested = true;
	isolate(1, 1);
	sim_run(100);
	assert_state(2, SERVING);
	assert_int_equal(sim_record(2, 1, 1)->in_service, 1);
	sim.wires[0].congested = false;
	wake_by(sim_pe(1), sim.now);
	sim_run(5);
	assert_false(sim_status(2, 1)->settings.reach[0]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scenario(split_leaves_one_side),
		scenario(loser_waits_for_its_end_of_the_icl),
		scenario(stall_does_not_end_a_split),
		scenario(stall_does_not_miss_liveness),
		scenario(slow_adverts_are_no_silence),
		scenario(side_with_members_wins_and_stays),
		scenario(loser_takes_over_when_the_winner_dies),
		scenario(split_is_learned_through_a_neighbour),
		scenario(split_without_backup_is_degraded),
		scenario(power_loss_and_return_never_hold_the_survivor),
		scenario(split_needs_no_helper),
		scenario(one_way_backup_leaves_one_side),
		scenario(drain_yields_unless_forced),
		scenario(uplinks_hold_all_but_the_last),
		scenario(split_prefers_uplinks),
		scenario(router_waits_unless_it_is_needed),
		scenario(booting_pe_displaces_nobody),
		scenario(boot_waits_for_macs_or_the_timeout),
		scenario(boot_outlasts_the_timeout_beside_a_mute_peer),
		scenario(restarts_and_key_changes_change_nothing),
		scenario(standby_serves_its_own_hosts),
		scenario(drain_makes_before_it_breaks),
		scenario(drain_warns_its_peers),
		scenario(ring_turns_round_and_stays),
		scenario(nodes_show_their_presence),
		scenario(adopted_loop_is_broken),
		scenario(mismatched_bond_is_held_until_fixed),
		scenario(vlan_holds_only_who_lacks_one_in_use),
		scenario(long_vlan_lists_show_their_difference),
		scenario(miscabled_newcomer_yields),
		scenario(harmless_differences_are_only_reported),
		scenario(encap_mismatch_falls_back_to_mark),
		scenario(unusable_bridge_holds_everything),
		scenario(duplicate_id_is_found_without_a_storm),
		scenario(fallback_has_one_leg),
		scenario(fallback_has_one_leg_when_booting_split),
		scenario(reload_touches_only_what_changed),
		scenario(removed_groups_leave_no_memory),
		scenario(congestion_delays_state_but_not_the_relay),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
