// SPDX-License-Identifier: GPL-2.0
#include "common/log.h"

constexpr int LIMITED_BURST = 10;
constexpr u64 LIMITED_COST_MS = 60000;

static struct log_entry history[LOG_HISTORY];
static u64 logged;

[[gnu::format(printf, 1, 0)]]
static void log_line(const char *fmt, va_list args)
{
	struct log_entry *entry = &history[logged++ % LOG_HISTORY];

	entry->wall_ms = wall_ms();
	vsnprintf(entry->text, sizeof(entry->text), fmt, args);
	sanitize(entry->text);
	fputs(entry->text, stderr);
	fputc('\n', stderr);
}

void log_event(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	log_line(fmt, args);
	va_end(args);
}

void log_limited(const char *fmt, ...)
{
	static struct bucket recent;
	u64 now = now_ms();
	va_list args;

	if (bucket_level(&recent, now) > (LIMITED_BURST - 1) * LIMITED_COST_MS)
		return;
	bucket_add(&recent, now, LIMITED_COST_MS);

	va_start(args, fmt);
	log_line(fmt, args);
	va_end(args);
}

const struct log_entry *log_history(unsigned int index)
{
	u64 position = logged - MIN(logged, LOG_HISTORY) + index;

	return position < logged ? &history[position % LOG_HISTORY] : nullptr;
}
