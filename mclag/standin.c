// SPDX-License-Identifier: GPL-2.0
/* The stand-in: the slave that takes the ICL's place in a bond. It always has
 * carrier, so the bond never loses its own and the bridge never flushes.
 */
#include <linux/ethtool.h>
#include <linux/netpoll.h>

#include "check.h"
#include "standin.h"
#include "tx.h"

/* Everything, so that the bond keeps all its offloads. Frames are finished by
 * the member or the ICL that they really leave by.
 */
#define STANDIN_FEATURES (NETIF_F_SG | NETIF_F_FRAGLIST | NETIF_F_HW_CSUM | NETIF_F_RXCSUM | \
			  NETIF_F_SCTP_CRC | NETIF_F_HIGHDMA | NETIF_F_GSO_SOFTWARE |       \
			  NETIF_F_GSO_ENCAP_ALL)

static int standin_init(struct net_device *dev)
{
	return mclag_group_init(netdev_priv(dev));
}

static void standin_uninit(struct net_device *dev)
{
	mclag_group_unregister(netdev_priv(dev));
}

static void standin_free(struct net_device *dev)
{
	mclag_group_destroy(netdev_priv(dev));
}

/* The egress hook has taken every frame that passed it; a few ways in do not. */
static netdev_tx_t standin_xmit(struct sk_buff *skb, struct net_device *dev)
{
	/* Interrupts are off, and the device that it would leave by is not ready for that. */
	if (unlikely(netpoll_tx_running(dev))) {
		dev_core_stats_tx_dropped_inc(dev);
		dev_kfree_skb_any(skb);
		return NETDEV_TX_OK;
	}

	rcu_read_lock();
	if (mclag_standin_egress(netdev_priv(dev), skb, NULL) == NF_DROP)
		kfree_skb(skb);
	rcu_read_unlock();
	return NETDEV_TX_OK;
}

/* Some kernels' bonding calls this on any slave, without asking whether it is there. */
static int standin_xdp_xmit(struct net_device *dev, int n, struct xdp_frame **frames, u32 flags)
{
	return -EOPNOTSUPP;
}

static int standin_get_iflink(const struct net_device *dev)
{
	struct mclag_group *group = netdev_priv(dev);
	struct mclag_icl *icl;
	int ifindex;

	rcu_read_lock();
	icl = mclag_path_icl(&group->paths[0]);
	ifindex = icl ? icl->ifindex : 0;
	rcu_read_unlock();
	return ifindex;
}

static const struct net_device_ops standin_ops = {
	.ndo_init = standin_init,
	.ndo_uninit = standin_uninit,
	.ndo_start_xmit = standin_xmit,
	.ndo_xdp_xmit = standin_xdp_xmit,
	.ndo_get_iflink = standin_get_iflink,
	.ndo_get_stats64 = dev_get_tstats64,
	.ndo_set_mac_address = eth_mac_addr,
	.ndo_features_check = passthru_features_check,
};

/* 802.3ad ignores a slave with no speed, and counts this one's only while it
 * has no other. balance-xor would add it to its own all the time.
 */
static int standin_get_link_ksettings(struct net_device *dev, struct ethtool_link_ksettings *cmd)
{
	struct mclag_group *group = netdev_priv(dev);
	bool in_static_bond = rcu_access_pointer(group->bond) && !group->lacp;

	cmd->base.speed = in_static_bond ? SPEED_UNKNOWN : SPEED_10;
	cmd->base.duplex = DUPLEX_FULL;
	cmd->base.port = PORT_OTHER;
	return 0;
}

static const struct ethtool_ops standin_ethtool_ops = {
	.get_link = ethtool_op_get_link,
	.get_link_ksettings = standin_get_link_ksettings,
};

