// SPDX-License-Identifier: GPL-2.0
/* What the modules at the two ends of an ICL tell each other, helper or not:
 *
 * - Heartbeats, which find an ICL that is frozen or works one way only, and let
 *   the watchdog leave one side forwarding when a helper is not there to.
 * - Dead ends, so that no flow is shared with a PE that would only drop it.
 */
#include <linux/pkt_sched.h>

#include "private.h"

/* Counted in ticks, not time: a machine that stalls does not blame its ICL. */
#define HEARTBEAT_MISSES	4

static bool is_attended(const struct mclag_net *mn)
{
	return mclag_now() < READ_ONCE(mn->lease_end);
}

void mclag_beacon_send(struct mclag_icl *icl, u16 group, u8 flags)
{
	static const u8 modules[ETH_ALEN] = { 0x03, 'm', 'c', 'l', 'a', 'g' };
	struct mclag_mark mark = { .group = group, .priority = TC_PRIO_CONTROL << 1 };
	struct mclag_beacon *beacon;
	struct sk_buff *skb;

	skb = netdev_alloc_skb(icl->dev, ETH_ZLEN);
	if (!skb)
		return;
	skb_reserve(skb, ETH_HLEN);
	skb_reset_network_header(skb);
	beacon = skb_put_zero(skb, ETH_ZLEN - ETH_HLEN);
	beacon->version = MCLAG_BEACON_VERSION;
	beacon->flags = flags;
	beacon->rank = cpu_to_be64(READ_ONCE(icl->mn->rank));
	beacon->heartbeat = htons(READ_ONCE(icl->heartbeat));
	eth_header(skb, icl->dev, MCLAG_BEACON_PROTO, modules, NULL, 0);
	skb->priority = TC_PRIO_CONTROL;

	skb = mclag_skb_mark(skb, &mark);
	if (skb)
		mclag_icl_xmit(icl, skb);
}

static void send_heartbeat(struct mclag_icl *icl)
{
	u8 flags = 0;

	if (READ_ONCE(icl->missed) <= HEARTBEAT_MISSES)
		flags |= MCLAG_BEAT_HEARS;
	if (is_attended(icl->mn))
		flags |= MCLAG_BEAT_ATTENDED;
	if (atomic_read(&icl->mn->forwarding))
		flags |= MCLAG_BEAT_FORWARDING;
	mclag_beacon_send(icl, 0, flags);
}

/* The peer keeps forwarding: its helper takes our silence for death, or it has
 * none either and the ranks decide.
 */
static bool should_yield(const struct mclag_icl *icl)
{
	const struct mclag_net *mn = icl->mn;

	if (icl->alive || !icl->contested || !READ_ONCE(mn->lease_end) || is_attended(mn))
		return false;
	return icl->peer_flags & MCLAG_BEAT_FORWARDING &&
	       (icl->peer_flags & MCLAG_BEAT_ATTENDED || icl->peer_rank < READ_ONCE(mn->rank));
}

static void update(struct mclag_icl *icl, bool news)
{
	bool alive, tripped, changed;

	spin_lock_bh(&icl->lock);
	alive = mclag_link_is_up(icl->dev) &&
		(!icl->heartbeat ||
		 (icl->missed <= HEARTBEAT_MISSES && icl->peer_flags & MCLAG_BEAT_HEARS));
	changed = alive != icl->alive;
	WRITE_ONCE(icl->alive, alive);
	if (icl->peer_flags && !mclag_link_is_up(icl->dev))
		WRITE_ONCE(icl->unheard, true);
	if (alive)
		icl->contested = true;
	else if (icl->ring)
		WRITE_ONCE(icl->blocked, true);

	/* Once tripped, what the peer says over half a link changes nothing. */
	tripped = should_yield(icl) || (icl->tripped && !alive && !is_attended(icl->mn));
	changed |= tripped != icl->tripped;
	WRITE_ONCE(icl->tripped, tripped);
	spin_unlock_bh(&icl->lock);

	if (changed || news)
		mclag_icl_notify(icl);
	if (changed)
		mclag_monitor_report_all(icl->mn);
}

/* After a change of carrier or of settings. */
void mclag_beacon_refresh(struct mclag_icl *icl)
{
	update(icl, true);
}

/* Both ends keep the faster one's pace, or it would miss the other's beats. */
static unsigned long pace(const struct mclag_icl *icl)
{
	return msecs_to_jiffies(min_not_zero(icl->heartbeat, icl->peer_heartbeat));
}

