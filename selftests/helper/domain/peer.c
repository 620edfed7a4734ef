// SPDX-License-Identifier: GPL-2.0
/* Peers: their entries, their sessions, and what the module says of their ICLs. */
#include "domain/domain.h"

struct peer *peer_find(struct domain *d, u32 id)
{
	for_each_peer(peer, d)
		if (peer->config.id == id)
			return peer;
	return nullptr;
}

int link_find(const struct domain *d, u32 id)
{
	for_each_icl(peer, d)
		if (peer->config.id == id)
			return (int)(peer - d->peers);
	return NO_LINK;
}

static void set_session(struct domain *d, int l, bool up)
{
	struct peer *peer = &d->peers[l];

	for_each_group(g, d) {
		if (peer->session)
			relay_session_lost(g, l);
		if (up)
			g->own.backoff = 0;
		g->notices[l].current = false;
		g->notices[l].ack_due = false;
		group_touch(d, g);
	}
	peer->session = up;
	peer->reset_why = nullptr;
	peer->macs_synced = false;
	peer->notices_len = 0;
	peer->liveness_heard = NEVER;
	lsdb_session(d, l);
	d->stale = true;
}

static void peer_remove(struct domain *d, struct peer *peer)
{
	int l = link_find(d, peer->config.id);

	if (l != NO_LINK) {
		set_session(d, l, false);
		for_each_group(g, d)
			g->notices[l] = (struct notice){};
	}
	iccp_peer_free(peer->iccp);
	/* Each group takes itself out of this count when it next runs. */
	*peer = (struct peer){ .relay_groups = peer->relay_groups };
}

static struct peer *peer_add(struct domain *d, const struct peer_config *config)
{
	struct peer *peer = &d->peers[*config->icl ? 0 : MAX_ICLS];

	while (peer->config.id)
		peer++;
	peer->iccp = iccp_peer_new(d->iccp, config);
	STAILQ_INIT(&peer->unsent);
	return peer;
}

void peers_configure(struct domain *d, const struct config *config)
{
	for_each_peer(peer, d) {
		u32 i = 0;

		while (i < config->n_peers && config->peers[i].id != peer->config.id)
			i++;
		if (i == config->n_peers || !*config->peers[i].icl != !*peer->config.icl)
			peer_remove(d, peer);
	}
	for (u32 i = 0; i < config->n_peers; i++) {
		const struct peer_config *wanted = &config->peers[i];
		struct peer *peer = peer_find(d, wanted->id) ?: peer_add(d, wanted);

		peer->config = *wanted;
		iccp_peer_configure(peer->iccp, wanted);
		if (*wanted->icl)
			pe_get(d, wanted->id);
	}
}

/* The session counts as down from here until domain_session() says otherwise. */
void peer_reset(struct domain *d, int l, const char *why)
{
	if (!d->peers[l].session)
		return;
	set_session(d, l, false);
	d->peers[l].reset_why = why;
}

void domain_link_status(struct domain *d, u32 id, const struct link_status *status)
{
	int l = link_find(d, id);
	struct link_status old;
	struct peer *peer;

	if (l == NO_LINK)
		return;
	peer = &d->peers[l];
	old = peer->status;
	peer->status = status->exists ? *status : (struct link_status){};
	d->stale = true;

	if (old.alive != peer->status.alive)
		log_fault(old.alive, "ICL to PE %u: %s", id, old.alive ? "failed" : "alive");
	if (old.blocked != peer->status.blocked)
		log_event("ICL to PE %u: %s", id, old.blocked ? "open" : "blocked");
	if (old.alive && !peer->status.alive)
		peer_reset(d, l, "the ICL failed");
	else if (old.alive && (old.peer_flags & ~status->peer_flags & MCLAG_BEAT_DAEMON_UP))
		peer_reset(d, l, "the peer's helper stopped");
	if (old.alive != peer->status.alive || old.mark_refused != peer->status.mark_refused ||
	    old.encap != peer->status.encap)
		group_touch_all(d);
}

/* What @peer says of its ICL to us, if we know. */
static const struct node_link *far_end(const struct domain *d, const struct peer *peer)
{
	int slot = pe_find(d, peer->config.id);

	return slot == NO_SLOT ? nullptr : node_link_to(&d->pes[slot].node, d->config.id);
}

bool link_on_tree(const struct domain *d, const struct peer *peer)
{
	const struct node_link *far = far_end(d, peer);

	return peer->status.alive && !peer->status.blocked && far && !far->blocked;
}

/* Plain frames need both ends to want them. Until the peer is known, nothing changes. */
u32 link_wanted_encap(const struct domain *d, const struct peer *peer)
{
	const struct node_link *far = far_end(d, peer);

	if (peer->status.mark_refused)
		return MCLAG_ENCAP_NONE;
	if (peer->config.encap == MCLAG_ENCAP_MARK)
		return MCLAG_ENCAP_MARK;
	if (far)
		return far->encap;
	return peer->status.exists ? peer->status.encap : peer->config.encap;
}

void links_set_encap(struct domain *d)
{
	for_each_icl(peer, d) {
		u32 encap = link_wanted_encap(d, peer);

		if (!peer->status.exists || encap == peer->status.encap)
			continue;
		log_event("ICL to PE %u: encap %s", peer->config.id, encap_names[encap]);
		group_touch_all(d);
		peer->status.encap = encap;
		module_set_icl(d, peer);
	}
}

void domain_session(struct domain *d, u32 id, bool up)
{
	int l = link_find(d, id);

	if (l != NO_LINK)
		set_session(d, l, up);
}

void domain_macs_synced(struct domain *d, u32 id)
{
	int l = link_find(d, id);

	if (l == NO_LINK)
		return;
	d->peers[l].macs_synced = true;
	d->stale = true;
}

/* Sends what the groups have queued for one peer. */
void peer_run(struct domain *d, int l)
{
	struct peer *peer = &d->peers[l];

	relay_liveness(d, l);
	if (peer->reset_why)
		iccp_reset(peer->iccp, peer->reset_why);
	peer->reset_why = nullptr;
	notice_flush(d, l);
	if (peer->unsent_nodes || !STAILQ_EMPTY(&peer->unsent) || !peer->sync_sent)
		lsdb_flush(d, l, true);
}
