/* SPDX-License-Identifier: GPL-2.0 */
/* Real domains, one for each PE, joined by modelled kernels, sessions and backup paths. */
#ifndef MCLAG_SIM_H
#define MCLAG_SIM_H

#include "domain/tests/sim_node.h"

/* Sends to the far end of @icl. */
static inline struct sim_input *transmit(struct sim_icl *icl, enum input_type type,
					 const void *data, size_t len)
{
	struct sim_input *input = input_new(type, icl->far->peer->config.id, data, len);
	u64 at = sim.now + 1 + sim_random(sim.max_delay + 1);

	icl->far->busy_until = MAX(icl->far->busy_until, at);
	input->boot = icl->peer->boot;
	schedule_input(icl->far->busy_until, EV_INPUT, icl->peer, input);
	return input;
}

/* Over a dead ICL, neither end is told. */
static inline void end_session(struct sim_icl *icl)
{
	if (icl->wire->session && icl_works(icl)) {
		transmit(icl, IN_DOWN, nullptr, 0);
		transmit(icl->far, IN_DOWN, nullptr, 0);
	}
	icl->wire->session = false;
	sense_far_end(icl, 1);
}

static inline void try_connect(struct sim_pe *pe, struct sim_icl *icl)
{
	if (icl->wire->session || icl->wire->refuses_sessions || !icl_works(icl) || !pe->d ||
	    pe->frozen || !icl->peer->d || icl->peer->frozen)
		return;
	icl->wire->session = true;
	icl->ups_unseen++;
	icl->far->ups_unseen++;
	transmit(icl, IN_UP, nullptr, 0);
	transmit(icl->far, IN_UP, nullptr, 0);
}

/* What the domain calls, in place of iccp/ and daemon/. Its "struct iccp" is its PE. */

struct iccp_peer {
	struct sim_pe *pe;
	u32 id;
};

struct iccp_peer *iccp_peer_new(struct iccp *iccp, const struct peer_config *config)
{
	struct iccp_peer *peer = zalloc(sizeof(*peer));

	*peer = (struct iccp_peer){ (struct sim_pe *)iccp, config->id };
	return peer;
}

void iccp_peer_configure(struct iccp_peer *peer, const struct peer_config *config)
{
}

void iccp_peer_free(struct iccp_peer *peer)
{
	free(peer);
}

void iccp_send(struct iccp_peer *to, enum msg_kind kind, const void *msg, size_t len)
{
	struct sim_pe *pe = to->pe;
	u32 peer = to->id;
	struct sim_icl *icl = icl_to(pe, peer);
	struct sim_packet packet = { .at = sim.now, .from = pe->config.id, .to = peer };

	sim_check(len && len <= MSG_MAX, "a message of %zu octets", len);
	sim.state_messages += kind == MSG_STATE;
	if (kind == MSG_RELAY) {
		sim_check(relay_msg_get(READER(msg, len), &packet.msg), "a bad relay message");
		if (packet.msg.type != LIVENESS)
			log_event("to PE %u: type %u, group %u, origin %u, seq %u, status %u", peer,
				  packet.msg.type, packet.msg.group, packet.msg.origin,
				  packet.msg.seq, packet.msg.status);
		if (sim.n_captured < SIM_CAPTURE)
			sim.capture[sim.n_captured++] = packet;
	}
	if (icl->wire->session && !icl->ups_unseen)
		transmit(icl, IN_MESSAGE, msg, len)->kind = kind;
}

bool iccp_has_room(const struct iccp_peer *peer)
{
	return !icl_to(peer->pe, peer->id)->wire->congested;
}

void module_set_group(struct domain *d, struct group *g)
{
	const struct group_settings *settings = &g->status.settings;
	struct sim_pe *pe = (struct sim_pe *)d->iccp;
	u32 group = g->id;

	log_event("group %u: hold %u, reach %d %d, fallback %d", group, settings->hold,
		  settings->reach[0], settings->reach[1], settings->lacp_fallback);
	pe->settings_made++;
	if (settings->firm != pe->groups[group - 1].status.settings.firm)
		touch_node(pe);
	pe->groups[group - 1].status.settings = *settings;
	kernel_update_group(pe, (int)group - 1);
}

