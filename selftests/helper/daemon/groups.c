// SPDX-License-Identifier: GPL-2.0
/* Keeps the module's groups as the config and the domain say. */
#include <sys/stat.h>

#include "daemon/daemon.h"

static int compare_bonds(const struct group *a, const struct group *b)
{
	return strcmp(a->config.bond, b->config.bond);
}

RB_HEAD(bond_tree, group);
RB_GENERATE_LOCAL(bond_tree, group, dev.by_bond, compare_bonds)

static struct bond_tree by_bond;
static TAILQ_HEAD(, group) queue = TAILQ_HEAD_INITIALIZER(queue);

/* Only a group that the config has. */
struct group *group_by_id(u32 id)
{
	struct group *g = group_find(domain, id);

	return g && g->configured ? g : nullptr;
}

void group_enqueue(struct group *g)
{
	if (!g->dev.queued)
		TAILQ_INSERT_TAIL(&queue, g, dev.entry);
	g->dev.queued = true;
	daemon_wake();
}

/* For a group that only the module has. It goes first, since another may need its bond. */
void group_enqueue_deletion(u32 id)
{
	struct group *g = group_find(domain, id) ?: group_new(domain, id);

	if (g->dev.queued)
		TAILQ_REMOVE(&queue, g, dev.entry);
	TAILQ_INSERT_HEAD(&queue, g, dev.entry);
	g->dev.queued = true;
	g->dev.created = true;
}

void groups_enqueue_all(bool failed_only)
{
	for_each_group(g, domain)
		if (g->configured && (*g->dev.error || !failed_only))
			group_enqueue(g);
}

/* The parser zeroes the padding. */
static bool differ(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct group_config)) != 0;
}

/* Before the domain is given @config. */
void groups_enqueue_changed(const struct config *config)
{
	bool new_system = memcmp(domain->config.system_mac, config->system_mac, ETH_ALEN) != 0;

	for (u32 i = 0; i < config->n_groups; i++) {
		const struct group_config *wanted = &config->groups[i];
		struct group *g = group_find(domain, wanted->id) ?: group_new(domain, wanted->id);

		if (!g->configured || new_system || differ(&g->config, wanted))
			group_enqueue(g);
	}
}

void groups_index_bonds(void)
{
	RB_INIT(&by_bond);
	for_each_group(g, domain)
		if (g->configured)
			RB_INSERT(bond_tree, &by_bond, g);
}

static int path_ifindex(const struct group *g, u32 i)
{
	return bridges[g->bridge].icls[link_find(domain, g->config.path[i])].ifindex;
}

/* A bond that is on none of our bridges stays with the ICLs that it had. */
static void place(struct group *g, const struct device *bond)
{
	const struct bridge *b = bond ? bridge_by_index(bond->master) : nullptr;
	u32 number = b ? b - bridges : g->bridge;
	u32 flags = 0;

	if (bond && bond->is_port)
		flags = bond->port_flags | (bond->fast_lacp ? PORT_FAST_LACP : 0);
	domain_group_port(domain, g->id, number < domain->config.n_bridges ? number : 0, flags);
}

/* The primary ICL, where the bridge sends a bond's known unicast when it is down. */
static int backup_port(const struct group *g, const struct device *bond)
{
	for (u32 i = 0; i < g->config.n_paths; i++) {
		const struct device *icl = device_by_index(path_ifindex(g, i));

		if (icl && icl->master == bond->master)
			return icl->ifindex;
	}
	return 0;
}

void groups_device_changed(const struct device *device)
{
	const struct device *master = device_by_index(device->master);
	struct group key, *g;
	u32 before;

	memcpy(key.config.bond, device->name, IFNAMSIZ);
	g = RB_FIND(bond_tree, &by_bond, &key);
	before = g ? g->bridge : 0;
	if (g)
		place(g, device);
	if (g && (g->dev.bond != device->ifindex || g->bridge != before))
		group_enqueue(g);
	if (g && device->is_port &&
	    (!device->multicast_router || device->backup_port != backup_port(g, device)))
		group_enqueue(g);

	g = master ? group_by_id(master->group) : nullptr;
	if (g && g->dev.standin == device->ifindex && !device->up)
		group_enqueue(g);
}

/* A new group tries every ICL until the domain knows better. */
static void put_paths(struct nlmsghdr *nlh, const struct group *g)
{
	for (u32 i = 0; i < g->config.n_paths; i++) {
		struct nlattr *nest;

		if (!path_ifindex(g, i))
			continue;
		nest = mnl_attr_nest_start(nlh, MCLAG_A_GROUP_PATH);
		mnl_attr_put_u32(nlh, MCLAG_A_PATH_IFINDEX, path_ifindex(g, i));
		mnl_attr_put_u32(nlh, MCLAG_A_PATH_REACH,
				 !g->status.exists || g->status.settings.reach[i]);
		mnl_attr_nest_end(nlh, nest);
	}
}

static struct nlmsghdr *begin(u8 cmd, const struct group *g)
{
	struct nlmsghdr *nlh = family_begin(&module, cmd, 0);

	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_ID, g->id);
	return nlh;
}

