/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_UTIL_H
#define MCLAG_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>
#include <sys/time.h>

#include <linux/mclag.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define MAX_PES		16
#define MAX_ICLS	MCLAG_MAX_PATHS
#define MAX_MACS	262144

/* Times are milliseconds on the monotonic clock; this one never comes. */
#define NEVER		UINT64_MAX

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))
#define COMPARE(a, b)	(((a) > (b)) - ((a) < (b)))
#define __printf(f, a)	__attribute__((format(printf, f, a)))

u64 now_ms(void);
u64 wall_ms(void);

/* Running out of memory ends the process: the kernel forwards on. */
__attribute__((returns_nonnull)) void *must(void *allocated);
__attribute__((returns_nonnull)) void *zalloc(size_t size);

/* Cuts @from to fit, and zeroes the rest of @to. */
void copy_text(char *to, size_t size, const char *from);

struct timeval to_timeval(u64 ms);

/* Calls @visit on each key of a tsearch() tree, in order. */
void tree_visit(const void *root, void (*visit)(void *key, void *ctx), void *ctx);

#define MAC_TEXT_SIZE	18

bool mac_is_zero(const u8 *mac);
char *mac_text(char text[MAC_TEXT_SIZE], const u8 *mac);

#endif
