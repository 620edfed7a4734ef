// SPDX-License-Identifier: GPL-2.0
/* The links of a bonded ICL. A frame that the bond gives to one that has just lost
 * carrier, or that the peer does not hear, is moved to another.
 */
#include "icl.h"
#include "note.h"

/* If the peer hears none, that is the whole ICL's failure. */
static bool is_heard(const struct mclag_link *link)
{
	u32 heard = READ_ONCE(link->icl->heartbeat.peer.heard);

	return !heard || heard & BIT(link->number) || !READ_ONCE(link->icl->alive);
}

bool mclag_link_is_silent(const struct mclag_link *link)
{
	return mclag_slave_can_tx(link->slave) && !is_heard(link);
}

static bool link_works(const struct mclag_link *link)
{
	return mclag_slave_can_tx(link->slave) && is_heard(link);
}

static struct mclag_link *hashed_link(struct mclag_icl *icl, u32 hash)
{
	struct mclag_link *link;
	unsigned int count = 0;

	mclag_for_each_link(link, icl)
		count += link_works(link);
	count = reciprocal_scale(hash, count);
	mclag_for_each_link(link, icl)
		if (link_works(link) && !count--)
			return link;
	return NULL;
}

static unsigned int link_egress(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	bool marked = skb->protocol == htons(MCLAG_MARK_PROTO);
	struct mclag_link *link = priv, *better;

	/* The bond cannot see a flow behind a mark, so those are spread here. */
	if ((!marked && link_works(link)) || mclag_note_of(skb) == MCLAG_NOTE_FOR_LINK ||
	    skb_headlen(skb) < ETH_HLEN || mclag_is_own_link_local(skb) || skb_shared(skb))
		return NF_ACCEPT;

	better = hashed_link(link->icl, skb_get_hash(skb));
	if (!better || better == link)
		return NF_ACCEPT;
	skb->dev = better->dev;
	dev_queue_xmit(skb);
	return NF_STOLEN;
}

int mclag_link_add(struct mclag_icl *icl, struct net_device *dev)
{
	struct mclag_link *link;
	u64 numbers = 0;
	int err;

	mclag_for_each_link(link, icl)
		numbers |= BIT_ULL(link->number);
	if (__ffs64(~numbers) == MCLAG_MAX_LINKS)
		return -ENOSPC;

	link = kzalloc_obj(*link);
	if (!link)
		return -ENOMEM;
	link->icl = icl;
	link->dev = dev;
	link->slave = mclag_slave_of(dev);
	link->number = __ffs64(~numbers);
	link->hook = mclag_hook(dev, NF_NETDEV_EGRESS, link_egress, link);
	err = nf_register_net_hook(dev_net(dev), &link->hook);
	if (err)
		kfree(link);
	else
		list_add_tail_rcu(&link->list, &icl->links);
	return err;
}

/* NULL for all of them. */
void mclag_link_del(struct mclag_icl *icl, struct net_device *dev)
{
	struct mclag_link *link, *next;

	list_for_each_entry_safe(link, next, &icl->links, list) {
		if (dev && link->dev != dev)
			continue;
		nf_unregister_net_hook(icl->mn->net, &link->hook);
		list_del_rcu(&link->list);
		kfree_rcu(link, rcu);
	}
}