void module_set_icl(struct domain *d, struct peer *peer)
{
	struct sim_pe *pe = (struct sim_pe *)d->iccp;
	struct sim_icl *icl = icl_to(pe, peer->config.id);
	struct link_status *status = &icl->status;

	pe->settings_made++;
	status->encap = peer->status.encap;
	if (icl->small_mtu && status->encap == MCLAG_ENCAP_MARK) {
		status->encap = MCLAG_ENCAP_NONE;
		status->mark_refused = true;
	}
	icl->changed = true;
	wake_by(pe, sim.now);
}

void iccp_reset(struct iccp_peer *peer, const char *why)
{
	log_event("resets the session with PE %u: %s", peer->id, why);
	end_session(icl_to(peer->pe, peer->id));
}

static inline void feed_statuses(struct sim_pe *pe)
{
	for (int i = 0; i < pe->n_icls; i++) {
		if (pe->icls[i].changed)
			domain_link_status(pe->d, pe->icls[i].peer->config.id, &pe->icls[i].status);
		pe->icls[i].changed = false;
	}
	for (int g = 0; g < sim.n_groups; g++) {
		if (pe->groups[g].changed)
			domain_group_status(pe->d, g + 1, &pe->groups[g].status);
		pe->groups[g].changed = false;
	}
	if (pe->view_changed)
		domain_view(pe->d, &pe->view);
	pe->view_changed = false;
}

static inline void feed_input(struct sim_pe *pe, const struct sim_input *input)
{
	struct sim_icl *icl = icl_to(pe, input->from);

	if (input->type == IN_MESSAGE) {
		sim_check(domain_receive(pe->d, input->from, input->kind,
					 READER(input->data, input->len), sim.now),
			  "a message was refused");
	} else if (input->type == IN_MACS) {
		domain_macs_synced(pe->d, input->from);
	} else {
		icl->ups_unseen -= input->type == IN_UP;
		domain_session(pe->d, input->from, input->type == IN_UP);
		if (input->type == IN_UP && !sim.macs_stall)
			transmit(icl->far, IN_MACS, nullptr, 0);
	}
}

static inline void drain_inbox(struct sim_pe *pe)
{
	while (!STAILQ_EMPTY(&pe->inbox)) {
		struct sim_input *input = STAILQ_FIRST(&pe->inbox);

		STAILQ_REMOVE_HEAD(&pe->inbox, entry);
		if (pe->d)
			feed_input(pe, input);
		free(input);
	}
}

static inline void helper_turn(struct sim_pe *pe)
{
	u64 next;

	pe->wake_at = NEVER;
	if (!pe->d || pe->frozen)
		return;
	feed_statuses(pe);
	drain_inbox(pe);
	next = domain_run(pe->d, sim.now);
	sim_check(next > sim.now, "a deadline that has passed");
	wake_by(pe, next);
}

static inline void handle(const struct sim_event *event)
{
	struct sim_pe *pe = event->pe;

	switch (event->type) {
	case EV_WAKE:
		if (event->at == pe->wake_at)
			helper_turn(pe);
		break;
	case EV_INPUT:
		if (!pe->d || event->input->boot != pe->boot) {
			free(event->input);
			break;
		}
		STAILQ_INSERT_TAIL(&pe->inbox, event->input, entry);
		wake_by(pe, sim.now);
		break;
	case EV_ADVERT:
		take_advert(pe, event->input);
		free(event->input);
		break;
	case EV_TICK:
		send_advert(pe);
		break;
	case EV_RULES:
		apply_rules(pe);
		break;
	case EV_SENSE:
		kernel_sense(pe, &pe->icls[event->index]);
		break;
	case EV_MEMBER:
		kernel_update_group(pe, event->index);
		break;
	case EV_LEASE:
		kernel_lease_ends(pe);
		break;
	case EV_CONNECT:
		try_connect(pe, &pe->icls[event->index]);
		break;
	}
}

