// SPDX-License-Identifier: GPL-2.0
/* Settings that must agree, this PE's beside each peer's. */
#include "ctl/ctl.h"

int check_show(char **argv)
{
	u32 only = *argv ? parse_uint("the group's ID", *argv++) : 0;
	struct json_object *rows = json_object_new_array(), *row;
	enum health worst = HEALTH_OK;
	struct table table = {};
	FILE *answer;

	no_more(argv);
	answer = daemon_need(REQUEST_CHECK);
	table_row(&table, HEALTH_UNKNOWN, "GROUP\tSETTING\tPEER\tLOCAL\tREMOTE\tRESULT");
	while ((row = daemon_next(answer))) {
		enum health health = strcmp(json_str(row, "result"), "ok") != 0;

		if (only && json_get(row, "group") && json_uint(row, "group") != only) {
			json_object_put(row);
			continue;
		}
		worst = MAX(worst, health);
		json_object_array_add(rows, row);
		table_row(&table, health, "%s\t%s\t%s\t%s\t%s\t%s",
			  json_get(row, "group") ? json_str(row, "group") : "-",
			  json_str(row, "setting"), json_str(row, "peer"), json_str(row, "local"),
			  json_str(row, "remote"), json_str(row, "result"));
	}
	if (options.json)
		print_json(rows);
	else
		table_print(&table);
	return worst;
}
