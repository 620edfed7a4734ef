// SPDX-License-Identifier: GPL-2.0
/* Reads what the module says of its groups, and passes it to the domain. */
#include "daemon/daemon.h"

constexpr int EVENTS_PER_TURN = 256;
constexpr u8 LACP_DISTRIBUTING = 0x20;

struct family module;
static struct family events;

/* What events have asked to be read. */
static bool icl_news, node_news;

/* Logs an error once, however often it is met. */
void note_error(char error[TEXT_SIZE], const char *what, u32 id, const char *text)
{
	if (*text && strncmp(error, text, TEXT_SIZE - 1) != 0)
		log_at(LOG_ERR, "%s %u: %s", what, id, text);
	copy_text(error, TEXT_SIZE, text);
}

void read_vlans(struct vlans *set, const struct nlattr *attr)
{
	set->len = attr ? MIN(mnl_attr_get_payload_len(attr) / sizeof(u32), VLAN_WORDS) : 0;
	if (attr)
		memcpy(set->words, mnl_attr_get_payload(attr), set->len * sizeof(u32));
}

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

/* Returns whether the member is cabled to a CE and free to work, but does not yet. */
static bool read_member(struct group *g, struct group_status *status, const struct nl_attrs *member)
{
	enum mclag_member_state state = nl_uint(member->at[MCLAG_A_MEMBER_STATE]);
	bool cabled = state != MCLAG_MEMBER_STATE_NO_CARRIER && state != MCLAG_MEMBER_STATE_LOOPED;
	bool works = member_works(state);

	g->dev.has_members = true;
	status->in_service += works;
	status->ready += cabled && state != MCLAG_MEMBER_STATE_NO_PARTNER;
	status->no_partner |= state == MCLAG_MEMBER_STATE_NO_PARTNER ||
			      state == MCLAG_MEMBER_STATE_FALLBACK;
	g->dev.ce_sends |= works ||
			   nl_uint(member->at[MCLAG_A_MEMBER_PARTNER_STATE]) & LACP_DISTRIBUTING;
	read_partner(&status->bond, member);
	return cabled && !works && state != MCLAG_MEMBER_STATE_HELD;
}

static void read_path(const struct group *g, struct group_status *status,
		      const struct nl_attrs *path)
{
	const struct icl *icl = icl_by_index((int)nl_uint(path->at[MCLAG_A_PATH_IFINDEX]));

	if (icl && nl_uint(path->at[MCLAG_A_PATH_SELECTED]))
		status->selected_peer = icl->peer;
	for (u32 i = 0; icl && i < g->config.n_paths; i++)
		if (g->config.path[i] == icl->peer)
			status->settings.reach[i] = nl_uint(path->at[MCLAG_A_PATH_REACH]);
}

static void read_status(struct group *g, struct group_status *status, const struct nlmsghdr *nlh,
			const struct nlattr *const *at)
{
	bool held = nl_uint(at[MCLAG_A_GROUP_HOLD]);
	const struct nlattr *attr;
	bool negotiating = false;
	struct nl_attrs nested;

	*status = (struct group_status){
		.exists = true,
		.icl_state = nl_uint(at[MCLAG_A_GROUP_STATE]),
		.bond.present = at[MCLAG_A_GROUP_BOND],
		.bond.lacp = nl_uint(at[MCLAG_A_GROUP_LACP]),
		.bond.mtu = nl_uint(at[MCLAG_A_GROUP_MTU]),
		.bond.pvid = nl_uint(at[MCLAG_A_GROUP_VLAN_PVID]),
		.standing = nl_uint(at[MCLAG_A_GROUP_STANDING]),
		.waived = nl_uint(at[MCLAG_A_GROUP_HOLD_ASKED]) && !held,
		.settings.hold = nl_uint(at[MCLAG_A_GROUP_HOLD_ASKED]),
		.settings.firm = nl_uint(at[MCLAG_A_GROUP_HOLD_FIRM]),
		.settings.watch_vlans = nl_uint(at[MCLAG_A_GROUP_WATCH_VLANS]),
		.settings.hop_limit = nl_uint(at[MCLAG_A_GROUP_HOP_LIMIT]),
		.settings.lacp_fallback = nl_uint(at[MCLAG_A_GROUP_LACP_FALLBACK]),
		.settings.pass_floods = nl_uint(at[MCLAG_A_GROUP_PASS_FLOODS]),
		.settings.yield_floods = nl_uint(at[MCLAG_A_GROUP_YIELD_FLOODS]),
	};
	read_vlans(&status->bond.vlans, at[MCLAG_A_GROUP_VLAN_SET]);
	read_vlans(&status->bond.untagged, at[MCLAG_A_GROUP_VLAN_UNTAGGED]);
	read_vlans(&status->refused, at[MCLAG_A_GROUP_VLAN_REFUSED]);
	copy_text(status->fault, TEXT_SIZE, nl_str(at[MCLAG_A_GROUP_FAULT]));

	/* For an ICL that the module lacks, it is as we last asked. */
	memcpy(status->settings.reach, g->status.settings.reach, sizeof(status->settings.reach));
	g->dev.ce_sends = false;
	g->dev.has_members = false;
	mnl_attr_for_each(attr, nlh, GENL_HDRLEN) {
		u16 type = mnl_attr_get_type(attr);

		if (type != MCLAG_A_GROUP_MEMBER && type != MCLAG_A_GROUP_PATH)
			continue;
		nl_parse_nested(attr, &nested);
		if (type == MCLAG_A_GROUP_MEMBER)
			negotiating |= read_member(g, status, &nested);
		else
			read_path(g, status, &nested);
	}
	g->dev.negotiating_since = negotiating && !held ? g->dev.negotiating_since ?: now_ms() : 0;
}

