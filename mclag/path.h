/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_PATH_H
#define MCLAG_PATH_H

#include "choice.h"
#include "icl.h"

struct mclag_group;

/**
 * struct mclag_path - one ICL, as one group sees it
 * @icl: NULL if the slot is empty
 * @reach: mclagd's word that the CE lies this way
 * @dead_end: the far module's word that it does not
 * @told_dead_end: our last word to it
 * @heard: when it last said so
 * @told: when we did
 * @returned: the jiffy at which the peer last returned a plain frame
 *
 * The group's lock guards writes, except to @returned.
 */
struct mclag_path {
	struct mclag_icl __rcu *icl;
	bool reach;
	bool dead_end;
	bool told_dead_end;
	u64 heard;
	u64 told;
	unsigned long returned;
};

/* The ICLs that a request names. */
struct mclag_path_list {
	struct net_device *dev[MCLAG_MAX_PATHS];
	bool reach[MCLAG_MAX_PATHS];
	unsigned int count;
};

/* The beacons that are due, by slot. */
struct mclag_path_news {
	struct mclag_icl *icl[MCLAG_MAX_PATHS];
	enum mclag_kind kind[MCLAG_MAX_PATHS];
};

static inline struct mclag_icl *mclag_path_icl(const struct mclag_path *path)
{
	return rcu_dereference_rtnl(path->icl);
}

#define mclag_for_each_path(path, link, group)					\
	for (path = (group)->paths; path < (group)->paths + MCLAG_MAX_PATHS &&	\
	     (link = mclag_path_icl(path)); path++)

void mclag_paths_get(const struct mclag_group *group, const struct net_device *except,
		     struct mclag_path_list *list);
int mclag_paths_set(struct mclag_group *group, const struct mclag_path_list *list);
void mclag_paths_set_reach(struct mclag_group *group, const struct mclag_path_list *list);
unsigned int mclag_path_slot(const struct mclag_group *group, const struct mclag_icl *icl);
bool mclag_path_reaches(const struct mclag_group *group, const struct mclag_icl *icl);
struct mclag_icl *mclag_best_icl(const struct mclag_group *group, const struct mclag_icl *except,
				 enum mclag_grade *grade);

void mclag_path_note_return(struct mclag_group *group, const struct mclag_icl *icl);
bool mclag_path_goes_plain(const struct mclag_group *group, const struct mclag_icl *icl);

void mclag_path_hear(struct mclag_group *group, const struct mclag_icl *icl, bool dead_end);
bool mclag_paths_watch(struct mclag_group *group, u64 now, struct mclag_path_news *news);
void mclag_paths_tell(const struct mclag_group *group, const struct mclag_path_news *news);

#endif
