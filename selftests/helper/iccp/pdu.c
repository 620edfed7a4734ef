// SPDX-License-Identifier: GPL-2.0
#include "iccp/pdu.h"

bool get_message(struct reader *r, struct message *msg)
{
	u16 tag;

	if (!r->left)
		return false;
	tag = get_u16(r);
	msg->type = tag & ~U_BIT;
	msg->optional = tag & U_BIT;
	msg->tlvs = get_part(r, get_u16(r));
	msg->id = get_u32(&msg->tlvs);
	r->bad = msg->tlvs.bad;
	return !r->bad;
}

bool get_tlv(struct reader *r, struct tlv *tlv)
{
	u16 tag;

	if (!r->left)
		return false;
	tlv->whole = *r;
	tag = get_u16(r);
	tlv->type = tag & ~(U_BIT | F_BIT);
	tlv->optional = tag & U_BIT;
	tlv->value = get_part(r, get_u16(r));
	tlv->whole.left -= r->left;
	return !r->bad;
}

bool tlvs_fit(struct reader tlvs)
{
	struct tlv tlv;

	while (get_tlv(&tlvs, &tlv))
		;
	return !tlvs.bad;
}

struct reader tlv_find(struct reader tlvs, u16 type)
{
	struct tlv tlv;

	while (get_tlv(&tlvs, &tlv))
		if (tlv.type == type)
			return tlv.value;
	return (struct reader){ .bad = true };
}

bool tlv_find_unknown(struct reader tlvs, const u16 *known, struct tlv *tlv)
{
	while (get_tlv(&tlvs, tlv)) {
		const u16 *type = known;

		while (*type && *type != tlv->type)
			type++;
		if (!*type && !tlv->optional)
			return true;
	}
	return false;
}

size_t unit_begin(struct writer *w, u16 tag)
{
	size_t start = w->len;

	put_u16(w, tag);
	put_u16(w, 0);
	return start;
}

void unit_end(struct writer *w, size_t start)
{
	struct writer length = { .data = w->data + start + 2, .size = 2, .bad = w->bad };

	put_u16(&length, w->len - start - 4);
}

size_t pdu_begin(struct writer *w, u32 lsr_id)
{
	size_t start = unit_begin(w, LDP_VERSION);

	put_u32(w, lsr_id);
	put_u16(w, 0);
	return start;
}

void put_tlv(struct writer *w, u16 type, struct reader value)
{
	put_u16(w, type);
	put_u16(w, value.left);
	put_bytes(w, value.pos, value.left);
}

void put_tlv_u32(struct writer *w, u16 type, u32 value)
{
	put_u16(w, type);
	put_u16(w, sizeof(value));
	put_u32(w, value);
}
