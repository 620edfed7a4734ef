/* SPDX-License-Identifier: GPL-2.0 */
/* The config file, parsed and checked. Times are in milliseconds. */
#ifndef MCLAG_CONFIG_H
#define MCLAG_CONFIG_H

#include <net/ethernet.h>
#include <net/if.h>
#include <netinet/in.h>

#include "common/util.h"

#define DEFAULT_CONFIG	"/etc/mclag/mclag.conf"

constexpr int NAME_SIZE = 32;
constexpr int KEY_MAX = 256;
constexpr int LACP_NODES = MCLAG_MAX_LACP_NODE + 1;	/* ids must differ modulo this */

constexpr u32 RESTORE_IF_ROUTING = UINT32_MAX;

/* What an ICCP Application Data TLV carries. */
enum msg_kind : u8 {
	MSG_RELAY,		/* the draft's five messages */
	MSG_NOTICE,		/* redirect notices and their acknowledgements */
	MSG_STATE,		/* link-state records */
	MSG_MAC,		/* MAC sync */
	MSG_KINDS
};

constexpr int MSG_MAX = 3800;	/* octets in one, before authentication */

/* By enum mclag_encap. */
[[maybe_unused]] static const char *const encap_names[] = { "mark", "none", nullptr };

struct peer_config {
	char name[NAME_SIZE];
	u32 id;
	struct in_addr address;		/* 0 if not adjacent */
	struct in_addr backup_address;	/* 0 if none */
	union {
		char icl[IFNAMSIZ];	/* the first; empty if not adjacent */
		char icls[MAX_BRIDGES][IFNAMSIZ];
	};
	u32 n_icls;			/* one for each bridge */
	u32 encap;			/* enum mclag_encap */
};

struct group_config {
	u32 id;
	char bond[IFNAMSIZ];
	u32 path[MAX_ICLS];		/* peer ids, primary first */
	u32 n_paths;
	u32 min_links;
	u32 hold_time;
	u32 damp_penalty;
	u32 damp_flaps;
	u32 damp_max;
	bool standby;
	bool lacp_fallback;
};

struct config {
	u32 id;
	u32 priority;			/* the lower wins a split, then the lower id */
	char name[NAME_SIZE];		/* the host name by default */
	struct in_addr address;
	bool own_channel;		/* the file names no address, so mclagd makes the devices */
	u8 system_mac[ETH_ALEN];
	u8 key[KEY_MAX];
	size_t key_len;

	char uplinks[MCLAG_MAX_UPLINKS][IFNAMSIZ];
	u32 n_uplinks;
	u32 restore_delay;		/* or RESTORE_IF_ROUTING */
	char backup_vrf[IFNAMSIZ];

	u32 heartbeat;			/* on ICLs and the backup path */
	u32 backup_port;
	u32 boot_timeout;
	u32 hop_limit;
	u32 liveness_interval;
	u32 liveness_misses;
	u32 revert_hold;
	u32 relay_damp_penalty;
	u32 relay_damp_max;
	u32 rate_limit;			/* messages a second from one peer */
	u32 tlv_connect;
	u32 tlv_disconnect;
	u32 tlv_type[MSG_KINDS];

	struct peer_config peers[MAX_PES - 1];
	u32 n_peers;
	u32 n_bridges;
	struct group_config *groups;	/* sorted by id */
	u32 n_groups;
};

#endif
