/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_SETTINGS_H
#define MCLAG_SETTINGS_H

#include <linux/if_ether.h>
#include <net/genetlink.h>

#include "fsm.h"

/* One for each of a group's settable attributes. */
struct mclag_config {
	u32 min_links;
	u32 hold_time;
	struct mclag_damp_config damp;
	u32 hop_limit;
	u32 hold;
	u32 hold_firm;
	u32 watch_vlans;
	u32 lacp_node;
	u32 lacp_fallback;
	u32 pass_floods;
	u32 yield_floods;
	u8 lacp_system[ETH_ALEN];
};

/* The settings that a request names. The rest of @to is undefined. */
struct mclag_change {
	u64 given;	/* a bit for each attribute */
	struct mclag_config to;
};

extern const struct mclag_config mclag_default_config;

int mclag_settings_put(struct sk_buff *skb, const struct mclag_config *config);
int mclag_settings_parse(struct genl_info *info, struct mclag_change *change);
void mclag_settings_apply(struct mclag_config *config, const struct mclag_change *change);

#endif
