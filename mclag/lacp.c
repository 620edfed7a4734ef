// SPDX-License-Identifier: GPL-2.0
/* Between an 802.3ad bond and the CE. The bond runs LACP as if it were alone;
 * its PDUs are rewritten here so that all PEs look like one system, and so
 * that a member can be held out of the CE's LAG with its link up.
 */
#include <linux/bitrev.h>

#include "member.h"

/* Part of the system's ID, so it must not depend on one PE's settings. */
#define SHOWN_SYSTEM_PRIORITY	0x8000

/* How long the CE may go on sending on a member that is held. */
#define HOLD_GRACE_MS		2000

/* An LACPDU that got no answer is repeated. */
#define LACP_REPEAT_MS		900

/* A port's number must be unique among all PEs and groups. The PE counts from the
 * lowest bit and its members from the highest, so they meet only if both are large.
 */
static u16 shown_port(const struct mclag_member *member)
{
	return (bitrev16(member->port) ^ member->group->config.lacp_node) ?: U16_MAX;
}

/* Turns the bond's own @id into the one that the CE sees; false if they are the same.
 * The bond sends under its mode_lock, which nests inside the group's, so this goes
 * without: a change of identity is followed by a PDU of its own anyway.
 */
static bool show_identity(const struct mclag_member *member, struct mclag_lacp_id *id)
{
	const struct mclag_group *group = member->group;

	if (is_zero_ether_addr(group->config.lacp_system))
		return false;
	id->system_priority = htons(SHOWN_SYSTEM_PRIORITY);
	memcpy(id->system, group->config.lacp_system, ETH_ALEN);
	id->key = htons(group->id);
	id->port = htons(shown_port(member));
	return true;
}

const u8 mclag_slow_protocols[ETH_ALEN] __aligned(2) = { 0x01, 0x80, 0xc2, 0x00, 0x00, 0x02 };

void mclag_lacp_init(struct mclag_member *member)
{
	const struct mclag_group *group = member->group;
	struct mclag_lacp *lacp = &member->lacp;

	spin_lock_init(&lacp->sent_lock);
	lacp->looped_epoch = -1;
	lacp->restarted = mclag_now();
	lacp->announce = !is_zero_ether_addr(group->config.lacp_system) ||
			 !mclag_group_is_open(group);
	lacp->epoch = lacp->announce ? -1 : mclag_link_epoch(member->dev);
}

/* What the CE has said so far no longer counts. */
void mclag_lacp_restart(struct mclag_member *member)
{
	struct mclag_lacp *lacp = &member->lacp;

	lockdep_assert_held(&member->group->lock);

	WRITE_ONCE(lacp->epoch, -1);
	WRITE_ONCE(lacp->restarted, mclag_now());
	WRITE_ONCE(lacp->announce, true);
	WRITE_ONCE(lacp->muted, false);
}

static bool grace_is_over(const struct mclag_member *member)
{
	return !mclag_group_is_open(member->group) &&
	       mclag_now() > READ_ONCE(member->lacp.restarted) + HOLD_GRACE_MS;
}

/* Whether frames from the CE must be dropped. A drain alone waits for a slow CE:
 * the PE can still forward, and is held only so that nothing will be lost.
 */
bool mclag_lacp_hold_refuses(const struct mclag_member *member)
{
	if (!grace_is_over(member))
		return false;
	return READ_ONCE(member->group->hold) != MCLAG_HOLD_DRAIN ||
	       !READ_ONCE(member->lacp.ce_distributes) || !mclag_slave_hears_lacp(member->slave);
}

/* How long until one more may be sent. With @take, counts it as sent if that is 0. */
static u32 rate_limit(struct mclag_lacp *lacp, bool take)
{
	u64 now = mclag_now();
	u32 wait;

	spin_lock_bh(&lacp->sent_lock);
	wait = max_t(s64, lacp->sent[0] + MSEC_PER_SEC - now, 0);
	if (take && !wait) {
		memmove(lacp->sent, lacp->sent + 1, sizeof(lacp->sent) - sizeof(*lacp->sent));
		lacp->sent[MCLAG_LACP_BURST - 1] = now;
	}
	spin_unlock_bh(&lacp->sent_lock);
	return wait;
}

static struct mclag_lacpdu *writable_pdu(struct sk_buff *skb, unsigned int offset)
{
	if (skb_shared(skb) || skb_ensure_writable(skb, offset + sizeof(struct mclag_lacpdu)))
		return NULL;
	if (skb->ip_summed == CHECKSUM_COMPLETE)
		skb->ip_summed = CHECKSUM_NONE;
	return (struct mclag_lacpdu *)(skb->data + offset);
}

