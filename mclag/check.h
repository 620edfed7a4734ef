/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_CHECK_H
#define MCLAG_CHECK_H

#include "group.h"

int mclag_check_icl(struct net_device *dev, struct netlink_ext_ack *extack);
int mclag_check_link(struct net_device *icl, struct net_device *dev,
		     struct netlink_ext_ack *extack);
int mclag_check_member(const struct mclag_group *group, struct net_device *dev,
		       struct netlink_ext_ack *extack);
int mclag_check_room(const struct mclag_icl *icl, struct netlink_ext_ack *extack);
int mclag_check_group(struct net_device *bond, const struct mclag_path_list *list,
		      struct netlink_ext_ack *extack);
int mclag_check_standin(const struct mclag_group *group, struct net_device *bond,
			struct netlink_ext_ack *extack);
int mclag_check_devices(struct net_device *bond, struct net_device *icl, unsigned int skip,
			struct netlink_ext_ack *extack);
void mclag_find_fault(const struct mclag_group *group, char fault[MCLAG_WHY_LEN]);

#endif
