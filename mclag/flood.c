// SPDX-License-Identifier: GPL-2.0
/* Adverts go over every ICL and backup path, and are passed on once. So a PE hears
 * every other that any working path leads to.
 */
#include "flood.h"
#include "group.h"

/* In one run, so that a flood of datagrams does not keep our own adverts back. */
#define MOST_DATAGRAMS	1024

/* Whether the PE with @id gets the adverts of @origin without our backup path. */
static bool hears_already(const struct mclag_topology *t, u32 id, const struct mclag_pe *origin)
{
	unsigned int slot;

	mclag_for_each_slot(slot, t->heard)
		if (t->pes[slot].id == id &&
		    (t->partition & BIT(slot) || mclag_hears_by_backup(&t->pes[slot], origin)))
			return true;
	return origin->id == id;
}

/* Sends the advert in hand, which is of the PE in @slot and came in on @ifindex. */
static void spread(struct mclag_node *node, const struct mclag_instance *instance,
		   unsigned int slot, int ifindex)
{
	const struct mclag_pe *origin = &instance->topology.pes[slot];
	struct mclag_backup_peer *peer;
	struct mclag_icl *icl;

	rcu_read_lock();
	mclag_for_each_icl(icl, node->mn)
		if (READ_ONCE(icl->peer_id) && READ_ONCE(icl->alive) && icl->ifindex != ifindex &&
		    READ_ONCE(icl->instance) == instance->number &&
		    READ_ONCE(icl->heartbeat.peer.nonce) != origin->nonce)
			mclag_beacon_send_advert(icl, &node->advert,
						 mclag_advert_len(&node->advert));
	rcu_read_unlock();

	mclag_for_each_backup_peer(peer, &node->backup.config)
		if (slot == MCLAG_SELF || !hears_already(&instance->topology, peer->id, origin))
			mclag_backup_send(&node->backup, peer, &node->advert);
}

void mclag_flood_own(struct mclag_node *node, struct mclag_instance *instance)
{
	struct mclag_group *group;
	unsigned long id = 0;

	do {
		mclag_advert_encode(&node->advert, &instance->topology.pes[MCLAG_SELF],
				    ++instance->contacts[MCLAG_SELF].serial, id);
		node->advert.instance = instance->number;
		rcu_read_lock();
		xa_for_each_start(&node->mn->groups, id, group, id) {
			u8 leg = group->legs[MCLAG_SELF] & ~MCLAG_LEG_KNOWN;

			if (leg && group->instance == instance->number &&
			    !mclag_advert_add(&node->advert, id, leg))
				break;
		}
		rcu_read_unlock();
		spread(node, instance, MCLAG_SELF, 0);
	} while (group);
}

static u32 lifetime(const struct mclag_topology *t, unsigned int slot)
{
	return MCLAG_ADVERT_LIFE * max(t->pes[MCLAG_SELF].interval, t->pes[slot].interval);
}

/* A new PE takes a free slot, and what was known of its last owner's groups goes. */
static int find_slot(struct mclag_node *node, struct mclag_instance *instance, u32 nonce)
{
	struct mclag_topology *t = &instance->topology;
	struct mclag_group *group;
	unsigned int slot;
	unsigned long id;

	mclag_for_each_slot(slot, t->heard)
		if (t->pes[slot].nonce == nonce)
			return slot;
	slot = find_first_zero_bit(&t->heard, MCLAG_SLOTS);
	if (slot == MCLAG_SLOTS)
		return -ENOSPC;

	instance->contacts[slot] = (struct mclag_contact){ .age = U32_MAX };
	t->pes[slot] = (struct mclag_pe){};
	t->heard |= BIT(slot);
	rcu_read_lock();
	xa_for_each(&node->mn->groups, id, group)
		if (group->instance == instance->number)
			group->legs[slot] = 0;
	rcu_read_unlock();
	return slot;
}

static bool take_legs(struct mclag_node *node, unsigned int slot)
{
	const struct mclag_advert *advert = &node->advert;
	struct mclag_group *group;
	unsigned int cursor = 0;
	bool changed = false;
	unsigned long id;

	rcu_read_lock();
	xa_for_each_range(&node->mn->groups, id, group, ntohs(advert->first_group),
			  ntohs(advert->last_group)) {
		u8 leg = mclag_advert_leg(advert, &cursor, id) | MCLAG_LEG_KNOWN;

		if (group->instance != advert->instance)
			continue;
		changed |= leg != group->legs[slot];
		group->legs[slot] = leg;
	}
	rcu_read_unlock();
	return changed;
}