static void standin_setup(struct net_device *dev)
{
	ether_setup(dev);
	eth_hw_addr_random(dev);
	dev->netdev_ops = &standin_ops;
	dev->ethtool_ops = &standin_ethtool_ops;
	dev->needs_free_netdev = true;
	dev->priv_destructor = standin_free;
	dev->pcpu_stat_type = NETDEV_PCPU_STAT_TSTATS;
	dev->max_mtu = ETH_MAX_MTU;
	dev->priv_flags &= ~IFF_TX_SKB_SHARING;
	dev->priv_flags |= IFF_NO_QUEUE | IFF_LIVE_ADDR_CHANGE;
	dev->features = STANDIN_FEATURES | NETIF_F_HW_VLAN_CTAG_TX | NETIF_F_HW_VLAN_STAG_TX;
	dev->vlan_features = STANDIN_FEATURES;
	dev->hw_enc_features = STANDIN_FEATURES;
	dev->mpls_features = STANDIN_FEATURES;
	netif_set_tso_max_size(dev, GSO_MAX_SIZE);
	netdev_set_lltx(dev);
	netdev_set_netns_immutable(dev);
}

static int standin_newlink(COMPAT_NEWLINK_PARAMS)
{
	static const struct mclag_change defaults;
	struct mclag_path_list list = { .reach = { true }, .count = 1 };
	struct nlattr **tb = COMPAT_NEWLINK_ATTRS;
	struct net *src_net = COMPAT_NEWLINK_NET;
	int err;

	if (!tb[IFLA_LINK] || !tb[IFLA_GROUP])
		return mclag_refuse(extack, -EINVAL,
				    "link (the ICL) and group (its ID) are needed");
	if (src_net != dev_net(dev) || tb[IFLA_LINK_NETNSID])
		return mclag_refuse(extack, -EXDEV, "the ICL must be in the same namespace");
	list.dev[0] = __dev_get_by_index(src_net, nla_get_u32(tb[IFLA_LINK]));
	if (!list.dev[0])
		return mclag_refuse(extack, -ENODEV, "the ICL does not exist");

	err = mclag_check_group(NULL, &list, extack);
	return err ?: mclag_group_register(dev, dev->group, &list, &defaults, MCLAG_BOND_UNBOUND,
					   extack);
}

struct rtnl_link_ops mclag_link_ops __read_mostly = {
	.kind = MCLAG_FAMILY_NAME,
	.priv_size = sizeof(struct mclag_group),
	.setup = standin_setup,
	.newlink = standin_newlink,
};

struct mclag_group *mclag_group_of_standin(const struct net_device *dev)
{
	return dev->netdev_ops == &standin_ops ? netdev_priv(dev) : NULL;
}

/* A bond's mode can be set only while it is down and has no slave, and NetworkManager
 * sets it whenever it brings one up. So a domain's stand-in keeps out of such a bond.
 */
static bool keeps_out(const struct mclag_group *group, struct net_device *bond)
{
	struct list_head *iter;
	struct net_device *dev;

	netdev_for_each_lower_dev(bond, dev, iter)
		if (dev != group->dev)
			return false;
	return !netif_running(bond) && !is_zero_ether_addr(group->config.lacp_system);
}

void mclag_standin_step_aside(struct mclag_group *group)
{
	struct net_device *bond = rtnl_dereference(group->bond);

	if (bond && netif_is_bond_slave(group->dev) && keeps_out(group, bond))
		bond->netdev_ops->ndo_del_slave(bond, group->dev);
}

/* Binds the group to @bond, even if the stand-in has to keep out for now. */
int mclag_standin_enslave(struct mclag_group *group, struct net_device *bond,
			  struct netlink_ext_ack *extack)
{
	int err;

	if (!keeps_out(group, bond)) {
		dev_close(group->dev);
		err = bond->netdev_ops->ndo_add_slave(bond, group->dev, extack);
	} else if (bond != rtnl_dereference(group->bond)) {
		err = mclag_check_standin(group, bond, extack) ?: mclag_group_bind(group, bond);
	} else {
		err = 0;
	}
	if (err && extack && !extack->_msg)
		NL_SET_ERR_MSG_FMT_MOD(extack, "%s did not take the stand-in", bond->name);
	return err;
}
