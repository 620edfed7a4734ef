// SPDX-License-Identifier: GPL-2.0
#include "common/vlans.h"

bool vlans_equal(const struct vlans *a, const struct vlans *b)
{
	return !memcmp(a->words, b->words, MAX(a->len, b->len) * sizeof(u32));
}

void vlans_put(struct writer *w, const struct vlans *set)
{
	u8 count = 0;

	for (u32 i = 0; i < set->len; i++)
		count += set->words[i] != 0;
	put_u8(w, count);
	for (u32 i = 0; i < set->len; i++) {
		if (!set->words[i])
			continue;
		put_u8(w, i);
		put_u32(w, set->words[i]);
	}
}

/* @set is empty to begin with. */
void vlans_get(struct reader *r, struct vlans *set)
{
	for (u8 count = get_u8(r); count; count--) {
		u8 index = get_u8(r);

		r->bad |= index >= VLAN_WORDS || index < set->len;
		if (r->bad)
			return;
		set->words[index] = get_u32(r);
		set->len = index + 1;
	}
}

bool vlans_has(const struct vlans *set, u32 vid)
{
	return vid / 32 < set->len && set->words[vid / 32] >> vid % 32 & 1;
}

/* Appends the VLANs from @vid on. False if they did not all fit. */
static bool append(char *text, size_t size, const struct vlans *set, u32 vid)
{
	for (; vid < 32 * set->len; vid++) {
		size_t len = strlen(text);
		u32 first = vid;

		if (!vlans_has(set, vid))
			continue;
		if (size - len < sizeof(",4093-4094,...")) {
			snprintf(text + len, size - len, ",...");
			return false;
		}
		while (vlans_has(set, vid + 1))
			vid++;
		len += snprintf(text + len, size - len, "%s%u", len ? "," : "", first);
		if (vid > first)
			snprintf(text + len, size - len, "-%u", vid);
	}
	return true;
}

const char *vlans_text(char *text, size_t size, const struct vlans *set, const struct vlans *other)
{
	u32 vid = 0;

	*text = '\0';
	if (append(text, size, set, 0) || vlans_equal(set, other))
		return *text ? text : "none";
	while (vlans_has(set, vid) == vlans_has(other, vid))
		vid++;
	snprintf(text, size, "...");
	append(text, size, set, vid);
	return text;
}
