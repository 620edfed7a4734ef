// SPDX-License-Identifier: GPL-2.0
/* Keeps the module's groups as the config and the domain say. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/daemon.h"

static int compare_ids(const void *id, const void *group)
{
	return COMPARE(*(const u32 *)id, ((const struct group *)group)->config.id);
}

static struct group *find(struct group *groups, u32 count, u32 id)
{
	return count ? bsearch(&id, groups, count, sizeof(*groups), compare_ids) : NULL;
}

struct group *group_by_id(const struct daemon *d, u32 id)
{
	return find(d->groups, d->config->n_groups, id);
}

static int compare_to_bond(const void *name, const void *group)
{
	return strcmp(name, (*(struct group *const *)group)->config.bond);
}

static int compare_bonds(const void *a, const void *b)
{
	return compare_to_bond((*(struct group *const *)a)->config.bond, b);
}

void group_enqueue(struct daemon *d, struct group *g)
{
	if (!g->queued)
		STAILQ_INSERT_TAIL(&d->due, g, queue);
	g->queued = true;
	daemon_wake(d);
}

void groups_enqueue_all(struct daemon *d, bool failed_only)
{
	for_each_group(g, d)
		if (*g->error || !failed_only)
			group_enqueue(d, g);
}

/* The parser zeroes the padding. */
static bool differ(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct group_config)) != 0;
}

void groups_configure(struct daemon *d, const struct config *old)
{
	const struct config *config = d->config;
	bool same_system = old && !memcmp(old->system_mac, config->system_mac, ETH_ALEN);
	struct group *old_groups = d->groups;

	STAILQ_INIT(&d->due);
	free(d->by_bond);
	d->by_bond = zalloc(config->n_groups * sizeof(struct group *));
	d->groups = zalloc(config->n_groups * sizeof(*d->groups));
	for (u32 i = 0; i < config->n_groups; i++) {
		const struct group *before = find(old_groups, old ? old->n_groups : 0,
						  config->groups[i].id);
		struct group *g = &d->groups[i];

		if (before)
			*g = *before;
		g->queued = false;
		memcpy(&g->config, &config->groups[i], sizeof(g->config));
		d->by_bond[i] = g;
		if (!before || before->queued || !same_system ||
		    differ(&before->config, &g->config))
			group_enqueue(d, g);
	}
	qsort(d->by_bond, config->n_groups, sizeof(struct group *), compare_bonds);
	free(old_groups);
}

/* The primary ICL, where the bridge sends a bond's known unicast when it is down. */
static int backup_port(struct daemon *d, const struct group *g, const struct device *bond)
{
	for (u32 i = 0; i < g->config.n_paths; i++) {
		const struct device *icl =
			device_by_index(d, icl_by_peer(d, g->config.path[i])->ifindex);

		if (icl && icl->master == bond->master)
			return icl->ifindex;
	}
	return 0;
}

void groups_device_changed(struct daemon *d, const struct device *device)
{
	const struct device *master = device_by_index(d, device->master);
	struct group **named, *g;

	if (!d->groups)
		return;
	named = bsearch(device->name, d->by_bond, d->config->n_groups, sizeof(struct group *),
			compare_to_bond);
	g = named ? *named : NULL;
	if (g && g->bond != device->ifindex)
		group_enqueue(d, g);
	if (g && device->is_port &&
	    (!device->multicast_router || device->backup_port != backup_port(d, g, device)))
		group_enqueue(d, g);

	g = master ? group_by_id(d, master->group) : NULL;
	if (g && g->standin == device->ifindex && !device->up)
		group_enqueue(d, g);
}

static void put_paths(struct daemon *d, struct nlmsghdr *nlh, const struct group *g)
{
	for (u32 i = 0; i < g->config.n_paths; i++) {
		const struct icl *icl = icl_by_peer(d, g->config.path[i]);
		struct nlattr *nest;

		if (!icl->ifindex)
			continue;
		nest = mnl_attr_nest_start(nlh, MCLAG_A_GROUP_PATH);
		mnl_attr_put_u32(nlh, MCLAG_A_PATH_IFINDEX, icl->ifindex);
		mnl_attr_put_u32(nlh, MCLAG_A_PATH_REACH, g->status.settings.reach[i]);
		mnl_attr_nest_end(nlh, nest);
	}
}

static struct nlmsghdr *begin(struct daemon *d, u8 cmd, const struct group *g)
{
	struct nlmsghdr *nlh = family_begin(&d->module, cmd, 0);

	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_ID, g->config.id);
	return nlh;
}

static int request_settings(struct daemon *d, const struct group *g, bool with_paths)
{
	const struct group_settings *settings = &g->status.settings;
	struct nlmsghdr *nlh = begin(d, MCLAG_CMD_GROUP_SET, g);

	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_HOLD, settings->hold);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_HOP_LIMIT, settings->hop_limit);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_LACP_FALLBACK, settings->lacp_fallback);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_PASS_FLOODS, settings->pass_floods);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_YIELD_FLOODS, settings->yield_floods);
	if (with_paths)
		put_paths(d, nlh, g);
	return nl_talk(&d->module.nl, NULL, NULL);
}