static inline void sim_run(u64 ms)
{
	u64 end = sim.now + ms;

	while (sim.n_events && sim.events[0].at <= end) {
		struct sim_event event = event_pop();

		sim.now = event.at;
		sim.running = event.pe;
		handle(&event);
		sim.running = nullptr;
		if (sim.after_step)
			sim.after_step();
	}
	sim.now = end;
}

/* What can happen to a domain. From here on, PEs and groups are named by their ids. */

static inline struct sim_pe *sim_pe(u32 id)
{
	size_t index = id - 1;

	assert(index < ARRAY_SIZE(sim.pes));
	return &sim.pes[index];
}

static inline void lease_lapses(struct sim_pe *pe)
{
	pe->lease_until = MIN(pe->lease_until, sim.now + LEASE_MS);
	schedule(pe->lease_until, EV_LEASE, pe, 0);
}

static inline void sim_freeze(u32 id, bool frozen)
{
	struct sim_pe *pe = sim_pe(id);

	if (!pe->d)
		return;
	pe->frozen = frozen;
	if (frozen)
		return lease_lapses(pe);
	pe->lease_until = NEVER;
	pe->daemon_up = true;
	touch_node(pe);
	beat(pe);
	wake_by(pe, sim.now);
}

static inline void sim_kill(u32 id)
{
	struct sim_pe *pe = sim_pe(id);

	domain_free(pe->d);
	pe->d = nullptr;
	pe->boot++;
	drain_inbox(pe);
	lease_lapses(pe);
	for (int i = 0; i < pe->n_icls; i++) {
		end_session(&pe->icls[i]);
		pe->icls[i].ups_unseen = 0;
	}
}

/* Starts the helper, which makes what the kernel lacks. */
static inline void sim_start_as(u32 id, u64 incarnation)
{
	struct sim_pe *pe = sim_pe(id);

	if (pe->d)
		return;
	pe->powered = true;
	pe->wake_at = NEVER;
	pe->d = domain_new((struct iccp *)pe, incarnation);
	domain_configure(pe->d, &pe->config);
	for (struct sim_icl *icl = pe->icls; icl < pe->icls + pe->n_icls; icl++) {
		const struct peer *peer = peer_find(pe->d, icl->peer->config.id);

		if (!icl->status.exists)
			icl->status = (struct link_status){
				.exists = true,
				.blocked = true,
				.encap = link_wanted_encap(pe->d, peer),
			};
		icl->changed = true;
		sense_far_end(icl->far, 2);
	}
	for (int g = 0; g < sim.n_groups; g++) {
		struct group_status *status = &pe->groups[g].status;

		if (!status->exists)
			status->settings = (struct group_settings){
				.hold = MCLAG_HOLD_BOOT,
				.hop_limit = pe->config.hop_limit,
				.reach = { true, true, true, true },
			};
		status->exists = true;
		kernel_update_group(pe, g);
	}
	configure_node(pe);
	sim_freeze(id, false);
	check_no_loop();
}

static inline void sim_start(u32 id)
{
	sim_start_as(id, sim.now);
}

static inline void sim_power_off(u32 id)
{
	struct sim_pe *pe = sim_pe(id);

	for (int i = 0; i < pe->n_icls; i++) {
		pe->icls[i].status = (struct link_status){};
		pe->icls[i].far_nonce = 0;
		sense_far_end(&pe->icls[i], 4);
	}
	for (struct sim_group *g = pe->groups; g < pe->groups + sim.n_groups; g++)
		*g = (struct sim_group){ .bond = g->bond, .member_up = g->member_up };
	sim_kill(id);
	pe->powered = false;
	pe->daemon_up = false;
	pe->beats_forwarding = false;
	pe->n_in_service = 0;
	pe->topology = (struct mclag_topology){};
	pe->view = (struct view){};
	paths_changed();
}

