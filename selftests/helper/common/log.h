/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_LOG_H
#define MCLAG_LOG_H

#include <syslog.h>

#include "common/util.h"

constexpr int LOG_HISTORY = 1024;

struct log_entry {
	u64 wall_ms;
	u8 priority;
	char text[247];
};

/* One line to stderr and the history. Control characters become '?'. */
[[gnu::format(printf, 2, 3)]] void log_at(int priority, const char *fmt, ...);

#define log_event(...)		log_at(LOG_INFO, __VA_ARGS__)

/* For a fault and its end, which share their words. */
#define log_fault(bad, ...)	log_at((bad) ? LOG_WARNING : LOG_INFO, __VA_ARGS__)

/* For what an outsider can provoke: ten lines at once, then one a minute. */
[[gnu::format(printf, 1, 2)]] void log_limited(const char *fmt, ...);

/* After the first call, lines wait for the next one. It writes what stderr takes at
 * once: a stuck reader never stops us, and is told how many lines it has missed.
 */
void log_flush(void);

/* The history, oldest first; nullptr past its end. */
const struct log_entry *log_history(unsigned int index);

#endif
