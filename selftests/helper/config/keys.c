// SPDX-License-Identifier: GPL-2.0
/* Every section and key: its type, its default and its range. */
#include <arpa/inet.h>
#include <ctype.h>
#include <netinet/ether.h>

#include "config/loader.h"

#define NODE(field)	offsetof(struct config, field)
#define PEER(field)	offsetof(struct peer_config, field)
#define GROUP(field)	offsetof(struct group_config, field)

/* Above the types of RFC 7275 itself, and below the reserved last one. */
constexpr u32 TLV_MIN = 0x003B;
constexpr u32 TLV_MAX = 0x3FFE;

constexpr u32 REQUIRED = UINT32_MAX;

struct key {
	const char *name;
	bool (*parse)(struct loader *l, const struct key *key, const char *text, void *field);
	size_t offset;
	u32 preset;			/* a number's default, or REQUIRED */
	u32 min;
	u32 max;
};

struct section {
	const char *word;
	const struct key *keys;		/* ends with an empty one */
	bool (*open)(struct loader *l, const char *label);
};

/* Decimal, or hexadecimal after 0x. Returns what follows, if there is a digit. */
static const char *scan_number(const char *text, u64 *value)
{
	char *end;

	if (!isdigit((u8)*text))
		return nullptr;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return end + strspn(end, BLANKS);
}

static bool parse_number(struct loader *l, const struct key *key, const char *text, void *field)
{
	u64 value;
	const char *rest = scan_number(text, &value);

	if (!rest || *rest || value < key->min || value > key->max)
		return fail(l, "'%s' is not a whole number from %u to %u", text, key->min,
			    key->max);
	*(u32 *)field = value;
	return true;
}

static bool parse_time(struct loader *l, const struct key *key, const char *text, void *field)
{
	u64 value;
	const char *unit = scan_number(text, &value);

	if (unit && !strcasecmp(unit, "s"))
		value = MIN(value, UINT32_MAX) * 1000;
	else if (!unit || (*unit && strcasecmp(unit, "ms") != 0))
		return fail(l, "'%s' is not a time; write a whole number, as in 500ms or 2s", text);
	if (value < key->min || value > key->max)
		return fail(l, "'%s' is not from %u to %u ms", text, key->min, key->max);
	*(u32 *)field = value;
	return true;
}

static bool parse_pe_id(struct loader *l, const struct key *key, const char *text, void *field)
{
	const u32 *id = field;

	return parse_number(l, key, text, field) && use_once(l, "PE id %u", *id) &&
	       use_once(l, "LACP node %u (the id modulo %u)", *id % LACP_NODES, LACP_NODES);
}

static bool parse_tlv_type(struct loader *l, const struct key *key, const char *text, void *field)
{
	return parse_number(l, key, text, field) && use_once(l, "TLV type 0x%04X", *(u32 *)field);
}

static bool parse_bool(struct loader *l, const struct key *key, const char *text, void *field)
{
	static const char * const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text, words[i])) {
			*(bool *)field = i % 2;
			return true;
		}
	}
	return fail(l, "'%s' is neither yes nor no", text);
}

static bool parse_encap(struct loader *l, const struct key *key, const char *text, void *field)
{
	bool plain = !strcasecmp(text, "none");

	if (!plain && strcasecmp(text, "mark") != 0)
		return fail(l, "'%s' is neither mark nor none", text);
	if (plain)
		l->plain_line = l->line;
	*(u32 *)field = plain ? MCLAG_ENCAP_NONE : MCLAG_ENCAP_MARK;
	return true;
}

static bool parse_address(struct loader *l, const struct key *key, const char *text, void *field)
{
	const u8 *octets = field;

	if (strchr(text, ':') && !strchr(text, '.'))
		return fail(l, "'%s' looks like IPv6; only IPv4 is supported", text);
	if (inet_pton(AF_INET, text, field) != 1)
		return fail(l, "'%s' is not a bare IPv4 address, as in 192.0.2.1", text);
	if (!octets[0] || octets[0] >= 224)
		return fail(l, "%s is not a unicast address", text);
	return use_once(l, "address %s", text);
}

