/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One peer's three state machines, each on top of the last: LDP, the ICCP
 * connection, our application. Octets in, octets out; no sockets and no clock.
 */
#ifndef MCLAG_SESSION_H
#define MCLAG_SESSION_H

#include <event2/buffer.h>

#include "iccp/hmac.h"
#include "iccp/iccp.h"
#include "iccp/pdu.h"

constexpr int NONCE_SIZE = 16;
constexpr int OUTPUT_ROOM = 16 << 10;
constexpr int OUTPUT_MAX = 8 << 20;
constexpr u64 RATE_BURST = 8ULL * MCLAG_MAX_GROUPS;

enum ldp_state { LDP_NONEXISTENT, LDP_INITIALIZED, LDP_OPENSENT, LDP_OPENREC, LDP_OPERATIONAL };

/* States that the RFC's tables leave in the step that enters them are left out. */
enum iccp_state { ICCP_NONEXISTENT, ICCP_CAPSENT, ICCP_CAPREC, ICCP_CONNECTING, ICCP_OPERATIONAL };
enum app_state { APP_NONEXISTENT, APP_RESET, APP_CONNSENT, APP_CONNECTING, APP_OPERATIONAL };

constexpr u32 STATUS_FATAL = 0x80000000;

enum status_code : u32 {
	BAD_LDP_ID = 0x01,
	BAD_VERSION,
	BAD_PDU_LENGTH,
	UNKNOWN_MESSAGE,
	BAD_MESSAGE_LENGTH,
	UNKNOWN_TLV,
	BAD_TLV_LENGTH,
	MALFORMED_TLV,
	SHUTDOWN = 0x0A,
	REJECTED_NO_HELLO = 0x10,
	REJECTED_MAX_PDU = 0x12,
	KEEPALIVE_EXPIRED = 0x14,
	MISSING_PARAMETERS = 0x16,
	REJECTED_KEEPALIVE = 0x18,
	UNSUPPORTED_CAPABILITY = 0x2E,

	UNKNOWN_RG = 0x10001,
	APP_NOT_IN_RG = 0x10004,
	INCOMPATIBLE_VERSION,
	REJECTED_MESSAGE,
	ADMINISTRATIVELY_DISABLED,
	RG_REMOVED = 0x10010,
	APP_REMOVED,
};

enum icc_tlv : u16 {
	ICC_SENDER_NAME = 1,
	ICC_NAK,
	ICC_REQUESTED_VERSION,
	ICC_DISCONNECT_CODE,
	ICC_RG_ID,
};

struct session {
	const struct config *config;	/* only its [node] settings are read */
	struct peer_config peer;
	const struct iccp_ops *ops;
	void *ctx;
	EVP_MAC_CTX *hmac;
	u64 now;			/* as last told */

	enum ldp_state ldp;
	u64 peer_ldp_id;
	bool peer_has_iccp;
	bool init_rejected;		/* why the last connection ended */
	u32 keepalive;			/* the negotiated time */
	u64 received_at;
	u64 sent_at;
	bool probe;
	struct bucket rate_us;		/* the rate limit, in microseconds */
	u64 paused_until;		/* 0 while reading */

	enum iccp_state iccp;

	enum app_state app;
	u8 nonce[NONCE_SIZE];
	u8 peer_nonce[NONCE_SIZE];
	u64 next_sent;			/* the implicit counters of the digests */
	u64 next_received;
	bool announced;			/* what ops->changed() last said */

	u32 message_id;
	struct writer message;		/* being built */
	struct writer pdu;		/* being filled */
	struct evbuffer *output;
	u8 message_data[PDU_MAX - PDU_HEADER];
	u8 pdu_data[PDU_MAX];

	struct iccp_counters counters;
	char last_error[160];
};

/* session.c */
void session_init(struct session *s, const struct config *config, const struct peer_config *peer,
		  const struct iccp_ops *ops, void *ctx, u64 now);
void session_destroy(struct session *s);
[[gnu::format(printf, 2, 3)]] void session_error(struct session *s, const char *fmt, ...);
void session_announce(struct session *s);
struct iccp_status session_status(const struct session *s);

/* Messages gather in one PDU until it is full or output_flush() is called. */
struct writer *message_begin(struct session *s, enum message_type type);
void message_end(struct session *s);
void output_flush(struct session *s);
size_t output_queued(const struct session *s);

/* Returns the octets used. Offer the rest again with more, or after a pause. */
size_t input_feed(struct session *s, struct reader input, u64 now);
void input_charge(struct session *s);

/* ldp.c */
bool ldp_is_active(const struct session *s);
void ldp_open(struct session *s, u64 peer_ldp_id, u64 now);
void ldp_receive(struct session *s, const struct message *msg);
void ldp_malformed(struct session *s, enum status_code status, const struct message *about);
void ldp_ignore(struct session *s, enum status_code status, const struct message *msg);
/* Finds a mandatory TLV, or tells the peer that it is missing. */
[[nodiscard]] bool ldp_require(struct session *s, const struct message *msg, u16 type,
			       struct reader *value);
/* Forgets the session; the owner then writes what is queued and closes the socket. */
void ldp_close(struct session *s, const char *why);
void ldp_shutdown(struct session *s, const char *why);
/* Runs the timers, and returns when to do so again. */
u64 ldp_tick(struct session *s, u64 now);

/* rg.c */
void rg_start(struct session *s);
void rg_receive(struct session *s, const struct message *msg);
void rg_leave(struct session *s);
struct writer *rg_begin(struct session *s, enum message_type type);
void rg_nak(struct session *s, enum status_code status, const struct message *about,
	    struct reader echo);

/* app.c */
void app_start(struct session *s);
void app_stop(struct session *s, enum app_state state);
void app_receive_connect(struct session *s, const struct message *msg, const struct tlv *tlv);
void app_receive_data(struct session *s, const struct message *msg);
void app_send(struct session *s, enum msg_kind kind, struct reader msg);

#endif
