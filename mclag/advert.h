/* SPDX-License-Identifier: GPL-2.0 */
/* An advert on the wire: a header, then runs of groups. One that would be too long
 * goes in parts, each whole in itself and for a range of group IDs. Like wire.h, this
 * also builds in userspace for fuzzing.
 */
#ifndef MCLAG_ADVERT_H
#define MCLAG_ADVERT_H

#include "topology.h"

#define MCLAG_ADVERT_RUNS	160

#define MCLAG_LINK_ALIVE	BIT(0)
#define MCLAG_LINK_BLOCKED	BIT(1)

struct mclag_advert_link {
	__be32 id;
	__be32 nonce;
	u8 flags;
} __packed;

/* Groups with consecutive IDs and the same leg. A group in no run has none. */
struct mclag_advert_run {
	__be16 first;
	__be16 last;
	u8 leg;
} __packed;

struct mclag_advert {
	__be32 nonce;
	__be32 serial;
	__be32 id;
	__be32 priority;
	__be32 partition;
	__be32 links_version;
	__be32 tree_digest;
	__be16 legs;
	__be16 working;
	__be16 interval;
	__be16 flags;
	struct mclag_advert_link links[MCLAG_MAX_PATHS];
	__be32 heard[MCLAG_MAX_PES];
	__be16 by_backup;
	__be16 first_group;
	__be16 last_group;
	u8 instance;
	u8 n_runs;
	struct mclag_advert_run runs[MCLAG_ADVERT_RUNS];
} __packed;

static inline size_t mclag_advert_len(const struct mclag_advert *advert)
{
	return offsetof(struct mclag_advert, runs) + advert->n_runs * sizeof(*advert->runs);
}

/* With no runs yet, for every group from @first_group on. */
static inline void mclag_advert_encode(struct mclag_advert *advert, const struct mclag_pe *pe,
				       u32 serial, u16 first_group)
{
	unsigned int i;

	advert->nonce = htonl(pe->nonce);
	advert->serial = htonl(serial);
	advert->id = htonl(pe->id);
	advert->priority = htonl(pe->priority);
	advert->partition = htonl(pe->partition);
	advert->links_version = htonl(pe->links_version);
	advert->tree_digest = htonl(pe->tree_digest);
	advert->legs = htons(pe->legs);
	advert->working = htons(pe->working);
	advert->interval = htons(pe->interval);
	advert->flags = htons(pe->flags);
	for (i = 0; i < MCLAG_MAX_PATHS; i++) {
		advert->links[i].id = htonl(pe->links[i].id);
		advert->links[i].nonce = htonl(pe->links[i].nonce);
		advert->links[i].flags = (pe->links[i].alive ? MCLAG_LINK_ALIVE : 0) |
					 (pe->links[i].blocked ? MCLAG_LINK_BLOCKED : 0);
	}
	for (i = 0; i < MCLAG_MAX_PES; i++)
		advert->heard[i] = htonl(pe->heard[i]);
	advert->by_backup = htons(pe->by_backup);
	advert->first_group = htons(first_group);
	advert->last_group = htons(U16_MAX);
	advert->n_runs = 0;
}

/* Add groups in ascending order. False if it is full, and now ends before @group. */
static inline bool mclag_advert_add(struct mclag_advert *advert, u16 group, u8 leg)
{
	struct mclag_advert_run *next = advert->runs + advert->n_runs;

	if (advert->n_runs && next[-1].leg == leg && ntohs(next[-1].last) + 1 == group) {
		next[-1].last = htons(group);
		return true;
	}
	if (advert->n_runs == MCLAG_ADVERT_RUNS) {
		advert->last_group = htons(group - 1);
		return false;
	}
	*next = (struct mclag_advert_run){ htons(group), htons(group), leg };
	advert->n_runs++;
	return true;
}

/* @len octets of @advert have been received. False if it is malformed. */
static inline bool mclag_advert_decode(struct mclag_pe *pe, const struct mclag_advert *advert,
				       size_t len)
{
	unsigned int i;

	if (len < offsetof(struct mclag_advert, runs) || advert->n_runs > MCLAG_ADVERT_RUNS ||
	    len < mclag_advert_len(advert) || !advert->nonce || !advert->id ||
	    ntohs(advert->interval) > MCLAG_MAX_HEARTBEAT)
		return false;

	pe->nonce = ntohl(advert->nonce);
	pe->id = ntohl(advert->id);
	pe->priority = ntohl(advert->priority);
	pe->partition = ntohl(advert->partition);
	pe->links_version = ntohl(advert->links_version);
	pe->tree_digest = ntohl(advert->tree_digest);
	pe->legs = ntohs(advert->legs);
	pe->working = ntohs(advert->working);
	pe->interval = ntohs(advert->interval);
	pe->flags = ntohs(advert->flags);
	for (i = 0; i < MCLAG_MAX_PATHS; i++) {
		pe->links[i].id = ntohl(advert->links[i].id);
		pe->links[i].nonce = ntohl(advert->links[i].nonce);
		pe->links[i].alive = !!(advert->links[i].flags & MCLAG_LINK_ALIVE);
		pe->links[i].blocked = !!(advert->links[i].flags & MCLAG_LINK_BLOCKED);
	}
	for (i = 0; i < MCLAG_MAX_PES; i++)
		pe->heard[i] = ntohl(advert->heard[i]);
	pe->by_backup = ntohs(advert->by_backup);
	return true;
}

/* Ask in ascending order, with @cursor at 0 to begin with. */
static inline u8 mclag_advert_leg(const struct mclag_advert *advert, unsigned int *cursor,
				  u16 group)
{
	while (*cursor < advert->n_runs && ntohs(advert->runs[*cursor].last) < group)
		++*cursor;
	if (*cursor == advert->n_runs || ntohs(advert->runs[*cursor].first) > group)
		return 0;
	return advert->runs[*cursor].leg;
}

#endif
