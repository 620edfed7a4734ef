/* SPDX-License-Identifier: GPL-2.0 */
/* RTNL guards all configuration and every list and pointer here, unless a
 * member says otherwise. Frames, timers and work read them under RCU.
 */
#ifndef MCLAG_PRIVATE_H
#define MCLAG_PRIVATE_H

#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/netfilter.h>
#include <linux/xarray.h>
#include <net/genetlink.h>
#include <net/rtnetlink.h>

#include "bonding.h"
#include "fsm.h"

/* What fits in an extack after the module's name. */
#define MCLAG_WHY_LEN	73

#define mclag_refuse(extack, err, fmt, ...) \
	({ NL_SET_ERR_MSG_FMT_MOD(extack, fmt, ##__VA_ARGS__); (err); })

/* Marks in mclag_net.groups. */
#define MCLAG_COVERED	XA_MARK_0	/* the bridge makes no copies for the bond */
#define MCLAG_RECHECK	XA_MARK_1

/**
 * struct mclag_net - a network namespace's share
 * @net: the namespace
 * @groups: by id
 * @bonds: groups by their bond's ifindex
 * @n_groups: how many there are
 * @icls: every struct mclag_icl
 * @bridges: a struct mclag_bridge for each master of an ICL
 * @recheck: does under RTNL what cannot be done where the need arises
 * @sweep: finds the members that lost carrier together with another
 * @fenced: ifindexes of former members that we left down; see member.c
 * @unfence: brings some of them back
 * @forwarding: how many groups have a working member
 * @lease_end: when the helper stops counting as running; 0 if none ever did
 * @rank: see the lease's attribute
 */
struct mclag_net {
	struct net *net;
	struct xarray groups;
	struct xarray bonds;
	unsigned int n_groups;
	struct list_head icls;
	struct list_head bridges;
	struct work_struct recheck;
	struct delayed_work sweep;
	struct xarray fenced;
	struct delayed_work unfence;
	atomic_t forwarding;
	u64 lease_end;
	u64 rank;
};

/**
 * struct mclag_vlans - a bridge port's VLANs, as of the last recheck
 * @all: those that it is in
 * @count: how many
 * @digest: of those, their tagging and the PVID
 * @native: one that leaves untagged, the PVID if that does; 0 if none
 * @ambiguous: more than one leaves untagged
 * @stale: the bridge has announced a change since
 */
struct mclag_vlans {
	DECLARE_BITMAP(all, VLAN_N_VID);
	u32 count;
	u32 digest;
	u16 native;
	bool ambiguous;
	bool stale;
};

/**
 * struct mclag_icl - an inter-chassis link, shared by groups
 * @list: in mclag_net.icls
 * @dev: the bridge port
 * @ifindex: its index, which is all that a frame remembers of where it came in
 * @mn: its namespace
 * @encap: how redirected frames cross it
 * @blocked: unmarked frames do not cross it
 * @alive: it has carrier, and heartbeats pass both ways if they are on
 * @unheard: no heartbeat has come since it was new, or last lost carrier
 * @ring: it blocks itself when it fails
 * @pinned: configured in its own right, so it stays without users
 * @users: paths that name it
 * @lock: guards writes to @blocked to @unheard, and @heartbeat to @tripped
 * @heartbeat: interval, or 0
 * @missed: heartbeats sent since one was received
 * @peer_flags: from the last one received
 * @peer_rank: likewise
 * @peer_heartbeat: likewise
 * @contested: the peer was alive when it failed, for all the helper has said
 * @tripped: the watchdog holds every group because it failed
 * @timer: sends heartbeats
 * @hooks: on @dev
 * @links: hooks on the slaves of @dev, if that is a bond
 * @vlans: of @dev
 * @drop_forged: see the attribute
 * @drop_unknown: likewise
 * @drop_blocked: likewise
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
	bool unheard;
	bool ring;
	bool pinned;
	unsigned int users;
	spinlock_t lock;	/* see above */
	u32 heartbeat;
	u8 missed;
	u8 peer_flags;
	u64 peer_rank;
	u32 peer_heartbeat;
	bool contested;
	bool tripped;
	struct timer_list timer;
	struct nf_hook_ops hooks[2];
	struct list_head links;
	struct mclag_vlans vlans;
	atomic_long_t drop_forged;
	atomic_long_t drop_unknown;
	atomic_long_t drop_blocked;
	struct rcu_head rcu;
};

/**
 * struct mclag_path - one ICL, as one group sees it
 * @icl: NULL if the slot is empty
 * @reach: the helper's word that the CE lies this way; under the group's lock
 * @dead_end: the far module's word that it does not; under the group's lock
 * @told_dead_end: our last word to it; under the group's lock
 * @heard: when it last said so; under the group's lock
 */
struct mclag_path {
	struct mclag_icl __rcu *icl;
	bool reach;
	bool dead_end;
	bool told_dead_end;
	u64 heard;
};

/**
 * struct mclag_member - a real slave of a group's bond
 * @dev: the port
 * @slave: the bond's state for it
 * @group: its group
 * @link_epoch: carrier losses that the stack had caught up with, when it last
 *	found carrier. Until it has, a returning port's qdisc drops everything.
 * @lacp_epoch: carrier losses before the CE last said that it collects, or -1.
 *	The bond's own record survives a flap that miimon missed.
 * @withheld: used only if nothing else works: it flaps, or has only just returned
 * @slot: index in the group
 * @closed: set down by us, to hold it out of a static LAG
 * @state: when the monitor last looked
 * @seen_epoch: carrier losses by then
 * @partner: who was at the other end then
 * @settled: when it will have worked for long enough; 0 if it always has
 * @damp: its flaps
 * @announce: the CE must hear of a change at once
 * @announced: when it last got an LACPDU of ours
 * @hooks: egress, and ingress for 802.3ad
 * @rcu: frees it
 *
 * The group's lock guards writes to @lacp_epoch, @withheld and @state to @announced.
 */
struct mclag_member {
	struct net_device *dev;
	struct slave *slave;
	struct mclag_group *group;
	int link_epoch;
	int lacp_epoch;
	bool withheld;
	u8 slot;
	bool closed;
	enum mclag_member_state state;
	int seen_epoch;
	struct mclag_lacp_info partner;
	u64 settled;
	struct mclag_damp damp;
	bool announce;
	u64 announced;
	struct nf_hook_ops hooks[2];
	struct rcu_head rcu;
};

/* One for each settable attribute; written under the group's lock. */
struct mclag_config {
	u32 min_links;
	u32 hold_time;
	struct mclag_damp_config damp;
	u32 hop_limit;
	u32 hold;
	u32 lacp_node;
	u32 lacp_fallback;
	u32 pass_floods;
	u32 yield_floods;
	u8 lacp_system[ETH_ALEN];
};

/* The settings that a request names. The rest of @to is undefined. */
struct mclag_change {
	unsigned long given;	/* a bit for each attribute */
	struct mclag_config to;
};

struct mclag_stats {
	unsigned long count[MCLAG_A_STATS_PAD];	/* by attribute */
};

/**
 * struct mclag_group - an MC-LAG group; the private part of its stand-in
 * @dev: the stand-in
 * @mn: its namespace
 * @bond: the stand-in's master, or NULL
 * @lacp: the bond is 802.3ad
 * @bridged: its bond or its primary ICL is on a bridge, or has been
 * @fit: the bond is up, and on a bridge if @bridged
 * @open: it is fit, and the members are not held
 * @steady: a frame may stay on the working member that the bond chose
 * @covered: as MCLAG_COVERED
 * @orphan: it stands for a bond that does not exist
 * @lends_speed: the bond still counts the speed that the stand-in had when enslaved
 * @id: MC-LAG Group ID
 * @fallback: the slot that forwards without LACP, or MCLAG_CHOICE_NONE
 * @slots: which of @members are taken
 * @stats: counters
 * @config: settings
 * @paths: the ICLs, primary first
 * @members: the bond's other slaves
 * @lock: guards writes to @fit, @open, @steady, @fallback and @config, and @fsm to @fault
 * @fsm: the ICL's membership
 * @loss: why a member was last lost
 * @forwarding: counted in mclag_net.forwarding
 * @changed: listeners have not heard of something yet
 * @minor_change: likewise, but it can go with the next notification or poll
 * @dying: the monitor must not run again
 * @told: when dead ends were last repeated
 * @vlan_text: @vlans, for people
 * @fault: the precondition that fails, or empty
 * @kicked: bit 0 is set while the monitor is due to run at once
 * @monitor: follows the members, and runs @fsm
 * @hooks: egress of the bond and of the stand-in
 * @vlans: of the bond
 */
struct mclag_group {
	struct net_device *dev;
	struct mclag_net *mn;
	struct net_device __rcu *bond;
	bool lacp;
	bool bridged;
	bool fit;
	bool open;
	bool steady;
	bool covered;
	bool orphan;
	bool lends_speed;
	u16 id;
	int fallback;
	unsigned long slots;
	struct mclag_stats __percpu *stats;
	struct mclag_config config;
	struct mclag_path paths[MCLAG_MAX_PATHS];
	struct mclag_member __rcu *members[MCLAG_MAX_MEMBERS];

	spinlock_t lock ____cacheline_aligned_in_smp;	/* see above */
	struct mclag_fsm fsm;
	enum mclag_cause loss;
	bool forwarding;
	bool changed;
	bool minor_change;
	bool dying;
	u64 told;
	char vlan_text[64];
	char fault[MCLAG_WHY_LEN];
	unsigned long kicked;
	struct delayed_work monitor;
	struct nf_hook_ops hooks[2];
	struct mclag_vlans vlans;
};

/* The ICLs that a request names. */
struct mclag_path_list {
	struct net_device *dev[MCLAG_MAX_PATHS];
	bool reach[MCLAG_MAX_PATHS];
	unsigned int count;
};

extern const u8 mclag_slow_protocols[ETH_ALEN];

#define mclag_count(group, what) this_cpu_inc((group)->stats->count[MCLAG_A_STATS_##what])

static inline struct mclag_member *mclag_member_from(const struct mclag_group *group, int slot)
{
	unsigned long slots = READ_ONCE(group->slots) & ~(BIT(slot) - 1);
	struct mclag_member *member = NULL;

	for (; slots && !member; slots &= slots - 1)
		member = rcu_dereference_rtnl(group->members[__ffs(slots)]);
	return member;
}

static inline struct mclag_icl *mclag_path_icl(const struct mclag_path *path)
{
	return rcu_dereference_rtnl(path->icl);
}

#define mclag_for_each_member(member, group)				\
	for (member = mclag_member_from(group, 0); member;		\
	     member = mclag_member_from(group, member->slot + 1))

#define mclag_for_each_path(path, link, group)					\
	for (path = (group)->paths; path < (group)->paths + MCLAG_MAX_PATHS &&	\
	     (link = mclag_path_icl(path)); path++)

#define mclag_for_each_icl(icl, mn) \
	list_for_each_entry_rcu(icl, &(mn)->icls, list, lockdep_rtnl_is_held())

static inline u64 mclag_now(void)
{
	return jiffies64_to_msecs(get_jiffies_64());
}

static inline bool mclag_link_is_up(const struct net_device *dev)
{
	return netif_running(dev) && netif_carrier_ok(dev);
}

/* A peer that has booted without the module would flood marks to its hosts. */
static inline bool mclag_icl_takes_marks(const struct mclag_icl *icl)
{
	return mclag_link_is_up(icl->dev) && (READ_ONCE(icl->alive) || !READ_ONCE(icl->unheard));
}

static inline int mclag_link_epoch(const struct net_device *dev)
{
	return atomic_read(&dev->carrier_down_count);
}

/* The result lasts as long as the caller's RTNL or RCU. A port that is leaving
 * still has its flag during NETDEV_CHANGEUPPER, but no master.
 */
static inline struct net_device *mclag_bridge_of(struct net_device *port)
{
	struct net_device *bridge;

	if (!port || !netif_is_bridge_port(port))
		return NULL;
	rcu_read_lock();
	bridge = netdev_master_upper_dev_get_rcu(port);
	rcu_read_unlock();
	return bridge;
}

/* Many plain NICs report a switch ID too. The ports of a chip that forwards on
 * its own are DSA's, or are tied to their namespace.
 */
static inline bool mclag_is_switch_port(struct net_device *dev)
{
	struct netdev_phys_item_id id = {};

	if (dev_get_port_parent_id(dev, &id, false))
		return false;
	return netdev_is_netns_immutable(dev) ||
	       (dev->dev.type && !strcmp(dev->dev.type->name, "dsa"));
}

/* Last, so that the operator's own rules see every frame first. */
static inline struct nf_hook_ops mclag_hook(struct net_device *dev, unsigned int hooknum,
					    nf_hookfn *fn, void *priv)
{
	return (struct nf_hook_ops) {
		.hook = fn, .dev = dev, .priv = priv, .pf = NFPROTO_NETDEV,
		.hooknum = hooknum, .priority = INT_MAX - 1,
	};
}

/* With any other destination it is a host's frame, and is bridged like the rest. */
static inline bool mclag_is_slow_protocol(const struct sk_buff *skb)
{
	return unlikely(skb->protocol == htons(ETH_P_SLOW)) &&
	       skb_mac_header(skb) + ETH_HLEN <= skb_tail_pointer(skb) &&
	       ether_addr_equal(eth_hdr(skb)->h_dest, mclag_slow_protocols);
}

/* Whether the CE would get a frame put on @member now. */
static inline bool mclag_member_works(const struct mclag_member *member)
{
	const struct mclag_group *group = member->group;
	int epoch = mclag_link_epoch(member->dev);

	if (!READ_ONCE(group->open) || READ_ONCE(member->link_epoch) != epoch ||
	    !mclag_slave_can_tx(member->slave))
		return false;
	return !READ_ONCE(group->lacp) ||
	       (READ_ONCE(member->lacp_epoch) == epoch && mclag_slave_ce_collects(member->slave));
}

static inline bool mclag_member_is_fallback(const struct mclag_member *member)
{
	return READ_ONCE(member->group->fallback) == member->slot &&
	       READ_ONCE(member->group->open) && mclag_link_is_up(member->dev) &&
	       mclag_slave_gave_up_lacp(member->slave);
}

/* beacon.c */
void mclag_beacon_init(struct mclag_icl *icl);
void mclag_beacon_refresh(struct mclag_icl *icl);
void mclag_beacon_set_interval(struct mclag_icl *icl, u32 heartbeat);
void mclag_beacon_send(struct mclag_icl *icl, u16 group, u8 flags);
bool mclag_beacon_receive(struct mclag_icl *icl, const struct sk_buff *skb, u16 group);
void mclag_lease_renew(struct mclag_net *mn, u32 time, u64 rank, bool rival);
u32 mclag_watchdog_hold(struct mclag_net *mn, u32 hold);

/* check.c */
int mclag_check_icl(struct net_device *dev, struct netlink_ext_ack *extack);
int mclag_check_member(const struct mclag_group *group, struct net_device *dev,
		       struct netlink_ext_ack *extack);
int mclag_check_room(const struct mclag_icl *icl, struct netlink_ext_ack *extack);
int mclag_check_group(struct net_device *bond, const struct mclag_path_list *list,
		      struct netlink_ext_ack *extack);
void mclag_recheck_later(struct mclag_net *mn, struct mclag_group *group);
void mclag_recheck_work(struct work_struct *work);

/* events.c */
int mclag_events_init(void);
void mclag_events_exit(void);

/* forward.c */
nf_hookfn mclag_bond_egress, mclag_member_egress, mclag_standin_egress;
struct mclag_icl *mclag_view_group(struct mclag_group *group, const struct mclag_icl *except,
				   struct mclag_view *view);
struct mclag_icl *mclag_best_icl(struct mclag_group *group, const struct mclag_icl *except,
				 enum mclag_grade *grade);
void mclag_steer(struct mclag_group *group, struct sk_buff *skb);
void mclag_forward_marked(struct mclag_group *group, struct mclag_icl *in, struct sk_buff *skb,
			  const struct mclag_mark *mark);

/* gateway.c */
nf_hookfn mclag_gateway_ingress;
void mclag_gateway_receive(struct mclag_icl *in, struct sk_buff *skb,
			   const struct mclag_mark *mark);

/* group.c */
struct mclag_group *mclag_group_of_bond(const struct net_device *dev);
void mclag_group_init(struct mclag_group *group, struct net_device *dev);
int mclag_group_register(struct mclag_group *group, u32 id, const struct mclag_path_list *list,
			 struct netlink_ext_ack *extack);
void mclag_group_unregister(struct mclag_group *group);
int mclag_group_bind(struct mclag_group *group, struct net_device *bond);
void mclag_group_unbind(struct mclag_group *group);
void mclag_group_get_paths(const struct mclag_group *group, const struct net_device *except,
			   struct mclag_path_list *list);
int mclag_group_set_paths(struct mclag_group *group, const struct mclag_path_list *list);
void mclag_group_set_reach(struct mclag_group *group, const struct mclag_path_list *list);
void mclag_group_configure(struct mclag_group *group, const struct mclag_change *change);
void mclag_group_read_vlans(struct mclag_group *group, struct net_device *bond);
void mclag_group_follow_bond(struct mclag_group *group, bool going_down);
void mclag_group_update_open(struct mclag_group *group);

/* icl.c */
struct mclag_icl *mclag_icl_find(struct mclag_net *mn, int ifindex);
struct mclag_icl *mclag_icl_get(struct net_device *dev);
void mclag_icl_put(struct mclag_icl *icl);
void mclag_icl_set_pinned(struct mclag_icl *icl, bool pinned);
int mclag_icl_add_link(struct mclag_icl *icl, struct net_device *dev);
void mclag_icl_del_link(struct mclag_icl *icl, struct net_device *dev);
void mclag_icl_xmit(struct mclag_icl *icl, struct sk_buff *skb);

/* lacp.c */
nf_hookfn mclag_lacp_ingress;
unsigned int mclag_lacp_egress(struct mclag_member *member, struct sk_buff *skb);
void mclag_lacp_announce(struct mclag_member *member);

/* main.c */
struct mclag_net *mclag_pernet(const struct net *net);

/* mark.c */
bool mclag_skb_looks_marked(const struct sk_buff *skb);
struct sk_buff *mclag_skb_mark(struct sk_buff *skb, const struct mclag_mark *mark);
struct sk_buff *mclag_skb_unmark(struct sk_buff *skb, struct mclag_mark *mark);

/* member.c */
struct mclag_member *mclag_member_find(struct mclag_group *group, const struct net_device *dev);
int mclag_member_add(struct mclag_group *group, struct net_device *dev);
void mclag_member_del(struct mclag_member *member);
void mclag_member_follow_link(struct mclag_member *member);
void mclag_member_hold_static(struct mclag_member *member, bool hold);
void mclag_member_fence(struct mclag_member *member);
void mclag_unfence_work(struct work_struct *work);

/* monitor.c */
void mclag_monitor_work(struct work_struct *work);
void mclag_monitor_sweep(struct work_struct *work);
void mclag_monitor_kick(struct mclag_group *group);
void mclag_monitor_report(struct mclag_group *group);
void mclag_monitor_report_all(struct mclag_net *mn);

/* netlink.c */
extern struct genl_family mclag_family;
int mclag_request_group(struct genl_info *info, struct mclag_group **group);

/* redirect.c */
void mclag_send_marked(struct mclag_group *group, struct mclag_icl *icl, struct sk_buff *skb,
		       const struct mclag_mark *mark);
void mclag_redirect(struct mclag_group *group, struct mclag_icl *icl, struct sk_buff *skb);
bool mclag_cover_groups(struct mclag_icl *icl, struct sk_buff *skb);

/* report.c */
int mclag_group_get_doit(struct sk_buff *skb, struct genl_info *info);
int mclag_group_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
int mclag_icl_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
void mclag_group_notify(struct mclag_group *group, u8 cmd);
void mclag_icl_notify(struct mclag_icl *icl);

/* settings.c */
int mclag_settings_put(struct sk_buff *skb, const struct mclag_config *config);
int mclag_settings_parse(struct genl_info *info, struct mclag_change *change);
void mclag_settings_apply(struct mclag_config *config, const struct mclag_change *change);

/* standin.c */
extern struct rtnl_link_ops mclag_link_ops;
struct mclag_group *mclag_group_of_standin(const struct net_device *dev);

/* vlan.c */
void mclag_vlans_read(struct mclag_vlans *vlans, struct net_device *port);
int mclag_bridges_sync(struct mclag_net *mn);
u16 mclag_vlan_of(struct net_device *port, const struct mclag_vlans *vlans,
		  const struct sk_buff *skb);
bool mclag_vlan_tag_for(struct net_device *port, struct sk_buff *skb, u16 vid, u8 priority);
const struct net_device *mclag_fdb_port(struct net_device *port, const u8 *addr, u16 vid);

#endif
