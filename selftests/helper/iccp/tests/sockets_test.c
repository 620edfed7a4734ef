// SPDX-License-Identifier: GPL-2.0
/*
 * iccp.h over real sockets, in namespaces that this process makes:
 *
 *	pe1 to2 ---- to1 pe2 to3 ---- to2 pe3
 *
 * PE n has 192.0.2.n/24 on a device above each ICL, so pe2 has that subnet twice.
 */
#include <fcntl.h>
#include <sched.h>

#include "iccp/peer.h"
#include "iccp/tests/check.h"
#include "iccp/tests/pair.h"

constexpr int PES = 3;
constexpr int KSFT_SKIP = 4;
#define HELLO_HOLD_1	"0001 0016 0a00 0001 0000 0100 000c 0000 0001 0400 0004 0001 c000"

static struct host {
	struct pe pe;
	struct event_base *base;
	struct iccp *iccp;
	struct iccp_peer *peers[PES + 1];
	int netns;
} hosts[PES + 1];

static struct host *enter(int n)
{
	assert_int_equal(setns(hosts[n].netns, CLONE_NEWNET), 0);
	return &hosts[n];
}

[[gnu::format(printf, 2, 3)]]
static void run_ip(int n, const char *fmt, ...)
{
	va_list args;
	FILE *batch;

	enter(n);
	/* NOLINTNEXTLINE(bugprone-command-processor): the command is a constant. */
	batch = must(popen("ip -batch -", "w"));
	va_start(args, fmt);
	vfprintf(batch, fmt, args);
	va_end(args);
	assert_int_equal(pclose(batch), 0);
}

static void turn(void)
{
	for (int n = 1; n <= PES; n++)
		event_base_loop(enter(n)->base, EVLOOP_NONBLOCK | EVLOOP_ONCE);
	usleep(200);
}

static bool in_time(u64 deadline)
{
	turn();
	return now_ms() < deadline;
}

#define within(ms, condition) \
	do { \
		u64 deadline = now_ms() + (ms); \
		\
		while (!(condition)) \
			assert_true(in_time(deadline)); \
	} while (0)

static void idle(int ms)
{
	for (u64 deadline = now_ms() + ms; in_time(deadline);)
		;
}

static struct iccp_status status(int n, int peer)
{
	return iccp_status(hosts[n].peers[peer]);
}

static bool all_up(void)
{
	return status(1, 2).up && status(2, 1).up && status(2, 3).up && status(3, 2).up;
}

static int transport_device(void *ctx, u32 peer)
{
	char name[IFNAMSIZ];

	snprintf(name, sizeof(name), "on%u", peer);
	return (int)if_nametoindex(name);
}

static const struct iccp_ops ops = {
	pe_changed, pe_receive, pe_writable, transport_device
};

static void configure(int n)
{
	struct host *h = enter(n);

	iccp_configure(h->iccp, &h->pe.config);
	for (u32 i = 0; i < h->pe.config.n_peers; i++) {
		const struct peer_config *peer = &h->pe.config.peers[i];

		if (h->peers[peer->id])
			iccp_peer_configure(h->peers[peer->id], peer);
		else
			h->peers[peer->id] = iccp_peer_new(h->iccp, peer);
	}
}

static void start(int n)
{
	struct host *h = enter(n);

	h->iccp = iccp_new(h->base, &ops, h);
	assert_non_null(h->iccp);
	configure(n);
}

static void stop(int n)
{
	iccp_free(enter(n)->iccp);
	memset(hosts[n].peers, 0, sizeof(hosts[n].peers));
}

static void add_transport(int n, int peer)
{
	run_ip(n, "link add link to%d name on%d up type macvlan\naddr add 192.0.2.%d/24 dev on%d\n"
	       "link set to%d up\n", peer, peer, n, peer, peer);
}

static int setup(void **state)
{
	for (int n = 1; n <= PES; n++) {
		FILE *sysctl;

		assert_int_equal(unshare(CLONE_NEWNET), 0);
		hosts[n] = (struct host){
			.netns = open("/proc/self/ns/net", O_RDONLY),
			.base = event_base_new(),
		};
		pe_configure(&hosts[n].pe, n, n == 2 ? 1 : 2);
		/* Each device answers ARP only for its own addresses. */
		sysctl = must(fopen("/proc/sys/net/ipv4/conf/all/arp_ignore", "w"));
		fputs("1", sysctl);
		assert_int_equal(fclose(sysctl), 0);
		run_ip(n, "link set lo up\n");
	}
	pe_add_peer(&hosts[2].pe, 3);
	for (int n = 1; n <= PES; n += 2) {
		run_ip(2, "link add to%d type veth peer to2 netns /proc/self/fd/%d\n", n,
		       hosts[n].netns);
		add_transport(n, 2);
		add_transport(2, n);
	}
	for (int n = 1; n <= PES; n++)
		start(n);
	within(3000, all_up());
	return 0;
}

static int teardown(void **state)
{
	for (int n = 1; n <= PES; n++) {
		stop(n);
		event_base_free(hosts[n].base);
		close(hosts[n].netns);
	}
	return 0;
}

