// SPDX-License-Identifier: GPL-2.0
/* Who forwards a group: which partition of a split, and which PE if all are held.
 * mclagd only asks for holds. It may be dead, or have asked on old news.
 */
#include "topology.h"

/* The order in which held members are called on. */
static const u8 reluctance[MCLAG_LEG_HOLD + 1] = {
	[MCLAG_HOLD_STANDBY] = 1,
	[MCLAG_HOLD_MISMATCH] = 2,
	[MCLAG_HOLD_RESTORE] = 3,
	[MCLAG_HOLD_UPLINKS] = 4,
	[MCLAG_HOLD_DRAIN] = 5,
	[MCLAG_HOLD_BOOT] = 6,
	[MCLAG_HOLD_SPLIT] = 6,
};

static u8 legs_among(const u8 *legs, unsigned long set)
{
	unsigned int slot;
	u8 all = 0;

	mclag_for_each_slot(slot, set)
		all |= legs[slot];
	return all;
}

static bool is_booting(const struct mclag_pe *pe)
{
	return pe->flags & MCLAG_PE_DAEMON_UP && pe->flags & MCLAG_PE_BOOTING;
}

/* While nobody is heard who has finished booting, mclagd's boot-timeout decides. What
 * came into service while mclagd was away is not taken back.
 */
static bool awaits_boot(const struct mclag_topology *t, u8 own)
{
	unsigned int slot;

	if (own & MCLAG_LEG_WORKS)
		return false;
	mclag_for_each_slot(slot, t->heard)
		if (!is_booting(&t->pes[slot]))
			return false;
	return true;
}

/* Counts one group, and notes what we say of it. @legs is by slot. */
void mclag_tally(struct mclag_topology *t, u8 *legs, u8 own, bool firm)
{
	u8 hold = own & MCLAG_LEG_HOLD, here;

	if (!hold && t->pes[MCLAG_SELF].flags & MCLAG_PE_NO_UPLINK)
		own |= MCLAG_HOLD_UPLINKS;
	if (!(own & MCLAG_LEG_READY) || (hold && firm) ||
	    (hold == MCLAG_HOLD_BOOT && awaits_boot(t, own)))
		own = 0;
	legs[MCLAG_SELF] = own | MCLAG_LEG_KNOWN;

	here = legs_among(legs, t->partition);
	t->pes[MCLAG_SELF].legs += !!(here & MCLAG_LEG_READY);
	t->pes[MCLAG_SELF].working += !!(here & MCLAG_LEG_WORKS);
}

/* Of values that its PEs have advertised, so that every PE finds the same. One that
 * does not hear us takes us for dead, and will not give way. One that is booting may
 * only be waiting for its ICL.
 */
static u64 score(const struct mclag_topology *t, unsigned long partition,
		 const struct mclag_pe **best)
{
	bool has_uplink = false, has_booted = false;
	unsigned int slot;
	u32 most = 0;

	*best = &t->pes[__ffs(partition)];
	mclag_for_each_slot(slot, partition) {
		const struct mclag_pe *pe = &t->pes[slot];
		u32 counts = (u32)pe->legs << 16 | pe->working;

		has_booted |= !is_booting(pe);
		has_uplink |= !(pe->flags & MCLAG_PE_NO_UPLINK);
		if (counts > most)
			most = counts;
		if (mclag_outranks(pe, *best))
			*best = pe;
	}
	return (u64)!(partition & ~t->deaf) << 34 | (u64)has_booted << 33 |
	       (u64)has_uplink << 32 | most;
}

static bool beats(const struct mclag_topology *t, unsigned long a, unsigned long b)
{
	const struct mclag_pe *best_of_a, *best_of_b;
	u64 score_of_a = score(t, a, &best_of_a), score_of_b = score(t, b, &best_of_b);

	return score_of_a != score_of_b ? score_of_a > score_of_b :
					  mclag_outranks(best_of_a, best_of_b);
}

