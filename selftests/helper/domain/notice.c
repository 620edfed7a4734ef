// SPDX-License-Identifier: GPL-2.0
/*
 * The draft's redirect notice. With encap none it also moves a group's floods
 * to the peer and back: we yield them before it is asked to pass them, and take
 * them back only when it has acknowledged that it has stopped.
 */
#include "domain/domain.h"

constexpr int NOTICE_LEN = 4;

constexpr u8 NOTICE_REDIRECT = BIT(0);	/* the ICL is in the group's member set */
constexpr u8 NOTICE_FLOODS = BIT(1);	/* deliver our floods too: we have no member */
constexpr u8 NOTICE_ASK = BIT(2);	/* the group is new here: repeat your notice */
constexpr u8 NOTICE_ACK = BIT(7);

void notice_flush(struct domain *d, int l)
{
	struct peer *peer = &d->peers[l];

	if (peer->notices_len)
		iccp_send(peer->iccp, MSG_NOTICE, peer->notices, peer->notices_len);
	peer->notices_len = 0;
}

/* What is added here leaves only after the module has been told. */
static void add(struct domain *d, int l, const struct group *g, u8 flags, u8 serial)
{
	struct peer *peer = &d->peers[l];
	struct writer w = WRITER(peer->notices);

	if (peer->notices_len + NOTICE_LEN > w.size)
		notice_flush(d, l);
	w.len = peer->notices_len;
	put_u16(&w, g->id);
	put_u8(&w, flags);
	put_u8(&w, serial);
	peer->notices_len = w.len;
}

bool notice_receive(struct domain *d, int l, struct reader msg)
{
	if (!msg.left || msg.left % NOTICE_LEN)
		return false;
	while (msg.left) {
		u16 id = get_u16(&msg);
		u8 flags = get_u8(&msg), serial = get_u8(&msg);
		struct group *g = id ? group_get(d, id) : nullptr;
		struct notice *n;

		if (!g)
			continue;
		n = &g->notices[l];
		if (flags & NOTICE_ACK) {
			if (n->current && serial == n->serial && !(n->told & NOTICE_FLOODS))
				n->yielding = false;
			continue;
		}
		n->heard = flags;
		n->heard_serial = serial;
		n->ack_due = true;
		if (flags & NOTICE_ASK)
			n->current = false;
	}
	return true;
}

/* The module's flags stand until the peer has spoken. */
void notice_adopt(struct group *g)
{
	for (int l = 0; l < MAX_ICLS; l++) {
		struct notice *n = &g->notices[l];

		n->current = false;
		n->introduced = false;
		n->yielding = g->status.settings.yield_floods;
		if (g->status.settings.pass_floods)
			n->heard = NOTICE_REDIRECT | NOTICE_FLOODS;
	}
}

static void tell(struct domain *d, struct group *g, int l, u8 flags)
{
	struct notice *n = &g->notices[l];

	if (!d->peers[l].session || (n->current && flags == n->told))
		return;
	add(d, l, g, flags | (n->introduced ? 0 : NOTICE_ASK), ++n->serial);
	n->told = flags;
	n->current = true;
	n->introduced = true;
	n->yielding |= flags & NOTICE_FLOODS;
}

void notice_update(struct domain *d, struct group *g, struct group_settings *settings)
{
	bool isolated = !g->status.in_service;
	bool redirects = isolated || g->status.icl_state != MCLAG_STATE_STANDBY;
	int selected = redirects ? link_find(d, g->status.selected_peer) : NO_LINK;

	settings->pass_floods = false;
	settings->yield_floods = false;
	for_each_bit(l, g->links) {
		const struct link_status *status = &d->peers[l].status;
		bool plain = status->alive && status->encap == MCLAG_ENCAP_NONE;
		struct notice *n = &g->notices[l];

		tell(d, g, l, (l == selected ? NOTICE_REDIRECT : 0) |
			      (plain && isolated ? NOTICE_FLOODS : 0));
		if (!status->alive && !d->peers[l].session)
			n->heard = 0;
		n->yielding &= plain;
		settings->yield_floods |= n->yielding;
		settings->pass_floods |= plain && (n->heard & NOTICE_FLOODS);
	}
}

void notice_acknowledge(struct domain *d, struct group *g)
{
	for (int l = 0; l < MAX_ICLS; l++) {
		if (g->notices[l].ack_due)
			add(d, l, g, NOTICE_ACK, g->notices[l].heard_serial);
		g->notices[l].ack_due = false;
	}
}

/* The links whose peers say that they redirect the group to us. */
u32 notice_redirecting(const struct group *g)
{
	u32 links = 0;

	for_each_bit(l, g->links)
		links |= g->notices[l].heard & NOTICE_REDIRECT ? BIT(l) : 0;
	return links;
}
