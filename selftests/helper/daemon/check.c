// SPDX-License-Identifier: GPL-2.0
/* mclagd --check: what is wrong with the devices that a config names. The module judges. */
#include <arpa/inet.h>

#include "daemon/daemon.h"

/* Of one device or pair. An ICL might lack thousands of VLANs. */
constexpr u32 MOST_FAULTS = 8;

static bool has_fault(u32 bond, u32 icl, u32 skip)
{
	struct nlmsghdr *nlh = family_begin(&module, MCLAG_CMD_DEVICES_CHECK, 0);

	if (bond)
		mnl_attr_put_u32(nlh, MCLAG_A_GROUP_BOND, bond);
	if (icl) {
		struct nlattr *nest = mnl_attr_nest_start(nlh, MCLAG_A_GROUP_PATH);

		mnl_attr_put_u32(nlh, MCLAG_A_PATH_IFINDEX, icl);
		mnl_attr_nest_end(nlh, nest);
	}
	if (skip)
		mnl_attr_put_u32(nlh, MCLAG_A_GROUP_SKIP, skip);
	return nl_talk(&module.nl, nullptr, nullptr);
}

static void ask_module(u32 bond, u32 icl)
{
	for (u32 skip = 0; skip < MOST_FAULTS && has_fault(bond, icl, skip); skip++)
		warnx("%s", module.nl.error);
}

static u32 find(const char *key, const char *name)
{
	u32 ifindex = if_nametoindex(name);

	if (!ifindex)
		warnx("%s = %s: there is no such device", key, name);
	return ifindex;
}

static void check_group(const struct config *config, const struct group_config *group)
{
	u32 bond = find("bond", group->bond);

	if (!bond)
		return;
	ask_module(bond, 0);

	/* With several bridges, only a running mclagd knows which ICLs a bond has. */
	for (u32 i = 0; config->n_bridges == 1 && i < config->n_peers; i++) {
		u32 icl = if_nametoindex(config->peers[i].icl);

		if (icl && config->peers[i].encap == MCLAG_ENCAP_MARK)
			ask_module(bond, icl);
	}
}

static bool is_on_a_pe(const struct config *config)
{
	for (u32 i = 0; i < config->n_groups; i++)
		if (if_nametoindex(config->groups[i].bond))
			return true;
	return false;
}

static bool has_address(struct in_addr address)
{
	struct sockaddr_in local = { .sin_family = AF_INET, .sin_addr = address };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	bool bound = fd >= 0 && !bind(fd, (struct sockaddr *)&local, sizeof(local));

	if (fd >= 0)
		close(fd);
	return bound;
}

void check_devices(const struct config *config)
{
	if (geteuid() || !is_on_a_pe(config))
		return;
	family_open(&module);
	for (u32 p = 0; p < config->n_peers; p++) {
		for (u32 i = 0; i < config->peers[p].n_icls; i++) {
			u32 icl = find("icl", config->peers[p].icls[i]);

			if (icl)
				ask_module(0, icl);
		}
	}
	for (u32 i = 0; i < config->n_groups; i++)
		check_group(config, &config->groups[i]);
	for (u32 i = 0; i < config->n_uplinks; i++)
		find("uplinks", config->uplinks[i]);
	if (*config->backup_vrf)
		find("backup-vrf", config->backup_vrf);
	if (!config->own_channel && !has_address(config->address))
		warnx("address = %s: no device has it", inet_ntoa(config->address));
}
