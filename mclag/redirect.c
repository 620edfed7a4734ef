// SPDX-License-Identifier: GPL-2.0
/* The stand-in's transmit side: a group's frames, onto an ICL. */
#include "private.h"

static void send_fitting(struct mclag_group *group, struct mclag_icl *icl, struct sk_buff *skb)
{
	unsigned int limit = READ_ONCE(icl->dev->mtu) + VLAN_ETH_HLEN;

	if (skb_is_gso(skb) || skb->len + (skb_vlan_tag_present(skb) ? VLAN_HLEN : 0) <= limit) {
		mclag_icl_xmit(icl, skb);
	} else {
		mclag_count(group, DROP_MTU);
		kfree_skb(skb);
	}
}

void mclag_send_marked(struct mclag_group *group, struct mclag_icl *icl, struct sk_buff *skb,
		       const struct mclag_mark *mark)
{
	/* Queues and qdiscs find the flow by this; they could not after marking. */
	if (icl->dev->real_num_tx_queues > 1 || !(icl->dev->priv_flags & IFF_NO_QUEUE))
		skb_get_hash(skb);

	skb = mclag_skb_mark(skb, mark);
	if (skb)
		send_fitting(group, icl, skb);
	else
		mclag_count(group, DROP_NO_MEMORY);
}

static void redirect_in_vlan(struct mclag_group *group, struct mclag_icl *icl,
			     struct sk_buff *skb, u16 vid)
{
	struct mclag_mark mark = { .group = group->id, .vid = vid, .hops = 1 };

	if (skb_vlan_tag_present(skb))
		mark.priority = skb_vlan_tag_get(skb) >> MCLAG_MARK_SHIFT;

	mclag_count(group, REDIRECTED);
	local_bh_disable();
	dev_sw_netstats_tx_add(group->dev, 1, skb->len);
	if (dev_nit_active(group->dev)) {
		skb->dev = group->dev;
		dev_queue_xmit_nit(skb, group->dev);
	}
	local_bh_enable();

	if (READ_ONCE(icl->encap) == MCLAG_ENCAP_MARK) {
		mclag_send_marked(group, icl, skb, &mark);
	} else if (mclag_vlan_tag_for(icl->dev, skb, vid, mark.priority) &&
		   !mclag_skb_looks_marked(skb)) {
		send_fitting(group, icl, skb);
	} else {
		mclag_count(group, DROP_VLAN);
		kfree_skb(skb);
	}
}

/* For a frame that the bridge has already tagged, or not, for the bond. */
void mclag_redirect(struct mclag_group *group, struct mclag_icl *icl, struct sk_buff *skb)
{
	struct net_device *bond = rcu_dereference(group->bond);

	redirect_in_vlan(group, icl, skb, mclag_vlan_of(bond, &group->vlans, skb));
}

/* The ICL for a covered group's frame. The bridge still hears the CE on a bond
 * that is closing, and that must not go back to it.
 */
static struct mclag_icl *covering_icl(struct mclag_group *group, const struct sk_buff *skb)
{
	const struct net_device *bond = rcu_dereference(group->bond);
	enum mclag_grade grade;

	return bond && bond->ifindex == skb->skb_iif ? NULL : mclag_best_icl(group, NULL, &grade);
}

/**
 * mclag_cover_groups - stand in for bonds that are down or gone
 * @icl: where the bridge is sending a frame that entered at this PE
 * @skb: the frame
 *
 * The bridge floods nothing to such a bond, so its copy is made from the
 * ICL's. Known unicast for it comes here if the ICL is its backup_port.
 *
 * Return: true if the frame was for a group alone, and has been taken.
 */
bool mclag_cover_groups(struct mclag_icl *icl, struct sk_buff *skb)
{
	u16 vid = mclag_vlan_of(icl->dev, &icl->vlans, skb);
	const struct net_device *port;
	struct mclag_group *group;
	unsigned long id;

	port = mclag_fdb_port(icl->dev, skb_eth_hdr(skb)->h_dest, vid);
	if (port) {
		group = mclag_group_of_bond(port);
		icl = group ? covering_icl(group, skb) : NULL;
		if (!icl || skb_shared(skb))
			return false;
		redirect_in_vlan(group, icl, skb, vid);
		return true;
	}

	xa_for_each_marked(&icl->mn->groups, id, group, MCLAG_COVERED) {
		struct sk_buff *copy;

		if (covering_icl(group, skb) != icl)
			continue;
		copy = skb_clone(skb, GFP_ATOMIC);
		if (copy)
			redirect_in_vlan(group, icl, copy, vid);
		else
			mclag_count(group, DROP_NO_MEMORY);
	}
	return false;
}
