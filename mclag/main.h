/* SPDX-License-Identifier: GPL-2.0 */
/* RTNL guards all configuration, and every list and pointer in these headers,
 * unless a field says otherwise. Frames, timers and work read them under RCU.
 * A struct is written only by the .c file of its header.
 */
#ifndef MCLAG_MAIN_H
#define MCLAG_MAIN_H

#include <linux/idr.h>
#include <linux/mclag.h>
#include <linux/netfilter.h>
#include <linux/netlink.h>
#include <linux/workqueue.h>

/* What fits in an extack after the module's name. */
#define MCLAG_WHY_LEN	73

#define mclag_refuse(extack, err, fmt, ...) \
	({ NL_SET_ERR_MSG_FMT_MOD(extack, fmt, ##__VA_ARGS__); (err); })

/* Marks in mclag_net.groups. */
#define MCLAG_PROXIED	XA_MARK_0	/* group.c: some CPU's proxy_floods is set */
#define MCLAG_RECHECK	XA_MARK_1	/* recheck.c */

/**
 * struct mclag_net - a network namespace's share; each field names its owner
 * @net: the namespace
 * @groups: by id; group.c
 * @bonds: groups by their bond's ifindex; group.c
 * @n_groups: how many there are; group.c
 * @ports: a number for each member; member.c
 * @icls: every struct mclag_icl; icl.c
 * @bridges: a struct mclag_bridge for each master of an ICL; bridge.c
 * @promiscuous: ports that are kept so, by ifindex; promisc.c
 * @recheck: recheck.c
 * @sweep: finds the members that lost carrier together with another; monitor.c
 * @forwarding: how many groups have a working member; monitor.c
 * @fenced: ifindexes of former members that were left down; fence.c
 * @unfence: brings some of them back; fence.c
 * @link_check: finds closed members whose link is still up; fence.c
 * @port_hook: on every bridge, while its priv is set; port.c
 * @ifb_hook: likewise; detour.c
 * @lowered: ifindexes of devices whose carrier we keep off; svi.c
 * @node: this PE in its domain, or NULL; node.c
 */
struct mclag_net {
	struct net *net;
	struct xarray groups;
	struct xarray bonds;
	unsigned int n_groups;
	struct ida ports;
	struct list_head icls;
	struct list_head bridges;
	struct xarray promiscuous;
	struct work_struct recheck;
	struct delayed_work sweep;
	atomic_t forwarding;
	struct xarray fenced;
	struct delayed_work unfence;
	struct delayed_work link_check;
	struct nf_hook_ops port_hook;
	struct nf_hook_ops ifb_hook;
	struct xarray lowered;
	struct mclag_node *node;
};

struct mclag_net *mclag_pernet(const struct net *net);

/* xa_set_mark() would leave bottom halves on. */
static inline void mclag_xa_assign_mark(struct xarray *xa, unsigned long index, xa_mark_t mark,
					bool set)
{
	xa_lock_bh(xa);
	if (set)
		__xa_set_mark(xa, index, mark);
	else
		__xa_clear_mark(xa, index, mark);
	xa_unlock_bh(xa);
}

static inline u64 mclag_now(void)
{
	return jiffies64_to_msecs(get_jiffies_64());
}

#endif
