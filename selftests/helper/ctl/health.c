// SPDX-License-Identifier: GPL-2.0
/* Puts the module's view and mclagd's together, and judges it. Critical means
 * that frames are being lost; degraded, that redundancy is.
 */
#include "ctl/ctl.h"

const char *const health_names[] = { "ok", "degraded", "critical", nullptr };

enum health health_of(const struct json_object *object)
{
	return value_of(health_names, json_str(object, "health"));
}

struct json_object *find_by_uint(const struct json_object *array, const char *key, u64 value)
{
	json_for_each(item, array)
		if (json_uint(item, key) == value)
			return item;
	return nullptr;
}

const char *pe_name(const struct json_object *overview, u64 id)
{
	const char *name = json_str(find_by_uint(json_get(overview, "pes"), "id", id), "name");

	return *name ? name : "?";
}

/* The first reason for the worst health stands. */
[[gnu::format(printf, 3, 4)]]
static void judge(struct json_object *object, enum health health, const char *fmt, ...)
{
	char why[320];
	va_list args;

	if (json_get(object, "why") && health <= health_of(object))
		return;
	va_start(args, fmt);
	vsnprintf(why, sizeof(why), fmt, args);
	va_end(args);
	json_set_str(object, "health", health_names[health]);
	json_set_str(object, "why", why);
}

static bool has(const struct json_object *object, const char *key, const char *value)
{
	return !strcmp(json_str(object, key), value);
}

/* The relay keeps its path for the revert hold, after frames have stopped using it. */
bool is_redirected(const struct json_object *group)
{
	return json_length(json_get(group, "path")) > 1 && !has(group, "icl_state", "standby");
}

static const char *advice_for(u32 member_state)
{
	switch (member_state) {
	case MCLAG_MEMBER_STATE_NO_PARTNER:
		return "; the far end sends no LACP, so check the cable and the CE's LAG";
	case MCLAG_MEMBER_STATE_NOT_COLLECTING:
		return "; the CE leaves it out, so compare system-mac and speed on each PE";
	case MCLAG_MEMBER_STATE_INACTIVE:
		return "; the bond leaves it out, so compare its speed with the other members";
	case MCLAG_MEMBER_STATE_LOOPED:
		return "; its cable leads back into the domain, so move it to the CE";
	default:
		return "";
	}
}

/* Returns how many carry frames. */
static unsigned int judge_members(struct json_object *group)
{
	unsigned int working = 0, usable = 0;

	json_for_each(member, json_get(group, "members")) {
		u32 state = value_of(member_state_names, json_str(member, "state"));

		working += member_works(state);
		usable += member_works(state) && state != MCLAG_MEMBER_STATE_DAMPENED;
		if (state != MCLAG_MEMBER_STATE_USABLE && state != MCLAG_MEMBER_STATE_HELD)
			judge(group, HEALTH_DEGRADED, "%s: %s%s", json_str(member, "ifname"),
			      json_str(member, "state"), advice_for(state));
	}
	json_set_uint(group, "usable", usable);
	return working;
}

static const struct json_object *peer_in_state(const struct json_object *group, const char *state)
{
	json_for_each(peer, json_get(group, "peers"))
		if (has(peer, "state", state))
			return peer;
	return nullptr;
}

static void judge_hold(struct json_object *group)
{
	const char *hold = json_str(group, "hold"), *reason = json_str(group, "hold_reason");

	if (has(group, "hold", "none")) {
		if (!has(group, "hold_asked", "none"))
			judge(group, HEALTH_DEGRADED,
			      "its %s hold has yielded, since no other PE serves",
			      json_str(group, "hold_asked"));
		return;
	}
	json_for_each(member, json_get(group, "members"))
		if (json_bool(member, "keeps_link"))
			judge(group, HEALTH_DEGRADED, "held (%s), but %s's card keeps its link up",
			      hold, json_str(member, "ifname"));
	if (has(group, "hold", "drain") && json_bool(group, "drain_persists"))
		judge(group, HEALTH_DEGRADED, "held (drain) until undrain, across reboots");
	if (has(group, "hold", "restore") && json_get(group, "restore_left"))
		judge(group, HEALTH_DEGRADED, "held (restore): %s, %ju s more", reason,
		      howmany(json_uint(group, "restore_left"), 1000));
	judge(group, has(group, "hold", "standby") ? HEALTH_OK : HEALTH_DEGRADED, "held (%s)%s%s",
	      hold, *reason ? ": " : "", reason);
}

