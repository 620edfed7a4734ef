// SPDX-License-Identifier: GPL-2.0
/*
 * Every sequence of up to three events, and longer ones at random, judged by oracle.h.
 * A failure prints EVENTS="...", which replays it with a log. SHARE=n plays every n-th
 * sequence of the ring, and SCHEDULES=n that many at random.
 */
#include "ctl/ctl.h"
#include "domain/tests/oracle.h"
#include "domain/tests/scenario.h"

constexpr int RECOVERY_MS = 1000;
constexpr int LONGEST = 12;

static const struct shape {
	int n_pes, n_groups;
	bool ring;
} shapes[] = { { 2, 2 }, { 3, 1 }, { 4, 1, true } };

static struct world world;
static char history[256];

static u64 setting(const char *name, u64 otherwise)
{
	const char *text = getenv(name);

	return text ? strtoull(text, nullptr, 0) : otherwise;
}

static void describe_group(struct json_object *group, struct sim_pe *pe, int g)
{
	struct json_object *member = json_append(json_set_array(group, "members"));
	struct json_object *path = json_append(json_set_array(group, "icls"));
	const struct sim_group *state = &pe->groups[g];
	struct mclag_view view;
	const struct sim_icl *icl = view_group(pe, g, nullptr, &view);

	json_set_str(group, "icl_state", state_names[state->fsm.state]);
	json_set_str(group, "hold", hold_names[state->hold]);
	json_set_str(group, "hold_asked", hold_names[state->status.settings.hold]);
	json_set_bool(group, "last_leg", state->ruling.flags & MCLAG_STANDING_LAST_LEG);
	json_set_bool(group, "no_peer_serves", state->ruling.flags & MCLAG_STANDING_NO_PEER_SERVES);
	json_set_str(member, "state", !state->member_up ? "no-carrier" : state->hold ? "held" :
				      view.working ? "usable" : "not-collecting");
	if (!icl)
		return;
	json_set_bool(path, "selected", true);
	json_set_bool(path, "up", icl->status.alive);
	json_set_bool(path, "reach", state->status.settings.reach[icl - pe->icls]);
	json_set_bool(path, "dead_end", state->heard_dead_ends & BIT(icl - pe->icls));
}

static void describe_helper(struct json_object *overview, const struct sim_pe *pe)
{
	struct json_object *pes = json_set_array(overview, "pes");
	struct json_object *peers = json_set_array(overview, "peers");
	const struct domain *d = pe->d;
	char why[TEXT_SIZE];

	json_set_bool(overview, "daemon", true);
	json_set_bool(overview, "no_backup", !mclag_is_guarded(&pe->topology));
	domain_ready(d, why);
	json_set_str(overview, "waiting_for", why);
	for_each_peer(peer, d)
		json_set_uint(json_append(peers), "id", peer->config.id);
	for_each_bit(slot, d->in_domain) {
		struct json_object *other = json_append(pes);

		json_set_uint(other, "id", d->pes[slot].node.id);
		json_set_bool(other, "drained", d->pes[slot].drained);
		json_set_str(other, "presence", d->topo.reachable & BIT(slot) ? "" : "unreachable");
	}
}

/* mclagctl's own judgement, of the facts that it would gather. */
static enum health status_of(struct sim_pe *pe)
{
	struct json_object *overview = json_object_new_object(), *list;
	struct json_object *node = json_append(json_set_array(overview, "instances"));
	enum health health;

	json_set_uint(node, "id", pe->config.id);
	json_set_bool(node, "decided", pe->view.decided);
	list = json_set_array(node, "pes");
	for_each_sighting(seen, &pe->view) {
		struct json_object *other = json_append(list);

		json_set_uint(other, "id", seen->id);
		json_set_str(other, "presence", presence_names[seen->presence]);
	}
	if (pe->d && !pe->frozen)
		describe_helper(overview, pe);
	list = json_set_array(overview, "groups");
	for (int g = 0; g < sim.n_groups; g++)
		describe_group(json_append(list), pe, g);
	overview_judge(overview);
	log_event("PE %u says %s %s", pe->config.id, json_str(overview, "health"),
		  json_str(overview, "why"));
	health = health_of(overview);
	json_object_put(overview);
	return health;
}

/* A CE sends on every leg that is in service. */
static struct observation observe(void)
{
	struct observation seen = {};

	for_each_bit(p, powered(&world)) {
		seen.hosts[p] = spread(p, icl_forwards, MAX_PES);
		seen.status[p] = (int)status_of(&sim.pes[p]);
		for (int g = 0; g < sim.n_groups; g++) {
			bool talks = deliverer(p, g);

			for (int leg = 0; leg < sim.n_pes; leg++)
				talks &= !sim.pes[leg].groups[g].status.in_service ||
					 seen.hosts[p] & BIT(leg);
			seen.ces[g] |= talks ? BIT(p) : 0;
		}
	}
	return seen;
}

static void expect(const char *wrong)
{
	sim_check(!wrong, "%s; EVENTS=\"%s\"", wrong ?: "", history);
}

static void follow_backup(void)
{
	u32 lost = pes_with(&world, FAULT_BACKUP);

	for (int p = 0; p < sim.n_pes; p++)
		sim.pes[p].backup_lost = lost & BIT(p) ? ~0U : lost;
	paths_changed();
}

