// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: fail_nth BOND ICL OTHER-ICL
 *
 * Makes group 1 and changes it in each way, failing the kernel's first
 * allocation, then its second, and so on. Fails if a request that was refused
 * leaves anything behind. Needs CONFIG_FAILSLAB.
 */
#include <fcntl.h>
#include <linux/rtnetlink.h>
#include <net/if.h>

#include "kernel/family.h"

constexpr int ALLOCATIONS_MAX = 2000;

static struct family family;
static struct nl route;
static u32 bond, icl, other_icl;

static void mix(u64 *digest, u64 value)
{
	*digest = *digest * 1000003 + value + 1;
}

static void mix_link(const struct nlmsghdr *nlh, void *digest)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(nlh);
	struct nl_attrs attrs;

	nl_parse(nlh, sizeof(*header), &attrs);
	mix(digest, header->ifi_flags & IFF_UP);
	mix(digest, nl_uint(attrs.at[IFLA_MASTER]));
	mix(digest, nl_uint(attrs.at[IFLA_MTU]));
}

static void mix_icl(const struct nlmsghdr *nlh, void *digest)
{
	mix(digest, 0);
}

static void mix_group(const struct nlmsghdr *nlh, void *digest)
{
	const struct nlattr *attr;
	struct nl_attrs nested;

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN) {
		u16 type = mnl_attr_get_type(attr);

		if (type == MCLAG_A_GROUP_PATH || type == MCLAG_A_GROUP_MEMBER) {
			nl_parse_nested(attr, &nested);
			mix(digest, nl_uint(nested.at[MCLAG_A_PATH_IFINDEX]));
		} else if (type <= MCLAG_A_GROUP_YIELD_FLOODS) {
			mix(digest, nl_uint(attr));
		}
	}
}

static u64 snapshot(void)
{
	int fd = open("/sys/module/mclag/refcnt", O_RDONLY);
	u64 digest = 0;

	if (fd < 0 || read(fd, &digest, sizeof(digest)) < 0)
		err(1, "refcnt");
	close(fd);
	nl_begin(&route, RTM_GETLINK, NLM_F_DUMP, sizeof(struct ifinfomsg));
	if (nl_talk(&route, mix_link, &digest))
		errx(1, "dump: %s", route.error);
	family_begin(&family, MCLAG_CMD_GROUP_GET, NLM_F_DUMP);
	if (nl_talk(&family.nl, mix_group, &digest))
		errx(1, "dump: %s", family.nl.error);
	family_begin(&family, MCLAG_CMD_ICL_GET, NLM_F_DUMP);
	if (nl_talk(&family.nl, mix_icl, &digest))
		errx(1, "dump: %s", family.nl.error);
	return digest;
}

/* Leaves out what is 0. The members are held, and stay fenced between groups. */
static void prepare(u8 cmd, u32 bond_index, u32 icl_index, u32 hold_time)
{
	struct nlmsghdr *nlh = family_begin(&family, cmd, 0);

	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_ID, 1);
	if (cmd == MCLAG_CMD_GROUP_NEW) {
		mnl_attr_put_u32(nlh, MCLAG_A_GROUP_HOLD, MCLAG_HOLD_BOOT);
		mnl_attr_put(nlh, MCLAG_A_GROUP_LACP_SYSTEM, 6, "\2mclag");
	}
	if (bond_index)
		mnl_attr_put_u32(nlh, MCLAG_A_GROUP_BOND, bond_index);
	if (hold_time)
		mnl_attr_put_u32(nlh, MCLAG_A_GROUP_HOLD_TIME, hold_time);
	if (icl_index) {
		struct nlattr *nest = mnl_attr_nest_start(nlh, MCLAG_A_GROUP_PATH);

		mnl_attr_put_u32(nlh, MCLAG_A_PATH_IFINDEX, icl_index);
		mnl_attr_nest_end(nlh, nest);
	}
}

static void request(u8 cmd, u32 bond_index, u32 icl_index)
{
	prepare(cmd, bond_index, icl_index, 0);
	if (nl_talk(&family.nl, nullptr, nullptr))
		errx(1, "%s", family.nl.error);
}

/* Returns the request's result. @reached: there were @nth allocations. */
static int fail_nth(int nth, bool *reached)
{
	int knob = open("/proc/thread-self/fail-nth", O_RDWR), ret;
	char left = 0;

	if (knob < 0 || dprintf(knob, "%d", nth) < 0)
		err(1, "fail-nth");
	ret = nl_talk(&family.nl, nullptr, nullptr);
	if (pread(knob, &left, 1, 0) < 0 || write(knob, "0", 1) < 0)
		err(1, "fail-nth");
	close(knob);
	*reached = left == '0';
	return ret;
}

/* @exists: the group is there beforehand, with @had_bond if that is not 0. */
static void each_failure(const char *what, bool exists, u32 had_bond, u32 new_icl)
{
	int nth = 0, fatal = 0, ret = 0;
	bool reached = true;

	while (reached && ++nth < ALLOCATIONS_MAX) {
		u64 before;

		if (exists && !ret)
			request(MCLAG_CMD_GROUP_NEW, had_bond, icl);
		before = snapshot();
		prepare(exists ? MCLAG_CMD_GROUP_SET : MCLAG_CMD_GROUP_NEW, bond, new_icl, 5);
		ret = fail_nth(nth, &reached);

		/* It may be the answer itself that found no memory. */
		if (ret == -ENOBUFS && snapshot() != before)
			ret = 0;
		if (ret && (!reached || snapshot() != before))
			errx(1, "%s, failure %d (%s): something changed", what, nth,
			     family.nl.error);
		if (!ret)
			request(MCLAG_CMD_GROUP_DEL, 0, 0);
		fatal += !!ret;
	}
	printf("%s: %d allocations, %d of them fatal\n", what, nth - 1, fatal);
	if (!fatal || reached)
		errx(1, "%s: the failures were not all tried", what);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "usage: fail_nth BOND ICL OTHER-ICL");
	bond = if_nametoindex(argv[1]);
	icl = if_nametoindex(argv[2]);
	other_icl = if_nametoindex(argv[3]);
	family_open(&family);
	if (nl_open(&route, NETLINK_ROUTE))
		errx(1, "%s", route.error);

	request(MCLAG_CMD_GROUP_NEW, bond, icl);
	request(MCLAG_CMD_GROUP_DEL, 0, 0);
	each_failure("new group", false, 0, icl);
	each_failure("new ICL", true, bond, other_icl);
	each_failure("new bond and ICL", true, 0, other_icl);
	return 0;
}
