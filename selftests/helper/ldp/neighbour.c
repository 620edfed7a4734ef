// SPDX-License-Identifier: GPL-2.0
/*
 * Every event ends in run(), which does whatever is due. Others only change
 * state and wake it, so that no socket closes, and no callback runs, under them.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>

#include "ldp/neighbour.h"

#define WRITE_SIZE	(32 << 10)

static bool connected(const struct neighbour *n)
{
	return n->readable && !n->dialling;
}

static bool would_block(void)
{
	return errno == EAGAIN || errno == EINTR;
}

static void transmit(struct neighbour *n)
{
	struct evbuffer *output = n->session.output;
	ssize_t len;

	output_flush(&n->session);
	while ((len = (ssize_t)MIN(evbuffer_get_length(output), WRITE_SIZE))) {
		len = send(event_get_fd(n->readable), evbuffer_pullup(output, len), len,
			   MSG_NOSIGNAL);
		if (len < 0)
			break;
		evbuffer_drain(output, len);
	}
	if (len < 0 && would_block())
		event_add(n->writable, NULL);
	else if (len < 0)
		ldp_close(&n->session, strerror(errno));
}

static void hang_up(struct neighbour *n)
{
	struct session *s = &n->session;

	if (connected(n)) {
		transmit(n);
		discovery_lost(&n->discovery, s->init_rejected, s->now);
	}
	if (n->writable)
		event_free(n->writable);
	n->writable = NULL;
	unwatch(&n->readable);
	evbuffer_drain(s->output, evbuffer_get_length(s->output));
	s->init_rejected = false;
	n->dialling = false;
	n->was_full = false;
	n->input_len = 0;
}

static void greet(struct neighbour *n, u64 now)
{
	struct sessions *all = n->all;
	struct udp_path path = { all->config.address, n->session.peer.address, n->device };
	u8 buffer[64];
	struct writer w = WRITER(buffer);

	/* Addresses and devices come and go; look again for as long as nothing works. */
	if (!connected(n)) {
		path.device = device_on_icl(path.local, n->session.peer.icl);
		if (path.device != n->device)
			unwatch(&n->listener);
		n->device = path.device;
	}
	if (n->device && !n->listener)
		n->listener = sessions_listen(all, n->device);
	if (!all->listener)
		all->listener = sessions_listen(all, 0);

	hello_put(&w, ntohl(path.local.s_addr), all->sequence);
	if (udp_send(event_get_fd(all->hellos), &path, LDP_PORT, buffer, w.len) < 0 &&
	    !connected(n))
		session_error(&n->session, "cannot send from %s: %m", inet_ntoa(path.local));
	discovery_greeted(&n->discovery, now);
}

static void on_event(evutil_socket_t fd, short what, void *neighbour);

static void attach(struct neighbour *n, int fd)
{
	n->readable = watch(n->all->base, fd, on_event, n);
	n->writable = must(event_new(n->all->base, fd, EV_WRITE, on_event, n));
	event_add(n->writable, NULL);
}

static u64 dial_at(const struct neighbour *n, u64 now)
{
	if (connected(n) || !ldp_is_active(&n->session))
		return NEVER;
	return discovery_dial_at(&n->discovery, n->dialling, now);
}

static void dial(struct neighbour *n, u64 now)
{
	int fd;

	hang_up(n);
	/* Other speakers take a connection only from one whose Hello they have. */
	greet(n, now);
	discovery_dialled(&n->discovery, now);
	fd = tcp_dial(&n->all->config, n->session.peer.address, n->device);
	if (fd < 0) {
		session_error(&n->session, "cannot connect: %m");
		return;
	}
	attach(n, fd);
	n->dialling = true;
}

static void finish_dialling(struct neighbour *n, int fd, u64 now)
{
	socklen_t len = sizeof(int);
	int error = 0;

	if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &len) || error) {
		session_error(&n->session, "cannot connect: %s", strerror(error ?: errno));
		hang_up(n);
	} else {
		n->dialling = false;
		ldp_open(&n->session, n->discovery.heard.ldp_id, now);
	}
}

