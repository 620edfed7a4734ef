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

struct setting {
	const char *name;
	u16 attr;
	u16 offset;
	u32 min;
	u32 max;
};

#define SETTING(attr, name, field, min, max) \
	{ name, MCLAG_A_GROUP_##attr, offsetof(struct mclag_config, field), min, max }

static const struct setting settings[] = {
	SETTING(MIN_LINKS, "min-links", min_links, 1, MCLAG_MAX_MEMBERS),
	SETTING(HOLD_TIME, "hold-time", hold_time, 0, MCLAG_MAX_TIME),
	SETTING(DAMP_PENALTY, "damp-penalty", damp.penalty, 0, MCLAG_MAX_TIME),
	SETTING(DAMP_FLAPS, "damp-flaps", damp.flaps, 0, MCLAG_MAX_DAMP_FLAPS),
	SETTING(DAMP_MAX, "damp-max", damp.max, 0, MCLAG_MAX_TIME),
	SETTING(HOP_LIMIT, "hop-limit", hop_limit, 1, MCLAG_MAX_HOPS),
	SETTING(HOLD, "hold", hold, 0, MCLAG_HOLD_MISMATCH),
	SETTING(LACP_NODE, "lacp-node", lacp_node, 0, MCLAG_MAX_LACP_NODE),
	SETTING(LACP_FALLBACK, "lacp-fallback", lacp_fallback, 0, 1),
	SETTING(PASS_FLOODS, "pass-floods", pass_floods, 0, 1),
	SETTING(YIELD_FLOODS, "yield-floods", yield_floods, 0, 1),
};

#define for_each_setting(s) for (s = settings; s < settings + ARRAY_SIZE(settings); s++)

static u32 *value_of(const struct setting *setting, const struct mclag_config *config)
{
	return (void *)config + setting->offset;
}

int mclag_settings_put(struct sk_buff *skb, const struct mclag_config *config)
{
	const struct setting *setting;

	for_each_setting(setting)
		if (nla_put_u32(skb, setting->attr, *value_of(setting, config)))
			return -EMSGSIZE;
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
		if (nla_get_u32(attr) < setting->min || nla_get_u32(attr) > setting->max) {
			NL_SET_BAD_ATTR(info->extack, attr);
			return mclag_refuse(info->extack, -ERANGE, "%s must be %u to %u",
					    setting->name, setting->min, setting->max);
		}
		*value_of(setting, &change->to) = nla_get_u32(attr);
		change->given |= BIT(setting->attr);
	}

	attr = info->attrs[MCLAG_A_GROUP_LACP_SYSTEM];
	if (!attr)
		return 0;
	nla_memcpy(change->to.lacp_system, attr, ETH_ALEN);
	if (is_multicast_ether_addr(change->to.lacp_system))
		return mclag_refuse(info->extack, -EINVAL, "lacp-system must be unicast");
	change->given |= BIT(MCLAG_A_GROUP_LACP_SYSTEM);
	return 0;
}

void mclag_settings_apply(struct mclag_config *config, const struct mclag_change *change)
{
	const struct setting *setting;

	for_each_setting(setting)
		if (change->given & BIT(setting->attr))
			WRITE_ONCE(*value_of(setting, config), *value_of(setting, &change->to));
	if (change->given & BIT(MCLAG_A_GROUP_LACP_SYSTEM))
		ether_addr_copy(config->lacp_system, change->to.lacp_system);
}
