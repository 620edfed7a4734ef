/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_REPORT_H
#define MCLAG_REPORT_H

#include "group.h"
#include "instance.h"
#include "node.h"

void mclag_group_notify(struct mclag_group *group, u8 cmd);
void mclag_icl_notify(struct mclag_icl *icl);
void mclag_node_notify(struct mclag_node *node, const struct mclag_instance *instance);

#endif
