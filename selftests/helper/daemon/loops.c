// SPDX-License-Identifier: GPL-2.0
/*
 * Finds a loop that passes through the domain, and blocks one of its ports.
 *
 * In a loop, addresses move between ports. So a port that an address has moved to sends
 * probes for a moment. A probe's source address names it, and a bridge that learns that
 * address has found the loop's other end. PEs tell each other what they hear, and of the
 * two ports the one that yields is blocked. It goes on probing until it is not heard.
 *
 * A port that a switch's STP has blocked passes no probe, and ICLs do not learn.
 */
#include <glob.h>
#include <linux/if_packet.h>
#include <sys/stat.h>

#include "daemon/daemon.h"
#include "iccp/hmac.h"

constexpr int PROBE_MS = 200;
constexpr int SUSPECT_MS = 500;
constexpr int HEARD_MS = 3 * PROBE_MS;
constexpr int BLOCK_MS = 5 * PROBE_MS;
constexpr int MAX_SUSPECTS = 16;
constexpr u16 PROBE_PROTO = 0x9000;	/* Ethernet's own loopback test */

struct suspect {
	int port;			/* 0 is a free entry */
	u16 vid;
	u16 probe;			/* its own */
	u64 probe_at;
	u64 until;			/* it probes; or if it is blocked, stays so */
	u64 proven_until;		/* after that it only follows another PE's block */
	u64 heard_until;
	u16 heard;			/* the last probe that it has heard */
	bool blocked;
	char why[TEXT_SIZE];		/* if it is blocked */
};

static struct suspect suspects[MAX_SUSPECTS];
static int packets = -1;

/* The first four octets. They differ between domains, which may be cabled to each other. */
static u64 probe_prefix(void)
{
	u64 system = get_uint(&READER(domain->config.system_mac, ETH_ALEN), ETH_ALEN);

	return 0x6eULL << 24 | system * 0x9e3779b97f4a7c15ULL >> 40;
}

bool loops_is_probe(u64 key)
{
	return (u32)(key >> 16) == probe_prefix();
}

/* nullptr if too many are blocked. */
static struct suspect *get_suspect(int port)
{
	struct suspect *spare = nullptr;

	for (struct suspect *s = suspects; s < suspects + MAX_SUSPECTS; s++) {
		if (s->port == port)
			return s;
		if (!s->blocked && (!spare || s->until < spare->until))
			spare = s;
	}
	if (!spare)
		return nullptr;
	*spare = (struct suspect){ .port = port };
	while (!spare->probe)
		random_fill(&spare->probe, sizeof(spare->probe));
	return spare;
}

/* The address in @key has moved to @port, or is a probe's. */
void loops_suspect(int port, u64 key)
{
	struct suspect *s = get_suspect(port);

	if (!s || s->blocked)
		return;
	s->vid = MAC_VID(key);
	s->until = now_ms() + SUSPECT_MS;
	if (loops_is_probe(key) && (u16)key != s->probe) {
		s->heard = (u16)key;
		s->heard_until = now_ms() + HEARD_MS;
	}
}

/* Tagged and not, whichever the port's VLAN is. */
static void send_probes(const struct suspect *s, const struct bridge *b)
{
	struct sockaddr_ll to = { .sll_family = AF_PACKET, .sll_ifindex = s->port };

	for (int tagged = 0; tagged <= !!s->vid; tagged++) {
		u8 frame[ETH_ZLEN] = {};
		struct writer w = WRITER(frame);

		put_uint(&w, UINT64_MAX, ETH_ALEN);
		put_u32(&w, probe_prefix());
		put_u16(&w, s->probe);
		if (tagged)
			put_u32(&w, b->dev.vlan_protocol << 16 | s->vid);
		put_u16(&w, PROBE_PROTO);
		sendto(packets, frame, sizeof(frame), MSG_DONTWAIT, (struct sockaddr *)&to,
		       sizeof(to));
	}
}

/* One order on every PE, in which a group comes last: it is blocked on all of them. */
static bool yields(const struct device *port, const struct node_record *pe,
		   const struct loop_note *other)
{
	if (port->group || other->group)
		return !port->group || (other->group && port->group > other->group);
	return (COMPARE(domain->config.id, pe->id) ?: strcmp(port->name, other->text)) > 0;
}

