// SPDX-License-Identifier: GPL-2.0
/* Reads what the module says of its groups, and passes it to the domain. */
#include <err.h>
#include <stdlib.h>

#include "daemon/daemon.h"

#define EVENTS_PER_TURN		256
#define LACP_DISTRIBUTING	0x20

struct observer {
	struct daemon *d;
	bool dumping;
	bool icl_news;
};

static void read_partner(struct bond_facts *bond, const struct nl_attrs *member)
{
	const struct nlattr *system = member->at[MCLAG_A_MEMBER_PARTNER_SYSTEM];
	u16 key = nl_uint(member->at[MCLAG_A_MEMBER_PARTNER_KEY]);

	if (!system)
		return;
	if (mac_is_zero(bond->partner_system)) {
		memcpy(bond->partner_system, mnl_attr_get_payload(system), ETH_ALEN);
		bond->partner_key = key;
	}
	bond->partners_differ |= key != bond->partner_key ||
				 memcmp(bond->partner_system, mnl_attr_get_payload(system),
					ETH_ALEN) != 0;
}

static void read_member(struct group *g, const struct nl_attrs *member)
{
	u32 state = nl_uint(member->at[MCLAG_A_MEMBER_STATE]);
	struct group_status *status = &g->status;

	/* A dampened member still takes what peers redirect to it. */
	bool works = state <= MCLAG_MEMBER_STATE_FALLBACK;

	status->in_service += works;
	status->ready += state != MCLAG_MEMBER_STATE_NO_CARRIER &&
			 state != MCLAG_MEMBER_STATE_NO_PARTNER;
	status->no_partner |= state == MCLAG_MEMBER_STATE_NO_PARTNER ||
			      state == MCLAG_MEMBER_STATE_FALLBACK;
	g->negotiating |= state >= MCLAG_MEMBER_STATE_NO_PARTNER && !status->settings.hold;
	g->ce_sends |= works ||
		nl_uint(member->at[MCLAG_A_MEMBER_PARTNER_STATE]) & LACP_DISTRIBUTING;
	read_partner(&status->bond, member);
}

static void read_path(struct daemon *d, struct group *g, const struct nl_attrs *path)
{
	const struct icl *icl = icl_by_index(d, (int)nl_uint(path->at[MCLAG_A_PATH_IFINDEX]));

	for (u32 i = 0; icl && i < g->config.n_paths; i++)
		if (g->config.path[i] == icl->peer)
			g->status.settings.reach[i] = nl_uint(path->at[MCLAG_A_PATH_REACH]);
}

static void read_status(struct daemon *d, struct group *g, const struct nlmsghdr *nlh,
			const struct nlattr *const *at)
{
	struct group_status *status = &g->status, old = *status;
	const struct nlattr *attr;
	struct nl_attrs nested;

	*status = (struct group_status){
		.exists = true,
		.icl_state = nl_uint(at[MCLAG_A_GROUP_STATE]),
		.bond.present = at[MCLAG_A_GROUP_BOND],
		.bond.lacp = nl_uint(at[MCLAG_A_GROUP_LACP]),
		.bond.mtu = nl_uint(at[MCLAG_A_GROUP_MTU]),
		.bond.vlan_count = nl_uint(at[MCLAG_A_GROUP_VLAN_COUNT]),
		.bond.vlan_digest = nl_uint(at[MCLAG_A_GROUP_VLAN_DIGEST]),
		.settings.hold = nl_uint(at[MCLAG_A_GROUP_HOLD]),
		.settings.hop_limit = nl_uint(at[MCLAG_A_GROUP_HOP_LIMIT]),
		.settings.lacp_fallback = nl_uint(at[MCLAG_A_GROUP_LACP_FALLBACK]),
		.settings.pass_floods = nl_uint(at[MCLAG_A_GROUP_PASS_FLOODS]),
		.settings.yield_floods = nl_uint(at[MCLAG_A_GROUP_YIELD_FLOODS]),
	};
	copy_text(status->bond.vlans, VLANS_SIZE, nl_str(at[MCLAG_A_GROUP_VLANS]));
	copy_text(status->fault, TEXT_SIZE, nl_str(at[MCLAG_A_GROUP_FAULT]));

	/* For an ICL that the module lacks, it is as we last asked. */
	memcpy(status->settings.reach, old.settings.reach, sizeof(old.settings.reach));
	g->negotiating = false;
	g->ce_sends = false;
	mnl_attr_for_each(attr, nlh, GENL_HDRLEN) {
		u16 type = mnl_attr_get_type(attr);

		if (type != MCLAG_A_GROUP_MEMBER && type != MCLAG_A_GROUP_PATH)
			continue;
		nl_parse_nested(attr, &nested);
		if (type == MCLAG_A_GROUP_MEMBER)
			read_member(g, &nested);
		else
			read_path(d, g, &nested);
	}
}

