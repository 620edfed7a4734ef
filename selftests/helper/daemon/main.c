// SPDX-License-Identifier: GPL-2.0
/* Start-up, reload and the main loop. The module's state outlives this process. */
#include <getopt.h>
#include <signal.h>

#include "config/parse.h"
#include "daemon/daemon.h"

constexpr int TICK_MS = 250;
constexpr int RETRY_TICKS = 4;
constexpr int POLL_MS = 1;	/* between polls, while handlers keep waking each other */
constexpr int SLICE_MS = 20;	/* of making groups, between other work */

struct domain *domain;
char reload_error[256];
const char *config_path = DEFAULT_CONFIG;
static struct event_base *base;
static struct event *turn;

void daemon_wake(void)
{
	event_active(turn, 0, 0);
}

void daemon_watch(struct nl *nl, event_callback_fn fn)
{
	int fd = mnl_socket_get_fd(nl->socket);

	event_add(must(event_new(base, fd, EV_READ | EV_PERSIST, fn, nullptr)), nullptr);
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

static void on_turn(evutil_socket_t fd, short what, void *ctx)
{
	struct timeval delay;
	u64 next, domain_next, now;
	bool more;

	evtimer_del(turn);
	icls_sync();
	more = groups_sync(now_ms() + SLICE_MS);
	icls_join();
	next = loops_run(now_ms());
	domain_next = domain_run(domain, now_ms());
	next = MIN(next, domain_next);
	gateways_run(now_ms());
	more |= fdb_run(now_ms());
	log_flush();

	now = now_ms();
	delay = to_timeval(more || next < now ? 0 : MIN(next - now, TICK_MS));
	evtimer_add(turn, &delay);
}

static void on_tick(evutil_socket_t fd, short what, void *ctx)
{
	static unsigned int ticks;

	node_renew_lease(true);
	if (++ticks % RETRY_TICKS)
		return;
	tell_systemd("WATCHDOG=1");
	node_check_routing();
	devices_retry();
	vlan_states_read();
	icls_retry();
	groups_enqueue_all(true);
}

static void apply_config(const struct config *config)
{
	iccp_configure(domain->iccp, config);
	groups_enqueue_changed(config);
	domain_configure(domain, config);
	node_check_routing();
	groups_index_bonds();
	bridges_configure();
	icls_configure();
	icls_sync();
	observe_groups();
	fdb_request_retry();
}

static void on_reload(evutil_socket_t signal, short what, void *ctx)
{
	struct config *config;

	*reload_error = '\0';
	config = config_load(config_path, reload_error, sizeof(reload_error));
	if (config && config->id != domain->config.id)
		snprintf(reload_error, sizeof(reload_error), "a new [node] id needs a restart");
	else if (config && !node_configure(config))
		copy_text(reload_error, sizeof(reload_error), module.nl.error);
	else if (config)
		apply_config(config);
	config_free(config);

	if (*reload_error)
		log_at(LOG_ERR, "reload refused, the running config is kept: %s", reload_error);
	else
		log_event("reloaded %s", config_path);
	daemon_wake();
}

static void on_stop(evutil_socket_t signal, short what, void *ctx)
{
	event_base_loopbreak(base);
}

static void make_loop(void)
{
	struct event_config *loop = must(event_config_new());
	struct timeval poll = to_timeval(POLL_MS);

	event_config_set_flag(loop, EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NO_CACHE_TIME);
	event_config_set_max_dispatch_interval(loop, &poll, -1, 0);
	base = must(event_base_new_with_config(loop));
	event_config_free(loop);
	turn = must(evtimer_new(base, on_turn, nullptr));
	event_add(must(evsignal_new(base, SIGHUP, on_reload, nullptr)), nullptr);
	event_add(must(evsignal_new(base, SIGTERM, on_stop, nullptr)), nullptr);
	event_add(must(evsignal_new(base, SIGINT, on_stop, nullptr)), nullptr);
	signal(SIGPIPE, SIG_IGN);
}

static void start(const struct config *config)
{
	struct timeval tick = to_timeval(TICK_MS);

	server_claim();
	atexit(log_flush);
	make_loop();

	/* Whatever can fail comes before the first change to the kernel. */
	observe_start();
	domain = domain_new(iccp_new(base, &peer_ops, nullptr), wall_ms());
	if (!domain->iccp)
		err(EXIT_FAILURE, "LDP port 646");
	if (!node_configure(config))
		errx(EXIT_FAILURE, "%s", module.nl.error);
	devices_start();
	fdb_start();
	gateways_start();
	server_start(base);

	apply_config(config);
	groups_sync(NEVER);
	loops_start();
	drain_restore();
	observe_groups();
	on_turn(-1, 0, nullptr);
	node_renew_lease(true);
	event_add(must(event_new(base, -1, EV_PERSIST, on_tick, nullptr)), &tick);
	log_event("started as PE %u with %u groups", config->id, config->n_groups);
	log_flush();
	tell_systemd("READY=1");
}

static void stop(void)
{
	log_event("stopping; the kernel forwards on");
	node_renew_lease(false);
	server_stop();
	iccp_free(domain->iccp);
}

static int usage(FILE *out)
{
	fputs("Usage: mclagd [-c FILE] [--check]\n\n"
	      "  -c, --config FILE  default " DEFAULT_CONFIG "\n"
	      "      --check        say what is wrong with the file or its devices, and exit\n\n"
	      "Runs in the foreground. SIGHUP reloads the file.\n", out);
	return out == stdout ? EXIT_SUCCESS : 2;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "config", required_argument, nullptr, 'c' },
		{ "check", no_argument, nullptr, 'C' },
		{ "help", no_argument, nullptr, 'h' },
		{}
	};
	struct config *config;
	bool check = false;
	char error[512];
	int option;

	while ((option = getopt_long(argc, argv, "c:h", options, nullptr)) != -1) {
		if (option == 'c')
			config_path = optarg;
		else if (option == 'C')
			check = true;
		else
			return usage(option == 'h' ? stdout : stderr);
	}
	if (check && optind == argc - 1)
		config_path = argv[optind++];
	if (optind < argc)
		return usage(stderr);

	config = config_load(config_path, error, sizeof(error));
	if (!config)
		errx(EXIT_FAILURE, "%s", error);
	if (check) {
		check_devices(config);
		return EXIT_SUCCESS;
	}

	start(config);
	config_free(config);
	event_base_dispatch(base);
	stop();
	return EXIT_SUCCESS;
}