static void judge_fault(struct json_object *group)
{
	const char *fault = json_str(group, "fault"), *bond = json_str(group, "bond");

	if (*bond && strstr(fault, "is on no bridge"))
		judge(group, HEALTH_CRITICAL,
		      "%s; run %s; ip link set %s master br0; ip link set %s master br0; %s", fault,
		      "ip link add br0 up type bridge", bond,
		      json_str(json_at(json_get(group, "icls"), 0), "ifname"),
		      "and move the bond's addresses to br0");
	judge(group, *bond ? HEALTH_CRITICAL : HEALTH_DEGRADED, "%s", fault);
}

/* mclagd says which ICLs reach the CE, and the modules whether any PE serves it now. */
static bool icl_reaches(const struct json_object *group, const struct json_object *via,
			bool reach_is_stale)
{
	return json_bool(via, "up") && !json_bool(via, "dead_end") &&
	       !json_bool(group, "no_peer_serves") &&
	       (json_bool(via, "reach") || reach_is_stale);
}

static void judge_group(const struct json_object *overview, struct json_object *group,
			bool reach_is_stale)
{
	const struct json_object *down = peer_in_state(group, "down");
	bool shared = !has(group, "icl_state", "standby"), reaches;
	struct json_object *via = nullptr;
	unsigned int working;
	char traffic[48];

	json_set_str(group, "health", "ok");
	if (json_get(group, "missing_bond"))
		judge(group, HEALTH_DEGRADED, "there is no bond %s",
		      json_str(group, "missing_bond"));
	if (json_get(group, "down_bond"))
		judge(group, HEALTH_DEGRADED, "%s is set down", json_str(group, "down_bond"));
	judge_hold(group);
	working = judge_members(group);

	/* A bond that has never had a member only passes frames on, as it is meant to. */
	if (shared && has(group, "hold", "none") && !has(group, "cause", "created"))
		judge(group, HEALTH_DEGRADED, "%s", json_str(group, "cause"));

	json_for_each(icl, json_get(group, "icls"))
		if (json_bool(icl, "selected"))
			via = icl;
	reaches = icl_reaches(group, via, reach_is_stale);

	if (json_get(group, "fault"))
		judge_fault(group);
	if (!working && !reaches)
		judge(group, HEALTH_CRITICAL, "no member, and no ICL reaches the CE%s%s",
		      json_get(group, "why") ? "; " : "", json_str(group, "why"));
	else if (!reaches && !peer_in_state(group, "standby"))
		judge(group, HEALTH_DEGRADED, "no ICL reaches the CE%s%s%s", down ? ": " : "",
		      down ? pe_name(overview, json_uint(down, "id")) : "",
		      down ? " has no working leg" : "");
	else if (json_bool(group, "last_leg"))
		judge(group, HEALTH_DEGRADED, "no other PE could take it over");

	snprintf(traffic, sizeof(traffic), "%s%s%s", working ? "local" : reaches ? "" : "dropped",
		 working && shared && reaches ? "+" : "",
		 reaches && (shared || !working) ? json_str(via, "ifname") : "");
	json_set_str(group, "traffic", traffic);
}

/* Why no frame comes from a peer, as far as this PE can tell. */
static const char *icl_trouble(const struct json_object *peer)
{
	const struct json_object *icl = json_get(peer, "icl");
	const char *error = json_str(json_get(peer, "session"), "last_error");
	static char text[200];

	if (!icl || json_bool(icl, "alive"))
		snprintf(text, sizeof(text), "%s%s", *error ? "; " : "", error);
	else
		snprintf(text, sizeof(text), "; ICL %s %s", json_str(icl, "ifname"),
			 json_bool(icl, "carrier") ?
			 "has carrier but no heartbeat, so check where it leads, and mclagd there" :
			 "has no carrier, so check its cable");
	return text;
}

