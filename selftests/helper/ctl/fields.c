// SPDX-License-Identifier: GPL-2.0
/* The module's attributes, to JSON and from the command line. A keyword is a
 * key with dashes for its underscores.
 */
#include <netinet/ether.h>

#include "ctl/ctl.h"

constexpr int SETTING = FIELD_SETTABLE | FIELD_DETAIL;

#define FLAG(key, attr, flag)	{ key, attr, FIELD_BOOL, FIELD_DETAIL, nullptr, flag }

static const struct field path_fields[] = {
	{ "ifname", MCLAG_A_PATH_IFNAME, FIELD_STR },
	{ "up", MCLAG_A_PATH_UP, FIELD_BOOL },
	{ "reach", MCLAG_A_PATH_REACH, FIELD_BOOL },
	{ "dead_end", MCLAG_A_PATH_DEAD_END, FIELD_BOOL },
	{ "selected", MCLAG_A_PATH_SELECTED, FIELD_BOOL },
	{}
};

static const struct field member_fields[] = {
	{ "ifname", MCLAG_A_MEMBER_IFNAME, FIELD_STR },
	{ "state", MCLAG_A_MEMBER_STATE, FIELD_ENUM, 0, member_state_names },
	{ "flaps", MCLAG_A_MEMBER_FLAPS, FIELD_UINT },
	{ "keeps_link", MCLAG_A_MEMBER_KEEPS_LINK, FIELD_BOOL },
	{ "damp_left", MCLAG_A_MEMBER_DAMP_LEFT, FIELD_UINT, FIELD_DETAIL },
	{ "partner_system", MCLAG_A_MEMBER_PARTNER_SYSTEM, FIELD_MAC, FIELD_DETAIL },
	{ "partner_key", MCLAG_A_MEMBER_PARTNER_KEY, FIELD_UINT, FIELD_DETAIL },
	{}
};

static const struct field stats_fields[] = {
	{ "redirected", MCLAG_A_STATS_REDIRECTED },
	{ "repaired", MCLAG_A_STATS_REPAIRED },
	{ "delivered", MCLAG_A_STATS_DELIVERED },
	{ "relayed", MCLAG_A_STATS_RELAYED },
	{ "filtered", MCLAG_A_STATS_FILTERED },
	{ "drop_no_path", MCLAG_A_STATS_DROP_NO_PATH },
	{ "drop_hop_limit", MCLAG_A_STATS_DROP_HOP_LIMIT },
	{ "drop_vlan", MCLAG_A_STATS_DROP_VLAN },
	{ "drop_mtu", MCLAG_A_STATS_DROP_MTU },
	{ "drop_no_memory", MCLAG_A_STATS_DROP_NO_MEMORY },
	{ "drop_no_lacp", MCLAG_A_STATS_DROP_NO_LACP },
	{ "drop_held", MCLAG_A_STATS_DROP_HELD },
	{}
};

const struct field group_fields[] = {
	{ "id", MCLAG_A_GROUP_ID, FIELD_UINT },
	{ "bond", MCLAG_A_GROUP_BOND_NAME, FIELD_STR },
	{ "standin", MCLAG_A_GROUP_IFNAME, FIELD_STR },
	{ "icl_state", MCLAG_A_GROUP_STATE, FIELD_ENUM, 0, state_names },
	{ "cause", MCLAG_A_GROUP_CAUSE, FIELD_ENUM, 0, cause_names },
	{ "hold", MCLAG_A_GROUP_HOLD, FIELD_ENUM, FIELD_SETTABLE, hold_names },
	{ "fault", MCLAG_A_GROUP_FAULT, FIELD_STR },
	{ "min_links", MCLAG_A_GROUP_MIN_LINKS, FIELD_UINT, FIELD_SETTABLE },
	{ "state_age", MCLAG_A_GROUP_STATE_AGE, FIELD_UINT, FIELD_DETAIL },
	{ "hold_time", MCLAG_A_GROUP_HOLD_TIME, FIELD_UINT, SETTING },
	{ "hold_left", MCLAG_A_GROUP_HOLD_LEFT, FIELD_UINT, FIELD_DETAIL },
	{ "damp_penalty", MCLAG_A_GROUP_DAMP_PENALTY, FIELD_UINT, SETTING },
	{ "damp_flaps", MCLAG_A_GROUP_DAMP_FLAPS, FIELD_UINT, SETTING },
	{ "damp_max", MCLAG_A_GROUP_DAMP_MAX, FIELD_UINT, SETTING },
	{ "hop_limit", MCLAG_A_GROUP_HOP_LIMIT, FIELD_UINT, SETTING },
	{ "lacp_system", MCLAG_A_GROUP_LACP_SYSTEM, FIELD_MAC, SETTING },
	{ "lacp_node", MCLAG_A_GROUP_LACP_NODE, FIELD_UINT, SETTING },
	{ "lacp_fallback", MCLAG_A_GROUP_LACP_FALLBACK, FIELD_BOOL, SETTING },
	{ "pass_floods", MCLAG_A_GROUP_PASS_FLOODS, FIELD_BOOL, FIELD_DETAIL },
	{ "yield_floods", MCLAG_A_GROUP_YIELD_FLOODS, FIELD_BOOL, FIELD_DETAIL },
	{ "hold_asked", MCLAG_A_GROUP_HOLD_ASKED, FIELD_ENUM, FIELD_DETAIL, hold_names },
	{ "hold_firm", MCLAG_A_GROUP_HOLD_FIRM, FIELD_BOOL, FIELD_DETAIL },
	FLAG("loses_split", MCLAG_A_GROUP_STANDING, MCLAG_STANDING_LOSES_SPLIT),
	FLAG("no_peer_serves", MCLAG_A_GROUP_STANDING, MCLAG_STANDING_NO_PEER_SERVES),
	FLAG("last_leg", MCLAG_A_GROUP_STANDING, MCLAG_STANDING_LAST_LEG),
	{ "members", MCLAG_A_GROUP_MEMBER, FIELD_LIST, 0, member_fields },
	{ "icls", MCLAG_A_GROUP_PATH, FIELD_LIST, 0, path_fields },
	{ "stats", MCLAG_A_GROUP_STATS, FIELD_NEST, FIELD_STAT, stats_fields },
	{}
};