static inline void sim_cut(u32 a, u32 b, bool cut)
{
	struct sim_icl *icl = icl_to(sim_pe(a), b);

	icl->wire->cut = cut;
	icl->wire->session &= !cut;
	sense_far_end(icl, cut ? 4 : 2);
	sense_far_end(icl->far, cut ? 4 : 2);
	paths_changed();
}

/* From @a to @b. Only missed heartbeats show it. */
static inline void sim_freeze_icl(u32 a, u32 b, bool frozen)
{
	struct sim_icl *icl = icl_to(sim_pe(a), b);
	u64 beat_ms = sim_pe(a)->config.heartbeat, at = sim.now + (frozen ? 4 : 1) * beat_ms;

	icl->frozen = frozen;
	icl->wire->session &= !frozen;
	schedule(at, EV_SENSE, sim_pe(b), (int)(icl->far - sim_pe(b)->icls));
	schedule(at + sim_random(beat_ms), EV_SENSE, sim_pe(a), (int)(icl - sim_pe(a)->icls));
	paths_changed();
}

/* From @a to @b. */
static inline void sim_lose_backup(u32 a, u32 b, bool lost)
{
	sim_pe(a)->backup_lost &= ~pe_bit(sim_pe(b));
	sim_pe(a)->backup_lost |= lost ? pe_bit(sim_pe(b)) : 0;
	paths_changed();
}

static inline void sim_refuse_sessions(u32 a, u32 b, bool refuse)
{
	struct sim_icl *icl = icl_to(sim_pe(a), b);

	icl->wire->refuses_sessions = refuse;
	if (refuse)
		end_session(icl);
	sense_far_end(icl, 1);
}

static inline void sim_member(u32 id, u32 group, bool up)
{
	sim_pe(id)->groups[group - 1].member_up = up;
	kernel_update_group(sim_pe(id), (int)group - 1);
}

static inline u32 sim_drain(u32 id, bool force)
{
	u32 last = force ? 0 : domain_last_leg(sim_pe(id)->d, 0);

	wake_by(sim_pe(id), sim.now);
	if (!last)
		domain_drain(sim_pe(id)->d, 0, force);
	return last;
}

static inline void sim_undrain(u32 id)
{
	wake_by(sim_pe(id), sim.now);
	domain_undrain(sim_pe(id)->d, 0);
}

/* Building one */

static inline struct peer_config *peer_config(struct sim_pe *pe, u32 id)
{
	for (u32 i = 0; i < pe->config.n_peers; i++)
		if (pe->config.peers[i].id == id)
			return &pe->config.peers[i];
	pe->config.peers[pe->config.n_peers].id = id;
	return &pe->config.peers[pe->config.n_peers++];
}

static inline struct sim_icl *add_icl(struct sim_pe *pe, struct sim_pe *peer)
{
	struct sim_icl *icl = &pe->icls[pe->n_icls++];

	icl->peer = peer;
	icl->wire = &sim.wires[sim.n_wires];
	snprintf(peer_config(pe, peer->config.id)->icl, IFNAMSIZ, "to%u", peer->config.id);
	for (int g = 0; g < sim.n_groups; g++)
		pe->config.groups[g].path[pe->config.groups[g].n_paths++] = peer->config.id;
	return icl;
}

static inline void sim_cable(u32 a, u32 b)
{
	struct sim_icl *near = add_icl(sim_pe(a), sim_pe(b));

	near->far = add_icl(sim_pe(b), sim_pe(a));
	near->far->far = near;
	sim.n_wires++;
}

static inline void sim_backup_path(u32 a, u32 b)
{
	peer_config(sim_pe(a), b)->backup_address.s_addr = b;
	peer_config(sim_pe(b), a)->backup_address.s_addr = a;
	sim_pe(a)->backup_paths |= pe_bit(sim_pe(b));
	sim_pe(b)->backup_paths |= pe_bit(sim_pe(a));
}

