// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded random schedules of failures over random domains. SEED=n replays one,
 * with a log; SCHEDULES=n runs more or fewer.
 */
#include <setjmp.h>

#include "domain/tests/sim.h"

#include <cmocka.h>

constexpr int SCHEDULES = 10000;
constexpr int HEARTBEAT_MS = 250;
constexpr int QUIET_MS = 14000;
constexpr int FORGET_MS = 20000;

/* What kind of domain a schedule has. */
static struct {
	bool backup;
	bool plain;
	bool in_range;			/* every PE is within the hop limit of every other */
	u32 hop_limit;
} shape;

static u32 random_pe(void)
{
	return 1 + sim_random(sim.n_pes);
}

static u32 random_neighbour(u32 id)
{
	return sim_pe(id)->icls[sim_random(sim_pe(id)->n_icls)].peer->config.id;
}

static bool are_adjacent(u32 a, u32 b)
{
	return peer_config(sim_pe(a), b)->icl[0];
}

/* A chain or a ring in random order of ids, now and then with a chord. */
static void cable_up(void)
{
	u32 order[MAX_PES] = {}, a = random_pe(), b = random_pe();
	int n = sim.n_pes;

	for (int i = 0; i < n; i++) {
		u32 j = sim_random(i + 1);

		order[i] = order[j];
		order[j] = i + 1;
	}
	for (int i = 1; i < n; i++)
		sim_cable(order[i - 1], order[i]);
	if (n > 2 && sim_random(2))
		sim_cable(order[n - 1], order[0]);
	if (!sim_random(4) && a != b && !are_adjacent(a, b))
		sim_cable(a, b);
}

static void build(u64 seed)
{
	int n_pes = 2 + (int)(seed % 20 ? seed % 19 % 4 : seed / 20 % 15);
	bool standbys;

	sim_init(n_pes, seed % 7 ? 1 : 2, seed);
	cable_up();
	sim.max_delay = sim_random(3) ? 3 : 40;
	shape.hop_limit = sim_random(4) ? 8 : 1 + sim_random(MCLAG_MAX_HOPS);
	shape.in_range = shape.hop_limit >= (u32)n_pes - 1;
	shape.backup = sim_random(3);
	shape.plain = n_pes == 2 && sim_random(2);
	sim.ce_speaks_lacp = !shape.in_range || sim_random(8);
	standbys = sim_random(2);
	if (shape.backup)
		sim_backup_mesh();
	for (struct sim_pe *pe = sim.pes; pe < sim.pes + n_pes; pe++) {
		pe->config.heartbeat = HEARTBEAT_MS;
		pe->config.hop_limit = shape.hop_limit;
		pe->config.priority = sim_random(2);
		pe->config.relay_damp_max = 2000;
		pe->config.peers[0].encap = shape.plain ? MCLAG_ENCAP_NONE : MCLAG_ENCAP_MARK;
		for (int g = 0; g < sim.n_groups; g++) {
			pe->config.groups[g].standby = standbys && !sim_random(3);
			pe->config.groups[g].lacp_fallback = true;
		}
	}
}

static void set_bond(u32 id, u32 group, u32 mtu, u16 partner_key)
{
	struct sim_group *g = &sim_pe(id)->groups[group - 1];

	g->bond.mtu = mtu;
	g->bond.partner_key = partner_key;
	sim_member(id, group, g->member_up);
}

static void disturb(void)
{
	u32 id = random_pe(), peer = random_neighbour(id), group = 1 + sim_random(sim.n_groups);
	struct sim_pe *pe = sim_pe(id);
	bool on = sim_random(3);
	u32 kind = sim_random(15);

	log_event("disturbance %u: PE %u, peer %u, group %u, %d", kind, id, peer, group, on);
	switch (kind) {
	case 0 ... 1:
		sim_cut(id, peer, on);
		break;
	case 2:
		sim_power_off(id);
		break;
	case 3:
		sim_kill(id);
		break;
	case 4 ... 5:
		if (on)
			sim_kill(id);
		/* The clock may have been set back. */
		sim_start_as(id, sim_random(4) ? sim.now : sim_random(1000));
		break;
	case 6:
		sim_freeze(id, on);
		break;
	case 7:
		if (pe->d && on)
			sim_drain(id, sim_random(2));
		else if (pe->d)
			sim_undrain(id);
		break;
	case 8:
		sim_refuse_sessions(id, peer, on);
		break;
	case 9:
		if (shape.in_range && sim.ce_speaks_lacp)
			set_bond(id, group, 1500 + sim_random(2), sim_random(2));
		break;
	case 10:
		sim_freeze_icl(id, peer, on);
		break;
	default:
		sim_member(id, group, !on);
	}
}

static void revive_helpers(bool power_on)
{
	log_event("helpers revive");
	for (int id = 1; id <= sim.n_pes; id++) {
		struct sim_pe *pe = sim_pe(id);

		if (pe->powered || power_on)
			sim_start(id);
		sim_freeze(id, false);
		for (int i = 0; i < pe->n_icls; i++)
			sim_refuse_sessions(id, pe->icls[i].peer->config.id, false);
	}
}

