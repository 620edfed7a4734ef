/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_RECHECK_H
#define MCLAG_RECHECK_H

#include "group.h"

void mclag_recheck_later(struct mclag_net *mn, struct mclag_group *group);
void mclag_recheck_work(struct work_struct *work);

#endif
