// SPDX-License-Identifier: GPL-2.0
/* Joins MAC sync to the bridge's FDB and to the sessions.
 *
 * Our entries are static, with activity notification. An extern_learn entry
 * would not tell us that this PE hears the address too.
 */
#include <err.h>
#include <linux/rtnetlink.h>
#include <stdlib.h>

#include "daemon/daemon.h"

#define EVENTS_PER_TURN	512
#define DUMPS_PER_TURN	1	/* datagrams, each many walks of the table */
#define REDUMP_MS	30000
#define REQUEST_ROOM	128

static void flush_writes(struct daemon *d)
{
	if (!d->fdb_batch_len)
		return;
	mnl_socket_sendto(d->route.socket, d->fdb_batch, d->fdb_batch_len);
	d->fdb_batch_len = 0;

	/* Only refusals are answered: the port has gone, or lacks the VLAN. The
	 * change that mends that leads to another try.
	 */
	nl_events(&d->route, UINT32_MAX, NULL, NULL);
}

static void write_entry(void *ctx, u64 key, int port, enum fdb_kind kind)
{
	struct daemon *d = ctx;
	u8 address[ETH_ALEN];
	struct nlmsghdr *nlh;
	struct nlattr *nest;

	if (d->fdb_batch_len + REQUEST_ROOM > sizeof(d->fdb_batch))
		flush_writes(d);
	nlh = mnl_nlmsg_put_header(d->fdb_batch + d->fdb_batch_len);
	nlh->nlmsg_type = kind == FDB_ABSENT ? RTM_DELNEIGH : RTM_NEWNEIGH;
	nlh->nlmsg_flags = NLM_F_REQUEST | (kind == FDB_ABSENT ? 0 : NLM_F_CREATE | NLM_F_REPLACE);
	*(struct ndmsg *)mnl_nlmsg_put_extra_header(nlh, sizeof(struct ndmsg)) = (struct ndmsg){
		.ndm_family = AF_BRIDGE,
		.ndm_ifindex = port,
		.ndm_flags = NTF_MASTER,
		.ndm_state = kind == FDB_LEARNED ? NUD_REACHABLE : NUD_NOARP,
	};
	put_uint(&WRITER(address), key, ETH_ALEN);
	mnl_attr_put(nlh, NDA_LLADDR, ETH_ALEN, address);
	if (MAC_VID(key))
		mnl_attr_put_u16(nlh, NDA_VLAN, MAC_VID(key));

	if (kind == FDB_IDLE || kind == FDB_HEARD) {
		nest = mnl_attr_nest_start(nlh, NDA_FDB_EXT_ATTRS);
		mnl_attr_put_u8(nlh, NFEA_ACTIVITY_NOTIFY,
				FDB_NOTIFY_BIT | (kind == FDB_IDLE ? FDB_NOTIFY_INACTIVE_BIT : 0));
		mnl_attr_put(nlh, NFEA_DONT_REFRESH, 0, "");
		mnl_attr_nest_end(nlh, nest);
	}
	d->fdb_batch_len += nlh->nlmsg_len;
}

static enum fdb_kind kind_of(const struct daemon *d, const struct ndmsg *header,
			     const struct nl_attrs *attrs)
{
	const u8 *address = mnl_attr_get_payload(attrs->at[NDA_LLADDR]);
	struct nl_attrs extra;
	u8 notify;

	if (header->ndm_state & NUD_PERMANENT)
		return header->ndm_ifindex == d->bridge.ifindex ||
		       !memcmp(address, d->bridge.address, ETH_ALEN) ? FDB_PINNED : FDB_PRIVATE;
	nl_parse_nested(attrs->at[NDA_FDB_EXT_ATTRS], &extra);
	notify = nl_uint(extra.at[NFEA_ACTIVITY_NOTIFY]);
	if (notify & FDB_NOTIFY_BIT)
		return notify & FDB_NOTIFY_INACTIVE_BIT ? FDB_IDLE : FDB_HEARD;
	return header->ndm_state & NUD_NOARP || header->ndm_flags & NTF_EXT_LEARNED ? FDB_PINNED :
										      FDB_LEARNED;
}

static void take_entry(struct daemon *d, const struct nlmsghdr *nlh, const struct nl_attrs *attrs)
{
	struct reader address = READER(mnl_attr_get_payload(attrs->at[NDA_LLADDR]), ETH_ALEN);
	const struct nda_cacheinfo *age = mnl_attr_get_payload(attrs->at[NDA_CACHEINFO]);
	const struct ndmsg *header = mnl_nlmsg_get_payload(nlh);
	const struct device *port = device_by_index(d, header->ndm_ifindex);
	const struct group *g = port ? group_by_id(d, port->group) : NULL;
	const struct icl *icl = icl_by_index(d, header->ndm_ifindex);
	struct fdb_entry entry = {
		.key = MAC_KEY(nl_uint(attrs->at[NDA_VLAN]), get_uint(&address, ETH_ALEN))
	};

	if (nlh->nlmsg_type == RTM_NEWNEIGH) {
		bool own = header->ndm_state & NUD_PERMANENT;

		entry.kind = kind_of(d, header, attrs);
		entry.port = header->ndm_ifindex;
		entry.group = !own && g && g->bond == entry.port ? g->config.id : 0;
		entry.slot = icl && !own ? (int)(icl - d->icls) : MAC_LOCAL;
		entry.dumped = nlh->nlmsg_flags & NLM_F_MULTI;
		entry.heard = wall_ms() - (u64)age->ndm_updated * MS_PER_CLOCK_T;
	}
	d->fdb_dump_torn |= nlh->nlmsg_type == RTM_DELNEIGH && d->fdb_dumping;
	macs_fdb(d->macs, &entry);
}

