// SPDX-License-Identifier: GPL-2.0
/* The modules at the two ends of an ICL talk in beacons, with or without mclagd.
 * Heartbeats find an ICL, or one link of it, that is frozen or works one way only.
 * They also agree that unicast may cross plain; see unicast.h.
 */
#include <net/sch_generic.h>

#include "icl.h"
#include "node.h"
#include "note.h"
#include "port.h"

/* Ticks with no frame at all that fail an ICL, and with other frames but no heartbeat. */
#define MOST_SILENT	4
#define MOST_MISSED	40

/* A flood that the peer sent before it began to mark them may still be in a queue. */
#define MARKED_ENOUGH	2

/* A heartbeat this far behind another was overtaken by it on another link. */
#define MOST_OVERTAKEN	8

static struct sk_buff *beacon_new(struct net_device *dev, const struct mclag_mark *mark,
				  const void *body, size_t len)
{
	size_t size = max_t(size_t, sizeof(struct mclag_mark_header) + len, ETH_ZLEN - ETH_HLEN);
	struct sk_buff *skb = mclag_alloc_control_frame(dev, size);
	bool heartbeat = mark->kind == MCLAG_KIND_HEARTBEAT;

	if (!skb)
		return NULL;
	mclag_mark_encode(mark, (struct mclag_mark_header *)skb->data);
	if (body)
		memcpy(skb->data + sizeof(struct mclag_mark_header), body, len);
	eth_header(skb, dev, MCLAG_MARK_PROTO, mclag_beacon_address(), NULL, 0);
	skb_reset_mac_header(skb);
	skb->protocol = htons(MCLAG_MARK_PROTO);
	mclag_note_set(skb, heartbeat ? MCLAG_NOTE_FOR_LINK : MCLAG_NOTE_FOR_ICL, 0);
	return skb;
}

/* Most qdiscs ignore its priority, so it overtakes a backlog if the card has room. */
static void beacon_xmit(struct sk_buff *skb)
{
	struct net_device *dev;
	unsigned int queue;

	if (!skb)
		return;
	dev = skb->dev;
	for (queue = 0; queue < dev->real_num_tx_queues; queue++) {
		struct sk_buff *copy;

		if (qdisc_is_empty(rcu_dereference(netdev_get_tx_queue(dev, queue)->qdisc)))
			continue;
		copy = skb_clone(skb, GFP_ATOMIC);
		if (copy && dev_direct_xmit(copy, queue) == NETDEV_TX_OK) {
			consume_skb(skb);
			return;
		}
	}
	dev_queue_xmit(skb);
}

void mclag_beacon_send(struct mclag_icl *icl, enum mclag_kind kind, u16 group)
{
	struct mclag_mark mark = { .kind = kind, .group = group };

	beacon_xmit(beacon_new(icl->dev, &mark, NULL, 0));
}

void mclag_beacon_send_advert(struct mclag_icl *icl, const void *advert, size_t len)
{
	static const struct mclag_mark mark = { .kind = MCLAG_KIND_ADVERT };

	beacon_xmit(beacon_new(icl->dev, &mark, advert, len));
}

