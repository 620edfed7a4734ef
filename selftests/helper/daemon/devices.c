// SPDX-License-Identifier: GPL-2.0
/* The namespace's network devices, followed and adjusted over rtnetlink. */
#include <err.h>
#include <search.h>
#include <stdlib.h>

#include "daemon/daemon.h"

#include <linux/if_bonding.h>
#include <linux/if_bridge.h>
#include <linux/rtnetlink.h>

#define EVENTS_PER_TURN	64

static int compare_indexes(const void *a, const void *b)
{
	return COMPARE(((const struct device *)a)->ifindex, ((const struct device *)b)->ifindex);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct device *)a)->name, ((const struct device *)b)->name);
}

struct device *device_by_index(const struct daemon *d, int ifindex)
{
	struct device key = { .ifindex = ifindex };
	struct device **node = tfind(&key, &d->devices, compare_indexes);

	return node ? *node : NULL;
}

struct device *device_by_name(const struct daemon *d, const char *name)
{
	struct device key, **node;

	copy_text(key.name, sizeof(key.name), name);
	node = tfind(&key, &d->device_names, compare_names);
	return node ? *node : NULL;
}

static void unlist_name(struct daemon *d, struct device *device)
{
	if (device_by_name(d, device->name) == device)
		tdelete(device, &d->device_names, compare_names);
}

static void announce(struct daemon *d, const struct device *device)
{
	icls_device_changed(d, device);
	groups_device_changed(d, device);
}

static void forget(struct daemon *d, struct device *device)
{
	unlist_name(d, device);
	tdelete(device, &d->devices, compare_indexes);
	announce(d, device);
	free(device);
}

static void read_port(struct device *device, const struct nlattr *nest)
{
	struct nl_attrs port;

	nl_parse_nested(nest, &port);
	device->learning = nl_uint(port.at[IFLA_BRPORT_LEARNING]);
	device->multicast_router = nl_uint(port.at[IFLA_BRPORT_MULTICAST_ROUTER]) ==
		MDB_RTR_TYPE_PERM;
	device->backup_port = (int)nl_uint(port.at[IFLA_BRPORT_BACKUP_PORT]);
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
	device->undumped = false;

	device->is_static_bond = !strcmp(nl_str(info.at[IFLA_INFO_KIND]), "bond") &&
				 nl_uint(data.at[IFLA_BOND_MODE]) != BOND_MODE_8023AD;
	device->is_bridge = !strcmp(nl_str(info.at[IFLA_INFO_KIND]), "bridge");
	if (device->is_bridge) {
		device->stp = nl_uint(data.at[IFLA_BR_STP_STATE]);
		device->vlan_filtering = nl_uint(data.at[IFLA_BR_VLAN_FILTERING]);
		device->ageing_ms = nl_uint(data.at[IFLA_BR_AGEING_TIME]) * MS_PER_CLOCK_T;
	}
	device->is_port = !strcmp(nl_str(info.at[IFLA_INFO_SLAVE_KIND]), "bridge");
	if (device->is_port)
		read_port(device, info.at[IFLA_INFO_SLAVE_DATA]);
}

/* The bridge's word on one of its ports. */
static void on_port(struct daemon *d, struct device *device, const struct nl_attrs *link)
{
	read_port(device, link->at[IFLA_PROTINFO]);

	/* Its VLANs may have changed, so that entries which it refused now fit. */
	d->fdb_retry_due |= icl_by_index(d, device->ifindex) && link->at[IFLA_AF_SPEC];
	announce(d, device);
}

/* A port loses its entries as it leaves, and bonds silently lose it as their backup. */
static void changes_master(struct daemon *d, const struct device *device)
{
	d->fdb_retry_due |= device->group || icl_by_index(d, device->ifindex);
	if (!icl_by_index(d, device->ifindex))
		return;
	for_each_group(g, d)
		if (device_by_index(d, g->bond))
			device_by_index(d, g->bond)->backup_port = 0;
	groups_enqueue_all(d, false);
}

static void on_link(const struct nlmsghdr *nlh, void *ctx)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(nlh);
	struct daemon *d = ctx;
	struct device *device = device_by_index(d, header->ifi_index);
	struct nl_attrs link;

	nl_parse(nlh, sizeof(*header), &link);
	if (header->ifi_family == AF_BRIDGE) {
		if (device && nlh->nlmsg_type == RTM_NEWLINK && link.at[IFLA_PROTINFO])
			on_port(d, device, &link);
		return;
	}
	if (nlh->nlmsg_type == RTM_DELLINK) {
		if (device)
			forget(d, device);
		return;
	}

	if (!device) {
		device = zalloc(sizeof(*device));
		device->ifindex = header->ifi_index;
		must(tsearch(device, &d->devices, compare_indexes));
	}
	if (device->master != (int)nl_uint(link.at[IFLA_MASTER]))
		changes_master(d, device);
	unlist_name(d, device);
	read_link(device, header, &link);
	*(struct device **)must(tsearch(device, &d->device_names, compare_names)) = device;
	announce(d, device);
}

