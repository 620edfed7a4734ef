/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Knows which cables and machines work, and nothing of mclag. From that it says who must
 * be able to talk, and what status may say. The simulation and the guests share it.
 *
 * Each PE has a host, a leg to each group's CE, and a port on one backup network.
 * PEs and groups count from 0, and a set of PEs is a bit mask.
 */
#ifndef MCLAG_ORACLE_H
#define MCLAG_ORACLE_H

#include <assert.h>

#include "common/bits.h"

constexpr int ORACLE_PES = 4;
constexpr int ORACLE_GROUPS = 2;

/* The first three have a @b: a group, or the PE at the other end. */
enum fault_kind {
	FAULT_LEG,
	FAULT_ICL,
	FAULT_FREEZE,
	FAULT_BACKUP,
	FAULT_DEATH,
	FAULT_STALL,
	FAULT_POWER,
	FAULT_DRAIN,
	FAULT_MISMATCH,
	FAULT_KINDS
};

[[maybe_unused]] static const char *const fault_names[] = {
	"leg", "icl", "freeze", "backup", "death", "stall", "power", "drain", "mismatch"
};

struct fault {
	enum fault_kind kind;
	int a, b;
};

/* An event is the number of a fault. It makes that fault, or repairs it. */
struct world {
	int n_pes, n_groups, n_faults;
	struct fault faults[64];
	u32 broken[FAULT_KINDS][ORACLE_PES];	/* by kind and @b, each @a */
	u32 seem_drained;			/* to a PE that has not heard better */
};

/* Whom each host and each CE talks with, both ways and with no loss: sets of hosts. */
struct observation {
	u32 hosts[ORACLE_PES];
	u32 ces[ORACLE_GROUPS];
	enum { SAYS_OK, SAYS_DEGRADED, SAYS_CRITICAL } status[ORACLE_PES];
};

static inline void world_add(struct world *w, enum fault_kind kind, int a, int b)
{
	w->faults[w->n_faults++] = (struct fault){ kind, a, b };
}

static inline struct world world_new(int n_pes, int n_groups, bool ring)
{
	struct world w = { n_pes, n_groups };

	for (int p = 0; p < n_pes; p++) {
		for (int g = 0; g < n_groups; g++)
			world_add(&w, FAULT_LEG, p, g);
		if (ring || p + 1 < n_pes) {
			world_add(&w, FAULT_ICL, p, (p + 1) % n_pes);
			world_add(&w, FAULT_FREEZE, p, (p + 1) % n_pes);
			world_add(&w, FAULT_FREEZE, (p + 1) % n_pes, p);
		}
		for (enum fault_kind kind = FAULT_BACKUP; kind < FAULT_KINDS; kind++)
			world_add(&w, kind, p, 0);
	}
	return w;
}

static inline u32 pes_with(const struct world *w, enum fault_kind kind)
{
	return w->broken[kind][0];
}

static inline bool is_broken(const struct world *w, int event)
{
	const struct fault *f = &w->faults[event];

	return w->broken[f->kind][f->b] & BIT(f->a);
}

/* A helper needs power, and only one that runs can stall or take a command. */
static inline bool can_happen(const struct world *w, int event)
{
	u32 unable = pes_with(w, FAULT_POWER);

	assert(event >= 0 && event < w->n_faults && event < (int)ARRAY_SIZE(w->faults));
	switch (w->faults[event].kind) {
	case FAULT_DRAIN:
		unable |= pes_with(w, FAULT_STALL);
		[[fallthrough]];
	case FAULT_STALL:
		unable |= pes_with(w, FAULT_DEATH);
		[[fallthrough]];
	case FAULT_DEATH:
		return !(unable & BIT(w->faults[event].a));
	default:
		return true;
	}
}

static inline u32 powered(const struct world *w)
{
	return (BIT(w->n_pes) - 1) & ~pes_with(w, FAULT_POWER);
}

/* What working ICLs join to PE @p; with @backup, whom it can hear at all. */
static inline u32 side_of(const struct world *w, int p, bool backup)
{
	u32 side = BIT(p), on_backup = backup ? powered(w) & ~pes_with(w, FAULT_BACKUP) : 0;

	for (int round = 0; round < w->n_pes; round++) {
		for (int i = 0; i < w->n_faults; i++) {
			u32 ends = BIT(w->faults[i].a) | BIT(w->faults[i].b);

			if (w->faults[i].kind == FAULT_ICL && side & ends &&
			    !(ends & ~powered(w)) &&
			    !is_broken(w, i) && !is_broken(w, i + 1) && !is_broken(w, i + 2))
				side |= ends;
		}
		side |= side & on_backup ? on_backup : 0;
	}
	return side;
}