void group_apply(void *ctx, u32 id, const struct group_settings *settings)
{
	struct daemon *d = ctx;
	struct group *g = group_by_id(d, id);

	if (!g)
		return;
	g->status.settings = *settings;

	/* A new ICL that the module refuses must not stand in the way of a hold. */
	if (request_settings(d, g, true)) {
		request_settings(d, g, false);
		group_enqueue(d, g);
	}
}

static int request_config(struct daemon *d, struct group *g, const struct device *bond)
{
	struct nlmsghdr *nlh;
	char name[IFNAMSIZ + 8];

	nlh = begin(d, g->status.exists ? MCLAG_CMD_GROUP_SET : MCLAG_CMD_GROUP_NEW, g);
	if (!g->status.exists) {
		snprintf(name, sizeof(name), "%s-icl", g->config.bond);
		if (strlen(name) < IFNAMSIZ && !device_by_name(d, name))
			mnl_attr_put_strz(nlh, MCLAG_A_GROUP_IFNAME, name);
		mnl_attr_put_u32(nlh, MCLAG_A_GROUP_HOLD, MCLAG_HOLD_BOOT);
		memset(g->status.settings.reach, true, sizeof(g->status.settings.reach));
	}
	if (bond)
		mnl_attr_put_u32(nlh, MCLAG_A_GROUP_BOND, bond->ifindex);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_MIN_LINKS, g->config.min_links);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_HOLD_TIME, g->config.hold_time);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_DAMP_PENALTY, g->config.damp_penalty);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_DAMP_FLAPS, g->config.damp_flaps);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_DAMP_MAX, g->config.damp_max);
	mnl_attr_put(nlh, MCLAG_A_GROUP_LACP_SYSTEM, ETH_ALEN, d->config->system_mac);
	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_LACP_NODE, d->config->id % LACP_NODES);
	put_paths(d, nlh, g);
	return nl_talk(&d->module.nl, NULL, NULL);
}

/* An LACP bond that is no group's shows its own identity, so the CE leaves it
 * out. A static one would take part with no split horizon.
 * A file remembers that, should mclagd be restarted.
 */
static void fence(struct daemon *d, struct group *g, const struct device *bond, bool refused)
{
	char path[sizeof(struct sockaddr_un) + 16];
	struct sockaddr_un socket;

	if (!bond->is_static_bond)
		return;
	control_address(&socket);
	snprintf(path, sizeof(path), "%s.%d", socket.sun_path, bond->ifindex);
	if (refused && !g->bond) {
		mknod(path, S_IFREG, 0);
		device_set_slaves_up(d, bond->ifindex, false);
	} else if (!refused && !unlink(path)) {
		device_set_slaves_up(d, bond->ifindex, true);
	}
}

static void group_run(struct daemon *d, struct group *g)
{
	struct device *bond = device_by_name(d, g->config.bond);
	const struct device *standin = device_by_index(d, g->standin);
	int ret;

	if (bond && g->bond && g->bond != bond->ifindex) {
		begin(d, MCLAG_CMD_GROUP_DEL, g);
		nl_talk(&d->module.nl, NULL, NULL);
		g->status.exists = false;
		g->bond = 0;
	}

	ret = request_config(d, g, bond);
	daemon_note_error(g->error, "group", g->config.id, ret ? d->module.nl.error : "");
	g->status.exists = !ret || ret == -EEXIST || (g->status.exists && ret != -ENOENT);
	if (!bond)
		return;
	fence(d, g, bond, ret);
	if (ret)
		return;
	device_prepare_port(d, bond, true, backup_port(d, g, bond));
	if (standin && !standin->up && standin->master == bond->ifindex)
		device_set_up(d, standin->ifindex, true);
}

/* The config is the whole truth. */
static void delete_stray(struct daemon *d, u32 id)
{
	mnl_attr_put_u32(family_begin(&d->module, MCLAG_CMD_GROUP_DEL, 0), MCLAG_A_GROUP_ID, id);
	log_event("group %u is not in the config: %s", id,
		  nl_talk(&d->module.nl, NULL, NULL) ? d->module.nl.error : "deleted");
	icls_retry_marks(d);
}

static bool has_work(const struct daemon *d)
{
	return evbuffer_get_length(d->strays) || !STAILQ_EMPTY(&d->due);
}

/* True if it ran out of time. */
bool groups_run(struct daemon *d, u64 deadline)
{
	if (!has_work(d))
		return false;
	do {
		struct group *g = STAILQ_FIRST(&d->due);
		u32 id;

		if (evbuffer_remove(d->strays, &id, sizeof(id)) > 0) {
			delete_stray(d, id);
		} else if (g) {
			STAILQ_REMOVE_HEAD(&d->due, queue);
			g->queued = false;
			group_run(d, g);
		}
	} while (has_work(d) && now_ms() < deadline);

	if (!has_work(d))
		icls_forget_unused(d);
	return has_work(d);
}
