// SPDX-License-Identifier: GPL-2.0
/* The namespace's network devices, followed and adjusted over rtnetlink. */
#include <sys/ioctl.h>

#include "daemon/daemon.h"

#include <linux/if_bonding.h>
#include <linux/if_bridge.h>
#include <linux/rtnetlink.h>

constexpr int EVENTS_PER_TURN = 64;
constexpr int DUMP_TRIES = 4;	/* at once; then again each second */

static int compare_indexes(const struct device *a, const struct device *b)
{
	return COMPARE(a->ifindex, b->ifindex);
}

static int compare_names(const struct device *a, const struct device *b)
{
	return strcmp(a->name, b->name);
}

RB_HEAD(index_tree, device);
RB_HEAD(name_tree, device);
RB_GENERATE_LOCAL(index_tree, device, by_index, compare_indexes)
RB_GENERATE_LOCAL(name_tree, device, by_name, compare_names)

struct nl route;
static struct nl events;
static struct index_tree devices;
static struct name_tree names;
static LIST_HEAD(, device) vxlans;
static bool dump_due;

struct device *device_by_index(int ifindex)
{
	return RB_FIND(index_tree, &devices, &(struct device){ .ifindex = ifindex });
}

struct device *device_by_name(const char *name)
{
	struct device key;

	copy_text(key.name, sizeof(key.name), name);
	return RB_FIND(name_tree, &names, &key);
}

/* The device with @address that is @lower, sits directly on it or is a VLAN beside it; or 0. */
int device_with_address(struct in_addr address, const char *lower)
{
	const struct device *base = device_by_name(lower);
	int fd = mnl_socket_get_fd(route.socket), found = 0;
	struct ifconf list = {};

	/* SIOCGIFCONF, because getifaddrs() would also dump the thousands of bonds. */
	if (!base || ioctl(fd, SIOCGIFCONF, &list))
		return 0;
	list.ifc_req = zalloc(list.ifc_len);
	ioctl(fd, SIOCGIFCONF, &list);
	for (size_t i = 0; i < list.ifc_len / sizeof(struct ifreq); i++) {
		const struct ifreq *entry = &list.ifc_req[i];
		const struct device *device;

		if (((struct sockaddr_in *)&entry->ifr_addr)->sin_addr.s_addr != address.s_addr)
			continue;
		device = device_by_index((int)if_nametoindex(entry->ifr_name));
		if (device && (device == base || device->lower == base->ifindex ||
			       (base->vid && device->vid && device->lower == base->lower)))
			found = device->ifindex;
	}
	free(list.ifc_req);
	return found;
}

/* After lost events two devices can seem to have one name. Only the later is listed. */
static void unlist_name(const char *name, const struct device *only)
{
	struct device *listed = device_by_name(name);

	if (listed && (!only || listed == only))
		RB_REMOVE(name_tree, &names, listed);
}

static void announce(const struct device *device)
{
	icls_device_changed(device);
	groups_device_changed(device);
	gateways_device_changed(device);
}

static void forget(struct device *device)
{
	unlist_name(device->name, device);
	RB_REMOVE(index_tree, &devices, device);
	if (device->is_vxlan)
		LIST_REMOVE(device, in_vxlans);
	announce(device);
	free(device);
}

static void read_port(struct device *device, const struct nlattr *nest)
{
	struct nl_attrs port;

	nl_parse_nested(nest, &port);
	device->port_flags = PORT_PRESENT;
	for (size_t i = 0; i < ARRAY_SIZE(port_flags); i++)
		device->port_flags |= nl_uint(port.at[port_flags[i].attr]) ? BIT(i) : 0;
	device->disabled = nl_uint(port.at[IFLA_BRPORT_STATE]) == BR_STATE_DISABLED;
	device->learning = nl_uint(port.at[IFLA_BRPORT_LEARNING]);
	device->multicast_router = nl_uint(port.at[IFLA_BRPORT_MULTICAST_ROUTER]) ==
		MDB_RTR_TYPE_PERM;
	device->backup_port = (int)nl_uint(port.at[IFLA_BRPORT_BACKUP_PORT]);
}

