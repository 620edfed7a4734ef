// SPDX-License-Identifier: GPL-2.0
/* PEs that share a gateway address.
 *
 * A host answers one PE's ARP request or neighbour solicitation on whichever leg
 * it likes, and the PE there keeps the answer. So every PE's stack gets a marked
 * copy.
 *
 * A macvlan makes the bridge pass up even the frames that it forwards. A VRRP
 * backup's would route those that are on their way to the master, so it gets none.
 */
#include <linux/if_arp.h>
#include <net/ndisc.h>

#include "detour.h"
#include "gateway.h"
#include "tx.h"

static bool is_neighbour_answer(const struct sk_buff *skb)
{
	struct {
		struct ipv6hdr ip;
		u8 icmp_type;
	} nd;
	struct arphdr arp;

	if (skb->protocol == htons(ETH_P_ARP))
		return !skb_copy_bits(skb, 0, &arp, sizeof(arp)) && arp.ar_op == htons(ARPOP_REPLY);
	return skb->protocol == htons(ETH_P_IPV6) &&
	       !skb_copy_bits(skb, 0, &nd, offsetofend(typeof(nd), icmp_type)) &&
	       nd.ip.nexthdr == IPPROTO_ICMPV6 && nd.icmp_type == NDISC_NEIGHBOUR_ADVERTISEMENT;
}

/* Along the tree, like any flood. */
static void share(struct net_device *bridge, const struct mclag_icl *except, struct sk_buff *skb,
		  u8 hops)
{
	struct mclag_mark mark = { .kind = MCLAG_KIND_GATEWAY, .hops = hops };
	struct mclag_icl *icl;

	mclag_for_each_icl(icl, mclag_pernet(dev_net(bridge))) {
		struct sk_buff *copy;

		if (icl == except || READ_ONCE(icl->blocked) || !mclag_icl_takes_marks(icl) ||
		    mclag_bridge_of(icl->dev) != bridge)
			continue;
		copy = skb_clone(skb, GFP_ATOMIC);
		if (!copy)
			continue;
		if (mclag_skb_turn_round(copy))
			mclag_tx_marked(icl, copy, &mark);
		else
			kfree_skb(copy);
	}
}

/* What the stack would have made of its destination. */
static u8 packet_type(const struct net_device *bridge, const struct sk_buff *skb)
{
	return ether_addr_equal(eth_hdr(skb)->h_dest, bridge->dev_addr) ? PACKET_HOST :
									  PACKET_OTHERHOST;
}

/* The port that the bridge has sent a frame to, besides passing it up, or NULL. */
static struct net_device *forwarded_to(struct net_device *bridge, const struct sk_buff *skb)
{
	const u8 *destination = eth_hdr(skb)->h_dest;
	struct net_device *port;
	struct mclag_lan lan;

	if (skb->pkt_type != PACKET_OTHERHOST || !(bridge->flags & IFF_PROMISC))
		return NULL;
	port = mclag_lan_received(bridge, skb, &lan) ? NULL : mclag_fdb_port(lan, destination);
	return port && !ether_addr_equal(destination, port->dev_addr) ? port : NULL;
}

/* If the ICL is dead, no mclagd may be there to take the entry off it. */
static bool leads_to_peer(const struct net_device *port)
{
	const struct mclag_icl *icl = mclag_icl_find(mclag_pernet(dev_net(port)), port->ifindex);

	return icl && READ_ONCE(icl->alive);
}

unsigned int mclag_gateway_ingress(void *priv, struct sk_buff *skb,
				   const struct nf_hook_state *state)
{
	struct net_device *port = forwarded_to(state->in, skb);

	mclag_unstamp(skb);
	if (port && leads_to_peer(port)) {
		consume_skb(skb);
		return NF_STOLEN;
	}
	if (port || likely(!is_neighbour_answer(skb)) ||
	    !is_unicast_ether_addr(eth_hdr(skb)->h_dest))
		return NF_ACCEPT;
	if (skb->pkt_type == PACKET_LOOPBACK)
		skb->pkt_type = packet_type(state->in, skb);
	else
		share(state->in, NULL, skb, 1);
	return NF_ACCEPT;
}

void mclag_gateway_receive(struct mclag_icl *in, struct sk_buff *skb, u8 hops)
{
	struct net_device *bridge = mclag_bridge_of(in->dev);

	if (!bridge || !netif_running(bridge) || READ_ONCE(in->blocked) ||
	    !is_neighbour_answer(skb)) {
		kfree_skb(skb);
		return;
	}
	if (hops < MCLAG_MAX_HOPS)
		share(bridge, in, skb, hops + 1);

	/* No bridge passes up that type, so the hook above knows not to copy it again. */
	skb->pkt_type = PACKET_LOOPBACK;
	skb->dev = bridge;
	netif_receive_skb_core(skb);
}