const struct field icl_fields[] = {
	{ "ifname", MCLAG_A_ICL_IFNAME, FIELD_STR },
	{ "alive", MCLAG_A_ICL_ALIVE, FIELD_BOOL },
	{ "fault", MCLAG_A_ICL_FAULT, FIELD_STR },
	{ "encap", MCLAG_A_ICL_ENCAP, FIELD_ENUM, FIELD_SETTABLE, encap_names },
	{ "blocked", MCLAG_A_ICL_BLOCKED, FIELD_BOOL, FIELD_SETTABLE },
	{ "peer", MCLAG_A_ICL_PEER, FIELD_UINT, FIELD_DETAIL },
	{ "instance", MCLAG_A_ICL_INSTANCE, FIELD_UINT, FIELD_DETAIL },
	{ "heartbeat", MCLAG_A_ICL_HEARTBEAT, FIELD_UINT, FIELD_SETTABLE },
	FLAG("plain", MCLAG_A_ICL_PEER_FLAGS, MCLAG_BEAT_TAKES_PLAIN),
	FLAG("peer_daemon_up", MCLAG_A_ICL_PEER_FLAGS, MCLAG_BEAT_DAEMON_UP),
	{ "returned", MCLAG_A_ICL_RETURNED, FIELD_UINT, FIELD_STAT },
	{ "drop_forged", MCLAG_A_ICL_DROP_FORGED, FIELD_UINT, FIELD_STAT },
	{ "drop_unknown", MCLAG_A_ICL_DROP_UNKNOWN, FIELD_UINT, FIELD_STAT },
	{ "drop_blocked", MCLAG_A_ICL_DROP_BLOCKED, FIELD_UINT, FIELD_STAT },
	{}
};

static const struct field pe_fields[] = {
	{ "id", MCLAG_A_PEER_ID, FIELD_UINT },
	{ "presence", MCLAG_A_PEER_PRESENCE, FIELD_ENUM, 0, presence_names },
	{ "daemon_up", MCLAG_A_PEER_DAEMON_UP, FIELD_BOOL },
	{ "backup_alive", MCLAG_A_PEER_BACKUP_ALIVE, FIELD_BOOL },
	{}
};

const struct field node_fields[] = {
	{ "id", MCLAG_A_NODE_ID, FIELD_UINT },
	{ "instance", MCLAG_A_NODE_INSTANCE, FIELD_UINT },
	{ "instances", MCLAG_A_NODE_INSTANCES, FIELD_UINT },
	{ "decided", MCLAG_A_NODE_DECIDED, FIELD_BOOL },
	{ "wins", MCLAG_A_NODE_WINS, FIELD_BOOL },
	{ "guarded", MCLAG_A_NODE_GUARDED, FIELD_BOOL },
	{ "pes", MCLAG_A_NODE_PEER, FIELD_LIST, 0, pe_fields },
	{}
};