static void judge_session(struct json_object *peer, const struct json_object *session)
{
	if (json_bool(session, "up"))
		return;
	judge(peer, HEALTH_DEGRADED,
	      "its session is down (%s); check mclagd there, its address %s, and port 646",
	      json_get(session, "last_error") ? json_str(session, "last_error") : "no Hellos",
	      json_str(session, "address"));
}

static void judge_peer(struct json_object *peer)
{
	struct json_object *icl = json_get(peer, "icl"), *backup = json_get(peer, "backup");

	json_set_str(peer, "health", "ok");
	if (json_bool(peer, "split"))
		judge(peer, HEALTH_CRITICAL, "alive, but no ICL leads to it%s", icl_trouble(peer));
	if (icl && !json_bool(icl, "alive"))
		judge(peer, HEALTH_DEGRADED, "its ICL is down%s", icl_trouble(peer));
	if (icl)
		judge_session(peer, json_get(peer, "session"));
	if (backup && !json_bool(backup, "alive"))
		judge(peer, HEALTH_DEGRADED,
		      "its backup path is silent; check the way to %s, backup-port and the key",
		      json_str(backup, "address"));
}

/* The hosts of a PE that no ICL leads to cannot be reached. A PE that is missing may even
 * be forwarding by itself, unless it was drained.
 */
static void judge_absence(struct json_object *overview, u64 id, bool heard)
{
	const struct json_object *pe = find_by_uint(json_get(overview, "pes"), "id", id);
	const struct json_object *named = find_by_uint(json_get(overview, "peers"), "id", id) ?: pe;
	char name[NAME_SIZE + 16];

	if (json_get(named, "name"))
		snprintf(name, sizeof(name), "peer %s", json_str(named, "name"));
	else
		snprintf(name, sizeof(name), "PE %ju", id);
	if (heard)
		judge(overview, HEALTH_CRITICAL, "%s: alive, but no ICL leads to it%s", name,
		      icl_trouble(named));
	else if (json_bool(pe, "drained"))
		judge(overview, HEALTH_DEGRADED, "%s: drained, and not heard", name);
	else
		judge(overview, HEALTH_CRITICAL, "%s: off, or cut off with no backup path%s", name,
		      icl_trouble(named));
}

static void judge_presence(struct json_object *overview, const struct json_object *instance)
{
	const struct json_object *seen = json_get(instance, "pes");

	json_for_each(pe, seen)
		if (!has(pe, "presence", "joined"))
			judge_absence(overview, json_uint(pe, "id"), has(pe, "presence", "split"));

	/* Only mclagd knows of the PEs beyond those, from their records and from its config. */
	if (!json_bool(instance, "decided"))
		return;
	json_for_each(pe, json_get(overview, "pes"))
		if (has(pe, "presence", "unreachable") &&
		    !find_by_uint(seen, "id", json_uint(pe, "id")))
			judge_absence(overview, json_uint(pe, "id"), false);
	json_for_each(peer, json_get(overview, "peers"))
		if (!find_by_uint(seen, "id", json_uint(peer, "id")))
			judge_absence(overview, json_uint(peer, "id"), false);
}

/* Where the other bridges reach that peer, its absence alone would not name the cause. */
static void judge_one_bridge(struct json_object *overview, const struct json_object *instance)
{
	json_for_each(icl, json_get(overview, "icls")) {
		const struct json_object *pe, *peer;

		if (json_bool(icl, "alive") ||
		    json_uint(icl, "instance") != json_uint(instance, "instance"))
			continue;
		pe = find_by_uint(json_get(instance, "pes"), "id", json_uint(icl, "peer"));
		peer = find_by_uint(json_get(overview, "peers"), "id", json_uint(icl, "peer"));
		if (pe && !has(pe, "presence", "joined") &&
		    json_bool(json_get(peer, "icl"), "alive"))
			judge(overview, HEALTH_CRITICAL, "ICL %s is down, so its bridge is split",
			      json_str(icl, "ifname"));
	}
}