static void set_bond(struct daemon *d, struct group *g, int ifindex)
{
	struct device *bond = device_by_index(d, g->bond);

	if (bond && ifindex != g->bond && bond->group == g->config.id)
		bond->group = 0;
	d->fdb_dump_due |= ifindex != g->bond;
	g->bond = ifindex;
	bond = device_by_index(d, ifindex);
	if (bond)
		bond->group = g->config.id;
	else if (device_by_name(d, g->config.bond) || !g->status.exists)
		group_enqueue(d, g);
}

static void lose_group(struct daemon *d, struct group *g)
{
	g->status = (struct group_status){};
	set_bond(d, g, 0);
	domain_group_status(d->domain, g->config.id, &g->status);
}

static void take_group(struct daemon *d, struct group *g, const struct nlmsghdr *nlh,
		       const struct nlattr *const *at)
{
	struct group_status old = g->status;
	bool negotiating = g->negotiating;

	read_status(d, g, nlh, at);
	g->undumped = false;
	g->standin = (int)nl_uint(at[MCLAG_A_GROUP_IFINDEX]);
	set_bond(d, g, (int)nl_uint(at[MCLAG_A_GROUP_BOND]));
	if (!g->status.settings.hold || g->status.in_service || old.in_service)
		g->held_since = now_ms();
	if (g->negotiating && !negotiating)
		g->negotiating_since = now_ms();
	d->fdb_retry_due |= old.bond.vlan_digest != g->status.bond.vlan_digest;
	if (old.bond.mtu != g->status.bond.mtu)
		icls_retry_marks(d);

	if (old.icl_state != g->status.icl_state)
		log_event("group %u: ICL %s (%s)", g->config.id,
			  name_of(state_names, g->status.icl_state),
			  name_of(cause_names, nl_uint(at[MCLAG_A_GROUP_CAUSE])));
	if (strcmp(old.fault, g->status.fault) != 0)
		log_event("group %u: %s", g->config.id,
			  *g->status.fault ? g->status.fault : "the fault has cleared");
	domain_group_status(d->domain, g->config.id, &g->status);
}

static void on_message(const struct nlmsghdr *nlh, void *ctx)
{
	struct observer *observer = ctx;
	struct nl_attrs attrs;
	struct group *g;
	u32 id;

	if (family_command(nlh) == MCLAG_CMD_ICL_CHANGE_NTF) {
		observer->icl_news = true;
		return;
	}
	nl_parse(nlh, GENL_HDRLEN, &attrs);
	id = nl_uint(attrs.at[MCLAG_A_GROUP_ID]);
	g = group_by_id(observer->d, id);
	if (g && family_command(nlh) == MCLAG_CMD_GROUP_DEL_NTF)
		lose_group(observer->d, g);
	else if (g)
		take_group(observer->d, g, nlh, attrs.at);
	else if (observer->dumping)
		evbuffer_add(observer->d->strays, &id, sizeof(id));
}

void observe_groups(struct daemon *d)
{
	struct observer observer = { .d = d };

	/* What is still queued is older than the dump. */
	nl_events(&d->module_events.nl, UINT32_MAX, on_message, &observer);
	observer.dumping = true;
	evbuffer_drain(d->strays, SIZE_MAX);
	for_each_group(g, d)
		g->undumped = true;
	family_begin(&d->module, MCLAG_CMD_GROUP_GET, NLM_F_DUMP);
	if (nl_talk(&d->module.nl, on_message, &observer))
		errx(EXIT_FAILURE, "listing groups: %s", d->module.nl.error);
	for_each_group(g, d)
		if (g->undumped)
			lose_group(d, g);
	if (STAILQ_EMPTY(&d->due))
		icls_forget_unused(d);
	icls_read(d);
}

static void on_events(evutil_socket_t fd, short what, void *ctx)
{
	struct observer observer = { .d = ctx };

	if (nl_events(&observer.d->module_events.nl, EVENTS_PER_TURN, on_message, &observer))
		observe_groups(observer.d);
	else if (observer.icl_news)
		icls_read(observer.d);
	daemon_wake(observer.d);
}

void observe_start(struct daemon *d)
{
	d->strays = must(evbuffer_new());
	family_open(&d->module);
	family_open_events(&d->module_events);
	daemon_watch(d, &d->module_events.nl, on_events);
}
