// SPDX-License-Identifier: GPL-2.0
/* Which differences in VLANs lose frames. One that carries nothing loses none, so a
 * VLAN can be added to one PE after the other.
 */
#include "domain/domain.h"

bool tagging_conflicts(const struct bond_facts *a, const struct bond_facts *b)
{
	for (u32 i = 0; i < MIN(a->vlans.len, b->vlans.len); i++)
		if ((a->untagged.words[i] ^ b->untagged.words[i]) & a->vlans.words[i] &
		    b->vlans.words[i])
			return true;

	/* The CE's untagged frames have no VLAN that we could watch for. */
	return a->pvid != b->pvid;
}

static u32 tagging_digest(const struct bond_facts *bond)
{
	u32 digest = bond->pvid;

	for (u32 i = 0; i < bond->untagged.len; i++)
		digest = digest * 0x9e3779b1 + bond->untagged.words[i];
	return digest;
}

/* Compares the bond with those of @others. True if the module should watch for use. */
bool vlans_compare(const struct domain *d, struct group *g, u32 others)
{
	const struct vlans *icls = &d->bridges[g->bridge].icl_vlans;
	bool watch = false, conflict = false;

	g->lacks_vlan = false;
	for_each_bit(slot, others) {
		const struct bond_facts *theirs = &record_of(g, slot)->bond;

		conflict |= theirs->present && tagging_conflicts(&g->status.bond, theirs);
		for (u32 i = 0; i < theirs->vlans.len; i++) {
			u32 lacking = theirs->vlans.words[i] &
				      ~(g->status.bond.vlans.words[i] & icls->words[i]);

			watch |= lacking != 0;
			g->lacks_vlan |= (lacking & g->status.refused.words[i]) != 0;
		}
	}
	if (!conflict)
		g->agreed_tagging = tagging_digest(&g->status.bond);
	g->retagged = g->agreed_tagging != tagging_digest(&g->status.bond);
	return watch;
}
