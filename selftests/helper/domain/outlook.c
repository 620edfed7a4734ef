// SPDX-License-Identifier: GPL-2.0
/* The state of this PE as a whole: its node record, and how far it has caught up. */
#include "domain/types.h"

/* Heartbeat intervals that a booting PE, having found one neighbour, waits for the rest. */
#define BOOT_STRAGGLERS		20

/* Sets of links. */
struct progress {
	u32 configured;
	u32 expected;			/* a helper runs at the far end */
	u32 forwarding;			/* the far end has a member in service */
	u32 synced;
	u32 awaiting_macs;
};

static struct progress find_progress(const struct domain *d)
{
	struct progress p = {};

	for (int l = 0; l < MAX_ICLS; l++) {
		const struct link *link = &d->links[l];

		p.configured |= link->peer ? BIT(l) : 0;
		if (!link->status.alive)
			continue;
		p.expected |= link->status.peer_flags & MCLAG_BEAT_ATTENDED ? BIT(l) : 0;
		p.forwarding |= link->status.peer_flags & MCLAG_BEAT_FORWARDING ? BIT(l) : 0;
		if (link->synced) {
			p.synced |= BIT(l);
			p.awaiting_macs |= !link->macs_synced && link_on_tree(d, link) ? BIT(l) : 0;
		}
	}
	return p;
}

static bool publish_node(struct domain *d)
{
	struct node_record node = d->pes[SELF].node;
	struct progress p = find_progress(d);

	node.n_links = 0;
	for (int l = 0; l < MAX_ICLS; l++) {
		const struct link *link = &d->links[l];

		if (link->peer)
			node.links[node.n_links++] = (struct node_link){
				.peer = link->peer,
				.encap = link->encap,
				.alive = link->status.alive,
				.blocked = link->blocked,
				.session = p.synced & BIT(l),
				.peer_idle = link->status.alive &&
					     !((p.synced | p.forwarding) & BIT(l)),
			};
	}
	node.topology += !nodes_equal(&node, &d->pes[SELF].node);
	node.priority = d->config.priority;
	memcpy(node.name, d->config.name, sizeof(node.name));
	memcpy(node.system_mac, d->config.system_mac, ETH_ALEN);
	node.hop_limit = d->config.hop_limit;
	node.liveness_interval = d->config.liveness_interval;
	node.heartbeat = d->config.heartbeat;
	node.n_groups = d->pes[SELF].n_records;
	node.view = d->view;
	node.settled = !d->view && !(p.expected & ~p.synced) && !p.awaiting_macs;
	node.unfit = d->drained || d->bridge_fault[0] || mismatch_unfit(d);
	node.drained = d->drained;
	node.duplicate = database_id_is_duplicate(d);
	node.split = d->split;
	return database_publish_node(d, &node);
}

static bool all_settled(const struct domain *d, const struct outlook *o)
{
	for (u32 slots = o->attended; slots;)
		if (!d->pes[set_pop(&slots)].node.settled)
			return false;
	return true;
}

static bool resync_age_is(struct domain *d, u64 age)
{
	return due(d, &d->outlook_timer, d->resync_began + age);
}

static const char *boot_end(struct domain *d, const struct outlook *o, const struct progress *p)
{
	if (!p->configured)
		return "it has no ICL";
	if (p->synced && o->attended != BIT(SELF) && all_settled(d, o) &&
	    (p->synced == p->configured || resync_age_is(d, heartbeats(d, BOOT_STRAGGLERS))))
		return "caught up with its peers";
	/* A neighbour that forwards but will not talk has been found, and serves us. */
	if ((p->synced || !p->forwarding) && resync_age_is(d, d->config.boot_timeout))
		return "boot-timeout passed";
	return NULL;
}

static void update_phases(struct domain *d, struct outlook *o)
{
	struct progress p = find_progress(d);
	const char *why;

	if (d->resync_due) {
		d->resync_due = false;
		d->resyncing = true;
		d->resync_began = d->now;
	}
	/* It lasts at least until the other side of a split would have been heard. */
	if (d->resyncing && resync_age_is(d, heartbeats(d, BACKUP_MISSES)) &&
	    (!(p.expected & ~p.synced) || resync_age_is(d, d->config.boot_timeout))) {
		d->resyncing = false;
		d->linger_until = d->booting ? 0 : d->now + d->config.revert_hold;
	}
	why = d->booting && !d->resyncing ? boot_end(d, o, &p) : NULL;
	if (why) {
		d->booting = false;
		d->log("boot is over: %s", why);
	}
	if (o->side != d->outlook.side)
		d->side_changed_at = d->now;

	o->booting = d->booting;
	o->resyncing = d->resyncing;
	o->lingering = !due(d, &d->outlook_timer, d->linger_until);
	o->rejoining = !all_settled(d, o) &&
		       !due(d, &d->outlook_timer, d->side_changed_at + d->config.boot_timeout);
}

void outlook_update(struct domain *d)
{
	struct outlook o;

	d->outlook_timer = NEVER;
	database_defend_id(d);
	tree_apply(d);
	publish_node(d);
	/* Our own record is one of the inputs. */
	do {
		o = (struct outlook){};
		topology_find_side(d, &o);
		topology_find_paths(d, &o, split_update(d, &o));
		tree_update(d, o.attended);
	} while (publish_node(d));
	update_phases(d, &o);

	d->stale = false;
	d->keepalive_stale = true;
	if (memcmp(&o, &d->outlook, sizeof(o)) != 0)
		group_touch_all(d);
	d->outlook = o;
}
