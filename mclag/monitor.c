// SPDX-License-Identifier: GPL-2.0
/* Each group's bookkeeping: what became of its members, the state machine, and
 * who must be told. Frames do not wait for it, and it never takes RTNL.
 */
#include "member.h"
#include "node.h"
#include "report.h"
#include "trace.h"

/* The bond announces neither its transmit array nor an LACP timeout. */
#define POLL_UNSETTLED_MS	50
#define POLL_MS			1000

/* Open vSwitch, for one, says Collecting a moment before it does. */
#define LACP_SETTLE_MS		200

/* For a PHY to find its link, or for LACP to agree. */
#define COMES_INTO_SERVICE_MS	5000

/* Bits of mclag_monitor.flags. */
enum {
	MONITOR_KICKED,		/* it is due to run at once */
	MONITOR_NEXT_TICK,	/* or after a tick */
	MONITOR_NEWS,		/* listeners have not heard of something yet */
	MONITOR_STOPPED,
};

/* What one look has found; the frames are sent once the lock is dropped. */
struct findings {
	bool changed;
	unsigned long lacpdus;	/* member slots */
	struct mclag_path_news beacons;
	u32 delay;		/* until the next look */
};

void mclag_monitor_kick(struct mclag_group *group)
{
	if (!test_and_set_bit(MONITOR_KICKED, &group->monitor.flags))
		mod_delayed_work(system_highpri_wq, &group->monitor.work, 0);
}

/* Never puts off a run that is due sooner, however often it is called. */
void mclag_monitor_kick_next_tick(struct mclag_group *group)
{
	if (!test_and_set_bit(MONITOR_NEXT_TICK, &group->monitor.flags) &&
	    !test_bit(MONITOR_KICKED, &group->monitor.flags))
		mod_delayed_work(system_highpri_wq, &group->monitor.work, 1);
}

void mclag_monitor_report(struct mclag_group *group)
{
	set_bit(MONITOR_NEWS, &group->monitor.flags);
	mclag_monitor_kick(group);
}

void mclag_monitor_note_loss(struct mclag_group *group, enum mclag_cause cause)
{
	lockdep_assert_held(&group->lock);

	group->monitor.loss = cause;
}

void mclag_monitor_report_all(struct mclag_net *mn)
{
	struct mclag_group *group;
	unsigned long id;

	rcu_read_lock();
	xa_for_each(&mn->groups, id, group)
		mclag_monitor_report(group);
	rcu_read_unlock();
}

/* linkwatch is limited to a hundred events a second, and a failing card or switch
 * can take more ports than that with it.
 */
void mclag_monitor_sweep(struct work_struct *work)
{
	struct mclag_net *mn = container_of(work, struct mclag_net, sweep.work);
	struct mclag_member *member;
	struct mclag_group *group;
	unsigned long id;

	rcu_read_lock();
	xa_for_each(&mn->groups, id, group)
		mclag_for_each_member(member, group)
			if (mclag_link_epoch(member->dev) != READ_ONCE(member->watch.epoch))
				mclag_monitor_kick(group);
	rcu_read_unlock();
}

static enum mclag_member_state member_state(const struct mclag_member *member, bool working,
					    bool dampened)
{
	const struct mclag_group *group = member->group;

	if (working && mclag_member_is_fallback(member))
		return MCLAG_MEMBER_STATE_FALLBACK;
	if (working)
		return dampened ? MCLAG_MEMBER_STATE_DAMPENED : MCLAG_MEMBER_STATE_USABLE;
	if (READ_ONCE(member->fence.closed))
		return MCLAG_MEMBER_STATE_HELD;
	if (!mclag_link_is_up(member->dev))
		return MCLAG_MEMBER_STATE_NO_CARRIER;
	if (mclag_member_is_looped(member))
		return MCLAG_MEMBER_STATE_LOOPED;
	if (group->lacp && !mclag_slave_hears_lacp(member->slave))
		return MCLAG_MEMBER_STATE_NO_PARTNER;
	if (!mclag_group_is_open(group))
		return MCLAG_MEMBER_STATE_HELD;
	if (group->lacp && (member->lacp.epoch < 0 || !mclag_slave_ce_collects(member->slave)))
		return MCLAG_MEMBER_STATE_NOT_COLLECTING;
	return MCLAG_MEMBER_STATE_INACTIVE;
}

