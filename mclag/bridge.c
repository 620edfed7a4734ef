// SPDX-License-Identifier: GPL-2.0
/* What the module needs from the bridge: a port's VLANs, a frame's VLAN, and
 * the FDB.
 *
 * A frame reaches us after the bridge has stripped the tag of a VLAN that is
 * untagged on the port. Usually there is one such VLAN. Where there are more,
 * and only there, each frame's tag is noted as it enters the bridge.
 */
#include <linux/netfilter_bridge.h>

#include "bridge.h"
#include "gateway.h"
#include "group.h"

/**
 * struct mclag_bridge - the master of an ICL
 * @list: in mclag_net.bridges
 * @gateway: hook for frames that the bridge passes up
 * @noting: @note is registered
 * @note: hooks for frames from its ports and from its own stack
 * @rcu: frees it
 */
struct mclag_bridge {
	struct list_head list;
	struct nf_hook_ops gateway;
	bool noting;
	struct nf_hook_ops note[2];
	struct rcu_head rcu;
};

/* The frame that a task is bridging. Its clones share @head. */
struct entry_note {
	const struct task_struct *task;
	const void *head;
	int ifindex;
	__be16 tpid;
	u16 vid;
};

/* On PREEMPT_RT, one task that is bridging can preempt another. */
#define ENTRY_NOTES	(IS_ENABLED(CONFIG_PREEMPT_RT) ? 8 : 1)

struct entry_notes {
	struct entry_note notes[ENTRY_NOTES];
	unsigned int oldest;
};

static DEFINE_PER_CPU(struct entry_notes, entries);

static struct entry_note *own_note(struct entry_notes *cpu)
{
	unsigned int i;

	for (i = 0; i < ENTRY_NOTES; i++)
		if (cpu->notes[i].task == current)
			return &cpu->notes[i];
	return NULL;
}

static unsigned int note_entry(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct entry_notes *cpu = get_cpu_ptr(&entries);
	struct entry_note *note = own_note(cpu) ?: &cpu->notes[cpu->oldest++ % ENTRY_NOTES];
	u16 tci = 0;

	note->task = current;
	note->head = skb->head;
	note->ifindex = skb->dev->ifindex;
	if (skb_vlan_tag_present(skb)) {
		note->tpid = skb->vlan_proto;
		tci = skb_vlan_tag_get(skb);
	} else if (state->out && skb_headlen(skb) >= VLAN_ETH_HLEN) {
		note->tpid = skb_vlan_eth_hdr(skb)->h_vlan_proto;
		tci = ntohs(skb_vlan_eth_hdr(skb)->h_vlan_TCI);
	}
	note->vid = tci & VLAN_VID_MASK;
	put_cpu_ptr(&entries);
	return NF_ACCEPT;
}

/* 0 if the bridge does not filter. */
static __be16 bridge_tpid(const struct net_device *bridge)
{
	u16 proto;

	if (!bridge || !br_vlan_enabled(bridge) || br_vlan_get_proto(bridge, &proto))
		return 0;
	return htons(proto);
}

/* 0 if the frame was queued since, or copied. */
static u16 noted_vlan(const struct net_device *port, __be16 tpid, const struct sk_buff *skb)
{
	const struct entry_note *note = own_note(raw_cpu_ptr(&entries));
	struct net_device *entry;
	u16 vid = 0;

	if (!note || note->head != skb->head)
		return 0;
	if (note->vid && note->tpid == tpid)
		return note->vid;
	entry = dev_get_by_index_rcu(dev_net(port), note->ifindex);
	if (entry)
		br_vlan_get_pvid_rcu(entry, &vid);
	return vid;
}

static bool is_untagged(const struct net_device *port, u16 vid)
{
	struct bridge_vlan_info info;

	return vid && !br_vlan_get_info_rcu(port, vid, &info) &&
	       info.flags & BRIDGE_VLAN_INFO_UNTAGGED;
}

/* For its own stack, a bridge is one more port. Needs RCU. */
struct mclag_lan mclag_lan_at(struct net_device *port, u16 tci)
{
	struct net_device *bridge = netif_is_bridge_master(port) ? port : NULL;

	if (netif_is_bridge_port(port))
		bridge = netdev_master_upper_dev_get_rcu(port);
	return (struct mclag_lan){ .bridge = bridge, .tpid = bridge_tpid(bridge), .tci = tci };
}

