// SPDX-License-Identifier: GPL-2.0
/* The answers to mclagctl, as lines of JSON. */
#include <arpa/inet.h>

#include "common/json.h"
#include "daemon/daemon.h"
#include "domain/mismatch.h"

/* What LACP takes at most to bring in a member that is going to come. */
constexpr int NEGOTIATION_MS = 8000;

/* Open vSwitch stops using a held member within this, but goes on saying Distributing. */
constexpr int HOLD_TAKES_MS = 1500;

constexpr int SLICE_BYTES = 16384;

static void emit(struct evbuffer *out, struct json_object *line)
{
	evbuffer_add_printf(out, "%s\n", json_text(line));
	json_object_put(line);
}

/* The config's name for a PE, or else its own. */
static const char *name_of_pe(u32 id)
{
	const struct peer *peer = peer_find(domain, id);
	int slot = pe_find(domain, id);

	return peer ? peer->config.name : slot == NO_SLOT ? "" : domain->pes[slot].node.name;
}

static const char *presence_of(int slot)
{
	if (domain->topo.connected & BIT(slot))
		return "connected";
	return domain->topo.reachable & BIT(slot) ? "no-session" : "unreachable";
}

static void add_problem(struct json_object *list, const char *what, u32 number, const char *error)
{
	char text[2 * TEXT_SIZE];

	if (!*error)
		return;
	snprintf(text, sizeof(text), "%s %u: %s", what, number, error);
	sanitize(text);
	json_object_array_add(list, json_object_new_string(text));
}

/* Each thing that keeps this PE from doing what its config says. */
static struct json_object *list_problems(void)
{
	struct json_object *list = json_object_new_array();

	for_each_bridge(b)
		for (int l = 0; l < MAX_ICLS; l++)
			add_problem(list, "ICL to PE", b->icls[l].peer, b->icls[l].error);
	for_each_group(g, domain)
		if (g->configured)
			add_problem(list, "group", g->id, g->dev.error);
	for_each_bridge(b)
		if (macs_overflowed(b->macs))
			add_problem(list, "MAC sync is at its limit of", MAX_MACS,
				    "new addresses are flooded");
	if (*vlan_state_fault) {
		sanitize(vlan_state_fault);
		json_object_array_add(list, json_object_new_string(vlan_state_fault));
	}
	return list;
}

static const char *waiting_for(const struct json_object *problems)
{
	static char why[TEXT_SIZE];

	if (json_length(problems))
		return json_object_get_string(json_at(problems, 0));
	if (!domain_ready(domain, why))
		return why;
	if (fdb_is_busy())
		return "addresses are being written to the bridge";
	for_each_group(g, domain)
		if (g->dev.negotiating_since &&
		    now_ms() < g->dev.negotiating_since + NEGOTIATION_MS)
			return "a member is coming into service";
	return "";
}

/* What would be lost if another PE went down now. A bond without members only relays. */
static const char *not_safe_yet(void)
{
	static char why[TEXT_SIZE];

	for_each_group(g, domain) {
		if (!g->configured || !g->dev.has_members || group_ready(domain, g))
			continue;
		snprintf(why, sizeof(why), "group %u has no working leg here", g->id);
		return why;
	}
	return "";
}

static void report_ready(struct evbuffer *out, u32 only)
{
	struct json_object *line = json_object_new_object(), *problems = list_problems();
	const char *why = waiting_for(problems);

	json_set_str(line, "waiting_for", *why ? why : not_safe_yet());
	json_object_put(problems);
	for_each_group(g, domain)
		if (g->configured && (!only || g->id == only) && g->dev.ce_sends &&
		    (g->dev.in_service || !g->status.settings.hold || g->status.waived ||
		     now_ms() < g->dev.held_since + HOLD_TAKES_MS))
			json_set_str(line, "still_used", "the CE still uses a member");
	emit(out, line);
}

static void set_session(struct json_object *object, const struct peer *peer)
{
	struct json_object *session = json_set_object(object, "session"), *stats;
	struct iccp_status status = iccp_status(peer->iccp);

	json_set_str(session, "address", inet_ntoa(peer->config.address));
	json_set_bool(session, "up", status.up);
	json_set_bool(session, "synced", peer->synced);
	json_set_str(session, "ldp", status.ldp);
	json_set_str(session, "iccp", status.iccp);
	json_set_str(session, "application", status.application);
	json_set_str(session, "last_error", status.last_error);

	stats = json_set_object(object, "stats");
	json_set_uint(stats, "sent", status.counters.sent);
	json_set_uint(stats, "received", status.counters.received);
	json_set_uint(stats, "resets", status.counters.resets);
	json_set_uint(stats, "auth_failures", status.counters.auth_failures);
	json_set_uint(stats, "malformed", status.counters.malformed);
	json_set_uint(stats, "naks", status.counters.naks);
	json_set_uint(stats, "rate_limited", status.counters.rate_limited);
}

