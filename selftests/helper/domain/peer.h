/* SPDX-License-Identifier: GPL-2.0 */
/* The table of peers: one entry for each [peer] of the config. */
#ifndef MCLAG_DOMAIN_PEER_H
#define MCLAG_DOMAIN_PEER_H

#include "domain/group.h"
#include "iccp/iccp.h"

/*
 * Peers with an ICL take the first MAX_ICLS entries. Such an index is called a
 * link, or l, and survives a reload. A set of links is a bit mask.
 */
constexpr int MAX_PEERS = MAX_ICLS + MAX_PES - 1;
constexpr int NO_LINK = -1;

constexpr int ADVERT_LIFE = 6;	/* heartbeat intervals until the module forgets a PE */

/* What the module reports of an ICL; or with several bridges, of the best of a peer's. */
struct link_status {
	bool exists;
	bool alive;
	bool blocked;
	bool mark_refused;		/* the MTU has no room for encap mark */
	u32 peer_flags;			/* enum mclag_beat */
	u32 encap;			/* enum mclag_encap; follows our request at once */
	struct vlans vlans;		/* empty with several bridges */
};

struct peer {
	struct peer_config config;	/* id 0 is a free entry */
	struct iccp_peer *iccp;
	struct link_status status;

	bool session;
	const char *reset_why;		/* a reset is due */
	bool macs_synced;

	/* lsdb.c */
	bool sync_sent;			/* our whole database has gone out, ... */
	bool synced;			/* ... and the peer's has come in */
	u32 unsent_nodes;
	struct group_queue unsent;

	/* relay.c */
	u32 relay_groups;		/* that need Liveness */
	u64 liveness_sent;
	u64 liveness_heard;		/* NEVER in a new session, until its clock starts */

	/* notice.c */
	size_t notices_len;
	u8 notices[MSG_MAX];
};

/* The first entry from @peer on that is in use. */
static inline struct peer *next_peer(const struct peer *peer, const struct peer *end)
{
	while (peer < end && !peer->config.id)
		peer++;
	return peer < end ? (struct peer *)peer : nullptr;
}

#define for_each_peer_below(it, d, limit)					\
	for (struct peer *(it) = next_peer((d)->peers, (d)->peers + (limit));	\
	     (it); (it) = next_peer((it) + 1, (d)->peers + (limit)))
#define for_each_peer(peer, d)	for_each_peer_below(peer, d, MAX_PEERS)
#define for_each_icl(peer, d)	for_each_peer_below(peer, d, MAX_ICLS)

static inline bool peer_is_usable(const struct peer *peer)
{
	return peer->session && peer->status.alive;
}

/* peer.c */
struct peer *peer_find(struct domain *d, u32 id);
int link_find(const struct domain *d, u32 id);
void peers_configure(struct domain *d, const struct config *config);
void peer_reset(struct domain *d, int l, const char *why);
void peer_run(struct domain *d, int l);
u32 link_wanted_encap(const struct domain *d, const struct peer *peer);
bool link_on_tree(const struct domain *d, const struct peer *peer);
void links_set_encap(struct domain *d);

#endif
