// SPDX-License-Identifier: GPL-2.0
/* Joins MAC sync to the bridge's FDB and to the sessions.
 *
 * Our entries are static, with activity notification. An extern_learn entry
 * would not tell us that this PE hears the address too. On a local entry
 * the notification does nothing, but shows the next mclagd that it is ours.
 */
#include <linux/rtnetlink.h>
#include <poll.h>

#include "daemon/daemon.h"

constexpr int EVENTS_PER_TURN = 512;
constexpr int DUMPS_PER_TURN = 1;	/* datagrams; the kernel walks the FDB for each */
constexpr int REDUMP_MS = 30000;	/* after a dump that may have skipped entries */
constexpr int RETRY_MS = 1000;		/* after one that failed */
constexpr int STALL_MS = 500;		/* between turns; an idle loop is quicker */
constexpr int REQUEST_ROOM = 128;

struct macs *macs;
static struct nl events;
static u32 icl_peers[MAX_ICLS];		/* whose claims MAC sync has, by id */
static bool retry_due, busy;
static bool stalled;			/* the events that wait may be of any age */
[[gnu::aligned(NLMSG_ALIGNTO)]] static u8 batch[16384];
static size_t batch_len;

static struct {
	u64 due;
	bool running;
	bool whole;			/* so far */
} dump;

static void flush_writes(void)
{
	if (!batch_len)
		return;
	mnl_socket_sendto(route.socket, batch, batch_len);
	batch_len = 0;

	/* Only refusals are answered: the port has gone, or lacks the VLAN. The
	 * event that changes that leads to fdb_request_retry().
	 */
	nl_events(&route, UINT32_MAX, nullptr, nullptr);
}

static void put_key(struct nlmsghdr *nlh, u64 key)
{
	u8 address[ETH_ALEN];

	put_uint(&WRITER(address), key, ETH_ALEN);
	mnl_attr_put(nlh, NDA_LLADDR, ETH_ALEN, address);
	if (MAC_VID(key))
		mnl_attr_put_u16(nlh, NDA_VLAN, MAC_VID(key));
}

static void write_entry(void *ctx, u64 key, int port, enum fdb_kind kind)
{
	bool idle = kind == FDB_IDLE || kind == FDB_FIXED || kind == FDB_GATEWAY;
	bool self = !port || port == bridge.ifindex;
	bool sticky = kind == FDB_STICKY || kind == FDB_FIXED;
	struct nlmsghdr *nlh;
	struct nlattr *nest;

	if (batch_len + REQUEST_ROOM > sizeof(batch))
		flush_writes();
	nlh = mnl_nlmsg_put_header(batch + batch_len);
	nlh->nlmsg_type = kind == FDB_ABSENT ? RTM_DELNEIGH : RTM_NEWNEIGH;
	nlh->nlmsg_flags = NLM_F_REQUEST | (kind == FDB_ABSENT ? 0 : NLM_F_CREATE | NLM_F_REPLACE);
	*(struct ndmsg *)mnl_nlmsg_put_extra_header(nlh, sizeof(struct ndmsg)) = (struct ndmsg){
		.ndm_family = AF_BRIDGE,
		.ndm_ifindex = self ? bridge.ifindex : port,
		.ndm_flags = (self ? NTF_SELF : NTF_MASTER) | (sticky ? NTF_STICKY : 0),
		.ndm_state = self ? NUD_PERMANENT : kind == FDB_LEARNED ? NUD_REACHABLE : NUD_NOARP,
	};
	put_key(nlh, key);

	nest = mnl_attr_nest_start(nlh, NDA_FDB_EXT_ATTRS);
	if (idle || kind == FDB_HEARD)
		mnl_attr_put_u8(nlh, NFEA_ACTIVITY_NOTIFY,
				FDB_NOTIFY_BIT | (idle ? FDB_NOTIFY_INACTIVE_BIT : 0));
	mnl_attr_put(nlh, NFEA_DONT_REFRESH, 0, "");
	mnl_attr_nest_end(nlh, nest);
	batch_len += nlh->nlmsg_len;
}

static u64 age_in(const struct nl_attrs *attrs)
{
	const struct nda_cacheinfo *info = mnl_attr_get_payload(attrs->at[NDA_CACHEINFO]);

	return (u64)info->ndm_updated * MS_PER_CLOCK_T;
}

static void take_age(const struct nlmsghdr *nlh, void *age)
{
	struct nl_attrs attrs;

	nl_parse(nlh, sizeof(struct ndmsg), &attrs);
	if (attrs.at[NDA_CACHEINFO])
		*(u64 *)age = age_in(&attrs);
}

