/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_FSM_H
#define MCLAG_FSM_H

#include "choice.h"

/* Times are milliseconds on any clock that does not go back. */

struct mclag_fsm {
	enum mclag_state state;
	enum mclag_cause cause;
	u64 since;
};

/* Makes one transition at most, and says if it did. @loss is why members are
 * missing, if they are.
 */
bool mclag_fsm_step(struct mclag_fsm *fsm, const struct mclag_view *view, enum mclag_cause loss,
		    u32 hold_time, u64 now);

struct mclag_damp_config {
	u32 penalty;
	u32 flaps;
	u32 max;
};

struct mclag_damp {
	u64 paid;	/* when the penalties so far will be paid off */
	u32 flaps;
};

void mclag_damp_flap(struct mclag_damp *damp, const struct mclag_damp_config *config, u64 now);
u32 mclag_damp_left(const struct mclag_damp *damp, const struct mclag_damp_config *config, u64 now);

#endif
