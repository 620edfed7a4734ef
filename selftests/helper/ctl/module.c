// SPDX-License-Identifier: GPL-2.0
/* The commands that need only the module. */
#include <net/if.h>
#include <poll.h>

#include "ctl/ctl.h"

static struct family family;

struct gathering {
	struct json_object *array;
	const struct field *fields;
	u8 omit;
};

static struct nlmsghdr *begin(u8 cmd, u16 flags)
{
	if (!family.id)
		family_open(&family);
	return family_begin(&family, cmd, flags);
}

static int talk(nl_handler *handler, void *ctx)
{
	if (nl_talk(&family.nl, handler, ctx))
		errx(EXIT_FAILURE, "%s", family.nl.error);
	return EXIT_SUCCESS;
}

static void append(const struct nlmsghdr *nlh, void *ctx)
{
	struct gathering *into = ctx;

	json_object_array_add(into->array, fields_to_json(nlh, into->fields, into->omit));
}

static struct json_object *gather(const struct field *fields, u8 omit)
{
	struct gathering into = { json_object_new_array(), fields, omit };

	talk(append, &into);
	return into.array;
}

/* Both lists are in the order of their ids. */
static void add_daemons_view(struct json_object *groups, FILE *answer)
{
	struct json_object *view, *group;
	size_t next = 0;

	while (answer && (view = daemon_next(answer))) {
		while ((group = json_at(groups, next)) &&
		       json_uint(group, "id") < json_uint(view, "id"))
			next++;
		if (group && json_uint(group, "id") == json_uint(view, "id")) {
			json_object_object_foreach(view, key, value)
				json_object_object_add(group, key, json_object_get(value));
		}
		json_object_put(view);
	}
}

static struct json_object *module_groups(u32 id, u8 omit)
{
	struct nlmsghdr *nlh = begin(MCLAG_CMD_GROUP_GET, id ? 0 : NLM_F_DUMP);

	if (id)
		mnl_attr_put_u32(nlh, MCLAG_A_GROUP_ID, id);
	return gather(group_fields, omit);
}

struct json_object *groups_gather(u32 id, u8 omit)
{
	struct json_object *groups = module_groups(id, omit);

	add_daemons_view(groups, daemon_open(REQUEST_GROUPS));
	return groups;
}

static struct json_object *icls_gather(u8 omit)
{
	begin(MCLAG_CMD_ICL_GET, NLM_F_DUMP);
	return gather(icl_fields, omit);
}

/* The module's view of the domain, for each bridge. */
static struct json_object *instances_gather(void)
{
	struct gathering into = { json_object_new_array(), node_fields };

	for (u32 i = 0; !i || i < json_uint(json_at(into.array, 0), "instances"); i++) {
		mnl_attr_put_u32(begin(MCLAG_CMD_NODE_GET, 0), MCLAG_A_NODE_INSTANCE, i);
		talk(append, &into);
	}
	return into.array;
}

struct json_object *overview_gather(u8 omit)
{
	struct json_object *overview = daemon_ask(daemon_open(REQUEST_STATUS));
	bool daemon_up = overview;

	if (!daemon_up)
		overview = json_object_new_object();
	json_set_bool(overview, "daemon", daemon_up);
	json_set_str(overview, "module_version", loaded_version());
	json_set(overview, "instances", instances_gather());
	json_set(overview, "icls", icls_gather(daemon_up ? omit & FIELD_STAT : omit));
	json_set(overview, "groups", module_groups(0, omit & FIELD_STAT));
	if (daemon_up)
		add_daemons_view(json_get(overview, "groups"), daemon_open(REQUEST_GROUPS));
	overview_judge(overview);
	return overview;
}

/* Sends a request that fields_put() has filled from @fields. */
static int change(const struct field *fields)
{
	const struct nl *nl = &family.nl;

	if (!nl_talk(&family.nl, nullptr, nullptr))
		return 0;
	for (; fields->key; fields++)
		if (fields->attr == nl->range.attr)
			refuse_range(fields, nl->range.min, nl->range.max);
	errx(EXIT_FAILURE, "%s", nl->error);
}

static u32 parse_device(const char *what, const char *name)
{
	u32 ifindex;

	if (!name)
		errx(EXIT_USAGE, "%s needs a device", what);
	ifindex = if_nametoindex(name);
	if (!ifindex)
		errx(EXIT_FAILURE, "there is no device \"%s\"", name);
	return ifindex;
}

/* "ID" or "id ID"; moves @argv past it. */
static u32 parse_id(char ***argv)
{
	u32 id;

	if (**argv && !strcmp(**argv, "id"))
		++*argv;
	id = parse_uint("the group's ID", *(*argv)++);
	if (!id || id > UINT16_MAX)
		errx(EXIT_USAGE, "the group's ID must be 1 to 65535");
	return id;
}

