/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_MARK_H
#define MCLAG_MARK_H

#include <linux/mclag.h>

#include "netdev.h"
#include "wire.h"

/* The destination of beacons, in every version of the wire. */
static inline const u8 *mclag_beacon_address(void)
{
	static const u8 address[ETH_ALEN] __aligned(2) = { 0x03, 'm', 'c', 'l', 'a', 'g' };

	return address;
}

static inline bool mclag_is_beacon_address(const u8 *address)
{
	return ether_addr_equal(address, mclag_beacon_address());
}

/* These take a frame with data at its Ethernet header. */
bool mclag_skb_looks_marked(const struct sk_buff *skb);
bool mclag_skb_fits(const struct sk_buff *skb, const struct net_device *dev, unsigned int extra);
struct sk_buff *mclag_skb_finish(struct sk_buff *skb);
bool mclag_skb_mark(struct sk_buff *skb, const struct mclag_mark *mark);

/* These take a received frame, with data behind its Ethernet header. */
bool mclag_skb_unmark(struct sk_buff *skb, struct mclag_mark *mark);
bool mclag_skb_turn_round(struct sk_buff *skb);

#endif
