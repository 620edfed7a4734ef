/* SPDX-License-Identifier: GPL-2.0 */
/* What the module reads from and writes to frames. Nothing here touches a
 * device or an skb, so that it also builds in userspace for fuzzing.
 */
#ifndef MCLAG_WIRE_H
#define MCLAG_WIRE_H

/* A mark stands in the place of a frame's EtherType, behind its addresses and
 * its outer VLAN tag. Cards see an ordinary frame of a protocol that they do not know.
 */
#define MCLAG_MARK_PROTO	0x88b6
#define MCLAG_MARK_VERSION	2

/* The mark, and a tag of the frame's own that the bond's MTU did not count. */
#define MCLAG_MARK_ROOM		16

enum mclag_kind {
	MCLAG_KIND_GROUP,	/* for one group alone, or for a set */
	MCLAG_KIND_FLOOD,	/* for everyone but the groups */
	MCLAG_KIND_RETURNED,	/* could not be placed, or met a dead end for its group */
	MCLAG_KIND_GATEWAY,	/* for the PEs' own stacks */
	MCLAG_KIND_HEARTBEAT,	/* beacons from here on: module to module */
	MCLAG_KIND_DEAD_END,
	MCLAG_KIND_WAY_ON,
	MCLAG_KIND_ADVERT,	/* see advert.h */
};

/* With MCLAG_KIND_FLOOD. */
#define MCLAG_MARK_ISOLATED	0x01	/* it came in on an isolated port */
#define MCLAG_MARK_IN_FABRIC	0x02	/* a VXLAN port has had it, or brought it */

struct mclag_id_range {
	__be16 first;
	__be16 last;
};

/* A set is the groups from @group to @last_group, and those of @n_ranges further @ranges. */
struct mclag_mark {
	enum mclag_kind kind;
	u8 hops;
	u8 flags;
	u16 group;
	u16 tci;	/* the frame's priority, and its VLAN or 0 on a plain bridge */
	u16 last_group;	/* 0 unless it is for a set */
	u8 n_ranges;
	const struct mclag_id_range *ranges;
};

/* What follows MCLAG_MARK_PROTO. A set's further ranges come next. */
struct mclag_mark_header {
	u8 version;
	u8 kind;
	u8 hops;
	u8 flags;		/* or the number of a set's further ranges */
	__be16 group;
	__be16 last_group;
	__be16 tci;
	__be16 proto;		/* the frame's own */
};

/* Leaves @header->proto as it is. */
static inline void mclag_mark_encode(const struct mclag_mark *mark,
				     struct mclag_mark_header *header)
{
	header->version = MCLAG_MARK_VERSION;
	header->kind = mark->kind;
	header->hops = mark->hops;
	header->flags = mark->last_group ? mark->n_ranges : mark->flags;
	header->group = htons(mark->group);
	header->last_group = htons(mark->last_group);
	header->tci = htons(mark->tci);
}

static inline bool mclag_mark_decode(struct mclag_mark *mark,
				     const struct mclag_mark_header *header)
{
	*mark = (struct mclag_mark){
		.kind = header->kind,
		.hops = header->hops,
		.flags = header->last_group ? 0 : header->flags,
		.group = ntohs(header->group),
		.tci = ntohs(header->tci),
		.last_group = ntohs(header->last_group),
		.n_ranges = header->last_group ? header->flags : 0,
	};
	if (mark->last_group && (mark->kind != MCLAG_KIND_GROUP || mark->last_group < mark->group))
		return false;
	return header->version == MCLAG_MARK_VERSION && header->kind <= MCLAG_KIND_ADVERT &&
	       header->hops <= MCLAG_MAX_HOPS;
}

static inline unsigned int mclag_mark_len(const struct mclag_mark *mark)
{
	return sizeof(struct mclag_mark_header) + mark->n_ranges * sizeof(*mark->ranges);
}

/* Ranges must ascend, so that no group is in two. */
static inline bool mclag_ranges_are_valid(const struct mclag_mark *mark)
{
	unsigned int i, last = mark->last_group;

	for (i = 0; i < mark->n_ranges; i++) {
		unsigned int first = ntohs(mark->ranges[i].first);

		if (first <= last)
			return false;
		last = ntohs(mark->ranges[i].last);
		if (last < first)
			return false;
	}
	return true;
}

/* The payload behind a mark of MCLAG_KIND_HEARTBEAT. */
struct mclag_beat_body {
	u8 flags;		/* enum mclag_beat */
	u8 link;		/* the number of the link that it is sent on */
	__be16 serial;
	__be16 interval;	/* as configured */
	__be32 heard;		/* a bit for each of the receiver's links that is heard */
	__be32 nonce;		/* see struct mclag_pe; 0 if the sender is no node */
	u8 instance;		/* the ICL's */
} __packed;

#define MCLAG_LACP_SYNC		0x08
#define MCLAG_LACP_COLLECTING	0x10
#define MCLAG_LACP_DISTRIBUTING	0x20
#define MCLAG_LACP_READY	(MCLAG_LACP_SYNC | MCLAG_LACP_COLLECTING)
#define MCLAG_LACPDU_LEN	110

struct mclag_lacp_id {
	__be16 system_priority;
	u8 system[ETH_ALEN];
	__be16 key;
	__be16 port_priority;
	__be16 port;
} __packed;

struct mclag_lacp_info {
	u8 type;
	u8 len;
	struct mclag_lacp_id id;
	u8 state;
	u8 reserved[3];
} __packed;

/* As far as the collector's TLV header; zeroes follow. */
struct mclag_lacpdu {
	u8 subtype;
	u8 version;
	struct mclag_lacp_info actor;
	struct mclag_lacp_info partner;
	u8 collector_type;
	u8 collector_len;
} __packed;

/* Slow protocols share an EtherType; the others pass untouched. */
static inline bool mclag_is_lacpdu(const struct mclag_lacpdu *pdu)
{
	return pdu->subtype == 1;
}

/* @shown is the identity that the CE is to see, or NULL for the bond's own. */
static inline void mclag_lacpdu_out(struct mclag_lacpdu *pdu, const struct mclag_lacp_id *shown,
				    bool held)
{
	if (shown)
		pdu->actor.id = *shown;
	if (held)
		pdu->actor.state &= ~(MCLAG_LACP_READY | MCLAG_LACP_DISTRIBUTING);
}

/* Turns the CE's echo of @shown back into @own. Any other echo is stale and
 * must not match, not even that of @own from before the group existed.
 */
static inline void mclag_lacpdu_in(struct mclag_lacpdu *pdu, const struct mclag_lacp_id *shown,
				   const struct mclag_lacp_id *own)
{
	if (memcmp(&pdu->partner.id, shown, sizeof(*shown)) != 0)
		pdu->partner.id.port = 0;
	else
		pdu->partner.id = *own;
}

#endif
