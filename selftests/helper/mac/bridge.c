// SPDX-License-Identifier: GPL-2.0
/* The bridge's side: what it hears becomes this PE's claim, and the newest
 * claim becomes its entry.
 */
#include "mac/table.h"

constexpr int WRITES_PER_RUN = 128;
constexpr u64 WRITE_LAG_MS = 1000;

static bool is_ours(enum fdb_kind kind)
{
	return kind == FDB_IDLE || kind == FDB_HEARD || kind == FDB_FIXED;
}

static bool is_local(enum fdb_kind kind)
{
	return kind == FDB_OWN || kind == FDB_GATEWAY || kind == FDB_PRIVATE;
}

static void withdraw(struct macs *m, struct mac *mac, int icl)
{
	mac_set_claim(m, mac, icl, (struct claim){});
}

/* A static entry that a frame has moved here is still static. */
static void inherit_static(struct macs *m, struct mac *mac)
{
	struct claim claim = mac->claims[MAC_LOCAL];
	int remote = mac_newest(mac, MAC_LOCAL);

	if (remote < 0 || mac->claims[remote].kind != CLAIM_STATIC || mac->claims[remote].stale ||
	    claim.kind != CLAIM_DYNAMIC || mac->kind == FDB_EXTERNAL ||
	    mac_newest(mac, -1) != MAC_LOCAL)
		return;
	claim.kind = CLAIM_STATIC;
	mac_set_claim(m, mac, MAC_LOCAL, claim);
}

static enum claim_kind claim_kind_of(const struct mac *mac)
{
	if (mac->kind == FDB_STICKY || is_local(mac->kind))
		return CLAIM_STICKY;
	if (mac->kind == FDB_STATIC)
		return CLAIM_STATIC;

	/* An entry of ours says nothing of that: it may have overtaken the operator's. */
	return is_ours(mac->kind) ? mac->claims[MAC_LOCAL].kind : CLAIM_DYNAMIC;
}

static void claim_here(struct macs *m, struct mac *mac, const struct fdb_entry *entry)
{
	struct claim claim = {
		.kind = claim_kind_of(mac), .group = entry->group, .fabric = entry->fabric,
		.origin = m->own_id,
	};
	const struct claim *old = &mac->claims[MAC_LOCAL];
	u64 stamp;

	if (old->stamp && mac->heard_on == entry->port && old->group == claim.group &&
	    old->kind == claim.kind)
		return;
	stamp = macs_stamp(m, entry->age);
	for (int icl = 0; icl <= MAC_LOCAL && !entry->late; icl++)
		stamp = MAX(stamp, (u64)mac->claims[icl].stamp + 1);
	claim.stamp = MIN(stamp, STAMP_MAX);
	mac->heard_on = entry->port;
	mac_set_claim(m, mac, MAC_LOCAL, claim);
	inherit_static(m, mac);
}

/* A local entry is worth a claim only if the stack takes what the bridge passes up. */
static void claim_if_answering(struct macs *m, struct mac *mac, const struct fdb_entry *entry)
{
	if (mac->kind == FDB_OWN || mac->gateway)
		claim_here(m, mac, entry);
	else if (mac->claims[MAC_LOCAL].stamp)
		withdraw(m, mac, MAC_LOCAL);
}

/* An entry that the last mclagd wrote stands until the peers have sent their tables. */
static void adopt(struct macs *m, struct mac *mac, const struct fdb_entry *entry)
{
	struct claim claim = {
		.stamp = 1, .stale = true, .group = entry->group,
		.kind = entry->kind == FDB_FIXED ? CLAIM_STICKY : CLAIM_DYNAMIC,
	};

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
		return !entry->group && !entry->late;
	return entry->kind != FDB_ABSENT && entry->kind != FDB_FIXED && entry->kind != FDB_REMOTE;
}

/* For an entry that is not heard. If it is a write of ours from before the claim was
 * made, the claim stands and the entry is put right.
 */
static bool ends_claim(const struct mac *mac)
{
	if (mac->kind == FDB_IDLE)
		return mac->port == mac->heard_on && mac->claims[MAC_LOCAL].kind == CLAIM_DYNAMIC;
	return mac->kind != FDB_FIXED;
}

void macs_fdb(struct macs *m, const struct fdb_entry *entry)
{
	struct mac *mac = entry->kind == FDB_PRIVATE ? mac_find(m, entry->key, true) :
			  mac_admit(m, entry->key, entry->kind != FDB_ABSENT);

	if (!mac)
		return;
	m->n_private += (entry->kind == FDB_PRIVATE) - (mac->kind == FDB_PRIVATE);

	/* That claim was for the stack, and is not to be handed on to a port. */
	if (is_local(mac->kind) && !is_local(entry->kind))
		withdraw(m, mac, MAC_LOCAL);
	mac->kind = entry->kind;
	mac->port = entry->port;
	mac->on_icl = entry->port && entry->icl != MAC_LOCAL;
	mac->undumped = false;
	if (!m->dumped && is_ours(entry->kind))
		adopt(m, mac, entry);

	if (is_local(entry->kind))
		claim_if_answering(m, mac, entry);
	else if (is_heard(entry))
		claim_here(m, mac, entry);
	else if (ends_claim(mac))
		withdraw(m, mac, MAC_LOCAL);
	mac_enqueue(m, mac, MAC_LOCAL);
}

/* Our own write makes an entry look fresh, and comes soon after the claim that it is for. */
enum fdb_kind macs_kind_by_age(struct macs *m, const struct fdb_entry *entry, u64 ageing)
{
	const struct mac *mac = mac_find(m, entry->key, false);
	int remote = mac ? mac_newest(mac, MAC_LOCAL) : -1;

