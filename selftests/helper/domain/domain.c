// SPDX-License-Identifier: GPL-2.0
/* Inputs note what changed, and domain_run() acts on it. */
#include <stdlib.h>

#include "domain/types.h"

/* Just short of wrapping, as jiffies start, so that every run crosses it. */
#define FIRST_RELAY_SEQ	((u16)-12)

#define GIVE_WAY_MS	2

static __printf(1, 2) void log_nothing(const char *fmt, ...)
{
}

struct domain *domain_new(const struct domain_ops *ops, void *ctx, u64 life)
{
	struct domain *d = zalloc(sizeof(*d));

	d->ops = ops;
	d->ctx = ctx;
	d->log = ops->log ?: log_nothing;
	d->version.life = life;
	d->members = BIT(SELF);
	d->relay_seq = FIRST_RELAY_SEQ;
	d->booting = true;
	d->resync_due = true;
	STAILQ_INIT(&d->dirty);
	for (int l = 0; l < MAX_ICLS; l++)
		STAILQ_INIT(&d->links[l].unsent);
	return d;
}

void domain_free(struct domain *d)
{
	if (!d)
		return;
	while (d->n_groups)
		group_free(d, d->groups[d->n_groups - 1]);
	for (u32 i = 0; i < d->n_backups; i++)
		free(d->backups[i].payload);
	free(d->groups);
	free(d->keepalive);
	free(d);
}

int link_find(const struct domain *d, u32 peer)
{
	for (int l = 0; peer && l < MAX_ICLS; l++)
		if (d->links[l].peer == peer)
			return l;
	return NO_LINK;
}

/* Negative if the peer has no backup address. */
int backup_find(const struct domain *d, u32 peer)
{
	for (u32 i = 0; i < d->n_backups; i++)
		if (d->backups[i].id == peer)
			return (int)i;
	return -1;
}

static void touch_everything(struct domain *d)
{
	d->stale = true;
	group_touch_all(d);
}

static void set_session(struct domain *d, int l, bool up)
{
	struct link *link = &d->links[l];

	for (u32 i = 0; i < d->n_groups; i++) {
		struct group *g = d->groups[i];

		if (link->session)
			relay_session_lost(g, l);
		if (up)
			g->own.backoff = 0;
		g->notices[l].current = false;
		g->notices[l].ack_due = false;
	}
	link->session = up;
	link->reset_why = NULL;
	link->macs_synced = false;
	link->notices_len = 0;
	link->liveness_heard = NEVER;
	database_session(d, l);
	touch_everything(d);
}

/* A request is about to go, and is served sooner if nothing goes with it. What
 * waits behind a run of requests waits half a heartbeat at most.
 */
void link_give_way(struct domain *d, int l)
{
	struct link *link = &d->links[l];

	if (!link->quiet_until)
		link->quiet_since = d->now;
	link->quiet_until = MIN(d->now + GIVE_WAY_MS, link->quiet_since + d->config.heartbeat / 2);
}

void link_reset(struct domain *d, int l, const char *why)
{
	if (!d->links[l].session)
		return;
	set_session(d, l, false);
	d->links[l].reset_why = why;
}

static bool is_adjacent(const struct config *config, u32 peer)
{
	for (u32 i = 0; i < config->n_peers; i++)
		if (config->peers[i].id == peer)
			return config->peers[i].icl[0];
	return false;
}

static void drop_link(struct domain *d, int l)
{
	set_session(d, l, false);
	d->links[l].peer = 0;
	d->links[l].status = (struct link_status){};
	for (u32 i = 0; i < d->n_groups; i++)
		d->groups[i]->notices[l] = (struct notice){};
}

static void configure_links(struct domain *d, const struct config *config)
{
	for (int l = 0; l < MAX_ICLS; l++)
		if (d->links[l].peer && !is_adjacent(config, d->links[l].peer))
			drop_link(d, l);
	for (u32 i = 0; i < config->n_peers; i++) {
		const struct peer_config *peer = &config->peers[i];
		int l = link_find(d, peer->id);

		for (int spare = 0; l == NO_LINK && spare < MAX_ICLS; spare++)
			if (!d->links[spare].peer)
				l = spare;
		if (!peer->icl[0] || l == NO_LINK)
			continue;
		d->links[l].peer = peer->id;
		d->links[l].encap = peer->encap;
		pe_get(d, peer->id);
	}
}