/* Of a frame that the bridge has sent to @port. */
struct mclag_lan mclag_lan_sent(struct net_device *port, const struct mclag_vlans *vlans,
				const struct sk_buff *skb)
{
	struct mclag_lan lan = mclag_lan_at(port, 0);

	if (lan.tpid && skb_vlan_tag_present(skb)) {
		lan.tci = skb_vlan_tag_get(skb);
	} else if (lan.tpid) {
		if (READ_ONCE(vlans->ambiguous))
			lan.tci = noted_vlan(port, lan.tpid, skb);
		if (!is_untagged(port, lan.tci))
			lan.tci = READ_ONCE(vlans->native);
	}
	return lan;
}

/* Of a frame that @port has received. Fails if the bridge would drop it, or if it has a
 * tag that is not the bridge's kind.
 */
int mclag_lan_received(struct net_device *port, const struct sk_buff *skb, struct mclag_lan *lan)
{
	struct bridge_vlan_info info;
	u16 pvid = 0;

	*lan = mclag_lan_at(port, 0);
	if (!lan->tpid)
		return 0;
	if (skb_vlan_tag_present(skb)) {
		if (skb->vlan_proto != lan->tpid)
			return -EPROTO;
		lan->tci = skb_vlan_tag_get(skb);
	}
	if (lan->tci & VLAN_VID_MASK)
		return br_vlan_get_info_rcu(port, lan->tci & VLAN_VID_MASK, &info);
	br_vlan_get_pvid_rcu(port, &pvid);
	lan->tci |= pvid;
	return pvid ? 0 : -ENOENT;
}

/* Tags a frame as the bridge would for @port. */
enum mclag_tagging mclag_tag_for(struct net_device *port, struct sk_buff *skb,
				 struct mclag_lan lan)
{
	u16 vid = lan.tci & VLAN_VID_MASK;
	struct bridge_vlan_info info;

	if (!vid)
		return mclag_lan_at(port, 0).tpid ? MCLAG_TAG_REFUSED : MCLAG_TAG_KEPT;
	__vlan_hwaccel_clear_tag(skb);
	if (!lan.tpid || br_vlan_get_info_rcu(port, vid, &info))
		return MCLAG_TAG_REFUSED;
	if (!(info.flags & BRIDGE_VLAN_INFO_UNTAGGED))
		__vlan_hwaccel_put_tag(skb, lan.tpid, lan.tci);
	else if (!(info.flags & BRIDGE_VLAN_INFO_PVID) || lan.tci != vid ||
		 eth_type_vlan(skb_eth_hdr(skb)->h_proto))
		return MCLAG_TAG_LOST;
	return MCLAG_TAG_KEPT;
}

/* Where the bridge has @addr. br_fdb_find_port() needs RTNL; this is the same lookup
 * under RCU.
 */
struct net_device *mclag_fdb_port(struct mclag_lan lan, const u8 *addr)
{
	struct net_device_path_ctx ctx = { .dev = lan.bridge, .num_vlans = 1 };
	struct net_device_path path = {};

	if (!lan.bridge || is_multicast_ether_addr(addr))
		return NULL;
	ether_addr_copy(ctx.daddr, addr);
	ctx.vlan[0].id = lan.tci & VLAN_VID_MASK;
	ctx.vlan[0].proto = lan.tpid;
	if (lan.bridge->netdev_ops->ndo_fill_forward_path(&ctx, &path))
		return NULL;
	return (struct net_device *)ctx.dev;
}

/* As "bridge fdb flush dev PORT master nopermanent". Needs RTNL. */
void mclag_fdb_flush(struct net_device *port)
{
	struct net_device *bridge = mclag_bridge_of(port);
	struct {
		struct nlmsghdr header;
		struct ndmsg ndm;
		struct nlattr attr;
		u16 state_mask;
	} request = {
		.header.nlmsg_len = sizeof(request),
		.attr = { nla_attr_size(sizeof(u16)), NDA_NDM_STATE_MASK },
		.state_mask = NUD_PERMANENT,
	};

	if (bridge)
		compat_fdb_del_bulk(bridge, &request.header, &request.attr, port);
}