static void read_bridge(struct device *device, const struct nl_attrs *data)
{
	device->stp = nl_uint(data->at[IFLA_BR_STP_STATE]);
	device->vlan_filtering = nl_uint(data->at[IFLA_BR_VLAN_FILTERING]);
	device->vlan_protocol = ntohs(nl_uint(data->at[IFLA_BR_VLAN_PROTOCOL]));
	device->ageing_ms = nl_uint(data->at[IFLA_BR_AGEING_TIME]) * MS_PER_CLOCK_T;
	for (int i = 0; i < BRIDGE_OPTIONS; i++) {
		const struct bridge_option *option = &bridge_options[i];
		const struct nlattr *attr = data->at[option->attr];

		if (option->attr == IFLA_BR_VLAN_PROTOCOL)
			device->options[i] = device->vlan_protocol;
		else if (option->attr == IFLA_BR_MULTI_BOOLOPT && attr)
			device->options[i] = mnl_attr_get_u32(attr) >> option->bit & 1;
		else
			device->options[i] = nl_uint(attr);
	}
}

static void read_vxlan(struct device *device, const struct nl_attrs *data)
{
	const struct nlattr *v4 = data->at[IFLA_VXLAN_LOCAL], *v6 = data->at[IFLA_VXLAN_LOCAL6];

	device->source = in6addr_any;
	if (v6)
		memcpy(&device->source, mnl_attr_get_payload(v6), sizeof(device->source));
	if (v4) {
		device->source.s6_addr32[2] = htonl(0xffff);
		device->source.s6_addr32[3] = nl_uint(v4);
	}
}

const struct device *device_vxlan_on(int master)
{
	struct device *device;

	for (device = LIST_FIRST(&vxlans); device; device = LIST_NEXT(device, in_vxlans))
		if (device->master == master)
			return device;
	return nullptr;
}

static bool stacks(const char *kind)
{
	static const char *const kinds[] = { "vlan", "macvlan", "macvtap", "ipvlan", "macsec" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(kind, kinds[i]))
			return true;
	return false;
}

static void read_link(struct device *device, const struct ifinfomsg *header,
		      const struct nl_attrs *link)
{
	const struct nlattr *address = link->at[IFLA_ADDRESS];
	struct nl_attrs info, data;

	nl_parse_nested(link->at[IFLA_LINKINFO], &info);
	nl_parse_nested(info.at[IFLA_INFO_DATA], &data);
	copy_text(device->name, sizeof(device->name), nl_str(link->at[IFLA_IFNAME]));
	if (address && mnl_attr_get_payload_len(address) == ETH_ALEN)
		memcpy(device->address, mnl_attr_get_payload(address), ETH_ALEN);
	device->master = (int)nl_uint(link->at[IFLA_MASTER]);
	device->lower = link->at[IFLA_LINK_NETNSID] ? 0 : (int)nl_uint(link->at[IFLA_LINK]);
	device->mtu = nl_uint(link->at[IFLA_MTU]);
	device->up = header->ifi_flags & IFF_UP;
	device->running = header->ifi_flags & IFF_RUNNING;
	device->undumped = false;

	device->is_stacked = stacks(nl_str(info.at[IFLA_INFO_KIND]));
	if (!strcmp(nl_str(info.at[IFLA_INFO_KIND]), "vlan"))
		device->vid = nl_uint(data.at[IFLA_VLAN_ID]);
	device->is_static_bond = !strcmp(nl_str(info.at[IFLA_INFO_KIND]), "bond") &&
				 nl_uint(data.at[IFLA_BOND_MODE]) != BOND_MODE_8023AD;
	device->fast_lacp = !strcmp(nl_str(info.at[IFLA_INFO_KIND]), "bond") &&
			    !device->is_static_bond && nl_uint(data.at[IFLA_BOND_AD_LACP_RATE]);
	device->is_bridge = !strcmp(nl_str(info.at[IFLA_INFO_KIND]), "bridge");
	if (device->is_bridge)
		read_bridge(device, &data);
	if (!device->is_vxlan && !strcmp(nl_str(info.at[IFLA_INFO_KIND]), "vxlan")) {
		device->is_vxlan = true;
		LIST_INSERT_HEAD(&vxlans, device, in_vxlans);
	}
	if (device->is_vxlan)
		read_vxlan(device, &data);
	device->is_port = !strcmp(nl_str(info.at[IFLA_INFO_SLAVE_KIND]), "bridge");
	if (device->is_port)
		read_port(device, info.at[IFLA_INFO_SLAVE_DATA]);
}