static bool state_works(enum mclag_member_state state)
{
	return state <= MCLAG_MEMBER_STATE_FALLBACK;
}

static enum mclag_cause loss_cause(const struct mclag_member *member, bool flapped)
{
	enum mclag_member_state state = member_state(member, false, false);
	const struct mclag_group *group = member->group;

	if (!mclag_group_is_open(group))
		return group->hold ? MCLAG_CAUSE_HELD : MCLAG_CAUSE_BOND_DOWN;
	if (flapped || state == MCLAG_MEMBER_STATE_NO_CARRIER || mclag_member_is_closing(member))
		return MCLAG_CAUSE_CARRIER_LOST;
	return state == MCLAG_MEMBER_STATE_INACTIVE ? MCLAG_CAUSE_MEMBER_REMOVED :
						      MCLAG_CAUSE_LACP_LOST;
}

static void watch_member(struct mclag_member *member, bool working, u64 now,
			 struct findings *found)
{
	struct mclag_member_watch *watch = &member->watch;
	struct mclag_group *group = member->group;
	int epoch = mclag_link_epoch(member->dev);
	bool flapped = epoch != watch->epoch;
	enum mclag_member_state state;
	u32 damp_left, wait;

	if (state_works(watch->state) && (!working || flapped)) {
		group->monitor.loss = loss_cause(member, flapped);
		if (mclag_group_is_open(group))
			mclag_damp_flap(&watch->damp, &group->config.damp, now);
		if (flapped)
			queue_delayed_work(system_highpri_wq, &group->mn->sweep, 1);
	}
	WRITE_ONCE(watch->epoch, epoch);

	damp_left = mclag_damp_left(&watch->damp, &group->config.damp, now);
	if (group->lacp && (!working || (watch->settled && !state_works(watch->state))))
		watch->settled = now + LACP_SETTLE_MS;
	wait = max_t(s64, damp_left, watch->settled - now);
	WRITE_ONCE(watch->damped, wait > 0);
	if (wait && working)
		found->delay = min(found->delay, wait);

	state = member_state(member, working, damp_left);
	if (state != watch->state) {
		watch->state = state;
		found->changed = true;
		trace_mclag_member_state(member);
	}
	if (state == MCLAG_MEMBER_STATE_INACTIVE)
		found->delay = min_t(u32, found->delay, POLL_UNSETTLED_MS);
	if (!group->lacp)
		return;
	found->changed |= mclag_lacp_watch_partner(member);
	if (mclag_lacp_must_announce(member, now, &found->delay))
		found->lacpdus |= BIT(member->slot);
}

/* Whether it works, or can be counted on to. A port that we set down shows no carrier
 * until some time after it is set up again.
 */
static bool is_leg(struct mclag_member *member, bool was_held, u64 now, struct findings *found)
{
	struct mclag_member_watch *watch = &member->watch;
	bool reopened = !member->group->lacp && !READ_ONCE(member->fence.keeps_link) &&
			(watch->expected ? now < watch->expected : was_held);

	switch (watch->state) {
	case MCLAG_MEMBER_STATE_HELD:
		watch->expected = 0;
		return !watch->stuck && member->group->bond_state >= MCLAG_BOND_DORMANT;
	case MCLAG_MEMBER_STATE_NO_CARRIER:
		if (!reopened)
			break;
		fallthrough;
	case MCLAG_MEMBER_STATE_NOT_COLLECTING:
	case MCLAG_MEMBER_STATE_INACTIVE:
		watch->expected = watch->expected ?: now + COMES_INTO_SERVICE_MS;
		if (now >= watch->expected)
			watch->stuck = true;
		else
			found->delay = min_t(u64, found->delay, watch->expected - now);
		return !watch->stuck;
	default:
		break;
	}
	watch->expected = 0;
	watch->stuck = false;
	return state_works(watch->state);
}