static void on_neighbour(const struct nlmsghdr *nlh, void *ctx)
{
	const struct ndmsg *header = mnl_nlmsg_get_payload(nlh);
	struct daemon *d = ctx;
	struct nl_attrs attrs;

	if (nlh->nlmsg_type == NLMSG_DONE || nlh->nlmsg_type == NLMSG_ERROR) {
		d->fdb_dumping = false;

		/* A dump resumes by position, so each deletion may hide an entry. */
		d->fdb_dump_again = now_ms() + REDUMP_MS;
		macs_dump_end(d->macs, !d->fdb_dump_torn);
		return;
	}
	if (header->ndm_family != AF_BRIDGE || !d->bridge.ifindex)
		return;
	nl_parse(nlh, sizeof(*header), &attrs);

	/* Either kind of bridge also keeps entries that it never looks up. */
	if (nl_uint(attrs.at[NDA_MASTER]) == (u32)d->bridge.ifindex && attrs.at[NDA_CACHEINFO] &&
	    !!attrs.at[NDA_VLAN] == d->bridge.vlan_filtering)
		take_entry(d, nlh, &attrs);
}

static void on_events(evutil_socket_t fd, short what, void *ctx)
{
	struct daemon *d = ctx;

	if (nl_events(&d->fdb_events, d->fdb_dumping ? DUMPS_PER_TURN : EVENTS_PER_TURN,
		      on_neighbour, d)) {
		log_limited("FDB events were lost; reading the table again");
		d->fdb_dumping = false;
		d->fdb_dump_due = true;
	}
	daemon_wake(d);
}

/* On the socket that has the events, so that the two stay in order. */
static void begin_dump(struct daemon *d)
{
	struct nlmsghdr *nlh = nl_begin(&d->fdb_events, RTM_GETNEIGH, NLM_F_DUMP,
					sizeof(struct ifinfomsg));

	((struct ifinfomsg *)mnl_nlmsg_get_payload(nlh))->ifi_family = AF_BRIDGE;
	mnl_attr_put_u32(nlh, IFLA_MASTER, d->bridge.ifindex);
	if (mnl_socket_sendto(d->fdb_events.socket, nlh, nlh->nlmsg_len) < 0)
		return;
	macs_dump_begin(d->macs);
	d->fdb_dumping = true;
	d->fdb_dump_torn = false;
	d->fdb_dump_due = false;
}

static enum mac_link link_state(const struct daemon *d, const struct icl *icl)
{
	struct peer_info info;

	if (!icl->status.alive || icl->status.settings.blocked)
		return MAC_LINK_CUT;
	domain_peer_info(d->domain, icl->peer, &info);
	if (!icl->session || !info.synced)
		return MAC_LINK_QUIET;
	return info.on_tree ? MAC_LINK_OPEN : MAC_LINK_CUT;
}

/* True if there is more to do at once. */
bool fdb_run(struct daemon *d, u64 now)
{
	bool again = d->fdb_dump_torn && now >= d->fdb_dump_again;

	if ((d->fdb_dump_due || again) && !d->fdb_dumping && STAILQ_EMPTY(&d->due))
		begin_dump(d);
	if (d->fdb_retry_due)
		macs_retry(d->macs);
	d->fdb_retry_due = false;
	for_each_icl(icl, d)
		macs_link(d->macs, (int)(icl - d->icls), link_state(d, icl),
			  now + d->bridge.ageing_ms);
	d->fdb_busy = macs_run(d->macs, now);
	flush_writes(d);
	return d->fdb_busy;
}

static void send_claims(void *ctx, int slot, const void *msg, size_t len)
{
	struct daemon *d = ctx;

	session_send(d->sessions, d->icls[slot].peer, MSG_MAC, msg, len);
}

static bool has_room(void *ctx, int slot)
{
	struct daemon *d = ctx;

	return session_has_room(d->sessions, d->icls[slot].peer);
}

static void synced(void *ctx, int slot)
{
	struct daemon *d = ctx;

	domain_macs_synced(d->domain, d->icls[slot].peer);
	daemon_wake(d);
}

static int port_for(void *ctx, u16 group, int slot)
{
	struct daemon *d = ctx;
	const struct group *g = group_by_id(d, group);

	return !group ? d->icls[slot].ifindex : g ? g->bond : 0;
}

static void ask_for_dump(void *ctx)
{
	((struct daemon *)ctx)->fdb_dump_due = true;
}

void fdb_start(struct daemon *d)
{
	static const struct mac_ops ops = {
		send_claims, has_room, synced, port_for, write_entry, ask_for_dump
	};

	d->macs = macs_new(&ops, d, d->config->id);
	d->fdb_dump_due = true;
	if (nl_open(&d->fdb_events, NETLINK_ROUTE) || nl_subscribe(&d->fdb_events, RTNLGRP_NEIGH))
		err(EXIT_FAILURE, "rtnetlink");
	daemon_watch(d, &d->fdb_events, on_events);
}
