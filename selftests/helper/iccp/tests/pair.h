/* SPDX-License-Identifier: GPL-2.0 */
/* PEs for the tests: a config, a session, and a record of what it told its owner. */
#ifndef MCLAG_PAIR_H
#define MCLAG_PAIR_H

#include <arpa/inet.h>

#include "iccp/session.h"

#define KEY	"6f1d0c9be2a84757b3c5d9e8f0a1b2c3"
constexpr int START = 1000000;

struct pe {
	struct config config;
	struct session s;
	int ups, downs, received, writables;
	bool refuses;
	enum msg_kind kind;
	size_t len;
	u8 msg[MSG_MAX];
};

static inline void pe_changed(void *ctx, u32 peer, bool up)
{
	struct pe *pe = ctx;

	pe->ups += up;
	pe->downs += !up;
}

static inline bool pe_receive(void *ctx, u32 peer, enum msg_kind kind, struct reader msg)
{
	struct pe *pe = ctx;

	pe->received++;
	pe->kind = kind;
	pe->len = msg.left;
	get_bytes(&msg, pe->msg, msg.left);
	return !pe->refuses;
}

static inline void pe_writable(void *ctx, u32 peer)
{
	((struct pe *)ctx)->writables++;
}

static const struct iccp_ops pe_ops = { pe_changed, pe_receive, pe_writable };

/* PE n is 192.0.2.n, and its ICL to PE m is "tom". */
static inline void pe_add_peer(struct pe *pe, u32 id)
{
	struct peer_config *peer = &pe->config.peers[pe->config.n_peers++];

	peer->id = id;
	peer->address.s_addr = htonl(0xC0000200 + id);
	snprintf(peer->name, sizeof(peer->name), "pe%u", id);
	snprintf(peer->icl, sizeof(peer->icl), "to%u", id);
}

static inline void pe_configure(struct pe *pe, u32 id, u32 peer)
{
	*pe = (struct pe){ .config = {
		.id = id, .address.s_addr = htonl(0xC0000200 + id),
		.key = KEY, .key_len = sizeof(KEY) - 1, .rate_limit = 20000,
		.tlv_connect = 0x3DF0, .tlv_disconnect = 0x3DF1,
		.tlv_type = { 0x3DF2, 0x3DF3, 0x3DF4, 0x3DF5 },
	} };
	snprintf(pe->config.name, NAME_SIZE, "pe%u", id);
	pe_add_peer(pe, peer);
}

static inline void pe_open(struct pe *pe)
{
	session_init(&pe->s, &pe->config, pe->config.peers, &pe_ops, pe, START);
	ldp_open(&pe->s, (u64)ntohl(pe->config.peers->address.s_addr) << 16, START);
}

/* All that @pe has queued. It stays valid until the next call. */
static inline struct reader pe_take(struct pe *pe)
{
	static u8 wire[OUTPUT_MAX];

	output_flush(&pe->s);
	return READER(wire, evbuffer_remove(pe->s.output, wire, sizeof(wire)));
}

static inline size_t pe_pass(struct pe *from, struct pe *to)
{
	return input_feed(&to->s, pe_take(from), to->s.now);
}

static inline void pe_settle(struct pe *a, struct pe *b)
{
	while (pe_pass(a, b) || pe_pass(b, a))
		;
}

#endif
