/* SPDX-License-Identifier: GPL-2.0 */
/* Requests, dumps and events over libmnl, with the kernel's own words for errors. */
#ifndef MCLAG_NETLINK_H
#define MCLAG_NETLINK_H

#include <libmnl/libmnl.h>

#include "common/util.h"

constexpr int NL_BUFFER_SIZE = 32768;
constexpr int NL_ATTRS = 64;

struct nl {
	struct mnl_socket *socket;
	u32 seq;
	char error[128];	/* why the last call failed */
	struct {
		u16 attr;	/* 0 unless a value was out of its range */
		u64 min, max;
	} range;
	u32 request[512];
};

/* Attributes by type; those from NL_ATTRS up are left out. */
struct nl_attrs {
	const struct nlattr *at[NL_ATTRS];
};

typedef void nl_handler(const struct nlmsghdr *nlh, void *ctx);

/* Those that return an int give 0 or -errno. */
[[nodiscard]] int nl_open(struct nl *nl, int protocol);
[[nodiscard]] int nl_subscribe(struct nl *nl, unsigned int group);

/* Starts the next request in @nl; its family's header is zeroed. */
struct nlmsghdr *nl_begin(struct nl *nl, u16 type, u16 flags, size_t header_len);

/* Sends it and waits for the end of the answer. @handler is optional.
 * -EAGAIN: the dump was interrupted by a change, and may have skipped entries.
 */
[[nodiscard]] int nl_talk(struct nl *nl, nl_handler *handler, void *ctx);

/* Handles up to @limit datagrams of events. -ENOBUFS: some were lost, and those
 * that were still queued have been thrown away, so dump.
 */
int nl_events(struct nl *nl, unsigned int limit, nl_handler *handler, void *ctx);

void nl_parse(const struct nlmsghdr *nlh, size_t header_len, struct nl_attrs *attrs);
void nl_parse_nested(const struct nlattr *nest, struct nl_attrs *attrs);

/* An attribute that is absent reads as 0, or as "". */
u64 nl_uint(const struct nlattr *attr);
const char *nl_str(const struct nlattr *attr);

#endif
