/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for the module's devices and timers. Its decisions are the module's own code. */
#ifndef MCLAG_SIM_KERNEL_H
#define MCLAG_SIM_KERNEL_H

#include "domain/tests/sim_core.h"

static inline void sense_far_end(struct sim_icl *icl, u32 beats)
{
	schedule(sim.now + sim_random(beats * icl->peer->config.heartbeat + 1), EV_SENSE, icl->peer,
		 (int)(icl->far - icl->peer->icls));
}

static inline void beat(struct sim_pe *pe)
{
	for (int i = 0; i < pe->n_icls; i++)
		sense_far_end(&pe->icls[i], 1);
}

static inline bool member_serves(struct sim_pe *pe, int g)
{
	struct sim_group *group = &pe->groups[g];

	if (!group->member_up || group->hold != MCLAG_HOLD_NONE) {
		group->in_service_at = NEVER;
		return false;
	}
	if (!sim.ce_speaks_lacp) {
		group->in_service_at = NEVER;
		return group->status.settings.lacp_fallback;
	}
	if (group->in_service_at == NEVER) {
		group->in_service_at = sim.now + LACP_DELAY_MS;
		schedule(group->in_service_at, EV_MEMBER, pe, g);
	}
	return sim.now >= group->in_service_at;
}

static inline bool icl_works(const struct sim_icl *icl)
{
	return !icl->wire->cut && !icl->frozen && !icl->far->frozen && icl->status.exists &&
	       icl->far->status.exists;
}

static inline enum mclag_grade grade_of(const struct sim_pe *pe, int g, const struct sim_icl *icl,
					bool reach)
{
	return mclag_grade_path(&(struct mclag_path_view){
		.takes_marks = icl->status.alive || icl_works(icl),
		.alive = icl->status.alive,
		.dead_end = pe->groups[g].heard_dead_ends & BIT(icl - pe->icls),
		.reach = reach,
		.no_peer_serves = pe->groups[g].ruling.flags & MCLAG_STANDING_NO_PEER_SERVES,
	});
}

/* Returns the ICL that @view grades. */
static inline struct sim_icl *view_group(struct sim_pe *pe, int g, const struct sim_icl *came_in,
					 struct mclag_view *view)
{
	const struct group_status *status = &pe->groups[g].status;
	const struct group_config *config = &pe->config.groups[g];
	struct sim_icl *best = nullptr;

	*view = (struct mclag_view){ .working = status->in_service, .min_links = 1 };
	for (u32 i = 0; i < config->n_paths; i++) {
		struct sim_icl *icl = icl_to(pe, config->path[i]);
		enum mclag_grade grade = grade_of(pe, g, icl, status->settings.reach[i]);

		if (icl != came_in && grade > view->icl) {
			view->icl = grade;
			best = icl;
		}
	}
	return best;
}

/* A change reaches the module at the far end a moment later. */
static inline void exchange_dead_ends(struct sim_pe *pe, int g)
{
	struct sim_group *group = &pe->groups[g];
	struct mclag_view onward;

	group->heard_dead_ends = 0;
	for (int i = 0; i < pe->n_icls; i++) {
		const struct sim_icl *icl = &pe->icls[i];

		if (icl->peer->groups[g].told_dead_ends & BIT(icl->far - icl->peer->icls))
			group->heard_dead_ends |= icl_works(icl) ? BIT(i) : 0;
	}
	for (int i = 0; i < pe->n_icls; i++) {
		view_group(pe, g, &pe->icls[i], &onward);
		if (mclag_is_dead_end(onward.working, onward.icl) ==
		    (bool)(group->told_dead_ends & BIT(i)))
			continue;
		group->told_dead_ends ^= BIT(i);
		schedule(sim.now + 1, EV_MEMBER, pe->icls[i].peer, g);
	}
}

