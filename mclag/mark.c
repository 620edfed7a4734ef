// SPDX-License-Identifier: GPL-2.0
/* Puts the mark of wire.h on an skb and takes it off. */
#include "mark.h"

#define ADDRESSES_LEN	(2 * ETH_ALEN)

/* Whether the peer would take it for ours. It looks behind one tag. */
bool mclag_skb_looks_marked(const struct sk_buff *skb)
{
	const struct vlan_ethhdr *eth = (const struct vlan_ethhdr *)skb->data;
	struct vlan_ethhdr padded = {};

	/* A card pads a short frame with zeroes too. */
	if (unlikely(skb_headlen(skb) < sizeof(*eth))) {
		if (skb_copy_bits(skb, 0, &padded, min_t(unsigned int, skb->len, sizeof(padded))))
			return true;
		eth = &padded;
	}
	if (mclag_is_beacon_address(eth->h_dest))
		return true;
	return (eth_type_vlan(eth->h_vlan_proto) ? eth->h_vlan_encapsulated_proto :
						   eth->h_vlan_proto) == htons(MCLAG_MARK_PROTO);
}

/* Whether @dev takes it, or each of its segments, once it has grown by @extra. */
bool mclag_skb_fits(const struct sk_buff *skb, const struct net_device *dev, unsigned int extra)
{
	unsigned int limit = READ_ONCE(dev->mtu) + VLAN_ETH_HLEN - extra;

	if (skb_vlan_tag_present(skb))
		limit -= VLAN_HLEN;
	return skb_is_gso(skb) ? skb_gso_validate_mac_len(skb, limit) : skb->len <= limit;
}

/* No card segments behind a mark. Consumes the frame, and returns a list or NULL. */
struct sk_buff *mclag_skb_finish(struct sk_buff *skb)
{
	struct sk_buff *segments;

	if (!skb_is_gso(skb))
		return skb_share_check(skb, GFP_ATOMIC);
	segments = skb_gso_segment(skb, 0);
	consume_skb(skb);
	return IS_ERR(segments) ? NULL : segments;
}

/* For a frame from mclag_skb_finish(). False if there is no memory. */
bool mclag_skb_mark(struct sk_buff *skb, const struct mclag_mark *mark)
{
	unsigned int len = mclag_mark_len(mark);
	struct mclag_mark_header *header;
	struct ethhdr *eth;

	if (skb->ip_summed == CHECKSUM_PARTIAL && skb_csum_hwoffload_help(skb, 0))
		return false;
	if (!pskb_may_pull(skb, ETH_HLEN) || skb_cow_head(skb, len))
		return false;

	eth = __skb_push(skb, len);
	memmove(eth, skb->data + len, ETH_HLEN);
	header = (struct mclag_mark_header *)(eth + 1);
	header->proto = eth->h_proto;
	eth->h_proto = htons(MCLAG_MARK_PROTO);
	mclag_mark_encode(mark, header);
	if (mark->n_ranges)
		memcpy(header + 1, mark->ranges, len - sizeof(*header));

	skb->protocol = eth->h_proto;
	skb->ip_summed = CHECKSUM_NONE;
	skb->encapsulation = 0;
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
	skb_set_transport_header(skb, ETH_HLEN);
	skb_reset_mac_len(skb);
	return true;
}

static bool copy_ranges(struct sk_buff *skb, struct mclag_mark *mark)
{
	unsigned int start = sizeof(struct mclag_mark_header), end = mclag_mark_len(mark);

	if (!pskb_may_pull(skb, end))
		return false;
	mark->ranges = kmemdup(skb->data + start, end - start, GFP_ATOMIC);
	if (mark->ranges && mclag_ranges_are_valid(mark))
		return true;
	kfree(mark->ranges);
	return false;
}

/* In place, so that the frame can go on to the bridge. False if it is malformed.
 * Otherwise the caller frees @mark->ranges.
 */
bool mclag_skb_unmark(struct sk_buff *skb, struct mclag_mark *mark)
{
	const struct mclag_mark_header *header;
	struct ethhdr *eth;
	__be16 proto;

	if (skb_shared(skb) || skb_is_gso(skb) || skb->ip_summed == CHECKSUM_PARTIAL ||
	    !pskb_may_pull(skb, sizeof(*header)) || skb_cow_head(skb, 0))
		return false;
	header = (const struct mclag_mark_header *)skb->data;
	proto = header->proto;
	if (!mclag_mark_decode(mark, header) || (mark->n_ranges && !copy_ranges(skb, mark)))
		return false;

	eth = __skb_pull(skb, mclag_mark_len(mark)) - ETH_HLEN;
	memmove(eth, skb_mac_header(skb), ADDRESSES_LEN);
	eth->h_proto = proto;
	skb->protocol = eth_proto_is_802_3(proto) ? proto : htons(ETH_P_802_2);
	skb->mac_header += mclag_mark_len(mark);
	skb_reset_network_header(skb);
	skb_reset_transport_header(skb);
	skb_reset_mac_len(skb);

	/* The card worked these out for the mark, and not for what was behind it. */
	skb->ip_summed = CHECKSUM_NONE;
	skb_clear_hash(skb);
	return true;
}

/* Readies it for sending, as the bridge would. False if it is malformed. */
bool mclag_skb_turn_round(struct sk_buff *skb)
{
	int depth;

	skb_forward_csum(skb);
	skb_clear_tstamp(skb);
	__skb_push(skb, ETH_HLEN);
	if (skb->ip_summed == CHECKSUM_PARTIAL && eth_type_vlan(skb->protocol)) {
		if (!vlan_get_protocol_and_depth(skb, skb->protocol, &depth))
			return false;
		skb_set_network_header(skb, depth);
	}
	return true;
}