static void send_heartbeats(struct mclag_icl *icl)
{
	static const struct mclag_mark mark = { .kind = MCLAG_KIND_HEARTBEAT };
	struct mclag_heartbeat *heartbeat = &icl->heartbeat;
	const struct mclag_node *node = mclag_node_of(icl->mn);
	struct mclag_beat_body body = {};
	struct mclag_link *link;
	u32 heard = 0;
	int i;

	spin_lock_bh(&icl->lock);
	for (i = 0; i < MCLAG_MAX_LINKS; i++)
		heard |= heartbeat->link_missed[i] <= MOST_SILENT ? BIT(i) : 0;
	body.flags = heartbeat->flags | MCLAG_BEAT_TAKES_SETS;
	body.serial = htons(++heartbeat->serial);
	body.interval = htons(heartbeat->interval);
	spin_unlock_bh(&icl->lock);

	if (mclag_daemon_is_up(icl->mn))
		body.flags |= MCLAG_BEAT_DAEMON_UP;
	if (atomic_read(&icl->mn->forwarding))
		body.flags |= MCLAG_BEAT_FORWARDING;
	body.heard = htonl(heard);
	body.instance = READ_ONCE(icl->instance);
	body.nonce = htonl(node ? node->nonce : 0);

	rcu_read_lock();
	if (!netif_is_bond_master(icl->dev) && mclag_link_is_up(icl->dev))
		beacon_xmit(beacon_new(icl->dev, &mark, &body, sizeof(body)));
	mclag_for_each_link(link, icl) {
		body.link = link->number;
		if (mclag_slave_can_tx(link->slave))
			beacon_xmit(beacon_new(link->dev, &mark, &body, sizeof(body)));
	}
	rcu_read_unlock();
}

static bool hears(const struct mclag_heartbeat *heartbeat)
{
	return heartbeat->silent <= MOST_SILENT && heartbeat->missed <= MOST_MISSED;
}

static void forget_peer(struct mclag_heartbeat *heartbeat)
{
	heartbeat->silent = U8_MAX;
	heartbeat->missed = U8_MAX;
	memset(heartbeat->link_missed, U8_MAX, sizeof(heartbeat->link_missed));
}

/* Brings our flags up to date. True if heartbeats pass both ways, or are off. */
bool mclag_heartbeat_update(struct mclag_icl *icl)
{
	struct mclag_heartbeat *heartbeat = &icl->heartbeat;
	u8 flags = 0;

	lockdep_assert_held(&icl->lock);

	if (!mclag_link_is_up(icl->dev)) {
		forget_peer(heartbeat);
		WRITE_ONCE(heartbeat->other_version, false);
		WRITE_ONCE(heartbeat->miswired, false);
		if (heartbeat->peer.flags)
			WRITE_ONCE(heartbeat->unheard, true);
	}
	if (heartbeat->interval && hears(heartbeat))
		flags = MCLAG_BEAT_HEARS;
	if (flags & heartbeat->peer.flags & MCLAG_BEAT_HEARS && icl->encap == MCLAG_ENCAP_MARK)
		flags |= MCLAG_BEAT_MARKS_FLOODS;

	if (!(flags & heartbeat->peer.flags & MCLAG_BEAT_MARKS_FLOODS))
		heartbeat->marked_for = 0;
	if (heartbeat->marked_for >= MARKED_ENOUGH)
		flags |= MCLAG_BEAT_TAKES_PLAIN;
	if (flags & MCLAG_BEAT_MARKS_FLOODS && mclag_has_vtep_for(icl))
		flags |= MCLAG_BEAT_VTEP;
	WRITE_ONCE(heartbeat->flags, flags);

	return !heartbeat->interval || flags & heartbeat->peer.flags & MCLAG_BEAT_HEARS;
}

/* Both ends keep the faster one's pace, or it would miss the other's beats. */
static unsigned long pace(const struct mclag_heartbeat *heartbeat)
{
	return msecs_to_jiffies(min_not_zero(heartbeat->interval, heartbeat->peer.interval));
}

static void count_tick(u8 *ticks)
{
	*ticks += *ticks < U8_MAX;
}

static void heartbeat_tick(struct timer_list *timer)
{
	struct mclag_icl *icl = container_of(timer, struct mclag_icl, heartbeat.timer);
	struct mclag_heartbeat *heartbeat = &icl->heartbeat;
	int i;

	spin_lock(&icl->lock);

	/* Other frames prolong a life; only a heartbeat starts one. */
	if (READ_ONCE(heartbeat->traffic) && hears(heartbeat))
		heartbeat->silent = 0;
	WRITE_ONCE(heartbeat->traffic, false);

	WRITE_ONCE(heartbeat->other_version_age, READ_ONCE(heartbeat->other_version_age) + 1);
	if (READ_ONCE(heartbeat->other_version_age) > MCLAG_ADVERT_LIFE)
		WRITE_ONCE(heartbeat->other_version, false);

	count_tick(&heartbeat->silent);
	count_tick(&heartbeat->missed);
	count_tick(&heartbeat->marked_for);
	for (i = 0; i < MCLAG_MAX_LINKS; i++)
		count_tick(&heartbeat->link_missed[i]);
	if (heartbeat->interval)
		mod_timer(timer, jiffies + pace(heartbeat) - 1);
	spin_unlock(&icl->lock);

	mclag_icl_update(icl, false);
	send_heartbeats(icl);
}

