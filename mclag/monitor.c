// SPDX-License-Identifier: GPL-2.0
/* Each group's bookkeeping: what became of its members, the state machine, and
 * who must be told. Frames do not wait for it, and it never takes RTNL.
 */
#include "private.h"
#include "trace.h"

/* The bond announces neither its transmit array nor an LACP timeout. */
#define POLL_UNSETTLED_MS	50
#define POLL_MS			1000

/* Open vSwitch, for one, says Collecting a moment before it does. */
#define LACP_SETTLE_MS		200

/* Dead ends and unanswered LACPDUs are repeated; a dead end lapses unless it is. */
#define REPEAT_MS		900
#define DEAD_END_LAPSE_MS	4000

/* What is to be sent once the lock is dropped. */
struct errands {
	unsigned long announce;		/* member slots */
	struct mclag_icl *tell[MCLAG_MAX_PATHS];
	bool dead_end[MCLAG_MAX_PATHS];
	u32 delay;
};

void mclag_monitor_kick(struct mclag_group *group)
{
	if (!test_and_set_bit(0, &group->kicked))
		mod_delayed_work(system_highpri_wq, &group->monitor, 0);
}

/* A kick that ends in a notification. */
void mclag_monitor_report(struct mclag_group *group)
{
	spin_lock_bh(&group->lock);
	group->changed = true;
	spin_unlock_bh(&group->lock);
	mclag_monitor_kick(group);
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

/* The stack reports a hundred losses of carrier a second. A card has more ports. */
void mclag_monitor_sweep(struct work_struct *work)
{
	struct mclag_net *mn = container_of(work, struct mclag_net, sweep.work);
	struct mclag_member *member;
	struct mclag_group *group;
	unsigned long id;

	rcu_read_lock();
	xa_for_each(&mn->groups, id, group)
		mclag_for_each_member(member, group)
			if (mclag_link_epoch(member->dev) != READ_ONCE(member->seen_epoch))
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
	if (READ_ONCE(member->closed))
		return MCLAG_MEMBER_STATE_HELD;
	if (!mclag_link_is_up(member->dev))
		return MCLAG_MEMBER_STATE_NO_CARRIER;
	if (group->lacp && !mclag_slave_hears_lacp(member->slave))
		return MCLAG_MEMBER_STATE_NO_PARTNER;
	if (!group->open)
		return MCLAG_MEMBER_STATE_HELD;
	if (group->lacp && (member->lacp_epoch < 0 || !mclag_slave_ce_collects(member->slave)))
		return MCLAG_MEMBER_STATE_NOT_COLLECTING;
	return MCLAG_MEMBER_STATE_INACTIVE;
}

static bool state_works(enum mclag_member_state state)
{
	return state <= MCLAG_MEMBER_STATE_FALLBACK;
}

static void member_lost(struct mclag_member *member, enum mclag_member_state state, bool flapped,
			u64 now)
{
	struct mclag_group *group = member->group;

	if (flapped)
		queue_delayed_work(system_highpri_wq, &group->mn->sweep, 1);
	if (!group->open) {
		group->loss = group->config.hold ? MCLAG_CAUSE_HELD : MCLAG_CAUSE_BOND_DOWN;
		return;
	}
	if (flapped || state == MCLAG_MEMBER_STATE_NO_CARRIER)
		group->loss = MCLAG_CAUSE_CARRIER_LOST;
	else if (state == MCLAG_MEMBER_STATE_INACTIVE)
		group->loss = MCLAG_CAUSE_MEMBER_REMOVED;
	else
		group->loss = MCLAG_CAUSE_LACP_LOST;
	mclag_damp_flap(&member->damp, &group->config.damp, now);
}

static void watch_lacp(struct mclag_member *member, u64 now, struct errands *errands)
{
	struct mclag_lacpdu pdu;
	bool unconfirmed;

	mclag_slave_lacpdu(member->slave, &pdu);
	if (!mclag_link_is_up(member->dev) || !mclag_slave_hears_lacp(member->slave))
		memset(&pdu.partner, 0, sizeof(pdu.partner));
	member->group->changed |= !!memcmp(&member->partner, &pdu.partner, sizeof(pdu.partner));
	member->partner = pdu.partner;

	/* The bond thinks all is well, so it will not speak up by itself. */
	unconfirmed = member->lacp_epoch != mclag_link_epoch(member->dev) &&
		      mclag_slave_ce_collects(member->slave);
	if (!is_zero_ether_addr(member->partner.id.system) &&
	    (member->announce || (unconfirmed && now >= member->announced + REPEAT_MS))) {
		errands->announce |= BIT(member->slot);
		member->announced = now;
	}
	member->announce = false;
}

static void watch_member(struct mclag_member *member, bool working, u64 now,
			 struct errands *errands)
{
	struct mclag_group *group = member->group;
	int epoch = mclag_link_epoch(member->dev);
	bool flapped = epoch != member->seen_epoch;
	enum mclag_member_state state;
	u32 damp_left, wait;

	if (state_works(member->state) && (!working || flapped))
		member_lost(member, member_state(member, false, false), flapped, now);
	WRITE_ONCE(member->seen_epoch, epoch);

	damp_left = mclag_damp_left(&member->damp, &group->config.damp, now);
	if (group->lacp && (!working || (member->settled && !state_works(member->state))))
		member->settled = now + LACP_SETTLE_MS;
	wait = max_t(s64, damp_left, member->settled - now);
	WRITE_ONCE(member->withheld, wait > 0);
	if (wait && working)
		errands->delay = min(errands->delay, wait);

	state = member_state(member, working, damp_left);
	if (state != member->state) {
		member->state = state;
		group->changed = true;
		trace_mclag_member_state(member);
	}
	if (state == MCLAG_MEMBER_STATE_INACTIVE)
		errands->delay = min_t(u32, errands->delay, POLL_UNSETTLED_MS);
	if (group->lacp)
		watch_lacp(member, now, errands);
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
		if (mclag_slave_gave_up_lacp(member->slave) &&
		    (slot < 0 || member->slot == group->fallback))
			slot = member->slot;
	}
	return slot;
}

