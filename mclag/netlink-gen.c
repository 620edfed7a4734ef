// SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)
/* Do not edit directly, auto-generated from: */
/*	Documentation/netlink/specs/mclag.yaml */
/* YNL-GEN kernel source */
/* To regenerate run: tools/net/ynl/ynl-regen.sh */

#include <net/netlink.h>
#include <net/genetlink.h>

#include "netlink-gen.h"

#include <uapi/linux/mclag.h>

/* Integer value ranges */
static const struct netlink_range_validation mclag_a_group_hold_time_range = {
	.max	= MCLAG_MAX_TIME,
};

static const struct netlink_range_validation mclag_a_group_damp_penalty_range = {
	.max	= MCLAG_MAX_TIME,
};

static const struct netlink_range_validation mclag_a_group_damp_max_range = {
	.max	= MCLAG_MAX_TIME,
};

/* Common nested types */
const struct nla_policy mclag_path_nl_policy[MCLAG_A_PATH_SELECTED + 1] = {
	[MCLAG_A_PATH_IFINDEX] = { .type = NLA_U32, },
	[MCLAG_A_PATH_IFNAME] = { .type = NLA_NUL_STRING, },
	[MCLAG_A_PATH_REACH] = NLA_POLICY_MAX(NLA_U32, 1),
	[MCLAG_A_PATH_DEAD_END] = { .type = NLA_U32, },
	[MCLAG_A_PATH_UP] = { .type = NLA_U32, },
	[MCLAG_A_PATH_SELECTED] = { .type = NLA_U32, },
};

const struct nla_policy mclag_peer_nl_policy[MCLAG_A_PEER_BACKUP_ALIVE + 1] = {
	[MCLAG_A_PEER_ID] = NLA_POLICY_MIN(NLA_U32, 1),
	[MCLAG_A_PEER_BACKUP_ADDRESS] = { .type = NLA_BE32, },
	[MCLAG_A_PEER_PRESENCE] = NLA_POLICY_MAX(NLA_U32, 2),
	[MCLAG_A_PEER_DAEMON_UP] = { .type = NLA_U32, },
	[MCLAG_A_PEER_DRAINED] = { .type = NLA_U32, },
	[MCLAG_A_PEER_BACKUP_ALIVE] = { .type = NLA_U32, },
};

/* MCLAG_CMD_GROUP_GET - do */
const struct nla_policy mclag_group_get_nl_policy[MCLAG_A_GROUP_ID + 1] = {
	[MCLAG_A_GROUP_ID] = { .type = NLA_U32, },
};

/* MCLAG_CMD_GROUP_NEW - do */
const struct nla_policy mclag_group_new_nl_policy[MCLAG_A_GROUP_WATCH_VLANS + 1] = {
	[MCLAG_A_GROUP_ID] = { .type = NLA_U32, },
	[MCLAG_A_GROUP_IFNAME] = { .type = NLA_NUL_STRING, .len = 15, },
	[MCLAG_A_GROUP_BOND] = { .type = NLA_U32, },
	[MCLAG_A_GROUP_PATH] = NLA_POLICY_NESTED(mclag_path_nl_policy),
	[MCLAG_A_GROUP_MIN_LINKS] = NLA_POLICY_RANGE(NLA_U32, 1, MCLAG_MAX_MEMBERS),
	[MCLAG_A_GROUP_HOLD_TIME] = NLA_POLICY_FULL_RANGE(NLA_U32, &mclag_a_group_hold_time_range),
	[MCLAG_A_GROUP_DAMP_PENALTY] = NLA_POLICY_FULL_RANGE(NLA_U32, &mclag_a_group_damp_penalty_range),
	[MCLAG_A_GROUP_DAMP_FLAPS] = NLA_POLICY_MAX(NLA_U32, MCLAG_MAX_DAMP_FLAPS),
	[MCLAG_A_GROUP_DAMP_MAX] = NLA_POLICY_FULL_RANGE(NLA_U32, &mclag_a_group_damp_max_range),
	[MCLAG_A_GROUP_HOP_LIMIT] = NLA_POLICY_RANGE(NLA_U32, 1, MCLAG_MAX_HOPS),
	[MCLAG_A_GROUP_HOLD] = NLA_POLICY_MAX(NLA_U32, 7),
	[MCLAG_A_GROUP_LACP_SYSTEM] = NLA_POLICY_EXACT_LEN(6),
	[MCLAG_A_GROUP_LACP_NODE] = NLA_POLICY_MAX(NLA_U32, MCLAG_MAX_LACP_NODE),
	[MCLAG_A_GROUP_LACP_FALLBACK] = NLA_POLICY_MAX(NLA_U32, 1),
	[MCLAG_A_GROUP_PASS_FLOODS] = NLA_POLICY_MAX(NLA_U32, 1),
	[MCLAG_A_GROUP_YIELD_FLOODS] = NLA_POLICY_MAX(NLA_U32, 1),
	[MCLAG_A_GROUP_HOLD_FIRM] = NLA_POLICY_MAX(NLA_U32, 1),
	[MCLAG_A_GROUP_WATCH_VLANS] = NLA_POLICY_MAX(NLA_U32, 1),
};

