// SPDX-License-Identifier: GPL-2.0
/* Finds the MAC addresses that this PE's stack answers to above the bridges.
 *
 * The bridge knows only its own. It floods a frame for any other, and each PE
 * that has the address would route its copy.
 */
#include "daemon/daemon.h"

#include <linux/if_bridge.h>
#include <linux/rtnetlink.h>

constexpr int MAX_DEPTH = 8;	/* of stacked devices, as in the kernel */
constexpr int REST_FACTOR = 4;	/* so that a burst of changes takes a fifth of our time */
constexpr int EVENTS_PER_TURN = 512;
constexpr int RETRY_MS = 100;

struct scan {
	struct evbuffer *keys[MAX_BRIDGES];
	u16 pvids[MAX_BRIDGES];	/* the bridges' own */
	int link_local_of;	/* the last device that showed such an address */
};

static struct nl events;
static int scanned[MAX_BRIDGES];	/* ifindexes */
static bool scan_due;
static u64 rest_until;

/* The bridge that @device's frames reach, if any, and in which VLAN; 0 is untagged. */
static struct bridge *bridge_below(const struct device *device, u16 *vid)
{
	*vid = 0;
	for (int depth = 0; device && device->is_stacked && depth < MAX_DEPTH; depth++) {
		*vid = device->vid ?: *vid;
		if (bridge_by_index(device->lower))
			return bridge_by_index(device->lower);
		device = device_by_index(device->lower);
	}
	return nullptr;
}

/* A VRRP backup keeps its device up, and for IPv6 keeps one link-local address on it. */
static bool is_vrrp_source(struct scan *scan, const struct device *device,
			   const struct ifaddrmsg *address)
{
	static constexpr u8 vrrp6_prefix[] = { 0x00, 0x00, 0x5e, 0x00, 0x02 };

	if (address->ifa_family != AF_INET6 || address->ifa_scope != RT_SCOPE_LINK ||
	    memcmp(device->address, vrrp6_prefix, sizeof(vrrp6_prefix)) != 0 ||
	    scan->link_local_of == device->ifindex)
		return false;
	scan->link_local_of = device->ifindex;
	return true;
}

static void take_address(const struct nlmsghdr *nlh, void *ctx)
{
	const struct ifaddrmsg *address = mnl_nlmsg_get_payload(nlh);
	const struct device *device = device_by_index((int)address->ifa_index);
	struct scan *scan = ctx;
	const struct bridge *b;
	u64 key;
	u16 vid;

	b = bridge_below(device, &vid);
	if (!b || !device->running || !memcmp(device->address, b->dev.address, ETH_ALEN) ||
	    is_vrrp_source(scan, device, address))
		return;
	vid = b->dev.vlan_filtering ? vid ?: scan->pvids[b - bridges] : 0;
	if (b->dev.vlan_filtering && !vid)
		return;
	key = MAC_KEY(vid, get_uint(&READER(device->address, ETH_ALEN), ETH_ALEN));
	if (evbuffer_add(scan->keys[b - bridges], &key, sizeof(key)))
		must(nullptr);
}

static void take_vlans(const struct nlmsghdr *nlh, void *pvid)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, sizeof(struct br_vlan_msg)) {
		const struct bridge_vlan_info *info;
		struct nl_attrs entry;

		nl_parse_nested(attr, &entry);
		if (!entry.at[BRIDGE_VLANDB_ENTRY_INFO])
			continue;
		info = mnl_attr_get_payload(entry.at[BRIDGE_VLANDB_ENTRY_INFO]);
		if (info->flags & BRIDGE_VLAN_INFO_PVID)
			*(u16 *)pvid = info->vid;
	}
}

[[nodiscard]] static bool run_scan(struct scan *scan)
{
	for_each_bridge(b) {
		struct br_vlan_msg header = { .family = AF_BRIDGE, .ifindex = b->dev.ifindex };
		struct nlmsghdr *nlh = nl_begin(&route, RTM_GETVLAN, NLM_F_DUMP, sizeof(header));

		memcpy(mnl_nlmsg_get_payload(nlh), &header, sizeof(header));
		if (b->dev.vlan_filtering && nl_talk(&route, take_vlans, &scan->pvids[b - bridges]))
			return false;
	}
	nl_begin(&route, RTM_GETADDR, NLM_F_DUMP, sizeof(struct ifaddrmsg));
	return !nl_talk(&route, take_address, scan);
}

static void hand_over(struct macs *macs, struct evbuffer *found)
{
	size_t size = evbuffer_get_length(found);
	u64 *keys = zalloc(size + 1);

	evbuffer_remove(found, keys, size);
	macs_set_gateways(macs, keys, size / sizeof(*keys));
}

void gateways_run(u64 now)
{
	struct scan scan = {};

	for_each_bridge(b)
		scan_due |= scanned[b - bridges] != b->dev.ifindex;
	if (!scan_due || now < rest_until)
		return;
	for_each_bridge(b) {
		scan.keys[b - bridges] = must(evbuffer_new());
		scanned[b - bridges] = b->dev.ifindex;
	}
	scan_due = !run_scan(&scan);
	for_each_bridge(b) {
		if (!scan_due)
			hand_over(b->macs, scan.keys[b - bridges]);
		evbuffer_free(scan.keys[b - bridges]);
	}
	rest_until = now + (scan_due ? RETRY_MS : REST_FACTOR * (now_ms() - now));
}

void gateways_device_changed(const struct device *device)
{
	scan_due |= device->is_stacked || device->is_bridge;
}

static void on_change(const struct nlmsghdr *nlh, void *ctx)
{
	const struct ifaddrmsg *address = mnl_nlmsg_get_payload(nlh);
	const struct br_vlan_msg *vlan = mnl_nlmsg_get_payload(nlh);
	u16 vid;

	if (nlh->nlmsg_type == RTM_NEWVLAN || nlh->nlmsg_type == RTM_DELVLAN)
		scan_due |= bridge_by_index((int)vlan->ifindex) != nullptr;
	else
		scan_due |= bridge_below(device_by_index((int)address->ifa_index), &vid) != nullptr;
}

static void on_events(evutil_socket_t fd, short what, void *ctx)
{
	if (nl_events(&events, EVENTS_PER_TURN, on_change, nullptr))
		scan_due = true;
	if (scan_due)
		daemon_wake();
}

void gateways_start(void)
{
	if (nl_open(&events, NETLINK_ROUTE) || nl_subscribe(&events, RTNLGRP_IPV4_IFADDR) ||
	    nl_subscribe(&events, RTNLGRP_IPV6_IFADDR) || nl_subscribe(&events, RTNLGRP_BRVLAN))
		err(EXIT_FAILURE, "rtnetlink");
	daemon_watch(&events, on_events);
}