/* False if it is malformed. */
bool mclag_heartbeat_receive(struct mclag_icl *icl, const struct sk_buff *skb)
{
	struct mclag_heartbeat *heartbeat = &icl->heartbeat;
	struct mclag_beat_body body;
	bool news = false, greet;

	if (skb_copy_bits(skb, 0, &body, sizeof(body)) || body.link >= MCLAG_MAX_LINKS)
		return false;
	WRITE_ONCE(heartbeat->miswired, body.instance != READ_ONCE(icl->instance));
	if (READ_ONCE(heartbeat->miswired))
		return true;

	spin_lock(&icl->lock);
	greet = heartbeat->interval && !hears(heartbeat);
	if (!hears(heartbeat) ||
	    (u16)(heartbeat->peer.serial - ntohs(body.serial)) > MOST_OVERTAKEN) {
		news = body.flags != heartbeat->peer.flags ||
		       ntohl(body.heard) != heartbeat->peer.heard ||
		       ntohl(body.nonce) != heartbeat->peer.nonce;
		if (heartbeat->interval && heartbeat->peer.interval != ntohs(body.interval))
			mod_timer_pending(&heartbeat->timer, jiffies);
		WRITE_ONCE(heartbeat->peer.flags, body.flags);
		WRITE_ONCE(heartbeat->peer.heard, ntohl(body.heard));
		heartbeat->peer.serial = ntohs(body.serial);
		heartbeat->peer.interval = ntohs(body.interval);
		WRITE_ONCE(heartbeat->peer.nonce, ntohl(body.nonce));
	}
	heartbeat->silent = 0;
	heartbeat->missed = 0;
	heartbeat->link_missed[body.link] = 0;
	WRITE_ONCE(heartbeat->unheard, false);
	WRITE_ONCE(heartbeat->other_version, false);
	spin_unlock(&icl->lock);

	mclag_icl_update(icl, news);
	if (greet)
		send_heartbeats(icl);
	return true;
}

void mclag_heartbeat_init(struct mclag_icl *icl)
{
	timer_setup(&icl->heartbeat.timer, heartbeat_tick, 0);
	forget_peer(&icl->heartbeat);
}

/* The bridge's own frames would keep the ICL alive at the peer for a while. */
void mclag_heartbeat_stop(struct mclag_icl *icl)
{
	timer_shutdown_sync(&icl->heartbeat.timer);
	if (!icl->heartbeat.interval)
		return;
	spin_lock_bh(&icl->lock);
	forget_peer(&icl->heartbeat);
	mclag_heartbeat_update(icl);
	spin_unlock_bh(&icl->lock);
	send_heartbeats(icl);
}

void mclag_heartbeat_set_interval(struct mclag_icl *icl, u32 interval)
{
	struct mclag_heartbeat *heartbeat = &icl->heartbeat;

	lockdep_assert_held(&icl->lock);

	if (interval && !heartbeat->interval) {
		/* What was heard while nothing counted the ticks may be old. */
		forget_peer(heartbeat);

		/* Groups that did without heartbeats so far have a peer that may still. */
		WRITE_ONCE(heartbeat->unheard, !READ_ONCE(icl->paths));
	}
	if (interval && interval != heartbeat->interval)
		mod_timer(&heartbeat->timer, jiffies);
	WRITE_ONCE(heartbeat->interval, interval);
}