/* For a slow protocol's frame: the bond's, or one of mclag_lacp_announce(). */
unsigned int mclag_lacp_transmit(struct mclag_member *member, struct sk_buff *skb)
{
	struct mclag_lacpdu *pdu = writable_pdu(skb, ETH_HLEN);
	struct mclag_lacp_id id;

	if (!pdu)
		return NF_DROP;
	if (!mclag_is_lacpdu(pdu))
		return NF_ACCEPT;

	/* Silence is the one signal that every CE obeys, once its timer ends. */
	if (READ_ONCE(member->lacp.muted))
		return NF_DROP;
	if (rate_limit(&member->lacp, true)) {
		WRITE_ONCE(member->lacp.announce, true);
		mclag_monitor_kick(member->group);
		return NF_DROP;
	}

	id = pdu->actor.id;
	mclag_lacpdu_out(pdu, show_identity(member, &id) ? &id : NULL,
			 !mclag_group_is_open(member->group) || mclag_member_is_closing(member));
	return NF_ACCEPT;
}

unsigned int mclag_lacp_receive(struct mclag_member *member, struct sk_buff *skb)
{
	struct mclag_lacpdu *pdu = writable_pdu(skb, 0);
	int link_epoch = mclag_link_epoch(member->dev);
	struct mclag_group *group = member->group;
	struct mclag_lacp *lacp = &member->lacp;
	bool looped, collects, news;
	struct mclag_lacp_id shown;
	struct mclag_lacpdu own;

	if (!pdu)
		return NF_DROP;
	if (!mclag_is_lacpdu(pdu))
		return NF_ACCEPT;
	mclag_slave_lacpdu(member->slave, &own);
	shown = own.actor.id;
	if (show_identity(member, &shown))
		mclag_lacpdu_in(pdu, &shown, &own.actor.id);

	/* The bond looks for its own system only, and not for the one that is shown. */
	looped = !memcmp(pdu->actor.id.system, shown.system, ETH_ALEN);

	spin_lock(&group->lock);
	collects = !looped && mclag_group_is_open(group) && pdu->partner.id.port &&
		   (pdu->actor.state & MCLAG_LACP_READY) == MCLAG_LACP_READY;
	news = collects != (lacp->epoch == link_epoch) ||
	       looped != mclag_member_is_looped(member) ||
	       (!looped && pdu->actor.state != lacp->partner.state);
	WRITE_ONCE(lacp->epoch, collects ? link_epoch : -1);
	WRITE_ONCE(lacp->looped_epoch, looped ? link_epoch : -1);
	WRITE_ONCE(lacp->ce_distributes, pdu->actor.state & MCLAG_LACP_DISTRIBUTING);
	if (lacp->ce_distributes && grace_is_over(member) && pdu->partner.id.port &&
	    !(pdu->partner.state & MCLAG_LACP_COLLECTING))
		WRITE_ONCE(lacp->muted, true);
	spin_unlock(&group->lock);

	/* By then the bond has seen this PDU too. */
	if (news)
		mclag_monitor_kick_next_tick(group);
	return looped ? NF_DROP : NF_ACCEPT;
}

/* For the monitor. True if the partner has changed. */
bool mclag_lacp_watch_partner(struct mclag_member *member)
{
	struct mclag_lacp_info old = member->lacp.partner;
	struct mclag_lacpdu pdu;

	mclag_slave_lacpdu(member->slave, &pdu);
	if (!mclag_link_is_up(member->dev) || !mclag_slave_hears_lacp(member->slave))
		memset(&pdu.partner, 0, sizeof(pdu.partner));
	member->lacp.partner = pdu.partner;
	return memcmp(&old, &pdu.partner, sizeof(old));
}

/* For the monitor. Lowers @delay if one is due but may not be sent yet. */
bool mclag_lacp_must_announce(struct mclag_member *member, u64 now, u32 *delay)
{
	struct mclag_lacp *lacp = &member->lacp;
	bool unconfirmed;
	u32 wait;

	if (is_zero_ether_addr(lacp->partner.id.system)) {
		WRITE_ONCE(lacp->announce, false);
		return false;
	}

	/* The bond thinks all is well, so it will not speak up by itself. */
	unconfirmed = lacp->epoch != mclag_link_epoch(member->dev) &&
		      mclag_slave_ce_collects(member->slave);
	if (!READ_ONCE(lacp->announce) && !(unconfirmed && now >= lacp->announced + LACP_REPEAT_MS))
		return false;

	wait = rate_limit(lacp, false);
	if (wait) {
		*delay = min(*delay, wait);
		return false;
	}
	WRITE_ONCE(lacp->announce, false);
	lacp->announced = now;
	return true;
}

/* Tells the CE now what the bond's next PDU would, up to 30 s later. */
void mclag_lacp_announce(struct mclag_member *member)
{
	struct sk_buff *skb = mclag_alloc_control_frame(member->dev, MCLAG_LACPDU_LEN);
	struct mclag_lacpdu *pdu;

	if (!skb)
		return;
	pdu = (struct mclag_lacpdu *)skb->data;
	mclag_slave_lacpdu(member->slave, pdu);

	/* A partner must answer at once when our copy of its state is wrong. */
	pdu->partner.state &= ~MCLAG_LACP_SYNC;

	eth_header(skb, member->dev, ETH_P_SLOW, mclag_slow_protocols,
		   mclag_slave_address(member->slave), 0);
	skb->protocol = htons(ETH_P_SLOW);
	dev_queue_xmit(skb);
}