/* MCLAG_CMD_GROUP_SET - do */
const struct nla_policy mclag_group_set_nl_policy[MCLAG_A_GROUP_WATCH_VLANS + 1] = {
	[MCLAG_A_GROUP_ID] = { .type = NLA_U32, },
	[MCLAG_A_GROUP_BOND] = { .type = NLA_U32, },
	[MCLAG_A_GROUP_PATH] = NLA_POLICY_NESTED(mclag_path_nl_policy),
	[MCLAG_A_GROUP_MIN_LINKS] = NLA_POLICY_RANGE(NLA_U32, 1, MCLAG_MAX_MEMBERS),
	[MCLAG_A_GROUP_HOLD_TIME] = NLA_POLICY_FULL_RANGE(NLA_U32, &mclag_a_group_hold_time_range),
	[MCLAG_A_GROUP_DAMP_PENALTY] = NLA_POLICY_FULL_RANGE(NLA_U32, &mclag_a_group_damp_penalty_range),
	[MCLAG_A_GROUP_DAMP_FLAPS] = NLA_POLICY_MAX(NLA_U32, MCLAG_MAX_DAMP_FLAPS),
	[MCLAG_A_GROUP_DAMP_MAX] = NLA_POLICY_FULL_RANGE(NLA_U32, &mclag_a_group_damp_max_range),
	[MCLAG_A_GROUP_HOP_LIMIT] = NLA_POLICY_RANGE(NLA_U32, 1, MCLAG_MAX_HOPS),
	[MCLAG_A_GROUP_HOLD] = NLA_POLICY_MAX(NLA_U32, 7),
	[MCLAG_A_GROUP_LACP_SYSTEM] = NLA_POLICY_EXACT_LEN(6),
	[MCLAG_A_GROUP_LACP_NODE] = NLA_POLICY_MAX(NLA_U32, MCLAG_MAX_LACP_NODE),
	[MCLAG_A_GROUP_LACP_FALLBACK] = NLA_POLICY_MAX(NLA_U32, 1),
	[MCLAG_A_GROUP_PASS_FLOODS] = NLA_POLICY_MAX(NLA_U32, 1),
	[MCLAG_A_GROUP_YIELD_FLOODS] = NLA_POLICY_MAX(NLA_U32, 1),
	[MCLAG_A_GROUP_HOLD_FIRM] = NLA_POLICY_MAX(NLA_U32, 1),
	[MCLAG_A_GROUP_WATCH_VLANS] = NLA_POLICY_MAX(NLA_U32, 1),
};

/* MCLAG_CMD_GROUP_DEL - do */
const struct nla_policy mclag_group_del_nl_policy[MCLAG_A_GROUP_ID + 1] = {
	[MCLAG_A_GROUP_ID] = { .type = NLA_U32, },
};

/* MCLAG_CMD_ICL_GET - do */
const struct nla_policy mclag_icl_get_nl_policy[MCLAG_A_ICL_IFINDEX + 1] = {
	[MCLAG_A_ICL_IFINDEX] = { .type = NLA_U32, },
};

/* MCLAG_CMD_ICL_SET - do */
const struct nla_policy mclag_icl_set_nl_policy[MCLAG_A_ICL_INSTANCE + 1] = {
	[MCLAG_A_ICL_IFINDEX] = { .type = NLA_U32, },
	[MCLAG_A_ICL_ENCAP] = NLA_POLICY_MAX(NLA_U32, 1),
	[MCLAG_A_ICL_BLOCKED] = NLA_POLICY_MAX(NLA_U32, 1),
	[MCLAG_A_ICL_PEER] = { .type = NLA_U32, },
	[MCLAG_A_ICL_HEARTBEAT] = NLA_POLICY_MAX(NLA_U32, MCLAG_MAX_HEARTBEAT),
	[MCLAG_A_ICL_INSTANCE] = NLA_POLICY_MAX(NLA_U32, MCLAG_MAX_INSTANCE),
};

/* MCLAG_CMD_ICL_DEL - do */
const struct nla_policy mclag_icl_del_nl_policy[MCLAG_A_ICL_IFINDEX + 1] = {
	[MCLAG_A_ICL_IFINDEX] = { .type = NLA_U32, },
};

/* MCLAG_CMD_NODE_GET - do */
const struct nla_policy mclag_node_get_nl_policy[MCLAG_A_NODE_INSTANCE + 1] = {
	[MCLAG_A_NODE_INSTANCE] = NLA_POLICY_MAX(NLA_U32, MCLAG_MAX_INSTANCE),
};

