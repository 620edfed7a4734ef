// SPDX-License-Identifier: GPL-2.0
/* The set of neighbours, and port 646, where anyone may knock. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/log.h"
#include "ldp/neighbour.h"

/* Rare enough to leave most of log_limited()'s allowance to the peers. */
#define STRANGER_LOG_MS	300000

static struct neighbour *by_id(const struct sessions *all, u32 id)
{
	for (int i = 0; i < MAX_ICLS; i++)
		if (all->neighbours[i] && all->neighbours[i]->session.peer.id == id)
			return all->neighbours[i];
	return NULL;
}

static struct neighbour *by_address(struct sessions *all, struct in_addr address, const char *what)
{
	for (int i = 0; i < MAX_ICLS; i++)
		if (all->neighbours[i] &&
		    all->neighbours[i]->session.peer.address.s_addr == address.s_addr)
			return all->neighbours[i];
	if (now_ms() >= all->quiet_until) {
		log_limited("refused %s from %s, which is no peer", what, inet_ntoa(address));
		all->quiet_until = now_ms() + STRANGER_LOG_MS;
	}
	all->strangers++;
	return NULL;
}

static void receive_hello(struct neighbour *n, struct reader datagram)
{
	struct session *s = &n->session;
	struct hello hello;

	if (!hello_get(datagram, &hello) ||
	    (hello.transport && hello.transport != ntohl(s->peer.address.s_addr))) {
		s->counters.malformed++;
		return;
	}
	discovery_heard(&n->discovery, &hello, now_ms());
	/* If the peer has lost our connection, a KeepAlive draws a signed reset. */
	s->probe = true;
	neighbour_wake(n);
}

static void on_hellos(evutil_socket_t fd, short what, void *all)
{
	for (int i = 0; i < UDP_BATCH; i++) {
		struct udp_path path;
		struct neighbour *n;
		u8 data[PDU_MAX];
		ssize_t len = udp_receive(fd, &path, data, sizeof(data));

		if (len < 0)
			break;
		n = by_address(all, path.remote, "a Hello");
		if (n)
			receive_hello(n, READER(data, len));
	}
}

static void on_connection(evutil_socket_t listener, short what, void *all)
{
	struct sockaddr_in from = {};
	socklen_t len = sizeof(from);
	int fd = accept4(listener, (struct sockaddr *)&from, &len, SOCK_NONBLOCK | SOCK_CLOEXEC);
	struct neighbour *n;

	if (fd < 0)
		return;
	n = by_address(all, from.sin_addr, "a connection");
	if (n && !ldp_is_active(&n->session))
		neighbour_adopt(n, fd);
	else
		close(fd);
}

struct event *sessions_listen(struct sessions *all, int device)
{
	int fd = tcp_listen(&all->config, device);

	if (fd < 0)
		log_limited("cannot listen on TCP port %d with MD5: %m", LDP_PORT);
	return watch(all->base, fd, on_connection, all);
}

struct sessions *sessions_new(struct event_base *base, const struct session_ops *ops, void *ctx)
{
	struct sessions *all = zalloc(sizeof(*all));
	int cause;

	all->base = base;
	all->ops = ops;
	all->ctx = ctx;
	random_fill(&all->sequence, sizeof(all->sequence));
	all->hellos = watch(base, udp_open(LDP_PORT), on_hellos, all);
	if (all->hellos)
		all->listener = watch(base, tcp_listen(&all->config, 0), on_connection, all);
	if (all->listener)
		return all;
	cause = errno;
	sessions_free(all);
	errno = cause;
	return NULL;
}

void sessions_free(struct sessions *all)
{
	if (!all)
		return;
	for (int i = 0; i < MAX_ICLS; i++) {
		if (all->neighbours[i]) {
			neighbour_leave(all->neighbours[i], "stopping");
			neighbour_free(all->neighbours[i]);
		}
	}
	unwatch(&all->hellos);
	unwatch(&all->listener);
	explicit_bzero(all->config.key, KEY_MAX);
	free(all);
}

static bool same_node(const struct config *a, const struct config *b)
{
	return a->id == b->id && a->address.s_addr == b->address.s_addr &&
	       a->key_len == b->key_len && !memcmp(a->key, b->key, a->key_len) &&
	       a->tlv_connect == b->tlv_connect && a->tlv_disconnect == b->tlv_disconnect &&
	       !memcmp(a->tlv_type, b->tlv_type, sizeof(a->tlv_type));
}

static bool has_peer(const struct config *config, const struct peer_config *peer)
{
	for (const struct peer_config *p = config->peers; p < config->peers + config->n_peers; p++)
		if (p->id == peer->id)
			return p->address.s_addr == peer->address.s_addr &&
			       !strcmp(p->icl, peer->icl);
	return false;
}

static void keep_or_add(struct sessions *all, const struct peer_config *peer)
{
	struct neighbour *n = by_id(all, peer->id);

	for (int i = 0; !n && i < MAX_ICLS; i++) {
		if (!all->neighbours[i]) {
			n = neighbour_new(all, peer);
			all->neighbours[i] = n;
		}
	}
	if (n)
		n->session.peer = *peer;
}

void sessions_configure(struct sessions *all, const struct config *config)
{
	for (int i = 0; i < MAX_ICLS; i++) {
		struct neighbour *n = all->neighbours[i];

		if (!n)
			continue;
		unwatch(&n->listener);
		if (same_node(&all->config, config) && has_peer(config, &n->session.peer))
			continue;
		neighbour_leave(n, "the configuration changed");
		session_announce(&n->session);
		all->neighbours[i] = NULL;
		neighbour_free(n);
	}
	all->config = *config;
	all->config.groups = NULL;
	all->config.n_groups = 0;
	all->sequence++;
	for (u32 i = 0; i < config->n_peers; i++)
		if (*config->peers[i].icl)
			keep_or_add(all, &config->peers[i]);

	/* A new listener, since the old one's queue was let in under the old passwords. */
	unwatch(&all->listener);
	all->listener = sessions_listen(all, 0);
}

u64 sessions_strangers(const struct sessions *all)
{
	return all->strangers;
}

void session_send(struct sessions *all, u32 peer, enum msg_kind kind, const void *msg, size_t len)
{
	struct neighbour *n = by_id(all, peer);

	if (!n)
		return;
	app_send(&n->session, kind, READER(msg, len));
	n->was_full |= output_queued(&n->session) >= OUTPUT_ROOM;
	neighbour_wake(n);
}

bool session_has_room(const struct sessions *all, u32 peer)
{
	const struct neighbour *n = by_id(all, peer);

	return n && n->session.app == APP_OPERATIONAL && !n->was_full;
}

void session_reset(struct sessions *all, u32 peer, const char *why)
{
	struct neighbour *n = by_id(all, peer);

	if (!n)
		return;
	ldp_shutdown(&n->session, why);
	neighbour_wake(n);
}

void session_status(const struct sessions *all, u32 peer, struct session_status *status)
{
	static const struct session none;
	const struct neighbour *n = by_id(all, peer);

	session_describe(n ? &n->session : &none, status);
}
