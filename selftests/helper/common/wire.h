/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Big-endian reading and writing within bounds. An overrun sets @bad, which
 * sticks, and reads as zeroes: check it once, after the last field.
 */
#ifndef MCLAG_COMMON_WIRE_H
#define MCLAG_COMMON_WIRE_H

#include <endian.h>
#include <stdckdint.h>

#include "common/util.h"

struct reader {
	const u8 *pos;
	size_t left;
	bool bad;
};

struct writer {
	u8 *data;
	size_t size;
	size_t len;
	bool bad;
};

#define READER(p, n)	((struct reader){ .pos = (const u8 *)(p), .left = (n) })
#define WRITER(array)	((struct writer){ .data = (array), .size = sizeof(array) })

/* Splits off the next @len octets. */
static inline struct reader get_part(struct reader *r, size_t len)
{
	struct reader part = READER(r->pos, len);

	if (r->bad || ckd_sub(&r->left, r->left, len)) {
		r->bad = true;
		r->left = 0;
		return *r;
	}
	r->pos += len;
	return part;
}

static inline void get_bytes(struct reader *r, void *out, size_t len)
{
	struct reader part = get_part(r, len);

	if (part.bad)
		memset(out, 0, len);
	else if (len)
		memcpy(out, part.pos, len);
}

static inline u64 get_uint(struct reader *r, size_t len)
{
	u64 value = 0;

	get_bytes(r, (u8 *)(&value + 1) - len, len);
	return be64toh(value);
}

static inline void put_bytes(struct writer *w, const void *bytes, size_t len)
{
	size_t end;

	if (w->bad || ckd_add(&end, w->len, len) || end > w->size) {
		w->bad = true;
	} else if (len) {
		memcpy(w->data + w->len, bytes, len);
		w->len = end;
	}
}

static inline void put_uint(struct writer *w, u64 value, size_t len)
{
	value = htobe64(value);
	put_bytes(w, (u8 *)(&value + 1) - len, len);
}

#define get_u8(r)	((u8)get_uint(r, 1))
#define get_u16(r)	((u16)get_uint(r, 2))
#define get_u32(r)	((u32)get_uint(r, 4))
#define get_u64(r)	get_uint(r, 8)
#define put_u8(w, v)	put_uint(w, v, 1)
#define put_u16(w, v)	put_uint(w, v, 2)
#define put_u32(w, v)	put_uint(w, v, 4)
#define put_u64(w, v)	put_uint(w, v, 8)

#endif
