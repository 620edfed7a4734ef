/* SPDX-License-Identifier: GPL-2.0 */
/* Small questions about any device or frame. */
#ifndef MCLAG_NETDEV_H
#define MCLAG_NETDEV_H

#include <linux/etherdevice.h>
#include <linux/if_bridge.h>
#include <linux/if_vlan.h>
#include <linux/netfilter_netdev.h>
#include <linux/pkt_sched.h>
#include <net/switchdev.h>

static inline bool mclag_link_is_up(const struct net_device *dev)
{
	return netif_running(dev) && netif_carrier_ok(dev);
}

/* Changes with each loss of carrier, however short. */
static inline int mclag_link_epoch(const struct net_device *dev)
{
	return atomic_read(&dev->carrier_down_count);
}

/* The result lasts as long as the caller's RTNL or RCU. A port that is leaving
 * still has its flag during NETDEV_CHANGEUPPER, but no master.
 */
static inline struct net_device *mclag_bridge_of(struct net_device *port)
{
	struct net_device *bridge;

	if (!port || !netif_is_bridge_port(port))
		return NULL;
	rcu_read_lock();
	bridge = netdev_master_upper_dev_get_rcu(port);
	rcu_read_unlock();
	return bridge;
}

/* Many plain NICs report a switch ID too. A chip that bridges on its own has DSA's
 * ports, or ports tied to their namespace, or a driver that answers when the
 * bridge asks which port flags it can offload. Needs RTNL.
 */
static inline bool mclag_is_switch_port(struct net_device *dev)
{
	struct switchdev_attr query = {
		.orig_dev = dev, .id = SWITCHDEV_ATTR_ID_PORT_PRE_BRIDGE_FLAGS,
	};
	struct netdev_phys_item_id id = {};

	if (netif_get_port_parent_id(dev, &id, false))
		return false;
	return netdev_is_netns_immutable(dev) ||
	       (dev->dev.type && !strcmp(dev->dev.type->name, "dsa")) ||
	       !switchdev_port_attr_set(dev, &query, NULL);
}

/* Last, so that the operator's own rules see every frame first. */
static inline struct nf_hook_ops mclag_hook(struct net_device *dev, unsigned int hooknum,
					    nf_hookfn *fn, void *priv)
{
	return (struct nf_hook_ops) {
		.hook = fn, .dev = dev, .priv = priv, .pf = NFPROTO_NETDEV,
		.hooknum = hooknum, .priority = INT_MAX - 1,
	};
}

/* For a device that has an egress hook of ours. */
static inline bool mclag_hook_is_alone(const struct net_device *dev)
{
	const struct nf_hook_entries *hooks = rcu_dereference(dev->nf_hooks_egress);

	return hooks && hooks->num_hook_entries == 1;
}

/* For a frame that our hook on @dev would only accept. */
static inline void mclag_xmit_accepted(struct net_device *dev, struct sk_buff *skb)
{
	nf_skip_egress(skb, mclag_hook_is_alone(dev));
	skb->dev = dev;
	dev_queue_xmit(skb);
}

/* Made here for the link itself, as opposed to passed on by the bridge. */
static inline bool mclag_is_own_link_local(const struct sk_buff *skb)
{
	return !skb->skb_iif && is_link_local_ether_addr(skb_eth_hdr(skb)->h_dest);
}

static inline bool mclag_has_vlan_device(struct net_device *port, __be16 tpid, u16 tci)
{
	struct net_device *dev = __vlan_find_dev_deep_rcu(port, tpid, tci & VLAN_VID_MASK);

	return dev && vlan_dev_real_dev(dev) == port;
}

/* Such as ICCP's. Its frames never meet the bridge, so they cannot loop. Only a frame
 * on its way out can have its outer tag in its data.
 */
static inline bool mclag_is_for_vlan_device(struct net_device *port, const struct sk_buff *skb)
{
	__be16 tci;

	if (skb_vlan_tag_present(skb))
		return mclag_has_vlan_device(port, skb->vlan_proto, skb_vlan_tag_get(skb));
	return eth_type_vlan(skb->protocol) && !skb_copy_bits(skb, ETH_HLEN, &tci, sizeof(tci)) &&
	       mclag_has_vlan_device(port, skb->protocol, ntohs(tci));
}

/* Data is at @len zeroed octets, with room for an Ethernet header before them. */
static inline struct sk_buff *mclag_alloc_control_frame(struct net_device *dev, unsigned int len)
{
	struct sk_buff *skb = netdev_alloc_skb(dev, ETH_HLEN + len);

	if (skb) {
		skb_reserve(skb, ETH_HLEN);
		skb_reset_network_header(skb);
		skb_put_zero(skb, len);
		skb->priority = TC_PRIO_CONTROL;
	}
	return skb;
}

#endif
