/* SPDX-License-Identifier: GPL-2.0 */
/* The settings of a bridge and its ports that must agree between PEs, by iproute2's names. */
#ifndef MCLAG_DOMAIN_BRIDGE_H
#define MCLAG_DOMAIN_BRIDGE_H

#include "common/config.h"
#include "common/vlans.h"

#include <linux/if_link.h>

/* Debian 12's headers lack it. */
constexpr u16 BRPORT_MAB = IFLA_BRPORT_LOCKED + 1;

constexpr int TEXT_SIZE = 96;

struct bridge_setting {
	const char *name;
	u16 attr;
};

/* The order of both tables is on the wire. */
[[maybe_unused]] static const struct bridge_setting port_flags[] = {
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
};

[[maybe_unused]] static const struct bridge_setting bridge_options[] = {
	{ "vlan_filtering", IFLA_BR_VLAN_FILTERING },
	{ "vlan_protocol", IFLA_BR_VLAN_PROTOCOL },
	{ "ageing_time", IFLA_BR_AGEING_TIME },
	{ "group_fwd_mask", IFLA_BR_GROUP_FWD_MASK },
	{ "mcast_snooping", IFLA_BR_MCAST_SNOOPING },
};

constexpr int BRIDGE_OPTIONS = ARRAY_SIZE(bridge_options);

/* Set in a group's flags if its bond is a bridge port at all. */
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
