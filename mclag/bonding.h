/* SPDX-License-Identifier: GPL-2.0 */
/* Every look into the bonding driver, which exports nothing. Its own state is
 * only read. A struct slave outlives its NETDEV_CHANGEUPPER by an RCU grace period.
 */
#ifndef MCLAG_BONDING_H
#define MCLAG_BONDING_H

#include <linux/ethtool.h>
#include <linux/mclag.h>
#include <net/bonding.h>
#include <net/rtnetlink.h>

#include "wire.h"

static inline bool mclag_bond_is_lacp(const struct net_device *dev)
{
	const struct bonding *bond = netdev_priv(dev);

	return BOND_MODE(bond) == BOND_MODE_8023AD;
}

static inline bool mclag_bond_mode_works(const struct net_device *dev)
{
	const struct bonding *bond = netdev_priv(dev);

	return mclag_bond_is_lacp(dev) || BOND_MODE(bond) == BOND_MODE_XOR;
}

/* No symbol version covers these structures, and stable kernels change them. */
static inline bool mclag_bond_layout_matches(struct net_device *dev)
{
	const struct bonding *bond = netdev_priv(dev);
	struct list_head *iter;
	struct slave *slave;

	if (dev->rtnl_link_ops->priv_size != sizeof(*bond) || bond->dev != dev)
		return false;
	bond_for_each_slave(bond, slave, iter)
		if (slave->bond != bond)
			return false;
	return true;
}

/* The @nth reason why the bond cannot be a group's, or NULL. */
static inline const char *mclag_bond_objection(const struct net_device *dev, unsigned int nth)
{
	const struct bonding *bond = netdev_priv(dev);

	if (!mclag_bond_mode_works(dev) && !nth--)
		return "mode must be 802.3ad or balance-xor";
	if (bond->params.arp_interval && !nth--)
		return "ARP monitoring (arp_interval) cannot work; use miimon";
	if (!bond->params.miimon && !nth--)
		return "miimon must be set";
	if (bond->params.min_links > 1 && !nth--)
		return "min_links must be 0 or 1; use the group's min-links";
	if (bond->params.min_links && mclag_bond_is_lacp(dev) && bond_is_lacp_strict(bond) &&
	    !nth--)
		return "lacp_strict needs min_links 0, or carrier would fall";
	if (bond->xdp_prog && !nth--)
		return "native XDP bypasses failover";
	return NULL;
}

static inline bool mclag_bond_copies_frames(const struct net_device *dev)
{
	return bond_broadcasts_neighbor((const struct bonding *)netdev_priv(dev));
}

static inline struct bond_up_slave *mclag_bond_tx_slaves(const struct net_device *dev)
{
	const struct bonding *bond = netdev_priv(dev);

	return rcu_dereference(bond->usable_slaves);
}

static inline bool mclag_bond_has_tx_slave(const struct net_device *dev)
{
	struct bond_up_slave *slaves = mclag_bond_tx_slaves(dev);

	return slaves && READ_ONCE(slaves->count);
}

/* Whether a frame given to the bond is sure to reach some slave. The bond
 * drops it when its array is empty, so the array must hold a slave that will
 * still be there a moment from now. The stand-in of an 802.3ad bond is one
 * only while no member has carrier: a member's aggregator ousts it first, and
 * gets its own ports in seconds later.
 */
static inline bool mclag_bond_will_xmit(const struct net_device *dev,
					const struct net_device *standin)
{
	struct bond_up_slave *slaves = mclag_bond_tx_slaves(dev);
	unsigned int i, count = slaves ? READ_ONCE(slaves->count) : 0;
	struct bonding *bond = netdev_priv(dev);
	struct list_head *iter;
	struct slave *slave;

	for (i = 0; i < count; i++) {
		slave = READ_ONCE(slaves->arr[i]);
		if (!bond_slave_can_tx(slave))
			continue;
		if (slave->dev != standin || !mclag_bond_is_lacp(dev))
			return true;

		bond_for_each_slave_rcu(bond, slave, iter)
			if (slave->dev != standin && netif_carrier_ok(slave->dev))
				return false;
		return true;
	}
	return false;
}

static inline struct slave *mclag_slave_of(const struct net_device *dev)
{
	return bond_slave_get_rtnl(dev);
}

/* Includes carrier, read from the device and not from miimon. */
static inline bool mclag_slave_can_tx(struct slave *slave)
{
	return bond_slave_can_tx(slave);
}

static inline bool mclag_slave_has_queue(const struct slave *slave)
{
	return READ_ONCE(slave->queue_id);
}

static inline bool mclag_slave_has_speed(const struct slave *slave)
{
	return slave->speed != (u32)SPEED_UNKNOWN;
}

/* The rest are for 802.3ad bonds only. */

static inline const struct port *mclag_slave_port(const struct slave *slave)
{
	return &SLAVE_AD_INFO(slave)->port;
}

static inline bool mclag_slave_hears_lacp(const struct slave *slave)
{
	return READ_ONCE(mclag_slave_port(slave)->sm_rx_state) == AD_RX_CURRENT;
}

/* Unlike the Defaulted flag, this is not yet true on a link that just came up. */
static inline bool mclag_slave_gave_up_lacp(const struct slave *slave)
{
	return READ_ONCE(mclag_slave_port(slave)->sm_rx_state) == AD_RX_DEFAULTED;
}

static inline bool mclag_slave_is_defaulted(const struct slave *slave)
{
	return READ_ONCE(mclag_slave_port(slave)->actor_oper_port_state) & LACP_STATE_DEFAULTED;
}

static inline bool mclag_slave_ce_collects(const struct slave *slave)
{
	u16 partner = READ_ONCE(mclag_slave_port(slave)->partner_oper.port_state);

	return (partner & MCLAG_LACP_READY) == MCLAG_LACP_READY && !mclag_slave_is_defaulted(slave);
}

static inline bool mclag_slave_is_in_sync(const struct slave *slave)
{
	return READ_ONCE(mclag_slave_port(slave)->actor_oper_port_state) & MCLAG_LACP_SYNC;
}

static inline bool mclag_slave_drops_rx(struct slave *slave)
{
	return bond_is_slave_inactive(slave);
}

static inline const u8 *mclag_slave_address(const struct slave *slave)
{
	return slave->perm_hwaddr;
}

/* The LACPDU that the bond would send now. */
static inline void mclag_slave_lacpdu(const struct slave *slave, struct mclag_lacpdu *pdu)
{
	const struct port *port = mclag_slave_port(slave);
	const struct port_params *partner = &port->partner_oper;

	spin_lock_bh(&slave->bond->mode_lock);
	memcpy(pdu, &port->lacpdu, sizeof(*pdu));
	pdu->actor.id.system_priority = htons(port->actor_system_priority);
	memcpy(pdu->actor.id.system, &port->actor_system, ETH_ALEN);
	pdu->actor.id.key = htons(port->actor_oper_port_key);
	pdu->actor.id.port_priority = htons(port->actor_port_priority);
	pdu->actor.id.port = htons(port->actor_port_number);
	pdu->actor.state = port->actor_oper_port_state;
	pdu->partner.id.system_priority = htons(partner->system_priority);
	memcpy(pdu->partner.id.system, &partner->system, ETH_ALEN);
	pdu->partner.id.key = htons(partner->key);
	pdu->partner.id.port_priority = htons(partner->port_priority);
	pdu->partner.id.port = htons(partner->port_number);
	pdu->partner.state = partner->port_state;
	spin_unlock_bh(&slave->bond->mode_lock);
}

#endif