static u64 ask_age(void *ctx, u64 key)
{
	struct nlmsghdr *nlh = nl_begin(&route, RTM_GETNEIGH, 0, sizeof(struct ndmsg));
	u64 age = NEVER;

	((struct ndmsg *)mnl_nlmsg_get_payload(nlh))->ndm_family = AF_BRIDGE;
	mnl_attr_put_u32(nlh, NDA_MASTER, bridge.ifindex);
	put_key(nlh, key);
	return nl_talk(&route, take_age, &age) ? NEVER : age;
}

static enum fdb_kind kind_of(const struct ndmsg *header, const struct nl_attrs *attrs)
{
	const u8 *address = mnl_attr_get_payload(attrs->at[NDA_LLADDR]);
	struct nl_attrs extra;
	u8 notify;

	nl_parse_nested(attrs->at[NDA_FDB_EXT_ATTRS], &extra);
	notify = nl_uint(extra.at[NFEA_ACTIVITY_NOTIFY]);
	if (header->ndm_state & NUD_PERMANENT && !memcmp(address, bridge.address, ETH_ALEN))
		return FDB_OWN;
	if (header->ndm_state & NUD_PERMANENT)
		return notify & FDB_NOTIFY_BIT ? FDB_GATEWAY : FDB_PRIVATE;
	if (notify & FDB_NOTIFY_BIT && header->ndm_flags & NTF_STICKY)
		return FDB_FIXED;
	if (notify & FDB_NOTIFY_BIT)
		return notify & FDB_NOTIFY_INACTIVE_BIT ? FDB_IDLE : FDB_HEARD;
	if (header->ndm_flags & NTF_EXT_LEARNED)
		return FDB_EXTERNAL;
	if (header->ndm_flags & NTF_STICKY)
		return FDB_STICKY;
	return header->ndm_state & NUD_NOARP ? FDB_STATIC : FDB_LEARNED;
}

static void take_entry(const struct nlmsghdr *nlh, const struct nl_attrs *attrs)
{
	struct reader address = READER(mnl_attr_get_payload(attrs->at[NDA_LLADDR]), ETH_ALEN);
	const struct ndmsg *header = mnl_nlmsg_get_payload(nlh);
	const struct device *port = device_by_index(header->ndm_ifindex);
	const struct group *g = port ? group_by_id(port->group) : nullptr;
	const struct peer *icl = icl_by_index(header->ndm_ifindex);
	struct fdb_entry entry = {
		.key = MAC_KEY(nl_uint(attrs->at[NDA_VLAN]), get_uint(&address, ETH_ALEN))
	};

	if (nlh->nlmsg_type == RTM_NEWNEIGH) {
		bool own = header->ndm_state & NUD_PERMANENT;

		entry.kind = kind_of(header, attrs);
		entry.port = header->ndm_ifindex;
		entry.group = !own && g && g->dev.bond == entry.port ? g->id : 0;
		entry.icl = icl && !own ? (int)(icl - domain->peers) : MAC_LOCAL;
		entry.late = nlh->nlmsg_flags & NLM_F_MULTI;
		entry.age = age_in(attrs);

		/* An event does not say when it happened. */
		if (stalled && !entry.late && entry.kind != FDB_IDLE) {
			entry.late = true;
			entry.age = ask_age(nullptr, entry.key);
		}
	}
	/* A dump resumes by position, so each deletion may hide an entry from it. */
	dump.whole &= nlh->nlmsg_type != RTM_DELNEIGH;
	macs_fdb(macs, &entry);
}

/* NLMSG_DONE and NLMSG_ERROR both start with the error. */
static void end_dump(const struct nlmsghdr *nlh)
{
	bool failed = *(const int *)mnl_nlmsg_get_payload(nlh);

	dump.running = false;
	dump.whole &= !failed;
	if (!dump.whole)
		dump.due = MIN(dump.due, now_ms() + (failed ? RETRY_MS : REDUMP_MS));
	macs_dump_end(macs, dump.whole);
}

static void on_neighbour(const struct nlmsghdr *nlh, void *ctx)
{
	const struct ndmsg *header = mnl_nlmsg_get_payload(nlh);
	struct nl_attrs attrs;

	if (nlh->nlmsg_type == NLMSG_DONE || nlh->nlmsg_type == NLMSG_ERROR)
		return end_dump(nlh);
	if (header->ndm_family != AF_BRIDGE || !bridge.ifindex)
		return;
	nl_parse(nlh, sizeof(*header), &attrs);

	/* A VLAN-aware bridge never uses its entries without a VLAN, and the reverse. */
	if (nl_uint(attrs.at[NDA_MASTER]) == (u32)bridge.ifindex && attrs.at[NDA_CACHEINFO] &&
	    !!attrs.at[NDA_VLAN] == bridge.vlan_filtering)
		take_entry(nlh, &attrs);
}

