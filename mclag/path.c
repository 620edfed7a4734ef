// SPDX-License-Identifier: GPL-2.0
/* A group's ICLs, and which of them carries its frames. A PE that has neither a
 * member nor a way on tells its peers that it is a dead end, so that they share
 * no flow with it.
 */
#include "group.h"

/* A dead end is repeated, and lapses unless it is. */
#define DEAD_END_REPEAT_MS	900
#define DEAD_END_LAPSE_MS	4000

/* A returned frame crosses three times, and the next would probably do so too. */
#define MARK_AFTER_RETURN	HZ

void mclag_paths_get(const struct mclag_group *group, const struct net_device *except,
		     struct mclag_path_list *list)
{
	const struct mclag_path *path;
	struct mclag_icl *icl;

	list->count = 0;
	mclag_for_each_path(path, icl, group) {
		if (icl->dev == except)
			continue;
		list->dev[list->count] = icl->dev;
		list->reach[list->count++] = READ_ONCE(path->reach);
	}
}

/* Fails only for want of memory for an ICL that is new. */
int mclag_paths_set(struct mclag_group *group, const struct mclag_path_list *list)
{
	struct mclag_icl *icls[MCLAG_MAX_PATHS] = {};
	unsigned int i;
	int err = 0;

	for (i = 0; i < list->count; i++) {
		struct mclag_icl *icl = mclag_icl_get(list->dev[i]);

		err = PTR_ERR_OR_ZERO(icl);
		if (err)
			goto put;
		icls[i] = icl;
	}

	spin_lock_bh(&group->lock);
	for (i = 0; i < MCLAG_MAX_PATHS; i++) {
		struct mclag_path *path = &group->paths[i];

		if (icls[i] != mclag_path_icl(path)) {
			WRITE_ONCE(path->dead_end, false);
			path->told_dead_end = false;
		}
		WRITE_ONCE(path->reach, icls[i] && list->reach[i]);
		icls[i] = rcu_replace_pointer(path->icl, icls[i], lockdep_rtnl_is_held());
	}
	spin_unlock_bh(&group->lock);
put:
	for (i = 0; i < MCLAG_MAX_PATHS; i++)
		if (icls[i])
			mclag_icl_put(icls[i]);
	return err;
}

/* Needs only RCU, so an ICL may have gone since @list was made. */
void mclag_paths_set_reach(struct mclag_group *group, const struct mclag_path_list *list)
{
	struct mclag_path *path;
	struct mclag_icl *icl;
	unsigned int i;

	spin_lock_bh(&group->lock);
	mclag_for_each_path(path, icl, group)
		for (i = 0; i < list->count; i++)
			if (list->dev[i] == icl->dev)
				WRITE_ONCE(path->reach, list->reach[i]);
	spin_unlock_bh(&group->lock);
}

/* MCLAG_MAX_PATHS if the group does not use @icl. */
unsigned int mclag_path_slot(const struct mclag_group *group, const struct mclag_icl *icl)
{
	unsigned int slot = icl ? 0 : MCLAG_MAX_PATHS;

	while (slot < MCLAG_MAX_PATHS && mclag_path_icl(&group->paths[slot]) != icl)
		slot++;
	return slot;
}

static enum mclag_grade grade_of(const struct mclag_group *group, const struct mclag_path *path,
				 const struct mclag_icl *icl)
{
	struct mclag_path_view view = {
		.takes_marks = mclag_icl_takes_marks(icl),
		.alive = READ_ONCE(icl->alive),
		.dead_end = READ_ONCE(path->dead_end),
		.reach = READ_ONCE(path->reach),
		.no_peer_serves = READ_ONCE(group->ruling.flags) & MCLAG_STANDING_NO_PEER_SERVES,
	};

	return mclag_grade_path(&view);
}

bool mclag_path_reaches(const struct mclag_group *group, const struct mclag_icl *icl)
{
	unsigned int slot = mclag_path_slot(group, icl);

	return slot < MCLAG_MAX_PATHS &&
	       grade_of(group, &group->paths[slot], icl) == MCLAG_GRADE_REACHES;
}

struct mclag_icl *mclag_best_icl(const struct mclag_group *group, const struct mclag_icl *except,
				 enum mclag_grade *grade)
{
	struct mclag_icl *icl, *best = NULL;
	const struct mclag_path *path;

	*grade = MCLAG_GRADE_DOWN;
	mclag_for_each_path(path, icl, group) {
		enum mclag_grade this = grade_of(group, path, icl);

		if (icl != except && this > *grade) {
			*grade = this;
			best = icl;
		}
	}
	return best;
}

void mclag_path_note_return(struct mclag_group *group, const struct mclag_icl *icl)
{
	unsigned int slot = mclag_path_slot(group, icl);

	if (slot < MCLAG_MAX_PATHS)
		WRITE_ONCE(group->paths[slot].returned, jiffies);
}

/* Whether the group's known unicast may cross @icl without a mark. */
bool mclag_path_goes_plain(const struct mclag_group *group, const struct mclag_icl *icl)
{
	unsigned int slot = mclag_path_slot(group, icl);
	unsigned long returned;

	if (slot == MCLAG_MAX_PATHS || !mclag_icl_may_send_plain(icl))
		return false;
	returned = READ_ONCE(group->paths[slot].returned);
	return !time_in_range(jiffies, returned, returned + MARK_AFTER_RETURN);
}

void mclag_path_hear(struct mclag_group *group, const struct mclag_icl *icl, bool dead_end)
{
	unsigned int slot;
	bool news = false;

	spin_lock(&group->lock);
	slot = mclag_path_slot(group, icl);
	if (slot < MCLAG_MAX_PATHS) {
		news = dead_end != group->paths[slot].dead_end;
		WRITE_ONCE(group->paths[slot].dead_end, dead_end);
		group->paths[slot].heard = mclag_now();
	}
	spin_unlock(&group->lock);

	if (news)
		mclag_monitor_report(group);
}

/* For the monitor. True if a dead end has lapsed. */
bool mclag_paths_watch(struct mclag_group *group, u64 now, struct mclag_path_news *news)
{
	struct mclag_path *path;
	struct mclag_icl *icl;
	bool lapsed = false;

	lockdep_assert_held(&group->lock);

	mclag_for_each_path(path, icl, group) {
		unsigned int slot = path - group->paths;
		enum mclag_grade onward;
		bool dead_end;

		if (path->dead_end && now >= path->heard + DEAD_END_LAPSE_MS) {
			WRITE_ONCE(path->dead_end, false);
			lapsed = true;
		}

		mclag_best_icl(group, icl, &onward);
		dead_end = mclag_is_dead_end(group->monitor.forwarding, onward);
		if (dead_end != path->told_dead_end ||
		    (dead_end && now >= path->told + DEAD_END_REPEAT_MS)) {
			news->icl[slot] = icl;
			news->kind[slot] = dead_end ? MCLAG_KIND_DEAD_END : MCLAG_KIND_WAY_ON;
			path->told = now;
		}
		path->told_dead_end = dead_end;
	}
	return lapsed;
}

void mclag_paths_tell(const struct mclag_group *group, const struct mclag_path_news *news)
{
	unsigned int slot;

	for (slot = 0; slot < MCLAG_MAX_PATHS; slot++)
		if (news->icl[slot] && mclag_icl_takes_marks(news->icl[slot]))
			mclag_beacon_send(news->icl[slot], news->kind[slot], group->id);
}
