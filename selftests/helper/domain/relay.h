/* SPDX-License-Identifier: GPL-2.0 */
/* The draft's ICL relay, as one PE sees it. iccp/relay.h has the messages. */
#ifndef MCLAG_DOMAIN_RELAY_H
#define MCLAG_DOMAIN_RELAY_H

#include <bsd/sys/queue.h>

#include "domain/lsdb.h"
#include "iccp/relay.h"

/* The draft's states of a group. Where several paths differ, the last listed is shown. */
enum relay_state {
	RELAY_OPERATIONAL,
	RELAY_REVERTING,
	RELAY_REQUESTING,
	RELAY_RELAYING,
	RELAY_SERVING,
};

enum relay_phase {
	PHASE_IDLE,			/* kept only to recognize duplicates */
	PHASE_SEEKING,			/* about to serve the request, or to try the next ICL */
	PHASE_WAKING,			/* a member here is coming into service */
	PHASE_SERVED,			/* by a member here */
	PHASE_ASKING,			/* the request has gone to @down */
	PHASE_ESTABLISHED,		/* served beyond @down */
	PHASE_REVERTING,
	PHASE_BACKOFF,			/* every ICL refused our own request */
};

/* One originator's path for one group, as it passes this PE. */
struct relay {
	SLIST_ENTRY(relay) entry;
	enum relay_phase phase;
	u32 origin;
	u16 seq;			/* of the current request */
	u8 hops;			/* as it arrived; 0 at the originator */
	enum relay_status status;	/* of the last attempt that failed */
	int up;				/* the link toward the originator; NO_LINK if that is us */
	int down;			/* while asking, established or reverting */
	u32 tried;			/* links */
	u64 deadline;			/* of the phase */
	bool confirmed;			/* Success has gone up */
	bool upstream_lost;		/* the session on @up has ended */
	u64 upstream_grace_until;	/* 0 until a new one begins */

	u16 highest;			/* sequence number seen, ... */
	u64 highest_until;		/* ... until when it outdates lower ones, ... */
	u64 incarnation;		/* ... and from which of the originator's processes */
};

SLIST_HEAD(relay_list, relay);

/* This PE as an originator. */
struct origination {
	struct relay relay;
	bool isolated;
	const char *last_status;	/* the name of the last answer, if there was one */
	u32 backoff;
	u32 candidates;			/* PEs that could serve, when last looked at */
	u64 revert_at;			/* 0 unless the revert hold runs */
	struct bucket damping;
};

[[nodiscard]] bool relay_receive(struct domain *d, int l, struct reader msg);
void relay_session_lost(struct group *g, int l);
bool relay_serve(struct domain *d, struct group *g, bool can_serve);
void relay_originate(struct domain *d, struct group *g, bool isolated, u32 candidates);
void relay_summarize(struct domain *d, struct group *g);
void relay_liveness(struct domain *d, int l);
const char *relay_state_name(enum relay_state state);

/* The ids from this PE to the one that serves the group. Returns how many; 0 if none does. */
u32 relay_route(const struct domain *d, const struct group *g, u32 path[MAX_PES]);

#endif
