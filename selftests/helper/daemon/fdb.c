// SPDX-License-Identifier: GPL-2.0
/* Joins each bridge's MAC sync to its FDB and to the sessions. */
#include <linux/rtnetlink.h>
#include <poll.h>

#include "daemon/daemon.h"

constexpr int EVENTS_PER_TURN = 512;
constexpr int DUMPS_PER_TURN = 1;	/* datagrams; the kernel walks the FDB for each */
constexpr int REDUMP_MS = 30000;	/* after a dump that may have skipped entries */
constexpr int RETRY_MS = 1000;		/* after one that failed */
constexpr int STALL_MS = 500;		/* between turns; an idle loop is quicker */
constexpr int POLLS_PER_AGEING = 4;	/* where the bridge does not say what it hears */

static struct nl events;
static bool retry_due, busy;
static bool stalled;			/* the events that wait may be of any age */

static struct {
	struct bridge *bridge;		/* while one runs */
	bool whole;			/* so far */
	bool polls;			/* it is only a repeat */
} dump;

/* NLMSG_DONE and NLMSG_ERROR both start with the error. */
static void end_dump(const struct nlmsghdr *nlh)
{
	bool failed = *(const int *)mnl_nlmsg_get_payload(nlh);
	struct bridge *b = dump.bridge;
	u64 again = NEVER;

	if (!b)
		return;
	dump.bridge = nullptr;
	dump.whole &= !failed;
	if (b->has_vxlan && b->dev.ageing_ms)
		again = now_ms() + MAX(b->dev.ageing_ms / POLLS_PER_AGEING, RETRY_MS);
	if (!dump.whole)
		again = MIN(again, now_ms() + (failed ? RETRY_MS : REDUMP_MS));
	b->dump_due = MIN(b->dump_due, again);
	macs_dump_end(b->macs, dump.whole);
}

/* Only a frame moves an entry to a port of this PE, unless the entry is an idle one of ours. */
static bool was_moved(struct bridge *b, const struct fdb_entry *entry)
{
	int before = macs_port_of(b->macs, entry->key);

	return before && entry->port && before != entry->port && entry->icl == MAC_LOCAL &&
	       !entry->late && !entry->fabric && !(entry->group && entry->kind == FDB_IDLE);
}

static void take_entry(struct bridge *b, const struct nlmsghdr *nlh, const struct nl_attrs *attrs)
{
	struct fdb_entry entry = entry_read(b, nlh, attrs);

	/* A dump resumes by position, so each deletion may hide an entry from it. */
	dump.whole &= nlh->nlmsg_type != RTM_DELNEIGH || b != dump.bridge;

	/* It is deleted, so that the bridge reports the next one too. */
	if (loops_is_probe(entry.key)) {
		if (entry.port) {
			loops_suspect(entry.port, entry.key);
			entry_write(b, entry.key, entry.port, FDB_ABSENT);
		}
		return;
	}
	if (was_moved(b, &entry))
		loops_suspect(entry.port, entry.key);

	/* An event does not say when it happened. */
	if (stalled && entry.port && !entry.late && entry.kind != FDB_IDLE) {
		entry.late = true;
		entry.age = entry_age(b, entry.key);
	}
	macs_fdb(b->macs, &entry);
}

static void on_neighbour(const struct nlmsghdr *nlh, void *ctx)
{
	const struct ndmsg *header = mnl_nlmsg_get_payload(nlh);
	struct nl_attrs attrs;
	struct bridge *b;

	if (nlh->nlmsg_type == NLMSG_DONE || nlh->nlmsg_type == NLMSG_ERROR)
		return end_dump(nlh);
	if (header->ndm_family != AF_BRIDGE)
		return;
	nl_parse(nlh, sizeof(*header), &attrs);
	b = bridge_by_index((int)nl_uint(attrs.at[NDA_MASTER]));

	/* A VLAN-aware bridge never uses its entries without a VLAN, and the reverse. */
	if (b && attrs.at[NDA_CACHEINFO] && !!attrs.at[NDA_VLAN] == b->dev.vlan_filtering)
		take_entry(b, nlh, &attrs);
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
	if (nl_events(&events, dump.bridge ? DUMPS_PER_TURN : EVENTS_PER_TURN, on_neighbour,
		      nullptr)) {
		log_limited("FDB events were lost; reading the table again");
		dump.bridge = nullptr;
		fdb_request_dump();
	}
	daemon_wake();
}

/* On the socket that has the events, so that the two stay in order. */
static void begin_dump(struct bridge *b)
{
	struct nlmsghdr *nlh =
		nl_begin(&events, RTM_GETNEIGH, NLM_F_DUMP, sizeof(struct ifinfomsg));

	((struct ifinfomsg *)mnl_nlmsg_get_payload(nlh))->ifi_family = AF_BRIDGE;
	mnl_attr_put_u32(nlh, IFLA_MASTER, b->dev.ifindex);
	if (mnl_socket_sendto(events.socket, nlh, nlh->nlmsg_len) < 0)
		return;
	macs_dump_begin(b->macs);
	dump.polls = b->dump_due;
	b->dump_due = NEVER;
	dump.bridge = b;
	dump.whole = true;
}