static void watch_for_stall(void)
{
	struct pollfd waiting = { mnl_socket_get_fd(events.socket), POLLIN };
	static u64 last_turn;
	u64 now = now_ms();

	stalled = (stalled || now - last_turn > STALL_MS) && poll(&waiting, 1, 0) > 0;
	last_turn = now;
}

static void on_events(evutil_socket_t fd, short what, void *ctx)
{
	watch_for_stall();
	if (nl_events(&events, dump.running ? DUMPS_PER_TURN : EVENTS_PER_TURN, on_neighbour,
		      nullptr)) {
		log_limited("FDB events were lost; reading the table again");
		dump.running = false;
		fdb_request_dump();
	}
	daemon_wake();
}

/* On the socket that has the events, so that the two stay in order. */
static void begin_dump(void)
{
	struct nlmsghdr *nlh =
		nl_begin(&events, RTM_GETNEIGH, NLM_F_DUMP, sizeof(struct ifinfomsg));

	((struct ifinfomsg *)mnl_nlmsg_get_payload(nlh))->ifi_family = AF_BRIDGE;
	mnl_attr_put_u32(nlh, IFLA_MASTER, bridge.ifindex);
	if (mnl_socket_sendto(events.socket, nlh, nlh->nlmsg_len) < 0)
		return;
	macs_dump_begin(macs);
	dump.due = NEVER;
	dump.running = true;
	dump.whole = true;
}

static enum mac_link link_state(const struct peer *peer)
{
	if (!peer->status.alive || peer->status.blocked)
		return MAC_LINK_CUT;
	if (!peer->synced)
		return MAC_LINK_QUIET;
	return link_on_tree(domain, peer) ? MAC_LINK_OPEN : MAC_LINK_CUT;
}

/* With one ICL, every other PE lies behind it however the tree turns. */
static void follow_tree(void)
{
	static u32 turns;
	int icls = 0;

	for_each_icl(peer, domain)
		icls++;
	if (turns != domain->view.tree_turns && icls > 1)
		macs_tree_turned(macs);
	turns = domain->view.tree_turns;
}

void fdb_request_dump(void)
{
	dump.due = 0;
}

void fdb_request_retry(void)
{
	retry_due = true;
}

/* True if there is more to do at once. */
bool fdb_run(u64 now)
{
	watch_for_stall();
	if (now >= dump.due && !dump.running && !groups_pending())
		begin_dump();
	if (retry_due)
		macs_retry(macs);
	retry_due = false;
	for (int l = 0; l < MAX_ICLS; l++) {
		/* The claims of a peer that a reload removed do not linger. */
		if (icl_peers[l] && icl_peers[l] != domain->peers[l].config.id)
			macs_link(macs, l, MAC_LINK_CUT, 1);
		icl_peers[l] = domain->peers[l].config.id;
		macs_link(macs, l, link_state(&domain->peers[l]), now + bridge.ageing_ms);
	}
	follow_tree();
	busy = macs_run(macs);
	flush_writes();
	return busy;
}

bool fdb_is_busy(void)
{
	return busy || dump.running || !dump.due;
}

static u64 read_clock(void *ctx)
{
	return now_ms();
}

static void send_claims(void *ctx, int l, const void *msg, size_t len)
{
	iccp_send(domain->peers[l].iccp, MSG_MAC, msg, len);
}

static bool has_room(void *ctx, int l)
{
	return iccp_has_room(domain->peers[l].iccp);
}

static void synced(void *ctx, int l)
{
	domain_macs_synced(domain, domain->peers[l].config.id);
	daemon_wake();
}

static int port_for(void *ctx, u16 group, int l)
{
	const struct group *g = group_by_id(group);

	return !group ? domain->peers[l].dev.ifindex : g ? g->dev.bond : 0;
}

static bool is_dead(void *ctx, u16 group)
{
	const struct group *g = group_by_id(group);

	return g && g->status.standing & MCLAG_STANDING_NO_LEG;
}

static void ask_for_dump(void *ctx)
{
	fdb_request_dump();
}

void fdb_start(u32 own_id)
{
	static const struct mac_ops ops = {
		.now = read_clock,
		.send = send_claims,
		.has_room = has_room,
		.synced = synced,
		.port = port_for,
		.is_dead = is_dead,
		.age = ask_age,
		.write = write_entry,
		.dump = ask_for_dump,
	};

	macs = macs_new(&ops, nullptr, own_id);
	if (nl_open(&events, NETLINK_ROUTE) || nl_subscribe(&events, RTNLGRP_NEIGH))
		err(EXIT_FAILURE, "rtnetlink");
	daemon_watch(&events, on_events);
}
