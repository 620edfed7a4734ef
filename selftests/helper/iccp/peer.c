// SPDX-License-Identifier: GPL-2.0
/*
 * Joins one peer's discovery and session to sockets and the clock.
 *
 * Every event ends in run(), which does whatever is due. Other code only changes
 * state and calls peer_wake(), so no socket closes and no callback runs under it.
 */
#include <arpa/inet.h>

#include "iccp/peer.h"

constexpr int WRITE_SIZE = 32 << 10;

static bool connected(const struct iccp_peer *p)
{
	return p->readable && !p->connecting;
}

static bool would_block(void)
{
	return errno == EAGAIN || errno == EINTR;
}

static void transmit(struct iccp_peer *p)
{
	struct evbuffer *output = p->session.output;
	ssize_t len;

	output_flush(&p->session);
	while ((len = (ssize_t)MIN(evbuffer_get_length(output), WRITE_SIZE))) {
		len = send(event_get_fd(p->readable), evbuffer_pullup(output, len), len,
			   MSG_NOSIGNAL);
		if (len < 0)
			break;
		evbuffer_drain(output, len);
	}
	if (len < 0 && would_block())
		event_add(p->writable, nullptr);
	else if (len < 0)
		ldp_close(&p->session, strerror(errno));
}

static void close_connection(struct iccp_peer *p)
{
	struct session *s = &p->session;

	if (connected(p)) {
		transmit(p);
		discovery_lost(&p->discovery, s->init_rejected, s->now);
	}
	if (p->writable)
		event_free(p->writable);
	p->writable = nullptr;
	unwatch(&p->readable);
	evbuffer_drain(s->output, evbuffer_get_length(s->output));
	s->init_rejected = false;
	p->connecting = false;
	p->was_full = false;
	p->input_len = 0;
}

static void send_hello(struct iccp_peer *p, u64 now)
{
	struct iccp *iccp = p->iccp;
	struct udp_path path = { iccp->config.address, p->session.peer.address, p->device };
	u8 buffer[64];
	struct writer w = WRITER(buffer);

	/* Addresses and devices come and go; look again for as long as nothing works. */
	if (!connected(p)) {
		path.device = iccp->ops->device(iccp->ctx, p->session.peer.id);
		if (path.device != p->device)
			unwatch(&p->listener);
		p->device = path.device;
	}
	if (p->device && !p->listener)
		p->listener = iccp_listen(iccp, p->device);
	if (!iccp->listener)
		iccp->listener = iccp_listen(iccp, 0);

	hello_put(&w, ntohl(path.local.s_addr), iccp->sequence);
	if (udp_send(event_get_fd(iccp->hellos), &path, LDP_PORT, buffer, w.len) < 0 &&
	    !connected(p))
		session_error(&p->session, "cannot send from %s: %m", inet_ntoa(path.local));
	discovery_hello_sent(&p->discovery, now);
}

static void on_event(evutil_socket_t fd, short what, void *peer);

static void attach(struct iccp_peer *p, int fd)
{
	p->readable = watch(p->iccp->base, fd, on_event, p);
	p->writable = must(event_new(p->iccp->base, fd, EV_WRITE, on_event, p));
	event_add(p->writable, nullptr);
}

static u64 connect_due(const struct iccp_peer *p, u64 now)
{
	if (connected(p) || !ldp_is_active(&p->session))
		return NEVER;
	return discovery_connect_due(&p->discovery, p->connecting, now);
}

static void start_connecting(struct iccp_peer *p, u64 now)
{
	int fd;

	close_connection(p);
	/* Other speakers take a connection only from one whose Hello they have. */
	send_hello(p, now);
	discovery_connect_started(&p->discovery, now);
	fd = tcp_connect(&p->iccp->config, p->session.peer.address, p->device);
	if (fd < 0) {
		session_error(&p->session, "cannot connect: %m");
		return;
	}
	attach(p, fd);
	p->connecting = true;
}

static void finish_connecting(struct iccp_peer *p, int fd, u64 now)
{
	socklen_t len = sizeof(int);
	int error = 0;

	if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &len) || error) {
		session_error(&p->session, "cannot connect: %s", strerror(error ?: errno));
		close_connection(p);
	} else {
		p->connecting = false;
		ldp_open(&p->session, p->discovery.heard.ldp_id, now);
	}
}

static void receive(struct iccp_peer *p)
{
	int fd = event_get_fd(p->readable);
	ssize_t len;

	if (p->input_len == sizeof(p->input))
		return;
	len = recv(fd, p->input + p->input_len, sizeof(p->input) - p->input_len, 0);
	if (len > 0) {
		p->input_len += len;
	} else if (!len || !would_block()) {
		p->session.counters.malformed += !len && p->input_len;
		ldp_close(&p->session, len ? strerror(errno) : "the peer closed the connection");
	}
}

