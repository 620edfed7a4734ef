// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>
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

void *zalloc(size_t size)
{
	void *p = calloc(1, MAX(size, 1));

	if (!p)
		err(EXIT_FAILURE, "calloc");
	return p;
}
