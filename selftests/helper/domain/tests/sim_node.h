/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stands in for the module's node.c and flood.c. An advert is sent when it changes or
 * a path does, and counts as repeated in between, so quiet time costs nothing.
 */
#ifndef MCLAG_SIM_NODE_H
#define MCLAG_SIM_NODE_H

#include <assert.h>

#include "domain/tests/sim_kernel.h"

static inline u32 pe_bit(const struct sim_pe *pe)
{
	return BIT(pe - sim.pes);
}

static inline bool backup_reaches(const struct sim_pe *from, const struct sim_pe *to)
{
	return from->powered && to->powered && from->backup_paths & ~from->backup_lost & pe_bit(to);
}

/* The other PEs that its adverts get to. */
static inline u32 audience(const struct sim_pe *origin)
{
	u32 found = pe_bit(origin);

	for (u32 todo = origin->powered ? found : 0; todo;) {
		const struct sim_pe *pe = &sim.pes[set_pop(&todo)];
		u32 next = 0;

		for (const struct sim_icl *icl = pe->icls; icl < pe->icls + pe->n_icls; icl++)
			next |= icl->status.alive && icl_works(icl) ? pe_bit(icl->peer) : 0;
		for_each_bit(p, pe->backup_paths & ~found)
			next |= backup_reaches(pe, &sim.pes[p]) ? BIT(p) : 0;
		todo |= next & ~found;
		found |= next;
	}
	return found & ~pe_bit(origin);
}

static inline void send_advert(struct sim_pe *pe)
{
	u32 to_all = audience(pe);

	for_each_bit(p, to_all) {
		struct sim_input *input = input_new(IN_MESSAGE, pe - sim.pes, nullptr,
						    sizeof(struct mclag_pe) + sim.n_groups);
		u64 *at = &sim.pes[p].advert_at[input->from];
		u64 arrives = sim.now + 1 + sim_random(sim.max_delay + 1);

		memcpy(input->data, &pe->topology.pes[MCLAG_SELF], sizeof(struct mclag_pe));
		for (int g = 0; g < sim.n_groups; g++)
			input->data[sizeof(struct mclag_pe) + g] = pe->groups[g].legs[MCLAG_SELF];
		*at = MAX(*at, arrives);
		schedule_input(*at, EV_ADVERT, &sim.pes[p], input);
	}
}

static inline void lapse(struct sim_pe *pe, const struct sim_pe *other, u64 *until)
{
	u32 interval = MAX(pe->config.heartbeat, other->config.heartbeat);

	if (*until != NEVER)
		return;
	*until = sim.now + (u64)MCLAG_ADVERT_LIFE * interval + sim_random(pe->config.heartbeat);
	schedule(*until, EV_RULES, pe, 0);
}

/* Starts the clocks of whatever is no longer repeated. */
static inline void age_contact(struct sim_pe *pe, int slot, u32 its_audience)
{
	struct sim_contact *contact = &pe->contacts[slot];
	u32 nonce = pe->topology.pes[slot].nonce;
	bool same_boot = contact->pe->topology.pes[MCLAG_SELF].nonce == nonce;

	if (!same_boot || !(its_audience & pe_bit(pe)))
		lapse(pe, contact->pe, &contact->heard_until);
	if (!same_boot || !backup_reaches(contact->pe, pe))
		lapse(pe, contact->pe, &contact->backup_until);
}

static inline void paths_changed(void)
{
	u32 audiences[MAX_PES];

	for (int p = 0; p < sim.n_pes; p++)
		audiences[p] = audience(&sim.pes[p]);
	for (struct sim_pe *pe = sim.pes; pe < sim.pes + sim.n_pes; pe++) {
		if (!pe->powered)
			continue;
		schedule(sim.now + sim_random(pe->config.heartbeat), EV_TICK, pe, 0);
		for_each_bit(slot, pe->topology.heard & ~BIT(MCLAG_SELF))
			age_contact(pe, slot, audiences[pe->contacts[slot].pe - sim.pes]);
	}
}

static inline int slot_for(struct sim_pe *pe, struct sim_pe *from, u32 nonce)
{
	struct mclag_topology *t = &pe->topology;
	int unused = __builtin_ctzl(~t->heard);

	for_each_bit(slot, t->heard)
		if (t->pes[slot].nonce == nonce)
			return slot;
	assert(unused >= 0 && unused < MCLAG_SLOTS);
	t->heard |= BIT(unused);
	pe->contacts[unused] = (struct sim_contact){ .pe = from, .deaf_at = NEVER };
	return unused;
}

static inline void take_advert(struct sim_pe *pe, const struct sim_input *input)
{
	struct sim_pe *from = &sim.pes[input->from];
	struct sim_contact *contact;
	struct mclag_pe said;
	int slot;

	if (!pe->powered)
		return;
	memcpy(&said, input->data, sizeof(said));
	slot = slot_for(pe, from, said.nonce);
	pe->topology.pes[slot] = said;
	for (int g = 0; g < sim.n_groups; g++)
		pe->groups[g].legs[slot] = input->data[sizeof(said) + g];

	contact = &pe->contacts[slot];
	contact->heard_until = NEVER;
	if (backup_reaches(from, pe))
		contact->backup_until = NEVER;
	if (mclag_pe_heard_index(&said, pe->config.id) >= 0)
		contact->deaf_at = NEVER;
	else
		lapse(pe, from, &contact->deaf_at);
	age_contact(pe, slot, audience(from));
	touch_node(pe);
}