static bool parse_mac(struct loader *l, const struct key *key, const char *text, void *field)
{
	const u8 *mac = field;
	char extra;

	/* ether_aton_r() alone would overlook text after the sixth octet. */
	if (sscanf(text, "%*2x:%*2x:%*2x:%*2x:%*2x:%*2x%c", &extra) == 1 ||
	    !ether_aton_r(text, field))
		return fail(l, "'%s' is not a MAC address, as in 02:5e:00:00:00:01", text);
	if (mac[0] & 1 || mac_is_zero(mac))
		return fail(l, "%s must be unicast and not zero", text);
	return true;
}

/* Refuses blanks, control characters and any of @banned, which are likely mistakes. */
static bool copy_word(struct loader *l, const char *text, char *field, size_t size,
		      const char *banned)
{
	if (strlen(text) >= size)
		return fail(l, "'%s' is longer than %zu characters", text, size - 1);
	for (const char *c = text; *c; c++)
		if (*c <= ' ' || *c > '~' || strchr(banned, *c))
			return fail(l, "'%s' must be one ASCII word, free of %s", text, banned);
	copy_text(field, size, text);
	return true;
}

static bool parse_name(struct loader *l, const struct key *key, const char *text, void *field)
{
	return copy_word(l, text, field, NAME_SIZE, "\"'#;,[]");
}

static bool parse_device(struct loader *l, const struct key *key, const char *text, void *field)
{
	return copy_word(l, text, field, IFNAMSIZ, "\"'#;,/:") && use_once(l, "device %s", text);
}

static bool parse_devices(struct loader *l, const char *text, char (*names)[IFNAMSIZ], u32 *count,
			  u32 most)
{
	char *rest = strdupa(text), *name;

	while ((name = strtok_r(rest, "," BLANKS, &rest))) {
		if (*count == most)
			return fail(l, "at most %u are supported", most);
		if (!parse_device(l, nullptr, name, names[(*count)++]))
			return false;
	}
	return *count || fail(l, "no device is named");
}

static bool parse_uplinks(struct loader *l, const struct key *key, const char *text, void *field)
{
	return parse_devices(l, text, l->config->uplinks, &l->config->n_uplinks, MCLAG_MAX_UPLINKS);
}

static bool parse_icls(struct loader *l, const struct key *key, const char *text, void *field)
{
	struct peer_config *peer = l->object;
	u32 *bridges = &l->config->n_bridges;

	if (!parse_devices(l, text, peer->icls, &peer->n_icls, MAX_BRIDGES))
		return false;
	*bridges = *bridges ?: peer->n_icls;
	return peer->n_icls == *bridges ||
	       fail(l, "each peer needs one for each bridge: %u here, and %u before", peer->n_icls,
		    *bridges);
}

/* For a value that can be judged only when the whole file has been read. */
static bool parse_later(struct loader *l, const struct key *key, const char *text, void *field)
{
	bool node = l->object == l->config;

	*(node ? &l->key_file : &l->paths[l->config->n_groups - 1]) =
		(struct deferred){ must(strdup(text)), l->line };
	return true;
}