static inline void step_membership(struct sim_pe *pe, int g)
{
	struct sim_group *group = &pe->groups[g];
	struct mclag_view view;
	const struct sim_icl *selected = view_group(pe, g, nullptr, &view);

	while (mclag_fsm_step(&group->fsm, &view, MCLAG_CAUSE_CARRIER_LOST, ICL_HOLD_MS, sim.now))
		if (group->fsm.state == MCLAG_STATE_LEAVING)
			schedule(sim.now + ICL_HOLD_MS, EV_MEMBER, pe, g);
	group->status.icl_state = group->fsm.state;
	group->status.selected_peer = selected ? selected->peer->config.id : 0;
}

static inline void kernel_update_group(struct sim_pe *pe, int g)
{
	struct sim_group *group = &pe->groups[g];
	struct group_status *status = &group->status;
	bool serves;
	u8 leg;

	if (!status->exists)
		return;
	group->hold = mclag_hold_in_force(status->settings.hold, status->settings.firm,
					  group->ruling);
	status->standing = group->ruling.flags;
	status->waived = status->settings.hold && !group->hold;
	serves = member_serves(pe, g);
	pe->n_in_service += serves - status->in_service;
	status->in_service = serves;
	status->ready = serves || (group->member_up && sim.ce_speaks_lacp);
	status->no_partner = group->member_up && !sim.ce_speaks_lacp;
	leg = status->settings.hold | (status->ready ? MCLAG_LEG_READY : 0) |
	      (serves ? MCLAG_LEG_WORKS : 0);
	if (leg != group->leg)
		touch_node(pe);
	group->leg = leg;
	exchange_dead_ends(pe, g);
	step_membership(pe, g);
	status->bond = group->bond;
	if (!group->member_up || !sim.ce_speaks_lacp)
		memset(status->bond.partner_system, 0, ETH_ALEN);
	if (pe->beats_forwarding != !!pe->n_in_service)
		beat(pe);
	pe->beats_forwarding = pe->n_in_service;
	group->changed = true;
	wake_by(pe, sim.now + sim_random(sim.max_delay + 1));
}

static inline bool icl_is_open(const struct sim_icl *icl)
{
	return icl->status.exists && !icl->status.blocked && icl->far->status.exists &&
	       !icl->far->status.blocked;
}

static inline bool icl_forwards(const struct sim_icl *icl)
{
	return icl_works(icl) && icl_is_open(icl);
}

/* The PEs that @joins leads to from PE @start. */
static inline u32 spread(int start, bool (*joins)(const struct sim_icl *icl), u32 hops)
{
	u32 found = BIT(start);

	for (u32 front = found; front && hops; hops--) {
		u32 next = 0;

		while (front) {
			const struct sim_pe *pe = &sim.pes[set_pop(&front)];

			for (int i = 0; i < pe->n_icls; i++)
				next |= joins(&pe->icls[i]) ? BIT(pe->icls[i].peer - sim.pes) : 0;
		}
		front = next & ~found;
		found |= next;
	}
	return found;
}

/* A forest has as many links as PEs less trees. Cut links count: they can heal unseen. */
static inline void check_no_loop(void)
{
	int ends = 0, trees = 0;
	u32 seen = 0;

	for (int p = 0; p < sim.n_pes; p++) {
		for (int i = 0; i < sim.pes[p].n_icls; i++)
			ends += icl_is_open(&sim.pes[p].icls[i]);
		if (seen & BIT(p))
			continue;
		seen |= spread(p, icl_is_open, MAX_PES);
		trees++;
	}
	sim_check(sim.loop_given || ends / 2 == sim.n_pes - trees, "open ICLs form a loop");
}

/* The id of the PE that delivers a frame for group @g entering at PE @p, or 0. */
static inline u32 deliverer(int p, int g)
{
	struct sim_pe *pe = &sim.pes[p];
	struct sim_icl *icl = nullptr;

	for (u32 hops = 0;; hops++) {
		const struct sim_group *group = &pe->groups[g];
		struct mclag_view view;

		icl = view_group(pe, g, icl, &view);
		if (mclag_choose(&view, group->fsm.state, hops, MCLAG_CHOICE_NONE, 0) >= 0)
			return pe->config.id;
		if (!icl || !icl_works(icl) || hops >= group->status.settings.hop_limit)
			return 0;
		pe = icl->peer;
		icl = icl->far;
	}
}

#endif
