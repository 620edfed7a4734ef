/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that differs between the supported kernels. */
#ifndef MCLAG_COMPAT_H
#define MCLAG_COMPAT_H

#include <linux/netdevice.h>
#include <linux/slab.h>
#include <net/netlink.h>

#if !IS_ENABLED(CONFIG_NETFILTER_INGRESS) || !IS_ENABLED(CONFIG_NETFILTER_EGRESS) || \
	!IS_ENABLED(CONFIG_NETFILTER_FAMILY_BRIDGE) || !IS_ENABLED(CONFIG_NET_SWITCHDEV)
#error "mclag needs NETFILTER_INGRESS, NETFILTER_EGRESS, NETFILTER_FAMILY_BRIDGE and NET_SWITCHDEV"
#endif

#ifndef CONFIG_NET_SCHED
#error "mclag needs NET_SCHED"
#endif

#ifdef HAVE_NET_GSO_H
#include <net/gso.h>
#endif

#ifndef kzalloc_obj
#define kzalloc_obj(object)		kzalloc(sizeof(object), GFP_KERNEL)
#endif

#ifndef HAVE_NETIF_PARENT_ID
#define netif_get_port_parent_id	dev_get_port_parent_id
#endif

#ifndef HAVE_SYSTEM_PERCPU_WQ
#define system_percpu_wq		system_wq
#endif

/* The parameters of rtnl_link_ops.newlink, which include dev and extack. */
#ifdef HAVE_NEWLINK_PARAMS
#define COMPAT_NEWLINK_PARAMS \
	struct net_device *dev, struct rtnl_newlink_params *params, struct netlink_ext_ack *extack
#define COMPAT_NEWLINK_NET		rtnl_newlink_link_net(params)
#define COMPAT_NEWLINK_ATTRS		(params->tb)
#else
#define COMPAT_NEWLINK_PARAMS \
	struct net *net, struct net_device *dev, struct nlattr *attrs[], struct nlattr *data[], \
	struct netlink_ext_ack *extack
#define COMPAT_NEWLINK_NET		net
#define COMPAT_NEWLINK_ATTRS		attrs
#endif

#if defined(HAVE_NETDEV_LLTX) && !defined(HAVE_NETNS_IMMUTABLE)
#define netns_immutable netns_local
#endif

#ifdef HAVE_NETDEV_LLTX
#define netdev_set_lltx(dev)		((dev)->lltx = true)
#define netdev_set_netns_immutable(dev)	((dev)->netns_immutable = true)
#define netdev_is_netns_immutable(dev)	((dev)->netns_immutable)
#else
#define netdev_set_lltx(dev)		((dev)->features |= NETIF_F_LLTX)
#define netdev_set_netns_immutable(dev)	((dev)->features |= NETIF_F_NETNS_LOCAL)
#define netdev_is_netns_immutable(dev)	((dev)->features & NETIF_F_NETNS_LOCAL)
#endif

/* @attr is the one attribute of @request. */
static inline void compat_fdb_del_bulk(struct net_device *bridge, struct nlmsghdr *request,
				       struct nlattr *attr, struct net_device *port)
{
#ifdef HAVE_FDB_BULK_NLH
	bridge->netdev_ops->ndo_fdb_del_bulk(request, port, NULL);
#else
	struct nlattr *tb[NDA_MAX + 1] = {};

	tb[nla_type(attr)] = attr;
	bridge->netdev_ops->ndo_fdb_del_bulk(nlmsg_data(request), tb, port, 0, NULL);
#endif
}

#if defined(HAVE_TCX) && defined(CONFIG_NET_XGRESS)
#define netdev_has_tc_egress(dev)	rcu_access_pointer((dev)->tcx_egress)
#elif defined(CONFIG_NET_CLS_ACT)
#define netdev_has_tc_egress(dev)	rcu_access_pointer((dev)->miniq_egress)
#else
#define netdev_has_tc_egress(dev)	((void)(dev), false)
#endif

#if !defined(HAVE_SKB_IS_DECRYPTED) && defined(CONFIG_TLS_DEVICE)
#define skb_is_decrypted(skb)		((skb)->decrypted)
#elif !defined(HAVE_SKB_IS_DECRYPTED)
#define skb_is_decrypted(skb)		((void)(skb), false)
#endif

#ifdef CONFIG_NETFILTER_SKIP_EGRESS
#define skb_skips_egress_hook(skb)	((skb)->nf_skip_egress)
#else
#define skb_skips_egress_hook(skb)	((void)(skb), false)
#endif

#ifdef HAVE_BROADCAST_NEIGHBOR
#define bond_broadcasts_neighbor(bond)	READ_ONCE((bond)->params.broadcast_neighbor)
#else
#define bond_broadcasts_neighbor(bond)	((void)(bond), false)
#endif

#ifdef HAVE_LACP_STRICT
#define bond_is_lacp_strict(bond)	((bond)->params.lacp_strict)
#else
#define bond_is_lacp_strict(bond)	((void)(bond), false)
#endif

#ifndef HAVE_NLA_UINT
/* In kernels of that age, a policy's range is not const. */
#undef NLA_POLICY_FULL_RANGE
#define NLA_POLICY_FULL_RANGE(tp, _range) \
	{ .type = (tp), .validation_type = NLA_VALIDATE_RANGE_PTR, .range = (void *)(_range) }
#endif

#ifndef NL_SET_ERR_MSG_FMT_MOD
/* An extack has no buffer here, and is read after the handler has dropped its
 * locks. Taking turns keeps concurrent refusals apart.
 */
static inline __printf(2, 3) void compat_extack(struct netlink_ext_ack *extack,
						const char *fmt, ...)
{
	static char texts[16][80];
	static atomic_t turn;
	va_list args;
	char *text;

	if (!extack)
		return;
	text = texts[atomic_inc_return(&turn) & (ARRAY_SIZE(texts) - 1)];
	va_start(args, fmt);
	vsnprintf(text, sizeof(texts[0]), fmt, args);
	va_end(args);
	extack->_msg = text;
}

#define NL_SET_ERR_MSG_FMT_MOD(extack, fmt, args...) \
	compat_extack(extack, KBUILD_MODNAME ": " fmt, ##args)
#endif

#endif
