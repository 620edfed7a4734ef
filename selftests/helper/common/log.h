/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_LOG_H
#define MCLAG_LOG_H

#include "common/util.h"

#define LOG_HISTORY	1024

struct log_entry {
	u64 wall_ms;
	char text[248];
};

/* One line to stderr and the history. Control characters become '?'. */
__printf(1, 2) void log_event(const char *fmt, ...);

/* For what an outsider can provoke: ten lines at once, then one a minute. */
__printf(1, 2) void log_limited(const char *fmt, ...);

/* The history, oldest first; NULL past its end. */
const struct log_entry *log_history(unsigned int index);

/* Makes text from a peer or a user safe to print: printable ASCII only. */
void sanitize(char *text);

#endif
