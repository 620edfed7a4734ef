// SPDX-License-Identifier: GPL-2.0
/* For a config with no address: a VLAN device on each ICL, for ICCP. */
#include "daemon/daemon.h"

#include <linux/rtnetlink.h>

#define PREFIX	"mclag-pe"
constexpr u16 CHANNEL_VLAN = 4094;

static const char *name_for(const struct peer *peer)
{
	static char name[IFNAMSIZ];

	snprintf(name, sizeof(name), PREFIX "%u", peer->config.id % LACP_NODES);
	return name;
}

/* Where the ICLs are VLAN devices, it is one more beside them. */
static int lower_for(const struct device *icl)
{
	return icl->vid && icl->lower ? icl->lower : icl->ifindex;
}

/* Or sets it up, if it exists. */
static int add_device(const char *name, int lower)
{
	struct nlmsghdr *nlh =
		nl_begin(&route, RTM_NEWLINK, NLM_F_CREATE, sizeof(struct ifinfomsg));
	struct nlattr *info, *data;

	*(struct ifinfomsg *)mnl_nlmsg_get_payload(nlh) =
		(struct ifinfomsg){ .ifi_flags = IFF_UP, .ifi_change = IFF_UP };
	mnl_attr_put_strz(nlh, IFLA_IFNAME, name);
	mnl_attr_put_u32(nlh, IFLA_LINK, lower);
	info = mnl_attr_nest_start(nlh, IFLA_LINKINFO);
	mnl_attr_put_strz(nlh, IFLA_INFO_KIND, "vlan");
	data = mnl_attr_nest_start(nlh, IFLA_INFO_DATA);
	mnl_attr_put_u16(nlh, IFLA_VLAN_ID, CHANNEL_VLAN);
	mnl_attr_nest_end(nlh, data);
	mnl_attr_nest_end(nlh, info);
	return nl_talk(&route, nullptr, nullptr);
}

/* With a peer address, so that no route covers any other link-local one. */
static int add_address(const char *name, const struct peer *peer)
{
	struct nlmsghdr *nlh =
		nl_begin(&route, RTM_NEWADDR, NLM_F_CREATE, sizeof(struct ifaddrmsg));
	int ret;

	*(struct ifaddrmsg *)mnl_nlmsg_get_payload(nlh) = (struct ifaddrmsg){
		.ifa_family = AF_INET,
		.ifa_prefixlen = 32,
		.ifa_scope = RT_SCOPE_LINK,
		.ifa_index = if_nametoindex(name),
	};
	mnl_attr_put_u32(nlh, IFA_LOCAL, domain->config.address.s_addr);
	mnl_attr_put_u32(nlh, IFA_ADDRESS, peer->config.address.s_addr);
	ret = nl_talk(&route, nullptr, nullptr);
	return ret == -EEXIST ? 0 : ret;
}

/* Returns why it cannot be had, or nullptr. A VLAN device cannot be up before its ICL. */
const char *channel_open(const struct peer *peer, const struct device *icl)
{
	const char *name = name_for(peer);
	const struct device *device = device_by_name(name);
	int ret = 0;

	if (!domain->config.own_channel || !icl->up)
		return nullptr;
	if (vlans_has(&peer->status.vlans, CHANNEL_VLAN))
		return "ICCP needs VLAN 4094; take it off the ICL's bridge port, or set address";
	/* Linux announces even a request that changes nothing, and that would bring us back. */
	if (!device || !device->up)
		ret = add_device(name, lower_for(icl));
	ret = ret ?: add_address(name, peer);
	if (ret == -EEXIST)
		return "VLAN 4094 of the ICL has a device already; delete it, or set address";
	return ret ? route.error : nullptr;
}

bool channel_is_ours(const struct device *device)
{
	return !strncmp(device->name, PREFIX, strlen(PREFIX)) && device->lower && !device->master;
}

bool channel_is_unwanted(const struct device *device)
{
	if (!channel_is_ours(device))
		return false;
	for_each_icl(peer, domain) {
		const struct device *icl = device_by_name(peer->config.icl);

		if (domain->config.own_channel && !strcmp(device->name, name_for(peer)) &&
		    (!icl || device->lower == lower_for(icl)))
			return false;
	}
	return true;
}