static void receive(struct neighbour *n)
{
	int fd = event_get_fd(n->readable);
	ssize_t len;

	if (n->input_len == sizeof(n->input))
		return;
	len = recv(fd, n->input + n->input_len, sizeof(n->input) - n->input_len, 0);
	if (len > 0) {
		n->input_len += len;
	} else if (!len || !would_block()) {
		n->session.counters.malformed += !len && n->input_len;
		ldp_close(&n->session, len ? strerror(errno) : "the peer closed the connection");
	}
}

static u64 converse(struct neighbour *n, u64 now)
{
	struct session *s = &n->session;
	size_t used = input_feed(s, READER(n->input, n->input_len), now);
	u64 next = ldp_tick(s, now);

	n->input_len -= used;
	memmove(n->input, n->input + used, n->input_len);
	if (s->paused_until)
		event_del(n->readable);
	else
		event_add(n->readable, NULL);
	transmit(n);
	if (s->ldp == LDP_NONEXISTENT) {
		hang_up(n);
	} else if (n->was_full && output_queued(s) < OUTPUT_ROOM) {
		n->was_full = false;
		s->ops->writable(s->ctx, s->peer.id);
	}
	return next;
}

static void run(struct neighbour *n, u64 now)
{
	u64 next = connected(n) ? converse(n, now) : NEVER;
	struct session *s = &n->session;
	struct timeval wait;

	session_announce(s);
	/* The kernel drops a segment with the wrong MD5 signature without a word. */
	if (!connected(n) && discovery_stalled(&n->discovery, now)) {
		s->counters.auth_failures++;
		session_error(s, "Hellos arrive but TCP does not connect: do the keys differ?");
	}
	if (now >= dial_at(n, now))
		dial(n, now);
	if (now >= discovery_greet_at(&n->discovery, connected(n)))
		greet(n, now);

	next = MIN(MIN(next, dial_at(n, now)), discovery_greet_at(&n->discovery, connected(n)));
	wait = to_timeval(next - MIN(next, now));
	evtimer_add(n->timer, &wait);
}

static void on_event(evutil_socket_t fd, short what, void *neighbour)
{
	struct neighbour *n = neighbour;
	u64 now = now_ms();

	/* If it were still due, setting it again would cancel a wake-up. */
	evtimer_del(n->timer);
	n->session.now = now;
	if (n->dialling && fd >= 0)
		finish_dialling(n, fd, now);
	else if (what & EV_READ)
		receive(n);
	run(n, now);
}

void neighbour_wake(struct neighbour *n)
{
	event_active(n->timer, 0, 0);
}

/* @fd has passed TCP MD5, so the peer has given up whatever connection we still hold. */
void neighbour_adopt(struct neighbour *n, int fd)
{
	n->session.now = now_ms();
	ldp_close(&n->session, "the peer connected anew");
	hang_up(n);
	session_announce(&n->session);
	attach(n, fd);
	ldp_open(&n->session, 0, n->session.now);
}

void neighbour_leave(struct neighbour *n, const char *why)
{
	n->session.now = now_ms();
	iccp_leave(&n->session);
	ldp_shutdown(&n->session, why);
	hang_up(n);
}

struct neighbour *neighbour_new(struct sessions *all, const struct peer_config *peer)
{
	struct neighbour *n = zalloc(sizeof(*n));

	n->all = all;
	n->timer = must(evtimer_new(all->base, on_event, n));
	session_init(&n->session, &all->config, peer, all->ops, all->ctx, now_ms());
	neighbour_wake(n);
	return n;
}

void neighbour_free(struct neighbour *n)
{
	unwatch(&n->listener);
	event_free(n->timer);
	session_destroy(&n->session);
	free(n);
}
