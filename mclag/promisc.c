// SPDX-License-Identifier: GPL-2.0
/* Keeps ICLs and groups' bonds promiscuous for as long as they stay on their bridge.
 *
 * A bridge that is left with one flooding port turns that off, and copies each
 * static address to the port's unicast filter instead. Synced addresses are
 * static, so the copy takes quadratic time under RTNL, and an ICL would no longer
 * receive the frames that it is to pass on. The bridge spares a port that has no
 * such filter. The addresses outlive the group, and so does this.
 */
#include <linux/rtnetlink.h>

#include "promisc.h"

void mclag_promisc_keep(struct net_device *port)
{
	struct xarray *kept = &mclag_pernet(dev_net(port))->promiscuous;

	if (!mclag_bridge_of(port) || !(port->priv_flags & IFF_UNICAST_FLT) ||
	    xa_insert(kept, port->ifindex, xa_mk_value(0), GFP_KERNEL))
		return;

	/* First: for a port with no filter, the core would do this under a spinlock. */
	if (dev_set_promiscuity(port, 1))
		xa_erase(kept, port->ifindex);
	else
		port->priv_flags &= ~IFF_UNICAST_FLT;
}

void mclag_promisc_release(struct net_device *port)
{
	int count = 1;

	if (!xa_erase(&mclag_pernet(dev_net(port))->promiscuous, port->ifindex))
		return;

	/* The core may have taken a count of its own, and would not give it back now. */
	netif_addr_lock_bh(port);
	port->priv_flags |= IFF_UNICAST_FLT;
	count += port->uc_promisc;
	port->uc_promisc = false;
	netif_addr_unlock_bh(port);
	dev_set_promiscuity(port, -count);
}

/* The notifier has gone by now, so a port may have too. */
void mclag_promisc_release_all(struct mclag_net *mn)
{
	struct net_device *port;

	if (xa_empty(&mn->promiscuous))
		return;
	rtnl_lock();
	for_each_netdev(mn->net, port)
		mclag_promisc_release(port);
	rtnl_unlock();
	xa_destroy(&mn->promiscuous);
}