static void heal(void)
{
	revive_helpers(true);
	sim.ce_speaks_lacp = true;
	for (int id = 1; id <= sim.n_pes; id++) {
		for (int i = 0; i < sim_pe(id)->n_icls; i++) {
			sim_cut(id, sim_pe(id)->icls[i].peer->config.id, false);
			sim_freeze_icl(id, sim_pe(id)->icls[i].peer->config.id, false);
		}
		for (int group = 1; group <= sim.n_groups; group++) {
			set_bond(id, group, 1500, 0);
			sim_member(id, group, true);
		}
		sim_undrain(id);
	}
}

static u32 pes_where(bool (*test)(const struct sim_pe *pe, int g), int g)
{
	u32 set = 0;

	for (int p = 0; p < sim.n_pes; p++)
		set |= sim.pes[p].powered && test(&sim.pes[p], g) ? BIT(p) : 0;
	return set;
}

static bool is_usable(const struct sim_pe *pe, int g)
{
	return pe->groups[g].member_up && !group_find(pe->d, g + 1)->drain.on;
}

static bool is_forced_out(const struct sim_pe *pe, int g)
{
	return group_find(pe->d, g + 1)->drain.forced;
}

static bool is_serving(const struct sim_pe *pe, int g)
{
	return pe->groups[g].status.in_service;
}

static bool is_primary(const struct sim_pe *pe, int g)
{
	return !pe->config.groups[g].standby;
}

static void check_floods(int p, int g)
{
	const struct group_status *ours = &sim.pes[p].groups[g].status;
	const struct group_status *theirs = &sim.pes[!p].groups[g].status;
	bool moved = shape.plain && icl_works(sim.pes[p].icls) && !ours->in_service;

	sim_check(ours->settings.yield_floods == moved && theirs->settings.pass_floods == moved,
		  "the floods of PE %d are not delivered exactly once", p + 1);
}

static void check_group(int p, int g)
{
	u32 side = spread(p, icl_works, MAX_PES), near = spread(p, icl_works, shape.hop_limit);
	u32 usable = pes_where(is_usable, g), serving = pes_where(is_serving, g);
	struct group_info info = sim_info(p + 1, g + 1);
	bool held_out = shape.backup && (serving & ~side);

	sim_check(!(serving & pes_where(is_forced_out, g)), "a PE forwards against a forced drain");
	sim_check(!(serving & side & ~usable) || !(serving & side & usable),
		  "a drained PE forwards beside another");
	sim_check(!held_out || !(serving & side), "two sides forward group %d", g + 1);
	sim_check(sim.ce_speaks_lacp || __builtin_popcount(serving & side) <= 1,
		  "two PEs use the LACP fallback");
	if (sim.n_pes == 2)
		check_floods(p, g);
	if (held_out || !(usable & near))
		return;
	sim_check(deliverer(p, g), "PE %d has no path for group %d", p + 1, g + 1);
	if (info.relay_state == RELAY_REQUESTING)
		sim_check(info.serving, "PE %d is not served for group %d", p + 1, g + 1);
}

static void check_quiet(void)
{
	for (int p = 0; p < sim.n_pes; p++) {
		if (!sim.pes[p].powered)
			continue;
		sim_check(spread(p, icl_forwards, MAX_PES) == spread(p, icl_works, MAX_PES),
			  "the tree does not span the side of PE %d", p + 1);
		for (int g = 0; g < sim.n_groups; g++)
			check_group(p, g);
	}
}

static void check_nothing_left(int p)
{
	const struct domain *d = sim.pes[p].d;
	u32 near = spread(p, icl_works, shape.hop_limit);
	char why[TEXT_SIZE];

	sim_check(domain_ready(d, why), "PE %d is not ready: %s", p + 1, why);
	sim_check(!view_is_split(&d->view) && d->view.decided, "PE %d has not settled", p + 1);
	for (int l = 0; l < MAX_ICLS; l++)
		sim_check(!d->peers[l].relay_groups, "PE %d still sends Liveness", p + 1);
	for (int g = 0; g < sim.n_groups; g++) {
		const struct group *group = must(group_find(d, g + 1));

		sim_check(group->relay_state == RELAY_OPERATIONAL && SLIST_EMPTY(&group->relays),
			  "PE %d has relay state left", p + 1);
		sim_check(!group->status.settings.lacp_fallback, "PE %d keeps the fallback", p + 1);
		if (near & pes_where(is_primary, g))
			sim_check(is_serving(&sim.pes[p], g) == is_primary(&sim.pes[p], g),
				  "PE %d is not back in its role", p + 1);
	}
}

static void play(u64 seed)
{
	build(seed);
	revive_helpers(true);
	sim_run(sim_random(4) ? 4000 : sim_random(2000));
	for (u32 left = 1 + sim_random(6 + sim.n_pes); left; left--) {
		disturb();
		sim_run(sim_random(sim_random(2) ? 30 : 2500));
	}
	revive_helpers(false);
	sim_run(QUIET_MS);
	check_quiet();

	heal();
	sim_run(FORGET_MS);
	check_quiet();
	for (int p = 0; p < sim.n_pes; p++)
		check_nothing_left(p);
	sim_end();
}

static void random_schedules(void **state)
{
	const char *seed = getenv("SEED"), *count = getenv("SCHEDULES");
	u64 last = count ? strtoull(count, nullptr, 0) : SCHEDULES;

	if (seed)
		return play(strtoull(seed, nullptr, 0));
	for (u64 i = 1; i <= last; i++)
		play(i);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(random_schedules) };

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
