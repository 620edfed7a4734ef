/* SPDX-License-Identifier: GPL-2.0 */
/* What the module reads from and writes to frames. Nothing here touches a
 * device or an skb, so that it also builds in userspace for fuzzing.
 */
#ifndef MCLAG_WIRE_H
#define MCLAG_WIRE_H

/* A mark is three VLAN tags, which GSO and the flow dissector step over:
 *
 *	0x88a8	PCP:3 DEI:1 0xfff:12	a VID that no host may send
 *	0x8100	group:16		0: for the PEs' own stacks
 *	0x8100	hops:4 VID:12		0 hops: a beacon; VID 0: a plain bridge
 *
 * The first rides in the skb's metadata; struct mclag_tags is what follows
 * the second one's TPID.
 */
#define MCLAG_MARK_VID		0xfff
#define MCLAG_MARK_SHIFT	12

/* The mark, and a tag of the frame's own that the bond's MTU did not count. */
#define MCLAG_MARK_ROOM		16

struct mclag_tags {
	__be16 group;
	__be16 tpid;
	__be16 hops_vid;
	__be16 proto;
};

struct mclag_mark {
	u16 group;
	u16 vid;
	u8 hops;
	u8 priority;	/* PCP and DEI */
};

static inline bool mclag_tag_is_mark(__be16 tpid, u16 tci)
{
	return tpid == htons(ETH_P_8021AD) && (tci & MCLAG_MARK_VID) == MCLAG_MARK_VID;
}

/* Returns the first tag's TCI. */
static inline u16 mclag_mark_encode(const struct mclag_mark *mark, __be16 proto,
				    struct mclag_tags *tags)
{
	tags->group = htons(mark->group);
	tags->tpid = htons(ETH_P_8021Q);
	tags->hops_vid = htons(mark->hops << MCLAG_MARK_SHIFT | mark->vid);
	tags->proto = proto;
	return mark->priority << MCLAG_MARK_SHIFT | MCLAG_MARK_VID;
}

static inline bool mclag_mark_decode(struct mclag_mark *mark, u16 first_tci,
				     const struct mclag_tags *tags)
{
	mark->group = ntohs(tags->group);
	mark->vid = ntohs(tags->hops_vid) & MCLAG_MARK_VID;
	mark->hops = ntohs(tags->hops_vid) >> MCLAG_MARK_SHIFT;
	mark->priority = first_tci >> MCLAG_MARK_SHIFT;
	return tags->tpid == htons(ETH_P_8021Q) && mark->vid != MCLAG_MARK_VID;
}

/* Module to module, behind a mark with no hops. With group 0 it is a
 * heartbeat; otherwise it says whether the sender is a dead end for the group.
 */
#define MCLAG_BEACON_PROTO	0x88b6
#define MCLAG_BEACON_VERSION	1

struct mclag_beacon {
	u8 version;
	u8 flags;	/* enum mclag_beat, or 1 for a dead end */
	__be64 rank;
	__be16 heartbeat;	/* as configured */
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
