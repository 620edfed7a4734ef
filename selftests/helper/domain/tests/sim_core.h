/* SPDX-License-Identifier: GPL-2.0 */
/* The simulator's state, clock and random numbers. PE i has id i + 1, and group g id g + 1. */
#ifndef MCLAG_SIM_CORE_H
#define MCLAG_SIM_CORE_H

#include "domain/mismatch.h"

#include "../../mclag/fsm.h"
#include "../../mclag/topology.h"

static_assert(ADVERT_LIFE == MCLAG_ADVERT_LIFE);

constexpr int SIM_EVENTS = 65536;
constexpr int SIM_CAPTURE = 8192;
constexpr int LACP_DELAY_MS = 500;
constexpr int ICL_HOLD_MS = MCLAG_DEFAULT_HOLD_TIME;
constexpr int LEASE_MS = 1000;

enum event_type {
	EV_WAKE,			/* the helper's event loop turns */
	EV_INPUT,			/* something reaches its sockets */
	EV_ADVERT,			/* one reaches the module */
	EV_TICK,			/* it repeats its own */
	EV_RULES,
	EV_SENSE,			/* the module looks at an ICL */
	EV_MEMBER,			/* and at a group */
	EV_LEASE,
	EV_CONNECT,
};

enum input_type { IN_MESSAGE, IN_UP, IN_DOWN, IN_MACS };

struct sim_input {
	STAILQ_ENTRY(sim_input) entry;
	enum input_type type;
	enum msg_kind kind;
	u32 from;
	u32 boot;			/* of the helper that it is meant for */
	size_t len;
	u8 data[];
};

STAILQ_HEAD(sim_inbox, sim_input);

struct sim_event {
	u64 at, order;
	enum event_type type;
	int index;			/* of an ICL or a group */
	struct sim_pe *pe;
	struct sim_input *input;
};

struct sim_wire {
	bool cut;
	bool refuses_sessions;		/* as with differing keys */
	bool congested;
	bool session;
};

struct sim_icl {
	struct sim_pe *peer;
	struct sim_icl *far;
	struct sim_wire *wire;
	struct link_status status;
	bool changed;
	u32 far_nonce;			/* while it is alive */
	bool small_mtu;
	bool frozen;			/* what this end sends is lost */
	int ups_unseen;			/* until 0, the helper here writes to an old session */
	u64 busy_until;			/* keeps what arrives here in order */
};

struct sim_group {
	struct group_status status;
	struct bond_facts bond;
	bool member_up;
	u32 hold;			/* in force */
	u8 leg;
	u8 legs[MCLAG_SLOTS];
	struct mclag_ruling ruling;
	bool changed;
	u64 in_service_at;
	struct mclag_fsm fsm;
	u32 told_dead_ends;		/* a bit for each ICL */
	u32 heard_dead_ends;
};

/* When what a module has heard of another lapses. NEVER while it is being repeated. */
struct sim_contact {
	struct sim_pe *pe;
	u64 heard_until;
	u64 backup_until;
	u64 deaf_at;
};

struct sim_pe {
	struct config config;
	bool powered;
	bool daemon_up;
	bool frozen;
	bool no_uplink;
	bool beats_forwarding;
	u32 n_in_service;
	u32 boot;
	u64 lease_until;
	struct domain *d;
	u64 wake_at;
	struct mclag_topology topology;
	struct sim_contact contacts[MCLAG_SLOTS];
	u32 backup_paths;		/* the PEs that it has one to, ... */
	u32 backup_lost;		/* ... and those that its datagrams do not reach */
	u64 advert_at[MAX_PES];		/* keeps what arrives from each in order */
	u64 rules_at;
	struct view view;
	bool view_changed;
	u32 settings_made;		/* calls of set_group and set_link */
	struct sim_icl icls[MAX_ICLS];
	int n_icls;
	struct sim_group *groups;
	struct sim_inbox inbox;
};

struct sim_packet {
	u64 at;
	u32 from, to;
	struct relay_msg msg;
};