	if (entry->age >= ageing)
		return FDB_IDLE;
	if (mac && mac->claims[MAC_LOCAL].stamp && mac->heard_on == entry->port)
		return FDB_HEARD;
	if (entry->late &&
	    (remote < 0 || macs_stamp(m, entry->age) > mac->claims[remote].stamp + WRITE_LAG_MS))
		return FDB_HEARD;
	return FDB_IDLE;
}

static void mark_gateways(struct macs *m, bool gateway)
{
	for (size_t i = 0; i < m->n_gateways; i++) {
		struct mac *mac = mac_find(m, m->gateways[i], true);

		mac->gateway = gateway;
		mac_enqueue(m, mac, MAC_LOCAL);
	}
}

void macs_set_gateways(struct macs *m, u64 *keys, size_t count)
{
	mark_gateways(m, false);
	free(m->gateways);
	m->gateways = keys;
	m->n_gateways = count;
	mark_gateways(m, true);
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

/* As a bridge does when a port dies. A peer that can be heard withdraws its own claim. */
static void drop_dead(struct macs *m, struct mac *mac)
{
	for (int icl = 0; icl <= MAC_LOCAL; icl++) {
		const struct claim *claim = &mac->claims[icl];

		if (claim->stamp && claim->group && claim->kind == CLAIM_DYNAMIC &&
		    (icl == MAC_LOCAL || claim->stale) && m->ops->is_dead(m->ctx, claim->group))
			withdraw(m, mac, icl);
	}
}

/* The bridge does not report an address that it hears again on the same port. So before
 * our claim yields to one that was long on its way, ask whether the host has come back.
 */
static void renew_if_heard_since(struct macs *m, struct mac *mac)
{
	struct claim claim = mac->claims[MAC_LOCAL];
	const struct claim *rival;
	u64 heard;

	if (!claim.stamp || claim.kind == CLAIM_STICKY)
		return;
	rival = &mac->claims[mac_newest(mac, -1)];
	if (rival == &mac->claims[MAC_LOCAL] || rival->kind == CLAIM_STICKY ||
	    claims_share_group(rival, &claim) || macs_clock(m) <= rival->stamp + CLOCK_SLACK_MS)
		return;
	heard = macs_stamp(m, m->ops->age(m->ctx, mac->key));
	if (heard <= rival->stamp + CLOCK_SLACK_MS)
		return;
	claim.stamp = heard;
	mac_set_claim(m, mac, MAC_LOCAL, claim);
}

/* Drops our claim, and stale ones, that say something else. They would win once the
 * newest had gone.
 */
static void drop_beaten(struct macs *m, struct mac *mac)
{
	int newest = mac_newest(mac, -1);

	for (int icl = 0; icl <= MAC_LOCAL && newest >= 0; icl++) {
		const struct claim *claim = &mac->claims[icl], *winner = &mac->claims[newest];

		if (icl != newest && claim->stamp && (icl == MAC_LOCAL || claim->stale) &&
		    !(claims_share_group(claim, winner) && claim->kind == winner->kind))
			withdraw(m, mac, icl);
	}
}

/* For an address that this PE has a claim to. */
static enum fdb_kind kind_for_local(const struct mac *mac)
{
	const struct claim *local = &mac->claims[MAC_LOCAL];
	int remote = mac_newest(mac, MAC_LOCAL);

	if (local->kind != CLAIM_DYNAMIC)
		return local->kind == CLAIM_STICKY ? FDB_STICKY : FDB_STATIC;

	/* While a peer hears it too, it must not age out when we stop. */
	if (remote >= 0 && local->group && claims_share_group(local, &mac->claims[remote]) &&
	    mac->port == mac->heard_on)
		return FDB_HEARD;
	return FDB_LEARNED;
}

static enum fdb_kind kind_for_remote(const struct mac *mac, const struct claim *claim, int port)
{
	if (claim->kind == CLAIM_STICKY)
		return FDB_FIXED;

	/* Hearing a static address where it is makes no claim. Made idle, it would be
	 * reported again at the next frame.
	 */
	if (claim->kind == CLAIM_STATIC && mac->kind == FDB_HEARD && mac->port == port)
		return FDB_HEARD;
	return FDB_IDLE;
}

/* What the bridge should have. Returns its port. */
static int wanted(struct macs *m, const struct mac *mac, enum fdb_kind *kind)
{
	int remote = mac_newest(mac, MAC_LOCAL), port = 0;

	if (mac->claims[MAC_LOCAL].stamp) {
		*kind = kind_for_local(mac);
		return mac->heard_on;
	}
	if (remote >= 0)
		port = m->ops->port(m->ctx, mac->claims[remote].group, remote);
	*kind = port ? kind_for_remote(mac, &mac->claims[remote], port) : FDB_ABSENT;
	return port ?: mac->port;
}

static bool is_untouchable(const struct mac *mac)
{
	if (mac->kind == FDB_STATIC || mac->kind == FDB_STICKY)
		return mac->on_icl;
	return mac->kind == FDB_EXTERNAL || mac->kind == FDB_REMOTE || mac->kind == FDB_OWN ||
	       mac->kind == FDB_PRIVATE;
}

static bool write_entry(struct macs *m, struct mac *mac)
{
	enum fdb_kind kind;
	int port;

	if (is_local(mac->kind))
		claim_if_answering(m, mac, &(struct fdb_entry){ .port = mac->port });
	if (is_untouchable(mac) || (mac->gateway && mac->kind == FDB_GATEWAY))
		return false;
	if (mac->gateway) {
		m->ops->write(m->ctx, mac->key, 0, FDB_GATEWAY);
		return true;
	}
	drop_dead(m, mac);
	renew_if_heard_since(m, mac);
	inherit_static(m, mac);
	drop_beaten(m, mac);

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
