// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/util.h"

static u64 clock_ms(clockid_t clock)
{
	struct timespec ts;

	clock_gettime(clock, &ts);
	return (u64)ts.tv_sec * 1000 + ts.tv_nsec / 1000000;
}

u64 now_ms(void)
{
	return clock_ms(CLOCK_MONOTONIC);
}

u64 wall_ms(void)
{
	return clock_ms(CLOCK_REALTIME);
}

void *must(void *allocated)
{
	if (!allocated)
		errx(EXIT_FAILURE, "out of memory");
	return allocated;
}

void *zalloc(size_t size)
{
	return must(calloc(1, MAX(size, 1)));
}

void copy_text(char *to, size_t size, const char *from)
{
	*stpncpy(to, from, size - 1) = '\0';
}

struct timeval to_timeval(u64 ms)
{
	return (struct timeval){ (time_t)(ms / 1000), (suseconds_t)(ms % 1000 * 1000) };
}

struct visitor {
	void (*visit)(void *key, void *ctx);
	void *ctx;
};

static void visit_node(const void *node, VISIT which, void *ctx)
{
	const struct visitor *visitor = ctx;

	if (which == postorder || which == leaf)
		visitor->visit(*(void *const *)node, visitor->ctx);
}

void tree_visit(const void *root, void (*visit)(void *key, void *ctx), void *ctx)
{
	twalk_r(root, visit_node, &(struct visitor){ visit, ctx });
}

bool mac_is_zero(const u8 *mac)
{
	return !(mac[0] | mac[1] | mac[2] | mac[3] | mac[4] | mac[5]);
}

char *mac_text(char text[MAC_TEXT_SIZE], const u8 *mac)
{
	snprintf(text, MAC_TEXT_SIZE, "%02x:%02x:%02x:%02x:%02x:%02x", mac[0], mac[1], mac[2],
		 mac[3], mac[4], mac[5]);
	return text;
}
