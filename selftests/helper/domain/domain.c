// SPDX-License-Identifier: GPL-2.0
/* Inputs note what changed, and domain_run() acts on it. */
#include "domain/domain.h"

/* Just short of wrapping, so that every run exercises the wrap. */
constexpr u16 FIRST_RELAY_SEQ = UINT16_MAX - 11;

struct domain *domain_new(struct iccp *iccp, u64 incarnation)
{
	struct domain *d = zalloc(sizeof(*d));

	d->iccp = iccp;
	d->version.incarnation = incarnation;
	d->in_domain = BIT(SELF);
	d->relay_seq = FIRST_RELAY_SEQ;
	d->booting = true;
	d->resyncing = true;
	STAILQ_INIT(&d->dirty);
	return d;
}

void domain_free(struct domain *d)
{
	if (!d)
		return;
	peers_configure(d, &(struct config){});
	while (d->n_groups)
		group_free(d, group_first(d));
	free(d);
}

void domain_configure(struct domain *d, const struct config *config)
{
	d->config = *config;
	d->config.groups = nullptr;
	explicit_bzero(d->config.key, sizeof(d->config.key));
	d->pes[SELF].node.id = config->id;
	peers_configure(d, config);
	groups_configure(d, config);
	d->stale = true;
	group_touch_all(d);
}

bool domain_receive(struct domain *d, u32 id, enum msg_kind kind, struct reader msg, u64 now)
{
	int l = link_find(d, id);

	d->now = now;
	if (l == NO_LINK || !d->peers[l].session)
		return true;
	switch (kind) {
	case MSG_RELAY:
		return relay_receive(d, l, msg);
	case MSG_NOTICE:
		return notice_receive(d, l, msg);
	case MSG_STATE:
		return lsdb_receive(d, l, msg);
	default:
		return false;
	}
}

void domain_bridge(struct domain *d, u32 number, const struct bridge_status *status)
{
	struct bridge_status *old = &d->bridges[number];

	if (strcmp(old->fault, status->fault) != 0 ||
	    !vlans_equal(&old->icl_vlans, &status->icl_vlans))
		group_touch_all(d);
	*old = *status;
	d->stale = true;
}

void domain_group_port(struct domain *d, u32 id, u32 bridge, u32 flags)
{
	struct group *g = group_find(d, id);

	if (!g || (g->bridge == bridge && g->port_flags == flags))
		return;
	g->bridge = bridge;
	g->port_flags = flags;
	group_touch(d, g);
}

void domain_loops(struct domain *d, const struct loop_notes *loops)
{
	d->loops = *loops;
	d->stale = true;
}

/* It counts for the next restore delay, and not for one that runs. */
void domain_routes(struct domain *d, bool routes)
{
	d->routes = routes;
}

static void run_group_timers(struct domain *d)
{
	if (d->now < d->group_timer)
		return;
	d->group_timer = NEVER;
	for_each_group(g, d)
		if (due(d, &d->group_timer, g->timer))
			group_touch(d, g);
}

/* If we ran late, as after a wait for RTNL, the peers were not silent: we did not read. */
static void discount_stall(struct domain *d)
{
	u64 late = d->now - MIN(d->now, d->next);

	for_each_icl(peer, d)
		if (peer->liveness_heard != NEVER)
			peer->liveness_heard = MIN(peer->liveness_heard + late, d->now);
}

/* Topology, then groups, then sending. A step may undo an earlier one, which then repeats. */
u64 domain_run(struct domain *d, u64 now)
{
	d->now = now;
	if (!d->started)
		drain_adopt(d);
	discount_stall(d);
	d->next = NEVER;
	run_group_timers(d);
	d->stale |= now >= d->topo_timer;
	do {
		if (d->stale)
			node_update(d);
		groups_run(d);
		if (d->stale)
			continue;
		d->started = true;
		for_each_icl(peer, d)
			peer_run(d, (int)(peer - d->peers));
	} while (d->stale || !STAILQ_EMPTY(&d->dirty));
	d->next = MAX(now, MIN(d->next, MIN(d->topo_timer, d->group_timer)));
	return d->next;
}
