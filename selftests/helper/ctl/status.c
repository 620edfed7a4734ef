// SPDX-License-Identifier: GPL-2.0
/* The status screen. */
#include "ctl/ctl.h"

static enum health good_if(bool good)
{
	return good ? HEALTH_OK : HEALTH_DEGRADED;
}

static void print_node(const struct json_object *overview)
{
	struct json_object *node = json_get(overview, "node");
	struct table table = {};

	if (node)
		table_row(&table, HEALTH_UNKNOWN, "PE\t%s (id %s), %s, system %s%s",
			  json_str(node, "name"), json_str(node, "id"), json_str(node, "address"),
			  json_str(node, "system_mac"),
			  json_bool(node, "drain_persists") ?
			  ", drained until undrain, across reboots" :
			  json_bool(node, "drained") ? ", drained" : "");
	table_row(&table, health_of(overview), "Status\t%s%s%s", json_str(overview, "health"),
		  json_get(overview, "why") ? ": " : "", json_str(overview, "why"));
	if (!node && health_of(overview) == HEALTH_CRITICAL)
		table_row(&table, HEALTH_DEGRADED, "\tmclagd is not running");
	table_print(&table);
}

static void print_peer(const struct json_object *peer)
{
	struct json_object *icl = json_get(peer, "icl"), *session = json_get(peer, "session");
	const char *trouble = json_get(session, "last_error") ? "last_error" : "ldp";
	struct json_object *backup = json_get(peer, "backup");
	struct table table = {};

	printf("\nPeer %s (id %s)%s\n", json_str(peer, "name"), json_str(peer, "id"),
	       json_bool(peer, "split") ? ", on the other side of a split" : "");
	if (icl) {
		table_row(&table, good_if(json_bool(icl, "alive")), "  ICL\t%s\t%s%s, encap %s%s",
			  json_bool(icl, "alive") ? "up" : "down", json_str(icl, "ifname"),
			  json_uint(icl, "bridges") > 1 ? " and more" : "",
			  json_str(icl, "encap"), json_bool(icl, "blocked") ? ", blocked" : "");
		table_row(&table, good_if(json_bool(session, "up")), "  Session\t%s\t%s, %s%s",
			  json_bool(session, "up") ? "up" : "down", json_str(session, "address"),
			  json_bool(session, "synced") ? "synced" : "not synced; ",
			  json_bool(session, "synced") ? "" : json_str(session, trouble));
	}
	if (backup)
		table_row(&table, good_if(json_bool(backup, "alive")), "  Backup\t%s\t%s",
			  json_bool(backup, "alive") ? "up" : "down", json_str(backup, "address"));
	else
		table_row(&table, HEALTH_UNKNOWN, "  Backup\tnone\t");
	table_print(&table);
}

/* " pe2:1 pe3:held": what each other PE has in service. */
static void describe_peers(const struct json_object *overview, const struct json_object *group,
			   char *text, size_t size)
{
	size_t len = 0;

	snprintf(text, size, " -");
	json_for_each(peer, json_get(group, "peers"))
		if (len < size)
			len += snprintf(text + len, size - len, " %s:%s",
					pe_name(overview, json_uint(peer, "id")),
					json_str(peer, "state"));
}

static void print_groups(const struct json_object *overview)
{
	struct table table = {};

	putchar('\n');
	table_row(&table, HEALTH_UNKNOWN, "GROUP\tBOND\tLOCAL\tPEERS\tRELAY\tTRAFFIC\tWHY");
	json_for_each(group, json_get(overview, "groups")) {
		bool far = is_redirected(group);
		char peers[512];

		describe_peers(overview, group, peers, sizeof(peers));
		table_row(&table, health_of(group), "%s\t%s\t%s/%zu\t%s\t%s\t%s%s%s\t%s",
			  json_str(group, "id"),
			  json_get(group, "bond") ? json_str(group, "bond") : "-",
			  json_str(group, "usable"), json_length(json_get(group, "members")),
			  peers + 1,
			  json_get(group, "relay_state") ? json_str(group, "relay_state") : "-",
			  json_str(group, "traffic"), far ? " > " : "",
			  far ? pe_name(overview, json_uint(group, "serving")) : "",
			  json_str(group, "why"));
	}
	table_print(&table);
}

int status_show(char **argv)
{
	struct json_object *overview;

	no_more(argv);
	overview = overview_gather(fields_omitted());
	if (options.json) {
		print_json(overview);
		return health_of(overview);
	}

	print_node(overview);
	json_for_each(peer, json_get(overview, "peers"))
		print_peer(peer);
	if (!json_bool(overview, "daemon"))
		json_for_each(icl, json_get(overview, "icls"))
			print_object(icl, "ICL");
	print_groups(overview);
	return health_of(overview);
}

int peer_show(char **argv)
{
	struct json_object *peers;

	no_more(argv);
	peers = json_get(daemon_ask(daemon_need(REQUEST_STATUS)), "peers");
	if (!options.stats)
		json_for_each(peer, peers)
			json_object_object_del(peer, "stats");
	return print_list(peers, "peer");
}
