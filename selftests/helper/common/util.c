// SPDX-License-Identifier: GPL-2.0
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

void sanitize(char *text)
{
	for (; *text; text++)
		if (*text < ' ' || *text > '~')
			*text = '?';
}

struct timeval to_timeval(u64 ms)
{
	return (struct timeval){ (time_t)(ms / 1000), (suseconds_t)(ms % 1000 * 1000) };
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
