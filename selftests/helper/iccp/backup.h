/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Backup datagrams and their freshness, without clocks. A sender counts within
 * an epoch that it draws at start. A receiver believes in a new epoch only when
 * the datagram echoes its challenge, which it then changes.
 */
#ifndef MCLAG_BACKUP_H
#define MCLAG_BACKUP_H

#include "iccp/hmac.h"
#include "iccp/iccp.h"

constexpr int DATAGRAM_HEADER = 42;
constexpr int DATAGRAM_MAX = DATAGRAM_HEADER + BACKUP_MAX + DIGEST_SIZE;

struct channel {
	u32 own_id;
	u32 peer_id;
	u64 epoch;
	u64 count;
	u64 challenge;
	u64 peer_epoch;
	u64 peer_count;
	u64 peer_challenge;
};

struct datagram {
	u32 sender;
	u32 receiver;
	u64 epoch;
	u64 count;
	u64 challenge;
	u64 echo;
	bool has_msg;
	struct reader msg;
};

enum freshness {
	FRESH,
	FRESH_EPOCH,	/* answer with the latest message: the peer may lack it */
	UNPROVEN,	/* a restart or a recording: answer without a message */
	REPLAYED,
};

void channel_init(struct channel *c, u32 own_id, u32 peer_id);
enum freshness channel_check(struct channel *c, const struct datagram *d);

/* @msg may be nullptr. */
void datagram_put(struct writer *w, EVP_MAC_CTX *hmac, struct channel *c, u64 echo,
		  const struct reader *msg);

/* False if @wire is malformed or forged. */
[[nodiscard]] bool datagram_get(struct reader wire, EVP_MAC_CTX *hmac, struct datagram *d);

#endif