static void set_peer(struct json_object *object, const struct peer *peer)
{
	struct sighting seen = view_of(&domain->view, peer->config.id);
	struct json_object *part;

	json_set_str(object, "name", peer->config.name);
	json_set_uint(object, "id", peer->config.id);
	json_set_bool(object, "split", seen.presence == MCLAG_PRESENCE_SPLIT);
	if (*peer->config.icl) {
		const struct device *device = device_by_name(peer->config.icl);

		part = json_set_object(object, "icl");
		json_set_bool(part, "carrier", device && device->running);
		json_set_str(part, "ifname", peer->config.icl);
		json_set_uint(part, "bridges", peer->config.n_icls);
		json_set_bool(part, "alive", peer->status.alive);
		json_set_str(part, "encap", name_of(encap_names, peer->status.encap));
		json_set_bool(part, "blocked", peer->status.blocked);
		set_session(object, peer);
	}
	if (peer->config.backup_address.s_addr) {
		part = json_set_object(object, "backup");
		json_set_str(part, "address", inet_ntoa(peer->config.backup_address));
		json_set_bool(part, "alive", seen.backup_alive);
		if (domain->view.backup_ignored == peer->config.id)
			json_set_str(part, "ignored", "it arrives over an ICL or the bridge");
	}
}

static void set_pe(struct json_object *object, int slot)
{
	const struct node_record *node = &domain->pes[slot].node;
	struct json_object *links;

	json_set_uint(object, "id", node->id);
	json_set_str(object, "name", name_of_pe(node->id));
	json_set_str(object, "version", node->version);
	json_set_str(object, "presence", presence_of(slot));
	json_set_bool(object, "drained", domain->pes[slot].drained);
	links = json_set_array(object, "links");
	for (u32 i = 0; i < node->n_links; i++) {
		struct json_object *link = json_append(links);

		json_set_uint(link, "peer", node->links[i].peer);
		json_set_bool(link, "alive", node->links[i].alive);
		json_set_bool(link, "blocked", node->links[i].blocked);
	}
}

static void list_mismatch(void *ctx, const struct mismatch *mismatch)
{
	struct json_object *entry = json_append(ctx);

	json_set_str(entry, "kind", mismatch->kind);
	if (mismatch->group)
		json_set_uint(entry, "group", mismatch->group);
	json_set_str(entry, "peer", name_of_pe(mismatch->peer));
	json_set_str(entry, "local", mismatch->local);
	json_set_str(entry, "remote", mismatch->remote);
	json_set_bool(entry, "loses", mismatch->loses);
}

static void report_status(struct evbuffer *out)
{
	struct json_object *line = json_object_new_object(), *part;
	const struct config *config = &domain->config;
	u64 n_macs = 0;

	/* Its counter and its view of the backup paths change with no event. */
	node_read();
	part = json_set_object(line, "node");
	json_set_uint(part, "id", config->id);
	json_set_str(part, "name", config->name);
	json_set_str(part, "address", inet_ntoa(config->address));
	json_set_mac(part, "system_mac", config->system_mac);
	json_set_bool(part, "drained", domain->drain.on);
	json_set_bool(part, "drain_persists", domain->drain.persists);
	json_set_str(part, "version", VERSION);
	json_set_str(part, "config", config_path);

	part = json_set_array(line, "uplinks");
	for (u32 i = 0; i < config->n_uplinks; i++) {
		const struct device *device = device_by_name(config->uplinks[i]);
		struct json_object *uplink = json_append(part);

		json_set_str(uplink, "ifname", config->uplinks[i]);
		json_set_str(uplink, "state",
			     !device ? "missing" : device->running ? "up" : "down");
	}
	part = json_set_array(line, "peers");
	for (u32 i = 0; i < config->n_peers; i++)
		set_peer(json_append(part), peer_find(domain, config->peers[i].id));
	part = json_set_array(line, "pes");
	for_each_bit(slot, domain->in_domain)
		if (domain->pes[slot].known)
			set_pe(json_append(part), slot);

	mismatch_list(domain, MISMATCH_ALL, list_mismatch, json_set_array(line, "mismatches"));
	part = json_set(line, "problems", list_problems());
	json_set_str(line, "waiting_for", waiting_for(part));
	json_set_str(line, "reload_error", reload_error);
	json_set_bool(line, "split", view_is_split(&domain->view));
	json_set_bool(line, "no_backup", !domain->view.guarded);
	for_each_bridge(b)
		n_macs += macs_count(b->macs);
	json_set_uint(line, "macs", n_macs);
	json_set_uint(line, "refused", iccp_refused(domain->iccp) + domain->view.backup_refused);
	emit(out, line);
}

static const char *remote_state(const struct group *g, int slot)
{
	const struct group_record *record = record_of(g, slot);

	if (!(domain->topo.connected & BIT(slot)))
		return presence_of(slot);
	if (!record)
		return "absent";
	if (record->hold && !record->in_service)
		return name_of(hold_names, record->hold);
	return record->in_service ? "up" : "down";
}

