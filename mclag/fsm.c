// SPDX-License-Identifier: GPL-2.0
/* The draft's ICL membership state machine, and flap dampening. A failover
 * never waits for either: they decide only how a group returns.
 */
#include <linux/minmax.h>

#include "fsm.h"

static bool fsm_enter(struct mclag_fsm *fsm, enum mclag_state state, enum mclag_cause cause,
		      u64 now)
{
	WRITE_ONCE(fsm->state, state);
	fsm->cause = cause;
	fsm->since = now;
	return true;
}

bool mclag_fsm_step(struct mclag_fsm *fsm, const struct mclag_view *view, enum mclag_cause loss,
		    u32 hold_time, u64 now)
{
	bool useless = view->working && view->icl != MCLAG_GRADE_REACHES;
	bool needed = mclag_view_is_short(view) && !useless;
	enum mclag_cause relief = useless ? MCLAG_CAUSE_NO_REACH : MCLAG_CAUSE_RECOVERED;

	switch (fsm->state) {
	case MCLAG_STATE_STANDBY:
		if (needed)
			return fsm_enter(fsm, MCLAG_STATE_JOINING, loss, now);
		break;
	case MCLAG_STATE_JOINING:
		if (!needed)
			return fsm_enter(fsm, MCLAG_STATE_STANDBY, relief, now);
		if (view->icl != MCLAG_GRADE_DOWN)
			return fsm_enter(fsm, MCLAG_STATE_ACTIVE_MEMBER, fsm->cause, now);
		break;
	case MCLAG_STATE_ACTIVE_MEMBER:
		if (!needed)
			return fsm_enter(fsm, MCLAG_STATE_LEAVING, relief, now);
		if (view->icl == MCLAG_GRADE_DOWN)
			return fsm_enter(fsm, MCLAG_STATE_JOINING, fsm->cause, now);
		break;
	case MCLAG_STATE_LEAVING:
		if (needed)
			return fsm_enter(fsm, MCLAG_STATE_ACTIVE_MEMBER, loss, now);
		if (useless)
			return fsm_enter(fsm, MCLAG_STATE_STANDBY, relief, now);
		if (now >= fsm->since + hold_time)
			return fsm_enter(fsm, MCLAG_STATE_STANDBY, MCLAG_CAUSE_HOLD_EXPIRED, now);
		break;
	}
	return false;
}

static u64 damp_credit(const struct mclag_damp_config *config)
{
	return (u64)config->penalty * config->flaps;
}

void mclag_damp_flap(struct mclag_damp *damp, const struct mclag_damp_config *config, u64 now)
{
	damp->paid = min(max(damp->paid, now) + config->penalty,
			 now + damp_credit(config) + config->max);
	damp->flaps++;
}

u32 mclag_damp_left(const struct mclag_damp *damp, const struct mclag_damp_config *config, u64 now)
{
	u64 free_until = now + damp_credit(config);

	if (!config->penalty || damp->paid <= free_until)
		return 0;
	return min_t(u64, damp->paid - free_until, config->max);
}
