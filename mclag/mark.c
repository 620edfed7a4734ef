// SPDX-License-Identifier: GPL-2.0
/* Puts the mark of wire.h on an skb and takes it off. The network and
 * transport headers stay where they are, so offloads survive both.
 */
#include "private.h"

#define ADDRESSES_LEN	(2 * ETH_ALEN)

/* For a frame on its way out: goes by what will be on the wire. */
bool mclag_skb_looks_marked(const struct sk_buff *skb)
{
	__be16 buffer[2];
	const __be16 *tag;

	if (skb_vlan_tag_present(skb))
		return mclag_tag_is_mark(skb->vlan_proto, skb_vlan_tag_get(skb));
	tag = skb_header_pointer(skb, ADDRESSES_LEN, sizeof(buffer), buffer);
	return tag && mclag_tag_is_mark(tag[0], ntohs(tag[1]));
}

/* Takes a frame with data at its Ethernet header. With a VID in @mark, that
 * replaces the frame's tag. Frees the frame and returns NULL on failure.
 */
struct sk_buff *mclag_skb_mark(struct sk_buff *skb, const struct mclag_mark *mark)
{
	struct mclag_tags *tags;
	struct ethhdr *eth;
	u16 tci;

	if (!mark->vid && skb_vlan_tag_present(skb)) {
		skb = __vlan_hwaccel_push_inside(skb);
		if (!skb)
			return NULL;
	}
	if (!pskb_may_pull(skb, ETH_HLEN) || skb_cow_head(skb, sizeof(*tags))) {
		kfree_skb(skb);
		return NULL;
	}

	eth = __skb_push(skb, sizeof(*tags));
	memmove(eth, skb->data + sizeof(*tags), ADDRESSES_LEN);
	skb_reset_mac_header(skb);
	tags = (struct mclag_tags *)(eth + 1);
	tci = mclag_mark_encode(mark, tags->proto, tags);
	eth->h_proto = htons(ETH_P_8021Q);
	skb->protocol = eth->h_proto;
	skb->mac_len = ETH_HLEN;
	__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021AD), tci);
	return skb;
}

/* Takes a received frame whose first tag is a mark's, and returns it with data
 * at its Ethernet header. Frees it and returns NULL if the rest is no mark.
 */
struct sk_buff *mclag_skb_unmark(struct sk_buff *skb, struct mclag_mark *mark)
{
	const struct mclag_tags *tags;
	int depth;

	if (skb->protocol != htons(ETH_P_8021Q) || !pskb_may_pull(skb, sizeof(*tags)) ||
	    skb_cow_head(skb, 0))
		goto drop;
	tags = (const struct mclag_tags *)skb->data;
	if (!mclag_mark_decode(mark, skb_vlan_tag_get(skb), tags))
		goto drop;

	skb_forward_csum(skb);
	skb_clear_tstamp(skb);
	__vlan_hwaccel_clear_tag(skb);
	skb->protocol = eth_proto_is_802_3(tags->proto) ? tags->proto : htons(ETH_P_802_2);
	__skb_pull(skb, sizeof(*tags));
	memmove(skb->data - ETH_HLEN, skb_mac_header(skb), ADDRESSES_LEN);
	skb->mac_header += sizeof(*tags);
	skb_reset_network_header(skb);
	if (!skb_transport_header_was_set(skb) || skb_transport_offset(skb) < 0)
		skb_reset_transport_header(skb);
	skb_reset_mac_len(skb);

	/* Leave the frame as a plain bridge would have. */
	if (!mark->vid && eth_type_vlan(skb->protocol)) {
		skb = skb_vlan_untag(skb);
		if (!skb)
			return NULL;
	}
	__skb_push(skb, ETH_HLEN);
	if (skb->ip_summed == CHECKSUM_PARTIAL && eth_type_vlan(skb->protocol)) {
		if (!vlan_get_protocol_and_depth(skb, skb->protocol, &depth))
			goto drop;
		skb_set_network_header(skb, depth);
	}
	return skb;

drop:
	kfree_skb(skb);
	return NULL;
}