/* MCLAG_CMD_NODE_SET - do */
const struct nla_policy mclag_node_set_nl_policy[MCLAG_A_NODE_INSTANCES + 1] = {
	[MCLAG_A_NODE_ID] = NLA_POLICY_MIN(NLA_U32, 1),
	[MCLAG_A_NODE_PRIORITY] = { .type = NLA_U32, },
	[MCLAG_A_NODE_HEARTBEAT] = NLA_POLICY_RANGE(NLA_U32, 1, MCLAG_MAX_HEARTBEAT),
	[MCLAG_A_NODE_BACKUP_PORT] = { .type = NLA_U16, },
	[MCLAG_A_NODE_BACKUP_KEY] = NLA_POLICY_EXACT_LEN(MCLAG_KEY_LEN),
	[MCLAG_A_NODE_PEER] = NLA_POLICY_NESTED(mclag_peer_nl_policy),
	[MCLAG_A_NODE_LEASE] = { .type = NLA_U32, },
	[MCLAG_A_NODE_UPLINK] = { .type = NLA_STRING, .len = 15, },
	[MCLAG_A_NODE_BACKUP_VRF] = { .type = NLA_NUL_STRING, .len = 15, },
	[MCLAG_A_NODE_ADDRESS] = { .type = NLA_BE32, },
	[MCLAG_A_NODE_INSTANCES] = NLA_POLICY_RANGE(NLA_U32, 1, MCLAG_MAX_INSTANCES),
};

/* MCLAG_CMD_DEVICES_CHECK - do */
const struct nla_policy mclag_devices_check_nl_policy[MCLAG_A_GROUP_SKIP + 1] = {
	[MCLAG_A_GROUP_BOND] = { .type = NLA_U32, },
	[MCLAG_A_GROUP_PATH] = NLA_POLICY_NESTED(mclag_path_nl_policy),
	[MCLAG_A_GROUP_SKIP] = { .type = NLA_U32, },
};

/* Ops table for mclag */
const struct genl_ops mclag_nl_ops[10] = {
	{
		.cmd		= MCLAG_CMD_GROUP_GET,
		.doit		= mclag_nl_group_get_doit,
		.dumpit		= mclag_nl_group_get_dumpit,
		.policy		= mclag_group_get_nl_policy,
		.maxattr	= MCLAG_A_GROUP_ID,
	},
	{
		.cmd		= MCLAG_CMD_GROUP_NEW,
		.doit		= mclag_nl_group_new_doit,
		.policy		= mclag_group_new_nl_policy,
		.maxattr	= MCLAG_A_GROUP_WATCH_VLANS,
		.flags		= GENL_UNS_ADMIN_PERM,
	},
	{
		.cmd		= MCLAG_CMD_GROUP_SET,
		.doit		= mclag_nl_group_set_doit,
		.policy		= mclag_group_set_nl_policy,
		.maxattr	= MCLAG_A_GROUP_WATCH_VLANS,
		.flags		= GENL_UNS_ADMIN_PERM,
	},
	{
		.cmd		= MCLAG_CMD_GROUP_DEL,
		.doit		= mclag_nl_group_del_doit,
		.policy		= mclag_group_del_nl_policy,
		.maxattr	= MCLAG_A_GROUP_ID,
		.flags		= GENL_UNS_ADMIN_PERM,
	},
	{
		.cmd		= MCLAG_CMD_ICL_GET,
		.doit		= mclag_nl_icl_get_doit,
		.dumpit		= mclag_nl_icl_get_dumpit,
		.policy		= mclag_icl_get_nl_policy,
		.maxattr	= MCLAG_A_ICL_IFINDEX,
	},
	{
		.cmd		= MCLAG_CMD_ICL_SET,
		.doit		= mclag_nl_icl_set_doit,
		.policy		= mclag_icl_set_nl_policy,
		.maxattr	= MCLAG_A_ICL_INSTANCE,
		.flags		= GENL_UNS_ADMIN_PERM,
	},
	{
		.cmd		= MCLAG_CMD_ICL_DEL,
		.doit		= mclag_nl_icl_del_doit,
		.policy		= mclag_icl_del_nl_policy,
		.maxattr	= MCLAG_A_ICL_IFINDEX,
		.flags		= GENL_UNS_ADMIN_PERM,
	},
	{
		.cmd		= MCLAG_CMD_NODE_GET,
		.doit		= mclag_nl_node_get_doit,
		.policy		= mclag_node_get_nl_policy,
		.maxattr	= MCLAG_A_NODE_INSTANCE,
	},
	{
		.cmd		= MCLAG_CMD_NODE_SET,
		.doit		= mclag_nl_node_set_doit,
		.policy		= mclag_node_set_nl_policy,
		.maxattr	= MCLAG_A_NODE_INSTANCES,
		.flags		= GENL_UNS_ADMIN_PERM,
	},
	{
		.cmd		= MCLAG_CMD_DEVICES_CHECK,
		.doit		= mclag_nl_devices_check_doit,
		.policy		= mclag_devices_check_nl_policy,
		.maxattr	= MCLAG_A_GROUP_SKIP,
		.flags		= GENL_UNS_ADMIN_PERM,
	},
};
