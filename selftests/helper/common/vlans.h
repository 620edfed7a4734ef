/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_VLANS_H
#define MCLAG_VLANS_H

#include "common/wire.h"

constexpr int VLAN_WORDS = 4096 / 32;
constexpr int VLANS_WIRE_MAX = 1 + 5 * VLAN_WORDS;

/* A set of VLANs, as the module reports one. The words from @len on are zero. */
struct vlans {
	u32 len;
	u32 words[VLAN_WORDS];
};

bool vlans_has(const struct vlans *set, u32 vid);
bool vlans_equal(const struct vlans *a, const struct vlans *b);

/* A count, then the index and the value of each word that is not zero. */
void vlans_put(struct writer *w, const struct vlans *set);
void vlans_get(struct reader *r, struct vlans *set);

/* As "1,10-20", or "none". If that does not fit, it begins where @other first differs. */
const char *vlans_text(char *text, size_t size, const struct vlans *set, const struct vlans *other);

#endif