static void put_icl(struct nlmsghdr *nlh, const char *name)
{
	struct nlattr *nest = mnl_attr_nest_start(nlh, MCLAG_A_GROUP_PATH);

	mnl_attr_put_u32(nlh, MCLAG_A_PATH_IFINDEX, parse_device("icl", name));
	mnl_attr_nest_end(nlh, nest);
}

static int group_change(u8 cmd, char **argv)
{
	u32 id = parse_id(&argv), icls = 0, bonds = 0, names = 0;
	struct nlmsghdr *nlh = begin(cmd, 0);

	mnl_attr_put_u32(nlh, MCLAG_A_GROUP_ID, id);
	for (; *argv; argv += 2) {
		if (!strcmp(*argv, "icl")) {
			if (icls++ == MCLAG_MAX_PATHS)
				errx(EXIT_USAGE, "at most %u ICLs", MCLAG_MAX_PATHS);
			put_icl(nlh, argv[1]);
		} else if (!strcmp(*argv, "bond") && !bonds++) {
			mnl_attr_put_u32(nlh, MCLAG_A_GROUP_BOND, parse_device(*argv, argv[1]));
		} else if (!strcmp(*argv, "name") && !names++) {
			if (!argv[1] || strlen(argv[1]) >= IFNAMSIZ)
				errx(EXIT_USAGE, "name needs 1 to %u characters", IFNAMSIZ - 1);
			mnl_attr_put_strz(nlh, MCLAG_A_GROUP_IFNAME, argv[1]);
		} else {
			fields_put(nlh, group_fields, *argv, argv[1]);
		}
	}
	if (cmd == MCLAG_CMD_GROUP_NEW && (!icls || !bonds))
		errx(EXIT_USAGE, "a group needs a bond and an icl");
	return change(group_fields);
}

int group_add(char **argv)
{
	return group_change(MCLAG_CMD_GROUP_NEW, argv);
}

int group_set(char **argv)
{
	return group_change(MCLAG_CMD_GROUP_SET, argv);
}

int group_del(char **argv)
{
	u32 id = parse_id(&argv);

	no_more(argv);
	mnl_attr_put_u32(begin(MCLAG_CMD_GROUP_DEL, 0), MCLAG_A_GROUP_ID, id);
	return talk(nullptr, nullptr);
}

int group_show(char **argv)
{
	u32 id = *argv ? parse_id(&argv) : 0;

	no_more(argv);
	return print_list(groups_gather(id, fields_omitted()), "group");
}

int icl_set(char **argv)
{
	struct nlmsghdr *nlh = begin(MCLAG_CMD_ICL_SET, 0);

	mnl_attr_put_u32(nlh, MCLAG_A_ICL_IFINDEX, parse_device("icl set", *argv++));
	for (; *argv; argv += 2)
		fields_put(nlh, icl_fields, *argv, argv[1]);
	return change(icl_fields);
}

int icl_del(char **argv)
{
	mnl_attr_put_u32(begin(MCLAG_CMD_ICL_DEL, 0), MCLAG_A_ICL_IFINDEX,
			 parse_device("icl del", *argv));
	no_more(argv + 1);
	return talk(nullptr, nullptr);
}

int icl_show(char **argv)
{
	no_more(argv);
	return print_list(icls_gather(fields_omitted()), "icl");
}

static void print_event(const struct nlmsghdr *nlh, void *ctx)
{
	bool icl = family_command(nlh) == MCLAG_CMD_ICL_CHANGE_NTF;
	bool node = family_command(nlh) == MCLAG_CMD_NODE_CHANGE_NTF;
	struct json_object *event;

	event = fields_to_json(nlh, icl ? icl_fields : node ? node_fields : group_fields,
			       fields_omitted());
	if (family_command(nlh) == MCLAG_CMD_GROUP_DEL_NTF)
		json_set_bool(event, "deleted", true);
	if (options.json)
		print_json(event);
	else
		print_object(event, icl ? "icl" : node ? "node" : "group");
	json_object_put(event);
}

int monitor(char **argv)
{
	struct pollfd events = { .events = POLLIN };

	no_more(argv);
	family_open_events(&family);
	events.fd = mnl_socket_get_fd(family.nl.socket);
	while (poll(&events, 1, -1) >= 0 || errno == EINTR) {
		if (nl_events(&family.nl, 1, print_event, nullptr))
			warnx("%s", family.nl.error);
		if (fflush(stdout))
			break;
	}
	err(EXIT_FAILURE, "monitor");
}
