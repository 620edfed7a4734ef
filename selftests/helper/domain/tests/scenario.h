/* SPDX-License-Identifier: GPL-2.0 */
/* The vocabulary of the scenario tests. Unless one is named, the group is 1. */
#ifndef MCLAG_SCENARIO_H
#define MCLAG_SCENARIO_H

#include <setjmp.h>

#include "domain/tests/sim.h"

#include <cmocka.h>

#define scenario(test)		cmocka_unit_test_teardown(test, end_scenario)
#define assert_state(id, state)	assert_int_equal(sim_info(id, 1).relay_state, RELAY_##state)
#define assert_hold(id, why)	assert_int_equal(sim_pe(id)->groups->hold, MCLAG_HOLD_##why)

static inline int end_scenario(void **state)
{
	sim_end();
	return 0;
}

static inline void chain_with(int n_pes, int n_groups)
{
	sim_init(n_pes, n_groups, 1);
	for (int id = 1; id < n_pes; id++)
		sim_cable(id, id + 1);
}

static inline void chain(int n_pes)
{
	chain_with(n_pes, 1);
}

static inline void ring(int n_pes)
{
	chain(n_pes);
	sim_cable(n_pes, 1);
}

static inline struct group_config *group_config(u32 id)
{
	return &sim_pe(id)->config.groups[0];
}

static inline void forget_capture(void)
{
	sim.n_captured = 0;
}

static inline void boot(void)
{
	for (int id = 1; id <= sim.n_pes; id++)
		sim_start(id);
	sim_run(3000);
	forget_capture();
}

static inline void reload(u32 id)
{
	domain_configure(sim_pe(id)->d, &sim_pe(id)->config);
	wake_by(sim_pe(id), sim.now);
}

static inline void restart(u32 id)
{
	sim_kill(id);
	sim_start(id);
}

static inline void isolate(u32 first, u32 last)
{
	for (u32 id = first; id <= last; id++)
		sim_member(id, 1, false);
}

static inline u32 delivered_by(u32 entering_at)
{
	return deliverer((int)entering_at - 1, 0);
}

/* For sim.after_step. */
static inline void check_lossless(void)
{
	for (int id = 1; id <= sim.n_pes; id++)
		if (sim_pe(id)->powered && !delivered_by(id))
			fail_msg("at %lu ms, a frame entering at PE %d is lost", sim.now, id);
}

static inline bool is_ready(u32 id)
{
	char why[TEXT_SIZE];

	return domain_ready(sim_pe(id)->d, why);
}

static inline void inject(u32 from, u32 to, struct relay_msg m)
{
	u8 data[RELAY_MSG_MAX];
	struct writer w = WRITER(data);

	relay_msg_put(&w, &m);
	assert_true(domain_receive(sim_pe(to)->d, from, MSG_RELAY, READER(data, w.len), sim.now));
	wake_by(sim_pe(to), sim.now);
	sim_run(20);
}

/* The last captured message of this kind, or nullptr. */
static inline const struct sim_packet *last_sent(u32 from, u32 to, u8 type, u32 origin)
{
	for (int i = sim.n_captured; i--;) {
		const struct sim_packet *p = &sim.capture[i];

		if (p->from == from && p->to == to && p->msg.type == type &&
		    p->msg.origin == origin)
			return p;
	}
	return nullptr;
}

static inline struct sim_packet sent(u32 from, u32 to, u8 type, u32 origin)
{
	const struct sim_packet *p = last_sent(from, to, type, origin);

	assert_non_null(p);
	return p ? *p : (struct sim_packet){};
}

static inline int count_sent(u32 from, u8 type)
{
	int count = 0;

	for (int i = 0; i < sim.n_captured; i++)
		count += sim.capture[i].from == from && sim.capture[i].msg.type == type;
	return count;
}

#endif
