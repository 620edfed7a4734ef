// SPDX-License-Identifier: GPL-2.0
/* Every section and key, with its default and its range. */
#include <ctype.h>
#include <string.h>

#include "config/loader.h"

#define NODE(field)	offsetof(struct config, field)
#define PEER(field)	offsetof(struct peer_config, field)
#define GROUP(field)	offsetof(struct group_config, field)

/* Above the types of RFC 7275 itself, and below the reserved last one. */
#define TLV_MIN		0x003B
#define TLV_MAX		0x3FFE

struct section {
	const char *word;
	const struct key *keys;
	size_t n_keys;
	bool (*open)(struct loader *l, const char *label);
	bool (*check)(struct loader *l);
};

static const struct key node_keys[] = {
	{ "id", parse_pe_id, NODE(id), NULL, 1, UINT32_MAX },
	{ "address", parse_address, NODE(address), NULL, 0, 0 },
	{ "system-mac", parse_mac, NODE(system_mac), NULL, 0, 0 },
	{ "key-file", parse_key_file, NODE(key), "/etc/mclag/key", 0, 0 },
	{ "name", parse_name, NODE(name), "", 0, 0 },
	{ "priority", parse_number, NODE(priority), "32768", 0, UINT16_MAX },
	{ "heartbeat", parse_time, NODE(heartbeat), "50", 10, 10000 },
	{ "backup-port", parse_number, NODE(backup_port), "6460", 1, UINT16_MAX },
	{ "boot-timeout", parse_time, NODE(boot_timeout), "10s", 0, MCLAG_MAX_TIME },
	{ "hop-limit", parse_number, NODE(hop_limit), "8", 1, MCLAG_MAX_HOPS },
	{ "liveness-interval", parse_time, NODE(liveness_interval), "1s", 10, MCLAG_MAX_TIME },
	{ "liveness-misses", parse_number, NODE(liveness_misses), "3", 1, UINT8_MAX },
	{ "revert-hold", parse_time, NODE(revert_hold), "3s", 0, MCLAG_MAX_TIME },
	{ "relay-damp-penalty", parse_time, NODE(relay_damp_penalty), "2s", 0, MCLAG_MAX_TIME },
	{ "relay-damp-max", parse_time, NODE(relay_damp_max), "10s", 0, MCLAG_MAX_TIME },
	{ "rate-limit", parse_number, NODE(rate_limit), "20000", 100, 1000000 },
	{ "tlv-connect", parse_tlv_type, NODE(tlv_connect), "0x3DF0", TLV_MIN, TLV_MAX },
	{ "tlv-disconnect", parse_tlv_type, NODE(tlv_disconnect), "0x3DF1", TLV_MIN, TLV_MAX },
	{ "tlv-relay", parse_tlv_type, NODE(tlv_type[MSG_RELAY]), "0x3DF2", TLV_MIN, TLV_MAX },
	{ "tlv-notice", parse_tlv_type, NODE(tlv_type[MSG_NOTICE]), "0x3DF3", TLV_MIN, TLV_MAX },
	{ "tlv-state", parse_tlv_type, NODE(tlv_type[MSG_STATE]), "0x3DF4", TLV_MIN, TLV_MAX },
	{ "tlv-mac", parse_tlv_type, NODE(tlv_type[MSG_MAC]), "0x3DF5", TLV_MIN, TLV_MAX },
};

static const struct key peer_keys[] = {
	{ "id", parse_pe_id, PEER(id), NULL, 1, UINT32_MAX },
	{ "address", parse_address, PEER(address), "", 0, 0 },
	{ "icl", parse_device, PEER(icl), "", 0, 0 },
	{ "backup-address", parse_address, PEER(backup_address), "", 0, 0 },
	{ "encap", parse_encap, PEER(encap), "mark", 0, 0 },
};

static const struct key group_keys[] = {
	{ "bond", parse_device, GROUP(bond), NULL, 0, 0 },
	{ "path", parse_path, GROUP(path), "", 0, 0 },
	{ "min-links", parse_number, GROUP(min_links), "1", 1, MCLAG_MAX_MEMBERS },
	{ "hold-time", parse_time, GROUP(hold_time), "1s", 0, MCLAG_MAX_TIME },
	{ "damp-penalty", parse_time, GROUP(damp_penalty), "5s", 0, MCLAG_MAX_TIME },
	{ "damp-flaps", parse_number, GROUP(damp_flaps), "3", 1, UINT8_MAX },
	{ "damp-max", parse_time, GROUP(damp_max), "10s", 0, MCLAG_MAX_TIME },
	{ "standby", parse_bool, GROUP(standby), "no", 0, 0 },
	{ "lacp-fallback", parse_bool, GROUP(lacp_fallback), "no", 0, 0 },
};

static bool node_open(struct loader *l, const char *label)
{
	l->object = l->config;
	return *label ? fail(l, "[node] takes no name") : claim(l, "[node]");
}

static bool peer_open(struct loader *l, const char *label)
{
	struct peer_config *peer = &l->config->peers[l->config->n_peers];
	char folded[NAME_SIZE];

	if (!*label)
		return fail(l, "a peer needs a name, as in [peer pe2]");
	if (l->config->n_peers == MAX_PES - 1)
		return fail(l, "a domain holds at most %d PEs", MAX_PES);
	if (!parse_name(l, NULL, label, peer->name))
		return false;
	l->config->n_peers++;
	l->object = peer;
	for (size_t i = 0; i < NAME_SIZE; i++)
		folded[i] = (char)tolower(peer->name[i]);
	return claim(l, "[peer %s]", folded);
}

static bool peer_check(struct loader *l)
{
	const struct peer_config *peer = l->object;
	int icls = 0;

	if (!*peer->icl != !peer->address.s_addr)
		return fail(l, "[peer %s] needs both icl and address, or neither", peer->name);
	if (!*peer->icl && !peer->backup_address.s_addr)
		return fail(l, "[peer %s] needs an icl and an address, or a backup-address",
			    peer->name);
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
	l->key = NULL;
	return claim(l, "[group %u]", group->id);
}

static const struct section sections[] = {
	{ "node", node_keys, ARRAY_SIZE(node_keys), node_open, NULL },
	{ "peer", peer_keys, ARRAY_SIZE(peer_keys), peer_open, peer_check },
	{ "group", group_keys, ARRAY_SIZE(group_keys), group_open, NULL },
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
	l->key = NULL;
	return ok;
}

bool section_set(struct loader *l, const char *name, const char *text)
{
	if (!l->section)
		return fail(l, "a key comes before the first section");
	for (size_t i = 0; i < l->section->n_keys; i++) {
		const struct key *key = &l->section->keys[i];

		if (strcasecmp(name, key->name) != 0)
			continue;
		if (l->given & 1U << i)
			return fail(l, "%s is given twice", key->name);
		l->given |= 1U << i;
		return key_set(l, key, text);
	}
	return fail(l, "unknown key '%s' in [%s]", name, l->section->word);
}

/* Fills in the defaults. What is wrong here is reported at the section's heading. */
bool section_close(struct loader *l)
{
	unsigned int line = l->line;

	if (!l->section)
		return true;
	l->line = l->section_line;
	for (size_t i = 0; i < l->section->n_keys; i++) {
		const struct key *key = &l->section->keys[i];

		if (l->given & 1U << i)
			continue;
		if (!key->preset)
			return fail(l, "this [%s] section lacks %s", l->section->word, key->name);
		if (*key->preset && !key_set(l, key, key->preset))
			return false;
	}
	if (l->section->check && !l->section->check(l))
		return false;
	l->line = line;
	return true;
}
