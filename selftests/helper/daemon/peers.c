// SPDX-License-Identifier: GPL-2.0
/* Passes what ICCP receives on to the domain and to MAC sync. */
#include "daemon/daemon.h"

constexpr int STACK_DEPTH = 4;	/* of devices over an ICL, such as a macvlan on a VLAN */

u32 backup_over_icl;

static void on_session(void *ctx, u32 id, bool up)
{
	int l = link_find(domain, id);

	log_event("session to PE %u: %s%s", id, up ? "up" : "down: ",
		  up ? "" : iccp_status(domain->peers[l].iccp).last_error);
	domain_session(domain, id, up);

	/* Now, because a new session may be up before the next turn. */
	if (!up)
		macs_link(macs, l, MAC_LINK_QUIET, 0);
	daemon_wake();
}

static bool on_message(void *ctx, u32 id, enum msg_kind kind, struct reader msg)
{
	daemon_wake();
	if (kind == MSG_MAC)
		return macs_receive(macs, link_find(domain, id), msg);
	return domain_receive(domain, id, kind, msg, now_ms());
}

static void on_writable(void *ctx, u32 id)
{
	daemon_wake();
}

static bool may_cross_an_icl(int ifindex)
{
	for (int depth = 0; ifindex && depth < STACK_DEPTH; depth++) {
		const struct device *device = device_by_index(ifindex);

		if (ifindex == bridge.ifindex || icl_by_index(ifindex))
			return true;
		ifindex = device ? device->lower : 0;
	}
	return false;
}

/* A keepalive that shares the fate of an ICL cannot tell a cut ICL from a dead peer. */
static void on_keepalive(void *ctx, u32 id, int ifindex, struct reader msg)
{
	if (may_cross_an_icl(ifindex)) {
		backup_over_icl = id;
		return;
	}
	if (backup_over_icl == id)
		backup_over_icl = 0;
	if (!domain_receive_backup(domain, id, msg, now_ms()))
		log_limited("PE %u sent a malformed backup keepalive", id);
	daemon_wake();
}

static int transport_device(void *ctx, u32 id)
{
	return device_with_address(domain->config.address, peer_find(domain, id)->config.icl);
}

const struct iccp_ops peer_ops = {
	on_session, on_message, on_writable, on_keepalive, transport_device
};
