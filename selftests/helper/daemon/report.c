// SPDX-License-Identifier: GPL-2.0
/* The answers to mclagctl. */
#include <arpa/inet.h>
#include <stdio.h>

#include "common/json.h"
#include "daemon/daemon.h"

/* What LACP takes at most to bring in a member that is going to come. */
#define NEGOTIATION_MS	8000

/* Open vSwitch stops using a held member, but goes on saying Distributing. */
#define HOLD_HEEDED_MS	1500

#define SLICE_BYTES	16384

struct answer {
	struct daemon *d;
	struct evbuffer *out;
	struct node_record nodes[MAX_PES];	/* this PE first */
	enum pe_presence presence[MAX_PES];
	unsigned int n_nodes;
};

static void emit(const struct answer *a, struct json_object *line)
{
	evbuffer_add_printf(a->out, "%s\n", json_text(line));
	json_object_put(line);
}

static void collect_node(void *ctx, const struct node_record *node, enum pe_presence presence)
{
	struct answer *a = ctx;

	if (a->n_nodes == MAX_PES)
		return;
	a->presence[a->n_nodes] = presence;
	a->nodes[a->n_nodes++] = *node;
}

/* The config's name for a PE, or else its own. */
static const char *name_of_pe(const struct answer *a, u32 id)
{
	const struct peer_config *peer = peer_by_id(a->d->config, id);

	for (unsigned int i = 0; !peer && i < a->n_nodes; i++)
		if (a->nodes[i].id == id)
			return a->nodes[i].name;
	return peer ? peer->name : NULL;
}

typedef void problem_fn(void *ctx, const char *text);

static void tell(problem_fn *fn, void *ctx, const char *what, u32 number, const char *error)
{
	char text[2 * TEXT_SIZE];

	if (!*error)
		return;
	snprintf(text, sizeof(text), "%s %u: %s", what, number, error);
	sanitize(text);
	fn(ctx, text);
}

/* Each thing that keeps this PE from doing what its config says. */
static void list_problems(struct daemon *d, problem_fn *fn, void *ctx)
{
	for_each_icl(icl, d)
		tell(fn, ctx, "ICL to PE", icl->peer, icl->error);
	for_each_group(g, d)
		tell(fn, ctx, "group", g->config.id, g->error);
	if (macs_overflowed(d->macs))
		tell(fn, ctx, "MAC sync is at its limit of", MAX_MACS, "new addresses are flooded");
}

static void keep_first(void *why, const char *text)
{
	if (!*(char *)why)
		copy_text(why, TEXT_SIZE, text);
}

static void append_text(void *list, const char *text)
{
	json_object_array_add(list, json_object_new_string(text));
}

static void set_waiting_for(struct daemon *d, struct json_object *line)
{
	char why[TEXT_SIZE] = "";

	list_problems(d, keep_first, why);
	if (!*why && domain_ready(d->domain, why)) {
		*why = '\0';
		if (d->fdb_busy || d->fdb_dumping || d->fdb_dump_due)
			keep_first(why, "addresses are being written to the bridge");
		for_each_group(g, d)
			if (g->negotiating && now_ms() < g->negotiating_since + NEGOTIATION_MS)
				keep_first(why, "a member is coming into service");
	}
	json_set_str(line, "waiting_for", why);
}

static void report_ready(const struct answer *a)
{
	struct json_object *line = json_object_new_object();

	set_waiting_for(a->d, line);
	for_each_group(g, a->d)
		if (g->ce_sends &&
		    (!g->status.settings.hold || now_ms() < g->held_since + HOLD_HEEDED_MS))
			json_set_str(line, "still_used", "the CE still uses a member");
	emit(a, line);
}

