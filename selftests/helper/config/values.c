// SPDX-License-Identifier: GPL-2.0
/* One parser for each type of value. */
#include <arpa/inet.h>
#include <ctype.h>
#include <netinet/ether.h>
#include <stdlib.h>
#include <string.h>

#include "config/loader.h"

/* Decimal, or hexadecimal after 0x. Returns what follows, or NULL without a digit. */
static const char *scan_number(const char *text, u64 *value)
{
	char *end;

	if (!isdigit((u8)*text))
		return NULL;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return end + strspn(end, BLANKS);
}

bool parse_number(struct loader *l, const struct key *key, const char *text, void *field)
{
	u64 value;
	const char *rest = scan_number(text, &value);

	if (!rest || *rest || value < key->min || value > key->max)
		return fail(l, "'%s' is not a whole number from %u to %u", text, key->min,
			    key->max);
	*(u32 *)field = value;
	return true;
}

bool parse_time(struct loader *l, const struct key *key, const char *text, void *field)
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

bool parse_pe_id(struct loader *l, const struct key *key, const char *text, void *field)
{
	const u32 *id = field;

	return parse_number(l, key, text, field) && claim(l, "PE id %u", *id) &&
	       claim(l, "LACP node %u (the id modulo %u)", *id % LACP_NODES, LACP_NODES);
}

bool parse_tlv_type(struct loader *l, const struct key *key, const char *text, void *field)
{
	return parse_number(l, key, text, field) && claim(l, "TLV type 0x%04X", *(u32 *)field);
}

bool parse_bool(struct loader *l, const struct key *key, const char *text, void *field)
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

bool parse_encap(struct loader *l, const struct key *key, const char *text, void *field)
{
	bool plain = !strcasecmp(text, "none");

	if (!plain && strcasecmp(text, "mark") != 0)
		return fail(l, "'%s' is neither mark nor none", text);
	if (plain)
		l->plain_line = l->line;
	*(u32 *)field = plain ? MCLAG_ENCAP_NONE : MCLAG_ENCAP_MARK;
	return true;
}

bool parse_address(struct loader *l, const struct key *key, const char *text, void *field)
{
	const u8 *octets = field;

	if (strchr(text, ':') && !strchr(text, '.'))
		return fail(l, "'%s' looks like IPv6; only IPv4 is supported", text);
	if (inet_pton(AF_INET, text, field) != 1)
		return fail(l, "'%s' is not a bare IPv4 address, as in 192.0.2.1", text);
	if (!octets[0] || octets[0] >= 224)
		return fail(l, "%s is not a unicast address", text);
	return claim(l, "address %s", text);
}

bool parse_mac(struct loader *l, const struct key *key, const char *text, void *field)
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

/* Any of @banned, a blank or a control character would be a slip of the hand. */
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

bool parse_name(struct loader *l, const struct key *key, const char *text, void *field)
{
	return copy_word(l, text, field, NAME_SIZE, "\"'#;,[]");
}

bool parse_device(struct loader *l, const struct key *key, const char *text, void *field)
{
	return copy_word(l, text, field, IFNAMSIZ, "\"'#;,/:") && claim(l, "device %s", text);
}

static bool defer(struct loader *l, struct deferred *deferred, const char *text)
{
	deferred->line = l->line;
	deferred->text = must(strdup(text));
	return true;
}

bool parse_key_file(struct loader *l, const struct key *key, const char *text, void *field)
{
	return defer(l, &l->key_file, text);
}

bool parse_path(struct loader *l, const struct key *key, const char *text, void *field)
{
	return defer(l, &l->paths[l->config->n_groups - 1], text);
}