static inline void sim_backup_mesh(void)
{
	for (int a = 1; a <= sim.n_pes; a++)
		for (int b = 1; b < a; b++)
			sim_backup_path(a, b);
}

static inline void init_pe(struct sim_pe *pe, u32 id)
{
	pe->config = (struct config){
		.id = id,
		.heartbeat = 50,
		.boot_timeout = 5000,
		.hop_limit = 8,
		.liveness_interval = 1000,
		.liveness_misses = 3,
		.revert_hold = 3000,
		.relay_damp_penalty = 5000,
		.relay_damp_max = 10000,
		.groups = zalloc(sim.n_groups * sizeof(struct group_config)),
		.n_groups = sim.n_groups,
		.n_bridges = 1,
	};
	pe->groups = zalloc(sim.n_groups * sizeof(struct sim_group));
	STAILQ_INIT(&pe->inbox);
	for (int g = 0; g < sim.n_groups; g++) {
		pe->config.groups[g].id = g + 1;
		pe->groups[g].member_up = true;
		pe->groups[g].bond = (struct bond_facts){
			.present = true, .lacp = true, .partner_system = { 2 }, .mtu = 1500,
		};
	}
}

/* PEs with no cables and no power. */
static inline void sim_init(int n_pes, int n_groups, u64 seed)
{
	static struct sim_packet capture[SIM_CAPTURE];
	static struct sim_event events[SIM_EVENTS];

	memset(&sim, 0, sizeof(sim));
	sim.now = 1000;
	sim.seed = seed;
	sim.random = seed * 0x9e3779b97f4a7c15ULL;
	sim.verbose = getenv("SEED");
	sim.ce_speaks_lacp = true;
	sim.n_pes = n_pes;
	sim.n_groups = n_groups;
	sim.events = events;
	sim.capture = capture;
	for (int p = 0; p < n_pes; p++)
		init_pe(&sim.pes[p], p + 1);
}

static inline void sim_end(void)
{
	for (int i = 0; i < sim.n_events; i++)
		free(sim.events[i].input);
	sim.n_events = 0;
	for (struct sim_pe *pe = sim.pes; pe < sim.pes + sim.n_pes; pe++) {
		domain_free(pe->d);
		pe->d = nullptr;
		drain_inbox(pe);
		free(pe->config.groups);
		free(pe->groups);
	}
	sim.n_pes = 0;
}

/* What mclagctl would show of a group. */
struct group_info {
	enum relay_state relay_state;
	u32 path[MAX_PES];
	u32 path_len;
	u32 serving;
	const char *last_status;
	const char *hold_text;
	u32 redirecting[MAX_ICLS];
	u32 n_redirecting;
};

static inline struct group_info sim_info(u32 id, u32 group)
{
	const struct domain *d = sim_pe(id)->d;
	const struct group *g = must(group_find(d, group));
	struct group_info info = {
		.relay_state = g->relay_state,
		.last_status = g->own.last_status,
		.hold_text = g->hold_why,
	};

	info.path_len = relay_route(d, g, info.path);
	info.serving = info.path_len ? info.path[info.path_len - 1] : 0;
	for_each_bit(l, notice_redirecting(g))
		info.redirecting[info.n_redirecting++] = d->peers[l].config.id;
	return info;
}

/* What PE @id knows of @group on PE @of. */
static inline const struct group_record *sim_record(u32 id, u32 group, u32 of)
{
	const struct group *g = group_find(sim_pe(id)->d, group);
	int slot = pe_find(sim_pe(id)->d, of);

	return g && slot != NO_SLOT ? record_of(g, slot) : nullptr;
}

static inline const struct group_status *sim_status(u32 id, u32 group)
{
	return &sim_pe(id)->groups[group - 1].status;
}

#endif
