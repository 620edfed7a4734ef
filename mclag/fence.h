/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_FENCE_H
#define MCLAG_FENCE_H

#include "main.h"

struct mclag_member;

/**
 * struct mclag_fence - a member's link, as a signal to the CE
 * @closed: set down by us, to hold it out of a static LAG
 * @keeps_link: its card keeps the link up when it is set down, so it never is
 * @closed_at: when it last was
 */
struct mclag_fence {
	bool closed;
	bool keeps_link;
	u64 closed_at;
};

void mclag_fence_adopt(struct mclag_member *member);
void mclag_fence_hold(struct mclag_member *member, bool hold);
void mclag_fence_off(struct mclag_member *member);
void mclag_unfence_work(struct work_struct *work);
void mclag_link_check_work(struct work_struct *work);

#endif
