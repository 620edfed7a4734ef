// SPDX-License-Identifier: GPL-2.0
/* One marked copy of a flood serves all the groups that are redirected over one ICL.
 *
 * The bridge gives each bond a clone, one after the other. We keep the first, and note
 * the groups of those that share its data. The next other frame, or else the end of the
 * softirq, sends it with their ids. So the set is exactly what the bridge and its rules
 * chose, and the peer needs no state.
 */
#include <linux/interrupt.h>

#include "note.h"
#include "set.h"

#define ID_BITS	(U16_MAX + 1)

/**
 * struct mclag_set - the flood that one CPU is collecting groups for
 * @lock: guards the rest; another CPU may take over @tasklet
 * @skb: tagged for the ICL, which is its dev and is held; or NULL
 * @mark: its group is the lowest in @ids, and its last group the highest
 * @tasklet: sends it
 * @ranges: room to build a mark in
 * @ids: of the groups
 */
struct mclag_set {
	spinlock_t lock;	/* see above */
	struct sk_buff *skb;
	struct mclag_mark mark;
	struct tasklet_struct tasklet;
	struct mclag_id_range ranges[U8_MAX];
	DECLARE_BITMAP(ids, ID_BITS);
};

static struct mclag_set __percpu *sets;

/* Moves the lowest ids into @mark, as many as the ICL has room for. True if more are left. */
static bool fill_mark(struct mclag_set *set, struct mclag_mark *mark)
{
	unsigned int limit = set->mark.last_group + 1, first = set->mark.group, end;

	*mark = set->mark;
	mark->last_group = 0;
	mark->ranges = set->ranges;
	do {
		end = find_next_zero_bit(set->ids, limit, first);
		bitmap_clear(set->ids, first, end - first);
		if (!mark->last_group)
			mark->last_group = end - 1;
		else
			set->ranges[mark->n_ranges++] =
				(struct mclag_id_range){ htons(first), htons(end - 1) };
		first = find_next_bit(set->ids, limit, end);
	} while (first < limit && mark->n_ranges < ARRAY_SIZE(set->ranges) &&
		 mclag_skb_fits(set->skb, set->skb->dev,
				mclag_mark_len(mark) + sizeof(*set->ranges)));
	set->mark.group = first;
	return first < limit;
}

static void mark_copies(struct mclag_set *set, struct sk_buff_head *copies)
{
	struct mclag_net *mn = mclag_pernet(dev_net(set->skb->dev));
	struct mclag_group *group;
	struct mclag_mark mark;
	struct sk_buff *skb;
	bool more;

	skb_get_hash(set->skb);
	do {
		more = fill_mark(set, &mark);
		skb = more ? skb_clone(set->skb, GFP_ATOMIC) : set->skb;
		if (skb && mclag_skb_mark(skb, &mark)) {
			__skb_queue_tail(copies, skb);
			continue;
		}
		kfree_skb(skb);
		group = xa_load(&mn->groups, mark.group);
		if (group)
			mclag_count(group, DROP_NO_MEMORY);
	} while (more);
	WRITE_ONCE(set->skb, NULL);
}

/* Not under the lock: an ICL that is a tunnel may lead back here. */
static void send_set(struct mclag_set *set)
{
	struct net_device *dev = NULL;
	struct sk_buff_head copies;
	struct sk_buff *skb;

	__skb_queue_head_init(&copies);
	rcu_read_lock();
	spin_lock(&set->lock);
	if (set->skb) {
		dev = set->skb->dev;
		mark_copies(set, &copies);
	}
	spin_unlock(&set->lock);
	rcu_read_unlock();

	while ((skb = __skb_dequeue(&copies))) {
		mclag_note_set(skb, MCLAG_NOTE_FOR_ICL, 0);
		dev_queue_xmit(skb);
	}
	dev_put(dev);
}

static void send_later(struct tasklet_struct *tasklet)
{
	send_set(container_of(tasklet, struct mclag_set, tasklet));
}

/* Before any other frame is redirected, which would overtake it. */
void mclag_set_flush(void)
{
	struct mclag_set *set = this_cpu_ptr(sets);

	if (unlikely(READ_ONCE(set->skb)))
		send_set(set);
}

/* While we hold a clone, its data neither changes nor becomes another frame's. */
static bool is_same_flood(const struct mclag_set *set, const struct sk_buff *skb,
			  const struct mclag_mark *mark)
{
	return skb->data == set->skb->data && skb->len == set->skb->len &&
	       skb->dev == set->skb->dev && skb->priority == set->skb->priority &&
	       mark->tci == set->mark.tci && mark->hops == set->mark.hops &&
	       !test_bit(mark->group, set->ids);
}

static bool collect(struct mclag_set *set, struct sk_buff *skb, const struct mclag_mark *mark)
{
	if (!set->skb) {
		skb_dst_drop(skb);
		dev_hold(skb->dev);
		set->mark = *mark;
		WRITE_ONCE(set->skb, skb);
		tasklet_schedule(&set->tasklet);
	} else if (is_same_flood(set, skb, mark)) {
		consume_skb(skb);
	} else {
		return false;
	}
	__set_bit(mark->group, set->ids);
	set->mark.group = min(set->mark.group, mark->group);
	set->mark.last_group = max(set->mark.last_group, mark->group);
	return true;
}

/* For a frame that is tagged for @icl, and fits. False if it must go by itself. */
bool mclag_set_take(struct mclag_icl *icl, struct sk_buff *skb, const struct mclag_mark *mark)
{
	struct mclag_set *set = this_cpu_ptr(sets);
	bool taken = false;
	int tries;

	if (mark->kind != MCLAG_KIND_GROUP || !skb_cloned(skb) || skb_is_gso(skb) ||
	    READ_ONCE(icl->paths) < 2 ||
	    !(READ_ONCE(icl->heartbeat.peer.flags) & MCLAG_BEAT_TAKES_SETS)) {
		mclag_set_flush();
		return false;
	}
	skb->dev = icl->dev;
	for (tries = 2; tries && !taken; tries--) {
		spin_lock(&set->lock);
		taken = collect(set, skb, mark);
		spin_unlock(&set->lock);
		if (!taken)
			send_set(set);
	}
	return taken;
}

int mclag_sets_init(void)
{
	int cpu;

	sets = alloc_percpu(struct mclag_set);
	if (!sets)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		spin_lock_init(&per_cpu_ptr(sets, cpu)->lock);
		tasklet_setup(&per_cpu_ptr(sets, cpu)->tasklet, send_later);
	}
	return 0;
}

/* No frame is inside a hook by now. Killing a tasklet lets it run first. */
void mclag_sets_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		tasklet_kill(&per_cpu_ptr(sets, cpu)->tasklet);
	free_percpu(sets);
}