/* The first member that has given up on LACP, if none hears any. */
static int choose_fallback(struct mclag_group *group)
{
	int slot = MCLAG_CHOICE_NONE;
	struct mclag_member *member;

	if (!group->lacp || !group->config.lacp_fallback)
		return MCLAG_CHOICE_NONE;
	mclag_for_each_member(member, group) {
		if (!mclag_link_is_up(member->dev))
			continue;
		if (mclag_slave_hears_lacp(member->slave))
			return MCLAG_CHOICE_NONE;
		if (mclag_member_may_fall_back(member) &&
		    (slot < 0 || member->slot == group->monitor.fallback))
			slot = member->slot;
	}
	return slot;
}

static void watch_group(struct mclag_group *group, struct findings *found)
{
	struct mclag_monitor *monitor = &group->monitor;
	u32 hold_time = group->config.hold_time;
	struct mclag_member *member;
	u64 now = mclag_now();
	struct mclag_view view;
	u8 leg = 0;

	lockdep_assert_held(&group->lock);

	WRITE_ONCE(monitor->fallback, choose_fallback(group));
	mclag_view_members_of(group, &view);
	mclag_best_icl(group, NULL, &view.icl);
	view.dampened = 0;
	mclag_for_each_member(member, group) {
		bool was_held = member->watch.state == MCLAG_MEMBER_STATE_HELD;

		watch_member(member, view.working & BIT(member->slot), now, found);
		view.dampened |= member->watch.damped ? BIT(member->slot) : 0;
		leg |= is_leg(member, was_held, now, found) ? MCLAG_LEG_READY : 0;
	}
	leg |= view.working ? MCLAG_LEG_WORKS : 0;
	if (leg != monitor->leg) {
		WRITE_ONCE(monitor->leg, leg);
		mclag_node_touch(group->mn);
	}
	atomic_add(!!view.working - monitor->forwarding, &group->mn->forwarding);
	WRITE_ONCE(monitor->forwarding, !!view.working);
	if (group->bond_state == MCLAG_BOND_UNBOUND)
		return;

	found->changed |= mclag_paths_watch(group, now, &found->beacons);
	while (mclag_fsm_step(&monitor->fsm, &view, monitor->loss, hold_time, now)) {
		trace_mclag_group_state(group);
		found->changed = true;
	}
	if (monitor->fsm.state == MCLAG_STATE_LEAVING)
		found->delay = min_t(u64, found->delay, monitor->fsm.since + hold_time - now);
}

static void monitor_work(struct work_struct *work)
{
	struct mclag_group *group = container_of(work, struct mclag_group, monitor.work.work);
	unsigned long *flags = &group->monitor.flags;
	struct findings found = { .delay = POLL_MS };
	struct mclag_member *member;
	bool kicked;

	/* Ordered: whoever found a bit still set has made its change by now. */
	kicked = test_and_clear_bit(MONITOR_KICKED, flags);
	if (test_and_clear_bit(MONITOR_NEXT_TICK, flags) && kicked)
		found.delay = 1;
	found.changed = test_and_clear_bit(MONITOR_NEWS, flags);
	if (test_bit(MONITOR_STOPPED, flags))
		return;

	rcu_read_lock();
	spin_lock_bh(&group->lock);
	watch_group(group, &found);
	spin_unlock_bh(&group->lock);

	mclag_paths_tell(group, &found.beacons);
	mclag_for_each_member(member, group)
		if (found.lacpdus & BIT(member->slot))
			mclag_lacp_announce(member);
	rcu_read_unlock();

	if (found.changed)
		mclag_group_notify(group, MCLAG_CMD_GROUP_CHANGE_NTF);
	queue_delayed_work(system_highpri_wq, &group->monitor.work, msecs_to_jiffies(found.delay));
}

void mclag_monitor_init(struct mclag_group *group)
{
	group->monitor.fallback = MCLAG_CHOICE_NONE;
	group->monitor.fsm.since = mclag_now();
	INIT_DELAYED_WORK(&group->monitor.work, monitor_work);
}

void mclag_monitor_stop(struct mclag_group *group)
{
	set_bit(MONITOR_STOPPED, &group->monitor.flags);
	cancel_delayed_work_sync(&group->monitor.work);
	atomic_sub(group->monitor.forwarding, &group->mn->forwarding);
}
