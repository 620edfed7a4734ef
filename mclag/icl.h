/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_ICL_H
#define MCLAG_ICL_H

#include "bridge.h"
#include "heartbeat.h"
#include "link.h"
#include "topology.h"

/**
 * struct mclag_icl - an inter-chassis link, or peer link; groups share it
 * @list: in mclag_net.icls
 * @dev: the bridge port
 * @ifindex: its index, which is all that a frame remembers of where it came in
 * @mn: its namespace
 * @encap: how redirected frames cross it
 * @blocked: the bridge's frames do not cross it
 * @alive: it has carrier, and heartbeats pass both ways if they are on
 * @peer_id: of the PE that it leads to, or 0; with one, it blocks itself when it fails
 * @instance: see instance.h
 * @pinned: configured in its own right, so it stays without @paths
 * @paths: how many groups use it
 * @heartbeat: heartbeat.c's
 * @links: link.c's; empty unless @dev is a bond
 * @lock: guards writes to @encap to @instance, and @heartbeat; no lock nests inside it
 * @counts: frames, by attribute from MCLAG_A_ICL_DROP_FORGED
 * @hooks: on @dev
 * @vlans: of @dev
 * @rcu: frees it
 */
struct mclag_icl {
	struct list_head list;
	struct net_device *dev;
	int ifindex;
	struct mclag_net *mn;
	enum mclag_encap encap;
	bool blocked;
	bool alive;
	u32 peer_id;
	u8 instance;
	bool pinned;
	unsigned int paths;
	struct mclag_heartbeat heartbeat;
	struct list_head links;
	spinlock_t lock;	/* see above */
	atomic64_t counts[MCLAG_A_ICL_RETURNED - MCLAG_A_ICL_DROP_FORGED + 1];
	struct nf_hook_ops hooks[2];
	struct mclag_vlans vlans;
	struct rcu_head rcu;
};

/* The settings that a request names; the others are negative. */
struct mclag_icl_change {
	int encap;
	int blocked;
	s64 peer_id;
	int instance;
	int heartbeat;
};

#define mclag_for_each_icl(icl, mn) \
	list_for_each_entry_rcu(icl, &(mn)->icls, list, lockdep_rtnl_is_held())

#define mclag_icl_counter(icl, attr)	(&(icl)->counts[(attr) - MCLAG_A_ICL_DROP_FORGED])
#define mclag_icl_count(icl, what)	atomic64_inc(mclag_icl_counter(icl, MCLAG_A_ICL_##what))

static inline struct mclag_icl *mclag_icl_find(struct mclag_net *mn, int ifindex)
{
	struct mclag_icl *icl;

	mclag_for_each_icl(icl, mn)
		if (icl->ifindex == ifindex)
			return icl;
	return NULL;
}

/* A peer that has booted without the module would flood marks to its hosts. */
static inline bool mclag_icl_takes_marks(const struct mclag_icl *icl)
{
	return mclag_link_is_up(icl->dev) &&
	       (READ_ONCE(icl->alive) || !READ_ONCE(icl->heartbeat.unheard));
}

/* Whether our heartbeats say @flag. */
static inline bool mclag_icl_says(const struct mclag_icl *icl, enum mclag_beat flag)
{
	return READ_ONCE(icl->heartbeat.flags) & flag;
}

static inline bool mclag_icl_may_send_plain(const struct mclag_icl *icl)
{
	return mclag_icl_says(icl, MCLAG_BEAT_MARKS_FLOODS) &&
	       READ_ONCE(icl->heartbeat.peer.flags) & MCLAG_BEAT_TAKES_PLAIN;
}

/* Blocking stops the bridge's frames, both ways. */
static inline bool mclag_icl_blocks(struct mclag_icl *icl, const struct sk_buff *skb)
{
	if (likely(!READ_ONCE(icl->blocked)) || mclag_is_for_vlan_device(icl->dev, skb))
		return false;
	mclag_icl_count(icl, DROP_BLOCKED);
	return true;
}

struct mclag_icl *mclag_icl_get(struct net_device *dev);
void mclag_icl_put(struct mclag_icl *icl);
int mclag_icl_pin(struct net_device *dev, const struct mclag_icl_change *change);
void mclag_icl_unpin(struct mclag_icl *icl);
void mclag_icl_configure(struct mclag_icl *icl, const struct mclag_icl_change *change);
bool mclag_icl_describe(struct mclag_icl *icl, struct mclag_pe_link *link);
void mclag_icl_set_blocked(struct mclag_icl *icl, bool blocked);
void mclag_icl_update(struct mclag_icl *icl, bool news);

#endif
