/* SPDX-License-Identifier: GPL-2.0 */
/* A flow's hash, for choosing among members where the bond's choice will not do. */
#ifndef MCLAG_HASH_H
#define MCLAG_HASH_H

#include <linux/jhash.h>
#include <net/ip.h>
#include <net/ipv6.h>

/* Of plain TCP or UDP; 0 for the rest. */
static inline u32 mclag_hash_ports(const struct sk_buff *skb)
{
	const u8 *header = skb_network_header(skb), *end = skb_tail_pointer(skb);
	const struct ipv6hdr *ip6 = (const void *)header;
	const struct iphdr *ip = (const void *)header;
	u32 from, to;
	u8 protocol;

	if (skb->protocol == htons(ETH_P_IP) && header + sizeof(*ip) <= end &&
	    !ip_is_fragment(ip)) {
		from = (__force u32)ip->saddr;
		to = (__force u32)ip->daddr;
		protocol = ip->protocol;
		header += ip->ihl * 4;
	} else if (skb->protocol == htons(ETH_P_IPV6) && header + sizeof(*ip6) <= end) {
		from = ipv6_addr_hash(&ip6->saddr);
		to = ipv6_addr_hash(&ip6->daddr);
		protocol = ip6->nexthdr;
		header += sizeof(*ip6);
	} else {
		return 0;
	}
	if ((protocol != IPPROTO_TCP && protocol != IPPROTO_UDP) || header + sizeof(u32) > end)
		return 0;
	return jhash_3words(from, to, *(const u32 *)header, 0);
}

/* balance-xor sends healthy flows this way too, and skb_get_hash() would add a
 * sixth to their cost. Alone, it also gives all that is not IP the same value.
 */
static inline u32 mclag_hash_flow(struct sk_buff *skb)
{
	return mclag_hash_ports(skb) ?:
	       jhash(skb->data, min(skb_headlen(skb), 2U * ETH_ALEN), skb_get_hash(skb));
}

#endif
