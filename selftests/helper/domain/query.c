// SPDX-License-Identifier: GPL-2.0
/* Answers for mclagctl and the rest of the helper. Nothing here changes any state. */
#include <stdio.h>

#include "domain/relay_wire.h"
#include "domain/types.h"

void domain_info(const struct domain *d, struct domain_info *info)
{
	*info = (struct domain_info){
		.drained = d->drained,
		.degraded = true,
		.lease_rank = rank_of(d->config.priority, d->config.id),
		.lease_rival = d->lease_rival,
	};
	for (u32 i = 0; i < d->n_backups; i++)
		info->degraded &= !d->backups[i].payload;
	for (u32 slots = d->outlook.attended; slots;)
		info->split |= d->pes[set_pop(&slots)].node.split;
}

void domain_peer_info(const struct domain *d, u32 peer, struct peer_info *info)
{
	int l = link_find(d, peer), b = backup_find(d, peer);

	*info = (struct peer_info){
		.synced = l != NO_LINK && d->links[l].synced,
		.on_tree = l != NO_LINK && link_on_tree(d, &d->links[l]),
		.backup_alive = b >= 0 && d->backups[b].payload,
		.rival = b >= 0 && d->backups[b].rival,
	};
}

static void find_path(const struct domain *d, const struct group *g, struct group_info *info)
{
	const struct relay *r = &g->own.relay;

	if (g->relay_state == RELAY_SERVING) {
		info->path[info->path_len++] = d->config.id;
		return;
	}
	if (r->phase != PHASE_ESTABLISHED)
		r = SLIST_FIRST(&g->relays);
	while (r && r->phase != PHASE_ESTABLISHED)
		r = SLIST_NEXT(r, entry);
	if (r)
		info->path_len = reach_path(d, g, r->down, info->path);
}

bool domain_group_info(const struct domain *d, u32 group, struct group_info *info)
{
	const struct group *g = group_find(d, group);

	if (!g || !g->configured)
		return false;
	*info = (struct group_info){
		.relay_state = g->relay_state,
		.last_status = g->own.answered ? relay_status_name(g->own.status) : NULL,
		.hold = g->hold,
	};
	if (g->hold != MCLAG_HOLD_NONE && g->hold_why)
		copy_text(info->hold_text, sizeof(info->hold_text), g->hold_why);
	find_path(d, g, info);
	if (info->path_len)
		info->serving = info->path[info->path_len - 1];
	for (int l = 0; l < MAX_ICLS; l++)
		if ((g->links & BIT(l)) && notice_redirects(&g->notices[l]))
			info->redirecting[info->n_redirecting++] = d->links[l].peer;
	return true;
}

struct link_settings domain_new_link_settings(const struct domain *d, u32 peer)
{
	struct link fresh = { .peer = peer };
	int l = link_find(d, peer);

	if (l != NO_LINK)
		fresh.encap = d->links[l].encap;
	return link_wanted(d, &fresh);
}

void domain_list_nodes(const struct domain *d, domain_node_fn fn, void *ctx)
{
	for (u32 slots = d->members; slots;) {
		int slot = set_pop(&slots);

		if (d->pes[slot].known)
			fn(ctx, &d->pes[slot].node,
			   d->outlook.attended & BIT(slot) ? PE_ATTENDED :
			   d->outlook.believed & BIT(slot) ? PE_UNATTENDED : PE_UNREACHABLE);
	}
}

const struct group_record *domain_group_record(const struct domain *d, u32 group, u32 pe)
{
	const struct group *g = group_find(d, group);
	int slot = pe_find(d, pe);

	return g && slot != NO_SLOT ? record_of(g, slot) : NULL;
}

/* A differing hop limit loses no frame by itself. */
static void note_mismatch(void *ctx, const struct mismatch *m)
{
	if (strcmp(m->kind, "hop-limit") != 0)
		snprintf(ctx, TEXT_SIZE, "mismatch in %s: %.60s", m->kind, m->local);
}

static void note_group(const struct domain *d, const struct group *g, char why[TEXT_SIZE])
{
	if (!g->status.exists)
		snprintf(why, TEXT_SIZE, "group %u has not been made", g->id);
	else if (g->hold != MCLAG_HOLD_NONE && g->hold != MCLAG_HOLD_STANDBY)
		snprintf(why, TEXT_SIZE, "group %u is held: %s", g->id, g->hold_why ?: "");
	else if (g->hold == MCLAG_HOLD_NONE && !g->status.in_service && group_ready(d, g))
		snprintf(why, TEXT_SIZE, "group %u is joining the CE's LAG", g->id);
}

bool domain_ready(const struct domain *d, char why[TEXT_SIZE])
{
	why[0] = '\0';
	mismatch_report_pes(d, note_mismatch, why);
	for (int l = 0; l < MAX_ICLS && !why[0]; l++) {
		const struct link *link = &d->links[l];

		if (link->peer && !link->status.alive)
			snprintf(why, TEXT_SIZE, "the ICL to PE %u is not alive", link->peer);
		else if (link->peer && !link->session)
			snprintf(why, TEXT_SIZE, "the session with PE %u is down", link->peer);
	}
	for (u32 slots = d->outlook.side; slots && !why[0];) {
		int slot = set_pop(&slots);
		const struct node_record *node = &d->pes[slot].node;

		if (!node->settled || !(d->outlook.attended & BIT(slot)))
			snprintf(why, TEXT_SIZE, "PE %u has not caught up", node->id);
	}
	if (!why[0] && (d->booting || d->resyncing))
		snprintf(why, TEXT_SIZE, "the helper is starting");
	for (u32 i = 0; i < d->n_groups && !why[0]; i++)
		if (d->groups[i]->configured)
			note_group(d, d->groups[i], why);
	return !why[0];
}