static void set_bond(struct group *g, int ifindex)
{
	struct device *bond = device_by_index(g->dev.bond);

	if (bond && bond->group == g->id)
		bond->group = 0;
	if (ifindex != g->dev.bond)
		fdb_request_dump();
	g->dev.bond = ifindex;
	bond = device_by_index(ifindex);
	if (bond)
		bond->group = g->id;
	else if (device_by_name(g->config.bond) || !g->dev.created)
		group_enqueue(g);
}

static void lose_group(struct group *g)
{
	g->dev.created = false;
	set_bond(g, 0);
	domain_group_status(domain, g->id, &(struct group_status){});
}

static void take_group(struct group *g, const struct nlmsghdr *nlh, const struct nlattr *const *at)
{
	const struct group_status *old = &g->status;
	struct group_status new;

	read_status(g, &new, nlh, at);
	g->dev.created = true;
	g->dev.undumped = false;
	g->dev.standin = (int)nl_uint(at[MCLAG_A_GROUP_IFINDEX]);
	set_bond(g, (int)nl_uint(at[MCLAG_A_GROUP_BOND]));
	if (!new.settings.hold || new.waived || new.in_service || g->dev.in_service)
		g->dev.held_since = now_ms();
	g->dev.in_service = new.in_service;
	if (!vlans_equal(&old->bond.vlans, &new.bond.vlans) ||
	    new.standing & ~old->standing & MCLAG_STANDING_NO_LEG)
		fdb_request_retry();
	if (old->bond.mtu != new.bond.mtu)
		icls_retry_marks();

	/* The end of a split is told to each group before the news of who has joined. */
	node_news |= (old->standing ^ new.standing) & MCLAG_STANDING_LOSES_SPLIT;
	if (new.waived && !old->waived && new.settings.hold != MCLAG_HOLD_SPLIT)
		log_at(LOG_WARNING, "group %u: the %s hold yields, since no other PE serves", g->id,
		       name_of(hold_names, new.settings.hold));
	if (old->icl_state != new.icl_state)
		log_fault(old->exists && !old->icl_state && !new.settings.hold,
			  "group %u: ICL %s (%s)", g->id, name_of(state_names, new.icl_state),
			  name_of(cause_names, nl_uint(at[MCLAG_A_GROUP_CAUSE])));
	if (strcmp(old->fault, new.fault) != 0)
		log_fault(*new.fault, "group %u: %s", g->id,
			  *new.fault ? new.fault : "the fault has cleared");
	domain_group_status(domain, g->id, &new);
}

static void on_message(const struct nlmsghdr *nlh, void *ctx)
{
	u8 cmd = family_command(nlh);
	struct nl_attrs attrs;
	struct group *g;
	u32 id;

	icl_news |= cmd == MCLAG_CMD_ICL_CHANGE_NTF;
	node_news |= cmd == MCLAG_CMD_NODE_CHANGE_NTF;
	if (cmd == MCLAG_CMD_ICL_CHANGE_NTF || cmd == MCLAG_CMD_NODE_CHANGE_NTF)
		return;
	nl_parse(nlh, GENL_HDRLEN, &attrs);
	id = nl_uint(attrs.at[MCLAG_A_GROUP_ID]);
	g = group_by_id(id);
	if (g && cmd == MCLAG_CMD_GROUP_DEL_NTF)
		lose_group(g);
	else if (g)
		take_group(g, nlh, attrs.at);
	else if (nlh->nlmsg_flags & NLM_F_MULTI)
		group_enqueue_deletion(id);
}

/* Reads everything, as at the start, after a reload, or when events were lost. */
void observe_groups(void)
{
	int ret;

	/* What is still queued is older than the dump. */
	nl_events(&events.nl, UINT32_MAX, on_message, nullptr);
	for_each_group(g, domain)
		g->dev.undumped = g->configured;
	do {
		family_begin(&module, MCLAG_CMD_GROUP_GET, NLM_F_DUMP);
		ret = nl_talk(&module.nl, on_message, nullptr);
	} while (ret == -EAGAIN);
	if (ret)
		errx(EXIT_FAILURE, "listing groups: %s", module.nl.error);
	for_each_group(g, domain)
		if (g->dev.undumped)
			lose_group(g);
	if (!groups_pending())
		icls_delete_unused();
	icls_read();
	node_read();
}

static void on_events(evutil_socket_t fd, short what, void *ctx)
{
	icl_news = false;
	node_news = false;
	if (nl_events(&events.nl, EVENTS_PER_TURN, on_message, nullptr))
		observe_groups();
	if (icl_news)
		icls_read();
	if (node_news)
		node_read();
	daemon_wake();
}

void observe_start(void)
{
	family_open(&module);
	family_open_events(&events);
	daemon_watch(&events.nl, on_events);
}
