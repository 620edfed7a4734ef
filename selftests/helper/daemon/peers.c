// SPDX-License-Identifier: GPL-2.0
/* Passes what ICCP receives on to the domain and to MAC sync. */
#include "daemon/daemon.h"

static void on_session(void *ctx, u32 id, bool up)
{
	int l = link_find(domain, id);

	log_fault(!up, "session to PE %u: %s%s", id, up ? "up" : "down: ",
		  up ? "" : iccp_status(domain->peers[l].iccp).last_error);
	domain_session(domain, id, up);

	/* Now, because a new session may be up before the next turn. */
	if (!up)
		fdb_session_lost(l);
	daemon_wake();
}

static bool on_message(void *ctx, u32 id, enum msg_kind kind, struct reader msg)
{
	daemon_wake();
	if (kind == MSG_MAC)
		return fdb_receive(link_find(domain, id), msg);
	return domain_receive(domain, id, kind, msg, now_ms());
}

static void on_writable(void *ctx, u32 id)
{
	daemon_wake();
}

static int transport_device(void *ctx, u32 id)
{
	return device_with_address(domain->config.address, peer_find(domain, id)->config.icl);
}

const struct iccp_ops peer_ops = { on_session, on_message, on_writable, transport_device };