/* JSON always has the details. */
u8 fields_omitted(void)
{
	return (options.details || options.json ? 0 : FIELD_DETAIL) |
		(options.stats ? 0 : FIELD_STAT);
}

static void set_scalar(struct json_object *object, const struct field *field,
		       const struct nlattr *attr)
{
	if (!attr)
		return;
	if (field->type == FIELD_UINT)
		json_set_uint(object, field->key, nl_uint(attr));
	else if (field->type == FIELD_BOOL)
		json_set_bool(object, field->key, nl_uint(attr) & (field->flag ?: ~0U));
	else if (field->type == FIELD_ENUM)
		json_set_str(object, field->key, name_of(field->table, nl_uint(attr)));
	else if (field->type == FIELD_STR)
		json_set_str(object, field->key, nl_str(attr));
	else
		json_set_mac(object, field->key, mnl_attr_get_payload(attr));
}

static void set_nested(struct json_object *object, const struct field *fields,
		       const struct nlattr *nest, u8 omit)
{
	struct nl_attrs attrs;

	nl_parse_nested(nest, &attrs);
	for (; fields->key; fields++)
		if (!(fields->use & omit))
			set_scalar(object, fields, attrs.at[fields->attr]);
}

static void set_list(struct json_object *array, const struct field *field,
		     const struct nlmsghdr *nlh, u8 omit)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN)
		if (mnl_attr_get_type(attr) == field->attr)
			set_nested(json_append(array), field->table, attr, omit);
}

struct json_object *fields_to_json(const struct nlmsghdr *nlh, const struct field *fields, u8 omit)
{
	struct json_object *object = json_object_new_object();
	struct nl_attrs attrs;

	nl_parse(nlh, GENL_HDRLEN, &attrs);
	for (const struct field *f = fields; f->key; f++) {
		if (f->use & omit || (f->type == FIELD_NEST && !attrs.at[f->attr]))
			continue;
		if (f->type == FIELD_LIST)
			set_list(json_set_array(object, f->key), f, nlh, omit);
		else if (f->type == FIELD_NEST)
			set_nested(json_set_object(object, f->key), f->table, attrs.at[f->attr],
				   omit);
		else
			set_scalar(object, f, attrs.at[f->attr]);
	}
	return object;
}

u32 parse_uint(const char *what, const char *text)
{
	unsigned long long value;
	char *end;

	if (!text)
		errx(EXIT_USAGE, "%s is missing", what);
	value = strtoull(text, &end, 10);
	if (*text < '0' || *text > '9' || *end || value > UINT32_MAX)
		errx(EXIT_USAGE, "%s must be a whole number below 2^32, not \"%s\"", what, text);
	return value;
}

static u32 parse_name(const char *what, const char *const *names, const char *text)
{
	if (names[value_of(names, text)])
		return value_of(names, text);
	errx(EXIT_USAGE, "%s cannot be \"%s\"; it may be \"%s\" or \"%s\"", what, text, names[0],
	     names[1]);
}

static bool is_keyword_of(const char *word, const char *key)
{
	for (; *key; word++, key++)
		if (*word != (*key == '_' ? '-' : *key))
			return false;
	return !*word;
}

void refuse_range(const struct field *field, u64 min, u64 max)
{
	char *keyword = strdupa(field->key);

	for (char *c = keyword; (c = strchr(c, '_'));)
		*c = '-';
	errx(EXIT_FAILURE, "%s must be %ju to %ju", keyword, (uintmax_t)min, (uintmax_t)max);
}

void fields_put(struct nlmsghdr *nlh, const struct field *fields, const char *word,
		const char *value)
{
	static const char *const switches[] = { "off", "on", nullptr };
	const struct field *f = fields;
	struct nl_attrs attrs;

	while (f->key && !(f->use & FIELD_SETTABLE && is_keyword_of(word, f->key)))
		f++;
	if (!f->key)
		refuse_word(word);
	if (!value)
		errx(EXIT_USAGE, "%s needs a value", word);
	nl_parse(nlh, GENL_HDRLEN, &attrs);
	if (attrs.at[f->attr])
		errx(EXIT_USAGE, "%s is given twice", word);

	if (f->type == FIELD_UINT)
		mnl_attr_put_u32(nlh, f->attr, parse_uint(word, value));
	else if (f->type != FIELD_MAC)
		mnl_attr_put_u32(nlh, f->attr, parse_name(word, f->table ?: switches, value));
	else if (ether_aton(value))
		mnl_attr_put(nlh, f->attr, ETH_ALEN, ether_aton(value));
	else
		errx(EXIT_USAGE, "%s must be a MAC address, not \"%s\"", word, value);
}