static inline void read_links(struct sim_pe *pe, struct mclag_pe_link *links)
{
	struct mclag_topology *t = &pe->topology;

	for (int i = 0; i < pe->n_icls; i++)
		links[i] = (struct mclag_pe_link){
			.id = pe->icls[i].peer->config.id,
			.nonce = pe->icls[i].far_nonce,
			.alive = pe->icls[i].status.alive,
			.blocked = pe->icls[i].status.blocked,
		};
	t->by_backup = 0;
	t->deaf = 0;
	for_each_bit(slot, t->heard & ~BIT(MCLAG_SELF)) {
		const struct sim_contact *contact = &pe->contacts[slot];
		bool heard = sim.now < contact->heard_until;

		for (int i = 0; i < pe->n_icls; i++)
			heard |= links[i].nonce == t->pes[slot].nonce;
		t->heard &= heard ? ~0U : ~BIT(slot);
		t->by_backup |= heard && sim.now < contact->backup_until ? BIT(slot) : 0;
		t->deaf |= heard && sim.now >= contact->deaf_at ? BIT(slot) : 0;
	}
}

static inline void report_view(struct sim_pe *pe)
{
	const struct mclag_topology *t = &pe->topology;
	u32 missing[MAX_PES], count = mclag_missing_pes(t, missing);
	struct view *view = &pe->view;

	view->decided = t->decided;
	view->wins = t->ranking[0] == t->partition;
	view->tree_turns = t->tree_turns;
	view->n_pes = 0;
	for_each_bit(slot, t->heard & ~t->unsure & ~BIT(MCLAG_SELF))
		view->pes[view->n_pes++] = (struct sighting){
			t->pes[slot].id,
			t->partition & BIT(slot) ? MCLAG_PRESENCE_JOINED : MCLAG_PRESENCE_SPLIT,
			t->pes[slot].flags & MCLAG_PE_DAEMON_UP, t->by_backup & BIT(slot),
			t->pes[slot].flags & MCLAG_PE_DRAINED
		};
	while (count--)
		view->pes[view->n_pes++] = (struct sighting){ missing[count],
							      MCLAG_PRESENCE_MISSING };
	pe->view_changed = true;
	wake_by(pe, sim.now + sim_random(sim.max_delay + 1));
}

static inline void apply_rules(struct sim_pe *pe)
{
	struct mclag_topology *t = &pe->topology;
	struct mclag_pe *self = &t->pes[MCLAG_SELF], before = *self;
	struct mclag_pe_link links[MAX_ICLS] = {};
	bool changed = false;
	u32 holds = 0;

	if (!pe->powered)
		return;
	read_links(pe, links);
	mclag_topology_update(t, links);
	mclag_tree_update(t);
	for (int i = 0; i < pe->n_icls; i++) {
		pe->icls[i].changed |= links[i].blocked != self->links[i].blocked;
		pe->icls[i].status.blocked = self->links[i].blocked;
	}
	if (self->links_version != before.links_version)
		check_no_loop();

	self->flags = pe->daemon_up ? MCLAG_PE_DAEMON_UP : 0;
	self->flags |= pe->no_uplink ? MCLAG_PE_NO_UPLINK : 0;
	for (int g = 0; g < sim.n_groups; g++)
		holds |= BIT(pe->groups[g].status.settings.hold);
	self->flags |= mclag_pe_flags_of(holds);
	for (struct sim_group *group = pe->groups; group < pe->groups + sim.n_groups; group++) {
		u8 said = group->legs[MCLAG_SELF];

		mclag_tally(t, group->legs, group->leg, group->status.settings.firm);
		changed |= said != group->legs[MCLAG_SELF];
	}
	mclag_rank_partitions(t);
	for (int g = 0; g < sim.n_groups; g++) {
		struct sim_group *group = &pe->groups[g];
		struct mclag_ruling old = group->ruling;

		group->ruling = mclag_rule(t, group->legs, group->leg, old);
		if (group->ruling.flags == old.flags && group->ruling.waived == old.waived)
			continue;
		log_event("group %d: standing %#x, waived %#x", g + 1, group->ruling.flags,
			  group->ruling.waived);
		kernel_update_group(pe, g);
	}
	if (changed || memcmp(&before, self, sizeof(before)) != 0)
		send_advert(pe);
	report_view(pe);
}

static inline void configure_node(struct sim_pe *pe)
{
	struct mclag_pe *self = &pe->topology.pes[MCLAG_SELF];

	self->nonce = self->nonce ?: ++sim.nonces;
	self->id = pe->config.id;
	self->priority = pe->config.priority;
	self->links_version++;
	pe->topology.heard |= BIT(MCLAG_SELF);
	touch_node(pe);
	paths_changed();
}

static inline void kernel_sense(struct sim_pe *pe, struct sim_icl *icl)
{
	struct link_status *status = &icl->status;
	u32 nonce = icl->far_nonce;

	status->alive = icl_works(icl);
	status->blocked |= !status->alive && status->exists;
	icl->far_nonce = status->alive ? icl->peer->topology.pes[MCLAG_SELF].nonce : 0;
	if (status->alive) {
		status->peer_flags = MCLAG_BEAT_HEARS |
				     (icl->peer->daemon_up ? MCLAG_BEAT_DAEMON_UP : 0) |
				     (icl->peer->beats_forwarding ? MCLAG_BEAT_FORWARDING : 0);
		schedule(sim.now + sim_random(pe->config.heartbeat), EV_CONNECT, pe,
			 (int)(icl - pe->icls));
	}
	icl->changed = true;
	wake_by(pe, sim.now + sim_random(sim.max_delay + 1));
	if (icl->far_nonce == nonce)
		return;
	for (int g = 0; g < sim.n_groups; g++)
		kernel_update_group(pe, g);
	touch_node(pe);
	paths_changed();
}

static inline void kernel_lease_ends(struct sim_pe *pe)
{
	if (!pe->daemon_up || sim.now < pe->lease_until)
		return;
	pe->daemon_up = false;
	beat(pe);
	touch_node(pe);
}

#endif
