// SPDX-License-Identifier: GPL-2.0
/* Carries messages between the sockets and the two layers that decide. */
#include <err.h>
#include <stdlib.h>

#include "daemon/daemon.h"

#define STACK_DEPTH	4	/* of devices over an ICL, such as a macvlan on a VLAN */

static void on_session(void *ctx, u32 peer, bool up)
{
	struct daemon *d = ctx;
	struct icl *icl = icl_by_peer(d, peer);
	struct session_status status;

	if (!icl)
		return;
	session_status(d->sessions, peer, &status);
	log_event("session to PE %u: %s%s", peer, up ? "up" : "down: ",
		  up ? "" : status.last_error);
	icl->session = up;
	domain_session(d->domain, peer, up);

	/* Now: a new session may be up before the next turn. */
	if (!up)
		macs_link(d->macs, (int)(icl - d->icls), MAC_LINK_QUIET, 0);
	daemon_wake(d);
}

static bool on_message(void *ctx, u32 peer, enum msg_kind kind, struct reader msg)
{
	struct daemon *d = ctx;
	struct icl *icl = icl_by_peer(d, peer);

	daemon_wake(d);
	if (kind == MSG_MAC)
		return icl && macs_receive(d->macs, (int)(icl - d->icls), msg);
	return domain_receive(d->domain, peer, kind, msg, now_ms());
}

static void on_writable(void *ctx, u32 peer)
{
	daemon_wake(ctx);
}

static bool may_cross_an_icl(struct daemon *d, int ifindex)
{
	for (int depth = 0; ifindex && depth < STACK_DEPTH; depth++) {
		const struct device *device = device_by_index(d, ifindex);

		if (ifindex == d->bridge.ifindex || icl_by_index(d, ifindex))
			return true;
		ifindex = device ? device->lower : 0;
	}
	return false;
}

static void on_keepalive(void *ctx, u32 peer, int ifindex, struct reader msg)
{
	struct daemon *d = ctx;

	if (may_cross_an_icl(d, ifindex)) {
		d->backup_over_icl = peer;
		return;
	}
	if (d->backup_over_icl == peer)
		d->backup_over_icl = 0;
	if (!domain_receive_backup(d->domain, peer, msg, now_ms()))
		log_limited("PE %u sent a malformed backup keepalive", peer);
	daemon_wake(d);
}

static void send_message(void *ctx, u32 peer, enum msg_kind kind, const void *msg, size_t len)
{
	session_send(((struct daemon *)ctx)->sessions, peer, kind, msg, len);
}

static bool has_room(void *ctx, u32 peer)
{
	return session_has_room(((struct daemon *)ctx)->sessions, peer);
}

static void send_keepalive(void *ctx, const void *msg, size_t len)
{
	backup_send(((struct daemon *)ctx)->backup, msg, len);
}

static void reset_session(void *ctx, u32 peer, const char *why)
{
	session_reset(((struct daemon *)ctx)->sessions, peer, why);
}

void peers_start(struct daemon *d)
{
	static const struct session_ops session_ops = { on_session, on_message, on_writable };
	static const struct domain_ops domain_ops = {
		.send = send_message,
		.has_room = has_room,
		.backup_send = send_keepalive,
		.set_group = group_apply,
		.set_link = icl_apply,
		.reset_session = reset_session,
		.log = log_event,
	};

	d->sessions = sessions_new(d->base, &session_ops, d);
	if (!d->sessions)
		err(EXIT_FAILURE, "LDP port 646");
	d->backup = backup_new(d->base, on_keepalive, d);
	d->domain = domain_new(&domain_ops, d, wall_ms());
}
