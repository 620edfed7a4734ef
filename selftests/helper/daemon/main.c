// SPDX-License-Identifier: GPL-2.0
/* Start-up, reload and the main loop. The kernel's state outlives this process. */
#include <err.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/parse.h"
#include "daemon/daemon.h"
#include "ldp/sockets.h"

#define DEFAULT_CONFIG	"/etc/mclag/mclag.conf"
#define TICK_MS		250
#define LEASE_MS	2000	/* longer than RTNL is likely to keep us waiting */
#define RETRY_TICKS	4
#define POLL_MS		1	/* between polls, while handlers keep waking each other */
#define SLICE_MS	20	/* of making groups, between other work */

void daemon_wake(struct daemon *d)
{
	event_active(d->turn, 0, 0);
}

void daemon_watch(struct daemon *d, struct nl *nl, event_callback_fn fn)
{
	watch(d->base, mnl_socket_get_fd(nl->socket), fn, d);
}

/* Logs an error once, however often it is met. */
void daemon_note_error(char error[TEXT_SIZE], const char *what, u32 id, const char *text)
{
	if (*text && strncmp(error, text, TEXT_SIZE - 1) != 0)
		log_event("%s %u: %s", what, id, text);
	copy_text(error, TEXT_SIZE, text);
}

static void tell_systemd(const char *state)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *path = getenv("NOTIFY_SOCKET");
	size_t len = path ? strlen(path) : 0;
	int fd;

	if (!len || len > sizeof(address.sun_path))
		return;
	memcpy(address.sun_path, path, len);
	if (*path == '@')
		address.sun_path[0] = '\0';
	fd = socket(AF_UNIX, SOCK_DGRAM, 0);
	if (fd < 0)
		return;
	sendto(fd, state, strlen(state), MSG_DONTWAIT, (struct sockaddr *)&address,
	       offsetof(struct sockaddr_un, sun_path) + len);
	close(fd);
}

static void renew_lease(struct daemon *d, u32 ms)
{
	struct nlmsghdr *nlh = family_begin(&d->module, MCLAG_CMD_LEASE_SET, 0);
	struct domain_info info;

	domain_info(d->domain, &info);
	d->lease_rival = info.lease_rival;
	mnl_attr_put_u32(nlh, MCLAG_A_LEASE_TIME, ms);
	mnl_attr_put_u64(nlh, MCLAG_A_LEASE_RANK, info.lease_rank);
	mnl_attr_put_u32(nlh, MCLAG_A_LEASE_RIVAL, info.lease_rival);
	if (nl_talk(&d->module.nl, NULL, NULL))
		errx(EXIT_FAILURE, "the module: %s", d->module.nl.error);
}

static void on_turn(evutil_socket_t fd, short what, void *ctx)
{
	struct daemon *d = ctx;
	struct domain_info info;
	struct timeval delay;
	u64 next, now;
	bool more;

	evtimer_del(d->turn);
	icls_run(d);
	more = groups_run(d, now_ms() + SLICE_MS);
	next = domain_run(d->domain, now_ms());
	domain_info(d->domain, &info);
	if (info.lease_rival != d->lease_rival)
		renew_lease(d, LEASE_MS);
	more |= fdb_run(d, now_ms());
	fflush(stderr);

	now = now_ms();
	delay = to_timeval(more || next < now ? 0 : MIN(next - now, TICK_MS));
	evtimer_add(d->turn, &delay);
}

static void on_tick(evutil_socket_t fd, short what, void *ctx)
{
	static unsigned int ticks;
	struct daemon *d = ctx;

	renew_lease(d, LEASE_MS);
	if (++ticks % RETRY_TICKS)
		return;
	tell_systemd("WATCHDOG=1");
	for_each_icl(icl, d)
		d->icls_due |= icl->error[0] != 0;
	groups_enqueue_all(d, true);
}

static void apply_config(struct daemon *d, const struct config *old)
{
	domain_configure(d->domain, d->config);
	icls_configure(d);
	groups_configure(d, old);
	icls_run(d);
	observe_groups(d);
	d->fdb_retry_due = true;
}

