// SPDX-License-Identifier: GPL-2.0
/* What all sessions share: this PE's settings and port 646, which is open to anyone. */
#include <arpa/inet.h>

#include "common/log.h"
#include "iccp/peer.h"

/* Rare enough to leave most of log_limited()'s allowance to the peers. */
constexpr int STRANGER_LOG_MS = 300000;

static struct iccp_peer *by_address(struct iccp *iccp, struct in_addr address, const char *what)
{
	struct iccp_peer *p;

	LIST_FOREACH(p, &iccp->peers, entry)
		if (*p->session.peer.icl && p->session.peer.address.s_addr == address.s_addr)
			return p;
	if (now_ms() >= iccp->quiet_until) {
		log_limited("refused %s from %s, which is no peer", what, inet_ntoa(address));
		iccp->quiet_until = now_ms() + STRANGER_LOG_MS;
	}
	iccp->refused++;
	return nullptr;
}

static void receive_hello(struct iccp *iccp, struct in_addr from, struct reader datagram)
{
	struct iccp_peer *p = by_address(iccp, from, "a Hello");
	struct hello hello;

	if (!p)
		return;
	if (!hello_get(datagram, &hello) ||
	    (hello.transport && hello.transport != ntohl(from.s_addr))) {
		p->session.counters.malformed++;
		return;
	}
	discovery_heard(&p->discovery, &hello, now_ms());
	/* If the peer has lost our connection, a KeepAlive draws a signed reset. */
	p->session.probe = true;
	peer_wake(p);
}

static void on_hellos(evutil_socket_t fd, short what, void *iccp)
{
	struct udp_path path;
	u8 data[PDU_MAX];
	ssize_t len;

	for (int n = UDP_BATCH; n && (len = udp_receive(fd, &path, data, sizeof(data))) >= 0; n--)
		receive_hello(iccp, path.remote, READER(data, len));
}

static void on_connection(evutil_socket_t listener, short what, void *iccp)
{
	struct sockaddr_in from = {};
	socklen_t len = sizeof(from);
	int fd = accept4(listener, (struct sockaddr *)&from, &len, SOCK_NONBLOCK | SOCK_CLOEXEC);
	struct iccp_peer *p;

	if (fd < 0)
		return;
	p = by_address(iccp, from.sin_addr, "a connection");
	if (p && !ldp_is_active(&p->session))
		peer_accept(p, fd);
	else
		close(fd);
}

struct event *iccp_listen(struct iccp *iccp, int device)
{
	int fd = tcp_listen(&iccp->config, device);

	if (fd < 0)
		log_limited("cannot listen on TCP port %d with MD5: %m", LDP_PORT);
	return watch(iccp->base, fd, on_connection, iccp);
}

struct iccp *iccp_new(struct event_base *base, const struct iccp_ops *ops, void *ctx)
{
	struct iccp *iccp = zalloc(sizeof(*iccp));
	int cause;

	*iccp = (struct iccp){ .base = base, .ops = ops, .ctx = ctx };
	random_fill(&iccp->sequence, sizeof(iccp->sequence));
	iccp->hellos = watch(base, udp_open(LDP_PORT), on_hellos, iccp);
	if (iccp->hellos)
		iccp->listener = watch(base, tcp_listen(&iccp->config, 0), on_connection, iccp);
	if (iccp->listener)
		return iccp;
	cause = errno;
	iccp_free(iccp);
	errno = cause;
	return nullptr;
}

void iccp_free(struct iccp *iccp)
{
	struct iccp_peer *p, *next;

	LIST_FOREACH_SAFE(p, &iccp->peers, entry, next)
		iccp_peer_free(p);
	unwatch(&iccp->hellos);
	unwatch(&iccp->listener);
	explicit_bzero(iccp->config.key, KEY_MAX);
	free(iccp);
}

static bool same_node(const struct config *a, const struct config *b)
{
	return a->id == b->id && a->address.s_addr == b->address.s_addr &&
	       a->key_len == b->key_len && !memcmp(a->key, b->key, a->key_len) &&
	       a->tlv_connect == b->tlv_connect && a->tlv_disconnect == b->tlv_disconnect &&
	       !memcmp(a->tlv_type, b->tlv_type, sizeof(a->tlv_type));
}

void iccp_configure(struct iccp *iccp, const struct config *config)
{
	bool restart = !same_node(&iccp->config, config);
	struct iccp_peer *p;

	LIST_FOREACH(p, &iccp->peers, entry) {
		unwatch(&p->listener);
		if (restart)
			peer_disconnect(p, "the configuration changed");
	}
	iccp->config = *config;
	iccp->config.groups = nullptr;
	iccp->sequence++;
	LIST_FOREACH(p, &iccp->peers, entry)
		if (restart)
			peer_restart(p);

	/* A new listener, since the old one's queue was let in under the old passwords. */
	unwatch(&iccp->listener);
	iccp->listener = iccp_listen(iccp, 0);
}

u64 iccp_refused(const struct iccp *iccp)
{
	return iccp->refused;
}