static void report_group(struct evbuffer *out, const struct group *g)
{
	struct json_object *line = json_object_new_object(), *list;
	const struct device *bond = device_by_name(g->config.bond);
	u32 path[MAX_PES], len = relay_route(domain, g, path);

	json_set_uint(line, "id", g->id);
	if (!bond)
		json_set_str(line, "missing_bond", g->config.bond);
	else if (!bond->up)
		json_set_str(line, "down_bond", g->config.bond);
	json_set_str(line, "relay_state", relay_state_name(g->relay_state));
	list = json_set_array(line, "path");
	for (u32 i = 0; i < len; i++)
		json_object_array_add(list, json_object_new_uint64(path[i]));
	if (len)
		json_set_uint(line, "serving", path[len - 1]);
	json_set_str(line, "last_status", g->own.last_status);
	json_set_str(line, "hold_reason", g->hold ? g->hold_why : "");
	json_set_bool(line, "drain_persists", g->drain.persists);
	if (g->hold == MCLAG_HOLD_RESTORE)
		json_set_uint(line, "restore_left",
			      g->restore_until - MIN(g->restore_until, now_ms()));
	list = json_set_array(line, "redirected_by");
	for_each_bit(l, notice_redirecting(g))
		json_object_array_add(list, json_object_new_uint64(domain->peers[l].config.id));

	list = json_set_array(line, "peers");
	for_each_bit(slot, domain->in_domain & ~BIT(SELF)) {
		struct json_object *peer;

		if (!domain->pes[slot].known)
			continue;
		peer = json_append(list);
		json_set_uint(peer, "id", domain->pes[slot].node.id);
		json_set_str(peer, "state", remote_state(g, slot));
	}
	emit(out, line);
}

static void report_setting(void *out, const struct mismatch *row)
{
	struct json_object *line = json_object_new_object();

	if (row->group)
		json_set_uint(line, "group", row->group);
	json_set_str(line, "setting", row->kind);
	json_set_str(line, "peer", name_of_pe(row->peer));
	json_set_str(line, "local", row->local);
	json_set_str(line, "remote", row->remote);
	json_set_str(line, "result",
		     !row->differs ? "ok" : row->held ? "differs, held" : "differs");
	emit(out, line);
}

static bool next_mac(struct mac_cursor *cursor)
{
	for (; cursor->bridge < n_bridges; cursor->bridge++, cursor->last.key = 0)
		if (macs_next(bridges[cursor->bridge].macs, &cursor->last))
			return true;
	return false;
}

/* The next slice. All at once would take seconds, and more memory than the table itself. */
void report_macs(struct mac_cursor *cursor, struct evbuffer *out)
{
	const struct mac_info *info = &cursor->last;

	while (evbuffer_get_length(out) < SLICE_BYTES && next_mac(cursor)) {
		const struct device *port = device_by_index(info->port);
		struct json_object *line = json_object_new_object();
		u8 address[ETH_ALEN];

		put_uint(&WRITER(address), info->key, ETH_ALEN);
		json_set_mac(line, "mac", address);
		if (MAC_VID(info->key))
			json_set_uint(line, "vlan", MAC_VID(info->key));
		json_set_str(line, "dev", port ? port->name : "");
		if (info->group)
			json_set_uint(line, "group", info->group);
		json_set_str(line, "learned_on", name_of_pe(info->origin));
		json_set_bool(line, "heard_here", info->heard_here);
		if (info->stale)
			json_set_bool(line, "stale", true);
		emit(out, line);
	}
}

static void report_log(struct evbuffer *out)
{
	const struct log_entry *entry;

	for (unsigned int i = 0; (entry = log_history(i)); i++) {
		struct json_object *line = json_object_new_object();

		json_set_uint(line, "time_ms", entry->wall_ms);
		json_set_str(line, "text", entry->text);
		emit(out, line);
	}
}

static void report_drain(struct evbuffer *out, bool drain, struct request_args args)
{
	struct json_object *line = json_object_new_object();
	const char *refusal = drain_request(drain, args);

	if (refusal)
		json_set_str(line, "error", refusal);
	else
		json_set_bool(line, "drained", drain);
	emit(out, line);
}

void report(enum request request, struct request_args args, struct evbuffer *out)
{
	switch (request) {
	case REQUEST_STATUS:
		report_status(out);
		break;
	case REQUEST_GROUPS:
		for_each_group(g, domain)
			if (g->configured)
				report_group(out, g);
		break;
	case REQUEST_READY:
		report_ready(out, args.group);
		break;
	case REQUEST_CHECK:
		mismatch_list(domain, MISMATCH_AND_AGREED, report_setting, out);
		break;
	case REQUEST_MACS:
		/* The server calls report_macs() as the client reads. */
		break;
	case REQUEST_LOG:
		report_log(out);
		break;
	case REQUEST_DRAIN:
	case REQUEST_UNDRAIN:
		report_drain(out, request == REQUEST_DRAIN, args);
		break;
	case REQUEST_UNKNOWN:
		evbuffer_add_printf(out, "{\"error\":\"unknown request\"}\n");
		break;
	}
}
