// SPDX-License-Identifier: GPL-2.0
#include "kernel/family.h"

const char *const state_names[] = { "standby", "joining", "active-member", "leaving", nullptr };
const char *const cause_names[] = {
	"created", "carrier-lost", "lacp-lost", "member-removed", "held", "bond-down",
	"min-links", "recovered", "hold-expired", "no-reach", nullptr
};

const char *const member_state_names[] = {
	"usable", "dampened", "fallback", "held", "no-carrier", "no-partner", "not-collecting",
	"inactive", "looped", nullptr
};

const char *const hold_names[] = {
	"none", "drain", "boot", "split", "standby", "mismatch", "uplinks", "restore", nullptr
};

const char *const presence_names[] = { "joined", "split", "missing", nullptr };

const char *name_of(const char *const *names, u64 value)
{
	for (; *names; names++)
		if (!value--)
			return *names;
	return "unknown";
}

u32 value_of(const char *const *names, const char *name)
{
	u32 value = 0;

	while (names[value] && strcmp(names[value], name) != 0)
		value++;
	return value;
}

struct nlmsghdr *family_begin(struct family *family, u8 cmd, u16 flags)
{
	struct nlmsghdr *nlh = nl_begin(&family->nl, family->id, flags, GENL_HDRLEN);
	struct genlmsghdr *header = mnl_nlmsg_get_payload(nlh);

	header->cmd = cmd;
	header->version = MCLAG_FAMILY_VERSION;
	return nlh;
}

u8 family_command(const struct nlmsghdr *nlh)
{
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(nlh);

	return header->cmd;
}

static void take_family(const struct nlmsghdr *nlh, void *ctx)
{
	struct family *family = ctx;
	struct nl_attrs attrs;

	nl_parse(nlh, GENL_HDRLEN, &attrs);
	family->id = nl_uint(attrs.at[CTRL_ATTR_FAMILY_ID]);
	nl_parse_nested(attrs.at[CTRL_ATTR_MCAST_GROUPS], &attrs);
	nl_parse_nested(attrs.at[1], &attrs);
	family->events = nl_uint(attrs.at[CTRL_ATTR_MCAST_GRP_ID]);
}

void family_open(struct family *family)
{
	int ret = nl_open(&family->nl, NETLINK_GENERIC);

	family->id = GENL_ID_CTRL;
	mnl_attr_put_strz(family_begin(family, CTRL_CMD_GETFAMILY, 0), CTRL_ATTR_FAMILY_NAME,
			  MCLAG_FAMILY_NAME);
	ret = ret ?: nl_talk(&family->nl, take_family, family);
	if (ret == -ENOENT)
		errx(EXIT_FAILURE, "the mclag module is not loaded; try \"modprobe mclag\"");
	if (ret)
		errx(EXIT_FAILURE, "generic netlink: %s", family->nl.error);
}

void family_open_events(struct family *family)
{
	family_open(family);
	if (nl_subscribe(&family->nl, family->events))
		errx(EXIT_FAILURE, "generic netlink: %s", family->nl.error);
}