static int request_settings(const struct group *g, bool with_paths)
{
	const struct group_settings *settings = &g->status.settings;
	struct nlmsghdr *nlh = begin(MCLAG_CMD_GROUP_SET, g);

	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_HOLD, settings->hold);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_HOLD_FIRM, settings->firm);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_WATCH_VLANS, settings->watch_vlans);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_HOP_LIMIT, settings->hop_limit);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_LACP_FALLBACK, settings->lacp_fallback);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_PASS_FLOODS, settings->pass_floods);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_YIELD_FLOODS, settings->yield_floods);
	if (with_paths)
		put_paths(nlh, g);
	return nl_talk(&module.nl, nullptr, nullptr);
}

void module_set_group(struct domain *d, struct group *g)
{
	/* A new ICL that the module refuses must not stand in the way of a hold. */
	if (request_settings(g, true)) {
		request_settings(g, false);
		group_enqueue(g);
	}
}

static int request_config(const struct group *g, const struct device *bond)
{
	struct nlmsghdr *nlh = begin(g->dev.created ? MCLAG_CMD_GROUP_SET : MCLAG_CMD_GROUP_NEW, g);
	char name[IFNAMSIZ + 8];

	if (!g->dev.created) {
		snprintf(name, sizeof(name), "%s-icl", g->config.bond);
		if (strlen(name) < IFNAMSIZ && !device_by_name(name))
			mnl_attr_put_strz(nlh, MCLAG_A_GROUP_IFNAME, name);
		mnl_attr_put_u32(nlh, MCLAG_A_GROUP_HOLD, MCLAG_HOLD_BOOT);
	}
	if (bond)
		mnl_attr_put_u32(nlh, MCLAG_A_GROUP_BOND, bond->ifindex);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_MIN_LINKS, g->config.min_links);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_HOLD_TIME, g->config.hold_time);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_DAMP_PENALTY, g->config.damp_penalty);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_DAMP_FLAPS, g->config.damp_flaps);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_DAMP_MAX, g->config.damp_max);
	mnl_attr_put(nlh, MCLAG_A_GROUP_LACP_SYSTEM, ETH_ALEN, domain->config.system_mac);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_LACP_NODE, domain->config.id % LACP_NODES);
	put_paths(nlh, g);
	return nl_talk(&module.nl, nullptr, nullptr);
}

static int request_deletion(struct group *g)
{
	begin(MCLAG_CMD_GROUP_DEL, g);
	g->dev.created = false;
	g->dev.bond = 0;
	return nl_talk(&module.nl, nullptr, nullptr);
}

/*
 * The module cannot hold the members of a bond that it refused. With LACP that is
 * safe, as the bond shows its own system id and the CE leaves it out. A static LAG
 * would forward with no split horizon, so set its members down. A file records
 * that it was we who did, in case mclagd restarts.
 */
static void fence(const struct group *g, const struct device *bond, bool refused)
{
	const char *path;
	char name[16];

	if (!bond->is_static_bond)
		return;
	snprintf(name, sizeof(name), "%d", bond->ifindex);
	path = server_marker(name);
	if (refused && !g->dev.bond) {
		mknod(path, S_IFREG, 0);
		device_set_slaves_up(bond->ifindex, false);
	} else if (!refused && !unlink(path)) {
		device_set_slaves_up(bond->ifindex, true);
	}
}

static void sync_group(struct group *g)
{
	struct device *bond = device_by_name(g->config.bond);
	const struct device *standin = device_by_index(g->dev.standin);
	int ret;

	if (bond && g->dev.bond && g->dev.bond != bond->ifindex)
		request_deletion(g);
	place(g, bond);
	ret = request_config(g, bond);
	note_error(g->dev.error, "group", g->id, ret ? module.nl.error : "");
	g->dev.created = !ret || ret == -EEXIST || (g->dev.created && ret != -ENOENT);
	if (!bond)
		return;
	fence(g, bond, ret);
	if (ret)
		return;
	device_prepare_port(bond, true, backup_port(g, bond));
	if (standin && !standin->up && standin->master == bond->ifindex)
		device_set_up(standin->ifindex, true);
}

static void delete_group(struct group *g)
{
	if (g->dev.created)
		log_event("group %u is not in the config: %s", g->id,
			  request_deletion(g) ? module.nl.error : "deleted");
	g->dev = (struct group_devices){};
	group_touch(domain, g);
	icls_retry_marks();
}

bool groups_pending(void)
{
	return !TAILQ_EMPTY(&queue);
}

/* True if it ran out of time. */
bool groups_sync(u64 deadline)
{
	struct group *g;

	while ((g = TAILQ_FIRST(&queue))) {
		TAILQ_REMOVE(&queue, g, dev.entry);
		g->dev.queued = false;
		if (g->configured)
			sync_group(g);
		else
			delete_group(g);
		if (!groups_pending())
			icls_delete_unused();
		else if (now_ms() >= deadline)
			return true;
	}
	return false;
}
