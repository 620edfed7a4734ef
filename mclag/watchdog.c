// SPDX-License-Identifier: GPL-2.0
/* mclagd renews a lease while it runs. If an ICL fails after the lease has lapsed,
 * the watchdog sees to it that only one side of the split forwards.
 */
#include "choice.h"
#include "icl.h"

/* True if the groups' holds must change. */
bool mclag_watchdog_update(struct mclag_icl *icl)
{
	const struct mclag_heartbeat *heartbeat = &icl->heartbeat;
	enum mclag_split old = icl->watchdog.split, split = old;
	const struct mclag_net *mn = icl->mn;
	bool daemon_up = mclag_daemon_is_up(mn);

	lockdep_assert_held(&icl->lock);

	/* Once it is lost, what the peer says over half a link changes nothing. */
	if (icl->alive || (split == MCLAG_SPLIT_LOST && daemon_up))
		split = MCLAG_SPLIT_POSSIBLE;
	else if (split == MCLAG_SPLIT_POSSIBLE && !daemon_up && READ_ONCE(mn->lease_end) &&
		 mclag_loses_split(heartbeat->peer.flags, heartbeat->peer.rank,
				   READ_ONCE(mn->rank)))
		split = MCLAG_SPLIT_LOST;
	WRITE_ONCE(icl->watchdog.split, split);
	return (split == MCLAG_SPLIT_LOST) != (old == MCLAG_SPLIT_LOST);
}

void mclag_watchdog_forget_peer(struct mclag_icl *icl)
{
	lockdep_assert_held(&icl->lock);

	WRITE_ONCE(icl->watchdog.split, MCLAG_SPLIT_NO_PEER);
}

/* Needs RCU. A mclagd that runs on after an ICL failed has dealt with it. */
void mclag_watchdog_renew(struct mclag_net *mn, u32 time, u64 rank, bool split_peer)
{
	struct mclag_icl *icl;

	WRITE_ONCE(mn->rank, rank);
	WRITE_ONCE(mn->lease_end, time ? mclag_now() + time : 0);
	mclag_for_each_icl(icl, mn) {
		spin_lock_bh(&icl->lock);
		if (time || icl->watchdog.split != MCLAG_SPLIT_LOST)
			WRITE_ONCE(icl->watchdog.split, icl->alive || split_peer ?
				   MCLAG_SPLIT_POSSIBLE : MCLAG_SPLIT_NO_PEER);
		spin_unlock_bh(&icl->lock);
	}
}

/* What becomes of a group's @hold. A mclagd that returns finds the watchdog's
 * still in place, so nothing forwards before it has decided.
 */
u32 mclag_watchdog_hold(struct mclag_net *mn, u32 hold)
{
	struct mclag_icl *icl;

	if ((hold && hold != MCLAG_HOLD_WATCHDOG) || mclag_daemon_is_up(mn))
		return hold;
	mclag_for_each_icl(icl, mn)
		if (READ_ONCE(icl->watchdog.split) == MCLAG_SPLIT_LOST)
			return MCLAG_HOLD_WATCHDOG;
	return MCLAG_HOLD_NONE;
}
