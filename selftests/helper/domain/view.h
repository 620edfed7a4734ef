/* SPDX-License-Identifier: GPL-2.0 */
/* What the module reports of the domain. It alone judges who lives, and who is cut off. */
#ifndef MCLAG_DOMAIN_VIEW_H
#define MCLAG_DOMAIN_VIEW_H

#include "common/util.h"

struct sighting {
	u32 id;
	enum mclag_presence presence;
	bool daemon_up;
	bool backup_alive;
	bool drained;
};

struct view {
	bool decided;			/* the modules agree on the partitions and the tree */
	bool wins;			/* this partition is the best */
	bool guarded;			/* they would hear each other after one more fault */
	u32 tree_turns;			/* counts the times that an ICL has opened */
	u32 backup_ignored;		/* the id of a peer whose backup path crosses an ICL */
	u64 backup_refused;
	u32 n_pes;
	struct sighting pes[3 * MAX_PES];
};

#define for_each_sighting(pe, view) \
	for (const struct sighting *(pe) = (view)->pes; (pe) < (view)->pes + (view)->n_pes; (pe)++)

/* One that is not listed counts as missing. */
static inline struct sighting view_of(const struct view *view, u32 id)
{
	for_each_sighting(pe, view)
		if (pe->id == id)
			return *pe;
	return (struct sighting){ .id = id, .presence = MCLAG_PRESENCE_MISSING };
}

static inline bool view_is_split(const struct view *view)
{
	for_each_sighting(pe, view)
		if (pe->presence == MCLAG_PRESENCE_SPLIT)
			return true;
	return false;
}

#endif
