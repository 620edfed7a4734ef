// SPDX-License-Identifier: GPL-2.0
/* An ICL, and the gate that every frame passes to enter or leave it. */
#include <linux/module.h>

#include "private.h"

/* A slave of an ICL that is a bond. */
struct icl_link {
	struct list_head list;
	struct nf_hook_ops hook;
	struct rcu_head rcu;
};

/* Ours, as opposed to a host's; set around one dev_queue_xmit(). */
static DEFINE_PER_CPU(const struct sk_buff *, sending);

struct mclag_icl *mclag_icl_find(struct mclag_net *mn, int ifindex)
{
	struct mclag_icl *icl;

	mclag_for_each_icl(icl, mn)
		if (icl->ifindex == ifindex)
			return icl;
	return NULL;
}

void mclag_icl_xmit(struct mclag_icl *icl, struct sk_buff *skb)
{
	const struct sk_buff *outer;

	/* A bond hashes on layers 3 and 4 only if skb->protocol says IP.
	 * link_egress() tells the truth again before a driver looks.
	 */
	if (netif_is_bond_master(icl->dev) && mclag_skb_looks_marked(skb) &&
	    skb_network_offset(skb) >= ETH_HLEN)
		skb->protocol = vlan_get_protocol(skb);

	skb->dev = icl->dev;
	local_bh_disable();
	outer = __this_cpu_read(sending);
	__this_cpu_write(sending, skb);
	dev_queue_xmit(skb);
	__this_cpu_write(sending, outer);
	local_bh_enable();
}

static unsigned int link_egress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (mclag_skb_looks_marked(skb))
		skb->protocol = skb_eth_hdr(skb)->h_proto;
	return NF_ACCEPT;
}

/* ICCP's VLAN is not the bridge's business, so it cannot loop. */
static bool is_for_vlan_device(const struct mclag_icl *icl, const struct sk_buff *skb)
{
	struct net_device *dev;

	if (!skb_vlan_tag_present(skb))
		return false;
	dev = __vlan_find_dev_deep_rcu(icl->dev, skb->vlan_proto, skb_vlan_tag_get_id(skb));
	return dev && vlan_dev_real_dev(dev) == icl->dev;
}

static unsigned int gate(struct mclag_icl *icl, const struct sk_buff *skb)
{
	if (likely(!READ_ONCE(icl->blocked)) || is_for_vlan_device(icl, skb))
		return NF_ACCEPT;
	atomic_long_inc(&icl->drop_blocked);
	return NF_DROP;
}

static unsigned int icl_egress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct mclag_icl *icl = priv;

	if (this_cpu_read(sending) == skb)
		return NF_ACCEPT;
	if (unlikely(xa_marked(&icl->mn->groups, MCLAG_COVERED)) &&
	    READ_ONCE(icl->encap) == MCLAG_ENCAP_MARK && netif_is_bridge_port(icl->dev) &&
	    !mclag_icl_find(icl->mn, skb->skb_iif) && !is_for_vlan_device(icl, skb) &&
	    pskb_may_pull(skb, ETH_HLEN) &&
	    (skb->skb_iif || !is_link_local_ether_addr(skb->data)) && mclag_cover_groups(icl, skb))
		return NF_STOLEN;
	if (unlikely(mclag_skb_looks_marked(skb))) {
		atomic_long_inc(&icl->drop_forged);
		return NF_DROP;
	}
	return gate(icl, skb);
}

/* A mark must not carry a frame from one bridge into another. */
static bool serves(struct mclag_icl *icl, struct mclag_group *group)
{
	struct mclag_icl *primary = mclag_path_icl(&group->paths[0]);

	return primary == icl ||
	       mclag_bridge_of(primary ? primary->dev : rcu_dereference(group->bond)) ==
	       mclag_bridge_of(icl->dev);
}

static bool receive_marked(struct mclag_icl *icl, struct sk_buff *skb)
{
	struct mclag_group *group;
	struct mclag_mark mark;
	bool valid = false;

	skb = skb_share_check(skb, GFP_ATOMIC);
	skb = skb ? mclag_skb_unmark(skb, &mark) : NULL;
	if (!skb)
		return false;

	group = xa_load(&icl->mn->groups, mark.group);
	if (!mark.hops) {
		valid = mclag_beacon_receive(icl, skb, mark.group);
	} else if (!mark.group) {
		mclag_gateway_receive(icl, skb, &mark);
		return true;
	} else if (group && serves(icl, group)) {
		mclag_forward_marked(group, icl, skb, &mark);
		return true;
	}
	consume_skb(skb);
	return valid;
}

