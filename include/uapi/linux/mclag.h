/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* Do not edit directly, auto-generated from: */
/*	Documentation/netlink/specs/mclag.yaml */
/* YNL-GEN uapi header */
/* To regenerate run: tools/net/ynl/ynl-regen.sh */

#ifndef _UAPI_LINUX_MCLAG_H
#define _UAPI_LINUX_MCLAG_H

#define MCLAG_FAMILY_NAME	"mclag"
#define MCLAG_FAMILY_VERSION	1

#define MCLAG_MAX_GROUPS		4096
#define MCLAG_MAX_MEMBERS		31
#define MCLAG_MAX_PATHS			4
#define MCLAG_MAX_HOPS			15
#define MCLAG_MAX_TIME			3600000
#define MCLAG_MAX_LINKS			32
#define MCLAG_MAX_DAMP_FLAPS		1000
#define MCLAG_MAX_HEARTBEAT		10000
#define MCLAG_MAX_LACP_NODE		2047
#define MCLAG_DEFAULT_MIN_LINKS		1
#define MCLAG_DEFAULT_HOLD_TIME		1000
#define MCLAG_DEFAULT_DAMP_PENALTY	5000
#define MCLAG_DEFAULT_DAMP_FLAPS	3
#define MCLAG_DEFAULT_DAMP_MAX		10000
#define MCLAG_DEFAULT_HOP_LIMIT		8

/**
 * enum mclag_state - Whether the ICL is in a group's member set.
 * @MCLAG_STATE_STANDBY: not in the set
 * @MCLAG_STATE_JOINING: needed, and in the set as soon as an ICL is up
 * @MCLAG_STATE_ACTIVE_MEMBER: in the set
 * @MCLAG_STATE_LEAVING: in the set until the hold timer ends
 */
enum mclag_state {
	MCLAG_STATE_STANDBY,
	MCLAG_STATE_JOINING,
	MCLAG_STATE_ACTIVE_MEMBER,
	MCLAG_STATE_LEAVING,
};

/**
 * enum mclag_cause - Why a group last changed state.
 * @MCLAG_CAUSE_CREATED: it has had no usable member yet
 * @MCLAG_CAUSE_CARRIER_LOST: a member lost carrier or was set down
 * @MCLAG_CAUSE_LACP_LOST: the CE stopped collecting on a member
 * @MCLAG_CAUSE_MEMBER_REMOVED: a member left the bond, or the bond stopped
 *   using it
 * @MCLAG_CAUSE_HELD: the members were held out of the CE's LAG
 * @MCLAG_CAUSE_BOND_DOWN: the bond is down, gone or off the bridge
 * @MCLAG_CAUSE_MIN_LINKS: the threshold rose above the number of usable
 *   members
 * @MCLAG_CAUSE_RECOVERED: enough members are usable
 * @MCLAG_CAUSE_HOLD_EXPIRED: the hold timer ended
 * @MCLAG_CAUSE_NO_REACH: no ICL reaches the CE, and a local member works
 */
enum mclag_cause {
	MCLAG_CAUSE_CREATED,
	MCLAG_CAUSE_CARRIER_LOST,
	MCLAG_CAUSE_LACP_LOST,
	MCLAG_CAUSE_MEMBER_REMOVED,
	MCLAG_CAUSE_HELD,
	MCLAG_CAUSE_BOND_DOWN,
	MCLAG_CAUSE_MIN_LINKS,
	MCLAG_CAUSE_RECOVERED,
	MCLAG_CAUSE_HOLD_EXPIRED,
	MCLAG_CAUSE_NO_REACH,
};

/**
 * enum mclag_member_state - Whether a member can carry frames to the CE.
 * @MCLAG_MEMBER_STATE_USABLE: in the member set
 * @MCLAG_MEMBER_STATE_DAMPENED: works, but flapped; used only when nothing
 *   else works
 * @MCLAG_MEMBER_STATE_FALLBACK: in the member set although the CE speaks no
 *   LACP
 * @MCLAG_MEMBER_STATE_HELD: ready, but held out of the CE's LAG
 * @MCLAG_MEMBER_STATE_NO_CARRIER: down or without carrier
 * @MCLAG_MEMBER_STATE_NO_PARTNER: hears no LACP
 * @MCLAG_MEMBER_STATE_NOT_COLLECTING: the CE does not collect on it
 * @MCLAG_MEMBER_STATE_INACTIVE: the bond does not transmit on it
 * @MCLAG_MEMBER_STATE_LOOPED: its cable leads back into the domain
 */
