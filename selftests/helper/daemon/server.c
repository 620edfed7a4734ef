// SPDX-License-Identifier: GPL-2.0
/* The control socket. Only the user that mclagd runs as can open it. */
#include <err.h>
#include <errno.h>
#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/daemon.h"

#define CLIENTS_MAX	32
#define IDLE_SECONDS	60

struct client {
	struct daemon *d;
	struct evbuffer *rest;	/* of a long answer, not yet put into words */
};

static struct sockaddr_un address;
static unsigned int clients;

static void on_hangup(struct bufferevent *socket, short what, void *ctx)
{
	struct client *client = ctx;

	bufferevent_free(socket);
	evbuffer_free(client->rest);
	free(client);
	clients--;
}

static void on_written(struct bufferevent *socket, void *ctx)
{
	struct evbuffer *out = bufferevent_get_output(socket);
	struct client *client = ctx;

	report_more(client->d, out, client->rest);
	if (!evbuffer_get_length(out))
		on_hangup(socket, 0, client);
}

static void on_request(struct bufferevent *socket, void *ctx)
{
	struct evbuffer *in = bufferevent_get_input(socket);
	size_t len = evbuffer_get_length(in);
	const char *line = (const char *)evbuffer_pullup(in, -1), *end = memchr(line, '\n', len);
	struct client *client = ctx;

	if (!end && len < REQUEST_MAX)
		return;
	bufferevent_disable(socket, EV_READ);
	bufferevent_setcb(socket, NULL, on_written, on_hangup, client);
	report(client->d, end ? request_parse(line, end - line) : REQUEST_UNKNOWN,
	       bufferevent_get_output(socket), client->rest);
	on_written(socket, client);
}

static void on_client(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *from,
		      int len, void *ctx)
{
	static const struct timeval idle = { .tv_sec = IDLE_SECONDS };
	struct bufferevent *socket;
	struct client *client;
	struct daemon *d = ctx;

	if (clients == CLIENTS_MAX) {
		close(fd);
		return;
	}
	clients++;
	client = zalloc(sizeof(*client));
	*client = (struct client){ d, must(evbuffer_new()) };
	socket = must(bufferevent_socket_new(d->base, fd, BEV_OPT_CLOSE_ON_FREE));
	bufferevent_setcb(socket, on_request, NULL, on_hangup, client);
	bufferevent_setwatermark(socket, EV_READ, 0, REQUEST_MAX);
	bufferevent_set_timeouts(socket, &idle, &idle);
	bufferevent_enable(socket, EV_READ);
}

/* Ends the process if the namespace has a daemon already. */
void server_claim(void)
{
	char path[sizeof(address.sun_path) + sizeof(".lock")];
	int fd;

	control_address(&address);
	snprintf(path, sizeof(path), "%s.lock", address.sun_path);
	if (mkdir(CONTROL_DIR, 0755) && errno != EEXIST)
		err(EXIT_FAILURE, CONTROL_DIR);
	fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0)
		err(EXIT_FAILURE, "%s", path);
	if (flock(fd, LOCK_EX | LOCK_NB))
		errx(EXIT_FAILURE, "another mclagd runs in this network namespace");
}

void server_start(struct daemon *d)
{
	umask(0177);
	unlink(address.sun_path);
	if (!evconnlistener_new_bind(d->base, on_client, d, LEV_OPT_CLOSE_ON_EXEC, CLIENTS_MAX,
				     (struct sockaddr *)&address, sizeof(address)))
		err(EXIT_FAILURE, "%s", address.sun_path);
}

void server_stop(void)
{
	unlink(address.sun_path);
}
