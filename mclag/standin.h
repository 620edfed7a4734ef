/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_STANDIN_H
#define MCLAG_STANDIN_H

#include <net/rtnetlink.h>

#include "group.h"

extern struct rtnl_link_ops mclag_link_ops;

struct mclag_group *mclag_group_of_standin(const struct net_device *dev);
int mclag_standin_enslave(struct mclag_group *group, struct net_device *bond,
			  struct netlink_ext_ack *extack);
void mclag_standin_step_aside(struct mclag_group *group);

#endif