/* The bridge's report on one of its ports. */
static void on_port(struct device *device, const struct nl_attrs *link)
{
	read_port(device, link->at[IFLA_PROTINFO]);

	/* Its VLANs may have changed, so that entries which it refused now fit. */
	if (icl_by_index(device->ifindex) && link->at[IFLA_AF_SPEC])
		fdb_request_retry();
	announce(device);
}

/* A port that leaves the bridge loses its FDB entries. An ICL also stops being the
 * bonds' backup port, and no event says so.
 */
static void changes_master(const struct device *device)
{
	if (device->group || icl_by_index(device->ifindex))
		fdb_request_retry();
	if (!icl_by_index(device->ifindex))
		return;
	for_each_group(g, domain)
		if (device_by_index(g->dev.bond))
			device_by_index(g->dev.bond)->backup_port = 0;
	groups_enqueue_all(false);
}

static void on_link(const struct nlmsghdr *nlh, void *ctx)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(nlh);
	struct device *device = device_by_index(header->ifi_index);
	struct nl_attrs link;

	nl_parse(nlh, sizeof(*header), &link);
	if (header->ifi_family == AF_BRIDGE) {
		if (device && nlh->nlmsg_type == RTM_NEWLINK && link.at[IFLA_PROTINFO])
			on_port(device, &link);
		return;
	}
	if (nlh->nlmsg_type == RTM_DELLINK) {
		if (device)
			forget(device);
		return;
	}

	if (!device) {
		device = zalloc(sizeof(*device));
		device->ifindex = header->ifi_index;
		RB_INSERT(index_tree, &devices, device);
	}
	if (device->master != (int)nl_uint(link.at[IFLA_MASTER]))
		changes_master(device);
	unlist_name(device->name, device);
	read_link(device, header, &link);
	unlist_name(device->name, nullptr);
	RB_INSERT(name_tree, &names, device);
	announce(device);
}