static const char *marker_of(const struct suspect *s)
{
	char name[32];

	snprintf(name, sizeof(name), "loop.%d.%u", s->port, s->vid);
	return server_marker(name);
}

static void block(struct suspect *s, u64 now)
{
	if (!s->blocked)
		mknod(marker_of(s), S_IFREG, 0);
	s->blocked = true;
	s->until = now + BLOCK_MS;
}

static void judge(const struct node_record *pe, const struct loop_note *note, u64 now)
{
	const struct group *g = note->probe || pe == &domain->pes[SELF].node ? nullptr :
				group_by_id(note->group);
	struct suspect *s = g && g->dev.bond ? get_suspect(g->dev.bond) : nullptr;

	if (s)
		block(s, now);
	if (s && !*s->why)
		copy_text(s->why, TEXT_SIZE, note->text);
	for (s = suspects; note->probe && s < suspects + MAX_SUSPECTS; s++) {
		const struct device *port = device_by_index(s->port);

		if (!port || s->probe != note->probe || !yields(port, pe, note))
			continue;
		block(s, now);
		s->proven_until = s->until;
		if (*s->why)
			continue;
		snprintf(s->why, TEXT_SIZE,
			 "a loop: %.12s's %s leads to %.12s's %.15s, and is blocked",
			 domain->config.name, port->name, pe->name, note->text);
		log_at(LOG_WARNING, "%s", s->why);
	}
}

static void add_note(struct loop_notes *loops, u16 probe, u16 group, const char *text)
{
	struct loop_note *note = &loops->notes[loops->count];

	if (loops->count == MAX_LOOP_NOTES)
		return;
	loops->count++;
	note->probe = probe;
	note->group = group;
	copy_text(note->text, TEXT_SIZE, text);
}

static void acquit(struct suspect *s, struct device *port)
{
	if (s->blocked)
		unlink(marker_of(s));
	if (s->blocked && port) {
		device_disable_port(port, false);
		log_event("%s is no longer blocked for a loop", port->name);
	}
	*s = (struct suspect){};
}

static bool notes_equal(const struct loop_notes *a, const struct loop_notes *b)
{
	return a->count == b->count && !memcmp(a->notes, b->notes, a->count * sizeof(*a->notes));
}

/* Returns when to run again. */
u64 loops_run(u64 now)
{
	struct loop_notes loops = {};
	u64 next = NEVER;

	for_each_bit(slot, domain->topo.connected)
		for (int i = 0; i < domain->pes[slot].node.loops.count; i++)
			judge(&domain->pes[slot].node, &domain->pes[slot].node.loops.notes[i], now);

	for (struct suspect *s = suspects; s < suspects + MAX_SUSPECTS; s++) {
		struct device *port = device_by_index(s->port);
		const struct bridge *b = port ? bridge_by_index(port->master) : nullptr;

		if (s->port && (!b || now >= MAX(s->until, s->heard_until)))
			acquit(s, port);
		if (!s->port || !b)
			continue;
		if (s->blocked)
			device_disable_port(port, true);
		if (now >= s->probe_at && now < s->until) {
			send_probes(s, b);
			s->probe_at = now + PROBE_MS;
		}
		next = MIN(next, now + PROBE_MS / 4);

		/* A follower names no group, or two PEs would follow each other for ever. */
		if (*s->why)
			add_note(&loops, 0, now < s->proven_until ? port->group : 0, s->why);
		else if (now < s->heard_until)
			add_note(&loops, s->heard, port->group, port->name);
	}
	if (!notes_equal(&loops, &domain->loops)) {
		domain_loops(domain, &loops);
		next = now;
	}
	return next;
}

/* What the last mclagd blocked stays so, for as long as the peers may take to be heard. */
void loops_start(void)
{
	size_t prefix = strlen(server_marker("loop."));
	glob_t markers = {};

	packets = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	if (packets < 0)
		log_at(LOG_WARNING, "loops will not be found: packet socket: %m");
	glob(server_marker("loop.*"), 0, nullptr, &markers);
	for (size_t i = 0; i < markers.gl_pathc; i++) {
		char *rest = markers.gl_pathv[i] + prefix;
		struct suspect *s = get_suspect((int)strtol(rest, &rest, 10));

		if (!s || !*rest)
			continue;
		s->vid = strtoul(rest + 1, nullptr, 10);
		block(s, now_ms() + domain->config.boot_timeout);
	}
	globfree(&markers);
}
