// SPDX-License-Identifier: GPL-2.0
/* The bridge's side: what it hears becomes this PE's claim, and the newest
 * claim becomes its entry.
 */
#include "mac/table.h"

constexpr int WRITES_PER_RUN = 128;

static bool is_ours(enum fdb_kind kind)
{
	return kind == FDB_IDLE || kind == FDB_HEARD;
}

static void claim_here(struct macs *m, struct mac *mac, const struct fdb_entry *entry)
{
	struct claim claim = { .group = entry->group, .origin = m->own_id };
	const struct claim *old = &mac->claims[MAC_LOCAL];
	int newest = mac_newest(mac, -1);
	u64 stamp = MAX(entry->heard, 2);

	if (old->stamp && mac->heard_on == entry->port && old->group == entry->group)
		return;
	if (newest >= 0 && !entry->dumped)
		stamp = MAX(stamp, (u64)mac->claims[newest].stamp + 1);
	claim.stamp = MIN(stamp, STAMP_MAX);
	mac->heard_on = entry->port;
	mac_set_claim(m, mac, MAC_LOCAL, claim);
}

/* An entry that the last mclagd wrote stands until the peers have sent their tables. */
static void adopt(struct macs *m, struct mac *mac, const struct fdb_entry *entry)
{
	struct claim claim = { .stamp = 1, .stale = true, .group = entry->group };

	for (int icl = 0; icl < MAX_ICLS; icl++)
		if ((entry->group || icl == entry->icl) && m->ops->port(m->ctx, 0, icl))
			mac_set_claim(m, mac, icl, claim);
}

static bool is_heard(const struct fdb_entry *entry)
{
	if (entry->icl != MAC_LOCAL)
		return false;

	/* We write only to bonds and ICLs, so the bridge moved one found elsewhere. */
	if (entry->kind == FDB_IDLE)
		return !entry->group && !entry->dumped;
	return entry->kind != FDB_ABSENT && entry->kind != FDB_PRIVATE;
}

void macs_fdb(struct macs *m, const struct fdb_entry *entry)
{
	struct mac *mac = entry->kind == FDB_PRIVATE ? mac_find(m, entry->key, true) :
			  mac_admit(m, entry->key, entry->kind != FDB_ABSENT);

	if (!mac)
		return;
	m->n_private += (entry->kind == FDB_PRIVATE) - (mac->kind == FDB_PRIVATE);
	mac->kind = entry->kind;
	mac->port = entry->port;
	mac->undumped = false;
	if (!m->dumped && is_ours(entry->kind))
		adopt(m, mac, entry);

	/* An idle entry on another port is our own write, from before the address moved here. */
	if (is_heard(entry))
		claim_here(m, mac, entry);
	else if (entry->kind != FDB_IDLE || entry->port == mac->heard_on)
		mac_set_claim(m, mac, MAC_LOCAL, (struct claim){});
	mac_enqueue(m, mac, MAC_LOCAL);
}

void macs_dump_begin(struct macs *m)
{
	for_each_mac(mac, m)
		mac->undumped = true;
}

void macs_dump_end(struct macs *m, bool whole)
{
	m->dumped = true;
	for_each_mac(mac, m)
		if (whole && mac->undumped)
			macs_fdb(m, &(struct fdb_entry){ .key = mac->key });
}

void macs_retry(struct macs *m)
{
	for_each_mac(mac, m)
		mac_enqueue(m, mac, MAC_LOCAL);
}

/* Drops our claim, and stale ones, to other places. They would win once the newest aged out. */
static void drop_beaten(struct macs *m, struct mac *mac, int newest)
{
	u16 group = mac->claims[newest].group;

	for (int icl = 0; icl <= MAC_LOCAL; icl++) {
		const struct claim *claim = &mac->claims[icl];

		if (icl != newest && claim->stamp && (!group || claim->group != group) &&
		    (icl == MAC_LOCAL || claim->stale))
			mac_set_claim(m, mac, icl, (struct claim){});
	}
}

/* What the bridge should have. Returns its port. */
static int wanted(struct macs *m, const struct mac *mac, enum fdb_kind *kind)
{
	const struct claim *local = &mac->claims[MAC_LOCAL];
	int remote = mac_newest(mac, MAC_LOCAL), port = 0;

	/* While a peer hears it too, it must not age out when we stop. */
	if (local->stamp) {
		bool shared = local->group && (mac->kind == FDB_HEARD ||
					       (remote >= 0 &&
						mac->claims[remote].group == local->group));

		*kind = shared && mac->port == mac->heard_on ? FDB_HEARD : FDB_LEARNED;
		return mac->heard_on;
	}

	if (remote >= 0)
		port = m->ops->port(m->ctx, mac->claims[remote].group, remote);
	*kind = port ? FDB_IDLE : is_ours(mac->kind) ? FDB_ABSENT : mac->kind;
	return port ?: mac->port;
}

static bool write_entry(struct macs *m, struct mac *mac)
{
	int newest = mac_newest(mac, -1), port;
	enum fdb_kind kind;

	if (mac->kind == FDB_PINNED || mac->kind == FDB_PRIVATE)
		return false;
	if (newest >= 0)
		drop_beaten(m, mac, newest);

	/* A change of claim has queued it again. */
	if (mac->queued & 1 << MAC_LOCAL)
		return false;
	port = wanted(m, mac, &kind);
	if (kind == mac->kind && port == mac->port)
		return false;
	m->ops->write(m->ctx, mac->key, port, kind);
	return true;
}

/* True if there is more to do. */
bool macs_write(struct macs *m)
{
	for (int writes = 0, looks = 0; writes < WRITES_PER_RUN && looks < 16 * WRITES_PER_RUN;
	     looks++) {
		struct mac *mac = mac_dequeue(m, MAC_LOCAL);

		if (!mac)
			return false;
		m->written++;
		writes += write_entry(m, mac);
		mac_release(m, mac);
	}
	return true;
}