/* For the advert in hand. It came on the ICL @ifindex, or on the backup path from the
 * PE with id @sender. True if it says anything new.
 */
static bool take_advert(struct mclag_node *node, size_t len, int ifindex, u32 sender)
{
	struct mclag_instance *instance = mclag_instance_of(node, node->advert.instance);
	u32 serial = ntohl(node->advert.serial);
	struct mclag_contact *contact;
	struct mclag_topology *t;
	bool changed = false;
	struct mclag_pe pe;
	int slot;

	if (!mclag_advert_decode(&pe, &node->advert, len) || !instance)
		return false;
	t = &instance->topology;
	slot = find_slot(node, instance, pe.nonce);
	if (slot <= MCLAG_SELF)
		return false;
	contact = &instance->contacts[slot];
	if (sender == pe.id) {
		contact->backup_age = 0;
		changed = !__test_and_set_bit(slot, &t->by_backup);
	}
	if ((s32)(serial - contact->serial) <= 0 && contact->age <= lifetime(t, slot))
		return changed;

	contact->serial = serial;
	contact->age = 0;
	changed |= memcmp(&t->pes[slot], &pe, sizeof(pe)) != 0;
	t->pes[slot] = pe;
	changed |= take_legs(node, slot);
	spread(node, instance, slot, ifindex);
	return changed;
}

/* True if anything new has come. */
bool mclag_flood_receive(struct mclag_node *node)
{
	unsigned int left = skb_queue_len_lockless(&node->inbox);
	struct mclag_datagram *in = &node->backup.in;
	bool changed = false;
	int len;

	while (left--) {
		struct sk_buff *skb = skb_dequeue(&node->inbox);

		len = min_t(unsigned int, skb->len, sizeof(node->advert));
		if (!skb_copy_bits(skb, 0, &node->advert, len))
			changed |= take_advert(node, len, skb->skb_iif, 0);
		consume_skb(skb);
	}
	for (left = MOST_DATAGRAMS; left; left--) {
		len = mclag_backup_receive(&node->backup);
		if (len < 0)
			return changed;
		len = min_t(int, len, sizeof(node->advert));
		memcpy(&node->advert, &in->advert, len);
		changed |= take_advert(node, len, 0, ntohl(in->sender));
	}
	mclag_node_wake(node->mn);
	return changed;
}

/* A full queue may lose its adverts, while its other frames show that it lives. */
static bool is_neighbour(const struct mclag_topology *t, unsigned int slot)
{
	unsigned int i;

	for (i = 0; i < MCLAG_MAX_PATHS; i++)
		if (t->pes[MCLAG_SELF].links[i].nonce == t->pes[slot].nonce)
			return true;
	return false;
}

/* True once it is past the PE's lifetime. */
static bool grow_older(const struct mclag_topology *t, unsigned int slot, u32 *age)
{
	if (*age <= lifetime(t, slot))
		*age += t->pes[MCLAG_SELF].interval;
	return *age > lifetime(t, slot);
}

/* For each tick. */
void mclag_flood_age(struct mclag_instance *instance)
{
	struct mclag_topology *t = &instance->topology;
	unsigned long others = t->heard & ~BIT(MCLAG_SELF);
	unsigned int slot;

	mclag_for_each_slot(slot, others) {
		struct mclag_contact *contact = &instance->contacts[slot];

		if (mclag_pe_heard_index(&t->pes[slot], t->pes[MCLAG_SELF].id) >= 0)
			contact->deaf_for = 0;
		if (grow_older(t, slot, &contact->age) && !is_neighbour(t, slot))
			t->heard &= ~BIT(slot);
		if (grow_older(t, slot, &contact->backup_age))
			t->by_backup &= ~BIT(slot);
		__assign_bit(slot, &t->deaf, grow_older(t, slot, &contact->deaf_for));
	}
	t->by_backup &= t->heard;
	t->deaf &= t->heard;
}