static void judge_mismatch(struct json_object *overview, const struct json_object *mismatch)
{
	enum health health = json_bool(mismatch, "loses") ? HEALTH_CRITICAL : HEALTH_DEGRADED;
	const char *kind = json_str(mismatch, "kind"), *peer = json_str(mismatch, "peer");
	const char *local = json_str(mismatch, "local"), *remote = json_str(mismatch, "remote");
	char group[24] = "";

	if (json_get(mismatch, "group"))
		snprintf(group, sizeof(group), "group %s: ", json_str(mismatch, "group"));
	if (!*remote)
		judge(overview, health, "%s%s", group, local);
	else if (!*local)
		judge(overview, health, "group %s on peer %s: %s", json_str(mismatch, "group"),
		      peer, remote);
	else
		judge(overview, health, "%s%s mismatch: %s here, %s on %s; make them the same",
		      group, kind, local, remote, peer);
}

static void judge_domain(struct json_object *overview)
{
	json_for_each(problem, json_get(overview, "problems"))
		judge(overview, HEALTH_CRITICAL, "%s", json_object_get_string(problem));
	json_for_each(instance, json_get(overview, "instances"))
		judge_presence(overview, instance);
	json_for_each(peer, json_get(overview, "peers")) {
		judge_peer(peer);
		if (health_of(peer))
			judge(overview, health_of(peer), "peer %s: %s", json_str(peer, "name"),
			      json_str(peer, "why"));
	}
	json_for_each(uplink, json_get(overview, "uplinks"))
		if (!has(uplink, "state", "up"))
			judge(overview, HEALTH_DEGRADED, "uplink %s is %s",
			      json_str(uplink, "ifname"), json_str(uplink, "state"));
	json_for_each(mismatch, json_get(overview, "mismatches"))
		judge_mismatch(overview, mismatch);
	if (json_get(overview, "waiting_for"))
		judge(overview, HEALTH_DEGRADED, "%s", json_str(overview, "waiting_for"));
	if (json_get(overview, "reload_error"))
		judge(overview, HEALTH_DEGRADED, "the last reload was refused: %s",
		      json_str(overview, "reload_error"));
	if (json_get(overview, "module_version") && !has(overview, "module_version", VERSION))
		judge(overview, HEALTH_DEGRADED,
		      "a reboot is pending: the tools are " VERSION ", the loaded module is %s",
		      json_str(overview, "module_version"));
	if (json_bool(overview, "no_backup"))
		judge(overview, HEALTH_DEGRADED,
		      "no backup path is alive: a cut ICL would leave both sides forwarding; %s",
		      "check backup-address on each PE");
}

void overview_judge(struct json_object *overview)
{
	bool in_domain = json_get(json_at(json_get(overview, "instances"), 0), "id");
	bool daemon_up = json_bool(overview, "daemon");

	json_set_str(overview, "health", "ok");
	if (!daemon_up)
		judge(overview, HEALTH_DEGRADED,
		      "mclagd is not running; this is the kernel's state");

	/* First: it is the cause of whatever the peers' state then shows. */
	json_for_each(icl, json_get(overview, "icls"))
		if (json_get(icl, "fault"))
			judge(overview, json_bool(icl, "alive") ? HEALTH_DEGRADED : HEALTH_CRITICAL,
			      "ICL %s: %s", json_str(icl, "ifname"), json_str(icl, "fault"));
	json_for_each(instance, json_get(overview, "instances"))
		judge_one_bridge(overview, instance);
	judge_domain(overview);

	json_for_each(icl, json_get(overview, "icls"))
		if (!json_bool(icl, "alive"))
			judge(overview, in_domain ? HEALTH_DEGRADED : HEALTH_CRITICAL,
			      "ICL %s is down", json_str(icl, "ifname"));

	json_for_each(group, json_get(overview, "groups")) {
		judge_group(overview, group, in_domain && !daemon_up);
		if (health_of(group))
			judge(overview, health_of(group), "group %s: %s", json_str(group, "id"),
			      json_str(group, "why"));
	}
}
