/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_DOMAIN_MISMATCH_H
#define MCLAG_DOMAIN_MISMATCH_H

#include "domain/domain.h"

struct mismatch {
	const char *kind;		/* "vlans", "mtu", "encap", "duplicate-id", ... */
	u32 group;			/* 0 if it concerns the whole PE */
	u32 peer;			/* 0 if it concerns this PE alone */
	char local[TEXT_SIZE];
	char remote[TEXT_SIZE];
	bool differs;
	bool held;			/* members are held for it, here or there */
	bool loses;			/* or doubles frames, which no hold can prevent */
	bool blocks;			/* "mclagctl wait" */
};

enum mismatch_scope {
	MISMATCH_PES,			/* differences between whole PEs */
	MISMATCH_ALL,			/* and between their groups */
	MISMATCH_AND_AGREED,		/* and the settings that agree */
};

typedef void mismatch_fn(void *ctx, const struct mismatch *mismatch);

void mismatch_list(const struct domain *d, enum mismatch_scope scope, mismatch_fn *fn, void *ctx);

/* Why the group must give way to one of the PEs in @others, if it must. */
const char *mismatch_of_group(const struct domain *d, const struct group *g, u32 others);

/* Why all groups must give way to any PE that can take them, if they must. */
const char *mismatch_of_pe(const struct domain *d);

bool bond_has_partner(const struct bond_facts *bond);

#endif