static void configure_backups(struct domain *d, const struct config *config)
{
	struct backup_peer backups[ARRAY_SIZE(d->backups)] = {};
	u32 count = 0;

	for (u32 i = 0; i < config->n_peers; i++) {
		int old = backup_find(d, config->peers[i].id);

		if (!config->peers[i].backup_address.s_addr)
			continue;
		if (old >= 0) {
			backups[count] = d->backups[old];
			d->backups[old].payload = NULL;
		}
		backups[count++].id = config->peers[i].id;
	}
	for (u32 i = 0; i < d->n_backups; i++)
		free(d->backups[i].payload);
	memcpy(d->backups, backups, sizeof(backups));
	d->n_backups = count;
}

static void configure_group(struct domain *d, const struct group_config *config)
{
	struct group *g = group_find(d, config->id) ?: group_new(d, config->id);

	g->configured = true;
	g->config = *config;
	for (u32 i = 0; i < config->n_paths; i++) {
		int l = link_find(d, config->path[i]);

		g->links |= l == NO_LINK ? 0 : BIT(l);
	}
}

void domain_configure(struct domain *d, const struct config *config)
{
	d->config = *config;
	d->config.groups = NULL;
	explicit_bzero(d->config.key, sizeof(d->config.key));
	d->pes[SELF].node.id = config->id;
	configure_links(d, config);
	configure_backups(d, config);

	for (u32 i = 0; i < d->n_groups; i++) {
		d->groups[i]->configured = false;
		d->groups[i]->links = 0;
	}
	for (u32 i = 0; i < config->n_groups; i++)
		configure_group(d, &config->groups[i]);
	for (u32 i = 0; i < d->n_groups; i++)
		if (!d->groups[i]->configured)
			d->groups[i]->status = (struct group_status){};
	touch_everything(d);
}

void domain_link_status(struct domain *d, u32 peer, const struct link_status *status)
{
	int l = link_find(d, peer);
	struct link_status old;
	struct link *link;

	if (l == NO_LINK)
		return;
	link = &d->links[l];
	old = link->status;
	link->status = status->exists ? *status : (struct link_status){};
	/* Once adopted, only the tree opens a link: a report that it is open may be old. */
	link->blocked = status->settings.blocked || (old.exists && link->blocked);
	d->stale = true;

	if (old.alive != link->status.alive)
		d->log("ICL to PE %u: %s", peer, old.alive ? "failed" : "alive");
	if (old.alive && !link->status.alive)
		link_reset(d, l, "the ICL failed");
	else if (old.alive && (old.peer_flags & ~status->peer_flags & MCLAG_BEAT_ATTENDED))
		link_reset(d, l, "the peer's helper stopped");
	if (old.alive != link->status.alive || old.mark_refused != link->status.mark_refused ||
	    old.settings.encap != link->status.settings.encap)
		group_touch_all(d);
}

void domain_group_status(struct domain *d, u32 group, const struct group_status *status)
{
	struct group *g = group_find(d, group);

	if (g && g->configured)
		group_adopt(d, g, status);
}

void domain_session(struct domain *d, u32 peer, bool up)
{
	int l = link_find(d, peer);

	if (l != NO_LINK)
		set_session(d, l, up);
}

bool domain_receive(struct domain *d, u32 peer, enum msg_kind kind, struct reader msg, u64 now)
{
	int l = link_find(d, peer);

	d->now = now;
	if (l == NO_LINK || !d->links[l].session)
		return true;
	switch (kind) {
	case MSG_RELAY:
		return relay_receive(d, l, msg);
	case MSG_NOTICE:
		return notice_receive(d, l, msg);
	case MSG_STATE:
		return database_receive(d, l, msg);
	default:
		return false;
	}
}