static const struct key node_keys[] = {
	{ "id", parse_pe_id, NODE(id), REQUIRED, 1, UINT32_MAX },
	{ "address", parse_address, NODE(address) },
	{ "system-mac", parse_mac, NODE(system_mac), REQUIRED },
	{ "key-file", parse_later },
	{ "name", parse_name, NODE(name) },
	{ "priority", parse_number, NODE(priority), 32768, 0, UINT16_MAX },
	{ "uplinks", parse_uplinks },
	{ "restore-delay", parse_time, NODE(restore_delay), 0, 0, MCLAG_MAX_TIME },
	{ "backup-vrf", parse_device, NODE(backup_vrf) },
	{ "heartbeat", parse_time, NODE(heartbeat), 25, 10, MCLAG_MAX_HEARTBEAT },
	{ "backup-port", parse_number, NODE(backup_port), 6460, 1, UINT16_MAX },
	{ "boot-timeout", parse_time, NODE(boot_timeout), 10000, 0, MCLAG_MAX_TIME },
	{ "hop-limit", parse_number, NODE(hop_limit), MCLAG_DEFAULT_HOP_LIMIT, 1, MCLAG_MAX_HOPS },
	{ "liveness-interval", parse_time, NODE(liveness_interval), 1000, 10, MCLAG_MAX_TIME },
	{ "liveness-misses", parse_number, NODE(liveness_misses), 3, 1, UINT8_MAX },
	{ "revert-hold", parse_time, NODE(revert_hold), 3000, 0, MCLAG_MAX_TIME },
	{ "relay-damp-penalty", parse_time, NODE(relay_damp_penalty), 2000, 0, MCLAG_MAX_TIME },
	{ "relay-damp-max", parse_time, NODE(relay_damp_max), 10000, 0, MCLAG_MAX_TIME },
	{ "rate-limit", parse_number, NODE(rate_limit), 20000, 100, 1000000 },
	{ "tlv-connect", parse_tlv_type, NODE(tlv_connect), 0x3DF0, TLV_MIN, TLV_MAX },
	{ "tlv-disconnect", parse_tlv_type, NODE(tlv_disconnect), 0x3DF1, TLV_MIN, TLV_MAX },
	{ "tlv-relay", parse_tlv_type, NODE(tlv_type[MSG_RELAY]), 0x3DF2, TLV_MIN, TLV_MAX },
	{ "tlv-notice", parse_tlv_type, NODE(tlv_type[MSG_NOTICE]), 0x3DF3, TLV_MIN, TLV_MAX },
	{ "tlv-state", parse_tlv_type, NODE(tlv_type[MSG_STATE]), 0x3DF4, TLV_MIN, TLV_MAX },
	{ "tlv-mac", parse_tlv_type, NODE(tlv_type[MSG_MAC]), 0x3DF5, TLV_MIN, TLV_MAX },
	{}
};

static const struct key peer_keys[] = {
	{ "id", parse_pe_id, PEER(id), REQUIRED, 1, UINT32_MAX },
	{ "address", parse_address, PEER(address) },
	{ "icl", parse_icls },
	{ "backup-address", parse_address, PEER(backup_address) },
	{ "encap", parse_encap, PEER(encap) },
	{}
};

static const struct key group_keys[] = {
	{ "bond", parse_device, GROUP(bond), REQUIRED },
	{ "path", parse_later },
	{ "min-links", parse_number, GROUP(min_links), MCLAG_DEFAULT_MIN_LINKS, 1,
	  MCLAG_MAX_MEMBERS },
	{ "hold-time", parse_time, GROUP(hold_time), MCLAG_DEFAULT_HOLD_TIME, 0, MCLAG_MAX_TIME },
	{ "damp-penalty", parse_time, GROUP(damp_penalty), MCLAG_DEFAULT_DAMP_PENALTY, 0,
	  MCLAG_MAX_TIME },
	{ "damp-flaps", parse_number, GROUP(damp_flaps), MCLAG_DEFAULT_DAMP_FLAPS, 0,
	  MCLAG_MAX_DAMP_FLAPS },
	{ "damp-max", parse_time, GROUP(damp_max), MCLAG_DEFAULT_DAMP_MAX, 0, MCLAG_MAX_TIME },
	{ "standby", parse_bool, GROUP(standby) },
	{ "lacp-fallback", parse_bool, GROUP(lacp_fallback) },
	{}
};

static bool node_open(struct loader *l, const char *label)
{
	l->object = l->config;
	l->key_file.line = l->line;
	l->config->restore_delay = RESTORE_IF_ROUTING;
	return *label ? fail(l, "[node] takes no name") : use_once(l, "[node]");
}