static void heartbeat_tick(struct timer_list *timer)
{
	struct mclag_icl *icl = container_of(timer, struct mclag_icl, timer);

	spin_lock(&icl->lock);
	if (icl->missed <= HEARTBEAT_MISSES)
		WRITE_ONCE(icl->missed, icl->missed + 1);
	if (icl->heartbeat)
		mod_timer(timer, jiffies + pace(icl) - 1);
	spin_unlock(&icl->lock);

	rcu_read_lock();
	update(icl, false);
	if (mclag_link_is_up(icl->dev))
		send_heartbeat(icl);
	rcu_read_unlock();
}

static void receive_heartbeat(struct mclag_icl *icl, const struct mclag_beacon *beacon)
{
	bool news, greet;

	spin_lock(&icl->lock);
	greet = icl->heartbeat && icl->missed > HEARTBEAT_MISSES;
	news = beacon->flags != icl->peer_flags;
	WRITE_ONCE(icl->missed, 0);
	WRITE_ONCE(icl->unheard, false);
	WRITE_ONCE(icl->peer_flags, beacon->flags);
	icl->peer_rank = be64_to_cpu(beacon->rank);
	if (icl->heartbeat && icl->peer_heartbeat != ntohs(beacon->heartbeat))
		mod_timer_pending(&icl->timer, jiffies);
	icl->peer_heartbeat = ntohs(beacon->heartbeat);
	spin_unlock(&icl->lock);

	update(icl, news);
	if (greet)
		send_heartbeat(icl);
}

static void receive_dead_end(struct mclag_icl *from, struct mclag_group *group, bool dead_end)
{
	struct mclag_path *path;
	struct mclag_icl *icl;
	bool news = false;

	spin_lock(&group->lock);
	mclag_for_each_path(path, icl, group) {
		if (icl != from)
			continue;
		news = dead_end != path->dead_end;
		WRITE_ONCE(path->dead_end, dead_end);
		path->heard = mclag_now();
	}

	/* The helper has a request to serve just now, and no use for this. */
	group->minor_change |= news;
	spin_unlock(&group->lock);
	if (news)
		mclag_monitor_kick(group);
}

/* False if it is malformed. */
bool mclag_beacon_receive(struct mclag_icl *icl, const struct sk_buff *skb, u16 id)
{
	struct mclag_beacon beacon;
	struct mclag_group *group;

	if (skb->protocol != htons(MCLAG_BEACON_PROTO) ||
	    skb_copy_bits(skb, ETH_HLEN, &beacon, sizeof(beacon)) ||
	    beacon.version != MCLAG_BEACON_VERSION)
		return false;

	group = xa_load(&icl->mn->groups, id);
	if (group)
		receive_dead_end(icl, group, beacon.flags & 1);
	else if (!id)
		receive_heartbeat(icl, &beacon);
	return true;
}

void mclag_beacon_init(struct mclag_icl *icl)
{
	spin_lock_init(&icl->lock);
	timer_setup(&icl->timer, heartbeat_tick, 0);
	icl->missed = HEARTBEAT_MISSES + 1;
	icl->alive = mclag_link_is_up(icl->dev);
}

void mclag_beacon_set_interval(struct mclag_icl *icl, u32 heartbeat)
{
	lockdep_assert_held(&icl->lock);

	if (heartbeat && !icl->heartbeat) {
		/* What was heard while nothing counted the misses may be old. */
		WRITE_ONCE(icl->missed, HEARTBEAT_MISSES + 1);
		icl->contested = false;

		/* Groups that did without heartbeats so far have a peer that may still. */
		WRITE_ONCE(icl->unheard, icl->users - icl->pinned == 1);
	}
	if (heartbeat && heartbeat != icl->heartbeat)
		mod_timer(&icl->timer, jiffies);
	WRITE_ONCE(icl->heartbeat, heartbeat);
}

/* Needs RCU. A helper that runs on after an ICL failed has dealt with it. */
void mclag_lease_renew(struct mclag_net *mn, u32 time, u64 rank, bool rival)
{
	struct mclag_icl *icl;

	WRITE_ONCE(mn->rank, rank);
	WRITE_ONCE(mn->lease_end, time ? mclag_now() + time : 0);
	mclag_for_each_icl(icl, mn) {
		spin_lock_bh(&icl->lock);
		icl->contested = icl->alive || rival;
		spin_unlock_bh(&icl->lock);
	}
}

/* What becomes of a group's @hold. A helper that returns finds the watchdog's
 * still in place, so nothing forwards before it has decided.
 */
u32 mclag_watchdog_hold(struct mclag_net *mn, u32 hold)
{
	struct mclag_icl *icl;

	if ((hold && hold != MCLAG_HOLD_WATCHDOG) || is_attended(mn))
		return hold;
	mclag_for_each_icl(icl, mn)
		if (READ_ONCE(icl->tripped))
			return MCLAG_HOLD_WATCHDOG;
	return MCLAG_HOLD_NONE;
}
