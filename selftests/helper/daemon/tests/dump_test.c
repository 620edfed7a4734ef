// SPDX-License-Identifier: GPL-2.0
/* Dumps of devices and of the FDB that do not end well, from a mock of rtnetlink. */
#include <setjmp.h>

#include "daemon/daemon.h"

#include <cmocka.h>
#include <linux/rtnetlink.h>

constexpr int BRIDGE = 1;
constexpr int PORT = 2;

/* What main.c would supply. */
struct domain *domain;
const char *config_path;
char reload_error[256];
static event_callback_fn last_watched;

void daemon_wake(void)
{
}

void daemon_watch(struct nl *nl, event_callback_fn fn)
{
	last_watched = fn;
}

/* The mock stands in for the socket calls. Each datagram that it returns is one message. */
static u32 replies[64][64];
static int n_replies, n_read, n_requests;
static u32 seq;

ssize_t mnl_socket_sendto(const struct mnl_socket *socket, const void *request, size_t len)
{
	seq = ((const struct nlmsghdr *)request)->nlmsg_seq;
	n_requests++;
	return (ssize_t)len;
}

ssize_t recv(int fd, void *buffer, size_t size, int flags)
{
	struct nlmsghdr *nlh;

	if (n_read == n_replies) {
		errno = EAGAIN;
		return -1;
	}
	nlh = memcpy(buffer, replies[n_read++], sizeof(*replies));
	nlh->nlmsg_seq = seq;
	return nlh->nlmsg_len;
}

ssize_t mnl_socket_recvfrom(const struct mnl_socket *socket, void *buffer, size_t size)
{
	return recv(mnl_socket_get_fd(socket), buffer, size, 0);
}

static struct nlmsghdr *reply(u16 type, u16 flags, const void *header, size_t len)
{
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(replies[n_replies++]);

	nlh->nlmsg_type = type;
	nlh->nlmsg_flags = NLM_F_MULTI | flags;
	memcpy(mnl_nlmsg_put_extra_header(nlh, len), header, len);
	return nlh;
}

static void reply_end(u16 type, int error)
{
	reply(type, 0, &(struct nlmsgerr){ error }, sizeof(struct nlmsgerr));
}

static void reply_link(int ifindex, const char *name, u16 flags)
{
	struct ifinfomsg link = { .ifi_index = ifindex };

	mnl_attr_put_strz(reply(RTM_NEWLINK, flags, &link, sizeof(link)), IFLA_IFNAME, name);
}

static void reply_address(u8 last_octet)
{
	struct ndmsg entry = { .ndm_family = AF_BRIDGE, .ndm_ifindex = PORT };
	struct nlmsghdr *nlh = reply(RTM_NEWNEIGH, 0, &entry, sizeof(entry));

	mnl_attr_put(nlh, NDA_LLADDR, ETH_ALEN, (u8[]){ 2, 0, 0, 0, 0, last_octet });
	mnl_attr_put_u32(nlh, NDA_MASTER, BRIDGE);
	mnl_attr_put(nlh, NDA_CACHEINFO, sizeof(struct nda_cacheinfo), &(struct nda_cacheinfo){});
}

static void an_interrupted_device_dump_is_repeated(void **state)
{
	reply_link(3, "gone", 0);
	reply_link(BRIDGE, "br0", NLM_F_DUMP_INTR);
	reply_end(NLMSG_DONE, 0);
	reply_link(BRIDGE, "br0", 0);
	reply_link(PORT, "skipped", 0);
	reply_end(NLMSG_DONE, 0);
	devices_start();
	assert_non_null(device_by_name("skipped"));
	assert_null(device_by_name("gone"));
}

/* Has the FDB dumped, as far as @addresses. Returns how many MAC sync then holds. */
static u32 dump_fdb(u64 now, u8 addresses, u16 end, int error)
{
	int before = n_requests;

	fdb_run(now);
	assert_int_equal(n_requests, before + 1);
	while (addresses)
		reply_address(addresses--);
	reply_end(end, error);
	while (n_read < n_replies)
		last_watched(-1, EV_READ, nullptr);
	macs_run(bridges->macs);
	return macs_count(bridges->macs);
}

static void a_failed_fdb_dump_withdraws_nothing_and_is_repeated(void **state)
{
	n_read = n_replies;
	domain->config.n_bridges = 1;
	bridges_configure();
	bridges->dev.ifindex = BRIDGE;
	fdb_start();
	assert_int_equal(dump_fdb(now_ms(), 3, NLMSG_DONE, 0), 3);
	fdb_request_dump();
	assert_int_equal(dump_fdb(now_ms(), 1, NLMSG_DONE, -ENOMEM), 3);
	assert_int_equal(dump_fdb(now_ms() + 1000, 0, NLMSG_ERROR, -EBUSY), 3);
	assert_int_equal(dump_fdb(now_ms() + 1000, 1, NLMSG_DONE, 0), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_interrupted_device_dump_is_repeated),
		cmocka_unit_test(a_failed_fdb_dump_withdraws_nothing_and_is_repeated),
	};

	domain = domain_new(nullptr, 1);
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