/* A dump that a change interrupts may skip devices. Only a whole one shows which have gone. */
static void dump(void)
{
	struct device *device, *next;
	int ret = -EAGAIN;

	for (int tries = 0; ret == -EAGAIN && tries < DUMP_TRIES; tries++) {
		struct nlmsghdr *nlh =
			nl_begin(&route, RTM_GETLINK, NLM_F_DUMP, sizeof(struct ifinfomsg));

		mnl_attr_put_u32(nlh, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
		RB_FOREACH(device, index_tree, &devices)
			device->undumped = true;
		ret = nl_talk(&route, on_link, nullptr);
	}
	dump_due = ret == -EAGAIN;
	if (ret && !dump_due)
		errx(EXIT_FAILURE, "listing devices: %s", route.error);
	RB_FOREACH_SAFE(device, index_tree, &devices, next)
		if (device->undumped && !dump_due)
			forget(device);
}

void devices_retry(void)
{
	if (dump_due)
		dump();
}

static void on_event(const struct nlmsghdr *nlh, void *ctx)
{
	if (nlh->nlmsg_type == RTM_NEWVLAN)
		vlan_states_changed(nlh);
	else if (nlh->nlmsg_type != RTM_DELVLAN)
		on_link(nlh, ctx);
}

static void on_events(evutil_socket_t fd, short what, void *ctx)
{
	if (nl_events(&events, EVENTS_PER_TURN, on_event, nullptr)) {
		dump();
		vlan_states_changed(nullptr);
	}
	daemon_wake();
}

void devices_start(void)
{
	if (nl_open(&route, NETLINK_ROUTE) || nl_open(&events, NETLINK_ROUTE) ||
	    nl_subscribe(&events, RTNLGRP_LINK) || nl_subscribe(&events, RTNLGRP_BRVLAN))
		err(EXIT_FAILURE, "rtnetlink");
	daemon_watch(&events, on_events);
	dump();
}

static struct nlmsghdr *begin_change(struct ifinfomsg header)
{
	struct nlmsghdr *nlh = nl_begin(&route, RTM_SETLINK, 0, sizeof(header));

	memcpy(mnl_nlmsg_get_payload(nlh), &header, sizeof(header));
	return nlh;
}

static void finish_change(int ifindex)
{
	if (nl_talk(&route, nullptr, nullptr) && device_by_index(ifindex))
		log_limited("%s: %s", device_by_index(ifindex)->name, route.error);
}

void device_set_up(int ifindex, bool up)
{
	begin_change((struct ifinfomsg){
		.ifi_index = ifindex, .ifi_flags = up ? IFF_UP : 0, .ifi_change = IFF_UP
	});
	finish_change(ifindex);
}

void devices_delete_if(bool (*unwanted)(const struct device *device))
{
	struct device *device;

	RB_FOREACH(device, index_tree, &devices) {
		if (!unwanted(device))
			continue;
		begin_change((struct ifinfomsg){ .ifi_index = device->ifindex })->nlmsg_type =
			RTM_DELLINK;
		finish_change(device->ifindex);
	}
}

void device_set_slaves_up(int master, bool up)
{
	struct device *device;

	RB_FOREACH(device, index_tree, &devices)
		if (device->master == master && device->up != up)
			device_set_up(device->ifindex, up);
}

/*
 * Makes @port a multicast router port, or snooping would starve a listener
 * whose report went to another PE. An ICL, which has no @backup_port, must not
 * learn, or the CE's frames would move its addresses there.
 */
void device_prepare_port(struct device *port, bool learning, int backup_port)
{
	struct ifinfomsg header = { .ifi_family = AF_BRIDGE, .ifi_index = port->ifindex };
	bool unlearn = port->learning && !learning;
	struct nlmsghdr *nlh;
	struct nlattr *nest;

	if (!port->is_port || (port->multicast_router && !unlearn &&
			       (!backup_port || backup_port == port->backup_port)))
		return;

	nlh = begin_change(header);
	nest = mnl_attr_nest_start(nlh, IFLA_PROTINFO);
	mnl_attr_put_u8(nlh, IFLA_BRPORT_MULTICAST_ROUTER, MDB_RTR_TYPE_PERM);
	if (unlearn) {
		mnl_attr_put_u8(nlh, IFLA_BRPORT_LEARNING, 0);
		mnl_attr_put(nlh, IFLA_BRPORT_FLUSH, 0, "");
	}
	if (backup_port)
		mnl_attr_put_u32(nlh, IFLA_BRPORT_BACKUP_PORT, backup_port);
	mnl_attr_nest_end(nlh, nest);
	finish_change(port->ifindex);

	/* If that failed, the port's next event says so, and it is tried again. */
	port->multicast_router = true;
	port->learning &= learning;
	port->backup_port = backup_port;
}

/* With STP off, the bridge keeps no other state for long. It undoes this one with carrier. */
void device_disable_port(struct device *port, bool disabled)
{
	struct ifinfomsg header = { .ifi_family = AF_BRIDGE, .ifi_index = port->ifindex };
	struct nlmsghdr *nlh;
	struct nlattr *nest;

	if (!port->is_port || !port->running || port->disabled == disabled)
		return;
	nlh = begin_change(header);
	nest = mnl_attr_nest_start(nlh, IFLA_PROTINFO);
	mnl_attr_put_u8(nlh, IFLA_BRPORT_STATE, disabled ? BR_STATE_DISABLED : BR_STATE_FORWARDING);
	mnl_attr_put(nlh, IFLA_BRPORT_FLUSH, 0, "");
	mnl_attr_nest_end(nlh, nest);
	finish_change(port->ifindex);
	port->disabled = disabled;
}