static struct {
	u64 now, order, random, seed;
	u32 nonces;
	u32 max_delay;			/* of a message, beyond its 1 ms */
	bool verbose;
	bool ce_speaks_lacp;
	bool macs_stall;
	bool loop_given;		/* by the test, for the helpers to break */
	struct sim_pe *running;
	struct sim_pe pes[MAX_PES];
	struct sim_wire wires[2 * MAX_PES];
	int n_pes, n_wires, n_groups;
	struct sim_event *events;
	int n_events;
	struct sim_packet *capture;	/* of relay messages */
	int n_captured;
	u64 state_messages;
	void (*after_step)(void);
} sim;

[[gnu::format(printf, 2, 3)]]
static inline void sim_check(bool ok, const char *fmt, ...)
{
	va_list args;

	if (ok)
		return;
	fprintf(stderr, "FAILED at %lu ms with SEED=%lu: ", sim.now, sim.seed);
	va_start(args, fmt);
	vfprintf(stderr, fmt, args);
	va_end(args);
	fputc('\n', stderr);
	abort();
}

void log_at(int priority, const char *fmt, ...)
{
	va_list args;

	if (!sim.verbose)
		return;
	printf("%6lu PE %u: ", sim.now, sim.running ? sim.running->config.id : 0);
	va_start(args, fmt);
	vprintf(fmt, args);
	va_end(args);
	putchar('\n');
	fflush(stdout);
}

/* From 0 to @bound - 1. */
static inline u32 sim_random(u32 bound)
{
	sim.random = sim.random * 6364136223846793005ULL + 1442695040888963407ULL;
	return ((sim.random >> 32) * bound) >> 32;
}

static inline bool event_before(const struct sim_event *a, const struct sim_event *b)
{
	return a->at != b->at ? a->at < b->at : a->order < b->order;
}

static inline void event_push(struct sim_event event)
{
	int i = sim.n_events++;

	sim_check(i < SIM_EVENTS, "a storm of events");
	event.order = sim.order++;
	for (; i && event_before(&event, &sim.events[(i - 1) / 2]); i = (i - 1) / 2)
		sim.events[i] = sim.events[(i - 1) / 2];
	sim.events[i] = event;
}

static inline struct sim_event event_pop(void)
{
	struct sim_event first = sim.events[0], last = sim.events[--sim.n_events];
	int i = 0;

	for (int child = 1; child < sim.n_events; i = child, child = 2 * i + 1) {
		child += child + 1 < sim.n_events &&
			 event_before(&sim.events[child + 1], &sim.events[child]);
		if (!event_before(&sim.events[child], &last))
			break;
		sim.events[i] = sim.events[child];
	}
	sim.events[i] = last;
	return first;
}

static inline void schedule(u64 at, enum event_type type, struct sim_pe *pe, int index)
{
	event_push((struct sim_event){ .at = at, .type = type, .pe = pe, .index = index });
}

static inline void schedule_input(u64 at, enum event_type type, struct sim_pe *pe,
				  struct sim_input *input)
{
	event_push((struct sim_event){ .at = at, .type = type, .pe = pe, .input = input });
}

static inline struct sim_input *input_new(enum input_type type, u32 from, const void *data,
					  size_t len)
{
	struct sim_input *input = zalloc(sizeof(*input) + len);

	input->type = type;
	input->from = from;
	input->len = len;
	if (data)
		memcpy(input->data, data, len);
	return input;
}

/* The module applies its rules in a moment. */
static inline void touch_node(struct sim_pe *pe)
{
	if (pe->rules_at > sim.now)
		return;
	pe->rules_at = sim.now + 1;
	schedule(pe->rules_at, EV_RULES, pe, 0);
}

static inline void wake_by(struct sim_pe *pe, u64 at)
{
	if (!pe->d || at >= pe->wake_at)
		return;
	pe->wake_at = at;
	schedule(at, EV_WAKE, pe, 0);
}

static inline struct sim_icl *icl_to(struct sim_pe *pe, u32 peer)
{
	for (int i = 0; i < pe->n_icls; i++)
		if (pe->icls[i].peer->config.id == peer)
			return &pe->icls[i];
	sim_check(false, "PE %u has no ICL to PE %u", pe->config.id, peer);
	return pe->icls;
}

#endif
