/* SPDX-License-Identifier: GPL-2.0 */
/* LDP's framing (RFC 5036 3.1 to 3.5), which ICCP shares. */
#ifndef MCLAG_PDU_H
#define MCLAG_PDU_H

#include "common/wire.h"

constexpr int LDP_PORT = 646;
constexpr int LDP_VERSION = 1;
constexpr int PDU_MIN = 14;	/* as its Length field counts */
constexpr int PDU_MAX = 4096;
constexpr int PDU_HEADER = 10;
constexpr int U_BIT = 0x8000;
constexpr int F_BIT = 0x4000;

enum message_type : u16 {
	LDP_NOTIFICATION = 0x0001,
	LDP_HELLO = 0x0100,
	LDP_INIT = 0x0200,
	LDP_KEEPALIVE,
	LDP_ADDRESS = 0x0300,
	LDP_ADDRESS_WITHDRAW,
	LDP_LABEL_MAPPING = 0x0400,
	LDP_LABEL_REQUEST,
	LDP_LABEL_WITHDRAW,
	LDP_LABEL_RELEASE,
	LDP_LABEL_ABORT,
	RG_CONNECT = 0x0700,
	RG_DISCONNECT,
	RG_NOTIFICATION,
	RG_DATA,
};

struct message {
	u16 type;
	bool optional;		/* the U bit */
	u32 id;
	struct reader tlvs;
};

struct tlv {
	u16 type;
	bool optional;
	struct reader value;
	struct reader whole;	/* with its header, for echoing */
};

static inline struct reader written(const struct writer *w)
{
	return READER(w->data, w->len);
}

/* False at the end of @r, or with r->bad set if what comes next does not fit. */
[[nodiscard]] bool get_message(struct reader *r, struct message *msg);
[[nodiscard]] bool get_tlv(struct reader *r, struct tlv *tlv);

[[nodiscard]] bool tlvs_fit(struct reader tlvs);

/* The value of the first TLV of @type; a bad reader if there is none. */
struct reader tlv_find(struct reader tlvs, u16 type);

/* Finds a TLV that has its U bit clear and is none of @known, a list that ends in 0. */
[[nodiscard]] bool tlv_find_unknown(struct reader tlvs, const u16 *known, struct tlv *tlv);

/* PDUs, messages and TLVs all start with a 16-bit tag and the length of the rest. */
size_t unit_begin(struct writer *w, u16 tag);
void unit_end(struct writer *w, size_t start);

size_t pdu_begin(struct writer *w, u32 lsr_id);
void put_tlv(struct writer *w, u16 type, struct reader value);
void put_tlv_u32(struct writer *w, u16 type, u32 value);

#endif
