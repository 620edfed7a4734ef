/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The draft's ICL relay. Frames do not wait for it: it wakes standby members,
 * confirms the path and watches it.
 *
 * An originator uses every second sequence number. The odd ones are left for a
 * relaying PE that must tear down its part of a path on its own account.
 */
#ifndef MCLAG_DOMAIN_RELAY_H
#define MCLAG_DOMAIN_RELAY_H

#include "domain/relay_wire.h"
#include "domain/types.h"

/* relay_path.c */
void relay_send(struct domain *d, int l, const struct relay_msg *m);
void path_send_down(struct domain *d, const struct group *g, const struct relay *r, u8 type,
		    u16 seq);
void path_send_up(struct domain *d, const struct group *g, const struct relay *r, u8 type,
		  u8 status, u8 hops);
u16 relay_next_seq(struct domain *d);
bool path_leads_down(const struct relay *r);
void path_enter(struct relay *r, enum relay_phase phase, u64 deadline);
void path_abandon(struct domain *d, const struct group *g, const struct relay *r);
void path_failed(struct relay *r, u8 status);
void path_confirm(struct domain *d, const struct group *g, struct relay *r, u8 hops);
void path_revert(struct domain *d, const struct group *g, struct relay *r, u16 seq);
bool path_ask_next(struct domain *d, struct group *g, struct relay *r);
void path_check(struct domain *d, struct group *g, struct relay *r);

#endif