static void set_session(const struct answer *a, struct json_object *object,
			const struct peer_config *peer, bool synced)
{
	struct json_object *session = json_set_object(object, "session"), *stats;
	struct session_status status;

	session_status(a->d->sessions, peer->id, &status);
	json_set_str(session, "address", inet_ntoa(peer->address));
	json_set_bool(session, "up", status.up);
	json_set_bool(session, "synced", synced);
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

static void set_peer(const struct answer *a, struct json_object *object,
		     const struct peer_config *peer)
{
	const struct icl *icl = icl_by_peer(a->d, peer->id);
	struct json_object *part;
	struct peer_info info;

	domain_peer_info(a->d->domain, peer->id, &info);
	json_set_str(object, "name", peer->name);
	json_set_uint(object, "id", peer->id);
	json_set_bool(object, "rival", info.rival);
	if (icl) {
		part = json_set_object(object, "icl");
		json_set_str(part, "ifname", peer->icl);
		json_set_bool(part, "alive", icl->status.alive);
		json_set_str(part, "encap", name_of(encap_names, icl->status.settings.encap));
		json_set_bool(part, "blocked", icl->status.settings.blocked);
		set_session(a, object, peer, info.synced);
	}
	if (peer->backup_address.s_addr) {
		part = json_set_object(object, "backup");
		json_set_str(part, "address", inet_ntoa(peer->backup_address));
		json_set_bool(part, "alive", info.backup_alive);
		if (a->d->backup_over_icl == peer->id)
			json_set_str(part, "ignored", "it arrives over an ICL or the bridge");
	}
}

static void set_pe(const struct answer *a, struct json_object *object, unsigned int index)
{
	static const char *const presences[] = { "attended", "unattended", "unreachable" };
	const struct node_record *node = &a->nodes[index];
	struct json_object *links;

	json_set_uint(object, "id", node->id);
	json_set_str(object, "name", name_of_pe(a, node->id));
	json_set_str(object, "presence", presences[a->presence[index]]);
	json_set_bool(object, "drained", node->drained);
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
	json_set_str(json_append(ctx), "kind", mismatch->kind);
}

static void report_status(const struct answer *a)
{
	struct json_object *line = json_object_new_object(), *part;
	const struct config *config = a->d->config;
	struct daemon *d = a->d;
	struct domain_info info;

	domain_info(d->domain, &info);
	part = json_set_object(line, "node");
	json_set_uint(part, "id", config->id);
	json_set_str(part, "name", config->name);
	json_set_str(part, "address", inet_ntoa(config->address));
	json_set_mac(part, "system_mac", config->system_mac);
	json_set_bool(part, "drained", info.drained);

	part = json_set_array(line, "peers");
	for (u32 i = 0; i < config->n_peers; i++)
		set_peer(a, json_append(part), &config->peers[i]);
	part = json_set_array(line, "pes");
	for (unsigned int i = 0; i < a->n_nodes; i++)
		set_pe(a, json_append(part), i);

	domain_list_mismatches(d->domain, list_mismatch, json_set_array(line, "mismatches"));
	list_problems(d, append_text, json_set_array(line, "problems"));
	set_waiting_for(d, line);
	json_set_str(line, "reload_error", d->reload_error);
	json_set_bool(line, "split", info.split);
	json_set_bool(line, "no_backup", info.degraded);
	json_set_uint(line, "macs", macs_count(d->macs));
	json_set_uint(line, "refused", sessions_strangers(d->sessions) + backup_refused(d->backup));
	emit(a, line);
}

static void set_ids(struct json_object *line, const char *key, const u32 *ids, u32 count)
{
	struct json_object *list = json_set_array(line, key);

	for (u32 i = 0; i < count; i++)
		json_object_array_add(list, json_object_new_uint64(ids[i]));
}

static const char *remote_state(const struct group_record *record, enum pe_presence presence)
{
	if (presence != PE_ATTENDED)
		return presence == PE_UNATTENDED ? "unattended" : "unreachable";
	if (!record)
		return "absent";
	if (record->hold)
		return name_of(hold_names, record->hold);
	return record->in_service ? "up" : "down";
}

static void report_group(const struct answer *a, u32 id)
{
	struct json_object *line = json_object_new_object(), *peers;
	struct group_info info;

	domain_group_info(a->d->domain, id, &info);
	json_set_uint(line, "id", id);
	json_set_str(line, "relay_state", relay_state_name(info.relay_state));
	set_ids(line, "path", info.path, info.path_len);
	if (info.serving)
		json_set_uint(line, "serving", info.serving);
	json_set_str(line, "last_status", info.last_status);
	json_set_str(line, "hold_reason", info.hold_text);
	set_ids(line, "redirected_by", info.redirecting, info.n_redirecting);

	peers = json_set_array(line, "peers");
	for (unsigned int i = 1; i < a->n_nodes; i++) {
		struct json_object *peer = json_append(peers);

		json_set_uint(peer, "id", a->nodes[i].id);
		json_set_str(peer, "state",
			     remote_state(domain_group_record(a->d->domain, id, a->nodes[i].id),
					  a->presence[i]));
	}
	emit(a, line);
}

static void emit_setting(const struct answer *a, const struct mismatch *row, const char *result)
{
	struct json_object *line = json_object_new_object();

	if (row->group)
		json_set_uint(line, "group", row->group);
	json_set_str(line, "setting", row->kind);
	json_set_str(line, "peer", name_of_pe(a, row->peer));
	json_set_str(line, "local", row->local);
	json_set_str(line, "remote", row->remote);
	json_set_str(line, "result", result);
	emit(a, line);
}

static void report_setting(void *ctx, const struct mismatch *row)
{
	emit_setting(ctx, row, !row->differs ? "ok" : row->held ? "differs, held" : "differs");
}

static void report_mac(const struct answer *a, const struct mac_info *info)
{
	const struct device *port = device_by_index(a->d, info->port);
	struct json_object *line = json_object_new_object();
	u8 address[ETH_ALEN];

	put_uint(&WRITER(address), info->key, ETH_ALEN);
	json_set_mac(line, "mac", address);
	if (MAC_VID(info->key))
		json_set_uint(line, "vlan", MAC_VID(info->key));
	json_set_str(line, "dev", port ? port->name : NULL);
	if (info->group)
		json_set_uint(line, "group", info->group);
	json_set_str(line, "learned_on", name_of_pe(a, info->origin));
	json_set_bool(line, "heard_here", info->heard_here);
	if (info->stale)
		json_set_bool(line, "stale", true);
	emit(a, line);
}

/* All at once would take seconds, and more memory than the table itself. */
void report_more(struct daemon *d, struct evbuffer *out, struct evbuffer *rest)
{
	struct answer a = { .d = d, .out = out };
	struct mac_info info;

	if (!evbuffer_get_length(rest))
		return;
	domain_list_nodes(d->domain, collect_node, &a);
	while (evbuffer_get_length(out) < SLICE_BYTES &&
	       evbuffer_remove(rest, &info, sizeof(info)) > 0)
		report_mac(&a, &info);
}

static void report_log(const struct answer *a)
{
	const struct log_entry *entry;

	for (unsigned int i = 0; (entry = log_history(i)); i++) {
		struct json_object *line = json_object_new_object();

		json_set_uint(line, "time_ms", entry->wall_ms);
		json_set_str(line, "text", entry->text);
		emit(a, line);
	}
}

static void set_drained(const struct answer *a, enum request request)
{
	u32 last = 0;

	if (request == REQUEST_UNDRAIN)
		domain_undrain(a->d->domain);
	else
		last = domain_drain(a->d->domain, request == REQUEST_DRAIN_FORCE);
	daemon_wake(a->d);
	if (last)
		evbuffer_add_printf(a->out, "{\"error\":\"%s %u is here; %s\"}\n",
				    "the last working leg of group", last, "drain force cuts it");
	else
		evbuffer_add_printf(a->out, "{\"drained\":%s}\n",
				    request == REQUEST_UNDRAIN ? "false" : "true");
}

void report(struct daemon *d, enum request what, struct evbuffer *out, struct evbuffer *rest)
{
	struct answer a = { .d = d, .out = out };

	domain_list_nodes(d->domain, collect_node, &a);
	switch (what) {
	case REQUEST_STATUS:
		report_status(&a);
		break;
	case REQUEST_GROUPS:
		for_each_group(g, d)
			report_group(&a, g->config.id);
		break;
	case REQUEST_READY:
		report_ready(&a);
		break;
	case REQUEST_CHECK:
		domain_list_settings(d->domain, report_setting, &a);
		break;
	case REQUEST_MACS:
		macs_list(d->macs, rest);
		break;
	case REQUEST_LOG:
		report_log(&a);
		break;
	case REQUEST_DRAIN:
	case REQUEST_DRAIN_FORCE:
	case REQUEST_UNDRAIN:
		set_drained(&a, what);
		break;
	case REQUEST_UNKNOWN:
		evbuffer_add_printf(out, "{\"error\":\"unknown request\"}\n");
		break;
	}
}
