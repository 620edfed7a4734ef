/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_REPORT_H
#define MCLAG_REPORT_H

#include "group.h"

int mclag_group_get_doit(struct sk_buff *skb, struct genl_info *info);
int mclag_group_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
int mclag_icl_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
void mclag_group_notify(struct mclag_group *group, u8 cmd);
void mclag_icl_notify(struct mclag_icl *icl);

#endif