static u64 run_session(struct iccp_peer *p, u64 now)
{
	struct session *s = &p->session;
	size_t used = input_feed(s, READER(p->input, p->input_len), now);
	u64 next = ldp_tick(s, now);

	p->input_len -= used;
	memmove(p->input, p->input + used, p->input_len);
	if (s->paused_until)
		event_del(p->readable);
	else
		event_add(p->readable, nullptr);
	transmit(p);
	if (s->ldp == LDP_NONEXISTENT) {
		close_connection(p);
	} else if (p->was_full && output_queued(s) < OUTPUT_ROOM) {
		p->was_full = false;
		s->ops->writable(s->ctx, s->peer.id);
	}
	return next;
}

static void run(struct iccp_peer *p, u64 now)
{
	u64 next = connected(p) ? run_session(p, now) : NEVER;
	struct session *s = &p->session;
	struct timeval wait;

	session_announce(s);
	if (!*s->peer.icl)
		return;
	/* The kernel silently drops a segment with the wrong MD5 signature. */
	if (!connected(p) && discovery_stalled(&p->discovery, now)) {
		s->counters.auth_failures++;
		session_error(s, "Hellos arrive but TCP does not connect: do the keys differ?");
	}
	if (now >= connect_due(p, now))
		start_connecting(p, now);
	if (now >= discovery_hello_due(&p->discovery, connected(p)))
		send_hello(p, now);

	next = MIN(next, connect_due(p, now));
	next = MIN(next, discovery_hello_due(&p->discovery, connected(p)));
	wait = to_timeval(next - MIN(next, now));
	evtimer_add(p->timer, &wait);
}

static void on_event(evutil_socket_t fd, short what, void *peer)
{
	struct iccp_peer *p = peer;
	u64 now = now_ms();

	/* If it were still due, setting it again would cancel a wake-up. */
	evtimer_del(p->timer);
	p->session.now = now;
	if (p->connecting && fd >= 0)
		finish_connecting(p, fd, now);
	else if (what & EV_READ)
		receive(p);
	run(p, now);
}

void peer_wake(struct iccp_peer *p)
{
	event_active(p->timer, 0, 0);
}

/* @fd has passed TCP MD5, so the peer has given up whatever connection we still hold. */
void peer_accept(struct iccp_peer *p, int fd)
{
	p->session.now = now_ms();
	ldp_close(&p->session, "the peer connected anew");
	close_connection(p);
	session_announce(&p->session);
	attach(p, fd);
	ldp_open(&p->session, 0, p->session.now);
}

/* Tells the peer that we are leaving, then closes. */
void peer_disconnect(struct iccp_peer *p, const char *why)
{
	p->session.now = now_ms();
	rg_leave(&p->session);
	ldp_shutdown(&p->session, why);
	close_connection(p);
}

/* Starts afresh under a new config. The owner still has to hear that the old session ended. */
void peer_restart(struct iccp_peer *p)
{
	struct session old = p->session;
	struct iccp *iccp = p->iccp;

	session_init(&p->session, &iccp->config, &old.peer, iccp->ops, iccp->ctx, now_ms());
	p->session.announced = old.announced;
	memcpy(p->session.last_error, old.last_error, sizeof(old.last_error));
	session_destroy(&old);
	p->discovery = (struct discovery){};
	unwatch(&p->listener);
	peer_wake(p);
}

struct iccp_peer *iccp_peer_new(struct iccp *iccp, const struct peer_config *config)
{
	struct iccp_peer *p = zalloc(sizeof(*p));

	p->iccp = iccp;
	p->timer = must(evtimer_new(iccp->base, on_event, p));
	session_init(&p->session, &iccp->config, config, iccp->ops, iccp->ctx, now_ms());
	LIST_INSERT_HEAD(&iccp->peers, p, entry);
	peer_wake(p);
	return p;
}

void iccp_peer_configure(struct iccp_peer *p, const struct peer_config *config)
{
	struct peer_config *old = &p->session.peer;

	if (config->address.s_addr != old->address.s_addr || strcmp(config->icl, old->icl) != 0) {
		peer_disconnect(p, "the configuration changed");
		peer_restart(p);
	}
	*old = *config;
}

void iccp_peer_free(struct iccp_peer *p)
{
	peer_disconnect(p, "stopping");
	LIST_REMOVE(p, entry);
	unwatch(&p->listener);
	event_free(p->timer);
	session_destroy(&p->session);
	free(p);
}

void iccp_send(struct iccp_peer *p, enum msg_kind kind, const void *msg, size_t len)
{
	app_send(&p->session, kind, READER(msg, len));
	p->was_full |= output_queued(&p->session) >= OUTPUT_ROOM;
	peer_wake(p);
}

bool iccp_has_room(const struct iccp_peer *p)
{
	return p->session.app == APP_OPERATIONAL && !p->was_full;
}

void iccp_reset(struct iccp_peer *p, const char *why)
{
	ldp_shutdown(&p->session, why);
	peer_wake(p);
}

struct iccp_status iccp_status(const struct iccp_peer *p)
{
	return session_status(&p->session);
}
