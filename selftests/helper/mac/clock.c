// SPDX-License-Identifier: GPL-2.0
/* The domain's clock, which stamps are on. Every message carries the sender's,
 * and a PE that is behind catches up, so all come to keep the fastest one's time.
 */
#include "mac/table.h"

/* Before this the clock has room for the oldest entry that a bridge can report. */
constexpr u64 CLOCK_START = 1ULL << 36;

u64 macs_clock(const struct macs *m)
{
	return MIN(CLOCK_START + m->ops->now(m->ctx) + m->clock_offset, STAMP_MAX);
}

/* For something that happened @age ago. Stamp 1 is kept for adopted entries. */
u64 macs_stamp(const struct macs *m, u64 age)
{
	u64 clock = macs_clock(m);

	return clock - MIN(age, clock - 2);
}

/* Our own claims jump with the clock. Until a peer has them again it takes them for
 * older than they are, which is safe: only a claim's owner gives it up.
 */
void macs_follow_clock(struct macs *m, u64 theirs)
{
	u64 jump = theirs - MIN(macs_clock(m), theirs);

	m->clock_offset += jump;
	if (jump <= CLOCK_SLACK_MS)
		return;
	for (int icl = 0; icl < MAX_ICLS; icl++)
		m->peers[icl].tell_clock = true;
	for_each_mac(mac, m) {
		struct claim claim = mac->claims[MAC_LOCAL];

		if (!claim.stamp)
			continue;
		claim.stamp = MIN(claim.stamp + jump, STAMP_MAX);
		mac_set_claim(m, mac, MAC_LOCAL, claim);
	}
}
