/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* Do not edit directly, auto-generated from: */
/*	Documentation/netlink/specs/mclag.yaml */
/* YNL-GEN kernel header */
/* To regenerate run: tools/net/ynl/ynl-regen.sh */

#ifndef _LINUX_MCLAG_GEN_H
#define _LINUX_MCLAG_GEN_H

#include <net/netlink.h>
#include <net/genetlink.h>

#include <uapi/linux/mclag.h>

/* Common nested types */
extern const struct nla_policy mclag_path_nl_policy[MCLAG_A_PATH_SELECTED + 1];
extern const struct nla_policy mclag_peer_nl_policy[MCLAG_A_PEER_BACKUP_ALIVE + 1];

extern const struct nla_policy mclag_group_get_nl_policy[MCLAG_A_GROUP_ID + 1];

extern const struct nla_policy mclag_group_new_nl_policy[MCLAG_A_GROUP_WATCH_VLANS + 1];

extern const struct nla_policy mclag_group_set_nl_policy[MCLAG_A_GROUP_WATCH_VLANS + 1];

extern const struct nla_policy mclag_group_del_nl_policy[MCLAG_A_GROUP_ID + 1];

extern const struct nla_policy mclag_icl_get_nl_policy[MCLAG_A_ICL_IFINDEX + 1];

extern const struct nla_policy mclag_icl_set_nl_policy[MCLAG_A_ICL_INSTANCE + 1];

extern const struct nla_policy mclag_icl_del_nl_policy[MCLAG_A_ICL_IFINDEX + 1];

extern const struct nla_policy mclag_node_get_nl_policy[MCLAG_A_NODE_INSTANCE + 1];

extern const struct nla_policy mclag_node_set_nl_policy[MCLAG_A_NODE_INSTANCES + 1];

extern const struct nla_policy mclag_devices_check_nl_policy[MCLAG_A_GROUP_SKIP + 1];

/* Ops table for mclag */
extern const struct genl_ops mclag_nl_ops[10];

int mclag_nl_group_get_doit(struct sk_buff *skb, struct genl_info *info);
int mclag_nl_group_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
int mclag_nl_group_new_doit(struct sk_buff *skb, struct genl_info *info);
int mclag_nl_group_set_doit(struct sk_buff *skb, struct genl_info *info);
int mclag_nl_group_del_doit(struct sk_buff *skb, struct genl_info *info);
int mclag_nl_icl_get_doit(struct sk_buff *skb, struct genl_info *info);
int mclag_nl_icl_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
int mclag_nl_icl_set_doit(struct sk_buff *skb, struct genl_info *info);
int mclag_nl_icl_del_doit(struct sk_buff *skb, struct genl_info *info);
int mclag_nl_node_get_doit(struct sk_buff *skb, struct genl_info *info);
int mclag_nl_node_set_doit(struct sk_buff *skb, struct genl_info *info);
int mclag_nl_devices_check_doit(struct sk_buff *skb, struct genl_info *info);

enum {
	MCLAG_NLGRP_EVENTS,
};

#endif /* _LINUX_MCLAG_GEN_H */
