// SPDX-License-Identifier: GPL-2.0
/* The overview in Prometheus' text format. */
#include "ctl/ctl.h"

struct subject {
	const char *list;	/* in the overview */
	const char *label;
	const char *key;	/* that gives the label's value */
};

static const struct subject groups = { "groups", "group", "id" };
static const struct subject members = { "members", "member", "ifname" };
static const struct subject icls = { "icls", "icl", "ifname" };
static const struct subject peers = { "peers", "peer", "name" };

static const struct metric {
	const struct subject *subject;
	const char *name;
	const char *pointer;	/* RFC 6901, within each of the list */
	const char *label;	/* that a string's value or an object's keys go in */
	const char *help;
} metrics[] = {
	{ &groups, "group_health", "/health", "health", "Whether the group is ok." },
	{ &groups, "group_icl_state", "/icl_state", "state", "The ICL's membership." },
	{ &groups, "group_relay_state", "/relay_state", "state", "The relay's state." },
	{ &groups, "group_hold", "/hold", "reason", "Why members are held." },
	{ &groups, "group_usable_members", "/usable", nullptr, "Members in the member set." },
	{ &groups, "group_frames_total", "/stats", "action", "Frames that the module acted on." },
	{ &members, "member_state", "/state", "state", "Whether it can carry frames." },
	{ &members, "member_flaps", "/flaps", nullptr, "Failures that dampening counts." },
	{ &icls, "icl_alive", "/alive", nullptr, "Carrier, and heartbeats both ways." },
	{ &icls, "icl_blocked", "/blocked", nullptr, "Off the tree that floods follow." },
	{ &icls, "icl_forged_frames_total", "/drop_forged", nullptr, "Forged marks dropped." },
	{ &icls, "icl_unknown_frames_total", "/drop_unknown", nullptr, "Marks for no group." },
	{ &peers, "peer_session_up", "/session/up", nullptr, "The ICCP application is connected." },
	{ &peers, "peer_backup_alive", "/backup/alive", nullptr, "Backup keepalives arrive." },
	{ &peers, "peer_session_events_total", "/stats", "event", "Messages and errors." },
};

static void print_header(const char *name, const char *help)
{
	printf("# HELP mclag_%s %s\n# TYPE mclag_%s %s\n", name, help, name,
	       strstr(name, "_total") ? "counter" : "gauge");
}

static void print_label(char lead, const char *label, const char *value)
{
	printf("%c%s=\"", lead, label);
	for (; *value; value++) {
		if (*value == '"' || *value == '\\')
			putchar('\\');
		putchar(*value);
	}
	putchar('"');
}

static void print_sample(const struct metric *metric, const struct json_object *item,
			 const char *variant, u64 value)
{
	printf("mclag_%s", metric->name);
	print_label('{', metric->subject->label, json_str(item, metric->subject->key));
	if (metric->subject == &members)
		print_label(',', "group", json_str(item, "group"));
	if (variant)
		print_label(',', metric->label, variant);
	printf("} %llu\n", (unsigned long long)value);
}

static void print_samples(const struct metric *metric, struct json_object *item)
{
	struct json_object *value;

	if (json_pointer_get(item, metric->pointer, &value))
		return;
	if (json_object_is_type(value, json_type_object)) {
		json_object_object_foreach(value, key, count)
			print_sample(metric, item, key, json_object_get_uint64(count));
	} else if (metric->label) {
		print_sample(metric, item, json_object_get_string(value), 1);
	} else {
		print_sample(metric, item, nullptr, json_object_get_uint64(value));
	}
}

static void print_single(const char *name, const char *help, u64 value)
{
	print_header(name, help);
	printf("mclag_%s %llu\n", name, (unsigned long long)value);
}

int metrics_show(char **argv)
{
	struct json_object *overview, *all_members;

	no_more(argv);
	overview = overview_gather(FIELD_DETAIL);
	if (options.json) {
		print_json(overview);
		return EXIT_SUCCESS;
	}

	all_members = json_set_array(overview, "members");
	json_for_each(group, json_get(overview, "groups")) {
		json_for_each(member, json_get(group, "members")) {
			json_set_uint(member, "group", json_uint(group, "id"));
			json_object_array_add(all_members, json_object_get(member));
		}
	}

	print_single("health", "0 if ok, 1 if degraded, 2 if frames are being lost.",
		     health_of(overview));
	print_single("daemon_up", "Whether mclagd answers.", json_bool(overview, "daemon"));
	if (json_bool(overview, "daemon")) {
		print_single("macs", "Addresses in the synced table.", json_uint(overview, "macs"));
		print_single("mismatches", "Differences from peers.",
			     json_length(json_get(overview, "mismatches")));
		print_single("refused_total", "Hellos, connections and keepalives from strangers.",
			     json_uint(overview, "refused"));
	}
	for (const struct metric *m = metrics; m < metrics + ARRAY_SIZE(metrics); m++) {
		print_header(m->name, m->help);
		json_for_each(item, json_get(overview, m->subject->list))
			print_samples(m, item);
	}
	return EXIT_SUCCESS;
}
