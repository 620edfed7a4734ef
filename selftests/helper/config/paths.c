// SPDX-License-Identifier: GPL-2.0
/* Turns each group's path into peer ids. A peer may be defined after the group. */
#include <string.h>

#include "config/loader.h"

static bool path_add(struct loader *l, struct group_config *group, const char *name)
{
	for (u32 i = 0; i < l->config->n_peers; i++) {
		const struct peer_config *peer = &l->config->peers[i];

		if (strcasecmp(name, peer->name) != 0)
			continue;
		if (!*peer->icl)
			return fail(l, "peer %s has no icl", name);
		for (u32 j = 0; j < group->n_paths; j++)
			if (group->path[j] == peer->id)
				return fail(l, "peer %s is named twice", name);
		group->path[group->n_paths++] = peer->id;
		return true;
	}
	return fail(l, "there is no [peer %s]", name);
}

static bool path_resolve(struct loader *l, struct group_config *group, char *names)
{
	const struct config *config = l->config;

	for (u32 i = 0; !names && i < config->n_peers; i++)
		if (*config->peers[i].icl)
			group->path[group->n_paths++] = config->peers[i].id;
	while (names) {
		const char *name = strsep(&names, "," BLANKS);

		if (*name && !path_add(l, group, name))
			return false;
	}
	return group->n_paths || fail(l, "group %u needs a peer with an icl", group->id);
}

bool paths_resolve(struct loader *l)
{
	l->key = "path";
	for (u32 i = 0; i < l->config->n_groups; i++) {
		l->line = l->paths[i].line;
		if (!path_resolve(l, &l->config->groups[i], l->paths[i].text))
			return false;
	}
	return true;
}