static inline void happen(struct world *w, int event)
{
	const struct fault *f = &w->faults[event];

	if (f->kind == FAULT_DEATH || f->kind == FAULT_POWER)
		w->broken[FAULT_STALL][0] &= ~BIT(f->a);
	if (f->kind == FAULT_POWER)
		w->broken[FAULT_DEATH][0] &= ~BIT(f->a);
	if (f->kind == FAULT_POWER && is_broken(w, event))
		w->broken[FAULT_DRAIN][0] &= ~BIT(f->a);
	w->broken[f->kind][f->b] ^= BIT(f->a);

	w->seem_drained |= pes_with(w, FAULT_DRAIN);
	for_each_bit(p, powered(w) & ~pes_with(w, FAULT_DRAIN))
		if (side_of(w, p, true) == powered(w) && !pes_with(w, FAULT_STALL))
			w->seem_drained &= ~BIT(p);
}

static inline u32 legs_of(const struct world *w, int g)
{
	return powered(w) & ~w->broken[FAULT_LEG][g];
}

static inline int count_legs(const struct world *w, u32 side)
{
	int count = 0;

	for (int g = 0; g < w->n_groups; g++)
		count += !!(legs_of(w, g) & side);
	return count;
}

/* A CE with legs to PEs that cannot hear each other is undecidable: both forward. */
static inline bool is_served(const struct world *w, const struct observation *seen, int g, int p)
{
	return legs_of(w, g) & ~side_of(w, p, true) || !(side_of(w, p, false) & ~seen->ces[g]);
}

/* Whether the side of PE @p has as many CEs as any that it hears, and talks with them all. */
static inline bool has_won(const struct world *w, const struct observation *seen, int p)
{
	u32 side = side_of(w, p, false);

	for_each_bit(other, side_of(w, p, true))
		if (count_legs(w, side_of(w, other, false)) > count_legs(w, side))
			return false;
	for (int g = 0; g < w->n_groups; g++)
		if (legs_of(w, g) & side && !is_served(w, seen, g, p))
			return false;
	return true;
}

static inline const char *judge_frames(const struct world *w, const struct observation *seen, int p)
{
	bool won = false;

	if (side_of(w, p, false) & ~seen->hosts[p])
		return "hosts that working ICLs join cannot talk";
	for (int g = 0; g < w->n_groups; g++) {
		bool served = !legs_of(w, g);

		for_each_bit(leg, legs_of(w, g))
			served |= is_served(w, seen, g, leg);
		if (!served)
			return "a CE has a leg, and no side talks with it";
	}
	for_each_bit(other, side_of(w, p, true))
		won |= has_won(w, seen, other);
	return won ? nullptr : "no side with the most CEs talks with them all";
}

/* Each CE keeps a leg, and the PEs still hear each other, whatever fails next. */
static inline bool survives_one_more(const struct world *w)
{
	for (int event = 0; event < w->n_faults; event++) {
		struct world next = *w;

		if (is_broken(w, event))
			continue;
		happen(&next, event);
		if (count_legs(&next, ~0U) < w->n_groups ||
		    side_of(&next, __builtin_ctz(powered(&next)), true) != powered(&next))
			return false;
	}
	return true;
}

static inline const char *judge_status(const struct world *w, const struct observation *seen, int p)
{
	u32 absent = (BIT(w->n_pes) - 1) & ~side_of(w, p, false), faults = 0;
	/* A PE that was drained and has gone silent is taken to be in maintenance. */
	u32 excused = w->seem_drained & ~side_of(w, p, true);
	bool ce_is_lost = count_legs(w, side_of(w, p, false)) < w->n_groups;

	for (int event = 0; event < w->n_faults; event++)
		faults += is_broken(w, event);
	if (seen->status[p] != SAYS_CRITICAL && (ce_is_lost || absent & ~excused))
		return "frames are lost, and status is not critical";
	if (seen->status[p] == SAYS_CRITICAL && !ce_is_lost && !absent)
		return "status is critical, and nothing is lost";
	if (seen->status[p] == SAYS_OK && (absent || !survives_one_more(w)))
		return "status is ok, and one more fault would not be survived";
	return seen->status[p] != SAYS_OK && !faults ? "all works, and status is not ok" : nullptr;
}

/* Returns what is wrong, or nullptr. */
static inline const char *oracle_judge(const struct world *w, const struct observation *seen)
{
	for_each_bit(p, powered(w))
		if (judge_frames(w, seen, p))
			return judge_frames(w, seen, p);
	for_each_bit(p, powered(w))
		if (judge_status(w, seen, p))
			return judge_status(w, seen, p);
	return nullptr;
}

/* For a drain that has yet to happen. In a split, that depends on who has won. */
static inline const char *oracle_judge_drain(const struct world *w, int p, bool refused)
{
	u32 others = ~BIT(p) & ~pes_with(w, FAULT_DRAIN);
	bool last = false;

	for (int g = 0; g < w->n_groups; g++)
		last |= legs_of(w, g) & BIT(p) && !(legs_of(w, g) & others);
	if (side_of(w, p, false) != powered(w) || refused == last)
		return nullptr;
	if (last)
		return "the last leg was drained";
	return pes_with(w, FAULT_DEATH) | pes_with(w, FAULT_STALL) ? nullptr :
		"a drain was refused, though other legs work";
}

#endif