static void bulk_senders_are_paced(void **state)
{
	static const u8 largest[MSG_MAX];
	struct host *h = &hosts[1];
	int sent = 0;

	while (sent < 500) {
		int writables = h->pe.writables, before = sent;

		for (; iccp_has_room(h->peers[2]); sent++)
			iccp_send(h->peers[2], MSG_MAC, largest, MSG_MAX);
		assert_in_range(sent - before, 1, OUTPUT_ROOM / MSG_MAX + 1);
		within(1000, h->pe.writables > writables);
	}
	within(1000, hosts[2].pe.received == sent);
}

static void a_paused_reader_resumes(void **state)
{
	const int total = RATE_BURST + 10000;

	for (int i = 0; i < total; i++)
		iccp_send(hosts[1].peers[2], MSG_NOTICE, "1234", 4);
	/* Start in debt, so that even a slow machine reaches the limit. */
	hosts[2].peers[1]->session.rate_us.empty_at = now_ms() * 1000 + RATE_BURST * 100;
	within(10000, hosts[2].pe.received == total);
	assert_true(status(2, 1).counters.rate_limited);
}

static void restarts_and_resets_heal_quickly(void **state)
{
	for (int n = 1; n <= 2; n++) {
		stop(n);
		start(n);
		within(700, all_up());
		iccp_reset(hosts[n].peers[3 - n], "test");
		assert_false(all_up());
		within(700, all_up());
	}
	assert_int_equal(hosts[3].pe.downs, 1);
}

/* One end loses the connection while nothing gets through, as in a power cut. */
static void a_stale_connection_is_replaced(void **state)
{
	static const struct linger drop = { .l_onoff = 1 };

	for (int n = 1; n <= 2; n++) {
		int fd = event_get_fd(hosts[n].peers[3 - n]->readable);

		run_ip(n, "link set on%d down\n", 3 - n);
		assert_int_equal(setsockopt(fd, SOL_SOCKET, SO_LINGER, &drop, sizeof(drop)), 0);
		iccp_reset(hosts[n].peers[3 - n], "test");
		idle(100);
		assert_true(status(3 - n, n).up);
		run_ip(n, "link set on%d up\n", 3 - n);
		within(1500, all_up());
	}
}

static void reload_restarts_only_what_changed(void **state)
{
	hosts[2].pe.config.rate_limit++;
	configure(2);
	hosts[3].pe.config.address.s_addr = inet_addr("192.0.2.33");
	hosts[2].pe.config.peers[1].address = hosts[3].pe.config.address;
	configure(3);
	configure(2);
	within(5000, strstr(status(3, 2).last_error, "cannot send from 192.0.2.33"));
	run_ip(3, "addr add 192.0.2.33/24 dev on2\n");
	within(1500, all_up());
	assert_int_equal(hosts[1].pe.downs, 0);
	assert_int_equal(hosts[2].pe.downs, 1);
}

static void tcp_md5_keeps_a_wrong_key_out(void **state)
{
	hosts[1].pe.config.key[0] ^= 1;
	configure(1);
	within(5000, status(1, 2).counters.auth_failures && status(2, 1).counters.auth_failures);
	assert_contains(status(2, 1).last_error, "keys differ");
	assert_int_equal(status(1, 2).counters.resets, 0);
	assert_string_equal(status(1, 2).ldp, "nonexistent");
	assert_int_equal(hosts[3].pe.downs, 0);
	for (int n = 2; n <= PES; n++) {
		hosts[n].pe.config.key[0] ^= 1;
		configure(n);
	}
	within(1000, all_up());
}

static void strangers_and_forged_hellos_do_no_harm(void **state)
{
	struct config stranger = { .address.s_addr = inet_addr("192.0.2.99") };
	struct udp_path path = { hosts[2].pe.config.address, hosts[1].pe.config.address, 0 };
	struct reader forged = hex(HELLO_HOLD_1);
	int udp, tcp;
	char octet;

	run_ip(2, "addr add 192.0.2.99/32 dev on1\n");
	path.device = (int)if_nametoindex("on1");
	udp = udp_open(0);
	tcp = tcp_connect(&stranger, path.remote, path.device);
	for (int i = 0; i < 100; i++) {
		assert_true(udp_send(udp, &path, LDP_PORT, forged.pos, forged.left) > 0);
		turn();
	}
	path.local = stranger.address;
	udp_send(udp, &path, LDP_PORT, forged.pos, forged.left);
	within(1000, iccp_refused(hosts[1].iccp) == 2);
	idle(1200);
	assert_int_equal(recv(tcp, &octet, 1, 0), 0);
	assert_int_equal(hosts[1].pe.downs, 0);
	close(udp);
	close(tcp);
}

static void port_646_is_not_shared(void **state)
{
	assert_null(iccp_new(enter(1)->base, &ops, nullptr));
	assert_int_equal(errno, EADDRINUSE);
}

#define TEST(name)	cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(bulk_senders_are_paced),
		TEST(a_paused_reader_resumes),
		TEST(restarts_and_resets_heal_quickly),
		TEST(a_stale_connection_is_replaced),
		TEST(reload_restarts_only_what_changed),
		TEST(tcp_md5_keeps_a_wrong_key_out),
		TEST(strangers_and_forged_hellos_do_no_harm),
		TEST(port_646_is_not_shared),
	};

	if (geteuid()) {
		execlp("unshare", "unshare", "--map-root-user", argv[0], nullptr);
		return KSFT_SKIP;
	}
	if (unshare(CLONE_NEWNET)) {
		perror("skipped: unshare");
		return KSFT_SKIP;
	}
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
