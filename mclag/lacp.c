// SPDX-License-Identifier: GPL-2.0
/* Between an 802.3ad bond and the CE. The bond runs LACP as if it were alone;
 * its PDUs are rewritten here so that all PEs look like one system, and so
 * that a member can be held out of the CE's LAG with its link up.
 */
#include <linux/pkt_sched.h>

#include "private.h"

#define SHOWN_SYSTEM_PRIORITY	0x8000
#define SHOWN_PORT_PRIORITY	0x00ff
#define PORT_NODE_SHIFT		5

const u8 mclag_slow_protocols[ETH_ALEN] __aligned(2) = { 0x01, 0x80, 0xc2, 0x00, 0x00, 0x02 };

static_assert(MCLAG_MAX_MEMBERS < 1 << PORT_NODE_SHIFT);

/* Returns @id, or NULL if the CE is to see the bond's own identity. The bond
 * sends under its mode_lock, which nests inside the group's, so this goes
 * without: a change of identity is followed by a PDU of its own anyway.
 */
static const struct mclag_lacp_id *shown_identity(const struct mclag_member *member,
						  struct mclag_lacp_id *id)
{
	const struct mclag_group *group = member->group;

	id->system_priority = htons(SHOWN_SYSTEM_PRIORITY);
	ether_addr_copy(id->system, group->config.lacp_system);
	id->key = htons(group->id);
	id->port_priority = htons(SHOWN_PORT_PRIORITY);
	id->port = htons(group->config.lacp_node << PORT_NODE_SHIFT | (member->slot + 1));
	return is_zero_ether_addr(id->system) ? NULL : id;
}

static struct mclag_lacpdu *writable_pdu(struct sk_buff *skb, unsigned int offset)
{
	if (skb_shared(skb) || skb_ensure_writable(skb, offset + sizeof(struct mclag_lacpdu)))
		return NULL;
	if (skb->ip_summed == CHECKSUM_COMPLETE)
		skb->ip_summed = CHECKSUM_NONE;
	return (struct mclag_lacpdu *)(skb->data + offset);
}

unsigned int mclag_lacp_egress(struct mclag_member *member, struct sk_buff *skb)
{
	struct mclag_lacpdu *pdu = writable_pdu(skb, ETH_HLEN);
	struct mclag_lacp_id id;

	if (!pdu)
		return NF_DROP;
	if (mclag_is_lacpdu(pdu))
		mclag_lacpdu_out(pdu, shown_identity(member, &id), !READ_ONCE(member->group->open));
	return NF_ACCEPT;
}

static unsigned int receive_pdu(struct mclag_member *member, struct sk_buff *skb)
{
	struct mclag_lacpdu *pdu = writable_pdu(skb, 0);
	struct mclag_group *group = member->group;
	struct mclag_lacp_id shown;
	struct mclag_lacpdu own;
	int epoch = -1;
	bool news;

	if (!pdu)
		return NF_DROP;
	if (!mclag_is_lacpdu(pdu))
		return NF_ACCEPT;
	mclag_slave_lacpdu(member->slave, &own);
	if (shown_identity(member, &shown))
		mclag_lacpdu_in(pdu, &shown, &own.actor.id);

	spin_lock(&group->lock);
	if (group->open && pdu->partner.id.port &&
	    (pdu->actor.state & MCLAG_LACP_READY) == MCLAG_LACP_READY)
		epoch = mclag_link_epoch(member->dev);
	news = epoch != member->lacp_epoch || pdu->actor.state != member->partner.state;
	WRITE_ONCE(member->lacp_epoch, epoch);
	spin_unlock(&group->lock);

	/* After a tick, when the bond has seen this PDU too. */
	if (news)
		mod_delayed_work(system_highpri_wq, &group->monitor, 1);
	return NF_ACCEPT;
}

unsigned int mclag_lacp_ingress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct mclag_member *member = priv;
	struct slave *slave = member->slave;
	struct net_device *bond;

	if (mclag_is_slow_protocol(skb))
		return receive_pdu(member, skb);
	if (likely(!mclag_slave_drops_rx(slave) && !mclag_slave_is_defaulted(slave)))
		return NF_ACCEPT;
	if (is_link_local_ether_addr(eth_hdr(skb)->h_dest))
		return NF_ACCEPT;

	/* A CE without LACP has its legs on every PE up at once. */
	if (mclag_slave_is_defaulted(slave)) {
		if (!mclag_member_is_fallback(member)) {
			mclag_count(member->group, DROP_NO_LACP);
			return NF_DROP;
		}
	} else if (!mclag_slave_is_in_sync(slave)) {
		return NF_ACCEPT;
	}

	/* The CE may send as soon as we say In Sync, but the bond would drop
	 * that until it has heard the CE's answer and ticked once more.
	 */
	bond = rcu_dereference(member->group->bond);
	if (!bond || skb_shared(skb))
		return NF_ACCEPT;
	skb->dev = bond;
	netif_receive_skb_core(skb);
	return NF_STOLEN;
}

/* Tells the CE now what the bond's next PDU would, up to 30 s later. */
void mclag_lacp_announce(struct mclag_member *member)
{
	struct mclag_lacpdu *pdu;
	struct sk_buff *skb;

	skb = netdev_alloc_skb(member->dev, ETH_HLEN + MCLAG_LACPDU_LEN);
	if (!skb)
		return;
	skb_reserve(skb, ETH_HLEN);
	skb_reset_network_header(skb);
	pdu = skb_put_zero(skb, MCLAG_LACPDU_LEN);
	mclag_slave_lacpdu(member->slave, pdu);

	/* A partner must answer at once when our copy of its state is wrong. */
	pdu->partner.state &= ~MCLAG_LACP_SYNC;

	eth_header(skb, member->dev, ETH_P_SLOW, mclag_slow_protocols,
		   mclag_slave_address(member->slave), 0);
	skb->protocol = htons(ETH_P_SLOW);
	skb->priority = TC_PRIO_CONTROL;
	dev_queue_xmit(skb);
}