static void mark_undumped(void *device, void *ctx)
{
	((struct device *)device)->undumped = true;
}

static void collect_undumped(void *key, void *gone)
{
	const struct device *device = key;

	if (device->undumped)
		evbuffer_add(gone, &device->ifindex, sizeof(device->ifindex));
}

static void dump(struct daemon *d)
{
	struct nlmsghdr *nlh =
		nl_begin(&d->route, RTM_GETLINK, NLM_F_DUMP, sizeof(struct ifinfomsg));
	struct evbuffer *gone = must(evbuffer_new());
	int ifindex;

	mnl_attr_put_u32(nlh, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	tree_visit(d->devices, mark_undumped, NULL);
	if (nl_talk(&d->route, on_link, d))
		errx(EXIT_FAILURE, "listing devices: %s", d->route.error);
	tree_visit(d->devices, collect_undumped, gone);
	while (evbuffer_remove(gone, &ifindex, sizeof(ifindex)) > 0)
		forget(d, device_by_index(d, ifindex));
	evbuffer_free(gone);
}

static void on_events(evutil_socket_t fd, short what, void *ctx)
{
	struct daemon *d = ctx;

	if (nl_events(&d->link_events, EVENTS_PER_TURN, on_link, d))
		dump(d);
	daemon_wake(d);
}

void devices_start(struct daemon *d)
{
	if (nl_open(&d->route, NETLINK_ROUTE) || nl_open(&d->link_events, NETLINK_ROUTE) ||
	    nl_subscribe(&d->link_events, RTNLGRP_LINK))
		err(EXIT_FAILURE, "rtnetlink");
	daemon_watch(d, &d->link_events, on_events);
	dump(d);
}

static struct nlmsghdr *begin_change(struct daemon *d, struct ifinfomsg header)
{
	struct nlmsghdr *nlh = nl_begin(&d->route, RTM_SETLINK, 0, sizeof(header));

	memcpy(mnl_nlmsg_get_payload(nlh), &header, sizeof(header));
	return nlh;
}

static void finish_change(struct daemon *d, int ifindex)
{
	if (nl_talk(&d->route, NULL, NULL) && device_by_index(d, ifindex))
		log_limited("%s: %s", device_by_index(d, ifindex)->name, d->route.error);
}

void device_set_up(struct daemon *d, int ifindex, bool up)
{
	begin_change(d, (struct ifinfomsg){
		.ifi_index = ifindex, .ifi_flags = up ? IFF_UP : 0, .ifi_change = IFF_UP
	});
	finish_change(d, ifindex);
}

struct slaves {
	struct daemon *d;
	int master;
	bool up;
};

static void set_if_slave(void *key, void *ctx)
{
	const struct device *device = key;
	const struct slaves *slaves = ctx;

	if (device->master == slaves->master && device->up != slaves->up)
		device_set_up(slaves->d, device->ifindex, slaves->up);
}

void device_set_slaves_up(struct daemon *d, int master, bool up)
{
	tree_visit(d->devices, set_if_slave, &(struct slaves){ d, master, up });
}

/*
 * Makes @port a multicast router port, or snooping would starve a listener
 * whose report went to another PE. An ICL, which has no @backup_port, must not
 * learn, or the CE's frames would move its addresses there.
 */
void device_prepare_port(struct daemon *d, struct device *port, bool learning, int backup_port)
{
	struct ifinfomsg header = { .ifi_family = AF_BRIDGE, .ifi_index = port->ifindex };
	bool unlearn = port->learning && !learning;
	struct nlmsghdr *nlh;
	struct nlattr *nest;

	if (!port->is_port || (port->multicast_router && !unlearn &&
			       (!backup_port || backup_port == port->backup_port)))
		return;

	nlh = begin_change(d, header);
	nest = mnl_attr_nest_start(nlh, IFLA_PROTINFO);
	mnl_attr_put_u8(nlh, IFLA_BRPORT_MULTICAST_ROUTER, MDB_RTR_TYPE_PERM);
	if (unlearn) {
		mnl_attr_put_u8(nlh, IFLA_BRPORT_LEARNING, 0);
		mnl_attr_put(nlh, IFLA_BRPORT_FLUSH, 0, "");
	}
	if (backup_port)
		mnl_attr_put_u32(nlh, IFLA_BRPORT_BACKUP_PORT, backup_port);
	mnl_attr_nest_end(nlh, nest);
	finish_change(d, port->ifindex);

	/* If that failed, the port's next event says so, and it is tried again. */
	port->multicast_router = true;
	port->learning &= learning;
	port->backup_port = backup_port;
}
