// SPDX-License-Identifier: GPL-2.0
/* A group's settings, to and from netlink attributes. */
#include <linux/etherdevice.h>

#include "main.h"
#include "settings.h"

const struct mclag_config mclag_default_config = {
	.min_links = MCLAG_DEFAULT_MIN_LINKS,
	.hold_time = MCLAG_DEFAULT_HOLD_TIME,
	.damp.penalty = MCLAG_DEFAULT_DAMP_PENALTY,
	.damp.flaps = MCLAG_DEFAULT_DAMP_FLAPS,
	.damp.max = MCLAG_DEFAULT_DAMP_MAX,
	.hop_limit = MCLAG_DEFAULT_HOP_LIMIT,
};

/* Their ranges are in the spec, from which the policies are made. */
static const struct setting {
	u16 attr;
	u16 offset;
} settings[] = {
	{ MCLAG_A_GROUP_MIN_LINKS, offsetof(struct mclag_config, min_links) },
	{ MCLAG_A_GROUP_HOLD_TIME, offsetof(struct mclag_config, hold_time) },
	{ MCLAG_A_GROUP_DAMP_PENALTY, offsetof(struct mclag_config, damp.penalty) },
	{ MCLAG_A_GROUP_DAMP_FLAPS, offsetof(struct mclag_config, damp.flaps) },
	{ MCLAG_A_GROUP_DAMP_MAX, offsetof(struct mclag_config, damp.max) },
	{ MCLAG_A_GROUP_HOP_LIMIT, offsetof(struct mclag_config, hop_limit) },
	{ MCLAG_A_GROUP_HOLD, offsetof(struct mclag_config, hold) },
	{ MCLAG_A_GROUP_HOLD_FIRM, offsetof(struct mclag_config, hold_firm) },
	{ MCLAG_A_GROUP_WATCH_VLANS, offsetof(struct mclag_config, watch_vlans) },
	{ MCLAG_A_GROUP_LACP_NODE, offsetof(struct mclag_config, lacp_node) },
	{ MCLAG_A_GROUP_LACP_FALLBACK, offsetof(struct mclag_config, lacp_fallback) },
	{ MCLAG_A_GROUP_PASS_FLOODS, offsetof(struct mclag_config, pass_floods) },
	{ MCLAG_A_GROUP_YIELD_FLOODS, offsetof(struct mclag_config, yield_floods) },
};

#define for_each_setting(s) for (s = settings; s < settings + ARRAY_SIZE(settings); s++)

static u32 *value_of(const struct setting *setting, const struct mclag_config *config)
{
	return (void *)config + setting->offset;
}

int mclag_settings_put(struct sk_buff *skb, const struct mclag_config *config)
{
	const struct setting *setting;

	for_each_setting(setting) {
		/* In a reply, that attribute is the hold in force. */
		bool hold = setting->attr == MCLAG_A_GROUP_HOLD;

		if (nla_put_u32(skb, hold ? MCLAG_A_GROUP_HOLD_ASKED : setting->attr,
				*value_of(setting, config)))
			return -EMSGSIZE;
	}
	return nla_put(skb, MCLAG_A_GROUP_LACP_SYSTEM, ETH_ALEN, config->lacp_system);
}

int mclag_settings_parse(struct genl_info *info, struct mclag_change *change)
{
	const struct setting *setting;
	const struct nlattr *attr;

	change->given = 0;
	for_each_setting(setting) {
		attr = info->attrs[setting->attr];
		if (!attr)
			continue;
		*value_of(setting, &change->to) = nla_get_u32(attr);
		change->given |= BIT_ULL(setting->attr);
	}

	attr = info->attrs[MCLAG_A_GROUP_LACP_SYSTEM];
	if (!attr)
		return 0;
	nla_memcpy(change->to.lacp_system, attr, ETH_ALEN);
	if (is_multicast_ether_addr(change->to.lacp_system))
		return mclag_refuse(info->extack, -EINVAL, "lacp-system must be unicast");
	change->given |= BIT_ULL(MCLAG_A_GROUP_LACP_SYSTEM);
	return 0;
}

void mclag_settings_apply(struct mclag_config *config, const struct mclag_change *change)
{
	const struct setting *setting;

	for_each_setting(setting)
		if (change->given & BIT_ULL(setting->attr))
			WRITE_ONCE(*value_of(setting, config), *value_of(setting, &change->to));
	if (change->given & BIT_ULL(MCLAG_A_GROUP_LACP_SYSTEM))
		ether_addr_copy(config->lacp_system, change->to.lacp_system);
}