enum mclag_member_state {
	MCLAG_MEMBER_STATE_USABLE,
	MCLAG_MEMBER_STATE_DAMPENED,
	MCLAG_MEMBER_STATE_FALLBACK,
	MCLAG_MEMBER_STATE_HELD,
	MCLAG_MEMBER_STATE_NO_CARRIER,
	MCLAG_MEMBER_STATE_NO_PARTNER,
	MCLAG_MEMBER_STATE_NOT_COLLECTING,
	MCLAG_MEMBER_STATE_INACTIVE,
	MCLAG_MEMBER_STATE_LOOPED,
};

/**
 * enum mclag_hold - Why members are held out of the CE's LAG.
 * @MCLAG_HOLD_NONE: they are not
 * @MCLAG_HOLD_DRAIN: maintenance
 * @MCLAG_HOLD_BOOT: the PE has not caught up with its peers
 * @MCLAG_HOLD_SPLIT: the domain is split and the other side forwards
 * @MCLAG_HOLD_STANDBY: no peer has asked for them
 * @MCLAG_HOLD_MISMATCH: a difference from a peer would lose frames
 * @MCLAG_HOLD_WATCHDOG: an ICL failed with no helper running; set by the
 *   kernel only
 */
enum mclag_hold {
	MCLAG_HOLD_NONE,
	MCLAG_HOLD_DRAIN,
	MCLAG_HOLD_BOOT,
	MCLAG_HOLD_SPLIT,
	MCLAG_HOLD_STANDBY,
	MCLAG_HOLD_MISMATCH,
	MCLAG_HOLD_WATCHDOG,
};

/**
 * enum mclag_encap - How redirected frames cross an ICL.
 * @MCLAG_ENCAP_MARK: known unicast unchanged if the peer agrees, and the rest
 *   marked
 * @MCLAG_ENCAP_NONE: unchanged; for a pair of PEs
 */
enum mclag_encap {
	MCLAG_ENCAP_MARK,
	MCLAG_ENCAP_NONE,
};

/**
 * enum mclag_beat - What a PE says of itself in its heartbeats.
 * @MCLAG_BEAT_HEARS: it receives ours
 * @MCLAG_BEAT_DAEMON_UP: its mclagd is running
 * @MCLAG_BEAT_FORWARDING: it has a member in service
 * @MCLAG_BEAT_MARKS_FLOODS: it marks the unicast that it floods
 * @MCLAG_BEAT_TAKES_PLAIN: it gives unmarked unicast to its groups
 */
enum mclag_beat {
	MCLAG_BEAT_HEARS = 1,
	MCLAG_BEAT_DAEMON_UP = 2,
	MCLAG_BEAT_FORWARDING = 4,
	MCLAG_BEAT_MARKS_FLOODS = 8,
	MCLAG_BEAT_TAKES_PLAIN = 16,
};

enum {
	MCLAG_A_GROUP_ID = 1,
	MCLAG_A_GROUP_IFINDEX,
	MCLAG_A_GROUP_IFNAME,
	MCLAG_A_GROUP_BOND,
	MCLAG_A_GROUP_BOND_NAME,
	MCLAG_A_GROUP_PATH,
	MCLAG_A_GROUP_MIN_LINKS,
	MCLAG_A_GROUP_HOLD_TIME,
	MCLAG_A_GROUP_DAMP_PENALTY,
	MCLAG_A_GROUP_DAMP_FLAPS,
	MCLAG_A_GROUP_DAMP_MAX,
	MCLAG_A_GROUP_HOP_LIMIT,
	MCLAG_A_GROUP_HOLD,
	MCLAG_A_GROUP_LACP_SYSTEM,
	MCLAG_A_GROUP_LACP_NODE,
	MCLAG_A_GROUP_LACP_FALLBACK,
	MCLAG_A_GROUP_PASS_FLOODS,
	MCLAG_A_GROUP_YIELD_FLOODS,
	MCLAG_A_GROUP_STATE,
	MCLAG_A_GROUP_CAUSE,
	MCLAG_A_GROUP_STATE_AGE,
	MCLAG_A_GROUP_HOLD_LEFT,
	MCLAG_A_GROUP_FAULT,
	MCLAG_A_GROUP_LACP,
	MCLAG_A_GROUP_MTU,
	MCLAG_A_GROUP_VLANS,
	MCLAG_A_GROUP_VLAN_COUNT,
	MCLAG_A_GROUP_VLAN_DIGEST,
	MCLAG_A_GROUP_MEMBER,
	MCLAG_A_GROUP_STATS,
	MCLAG_A_GROUP_PAD,

