// SPDX-License-Identifier: GPL-2.0
#include "domain/policy.h"

static struct policy_output held(u32 hold, const char *why)
{
	return (struct policy_output){ .hold = hold, .why = why };
}

struct policy_output policy_decide(const struct policy_input *in)
{
	bool awaiting_takeover = in->in_service && in->others_ready && !in->others_serving;
	bool released = in->hold == MCLAG_HOLD_NONE;
	struct policy_output out = {};

	/* First, because the module's hold is where a drain survives a restart. */
	if (in->drained && !awaiting_takeover)
		return held(MCLAG_HOLD_DRAIN, "drained for maintenance");
	if (in->bridge_fault)
		return held(MCLAG_HOLD_MISMATCH, in->bridge_fault);
	if (in->hold == MCLAG_HOLD_BOOT && in->booting)
		return held(MCLAG_HOLD_BOOT, "waiting for sessions, state and MAC addresses");
	if (in->split_loser)
		return held(MCLAG_HOLD_SPLIT, "the domain is split and another side forwards");
	if (in->hold == MCLAG_HOLD_SPLIT && in->rejoining)
		return held(MCLAG_HOLD_SPLIT, "catching up after a split");
	if (in->no_uplink)
		return held(MCLAG_HOLD_UPLINKS, "every uplink is down");

	if (in->resyncing) {
		if (!released && in->hold != MCLAG_HOLD_DRAIN &&
		    !(in->hold == MCLAG_HOLD_STANDBY && in->requested))
			return held(in->hold, "kept until the peers have been heard");
	} else if (in->pe_mismatch && in->others_ready) {
		return held(MCLAG_HOLD_MISMATCH, in->pe_mismatch);
	} else if (in->group_mismatch) {
		return held(MCLAG_HOLD_MISMATCH, in->group_mismatch);
	} else if (in->standby && !in->requested && in->served_elsewhere &&
		   !(released && in->restart_grace)) {
		return held(MCLAG_HOLD_STANDBY, "no PE needs these members");
	} else if (in->awaits_routes && !in->in_service) {
		return held(MCLAG_HOLD_RESTORE, "waiting for routes");
	}

	out.fallback_claimed = in->fallback_wanted && !in->lacp_heard && !in->fallback_taken;
	out.fallback = out.fallback_claimed && in->fallback_confirmed;
	return out;
}
