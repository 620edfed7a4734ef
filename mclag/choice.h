/* SPDX-License-Identifier: GPL-2.0 */
/* The decisions made for a frame, free of devices and skbs. */
#ifndef MCLAG_CHOICE_H
#define MCLAG_CHOICE_H

#include <linux/bitops.h>
#include <linux/mclag.h>

/* How good a way to the CE an ICL is. All but the first get frames when there
 * is nothing better: what we know of the far end may be a moment old.
 */
enum mclag_grade {
	MCLAG_GRADE_DOWN,	/* or no module is known to be at its far end */
	MCLAG_GRADE_SILENT,
	MCLAG_GRADE_DEAD_END,
	MCLAG_GRADE_NO_REACH,
	MCLAG_GRADE_REACHES,
};

/* One ICL, as a group sees it at one instant. */
struct mclag_path_view {
	bool takes_marks;	/* it has carrier, and a module at its far end */
	bool alive;
	bool dead_end;
	bool reach;
	bool no_peer_serves;	/* by the adverts, which outweigh mclagd's @reach */
};

/* Of a group's ICLs, the first with the best grade carries its frames. */
static inline enum mclag_grade mclag_grade_path(const struct mclag_path_view *path)
{
	if (!path->takes_marks)
		return MCLAG_GRADE_DOWN;
	if (!path->alive)
		return MCLAG_GRADE_SILENT;
	if (path->dead_end)
		return MCLAG_GRADE_DEAD_END;
	return path->reach && !path->no_peer_serves ? MCLAG_GRADE_REACHES : MCLAG_GRADE_NO_REACH;
}

/* What a PE tells the peer on one ICL. @onward grades the best of its others. */
static inline bool mclag_is_dead_end(bool has_member, enum mclag_grade onward)
{
	return !has_member && onward <= MCLAG_GRADE_DEAD_END;
}

/* A group at one instant. The masks have a bit for each member slot. */
struct mclag_view {
	unsigned long working;
	unsigned long dampened;
	u32 min_links;
	enum mclag_grade icl;	/* of the best one */
};

/* Member slots are the other choices. */
#define MCLAG_CHOICE_ICL	(-1)
#define MCLAG_CHOICE_NONE	(-2)

/* Dampening never withholds the only working path. */
static inline unsigned long mclag_view_members(const struct mclag_view *view)
{
	unsigned long calm = view->working & ~view->dampened;

	return calm || view->icl == MCLAG_GRADE_REACHES ? calm : view->working;
}

static inline bool mclag_view_is_short(const struct mclag_view *view)
{
	return hweight_long(mclag_view_members(view)) < view->min_links;
}

/**
 * mclag_choose - pick from the member set
 * @view: the group
 * @state: whether the ICL was in the set when the group was last looked at
 * @local_first: the frame uses a local member if any works
 * @preferred: the slot that the flow has while all members work, or MCLAG_CHOICE_NONE
 * @hash: of the frame's flow
 *
 * Return: a slot, MCLAG_CHOICE_ICL or MCLAG_CHOICE_NONE.
 */
static inline int mclag_choose(const struct mclag_view *view, enum mclag_state state,
			       bool local_first, int preferred, u32 hash)
{
	unsigned long members = mclag_view_members(view);
	unsigned int count;
	bool shared;

	if (!members && local_first)
		members = view->working;
	if (!members)
		return view->icl == MCLAG_GRADE_DOWN ? MCLAG_CHOICE_NONE : MCLAG_CHOICE_ICL;

	count = hweight_long(members);
	shared = !local_first && view->icl == MCLAG_GRADE_REACHES &&
		 (count < view->min_links || state != MCLAG_STATE_STANDBY);
	if (shared && (hash >> 16) % (count + 1) == count)
		return MCLAG_CHOICE_ICL;
	if (preferred >= 0 && members & BIT(preferred))
		return preferred;
	return fns(members, (hash & 0xffff) % count);
}

/* What the bridge's FDB says of a frame, seen from one group. */
enum mclag_traffic {
	MCLAG_TRAFFIC_KNOWN,	/* unicast to an address behind the group */
	MCLAG_TRAFFIC_FLOOD,
	MCLAG_TRAFFIC_ECHO,	/* a flood from an address behind the group */
};

/* Split horizon with encap none: may a frame from the ICL leave by the group? */
static inline bool mclag_plain_wire_passes(enum mclag_traffic traffic, bool pass_floods)
{
	return traffic == MCLAG_TRAFFIC_KNOWN || (traffic == MCLAG_TRAFFIC_FLOOD && pass_floods);
}

#endif
