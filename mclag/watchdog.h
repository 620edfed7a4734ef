/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_WATCHDOG_H
#define MCLAG_WATCHDOG_H

#include "main.h"

struct mclag_icl;

/* What the failure of one ICL means; under that ICL's lock. */
enum mclag_split {
	MCLAG_SPLIT_NO_PEER,	/* none is known to be alive, so nothing is held */
	MCLAG_SPLIT_POSSIBLE,	/* the peer was alive when last heard of */
	MCLAG_SPLIT_LOST,	/* it forwards, so every group here is held */
};

struct mclag_watchdog {
	enum mclag_split split;
};

static inline bool mclag_daemon_is_up(const struct mclag_net *mn)
{
	return mclag_now() < READ_ONCE(mn->lease_end);
}

bool mclag_watchdog_update(struct mclag_icl *icl);
void mclag_watchdog_forget_peer(struct mclag_icl *icl);
void mclag_watchdog_renew(struct mclag_net *mn, u32 time, u64 rank, bool split_peer);
u32 mclag_watchdog_hold(struct mclag_net *mn, u32 hold);

#endif
