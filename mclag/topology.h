/* SPDX-License-Identifier: GPL-2.0 */
/* What the modules of a domain know of each other, and what follows from it. Each
 * floods adverts of itself, and all apply the same rules to them: tree.c says which
 * ICLs are open, and split.c who forwards. Nothing here touches a device or a clock,
 * so the simulation runs it too.
 */
#ifndef MCLAG_TOPOLOGY_H
#define MCLAG_TOPOLOGY_H

#include <linux/bitops.h>
#include <linux/mclag.h>

/* Each known PE has a slot, and a set of PEs is a bit mask. A PE that reboots takes
 * a second slot until its first has lapsed.
 */
#define MCLAG_SLOTS	(2 * MCLAG_MAX_PES)
#define MCLAG_SELF	0

#define mclag_for_each_slot(slot, set) for_each_set_bit(slot, &(set), MCLAG_SLOTS)

/* Heartbeat intervals for which an advert is believed. */
#define MCLAG_ADVERT_LIFE	6

#define MCLAG_PE_DAEMON_UP	BIT(0)
#define MCLAG_PE_BOOTING	BIT(1)
#define MCLAG_PE_DRAINED	BIT(2)
#define MCLAG_PE_NO_UPLINK	BIT(3)

/**
 * struct mclag_pe_link - one end of an ICL
 * @id: of the PE that it should lead to; 0 if the entry is unused
 * @nonce: of the PE that it does lead to, if it is alive and that has one
 * @alive: heartbeats pass both ways
 * @blocked: at this end
 */
struct mclag_pe_link {
	u32 id;
	u32 nonce;
	u16 alive;
	u16 blocked;
};

/**
 * struct mclag_pe - what a PE says of itself; it has no padding
 * @nonce: tells it from an earlier boot, and from another PE with its id
 * @id: as configured
 * @priority: the lower wins a tie, and then the lower @id
 * @partition: a digest of the PEs that live ICLs join it to
 * @links_version: counts changes to @links
 * @tree_digest: of the adverts on which it would change the tree, or 0 if it would not
 * @legs: groups that have a leg in its partition
 * @working: those in service there
 * @interval: between its adverts
 * @flags: MCLAG_PE_*
 * @links: its ICLs
 * @heard: the ids of the PEs whose adverts it gets, then zeroes
 * @by_backup: a bit for each of @heard that it hears on its own backup path
 */
struct mclag_pe {
	u32 nonce;
	u32 id;
	u32 priority;
	u32 partition;
	u32 links_version;
	u32 tree_digest;
	u16 legs;
	u16 working;
	u16 interval;
	u16 flags;
	struct mclag_pe_link links[MCLAG_MAX_PATHS];
	u32 heard[MCLAG_MAX_PES];
	u32 by_backup;
};

/**
 * struct mclag_topology - the domain, as one PE sees it
 * @pes: by slot
 * @heard: those whose adverts are current, and this one
 * @by_backup: those of them that are heard on our own backup path
 * @deaf: those that have not heard us for a long time
 * @older_peer: an ICL leads to a module too old to take part
 * @partition: those that live ICLs join to us; this and the rest are worked out
 * @unsure: those that may be cut off, or may be dead, and have yet to say
 * @ranking: every partition, the winner of a split first, then zeroes
 * @decided: every PE heard agrees on the partitions, and the tree stands
 * @tree: a digest of the partition's open ICLs
 * @tree_size: how many there are
 * @tree_turns: counts the times that one has opened
 */
struct mclag_topology {
	struct mclag_pe pes[MCLAG_SLOTS];
	unsigned long heard;
	unsigned long by_backup;
	unsigned long deaf;
	bool older_peer;

	unsigned long partition;
	unsigned long unsure;
	unsigned long ranking[MCLAG_SLOTS + 1];
	bool decided;
	u32 tree;
	u32 tree_size;
	u32 tree_turns;
};

/* What a PE says of one group. A leg is a member that works, or would if released. */
#define MCLAG_LEG_HOLD		0x07	/* the enum mclag_hold that mclagd asks for */
#define MCLAG_LEG_READY		0x08
#define MCLAG_LEG_WORKS		0x10
#define MCLAG_LEG_KNOWN		0x80	/* not on the wire: that PE has spoken */

/**
 * struct mclag_ruling - what the domain means for one group here
 * @flags: enum mclag_standing
 * @waived: a bit for each enum mclag_hold that must give way, since nobody else serves
 */
struct mclag_ruling {
	u8 flags;
	u8 waived;
};

/* The hold in force, when mclagd asks for @asked. */
static inline u32 mclag_hold_in_force(u32 asked, bool firm, struct mclag_ruling ruling)
{
	if (ruling.flags & MCLAG_STANDING_LOSES_SPLIT)
		return asked ?: MCLAG_HOLD_SPLIT;
	if (!asked && ruling.flags & MCLAG_STANDING_NO_UPLINK)
		asked = MCLAG_HOLD_UPLINKS;
	return !firm && ruling.waived & BIT(asked) ? MCLAG_HOLD_NONE : asked;
}

/* What the holds that are asked for say of a PE; @holds has a bit for each that occurs. */
static inline u16 mclag_pe_flags_of(u32 holds)
{
	return (holds & BIT(MCLAG_HOLD_BOOT) ? MCLAG_PE_BOOTING : 0) |
	       (holds == BIT(MCLAG_HOLD_DRAIN) ? MCLAG_PE_DRAINED : 0);
}

static inline bool mclag_outranks(const struct mclag_pe *a, const struct mclag_pe *b)
{
	if (a->priority != b->priority)
		return a->priority < b->priority;
	return a->id != b->id ? a->id < b->id : a->nonce < b->nonce;
}

static inline u32 mclag_mix(u32 a, u32 b)
{
	u64 mixed = ((u64)a << 32 | b) * 0x9e3779b97f4a7c15ULL;

	return (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9ULL >> 32;
}

/* topology.c: the first comes first, whenever anything has changed. */
void mclag_topology_update(struct mclag_topology *t, const struct mclag_pe_link *links);
int mclag_far_end(const struct mclag_topology *t, unsigned int slot,
		  const struct mclag_pe_link *near, const struct mclag_pe_link **far);
int mclag_pe_heard_index(const struct mclag_pe *pe, u32 id);
bool mclag_hears_by_backup(const struct mclag_pe *pe, const struct mclag_pe *other);
unsigned int mclag_missing_pes(const struct mclag_topology *t, u32 ids[MCLAG_MAX_PES]);
bool mclag_is_guarded(const struct mclag_topology *t);

/* tree.c: may change whether our links are blocked. */
void mclag_tree_update(struct mclag_topology *t);

/* split.c: after those, mclag_tally() each group, rank, and then rule on each. */
void mclag_tally(struct mclag_topology *t, u8 *legs, u8 own, bool firm);
void mclag_rank_partitions(struct mclag_topology *t);
struct mclag_ruling mclag_rule(const struct mclag_topology *t, const u8 *legs, u8 own,
			       struct mclag_ruling old);

static inline bool mclag_is_split(const struct mclag_topology *t)
{
	return t->heard & ~t->partition & ~t->unsure;
}

#endif
