/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_NETLINK_H
#define MCLAG_NETLINK_H

#include "group.h"
#include "netlink-gen.h"

extern struct genl_family mclag_family;

int mclag_request_group(struct genl_info *info, struct mclag_group **group);
int mclag_request_icl(struct genl_info *info, struct mclag_icl **icl);

#endif
