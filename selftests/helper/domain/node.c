// SPDX-License-Identifier: GPL-2.0
/* The state of this PE as a whole: its node record, and how far it has caught up. */
#include "domain/mismatch.h"

/* Heartbeat intervals that a booting PE, having found one neighbour, waits for the rest. */
constexpr int BOOT_WAIT_FOR_REST = 20;

/* Sets of links. */
struct progress {
	u32 configured;
	u32 expected;			/* mclagd runs at the far end */
	u32 forwarding;			/* the far end has a member in service */
	u32 synced;
	u32 awaiting_macs;
};

static struct progress find_progress(const struct domain *d)
{
	struct progress p = {};

	for (int l = 0; l < MAX_ICLS; l++) {
		const struct peer *peer = &d->peers[l];

		p.configured |= peer->config.id ? BIT(l) : 0;
		if (!peer->status.alive)
			continue;
		p.expected |= peer->status.peer_flags & MCLAG_BEAT_DAEMON_UP ? BIT(l) : 0;
		p.forwarding |= peer->status.peer_flags & MCLAG_BEAT_FORWARDING ? BIT(l) : 0;
		if (peer->synced) {
			p.synced |= BIT(l);
			p.awaiting_macs |= !peer->macs_synced && link_on_tree(d, peer) ? BIT(l) : 0;
		}
	}
	return p;
}

static void publish_node(struct domain *d)
{
	struct node_record node = d->pes[SELF].node;
	struct progress p = find_progress(d);

	node.n_links = 0;
	for_each_bit(l, p.configured) {
		const struct peer *peer = &d->peers[l];

		node.links[node.n_links++] = (struct node_link){
			.peer = peer->config.id,
			.encap = peer->config.encap,
			.alive = peer->status.alive,
			.blocked = peer->status.blocked,
			.session = p.synced & BIT(l),
			.peer_idle = peer->status.alive && !((p.synced | p.forwarding) & BIT(l)),
			.vlans = peer->status.vlans,
		};
	}
	node.priority = d->config.priority;
	memcpy(node.name, d->config.name, sizeof(node.name));
	memcpy(node.system_mac, d->config.system_mac, ETH_ALEN);
	node.hop_limit = d->config.hop_limit;
	node.liveness_interval = d->config.liveness_interval;
	node.n_groups = d->pes[SELF].n_records;
	node.settled = d->view.decided && !(p.expected & ~p.synced) && !p.awaiting_macs;
	node.ineligible = d->drain.on || mismatch_of_pe(d);
	d->pes[SELF].drained = d->drain.on;
	node.n_bridges = d->config.n_bridges;
	for (int i = 0; i < node.n_bridges; i++)
		node.bridges[i] = d->bridges[i].facts;
	node.loops = d->loops;
	copy_text(node.version, sizeof(node.version), VERSION);
	node.duplicate = lsdb_id_is_duplicate(d);
	lsdb_publish_node(d, &node);
}

static bool all_settled(const struct domain *d, const struct topology *t)
{
	for_each_bit(slot, t->connected)
		if (!d->pes[slot].node.settled)
			return false;
	return true;
}

static bool resync_age_is(struct domain *d, u64 age)
{
	return due(d, &d->topo_timer, d->resync_began + age);
}

static const char *boot_end(struct domain *d, const struct topology *t, const struct progress *p)
{
	if (!p->configured)
		return "it has no ICL";
	if (p->synced && t->connected != BIT(SELF) && all_settled(d, t) &&
	    (p->synced == p->configured || resync_age_is(d, heartbeats(d, BOOT_WAIT_FOR_REST))))
		return "caught up with its peers";
	/* Beside a neighbour that forwards but has no session, keep waiting: it serves the CE. */
	if ((p->synced || !p->forwarding) && d->network_began &&
	    due(d, &d->topo_timer, d->network_began + d->config.boot_timeout))
		return "boot-timeout passed";
	return nullptr;
}

