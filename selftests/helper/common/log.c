// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <poll.h>

#include "common/log.h"

constexpr int LIMITED_BURST = 10;
constexpr u64 LIMITED_COST_MS = 60000;

static struct log_entry history[LOG_HISTORY];
static u64 logged, written;
static bool batching;

/* A pipe or a socket that polls as writable takes PIPE_BUF octets without waiting. */
static void write_lines(void)
{
	struct pollfd out = { .fd = STDERR_FILENO, .events = POLLOUT };
	bool journal = written < logged && getenv("JOURNAL_STREAM");

	while (written < logged && poll(&out, 1, 0) > 0) {
		u64 lost = logged - written - MIN(logged - written, LOG_HISTORY);
		char lines[PIPE_BUF];
		size_t len = 0;

		if (lost)
			len = snprintf(lines, sizeof(lines), "%ju lines were lost\n", lost);
		written += lost;
		while (written < logged && len + sizeof(*history) < sizeof(lines)) {
			const struct log_entry *entry = &history[written++ % LOG_HISTORY];

			if (journal)
				len += snprintf(lines + len, sizeof(lines) - len, "<%u>",
						entry->priority);
			len += snprintf(lines + len, sizeof(lines) - len, "%s\n", entry->text);
		}
		if (write(STDERR_FILENO, lines, len) < 0)
			return;
	}
}

void log_flush(void)
{
	batching = true;
	write_lines();
}

[[gnu::format(printf, 2, 0)]]
static void log_line(int priority, const char *fmt, va_list args)
{
	struct log_entry *entry = &history[logged++ % LOG_HISTORY];

	entry->wall_ms = wall_ms();
	entry->priority = priority;
	vsnprintf(entry->text, sizeof(entry->text), fmt, args);
	sanitize(entry->text);
	if (!batching || logged - written > LOG_HISTORY / 2)
		write_lines();
}

void log_at(int priority, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	log_line(priority, fmt, args);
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
	log_line(LOG_WARNING, fmt, args);
	va_end(args);
}

const struct log_entry *log_history(unsigned int index)
{
	u64 position = logged - MIN(logged, LOG_HISTORY) + index;

	return position < logged ? &history[position % LOG_HISTORY] : nullptr;
}
