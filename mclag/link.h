/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_LINK_H
#define MCLAG_LINK_H

#include "bonding.h"
#include "netdev.h"

struct mclag_icl;

/**
 * struct mclag_link - a slave of an ICL that is a bond
 * @list: in mclag_icl.links
 * @icl: its ICL
 * @dev: the port
 * @slave: the bond's state for it
 * @number: by which heartbeats know it; below MCLAG_MAX_LINKS
 * @hook: on its egress
 * @rcu: frees it
 */
struct mclag_link {
	struct list_head list;
	struct mclag_icl *icl;
	struct net_device *dev;
	struct slave *slave;
	u8 number;
	struct nf_hook_ops hook;
	struct rcu_head rcu;
};

#define mclag_for_each_link(link, icl) \
	list_for_each_entry_rcu(link, &(icl)->links, list, lockdep_rtnl_is_held())

int mclag_link_add(struct mclag_icl *icl, struct net_device *dev);
void mclag_link_del(struct mclag_icl *icl, struct net_device *dev);
bool mclag_link_is_silent(const struct mclag_link *link);

#endif
