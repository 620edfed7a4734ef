// SPDX-License-Identifier: GPL-2.0
/* Two ways through the kernel that would get a frame past split horizon.
 *
 * A frame that returns from an ifb skips the ingress hook of its port, and its next
 * egress hook too. While the namespace has an ifb, a hook in the bridge makes up for both.
 *
 * Connection tracking on a bridge reassembles IPv6 datagrams, and the new fragments have
 * no skb_iif. They do keep tc_index, so a flood from an ICL has its note there as well.
 */
#include <linux/netfilter_bridge.h>

#include "detour.h"
#include "note.h"
#include "rx.h"

/* In tc_index, with the note's flags below it. */
#define STAMP	0xb600

static unsigned int after_ifb(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct mclag_icl *icl;

	if (likely(!skb_skips_egress_hook(skb)))
		return NF_ACCEPT;
	nf_skip_egress(skb, false);
	icl = mclag_icl_find(priv, state->in->ifindex);
	return icl ? mclag_icl_ingress(icl, skb, state) : NF_ACCEPT;
}

static bool has_ifb(struct net *net)
{
	struct net_device *dev;

	for_each_netdev(net, dev)
		if (mclag_is_ifb(dev))
			return true;
	return false;
}

/* Needs RTNL. */
int mclag_detours_sync(struct mclag_net *mn)
{
	return mclag_bridge_hook_set(mn, &mn->ifb_hook, NF_BR_PRE_ROUTING,
				     !list_empty(&mn->icls) && has_ifb(mn->net) ? after_ifb : NULL);
}

static bool is_stamped(const struct sk_buff *skb)
{
	return (skb->tc_index & ~MCLAG_NOTE_FLAGS) == STAMP;
}

void mclag_stamp_flood(const struct mclag_icl *icl, struct sk_buff *skb)
{
	if (skb->protocol == htons(ETH_P_IPV6) && READ_ONCE(icl->encap) == MCLAG_ENCAP_MARK)
		skb->tc_index = STAMP | mclag_note_flags(skb);
}

/* For a frame that the bridge passes up: if that is routed, its journey starts anew. */
void mclag_unstamp(struct sk_buff *skb)
{
	if (is_stamped(skb))
		skb->tc_index = 0;
}

/* Any other fragment came in where the bridge has just learned its source. */
void __mclag_recall_entry(struct net_device *port, const struct mclag_vlans *vlans,
			  struct sk_buff *skb)
{
	const u8 *source = skb_eth_hdr(skb)->h_source;
	u8 next_header;

	if (is_stamped(skb)) {
		mclag_note_set(skb, MCLAG_NOTE_FLOOD, skb->tc_index & MCLAG_NOTE_FLAGS);
		return;
	}
	if (skb_copy_bits(skb, ETH_HLEN + offsetof(struct ipv6hdr, nexthdr), &next_header, 1) ||
	    next_header != IPPROTO_FRAGMENT)
		return;
	port = mclag_fdb_port(mclag_lan_sent(port, vlans, skb), source);
	if (port && !ether_addr_equal(source, port->dev_addr) &&
	    !mclag_icl_find(mclag_pernet(dev_net(port)), port->ifindex))
		skb->skb_iif = port->ifindex;
}
