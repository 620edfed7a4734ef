/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_LACP_H
#define MCLAG_LACP_H

#include "bonding.h"
#include "netdev.h"

struct mclag_member;

/* 802.1AX allows this many LACPDUs in a second. */
#define MCLAG_LACP_BURST	3

/**
 * struct mclag_lacp - one member's conversation with the CE
 * @epoch: mclag_link_epoch() when the CE last said that it collects, or -1. The
 *	bond's own record survives a flap that miimon missed.
 * @looped_epoch: the same when an LACPDU last came from the domain itself, or -1
 * @ce_distributes: its last LACPDU said that it sends on this link
 * @muted: it does so although it knows of a hold, so it gets no more LACPDUs
 * @partner: who was at the other end when the monitor last looked
 * @restarted: when the member was last held, released or renamed
 * @announce: the CE must hear of a change; set without the lock too
 * @announced: when it last got an LACPDU of ours
 * @sent_lock: guards @sent; the innermost lock
 * @sent: when the last LACPDUs left, oldest first
 *
 * The group's lock guards writes to the rest.
 */
struct mclag_lacp {
	int epoch;
	int looped_epoch;
	bool ce_distributes;
	bool muted;
	struct mclag_lacp_info partner;
	u64 restarted;
	bool announce;
	u64 announced;
	spinlock_t sent_lock;	/* see above */
	u64 sent[MCLAG_LACP_BURST];
};

extern const u8 mclag_slow_protocols[ETH_ALEN];

/* With any other destination it is a host's frame, and is bridged like the rest. */
static inline bool mclag_is_slow_protocol(const struct sk_buff *skb)
{
	return unlikely(skb->protocol == htons(ETH_P_SLOW)) &&
	       skb_mac_header(skb) + ETH_HLEN <= skb_tail_pointer(skb) &&
	       ether_addr_equal(eth_hdr(skb)->h_dest, mclag_slow_protocols);
}

void mclag_lacp_init(struct mclag_member *member);
void mclag_lacp_restart(struct mclag_member *member);
unsigned int mclag_lacp_transmit(struct mclag_member *member, struct sk_buff *skb);
unsigned int mclag_lacp_receive(struct mclag_member *member, struct sk_buff *skb);
bool mclag_lacp_hold_refuses(const struct mclag_member *member);
bool mclag_lacp_watch_partner(struct mclag_member *member);
bool mclag_lacp_must_announce(struct mclag_member *member, u64 now, u32 *delay);
void mclag_lacp_announce(struct mclag_member *member);

#endif
