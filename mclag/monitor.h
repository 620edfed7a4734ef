/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_MONITOR_H
#define MCLAG_MONITOR_H

#include "fsm.h"
#include "main.h"

struct mclag_group;

/**
 * struct mclag_monitor - what a group was like when it was last looked at
 * @fsm: the ICL's membership
 * @forwarding: a member works
 * @leg: MCLAG_LEG_READY and MCLAG_LEG_WORKS, for adverts
 * @fallback: the slot that forwards without LACP, or MCLAG_CHOICE_NONE
 * @loss: why a member was last lost
 * @flags: what is asked of the next run; changed atomically
 * @work: looks again
 *
 * The group's lock guards writes to the first five.
 */
struct mclag_monitor {
	struct mclag_fsm fsm;
	bool forwarding;
	u8 leg;
	int fallback;
	enum mclag_cause loss;
	unsigned long flags;
	struct delayed_work work;
};

/**
 * struct mclag_member_watch - the same for one member; under the group's lock
 * @damped: used only if nothing else works: it flaps, or has only just returned
 * @state: as reported
 * @epoch: its mclag_link_epoch() then
 * @settled: when it will have worked for long enough; 0 if it always has
 * @expected: by when it should work, now that it is free to; or 0
 * @stuck: it did not, so it is no leg, even while it is held
 * @damp: its flaps
 */
struct mclag_member_watch {
	bool damped;
	enum mclag_member_state state;
	int epoch;
	u64 settled;
	u64 expected;
	bool stuck;
	struct mclag_damp damp;
};

static inline void mclag_member_watch_init(struct mclag_member_watch *watch)
{
	watch->state = MCLAG_MEMBER_STATE_NO_CARRIER;
}

void mclag_monitor_init(struct mclag_group *group);
void mclag_monitor_stop(struct mclag_group *group);
void mclag_monitor_sweep(struct work_struct *work);
void mclag_monitor_note_loss(struct mclag_group *group, enum mclag_cause cause);

/* Each has it look at the group. A report ends in a notification. */
void mclag_monitor_kick(struct mclag_group *group);
void mclag_monitor_kick_next_tick(struct mclag_group *group);
void mclag_monitor_report(struct mclag_group *group);
void mclag_monitor_report_all(struct mclag_net *mn);

#endif