void mclag_vlans_read(struct mclag_vlans *vlans, struct net_device *port)
{
	bool filters = bridge_tpid(mclag_bridge_of(port));
	u16 vid, pvid = 0, native = 0, untagged = 0;
	struct bridge_vlan_info info;

	for (vid = 1; vid < VLAN_VID_MASK; vid++) {
		bool member = filters && !br_vlan_get_info(port, vid, &info);

		__assign_bit(vid, vlans->all, member);
		__assign_bit(vid, vlans->untagged,
			     member && info.flags & BRIDGE_VLAN_INFO_UNTAGGED);
		if (!member)
			continue;
		if (info.flags & BRIDGE_VLAN_INFO_PVID)
			pvid = vid;
		if (!(info.flags & BRIDGE_VLAN_INFO_UNTAGGED))
			continue;
		if (!untagged++ || info.flags & BRIDGE_VLAN_INFO_PVID)
			native = vid;
	}
	WRITE_ONCE(vlans->pvid, pvid);
	WRITE_ONCE(vlans->native, native);
	WRITE_ONCE(vlans->ambiguous, untagged > 1);
	vlans->stale = false;
}

static bool has_icl(struct mclag_net *mn, const struct net_device *bridge)
{
	struct mclag_icl *icl;

	mclag_for_each_icl(icl, mn)
		if (mclag_bridge_of(icl->dev) == bridge)
			return true;
	return false;
}

static bool has_ambiguous_port(struct mclag_net *mn, const struct net_device *bridge)
{
	struct mclag_group *group;
	struct mclag_icl *icl;
	unsigned long id;

	mclag_for_each_icl(icl, mn)
		if (icl->vlans.ambiguous && mclag_bridge_of(icl->dev) == bridge)
			return true;
	xa_for_each(&mn->groups, id, group)
		if (group->vlans.ambiguous &&
		    mclag_bridge_of(rtnl_dereference(group->bond)) == bridge)
			return true;
	return false;
}

static int set_noting(struct mclag_net *mn, struct mclag_bridge *bridge, bool noting)
{
	int err = 0;

	if (noting && !bridge->noting)
		err = nf_register_net_hooks(mn->net, bridge->note, ARRAY_SIZE(bridge->note));
	else if (!noting && bridge->noting)
		nf_unregister_net_hooks(mn->net, bridge->note, ARRAY_SIZE(bridge->note));
	bridge->noting = noting && !err;
	return err;
}

static int bridge_add(struct mclag_net *mn, struct net_device *dev)
{
	struct mclag_bridge *bridge;
	int err;

	list_for_each_entry(bridge, &mn->bridges, list)
		if (bridge->gateway.dev == dev)
			return 0;

	bridge = kzalloc_obj(*bridge);
	if (!bridge)
		return -ENOMEM;
	bridge->gateway = mclag_hook(dev, NF_NETDEV_INGRESS, mclag_gateway_ingress, NULL);
	bridge->note[0] = mclag_hook(dev, NF_NETDEV_EGRESS, note_entry, NULL);
	bridge->note[1] = mclag_hook(NULL, NF_BR_PRE_ROUTING, note_entry, bridge);
	bridge->note[1].pf = NFPROTO_BRIDGE;

	err = nf_register_net_hook(mn->net, &bridge->gateway);
	if (err)
		kfree(bridge);
	else
		list_add(&bridge->list, &mn->bridges);
	return err;
}

/* Puts @fn on every bridge of the namespace, or with NULL takes it off. */
int mclag_bridge_hook_set(struct mclag_net *mn, struct nf_hook_ops *hook, unsigned int hooknum,
			  nf_hookfn *fn)
{
	int err = 0;

	if (!fn == !hook->priv)
		return 0;
	if (fn) {
		hook->hook = fn;
		hook->pf = NFPROTO_BRIDGE;
		hook->hooknum = hooknum;
		hook->priority = NF_BR_PRI_FIRST;
		WRITE_ONCE(hook->priv, mn);
		err = nf_register_net_hook(mn->net, hook);
	} else {
		nf_unregister_net_hook(mn->net, hook);
	}
	if (!fn || err)
		WRITE_ONCE(hook->priv, NULL);
	return err;
}

/* Puts hooks on the bridges that need them, and on no others. */
int mclag_bridges_sync(struct mclag_net *mn)
{
	struct mclag_bridge *bridge, *next;
	struct mclag_icl *icl;
	int err = 0;

	mclag_for_each_icl(icl, mn)
		if (mclag_bridge_of(icl->dev))
			err = bridge_add(mn, mclag_bridge_of(icl->dev)) ?: err;

	list_for_each_entry_safe(bridge, next, &mn->bridges, list) {
		struct net_device *dev = bridge->gateway.dev;
		bool needed = has_icl(mn, dev);

		err = set_noting(mn, bridge, needed && has_ambiguous_port(mn, dev)) ?: err;
		if (needed)
			continue;
		nf_unregister_net_hook(mn->net, &bridge->gateway);
		list_del(&bridge->list);
		kfree_rcu(bridge, rcu);
	}
	return err;
}
