/* SPDX-License-Identifier: GPL-2.0 */
/* The settings of a bridge and its ports that must agree between PEs, by iproute2's names. */
#ifndef MCLAG_DOMAIN_BRIDGE_H
#define MCLAG_DOMAIN_BRIDGE_H

#include "common/config.h"
#include "common/vlans.h"

#include <linux/if_bridge.h>
#include <linux/if_link.h>

/* Debian 12's headers lack these. */
enum {
	BRPORT_MAB = IFLA_BRPORT_LOCKED + 1,
	BRPORT_MCAST_MAX_GROUPS = BRPORT_MAB + 2,
	BRPORT_NEIGH_VLAN_SUPPRESS,
};

constexpr int TEXT_SIZE = 96;

struct port_flag {
	const char *name;
	u16 attr;	/* on, unless it is 0 */
};

struct bridge_option {
	const char *name;
	u16 attr;
	u8 octets;	/* on the wire */
	u8 bit;		/* of IFLA_BR_MULTI_BOOLOPT */
};

/* The order of both tables is on the wire. */
[[maybe_unused]] static const struct port_flag port_flags[] = {
	{ "isolated", IFLA_BRPORT_ISOLATED },
	{ "locked", IFLA_BRPORT_LOCKED },
	{ "mab", BRPORT_MAB },
	{ "learning", IFLA_BRPORT_LEARNING },
	{ "flood", IFLA_BRPORT_UNICAST_FLOOD },
	{ "mcast_flood", IFLA_BRPORT_MCAST_FLOOD },
	{ "bcast_flood", IFLA_BRPORT_BCAST_FLOOD },
	{ "hairpin", IFLA_BRPORT_MODE },
	{ "guard", IFLA_BRPORT_GUARD },
	{ "fastleave", IFLA_BRPORT_FAST_LEAVE },
	{ "proxy_arp", IFLA_BRPORT_PROXYARP },
	{ "proxy_arp_wifi", IFLA_BRPORT_PROXYARP_WIFI },
	{ "mcast_to_unicast", IFLA_BRPORT_MCAST_TO_UCAST },
	{ "neigh_suppress", IFLA_BRPORT_NEIGH_SUPPRESS },
	{ "neigh_vlan_suppress", BRPORT_NEIGH_VLAN_SUPPRESS },
	{ "mcast_max_groups", BRPORT_MCAST_MAX_GROUPS },
	{ "group_fwd_mask", IFLA_BRPORT_GROUP_FWD_MASK },
};

[[maybe_unused]] static const struct bridge_option bridge_options[] = {
	{ "vlan_filtering", IFLA_BR_VLAN_FILTERING, 1 },
	{ "vlan_protocol", IFLA_BR_VLAN_PROTOCOL, 2 },
	{ "stp_state", IFLA_BR_STP_STATE, 1 },
	{ "ageing_time", IFLA_BR_AGEING_TIME, 4 },
	{ "group_fwd_mask", IFLA_BR_GROUP_FWD_MASK, 2 },
	{ "mcast_snooping", IFLA_BR_MCAST_SNOOPING, 1 },
	{ "mcast_router", IFLA_BR_MCAST_ROUTER, 1 },
	{ "mcast_querier", IFLA_BR_MCAST_QUERIER, 1 },
	{ "mcast_igmp_version", IFLA_BR_MCAST_IGMP_VERSION, 1 },
	{ "mcast_mld_version", IFLA_BR_MCAST_MLD_VERSION, 1 },
	{ "nf_call_iptables", IFLA_BR_NF_CALL_IPTABLES, 1 },
	{ "nf_call_ip6tables", IFLA_BR_NF_CALL_IP6TABLES, 1 },
	{ "nf_call_arptables", IFLA_BR_NF_CALL_ARPTABLES, 1 },
	{ "no_linklocal_learn", IFLA_BR_MULTI_BOOLOPT, 1, BR_BOOLOPT_NO_LL_LEARN },
	{ "mcast_vlan_snooping", IFLA_BR_MULTI_BOOLOPT, 1, BR_BOOLOPT_MCAST_VLAN_SNOOPING },
	{ "mst_enabled", IFLA_BR_MULTI_BOOLOPT, 1, BR_BOOLOPT_MST_ENABLE },
};

constexpr int BRIDGE_OPTIONS = ARRAY_SIZE(bridge_options);

/* Also among a group's flags: its bond has lacp_rate fast; it is a bridge port at all. */
constexpr u32 PORT_FAST_LACP = 1U << 30;
constexpr u32 PORT_PRESENT = 1U << 31;

struct bridge_facts {
	bool present;
	u32 options[BRIDGE_OPTIONS];
	struct in6_addr vtep;		/* its VXLAN ports' source, IPv4 mapped; or zero */
};

struct bridge_status {
	struct bridge_facts facts;
	struct vlans icl_vlans;		/* those that all its ICLs have */
	char fault[TEXT_SIZE];		/* why it cannot forward, which holds its groups */
};

/* What a PE tells the others of loops; see daemon/loops.c. */
constexpr int MAX_LOOP_NOTES = 4;

struct loop_note {
	u16 probe;			/* that a port has heard; 0 if the port is blocked */
	u16 group;			/* whose bond the port is, or 0 */
	char text[TEXT_SIZE];		/* its name; or if it is blocked, why */
};

struct loop_notes {
	u8 count;
	struct loop_note notes[MAX_LOOP_NOTES];
};

#endif