/* Returns how long it may take to be noticed. */
static u32 act(int event)
{
	const struct fault *f = &world.faults[event];
	bool on = !is_broken(&world, event), refused;
	u32 id = f->a + 1;

	log_event("%s %u %d %s", fault_names[f->kind], id, f->b + 1, on ? "fails" : "is repaired");
	if (f->kind == FAULT_DRAIN && on) {
		refused = sim_drain(id, false);
		expect(sim.max_delay ? nullptr : oracle_judge_drain(&world, f->a, refused));
		if (refused)
			return 0;
	}
	happen(&world, event);
	switch (f->kind) {
	case FAULT_LEG:
		sim_member(id, f->b + 1, !on);
		return 0;
	case FAULT_ICL:
		sim_cut(id, f->b + 1, on);
		break;
	case FAULT_FREEZE:
		sim_freeze_icl(id, f->b + 1, on);
		break;
	case FAULT_BACKUP:
		follow_backup();
		break;
	case FAULT_DEATH:
		(on ? sim_kill : sim_start)(id);
		if (sim_pe(id)->groups->hold == MCLAG_HOLD_BOOT && !on)
			return sim_pe(id)->config.boot_timeout;
		break;
	case FAULT_STALL:
		sim_freeze(id, on);
		return on ? LEASE_MS : 0;
	case FAULT_POWER:
		(on ? sim_power_off : sim_start)(id);
		/* A PE that finds nobody has not booted until then. */
		return on ? 5 * sim_pe(id)->config.heartbeat : sim_pe(id)->config.boot_timeout;
	case FAULT_DRAIN:
		if (!on)
			sim_undrain(id);
		return 0;
	default:
		sim_pe(id)->groups->bond.mtu = on ? 1400 : 1500;
		kernel_update_group(sim_pe(id), 0);
		return 0;
	}
	return 5 * sim_pe(id)->config.heartbeat;
}

/* Frames flow within a second. A status may be degraded while a hold timer runs. */
static void judge(u32 noticed_in)
{
	struct observation seen;
	const char *wrong;

	sim_run(noticed_in + RECOVERY_MS);
	seen = observe();
	wrong = oracle_judge(&world, &seen);
	if (wrong && !strncmp(wrong, "all works", strlen("all works"))) {
		sim_run(2ULL * ICL_HOLD_MS);
		seen = observe();
		wrong = oracle_judge(&world, &seen);
	}
	expect(wrong);
}

static bool is_possible(const struct shape *shape, const int *events, int count)
{
	struct world w = world_new(shape->n_pes, shape->n_groups, shape->ring);

	for (int i = 0; i < count; happen(&w, events[i++]))
		if (!can_happen(&w, events[i]))
			return false;
	return true;
}

/* With a @seed, the events race each other and only the last is judged. */
static void play(const struct shape *shape, u64 seed, const int *events, int count)
{
	int len = snprintf(history, sizeof(history), "%td %lu", shape - shapes, seed);
	u64 noticed_at = 0;

	world = world_new(shape->n_pes, shape->n_groups, shape->ring);
	chain_with(shape->n_pes, shape->n_groups);
	sim.verbose = getenv("EVENTS");
	sim.random += seed;
	sim.max_delay = seed ? 3 : 0;
	if (shape->ring)
		sim_cable(shape->n_pes, 1);
	sim_backup_mesh();
	boot();
	for (int i = 0; i < count; i++) {
		u64 pause = sim_random(sim_random(2) ? 30 : 2500), noticed_in;

		len += snprintf(history + len, sizeof(history) - len, " %d", events[i]);
		noticed_in = can_happen(&world, events[i]) ? act(events[i]) : 0;
		noticed_at = MAX(noticed_at, sim.now + noticed_in);
		if (i == count - 1)
			judge(noticed_at - sim.now);
		else
			sim_run(seed ? pause : noticed_in + RECOVERY_MS);
	}
	sim_end();
}

static void enumerate(const struct shape *shape, u64 share)
{
	int n = world_new(shape->n_pes, shape->n_groups, shape->ring).n_faults;
	u64 possible = 0, played = 0;

	assert(share);
	for (int count = 1, all = n; count <= 3; count++, all *= n) {
		for (int i = 0; i < all; i++) {
			const int events[] = { i % n, i / n % n, i / n / n };

			if (!is_possible(shape, events, count) ||
			    (possible++ % share && count == 3))
				continue;
			play(shape, 0, events, count);
			played++;
		}
	}
	printf("# %lu of %lu sequences\n", played, possible);
}

static void pair_with_two_groups(void **state)
{
	enumerate(&shapes[0], 1);
}

static void chain_of_three(void **state)
{
	enumerate(&shapes[1], 1);
}

static void ring_of_four(void **state)
{
	enumerate(&shapes[2], setting("SHARE", 1));
}

static void longer_at_random(void **state)
{
	for (u64 seed = setting("SCHEDULES", 5000); seed; seed--) {
		const struct shape *shape = &shapes[seed % ARRAY_SIZE(shapes)];
		int n = world_new(shape->n_pes, shape->n_groups, shape->ring).n_faults;
		int events[LONGEST], count;

		sim.random = seed * 0x9e3779b97f4a7c15ULL;
		count = 4 + (int)sim_random(LONGEST - 3);
		for (int i = 0; i < count; i++)
			events[i] = i && !sim_random(3) ? events[sim_random(i)] :
							  (int)sim_random(n);
		play(shape, seed, events, count);
	}
}

static void replay(char *text)
{
	u64 shape = strtoull(text, &text, 10), seed = strtoull(text, &text, 10);
	int events[LONGEST], count = 0;

	while (*text && count < LONGEST)
		events[count++] = (int)strtol(text, &text, 10);
	play(&shapes[shape % ARRAY_SIZE(shapes)], seed, events, count);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pair_with_two_groups),
		cmocka_unit_test(chain_of_three),
		cmocka_unit_test(ring_of_four),
		cmocka_unit_test(longer_at_random),
	};
	char *events = getenv("EVENTS");

	if (events) {
		replay(events);
		return 0;
	}
	cmocka_set_test_filter(argv[1]);
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
