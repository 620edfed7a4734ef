// SPDX-License-Identifier: GPL-2.0
/* The control socket. Only the user that mclagd runs as can open it. */
#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "daemon/daemon.h"

constexpr int CLIENTS_MAX = 32;
constexpr int IDLE_SECONDS = 60;

static struct sockaddr_un address;
static unsigned int clients;

static void on_hangup(struct bufferevent *socket, short what, void *ctx)
{
	bufferevent_free(socket);
	free(ctx);
	clients--;
}

/* The MAC table goes out in slices; @last_mac is null for any other answer. */
static void on_written(struct bufferevent *socket, void *last_mac)
{
	struct evbuffer *out = bufferevent_get_output(socket);

	if (last_mac)
		report_macs(last_mac, out);
	if (!evbuffer_get_length(out))
		on_hangup(socket, 0, last_mac);
}

static void on_request(struct bufferevent *socket, void *ctx)
{
	struct evbuffer *in = bufferevent_get_input(socket);
	size_t len = evbuffer_get_length(in);
	const char *line = (const char *)evbuffer_pullup(in, -1), *end = memchr(line, '\n', len);
	struct request_args args = {};
	enum request request = end ? request_parse(line, end - line, &args) : REQUEST_UNKNOWN;
	struct mac_cursor *last_mac = request == REQUEST_MACS ? zalloc(sizeof(*last_mac)) : nullptr;

	if (!end && len < REQUEST_MAX)
		return;
	bufferevent_disable(socket, EV_READ);
	bufferevent_setcb(socket, nullptr, on_written, on_hangup, last_mac);
	report(request, args, bufferevent_get_output(socket));
	on_written(socket, last_mac);
}

static void on_client(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *from,
		      int len, void *base)
{
	static const struct timeval idle = { .tv_sec = IDLE_SECONDS };
	struct bufferevent *socket;

	if (clients == CLIENTS_MAX) {
		close(fd);
		return;
	}
	clients++;
	socket = must(bufferevent_socket_new(base, fd, BEV_OPT_CLOSE_ON_FREE));
	bufferevent_setcb(socket, on_request, nullptr, on_hangup, nullptr);
	bufferevent_setwatermark(socket, EV_READ, 0, REQUEST_MAX);
	bufferevent_set_timeouts(socket, &idle, &idle);
	bufferevent_enable(socket, EV_READ);
}

/* Ends the process if the namespace has a daemon already. */
void server_claim(void)
{
	const char *path;
	int fd;

	control_address(&address);
	path = server_marker("lock");
	if (mkdir(CONTROL_DIR, 0755) && errno != EEXIST)
		err(EXIT_FAILURE, CONTROL_DIR);
	fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0)
		err(EXIT_FAILURE, "%s", path);
	if (flock(fd, LOCK_EX | LOCK_NB))
		errx(EXIT_FAILURE, "another mclagd runs in this network namespace");
}

/* The path of a file that tells the next mclagd in this namespace what we have done. */
const char *server_marker(const char *what)
{
	static char path[sizeof(address.sun_path) + 32];

	snprintf(path, sizeof(path), "%s.%s", address.sun_path, what);
	return path;
}

void server_start(struct event_base *base)
{
	umask(0177);
	unlink(address.sun_path);
	if (!evconnlistener_new_bind(base, on_client, base, LEV_OPT_CLOSE_ON_EXEC, CLIENTS_MAX,
				     (struct sockaddr *)&address, sizeof(address)))
		err(EXIT_FAILURE, "%s", address.sun_path);
}

void server_stop(void)
{
	unlink(address.sun_path);
}
