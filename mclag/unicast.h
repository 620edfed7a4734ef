/* SPDX-License-Identifier: GPL-2.0 */
/* When unicast crosses an ICL plain, which keeps every card's offloads.
 *
 * A plain unicast frame is the only copy in the domain, so its receiver may give
 * it to a group. A flood's copies have gone to the groups already, and are marked.
 * A receiver that cannot place a plain frame returns it, and the sender, whose FDB
 * knew the address, sends it again with a mark. So the two FDBs need not agree.
 *
 * Nothing here touches a device or an skb: the simulation runs these rules too.
 */
#ifndef MCLAG_UNICAST_H
#define MCLAG_UNICAST_H

/* Where a bridge's FDB has an address, seen from one ICL. */
enum mclag_place {
	MCLAG_PLACE_UNKNOWN,
	MCLAG_PLACE_THIS_ICL,
	MCLAG_PLACE_GROUP,
	MCLAG_PLACE_OWN_GROUP,	/* the group that the frame's source is behind too */
	MCLAG_PLACE_OTHER,	/* another port, or the PE itself */
};

/* For a frame that the bridge sends to an ICL. @flooded: it came in as a flood.
 * @known: the FDB has it on that very ICL, so an address that is learned on another
 * port in mid-flood does not count.
 */
static inline bool mclag_is_flood(bool flooded, bool known)
{
	return flooded || !known;
}

enum mclag_verdict {
	MCLAG_VERDICT_BRIDGE,	/* which never gives an ICL's frame to a group */
	MCLAG_VERDICT_GROUP,
	MCLAG_VERDICT_RETURN,
};

/* For a plain frame from an ICL. A ring's blocking does not stop a redirect. */
static inline enum mclag_verdict mclag_judge_plain(enum mclag_place destination, bool blocked)
{
	if (destination == MCLAG_PLACE_GROUP)
		return MCLAG_VERDICT_GROUP;
	if (destination == MCLAG_PLACE_OTHER && !blocked)
		return MCLAG_VERDICT_BRIDGE;
	return MCLAG_VERDICT_RETURN;
}

/* For a frame that was returned. Otherwise it is sent again as a flood. */
static inline bool mclag_returned_is_for_group(enum mclag_place destination)
{
	return destination == MCLAG_PLACE_GROUP;
}

#endif
