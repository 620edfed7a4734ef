/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that differs between the supported kernels. */
#ifndef MCLAG_COMPAT_H
#define MCLAG_COMPAT_H

#include <linux/netdevice.h>
#include <linux/netlink.h>

#if !IS_ENABLED(CONFIG_NETFILTER_INGRESS) || !IS_ENABLED(CONFIG_NETFILTER_EGRESS) || \
	!IS_ENABLED(CONFIG_NET_SWITCHDEV)
#error "mclag needs CONFIG_NETFILTER_INGRESS, CONFIG_NETFILTER_EGRESS and CONFIG_NET_SWITCHDEV"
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

#if defined(HAVE_TCX) && defined(CONFIG_NET_XGRESS)
#define netdev_has_tc_egress(dev)	rcu_access_pointer((dev)->tcx_egress)
#elif defined(CONFIG_NET_CLS_ACT)
#define netdev_has_tc_egress(dev)	rcu_access_pointer((dev)->miniq_egress)
#else
#define netdev_has_tc_egress(dev)	((void)(dev), false)
#endif

#ifdef HAVE_BROADCAST_NEIGHBOR
#define bond_broadcasts_neighbor(bond)	READ_ONCE((bond)->params.broadcast_neighbor)
#else
#define bond_broadcasts_neighbor(bond)	((void)(bond), false)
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