	__MCLAG_A_GROUP_MAX,
	MCLAG_A_GROUP_MAX = (__MCLAG_A_GROUP_MAX - 1)
};

enum {
	MCLAG_A_PATH_IFINDEX = 1,
	MCLAG_A_PATH_IFNAME,
	MCLAG_A_PATH_REACH,
	MCLAG_A_PATH_DEAD_END,
	MCLAG_A_PATH_UP,
	MCLAG_A_PATH_SELECTED,

	__MCLAG_A_PATH_MAX,
	MCLAG_A_PATH_MAX = (__MCLAG_A_PATH_MAX - 1)
};

enum {
	MCLAG_A_MEMBER_IFINDEX = 1,
	MCLAG_A_MEMBER_IFNAME,
	MCLAG_A_MEMBER_STATE,
	MCLAG_A_MEMBER_FLAPS,
	MCLAG_A_MEMBER_DAMP_LEFT,
	MCLAG_A_MEMBER_PARTNER_SYSTEM,
	MCLAG_A_MEMBER_PARTNER_KEY,
	MCLAG_A_MEMBER_PARTNER_STATE,
	MCLAG_A_MEMBER_KEEPS_LINK,

	__MCLAG_A_MEMBER_MAX,
	MCLAG_A_MEMBER_MAX = (__MCLAG_A_MEMBER_MAX - 1)
};

enum {
	MCLAG_A_STATS_REDIRECTED = 1,
	MCLAG_A_STATS_REPAIRED,
	MCLAG_A_STATS_DELIVERED,
	MCLAG_A_STATS_RELAYED,
	MCLAG_A_STATS_FILTERED,
	MCLAG_A_STATS_DROP_NO_PATH,
	MCLAG_A_STATS_DROP_HOP_LIMIT,
	MCLAG_A_STATS_DROP_VLAN,
	MCLAG_A_STATS_DROP_MTU,
	MCLAG_A_STATS_DROP_NO_MEMORY,
	MCLAG_A_STATS_DROP_NO_LACP,
	MCLAG_A_STATS_PAD,
	MCLAG_A_STATS_DROP_HELD,

	__MCLAG_A_STATS_MAX,
	MCLAG_A_STATS_MAX = (__MCLAG_A_STATS_MAX - 1)
};

enum {
	MCLAG_A_ICL_IFINDEX = 1,
	MCLAG_A_ICL_IFNAME,
	MCLAG_A_ICL_ENCAP,
	MCLAG_A_ICL_BLOCKED,
	MCLAG_A_ICL_RING,
	MCLAG_A_ICL_HEARTBEAT,
	MCLAG_A_ICL_ALIVE,
	MCLAG_A_ICL_PEER_FLAGS,
	MCLAG_A_ICL_DROP_FORGED,
	MCLAG_A_ICL_DROP_UNKNOWN,
	MCLAG_A_ICL_DROP_BLOCKED,
	MCLAG_A_ICL_PAD,
	MCLAG_A_ICL_RETURNED,
	MCLAG_A_ICL_FAULT,

	__MCLAG_A_ICL_MAX,
	MCLAG_A_ICL_MAX = (__MCLAG_A_ICL_MAX - 1)
};

enum {
	MCLAG_A_LEASE_TIME = 1,
	MCLAG_A_LEASE_RANK,
	MCLAG_A_LEASE_SPLIT,

	__MCLAG_A_LEASE_MAX,
	MCLAG_A_LEASE_MAX = (__MCLAG_A_LEASE_MAX - 1)
};

enum {
	MCLAG_CMD_GROUP_GET = 1,
	MCLAG_CMD_GROUP_NEW,
	MCLAG_CMD_GROUP_SET,
	MCLAG_CMD_GROUP_DEL,
	MCLAG_CMD_GROUP_CHANGE_NTF,
	MCLAG_CMD_GROUP_DEL_NTF,
	MCLAG_CMD_ICL_GET,
	MCLAG_CMD_ICL_SET,
	MCLAG_CMD_ICL_DEL,
	MCLAG_CMD_ICL_CHANGE_NTF,
	MCLAG_CMD_LEASE_SET,

	__MCLAG_CMD_MAX,
	MCLAG_CMD_MAX = (__MCLAG_CMD_MAX - 1)
};

#define MCLAG_MCGRP_EVENTS	"events"

#endif /* _UAPI_LINUX_MCLAG_H */