static enum mac_link link_state(const struct icl *icl, const struct peer *peer)
{
	if (!icl->status.alive || icl->status.blocked)
		return MAC_LINK_CUT;
	if (!peer->synced)
		return MAC_LINK_QUIET;
	return link_on_tree(domain, peer) ? MAC_LINK_OPEN : MAC_LINK_CUT;
}

static void follow_link(struct bridge *b, int l, u64 now)
{
	enum mac_link state = link_state(&b->icls[l], &domain->peers[l]);

	/* The claims of a peer that a reload removed do not linger. */
	if (b->mac_peers[l] && b->mac_peers[l] != b->icls[l].peer)
		macs_link(b->macs, l, MAC_LINK_CUT, 1);
	b->mac_peers[l] = b->icls[l].peer;
	macs_link(b->macs, l, state, now + b->dev.ageing_ms);
	if (state != MAC_LINK_OPEN)
		b->synced &= ~BIT(l);
}

/* With one ICL, every other PE lies behind it however the tree turns. */
static void follow_tree(void)
{
	static u32 turns;
	int icls = 0;

	for_each_icl(peer, domain)
		icls++;
	for_each_bridge(b)
		if (turns != domain->view.tree_turns && icls > 1)
			macs_tree_turned(b->macs);
	turns = domain->view.tree_turns;
}

void fdb_request_dump(void)
{
	for_each_bridge(b)
		b->dump_due = 0;
}

void fdb_request_retry(void)
{
	retry_due = true;
}

/* True if there is more to do at once. */
bool fdb_run(u64 now)
{
	watch_for_stall();
	follow_tree();
	busy = false;
	for_each_bridge(b) {
		if (now >= b->dump_due && !dump.bridge && !groups_pending())
			begin_dump(b);
		if (retry_due)
			macs_retry(b->macs);
		for (int l = 0; l < MAX_ICLS; l++)
			follow_link(b, l, now);
		busy |= macs_run(b->macs);
	}
	retry_due = false;
	entries_flush();
	return busy;
}

bool fdb_is_busy(void)
{
	for_each_bridge(b)
		if (!b->dump_due)
			return true;
	return busy || (dump.bridge && !dump.polls);
}

void fdb_session_lost(int l)
{
	for_each_bridge(b) {
		macs_link(b->macs, l, MAC_LINK_QUIET, 0);
		b->synced &= ~BIT(l);
	}
}

/* A peer may have more bridges than we do, for the moment. */
bool fdb_receive(int l, struct reader msg)
{
	u8 number = get_u8(&msg);

	return !msg.bad && (number >= n_bridges || macs_receive(bridges[number].macs, l, msg));
}

static u64 read_clock(void *ctx)
{
	return now_ms();
}

static void send_claims(void *ctx, int l, const void *msg, size_t len)
{
	u8 numbered[MSG_MAX];
	struct writer w = WRITER(numbered);

	put_u8(&w, (struct bridge *)ctx - bridges);
	put_bytes(&w, msg, len);
	iccp_send(domain->peers[l].iccp, MSG_MAC, w.data, w.len);
}

static bool has_room(void *ctx, int l)
{
	return iccp_has_room(domain->peers[l].iccp);
}

static void synced(void *ctx, int l)
{
	((struct bridge *)ctx)->synced |= BIT(l);
	for_each_bridge(b)
		if (!(b->synced & BIT(l)) &&
		    link_state(&b->icls[l], &domain->peers[l]) != MAC_LINK_CUT)
			return;
	domain_macs_synced(domain, domain->peers[l].config.id);
	daemon_wake();
}

static int port_for(void *ctx, u16 group, int l)
{
	const struct group *g = group_by_id(group);
	const struct bridge *b = ctx;

	if (!group)
		return b->icls[l].ifindex;
	return g && &bridges[g->bridge] == b ? g->dev.bond : 0;
}

static bool is_dead(void *ctx, u16 group)
{
	const struct group *g = group_by_id(group);

	return g && g->status.standing & MCLAG_STANDING_NO_LEG;
}

static void ask_for_dump(void *ctx)
{
	((struct bridge *)ctx)->dump_due = 0;
}

const struct mac_ops fdb_ops = {
	.now = read_clock,
	.send = send_claims,
	.has_room = has_room,
	.synced = synced,
	.port = port_for,
	.is_dead = is_dead,
	.age = entry_age,
	.write = entry_write,
	.dump = ask_for_dump,
};

void fdb_start(void)
{
	if (nl_open(&events, NETLINK_ROUTE) || nl_subscribe(&events, RTNLGRP_NEIGH))
		err(EXIT_FAILURE, "rtnetlink");
	daemon_watch(&events, on_events);
}
