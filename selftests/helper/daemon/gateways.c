// SPDX-License-Identifier: GPL-2.0
/* Finds the MAC addresses that this PE's stack answers to above the bridge.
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
	struct evbuffer *keys;
	u16 pvid;		/* the bridge's own */
	int link_local_of;	/* the last device that showed such an address */
};

static struct nl events;
static int scanned_bridge;
static bool scan_due;
static u64 rest_until;

/* The VLAN in which @device's frames reach the bridge, 0 if untagged, or -1 if they do not. */
static int vlan_above_bridge(const struct device *device)
{
	int vid = 0;

	for (int depth = 0; device && device->is_stacked && depth < MAX_DEPTH; depth++) {
		vid = device->vid ?: vid;
		if (device->lower && device->lower == bridge.ifindex)
			return vid;
		device = device_by_index(device->lower);
	}
	return -1;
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
	int vid = vlan_above_bridge(device);
	struct scan *scan = ctx;
	u64 key;

	if (vid < 0 || !device->running || !memcmp(device->address, bridge.address, ETH_ALEN) ||
	    is_vrrp_source(scan, device, address))
		return;
	vid = bridge.vlan_filtering ? vid ?: scan->pvid : 0;
	if (bridge.vlan_filtering && !vid)
		return;
	key = MAC_KEY(vid, get_uint(&READER(device->address, ETH_ALEN), ETH_ALEN));
	if (evbuffer_add(scan->keys, &key, sizeof(key)))
		must(nullptr);
}

static void take_vlans(const struct nlmsghdr *nlh, void *ctx)
{
	const struct nlattr *attr;
	struct scan *scan = ctx;

	mnl_attr_for_each(attr, nlh, sizeof(struct br_vlan_msg)) {
		const struct bridge_vlan_info *info;
		struct nl_attrs entry;

		nl_parse_nested(attr, &entry);
		if (!entry.at[BRIDGE_VLANDB_ENTRY_INFO])
			continue;
		info = mnl_attr_get_payload(entry.at[BRIDGE_VLANDB_ENTRY_INFO]);
		if (info->flags & BRIDGE_VLAN_INFO_PVID)
			scan->pvid = info->vid;
	}
}

[[nodiscard]] static bool run_scan(struct scan *scan)
{
	if (bridge.vlan_filtering) {
		struct br_vlan_msg header = { .family = AF_BRIDGE, .ifindex = bridge.ifindex };
		struct nlmsghdr *nlh = nl_begin(&route, RTM_GETVLAN, NLM_F_DUMP, sizeof(header));

		memcpy(mnl_nlmsg_get_payload(nlh), &header, sizeof(header));
		if (nl_talk(&route, take_vlans, scan))
			return false;
	}
	nl_begin(&route, RTM_GETADDR, NLM_F_DUMP, sizeof(struct ifaddrmsg));
	return !nl_talk(&route, take_address, scan);
}

void gateways_run(u64 now)
{
	struct scan scan = {};
	size_t size;
	u64 *keys;

	if ((!scan_due && scanned_bridge == bridge.ifindex) || now < rest_until)
		return;
	scan.keys = must(evbuffer_new());
	scanned_bridge = bridge.ifindex;
	scan_due = !run_scan(&scan);
	if (!scan_due) {
		size = evbuffer_get_length(scan.keys);
		keys = zalloc(size + 1);
		evbuffer_remove(scan.keys, keys, size);
		macs_set_gateways(macs, keys, size / sizeof(*keys));
	}
	evbuffer_free(scan.keys);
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

	if (nlh->nlmsg_type == RTM_NEWVLAN || nlh->nlmsg_type == RTM_DELVLAN)
		scan_due |= (int)vlan->ifindex == bridge.ifindex;
	else
		scan_due |= vlan_above_bridge(device_by_index((int)address->ifa_index)) >= 0;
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