bool domain_receive_backup(struct domain *d, u32 peer, struct reader msg, u64 now)
{
	int b = backup_find(d, peer);

	d->now = now;
	return b < 0 || split_receive(d, &d->backups[b], msg);
}

void domain_macs_synced(struct domain *d, u32 peer)
{
	int l = link_find(d, peer);

	if (l == NO_LINK)
		return;
	d->links[l].macs_synced = true;
	d->stale = true;
}

void domain_bridge_unusable(struct domain *d, const char *why)
{
	if (!strncmp(d->bridge_fault, why ?: "", sizeof(d->bridge_fault) - 1))
		return;
	copy_text(d->bridge_fault, sizeof(d->bridge_fault), why ?: "");
	touch_everything(d);
}

static void set_drained(struct domain *d, bool drained)
{
	if (drained != d->drained)
		d->log(drained ? "draining" : "undraining");
	d->drained = drained;
	touch_everything(d);
}

u32 domain_drain(struct domain *d, bool force)
{
	for (u32 i = 0; i < d->n_groups && !force && !d->drained; i++) {
		const struct group *g = d->groups[i];
		struct survey survey;

		reach_survey(d, g, &survey);
		if (g->hold == MCLAG_HOLD_NONE && group_ready(d, g) && !survey.ready)
			return g->id;
	}
	set_drained(d, true);
	return 0;
}

void domain_undrain(struct domain *d)
{
	set_drained(d, false);
}

static void ring_group_timers(struct domain *d)
{
	if (d->now < d->group_timer)
		return;
	d->group_timer = NEVER;
	for (u32 i = 0; i < d->n_groups; i++)
		if (due(d, &d->group_timer, d->groups[i]->timer))
			group_touch(d, d->groups[i]);
}

static void run_groups(struct domain *d)
{
	while (!STAILQ_EMPTY(&d->dirty)) {
		struct group *g = STAILQ_FIRST(&d->dirty);

		STAILQ_REMOVE_HEAD(&d->dirty, dirty_entry);
		g->dirty = false;
		group_run(d, g);
	}
}

static void run_link(struct domain *d, int l)
{
	struct link *link = &d->links[l];
	bool may_talk = due(d, &d->next, link->quiet_until);

	relay_liveness(d, l);
	if (link->reset_why)
		d->ops->reset_session(d->ctx, link->peer, link->reset_why);
	link->reset_why = NULL;

	/* With encap none, floods wait for the notice. */
	if (may_talk || link->status.settings.encap == MCLAG_ENCAP_NONE)
		notice_flush(d, l);
	if (link->unsent_nodes || !STAILQ_EMPTY(&link->unsent) || !link->sync_sent)
		database_flush(d, l, may_talk);
	if (may_talk)
		link->quiet_until = 0;
}

/* A wait for RTNL is no silence of the peers: what they sent has yet to be read. */
static void discount_stall(struct domain *d)
{
	u64 late = d->now - MIN(d->now, d->next);

	for (u32 i = 0; i < d->n_backups; i++)
		d->backups[i].heard = MIN(d->backups[i].heard + late, d->now);
	for (struct link *link = d->links; link < d->links + MAX_ICLS; link++)
		if (link->liveness_heard != NEVER)
			link->liveness_heard = MIN(link->liveness_heard + late, d->now);
}

u64 domain_run(struct domain *d, u64 now)
{
	d->now = now;
	discount_stall(d);
	d->next = NEVER;
	split_expire(d);
	ring_group_timers(d);
	d->stale |= now >= d->outlook_timer;
	do {
		if (d->stale)
			outlook_update(d);
		run_groups(d);
		if (d->stale)
			continue;
		d->started = true;
		for (int l = 0; l < MAX_ICLS; l++)
			if (d->links[l].peer)
				run_link(d, l);
	} while (d->stale || !STAILQ_EMPTY(&d->dirty));
	split_send(d);
	d->next = MAX(now, MIN(d->next, MIN(d->outlook_timer, d->group_timer)));
	return d->next;
}