static void watch_paths(struct mclag_group *group, u64 now, struct errands *errands)
{
	bool repeat = now >= group->told + REPEAT_MS;
	struct mclag_path *path;
	struct mclag_icl *icl;

	if (repeat)
		group->told = now;
	mclag_for_each_path(path, icl, group) {
		unsigned int i = path - group->paths;
		enum mclag_grade onward;
		bool dead_end;

		if (path->dead_end && now >= path->heard + DEAD_END_LAPSE_MS) {
			WRITE_ONCE(path->dead_end, false);
			group->changed = true;
		}

		mclag_best_icl(group, icl, &onward);
		dead_end = !group->forwarding && onward <= MCLAG_GRADE_DEAD_END;
		if (dead_end != path->told_dead_end || (dead_end && repeat)) {
			errands->tell[i] = icl;
			errands->dead_end[i] = dead_end;
		}
		path->told_dead_end = dead_end;
	}
}

static void follow_watchdog(struct mclag_group *group)
{
	u32 hold = mclag_watchdog_hold(group->mn, group->config.hold);

	if (hold == group->config.hold)
		return;
	group->config.hold = hold;
	group->changed = true;
	mclag_group_update_open(group);
}

static void watch_group(struct mclag_group *group, struct errands *errands)
{
	struct mclag_member *member;
	u64 now = mclag_now();
	struct mclag_view view;

	lockdep_assert_held(&group->lock);

	follow_watchdog(group);
	WRITE_ONCE(group->fallback, choose_fallback(group));
	mclag_view_group(group, NULL, &view);
	view.dampened = 0;
	mclag_for_each_member(member, group) {
		watch_member(member, view.working & BIT(member->slot), now, errands);
		view.dampened |= member->withheld ? BIT(member->slot) : 0;
	}
	atomic_add(!!view.working - group->forwarding, &group->mn->forwarding);
	WRITE_ONCE(group->forwarding, !!view.working);

	/* A stand-in that has yet to be enslaved stands for nothing. */
	if (!rcu_access_pointer(group->bond) && !READ_ONCE(group->covered))
		return;

	watch_paths(group, now, errands);
	while (mclag_fsm_step(&group->fsm, &view, group->loss, group->config.hold_time, now)) {
		trace_mclag_group_state(group);
		group->changed = true;
	}
	if (group->fsm.state == MCLAG_STATE_LEAVING)
		errands->delay = min_t(u64, errands->delay,
				       group->fsm.since + group->config.hold_time - now);

	WRITE_ONCE(group->steady, group->fsm.state == MCLAG_STATE_STANDBY &&
		   group->config.min_links == 1 && !group->config.yield_floods);
}

static void run_errands(struct mclag_group *group, const struct errands *errands)
{
	struct mclag_member *member;
	unsigned int i;

	for (i = 0; i < MCLAG_MAX_PATHS; i++)
		if (errands->tell[i] && mclag_icl_takes_marks(errands->tell[i]))
			mclag_beacon_send(errands->tell[i], group->id, errands->dead_end[i]);
	mclag_for_each_member(member, group)
		if (errands->announce & BIT(member->slot))
			mclag_lacp_announce(member);
}

void mclag_monitor_work(struct work_struct *work)
{
	struct mclag_group *group = container_of(work, struct mclag_group, monitor.work);
	struct errands errands = { .delay = POLL_MS };
	bool changed, polled;

	/* Ordered: a kick that found the bit still set has made its change by now. */
	polled = !test_and_clear_bit(0, &group->kicked);

	rcu_read_lock();
	spin_lock_bh(&group->lock);
	if (group->dying) {
		spin_unlock_bh(&group->lock);
		goto out;
	}
	watch_group(group, &errands);
	changed = group->changed || (polled && group->minor_change);
	group->changed = false;
	group->minor_change &= !changed;
	spin_unlock_bh(&group->lock);

	run_errands(group, &errands);
	if (changed)
		mclag_group_notify(group, MCLAG_CMD_GROUP_CHANGE_NTF);
	queue_delayed_work(system_highpri_wq, &group->monitor, msecs_to_jiffies(errands.delay));
out:
	rcu_read_unlock();
}
