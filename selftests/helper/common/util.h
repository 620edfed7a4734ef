/* SPDX-License-Identifier: GPL-2.0 */
/* The C library's common headers, the kernel's integer types, and small helpers. */
#ifndef MCLAG_UTIL_H
#define MCLAG_UTIL_H

#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/time.h>
#include <unistd.h>

#include <linux/mclag.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

constexpr int MAX_PES = MCLAG_MAX_PES;
constexpr int MAX_ICLS = MCLAG_MAX_PATHS;
constexpr int MAX_BRIDGES = MCLAG_MAX_INSTANCES;
constexpr int MAX_MACS = 262144;
constexpr int MAC_TEXT_SIZE = 18;

/* Times are milliseconds on the monotonic clock; this one never comes. */
constexpr u64 NEVER = UINT64_MAX;

#define QUOTE(text)	#text
#define TEXT_OF(macro)	QUOTE(macro)
#define VERSION		TEXT_OF(VERSION_NUMBER)

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))
#define COMPARE(a, b)	(((a) > (b)) - ((a) < (b)))

u64 now_ms(void);
u64 wall_ms(void);
struct timeval to_timeval(u64 ms);

/* A leaky bucket, kept as the time at which it will have drained. */
struct bucket {
	u64 empty_at;
};

static inline u64 bucket_level(const struct bucket *bucket, u64 now)
{
	return bucket->empty_at - MIN(bucket->empty_at, now);
}

static inline void bucket_add(struct bucket *bucket, u64 now, u64 cost)
{
	bucket->empty_at = now + bucket_level(bucket, now) + cost;
}

/* Running out of memory ends the process. The module keeps forwarding. */
[[gnu::returns_nonnull]] void *must(void *allocated);
[[gnu::returns_nonnull]] void *zalloc(size_t size);

/* Cuts @from to fit, and zeroes the rest of @to. */
void copy_text(char *to, size_t size, const char *from);

/* Makes text from a peer or a user safe to print: printable ASCII only. */
void sanitize(char *text);

bool mac_is_zero(const u8 *mac);
char *mac_text(char text[MAC_TEXT_SIZE], const u8 *mac);

#endif
