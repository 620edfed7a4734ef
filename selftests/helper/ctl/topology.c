// SPDX-License-Identifier: GPL-2.0
/* The domain as this PE knows it, and the paths that its own frames take. */
#include "ctl/ctl.h"

static const char *link_state(const struct json_object *end, const struct json_object *back)
{
	if (!json_bool(end, "alive") || !json_bool(back, "alive"))
		return "down";
	return json_bool(end, "blocked") || json_bool(back, "blocked") ? "blocked" : "forwarding";
}

/* Each ICL once, from the records of its two ends. */
static struct json_object *list_links(const struct json_object *overview)
{
	struct json_object *links = json_object_new_array(), *pes = json_get(overview, "pes");

	json_for_each(pe, pes) {
		json_for_each(end, json_get(pe, "links")) {
			u64 from = json_uint(pe, "id"), to = json_uint(end, "peer");
			struct json_object *link, *back;

			back = find_by_uint(json_get(find_by_uint(pes, "id", to), "links"), "peer",
					    from);
			if (back && to < from)
				continue;
			link = json_append(links);
			json_set_uint(link, "from", from);
			json_set_uint(link, "to", to);
			json_set_str(link, "state", link_state(end, back ?: end));
		}
	}
	return links;
}

/* One entry for each distinct path, with the groups that take it. */
static struct json_object *list_redirects(const struct json_object *overview)
{
	struct json_object *redirects = json_object_new_array();

	json_for_each(group, json_get(overview, "groups")) {
		struct json_object *path = json_get(group, "path"), *entry = nullptr;

		if (!is_redirected(group))
			continue;
		json_for_each(known, redirects)
			if (json_object_equal(json_get(known, "path"), path))
				entry = known;
		if (!entry) {
			entry = json_append(redirects);
			json_set(entry, "path", json_object_get(path));
			json_set_array(entry, "groups");
		}
		json_object_array_add(json_get(entry, "groups"),
				      json_object_get(json_get(group, "id")));
	}
	return redirects;
}

static void print_group_ids(const struct json_object *redirect)
{
	printf("group");
	json_for_each(id, json_get(redirect, "groups"))
		printf(" %s", json_object_get_string(id));
}

static void print_text(const struct json_object *map)
{
	struct table table = {};

	json_for_each(pe, json_get(map, "pes"))
		table_row(&table, strcmp(json_str(pe, "presence"), "connected") != 0,
			  "%s\tid %s\t%s%s",
			  json_str(pe, "name"), json_str(pe, "id"), json_str(pe, "presence"),
			  json_bool(pe, "drained") ? ", drained" : "");
	table_print(&table);

	putchar('\n');
	json_for_each(link, json_get(map, "links")) {
		const char *state = json_str(link, "state");

		table_row(&table, *state == 'd' ? HEALTH_DEGRADED : HEALTH_OK, "%s\t%s\t%s\t%s",
			  pe_name(map, json_uint(link, "from")),
			  *state == 'd' ? "--X--" : *state == 'b' ? "--|--" : "=====",
			  pe_name(map, json_uint(link, "to")), state);
	}
	table_print(&table);

	json_for_each(redirect, json_get(map, "redirects")) {
		putchar('\n');
		json_for_each(hop, json_get(redirect, "path"))
			printf("%s -> ", pe_name(map, json_object_get_uint64(hop)));
		printf("CE: ");
		print_group_ids(redirect);
		putchar('\n');
	}
}

static void print_dot(const struct json_object *map)
{
	puts("digraph mclag {\n\trankdir=LR;\n\tnode [shape=box];");

	/* A JSON string of printable ASCII is a DOT string too. */
	json_for_each(pe, json_get(map, "pes"))
		printf("\t%s [label=%s];\n", json_str(pe, "id"), json_text(json_get(pe, "name")));
	json_for_each(link, json_get(map, "links"))
		printf("\t%s -> %s [dir=none, label=\"%s\", style=%s];\n", json_str(link, "from"),
		       json_str(link, "to"), json_str(link, "state"),
		       *json_str(link, "state") == 'f' ? "bold" : "dashed");
	json_for_each(redirect, json_get(map, "redirects")) {
		putchar('\t');
		json_for_each(hop, json_get(redirect, "path"))
			printf("%s -> ", json_object_get_string(hop));
		printf("CE [color=red, fontcolor=red, label=\"");
		print_group_ids(redirect);
		puts("\"];");
	}
	puts("}");
}

int topology_show(char **argv)
{
	bool dot = *argv && !strcmp(*argv, "dot");
	struct json_object *overview, *map;

	no_more(argv + dot);
	overview = daemon_ask(daemon_need(REQUEST_STATUS));
	json_set(overview, "groups", groups_gather(0, FIELD_DETAIL | FIELD_STAT));

	map = json_object_new_object();
	json_set(map, "pes", json_get(overview, "pes"));
	json_set(map, "links", list_links(overview));
	json_set(map, "redirects", list_redirects(overview));
	if (options.json)
		print_json(map);
	else if (dot)
		print_dot(map);
	else
		print_text(map);
	return EXIT_SUCCESS;
}
