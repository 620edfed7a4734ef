// SPDX-License-Identifier: GPL-2.0
#include <linux/rtnetlink.h>

#include "kernel/netlink.h"

constexpr int EVENT_BUFFER_BYTES = 16 << 20;

static int fail(struct nl *nl, int err, const char *text)
{
	copy_text(nl->error, sizeof(nl->error), *text ? text : strerror(err));
	return -err;
}

int nl_open(struct nl *nl, int protocol)
{
	int on = 1;

	nl->socket = mnl_socket_open2(protocol, SOCK_CLOEXEC);
	if (!nl->socket || mnl_socket_bind(nl->socket, 0, MNL_SOCKET_AUTOPID) ||
	    mnl_socket_setsockopt(nl->socket, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(nl->socket, NETLINK_CAP_ACK, &on, sizeof(on)))
		return fail(nl, errno, "");
	return 0;
}

int nl_subscribe(struct nl *nl, unsigned int group)
{
	int bytes = EVENT_BUFFER_BYTES;

	/* Needs CAP_NET_ADMIN; without it there are only more overruns. */
	setsockopt(mnl_socket_get_fd(nl->socket), SOL_SOCKET, SO_RCVBUFFORCE, &bytes,
		   sizeof(bytes));
	if (mnl_socket_setsockopt(nl->socket, NETLINK_ADD_MEMBERSHIP, &group, sizeof(group)))
		return fail(nl, errno, "");
	return 0;
}

struct nlmsghdr *nl_begin(struct nl *nl, u16 type, u16 flags, size_t header_len)
{
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(nl->request);

	nlh->nlmsg_type = type;
	nlh->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	nlh->nlmsg_seq = ++nl->seq;
	mnl_nlmsg_put_extra_header(nlh, header_len);
	return nlh;
}

/* A policy's refusal points into the request, and says what would have been right. */
static void note_range(struct nl *nl, const struct nl_attrs *extack)
{
	u64 offset = nl_uint(extack->at[NLMSGERR_ATTR_OFFS]);
	struct nl_attrs policy;

	nl_parse_nested(extack->at[NLMSGERR_ATTR_POLICY], &policy);
	if (!policy.at[NL_POLICY_TYPE_ATTR_MAX_VALUE_U] ||
	    offset > sizeof(nl->request) - NLA_HDRLEN)
		return;
	nl->range.attr = mnl_attr_get_type((struct nlattr *)((char *)nl->request + offset));
	nl->range.min = nl_uint(policy.at[NL_POLICY_TYPE_ATTR_MIN_VALUE_U]);
	nl->range.max = nl_uint(policy.at[NL_POLICY_TYPE_ATTR_MAX_VALUE_U]);
}

/* NLMSG_ERROR and NLMSG_DONE both start with the error. */
static int verdict(struct nl *nl, const struct nlmsghdr *nlh)
{
	static const char prefix[] = MCLAG_FAMILY_NAME ": ";
	const int *err = mnl_nlmsg_get_payload(nlh);
	struct nl_attrs attrs = {};
	const char *text;

	nl->range.attr = 0;
	if (!*err)
		return 0;
	if (nlh->nlmsg_type == NLMSG_ERROR && nlh->nlmsg_flags & NLM_F_ACK_TLVS)
		nl_parse(nlh, sizeof(struct nlmsgerr), &attrs);
	note_range(nl, &attrs);
	if (!attrs.at[NLMSGERR_ATTR_MSG])
		return fail(nl, -*err, "");
	text = mnl_attr_get_str(attrs.at[NLMSGERR_ATTR_MSG]);
	if (!strncmp(text, prefix, strlen(prefix)))
		text += strlen(prefix);
	return fail(nl, -*err, text);
}

int nl_talk(struct nl *nl, nl_handler *handler, void *ctx)
{
	[[gnu::aligned(NLMSG_ALIGNTO)]] char buffer[NL_BUFFER_SIZE];
	const struct nlmsghdr *nlh = (struct nlmsghdr *)nl->request;
	bool interrupted = false;

	if (mnl_socket_sendto(nl->socket, nlh, nlh->nlmsg_len) < 0)
		return fail(nl, errno, "");
	for (;;) {
		int len = (int)mnl_socket_recvfrom(nl->socket, buffer, sizeof(buffer));

		if (len < 0 && errno != EINTR)
			return fail(nl, errno, "");
		for (nlh = (struct nlmsghdr *)buffer; mnl_nlmsg_ok(nlh, len);
		     nlh = mnl_nlmsg_next(nlh, &len)) {
			if (nlh->nlmsg_seq != nl->seq)
				continue;
			interrupted |= nlh->nlmsg_flags & NLM_F_DUMP_INTR;
			if (nlh->nlmsg_type == NLMSG_DONE && interrupted)
				return fail(nl, EAGAIN, "the list changed while it was being read");
			if (nlh->nlmsg_type == NLMSG_ERROR || nlh->nlmsg_type == NLMSG_DONE)
				return verdict(nl, nlh);
			if (handler)
				handler(nlh, ctx);
		}
	}
}

int nl_events(struct nl *nl, unsigned int limit, nl_handler *handler, void *ctx)
{
	[[gnu::aligned(NLMSG_ALIGNTO)]] char buffer[NL_BUFFER_SIZE];
	int fd = mnl_socket_get_fd(nl->socket);

	while (limit--) {
		int len = (int)recv(fd, buffer, sizeof(buffer), MSG_DONTWAIT);

		if (len < 0 && errno == ENOBUFS) {
			while (recv(fd, buffer, sizeof(buffer), MSG_DONTWAIT) > 0 ||
			       errno == ENOBUFS)
				errno = 0;
			return fail(nl, ENOBUFS, "events were lost");
		}
		if (len < 0)
			break;
		for (const struct nlmsghdr *nlh = (struct nlmsghdr *)buffer;
		     handler && mnl_nlmsg_ok(nlh, len); nlh = mnl_nlmsg_next(nlh, &len))
			handler(nlh, ctx);
	}
	return 0;
}

/* mnl_attr_parse() makes five calls for each attribute, and failovers wait for it. */
static void collect(const struct rtattr *attr, int len, struct nl_attrs *attrs)
{
	*attrs = (struct nl_attrs){};
	for (; RTA_OK(attr, len); attr = RTA_NEXT(attr, len))
		if ((attr->rta_type & NLA_TYPE_MASK) < NL_ATTRS)
			attrs->at[attr->rta_type & NLA_TYPE_MASK] = (const struct nlattr *)attr;
}

void nl_parse(const struct nlmsghdr *nlh, size_t header_len, struct nl_attrs *attrs)
{
	collect(mnl_nlmsg_get_payload_offset(nlh, header_len),
		(int)NLMSG_PAYLOAD(nlh, header_len), attrs);
}

void nl_parse_nested(const struct nlattr *nest, struct nl_attrs *attrs)
{
	collect(nest ? RTA_DATA(nest) : nullptr, nest ? nest->nla_len - NLA_HDRLEN : 0, attrs);
}

u64 nl_uint(const struct nlattr *attr)
{
	switch (attr ? mnl_attr_get_payload_len(attr) : 0) {
	case sizeof(u8):
		return mnl_attr_get_u8(attr);
	case sizeof(u16):
		return mnl_attr_get_u16(attr);
	case sizeof(u32):
		return mnl_attr_get_u32(attr);
	case sizeof(u64):
		return mnl_attr_get_u64(attr);
	default:
		return 0;
	}
}

const char *nl_str(const struct nlattr *attr)
{
	return attr ? mnl_attr_get_str(attr) : "";
}