static void on_reload(evutil_socket_t signal, short what, void *ctx)
{
	struct daemon *d = ctx;
	char *error = d->reload_error;
	struct config *old = d->config, *new;
	int ret = 0;

	*error = '\0';
	new = config_load(d->config_path, error, sizeof(d->reload_error));
	if (new && new->id != old->id)
		snprintf(error, sizeof(d->reload_error), "a new [node] id needs a restart");
	else if (new)
		ret = backup_configure(d->backup, new);
	if (ret)
		snprintf(error, sizeof(d->reload_error), "backup-port: %s", strerror(-ret));
	if (!new || *error) {
		log_event("reload refused, the running config is kept: %s", error);
		config_free(new);
		return;
	}

	d->config = new;
	apply_config(d, old);
	sessions_configure(d->sessions, new);
	config_free(old);
	log_event("reloaded %s", d->config_path);
	daemon_wake(d);
}

static void on_stop(evutil_socket_t signal, short what, void *ctx)
{
	event_base_loopbreak(ctx);
}

static void start(struct daemon *d)
{
	struct timeval tick = to_timeval(TICK_MS), poll = to_timeval(POLL_MS);
	struct event_config *loop = must(event_config_new());
	int ret;

	server_claim();
	setvbuf(stderr, NULL, _IOFBF, 0);
	event_config_set_flag(loop, EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NO_CACHE_TIME);
	event_config_set_max_dispatch_interval(loop, &poll, -1, 0);
	d->base = must(event_base_new_with_config(loop));
	event_config_free(loop);
	d->turn = must(evtimer_new(d->base, on_turn, d));
	event_add(must(evsignal_new(d->base, SIGHUP, on_reload, d)), NULL);
	event_add(must(evsignal_new(d->base, SIGTERM, on_stop, d->base)), NULL);
	event_add(must(evsignal_new(d->base, SIGINT, on_stop, d->base)), NULL);
	signal(SIGPIPE, SIG_IGN);

	/* Whatever can fail comes before the first change to the kernel. */
	observe_start(d);
	peers_start(d);
	ret = backup_configure(d->backup, d->config);
	if (ret)
		errx(EXIT_FAILURE, "backup-port %u: %s", d->config->backup_port, strerror(-ret));
	devices_start(d);
	fdb_start(d);
	server_start(d);

	apply_config(d, NULL);
	groups_run(d, NEVER);
	observe_groups(d);
	sessions_configure(d->sessions, d->config);
	on_turn(-1, 0, d);
	renew_lease(d, LEASE_MS);
	event_add(must(event_new(d->base, -1, EV_PERSIST, on_tick, d)), &tick);
	log_event("started as PE %u with %u groups", d->config->id, d->config->n_groups);
	fflush(stderr);
	tell_systemd("READY=1");
}

static void stop(struct daemon *d)
{
	log_event("stopping; the kernel forwards on");
	renew_lease(d, 1);
	server_stop();
	sessions_free(d->sessions);
}

static int usage(FILE *out)
{
	fputs("Usage: mclagd [-c FILE] [--check]\n\n"
	      "  -c, --config FILE  default " DEFAULT_CONFIG "\n"
	      "      --check        read the file and its key, and exit\n\n"
	      "Runs in the foreground. SIGHUP reloads the file.\n", out);
	return out == stdout ? EXIT_SUCCESS : 2;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "check", no_argument, NULL, 'C' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct daemon d = { .config_path = DEFAULT_CONFIG };
	bool check = false;
	char error[512];
	int option;

	while ((option = getopt_long(argc, argv, "c:h", options, NULL)) != -1) {
		if (option == 'c')
			d.config_path = optarg;
		else if (option == 'C')
			check = true;
		else
			return usage(option == 'h' ? stdout : stderr);
	}
	if (check && optind == argc - 1)
		d.config_path = argv[optind++];
	if (optind < argc)
		return usage(stderr);

	d.config = config_load(d.config_path, error, sizeof(error));
	if (!d.config)
		errx(EXIT_FAILURE, "%s", error);
	if (check)
		return EXIT_SUCCESS;

	start(&d);
	event_base_dispatch(d.base);
	stop(&d);
	return EXIT_SUCCESS;
}
