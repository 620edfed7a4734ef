/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_BACKUP_H
#define MCLAG_BACKUP_H

#include <linux/siphash.h>

#include "advert.h"
#include "main.h"

/**
 * struct mclag_backup_peer - the path to one PE
 * @id: the PE's; 0 if the entry is unused
 * @address: its backup address
 * @epoch: drawn when the entry was made
 * @count: of the datagrams sent in @epoch
 * @challenge: what the peer must echo before we believe in a new epoch of its own
 * @theirs: the same three, from its last datagram
 * @theirs.epoch: see above
 * @theirs.count: likewise
 * @theirs.challenge: likewise
 * @old_key: the key that it last used, while @behind
 * @behind: it has not used the current key yet
 */
struct mclag_backup_peer {
	u32 id;
	__be32 address;
	u64 epoch;
	u64 count;
	u64 challenge;
	struct {
		u64 epoch;
		u64 count;
		u64 challenge;
	} theirs;
	siphash_key_t old_key;
	bool behind;
};

/* What a request names. Of each peer, only the id and the address count. */
struct mclag_backup_config {
	u32 own_id;
	u16 port;
	char vrf[IFNAMSIZ];
	siphash_key_t key;
	struct mclag_backup_peer peers[MCLAG_MAX_PES - 1];
};

struct mclag_datagram {
	__be64 tags[2];		/* of all that follows, under the current key and the old */
	u8 version;
	u8 reserved[7];
	__be32 sender;
	__be32 receiver;
	__be64 epoch;
	__be64 count;
	__be64 challenge;
	__be64 echo;
	struct mclag_advert advert;	/* absent from the answer to a challenge */
};

/**
 * struct mclag_backup - the backup path; under the node's lock
 * @config: in force
 * @socket: NULL while no peer has an address
 * @ignored: the id of a peer whose datagrams come over an ICL, or 0
 * @refused: datagrams that were forged, replayed or malformed
 * @in: the last one received
 * @out: the last one sent
 */
struct mclag_backup {
	struct mclag_backup_config config;
	struct socket *socket;
	u32 ignored;
	u64 refused;
	struct mclag_datagram in;
	struct mclag_datagram out;
};

#define mclag_for_each_backup_peer(peer, config) \
	for (peer = (config)->peers; peer < (config)->peers + MCLAG_MAX_PES - 1 && peer->id; peer++)

int mclag_backup_configure(struct mclag_backup *backup, struct net *net,
			   struct mclag_backup_config *config, struct netlink_ext_ack *extack);
void mclag_backup_follow_vrf(struct mclag_backup *backup);
void mclag_backup_close(struct mclag_backup *backup);
void mclag_backup_send(struct mclag_backup *backup, struct mclag_backup_peer *peer,
		       const struct mclag_advert *advert);
int mclag_backup_receive(struct mclag_backup *backup);

#endif
