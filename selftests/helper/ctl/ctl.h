/* SPDX-License-Identifier: GPL-2.0 */
/* mclagctl gathers JSON, from the module and from mclagd, and then prints it. */
#ifndef MCLAG_CTL_H
#define MCLAG_CTL_H

#include "common/control.h"
#include "common/json.h"
#include "kernel/family.h"

struct options {
	bool json;
	bool pretty;
	bool stats;
	bool details;
	bool color;
};

extern struct options options;

/* As monitoring systems expect them. */
enum health {
	HEALTH_OK,
	HEALTH_DEGRADED,
	HEALTH_CRITICAL,
	HEALTH_UNKNOWN,
};

constexpr int EXIT_USAGE = HEALTH_UNKNOWN;

/* @argv holds the words after the command's own, and ends with nullptr. */
typedef int command_fn(char **argv);

/* client.c */
extern struct request_args request_args;		/* go with every request */
FILE *daemon_open(enum request request);		/* nullptr if there is none */
FILE *daemon_need(enum request request);
struct json_object *daemon_next(FILE *answer);	/* nullptr at its end, which closes it */
struct json_object *daemon_ask(FILE *answer);	/* for answers of one line */

/* dump.c */
const char *loaded_version(void);

/* fields.c */
enum field_type {
	FIELD_UINT, FIELD_BOOL, FIELD_ENUM, FIELD_STR, FIELD_MAC, FIELD_LIST, FIELD_NEST
};

enum field_use { FIELD_SETTABLE = 1, FIELD_DETAIL = 2, FIELD_STAT = 4 };

struct field {
	const char *key;
	u32 attr;
	u16 type;
	u16 use;
	const void *table;	/* an enum's names, or a nest's fields */
	u32 flag;		/* the bit that a FIELD_BOOL shows, if only one */
};

extern const struct field group_fields[], icl_fields[], node_fields[];

/* Leaves out the fields whose use is in @omit. */
struct json_object *fields_to_json(const struct nlmsghdr *nlh, const struct field *fields, u8 omit);
u8 fields_omitted(void);
[[noreturn]] void refuse_range(const struct field *field, u64 min, u64 max);
void fields_put(struct nlmsghdr *nlh, const struct field *fields, const char *word,
		const char *value);
u32 parse_uint(const char *what, const char *text);

/* module.c */
struct json_object *groups_gather(u32 id, u8 omit);	/* 0 for all */
struct json_object *overview_gather(u8 omit);
command_fn group_add, group_set, group_del, group_show, icl_set, icl_del, icl_show, monitor;

/* print.c */
constexpr int TABLE_COLUMNS = 8;

struct table {
	struct json_object *rows;
	int widths[TABLE_COLUMNS];
};

void print_json(struct json_object *value);
void print_object(struct json_object *object, const char *title);
int print_list(struct json_object *array, const char *title);

/* Cells are parted by tabs. */
[[gnu::format(printf, 3, 4)]]
void table_row(struct table *table, enum health health, const char *fmt, ...);
void table_print(struct table *table);

/* health.c */
extern const char *const health_names[];
void overview_judge(struct json_object *overview);
enum health health_of(const struct json_object *object);
struct json_object *find_by_uint(const struct json_object *array, const char *key, u64 value);
bool is_redirected(const struct json_object *group);
const char *pe_name(const struct json_object *overview, u64 id);

/* The rest of the commands, by file. */
command_fn status_show, peer_show;					/* status.c */
command_fn check_show;							/* check.c */
command_fn dump, version_show;						/* dump.c */
command_fn metrics_show;						/* metrics.c */
command_fn topology_show;						/* topology.c */
command_fn mac_show, log_show, wait_ready, drain, undrain, keygen;	/* actions.c */

[[noreturn]] void refuse_word(const char *word);
void no_more(char **argv);

#endif
