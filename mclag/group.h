/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_GROUP_H
#define MCLAG_GROUP_H

#include "monitor.h"
#include "path.h"
#include "settings.h"

struct mclag_member;

/* What has become of a group's bond. */
enum mclag_bond_state {
	MCLAG_BOND_UNBOUND,	/* the stand-in is in none, and stands for nothing */
	MCLAG_BOND_MISSING,	/* deleted, or yet to be made */
	MCLAG_BOND_DOWN,	/* or off its bridge */

	/* From here on, the members may be in the CE's LAG. */
	MCLAG_BOND_DORMANT,	/* up, but no bridge sends to it yet */
	MCLAG_BOND_UP,
};

/**
 * struct mclag_group_cpu - a group's share of one CPU
 * @proxy_floods: the bridge floods nothing to the bond, so the group's copy is
 *	made from the ICL's. Two hooks read it for one frame, and must agree.
 * @counts: frames, by attribute
 */
struct mclag_group_cpu {
	bool proxy_floods;
	u64 counts[MCLAG_A_STATS_MAX + 1];
};

/**
 * struct mclag_group - an MC-LAG group; the private part of its stand-in
 * @dev: the stand-in
 * @mn: its namespace
 * @bond: the stand-in's master, or NULL
 * @bond_state: of @bond
 * @lacp: it is 802.3ad, and not a static LAG
 * @bridged: it or the primary ICL is on a bridge, or has been
 * @id: MC-LAG Group ID
 * @cpu: per CPU
 * @hold: in force; @config has the one that is asked for
 * @config: settings
 * @slots: member.c's; which of @members are taken
 * @members: member.c's; the bond's other slaves
 * @paths: path.c's; the ICLs, primary first
 * @monitor: monitor.c's
 * @ruling: what the domain means for it; all zero without a node
 * @lock: guards writes to @bond_state, @hold, @config, @ruling, @overridden and
 *	@fault, and what the other owners say. A bond's mode_lock nests inside it.
 * @overridden: the settings that have been changed since mclag_group_try()
 * @fault: the precondition that fails, or empty
 * @hooks: egress of the bond and of the stand-in
 * @vlan_watch: ingress of the bond, while its dev is set
 * @vlans: of the bond
 * @refuses: what the bridge does not give the bond; see port.h
 * @refused_vlans: what @vlan_watch has seen; changed atomically
 * @instance: instance.c's, under the node's lock
 * @legs: by slot, what each PE says of it; likewise, and flood.c's
 */
struct mclag_group {
	struct net_device *dev;
	struct mclag_net *mn;
	struct net_device __rcu *bond;
	enum mclag_bond_state bond_state;
	bool lacp;
	bool bridged;
	u16 id;
	struct mclag_group_cpu __percpu *cpu;
	u32 hold;
	struct mclag_config config;
	unsigned long slots;
	struct mclag_member __rcu *members[MCLAG_MAX_MEMBERS];
	struct mclag_path paths[MCLAG_MAX_PATHS];
	struct mclag_monitor monitor;
	struct mclag_ruling ruling;

	spinlock_t lock ____cacheline_aligned_in_smp;	/* see above */
	u64 overridden;
	char fault[MCLAG_WHY_LEN];
	struct nf_hook_ops hooks[2];
	struct nf_hook_ops vlan_watch;
	struct mclag_vlans vlans;
	u8 refuses;
	DECLARE_BITMAP(refused_vlans, VLAN_N_VID);
	u8 instance;
	u8 legs[MCLAG_SLOTS];
};

#define mclag_count(group, what) this_cpu_inc((group)->cpu->counts[MCLAG_A_STATS_##what])

/* Whether its members may be in the CE's LAG. */
static inline bool mclag_group_is_open(const struct mclag_group *group)
{
	return READ_ONCE(group->bond_state) >= MCLAG_BOND_DORMANT && !READ_ONCE(group->hold);
}

/* No flow is shared with an ICL or left to the peer. */
static inline bool mclag_group_uses_members_only(const struct mclag_group *group)
{
	return READ_ONCE(group->monitor.fsm.state) == MCLAG_STATE_STANDBY &&
	       READ_ONCE(group->config.min_links) == 1 && !READ_ONCE(group->config.yield_floods);
}

static inline u8 mclag_group_leg(const struct mclag_group *group)
{
	return READ_ONCE(group->config.hold) | READ_ONCE(group->monitor.leg);
}

static inline struct mclag_group *mclag_group_of_bond(const struct net_device *dev)
{
	return xa_load(&mclag_pernet(dev_net(dev))->bonds, dev->ifindex);
}

int mclag_group_init(struct mclag_group *group);
void mclag_group_destroy(struct mclag_group *group);
int mclag_group_register(struct net_device *dev, u32 id, const struct mclag_path_list *list,
			 const struct mclag_change *change, enum mclag_bond_state state,
			 struct netlink_ext_ack *extack);
void mclag_group_unregister(struct mclag_group *group);

int mclag_group_bind(struct mclag_group *group, struct net_device *bond);
void mclag_group_lose_standin(struct mclag_group *group);
void mclag_group_unbind(struct mclag_group *group);
void mclag_group_follow_bond(struct mclag_group *group, bool going_down);
void mclag_group_read_port(struct mclag_group *group, struct net_device *bond);
void mclag_group_read_mode(struct mclag_group *group);
void mclag_group_watch_vlans(struct mclag_group *group, struct net_device *bond);
void mclag_group_note_refused(struct mclag_group *group, u16 vid);
bool mclag_group_set_fault(struct mclag_group *group, const char *why);

void mclag_group_configure(struct mclag_group *group, const struct mclag_change *change);
void mclag_group_try(struct mclag_group *group, const struct mclag_change *change,
		     struct mclag_change *undo);
void mclag_group_undo(struct mclag_group *group, struct mclag_change *undo);
void mclag_group_set_ruling(struct mclag_group *group, struct mclag_ruling ruling);

#endif
