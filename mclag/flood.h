/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_FLOOD_H
#define MCLAG_FLOOD_H

#include "node.h"

/* Each needs the node's lock. */
bool mclag_flood_receive(struct mclag_node *node);
void mclag_flood_age(struct mclag_instance *instance);
void mclag_flood_own(struct mclag_node *node, struct mclag_instance *instance);

#endif