static bool peer_open(struct loader *l, const char *label)
{
	struct peer_config *peer = &l->config->peers[l->config->n_peers];
	char folded[NAME_SIZE];

	if (!*label)
		return fail(l, "a peer needs a name, as in [peer pe2]");
	if (l->config->n_peers == MAX_PES - 1)
		return fail(l, "a domain holds at most %d PEs", MAX_PES);
	if (!parse_name(l, nullptr, label, peer->name))
		return false;
	l->peer_lines[l->config->n_peers++] = l->line;
	l->object = peer;
	for (size_t i = 0; i < NAME_SIZE; i++)
		folded[i] = (char)tolower(peer->name[i]);
	return use_once(l, "[peer %s]", folded);
}

static bool peer_check(struct loader *l)
{
	const struct peer_config *peer = l->object;
	int icls = 0;

	if (!*peer->icl && peer->address.s_addr)
		return fail(l, "[peer %s] has an address, so it needs an icl", peer->name);
	if (!*peer->icl && !peer->backup_address.s_addr)
		return fail(l, "[peer %s] needs an icl or a backup-address", peer->name);
	for (u32 i = 0; i < l->config->n_peers; i++)
		icls += !!*l->config->peers[i].icl;
	return icls <= MAX_ICLS || fail(l, "at most %d peers can have an icl", MAX_ICLS);
}

static bool group_open(struct loader *l, const char *label)
{
	static const struct key id = { .min = 1, .max = UINT16_MAX };
	struct group_config *group = &l->config->groups[l->config->n_groups];

	if (l->config->n_groups == MCLAG_MAX_GROUPS)
		return fail(l, "at most %d groups are supported", MCLAG_MAX_GROUPS);
	l->paths[l->config->n_groups++].line = l->line;
	l->object = group;
	l->key = "group id";
	if (!parse_number(l, &id, label, &group->id))
		return false;
	l->key = nullptr;
	return use_once(l, "[group %u]", group->id);
}

static const struct section sections[] = {
	{ "node", node_keys, node_open },
	{ "peer", peer_keys, peer_open },
	{ "group", group_keys, group_open },
};

bool section_open(struct loader *l, const char *word, const char *label)
{
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (!strcasecmp(word, sections[i].word)) {
			l->section = &sections[i];
			l->section_line = l->line;
			l->given = 0;
			return l->section->open(l, label);
		}
	}
	return fail(l, "unknown section [%s]; expected [node], [peer NAME] or [group ID]", word);
}

static bool key_set(struct loader *l, const struct key *key, const char *text)
{
	bool ok;

	l->key = key->name;
	ok = *text ? key->parse(l, key, text, (u8 *)l->object + key->offset) : fail(l, "no value");
	l->key = nullptr;
	return ok;
}

bool section_set(struct loader *l, const char *name, const char *text)
{
	if (!l->section)
		return fail(l, "a key comes before the first section");
	for (int i = 0; l->section->keys[i].name; i++) {
		const struct key *key = &l->section->keys[i];

		if (strcasecmp(name, key->name) != 0)
			continue;
		if (l->given & BIT(i))
			return fail(l, "%s is given twice", key->name);
		l->given |= BIT(i);
		return key_set(l, key, text);
	}
	return fail(l, "unknown key '%s' in [%s]", name, l->section->word);
}

/* Fills in the defaults. What is wrong here is reported at the section's heading. */
bool section_close(struct loader *l)
{
	unsigned int line = l->line;
	char preset[16];

	if (!l->section)
		return true;
	l->line = l->section_line;
	for (int i = 0; l->section->keys[i].name; i++) {
		const struct key *key = &l->section->keys[i];

		if (l->given & BIT(i) || !key->preset)
			continue;
		if (key->preset == REQUIRED)
			return fail(l, "this [%s] section lacks %s", l->section->word, key->name);
		/* As text, so that a default can clash with a value like any other. */
		snprintf(preset, sizeof(preset), "%u", key->preset);
		if (!key_set(l, key, preset))
			return false;
	}
	if (l->section->keys == peer_keys && !peer_check(l))
		return false;
	l->line = line;
	return true;
}
