// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: nl_fuzz SEED COUNT [COMMAND]
 *
 * Throws random requests at the mclag family of this network namespace. Fails
 * if one is refused with no word of why.
 */
#include "kernel/family.h"

static u32 pick(u32 below)
{
	return random() % below;
}

/* Mostly small, so that it names a real group or device. */
static u32 value(void)
{
	static const u32 edges[] = { 0, 15, 16, 31, 32, 2048, 65535, 65536, INT32_MAX, UINT32_MAX };

	return pick(5) ? pick(1 + pick(9)) : edges[pick(ARRAY_SIZE(edges))];
}

static void put_attribute(struct nlmsghdr *nlh, u16 type)
{
	u8 junk[40];

	if (!pick(12)) {
		for (size_t i = 0; i < sizeof(junk); i++)
			junk[i] = pick(256);
		mnl_attr_put(nlh, type, pick(sizeof(junk)), junk);
	} else {
		mnl_attr_put_u32(nlh, type, value());
	}
}

static void put_request(struct nlmsghdr *nlh)
{
	if (pick(10))
		put_attribute(nlh, MCLAG_A_GROUP_ID);
	for (u32 count = pick(4); count; count--) {
		u16 type = pick(2) ? MCLAG_A_GROUP_BOND + 2 * pick(2) : pick(MCLAG_A_GROUP_MAX + 3);
		struct nlattr *nest;

		if (type != MCLAG_A_GROUP_PATH) {
			put_attribute(nlh, type);
			continue;
		}
		nest = mnl_attr_nest_start(nlh, type);
		put_attribute(nlh, pick(4) ? MCLAG_A_PATH_IFINDEX : pick(MCLAG_A_PATH_MAX + 3));
		mnl_attr_nest_end(nlh, nest);
	}
}

int main(int argc, char **argv)
{
	unsigned long accepted = 0, count;
	struct family family = {};

	if (argc != 3 && argc != 4)
		errx(2, "usage: nl_fuzz SEED COUNT [COMMAND]");
	srandom(strtoul(argv[1], nullptr, 0));
	count = strtoul(argv[2], nullptr, 0);
	family_open(&family);

	for (unsigned long i = 0; i < count; i++) {
		u8 cmd = argv[3] ? strtoul(argv[3], nullptr, 0) : pick(MCLAG_CMD_MAX + 2);
		int ret;

		put_request(family_begin(&family, cmd, pick(20) ? 0 : NLM_F_DUMP));
		ret = nl_talk(&family.nl, nullptr, nullptr);
		accepted += !ret;
		if (ret && ret != -EOPNOTSUPP && !strcmp(family.nl.error, strerror(-ret)))
			errx(1, "request %lu, command %u: %s, and no reason", i, cmd,
			     family.nl.error);
	}
	printf("%lu accepted, %lu refused\n", accepted, count - accepted);
	return 0;
}