/* The loser stops working, so a winner stays one until another has more legs. */
void mclag_rank_partitions(struct mclag_topology *t)
{
	unsigned int next, i;

	for (next = 1; t->ranking[next]; next++) {
		unsigned long partition = t->ranking[next];

		for (i = next; i && beats(t, partition, t->ranking[i - 1]); i--)
			t->ranking[i] = t->ranking[i - 1];
		t->ranking[i] = partition;
	}
}

/* Make before break: what works gives way only to what works too. */
static bool displaces(u8 better, u8 ours)
{
	return better & MCLAG_LEG_WORKS || (better & MCLAG_LEG_READY && !(ours & MCLAG_LEG_WORKS));
}

static bool loses_split(const struct mclag_topology *t, const u8 *legs)
{
	const unsigned long *partition;
	u8 better = 0;

	for (partition = t->ranking; *partition != t->partition; partition++)
		better |= legs_among(legs, *partition);
	return displaces(better, legs_among(legs, t->partition));
}

/* Whether the PE in @slot should serve in our place, if we are asked to @hold. */
static bool relieves(const struct mclag_topology *t, unsigned int slot, u8 theirs, u8 own,
		     enum mclag_hold hold)
{
	int order = reluctance[theirs & MCLAG_LEG_HOLD] - reluctance[hold];

	if (!(theirs & MCLAG_LEG_READY) || order > 0)
		return false;
	if (order < 0)
		return displaces(theirs, own);

	/* Where no PE has an uplink, none is the better way. */
	if (hold == MCLAG_HOLD_UPLINKS)
		return false;
	if ((theirs ^ own) & MCLAG_LEG_WORKS)
		return theirs & MCLAG_LEG_WORKS;
	return mclag_outranks(&t->pes[slot], &t->pes[MCLAG_SELF]);
}

struct mclag_ruling mclag_rule(const struct mclag_topology *t, const u8 *legs, u8 own,
			       struct mclag_ruling old)
{
	unsigned long others = (t->partition | t->unsure) & ~BIT(MCLAG_SELF);
	struct mclag_ruling ruling = { .flags = MCLAG_STANDING_LAST_LEG };
	unsigned int slot, hold;

	mclag_for_each_slot(slot, t->heard)
		if (!(legs[slot] & MCLAG_LEG_KNOWN))
			return old;

	if (t->older_peer ||
	    (t->decided ? loses_split(t, legs) : old.flags & MCLAG_STANDING_LOSES_SPLIT))
		ruling.flags |= MCLAG_STANDING_LOSES_SPLIT;
	if (t->pes[MCLAG_SELF].flags & MCLAG_PE_NO_UPLINK)
		ruling.flags |= MCLAG_STANDING_NO_UPLINK;
	if (!(legs_among(legs, others) & MCLAG_LEG_WORKS))
		ruling.flags |= MCLAG_STANDING_NO_PEER_SERVES;
	if (!((legs_among(legs, t->heard) | own) & MCLAG_LEG_READY))
		ruling.flags |= MCLAG_STANDING_NO_LEG;

	if (own & MCLAG_LEG_READY)
		ruling.waived = awaits_boot(t, own) ? U8_MAX & ~BIT(MCLAG_HOLD_BOOT) : U8_MAX;
	mclag_for_each_slot(slot, others) {
		for (hold = MCLAG_HOLD_NONE + 1; hold <= MCLAG_LEG_HOLD; hold++)
			if (relieves(t, slot, legs[slot], own, hold))
				ruling.waived &= ~BIT(hold);
		if (legs[slot] & MCLAG_LEG_READY &&
		    reluctance[legs[slot] & MCLAG_LEG_HOLD] < reluctance[MCLAG_HOLD_RESTORE])
			ruling.flags &= ~MCLAG_STANDING_LAST_LEG;
	}
	return ruling;
}