static void update_phases(struct domain *d, struct topology *t)
{
	struct progress p = find_progress(d);
	const char *why;

	d->resync_began = d->resync_began ?: d->now;
	/* mclagd starts before the network, which may take long to come. */
	if (d->has_had_bond || !d->config.n_groups)
		d->network_began = d->network_began ?: d->now;
	/* It lasts at least until another partition would have been heard. */
	if (d->resyncing && resync_age_is(d, heartbeats(d, ADVERT_LIFE)) &&
	    (!(p.expected & ~p.synced) || resync_age_is(d, d->config.boot_timeout))) {
		d->resyncing = false;
		d->grace_until = d->booting ? 0 : d->now + d->config.revert_hold;
	}
	why = d->booting && !d->resyncing ? boot_end(d, t, &p) : nullptr;
	if (why) {
		d->booting = false;
		log_event("boot is over: %s", why);
	}
	if (t->partition != d->topo.partition || t->joining & ~d->topo.joining)
		d->partition_changed_at = d->now;

	t->booting = d->booting;
	t->resyncing = d->resyncing;
	t->restart_grace = !due(d, &d->topo_timer, d->grace_until);
	t->rejoining = (t->joining || !all_settled(d, t)) &&
		       !due(d, &d->topo_timer, d->partition_changed_at + d->config.boot_timeout);
}

void node_update(struct domain *d)
{
	struct topology t = {};

	d->topo_timer = NEVER;
	lsdb_defend_id(d);
	links_set_encap(d);
	publish_node(d);
	topology_find(d, &t);
	update_phases(d, &t);

	d->stale = false;
	if (memcmp(&t, &d->topo, sizeof(t)) != 0)
		group_touch_all(d);
	d->topo = t;
}

void domain_view(struct domain *d, const struct view *view)
{
	if (view_is_split(view) != view_is_split(&d->view))
		log_fault(view_is_split(view), "%s", view_is_split(view) ? "the domain is split" :
			  "no other side of a split is heard");
	for_each_peer(peer, d) {
		bool alive = view_of(view, peer->config.id).backup_alive;

		if (alive != view_of(&d->view, peer->config.id).backup_alive)
			log_fault(!alive, "backup path to PE %u: %s", peer->config.id,
				  alive ? "alive" : "silent");
	}
	d->view = *view;
	d->stale = true;
}

/* The first reason stands. */
[[gnu::format(printf, 2, 3)]]
static void wait_for(char why[TEXT_SIZE], const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	if (!*why)
		vsnprintf(why, TEXT_SIZE, fmt, args);
	va_end(args);
}

static void wait_for_mismatch(void *why, const struct mismatch *m)
{
	if (m->blocks)
		wait_for(why, "mismatch in %s: %.60s", m->kind, m->local);
}

bool domain_ready(const struct domain *d, char why[TEXT_SIZE])
{
	*why = '\0';
	mismatch_list(d, MISMATCH_PES, wait_for_mismatch, why);
	for_each_icl(peer, d) {
		if (!peer->status.alive)
			wait_for(why, "the ICL to PE %u is not alive", peer->config.id);
		if (!peer->session)
			wait_for(why, "the session with PE %u is down", peer->config.id);
	}
	for_each_bit(slot, d->topo.partition)
		if (!d->pes[slot].node.settled || !(d->topo.connected & BIT(slot)))
			wait_for(why, "PE %u has not caught up", d->pes[slot].node.id);
	if (d->booting || d->resyncing)
		wait_for(why, "the helper is starting");
	for_each_group(g, d) {
		if (g->configured && !g->status.exists)
			wait_for(why, "group %u has not been made", g->id);
		if (g->hold != MCLAG_HOLD_NONE && g->hold != MCLAG_HOLD_STANDBY)
			wait_for(why, "group %u is held: %s", g->id, g->hold_why ?: "");
		if (g->hold == MCLAG_HOLD_NONE && !g->status.in_service && group_ready(d, g))
			wait_for(why, "group %u is joining the CE's LAG", g->id);
	}
	return !*why;
}
