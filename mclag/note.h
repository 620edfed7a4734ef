/* SPDX-License-Identifier: GPL-2.0 */
/* What one of our hooks must tell the next about a frame.
 *
 * It rides in skb_iif, as a negative number that no device has. That field
 * already says where a frame came from, survives the bridge, clones and queues,
 * and cannot be set by a sender. A per-CPU variable would do none of that, nor
 * survive preemption on PREEMPT_RT.
 */
#ifndef MCLAG_NOTE_H
#define MCLAG_NOTE_H

#include <linux/bitfield.h>
#include <linux/skbuff.h>

enum mclag_note {
	MCLAG_NOTE_NONE,
	MCLAG_NOTE_FLOOD,	/* came from an ICL marked as a flood */
	MCLAG_NOTE_SERVED,	/* came from an ICL for the group that now has it */
	MCLAG_NOTE_FOR_ICL,	/* the module is sending it on an ICL */
	MCLAG_NOTE_FOR_LINK,	/* likewise, and on this very link of a bonded one */
};

#define MCLAG_NOTE_KIND		GENMASK(26, 24)

/* With MCLAG_NOTE_SERVED: what is needed to pass it on if no member works. */
#define MCLAG_NOTE_PATH		GENMASK(22, 20)	/* the group's path that it came by */
#define MCLAG_NOTE_HOPS		GENMASK(19, 16)
#define MCLAG_NOTE_TCI		GENMASK(15, 0)

/* With MCLAG_NOTE_FLOOD: the mark's. */
#define MCLAG_NOTE_FLAGS	GENMASK(7, 0)

static inline void mclag_note_set(struct sk_buff *skb, enum mclag_note kind, u32 details)
{
	skb->skb_iif = INT_MIN | FIELD_PREP(MCLAG_NOTE_KIND, kind) | details;
}

static inline enum mclag_note mclag_note_of(const struct sk_buff *skb)
{
	return skb->skb_iif < 0 ? FIELD_GET(MCLAG_NOTE_KIND, (u32)skb->skb_iif) : MCLAG_NOTE_NONE;
}

static inline u8 mclag_note_flags(const struct sk_buff *skb)
{
	return mclag_note_of(skb) == MCLAG_NOTE_FLOOD ? skb->skb_iif & MCLAG_NOTE_FLAGS : 0;
}

#endif