static unsigned int icl_ingress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct mclag_icl *icl = priv;

	if (!skb_vlan_tag_present(skb) ||
	    !mclag_tag_is_mark(skb->vlan_proto, skb_vlan_tag_get(skb)))
		return gate(icl, skb);
	if (!receive_marked(icl, skb))
		atomic_long_inc(&icl->drop_unknown);
	return NF_STOLEN;
}

int mclag_icl_add_link(struct mclag_icl *icl, struct net_device *dev)
{
	struct icl_link *link;
	int err;

	link = kzalloc(sizeof(*link), GFP_KERNEL);
	if (!link)
		return -ENOMEM;
	link->hook = mclag_hook(dev, NF_NETDEV_EGRESS, link_egress, NULL);
	err = nf_register_net_hook(dev_net(dev), &link->hook);
	if (err)
		kfree(link);
	else
		list_add(&link->list, &icl->links);
	return err;
}

/* NULL for all of them. */
void mclag_icl_del_link(struct mclag_icl *icl, struct net_device *dev)
{
	struct icl_link *link, *next;

	list_for_each_entry_safe(link, next, &icl->links, list) {
		if (dev && link->hook.dev != dev)
			continue;
		nf_unregister_net_hook(icl->mn->net, &link->hook);
		list_del(&link->list);
		kfree_rcu(link, rcu);
	}
}

static void icl_free(struct mclag_icl *icl)
{
	list_del_rcu(&icl->list);
	mclag_icl_del_link(icl, NULL);
	mclag_bridges_sync(icl->mn);
	timer_shutdown_sync(&icl->timer);
	kfree_rcu(icl, rcu);
}

struct mclag_icl *mclag_icl_get(struct net_device *dev)
{
	struct mclag_net *mn = mclag_pernet(dev_net(dev));
	struct mclag_icl *icl = mclag_icl_find(mn, dev->ifindex);
	struct net_device *slave;
	struct list_head *iter;
	int err;

	if (icl) {
		icl->users++;
		return icl;
	}

	icl = kzalloc(sizeof(*icl), GFP_KERNEL);
	if (!icl)
		return ERR_PTR(-ENOMEM);
	icl->dev = dev;
	icl->ifindex = dev->ifindex;
	icl->mn = mn;
	icl->users = 1;
	INIT_LIST_HEAD(&icl->links);
	mclag_beacon_init(icl);
	mclag_vlans_read(&icl->vlans, dev);
	list_add_tail_rcu(&icl->list, &mn->icls);

	err = mclag_bridges_sync(mn);
	if (netif_is_bond_master(dev))
		netdev_for_each_lower_dev(dev, slave, iter)
			err = err ?: mclag_icl_add_link(icl, slave);
	icl->hooks[0] = mclag_hook(dev, NF_NETDEV_EGRESS, icl_egress, icl);
	icl->hooks[1] = mclag_hook(dev, NF_NETDEV_INGRESS, icl_ingress, icl);
	err = err ?: nf_register_net_hooks(mn->net, icl->hooks, ARRAY_SIZE(icl->hooks));
	if (err) {
		icl_free(icl);
		return ERR_PTR(err);
	}
	if (netif_is_bond_master(dev))
		mclag_bond_keep_promiscuous(dev);
	return icl;
}

void mclag_icl_put(struct mclag_icl *icl)
{
	if (--icl->users)
		return;
	nf_unregister_net_hooks(icl->mn->net, icl->hooks, ARRAY_SIZE(icl->hooks));
	icl_free(icl);
}

/* A pin counts as a user, of the ICL and of the module. */
void mclag_icl_set_pinned(struct mclag_icl *icl, bool pinned)
{
	if (pinned == icl->pinned)
		return;
	icl->pinned = pinned;
	if (pinned) {
		__module_get(THIS_MODULE);
		icl->users++;
	} else {
		mclag_icl_put(icl);
		module_put(THIS_MODULE);
	}
}
