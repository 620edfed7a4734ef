// SPDX-License-Identifier: GPL-2.0
/* Generic netlink replies and notifications. None needs RTNL, so a failover is
 * reported while something else holds it.
 */
#include "member.h"
#include "netlink.h"
#include "report.h"

/* With three full sets of VLANs. */
#define GROUP_SIZE(members)	(2816 + 96 * (members))

static int put_stats(struct sk_buff *skb, const struct mclag_group *group)
{
	struct nlattr *nest = nla_nest_start(skb, MCLAG_A_GROUP_STATS);
	int attr, cpu;

	if (!nest)
		return -EMSGSIZE;
	for (attr = 1; attr <= MCLAG_A_STATS_MAX; attr++) {
		u64 sum = 0;

		if (attr == MCLAG_A_STATS_PAD)
			continue;
		for_each_possible_cpu(cpu)
			sum += READ_ONCE(per_cpu_ptr(group->cpu, cpu)->counts[attr]);
		if (nla_put_u64_64bit(skb, attr, sum, MCLAG_A_STATS_PAD))
			return -EMSGSIZE;
	}
	nla_nest_end(skb, nest);
	return 0;
}

static int put_member(struct sk_buff *skb, const struct mclag_member *member, u64 now)
{
	struct nlattr *nest = nla_nest_start(skb, MCLAG_A_GROUP_MEMBER);
	const struct mclag_lacp_info *partner = &member->lacp.partner;
	const struct mclag_member_watch *watch = &member->watch;

	if (!nest ||
	    nla_put_u32(skb, MCLAG_A_MEMBER_IFINDEX, member->dev->ifindex) ||
	    nla_put_string(skb, MCLAG_A_MEMBER_IFNAME, member->dev->name) ||
	    nla_put_u32(skb, MCLAG_A_MEMBER_STATE, watch->state) ||
	    (READ_ONCE(member->fence.keeps_link) &&
	     nla_put_u32(skb, MCLAG_A_MEMBER_KEEPS_LINK, 1)) ||
	    nla_put_u32(skb, MCLAG_A_MEMBER_FLAPS, watch->damp.flaps) ||
	    nla_put_u32(skb, MCLAG_A_MEMBER_DAMP_LEFT,
			mclag_damp_left(&watch->damp, &member->group->config.damp, now)))
		return -EMSGSIZE;
	if (!is_zero_ether_addr(partner->id.system) &&
	    (nla_put(skb, MCLAG_A_MEMBER_PARTNER_SYSTEM, ETH_ALEN, partner->id.system) ||
	     nla_put_u32(skb, MCLAG_A_MEMBER_PARTNER_KEY, ntohs(partner->id.key)) ||
	     nla_put_u32(skb, MCLAG_A_MEMBER_PARTNER_STATE, partner->state)))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_paths(struct sk_buff *skb, struct mclag_group *group)
{
	struct mclag_icl *icl, *selected;
	struct mclag_path *path;
	enum mclag_grade grade;

	selected = mclag_best_icl(group, NULL, &grade);
	mclag_for_each_path(path, icl, group) {
		struct nlattr *nest = nla_nest_start(skb, MCLAG_A_GROUP_PATH);

		if (!nest ||
		    nla_put_u32(skb, MCLAG_A_PATH_IFINDEX, icl->ifindex) ||
		    nla_put_string(skb, MCLAG_A_PATH_IFNAME, icl->dev->name) ||
		    nla_put_u32(skb, MCLAG_A_PATH_REACH, path->reach) ||
		    nla_put_u32(skb, MCLAG_A_PATH_DEAD_END, path->dead_end) ||
		    nla_put_u32(skb, MCLAG_A_PATH_UP, READ_ONCE(icl->alive)) ||
		    nla_put_u32(skb, MCLAG_A_PATH_SELECTED, icl == selected))
			return -EMSGSIZE;
		nla_nest_end(skb, nest);
	}
	return 0;
}

static int put_vlan_set(struct sk_buff *skb, int type, const unsigned long *set)
{
	unsigned int bits = (find_last_bit(set, VLAN_N_VID) + 1) % (VLAN_N_VID + 1);
	struct nlattr *attr;

	if (!bits)
		return 0;
	attr = nla_reserve(skb, type, BITS_TO_U32(bits) * sizeof(u32));
	if (!attr)
		return -EMSGSIZE;
	bitmap_to_arr32(nla_data(attr), set, bits);
	return 0;
}

static int put_bond(struct sk_buff *skb, const struct mclag_group *group)
{
	const struct net_device *bond = rcu_dereference(group->bond);
	const struct mclag_vlans *vlans = &group->vlans;

	if (!bond)
		return 0;
	return nla_put_u32(skb, MCLAG_A_GROUP_BOND, bond->ifindex) ||
	       nla_put_string(skb, MCLAG_A_GROUP_BOND_NAME, bond->name) ||
	       nla_put_u32(skb, MCLAG_A_GROUP_LACP, READ_ONCE(group->lacp)) ||
	       nla_put_u32(skb, MCLAG_A_GROUP_MTU, READ_ONCE(bond->mtu)) ||
	       nla_put_u32(skb, MCLAG_A_GROUP_VLAN_PVID, READ_ONCE(vlans->pvid)) ||
	       put_vlan_set(skb, MCLAG_A_GROUP_VLAN_SET, vlans->all) ||
	       put_vlan_set(skb, MCLAG_A_GROUP_VLAN_UNTAGGED, vlans->untagged) ||
	       put_vlan_set(skb, MCLAG_A_GROUP_VLAN_REFUSED, group->refused_vlans);
}

static int put_state(struct sk_buff *skb, struct mclag_group *group)
{
	const struct mclag_fsm *fsm = &group->monitor.fsm;
	u32 hold_time = group->config.hold_time;
	u64 now = mclag_now(), age = now - fsm->since;
	struct mclag_member *member;

	lockdep_assert_held(&group->lock);

	mclag_for_each_member(member, group)
		if (put_member(skb, member, now))
			return -EMSGSIZE;
	return mclag_settings_put(skb, &group->config) || put_paths(skb, group) ||
	       put_bond(skb, group) ||
	       nla_put_u32(skb, MCLAG_A_GROUP_HOLD, group->hold) ||
	       nla_put_u32(skb, MCLAG_A_GROUP_STANDING, group->ruling.flags) ||
	       nla_put_u32(skb, MCLAG_A_GROUP_STATE, fsm->state) ||
	       nla_put_u32(skb, MCLAG_A_GROUP_CAUSE, fsm->cause) ||
	       nla_put_u64_64bit(skb, MCLAG_A_GROUP_STATE_AGE, age, MCLAG_A_GROUP_PAD) ||
	       nla_put_u32(skb, MCLAG_A_GROUP_HOLD_LEFT,
			   fsm->state == MCLAG_STATE_LEAVING && age < hold_time ?
			   hold_time - age : 0) ||
	       (*group->fault && nla_put_string(skb, MCLAG_A_GROUP_FAULT, group->fault));
}

static int finish(struct sk_buff *skb, void *header, bool overflowed)
{
	if (overflowed) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

static int fill_group(struct sk_buff *skb, struct mclag_group *group, u32 portid, u32 seq,
		      int flags, u8 cmd)
{
	void *header = genlmsg_put(skb, portid, seq, &mclag_family, flags, cmd);
	bool overflowed;

	if (!header)
		return -EMSGSIZE;
	spin_lock_bh(&group->lock);
	overflowed = nla_put_u32(skb, MCLAG_A_GROUP_ID, group->id) || put_state(skb, group);
	spin_unlock_bh(&group->lock);

	/* A failover is not made to wait for the counters of every CPU. */
	return finish(skb, header, overflowed ||
		      nla_put_u32(skb, MCLAG_A_GROUP_IFINDEX, group->dev->ifindex) ||
		      nla_put_string(skb, MCLAG_A_GROUP_IFNAME, group->dev->name) ||
		      (cmd != MCLAG_CMD_GROUP_CHANGE_NTF && put_stats(skb, group)));
}

static int put_icl_counts(struct sk_buff *skb, struct mclag_icl *icl)
{
	int attr;

	for (attr = MCLAG_A_ICL_DROP_FORGED; attr <= MCLAG_A_ICL_RETURNED; attr++)
		if (attr != MCLAG_A_ICL_PAD &&
		    nla_put_u64_64bit(skb, attr, atomic64_read(mclag_icl_counter(icl, attr)),
				      MCLAG_A_ICL_PAD))
			return -EMSGSIZE;
	return 0;
}

static int put_icl_fault(struct sk_buff *skb, const struct mclag_icl *icl)
{
	char why[MCLAG_WHY_LEN] = "";
	struct mclag_link *link;

	rcu_read_lock();
	mclag_for_each_link(link, icl)
		if (mclag_link_is_silent(link))
			snprintf(why, sizeof(why), "link %s is silent", link->dev->name);
	rcu_read_unlock();
	if (READ_ONCE(icl->heartbeat.miswired))
		strscpy(why, "the peer has it at another place in its icl list", sizeof(why));
	if (READ_ONCE(icl->heartbeat.other_version))
		strscpy(why, "the peer runs another version of the module", sizeof(why));
	return *why ? nla_put_string(skb, MCLAG_A_ICL_FAULT, why) : 0;
}

static int fill_icl(struct sk_buff *skb, struct mclag_icl *icl, u32 portid, u32 seq, int flags,
		    u8 cmd)
{
	void *header = genlmsg_put(skb, portid, seq, &mclag_family, flags, cmd);

	if (!header)
		return -EMSGSIZE;
	return finish(skb, header,
		      nla_put_u32(skb, MCLAG_A_ICL_IFINDEX, icl->ifindex) ||
		      nla_put_string(skb, MCLAG_A_ICL_IFNAME, icl->dev->name) ||
		      nla_put_u32(skb, MCLAG_A_ICL_ENCAP, READ_ONCE(icl->encap)) ||
		      nla_put_u32(skb, MCLAG_A_ICL_BLOCKED, READ_ONCE(icl->blocked)) ||
		      nla_put_u32(skb, MCLAG_A_ICL_PEER, READ_ONCE(icl->peer_id)) ||
		      nla_put_u32(skb, MCLAG_A_ICL_INSTANCE, READ_ONCE(icl->instance)) ||
		      nla_put_u32(skb, MCLAG_A_ICL_HEARTBEAT, READ_ONCE(icl->heartbeat.interval)) ||
		      nla_put_u32(skb, MCLAG_A_ICL_ALIVE, READ_ONCE(icl->alive)) ||
		      nla_put_u32(skb, MCLAG_A_ICL_PEER_FLAGS,
				  READ_ONCE(icl->heartbeat.peer.flags)) ||
		      put_vlan_set(skb, MCLAG_A_ICL_VLAN_SET, icl->vlans.all) ||
		      put_icl_counts(skb, icl) || put_icl_fault(skb, icl));
}

static int put_peer(struct sk_buff *skb, u32 id, enum mclag_presence presence, u16 flags,
		    bool backup_alive)
{
	struct nlattr *nest = nla_nest_start(skb, MCLAG_A_NODE_PEER);

	if (!nest ||
	    nla_put_u32(skb, MCLAG_A_PEER_ID, id) ||
	    nla_put_u32(skb, MCLAG_A_PEER_PRESENCE, presence) ||
	    nla_put_u32(skb, MCLAG_A_PEER_DAEMON_UP, !!(flags & MCLAG_PE_DAEMON_UP)) ||
	    nla_put_u32(skb, MCLAG_A_PEER_DRAINED, !!(flags & MCLAG_PE_DRAINED)) ||
	    nla_put_u32(skb, MCLAG_A_PEER_BACKUP_ALIVE, backup_alive))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_node(struct sk_buff *skb, struct mclag_node *node,
		    const struct mclag_instance *instance)
{
	const struct mclag_topology *t = &instance->topology;
	unsigned long sure = t->heard & ~t->unsure & ~BIT(MCLAG_SELF);
	unsigned int slot, count;
	u32 missing[MCLAG_MAX_PES];

	lockdep_assert_held(&node->lock);

	mclag_for_each_slot(slot, sure)
		if (put_peer(skb, t->pes[slot].id,
			     t->partition & BIT(slot) ? MCLAG_PRESENCE_JOINED :
							MCLAG_PRESENCE_SPLIT,
			     t->pes[slot].flags, t->by_backup & BIT(slot)))
			return -EMSGSIZE;
	for (count = mclag_missing_pes(t, missing); count--;)
		if (put_peer(skb, missing[count], MCLAG_PRESENCE_MISSING, 0, false))
			return -EMSGSIZE;
	return nla_put_u32(skb, MCLAG_A_NODE_ID, t->pes[MCLAG_SELF].id) ||
	       nla_put_u32(skb, MCLAG_A_NODE_INSTANCES, node->n_instances) ||
	       nla_put_u32(skb, MCLAG_A_NODE_INSTANCE, instance->number) ||
	       nla_put_u32(skb, MCLAG_A_NODE_DECIDED, t->decided) ||
	       nla_put_u32(skb, MCLAG_A_NODE_WINS, t->ranking[0] == t->partition) ||
	       nla_put_u32(skb, MCLAG_A_NODE_GUARDED, mclag_is_guarded(t)) ||
	       nla_put_u32(skb, MCLAG_A_NODE_TREE_TURNS, t->tree_turns) ||
	       nla_put_u32(skb, MCLAG_A_NODE_BACKUP_IGNORED, node->backup.ignored) ||
	       nla_put_u64_64bit(skb, MCLAG_A_NODE_BACKUP_REFUSED, node->backup.refused,
				 MCLAG_A_NODE_PAD);
}

static int fill_node(struct sk_buff *skb, struct mclag_node *node,
		     const struct mclag_instance *instance, u32 portid, u32 seq, u8 cmd)
{
	void *header = genlmsg_put(skb, portid, seq, &mclag_family, 0, cmd);

	return header ? finish(skb, header, instance && put_node(skb, node, instance)) : -EMSGSIZE;
}

static int reply(struct sk_buff *skb, struct genl_info *info, int err)
{
	if (!err)
		return genlmsg_reply(skb, info);
	nlmsg_free(skb);
	return err;
}

int mclag_nl_group_get_doit(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *skb = genlmsg_new(GROUP_SIZE(MCLAG_MAX_MEMBERS), GFP_KERNEL);
	struct mclag_group *group;
	int err;

	if (!skb)
		return -ENOMEM;
	rcu_read_lock();
	err = mclag_request_group(info, &group) ?:
	      fill_group(skb, group, info->snd_portid, info->snd_seq, 0, MCLAG_CMD_GROUP_GET);
	rcu_read_unlock();
	return reply(skb, info, err);
}

int mclag_nl_icl_get_doit(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	struct mclag_icl *icl;
	int err;

	if (!skb)
		return -ENOMEM;
	rcu_read_lock();
	err = mclag_request_icl(info, &icl) ?:
	      fill_icl(skb, icl, info->snd_portid, info->snd_seq, 0, MCLAG_CMD_ICL_GET);
	rcu_read_unlock();
	return reply(skb, info, err);
}

int mclag_nl_node_get_doit(struct sk_buff *request, struct genl_info *info)
{
	struct mclag_node *node = mclag_node_of(mclag_pernet(genl_info_net(info)));
	struct sk_buff *skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	const struct nlattr *number = info->attrs[MCLAG_A_NODE_INSTANCE];
	int err;

	if (!skb)
		return -ENOMEM;
	if (node)
		mutex_lock(&node->lock);
	err = fill_node(skb, node,
			node ? mclag_instance_of(node, number ? nla_get_u32(number) : 0) : NULL,
			info->snd_portid, info->snd_seq, MCLAG_CMD_NODE_GET);
	if (node)
		mutex_unlock(&node->lock);
	return reply(skb, info, err);
}

int mclag_nl_group_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct mclag_net *mn = mclag_pernet(sock_net(skb->sk));
	struct mclag_group *group;
	unsigned long id;

	rcu_read_lock();
	xa_for_each_start(&mn->groups, id, group, cb->args[0]) {
		if (fill_group(skb, group, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
			       NLM_F_MULTI, MCLAG_CMD_GROUP_GET))
			break;
		cb->args[0] = id + 1;
	}
	rcu_read_unlock();
	return group && !skb->len ? -EMSGSIZE : skb->len;
}

int mclag_nl_icl_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct mclag_icl *icl;
	long position = 0;

	rcu_read_lock();
	mclag_for_each_icl(icl, mclag_pernet(sock_net(skb->sk))) {
		if (position++ < cb->args[0])
			continue;
		if (fill_icl(skb, icl, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, NLM_F_MULTI,
			     MCLAG_CMD_ICL_GET))
			break;
		cb->args[0] = position;
	}
	rcu_read_unlock();
	return skb->len;
}

/* Listeners that miss one get ENOBUFS, and must dump. */
static void broadcast(struct net *net, struct sk_buff *skb, int err)
{
	if (err) {
		nlmsg_free(skb);
		genl_set_err(&mclag_family, net, 0, MCLAG_NLGRP_EVENTS, -ENOBUFS);
	} else {
		genlmsg_multicast_netns(&mclag_family, net, skb, 0, MCLAG_NLGRP_EVENTS, GFP_ATOMIC);
	}
}

void mclag_group_notify(struct mclag_group *group, u8 cmd)
{
	struct net *net = group->mn->net;
	struct sk_buff *skb;

	if (!genl_has_listeners(&mclag_family, net, MCLAG_NLGRP_EVENTS))
		return;
	rcu_read_lock();
	skb = genlmsg_new(GROUP_SIZE(hweight_long(READ_ONCE(group->slots)) + 1), GFP_ATOMIC);
	broadcast(net, skb, skb ? fill_group(skb, group, 0, 0, 0, cmd) : -ENOMEM);
	rcu_read_unlock();
}

void mclag_icl_notify(struct mclag_icl *icl)
{
	struct sk_buff *skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_ATOMIC);

	broadcast(icl->mn->net, skb,
		  skb ? fill_icl(skb, icl, 0, 0, 0, MCLAG_CMD_ICL_CHANGE_NTF) : -ENOMEM);
}

void mclag_node_notify(struct mclag_node *node, const struct mclag_instance *instance)
{
	struct sk_buff *skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);

	broadcast(node->mn->net, skb,
		  skb ? fill_node(skb, node, instance, 0, 0, MCLAG_CMD_NODE_CHANGE_NTF) : -ENOMEM);
}
