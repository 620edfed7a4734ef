/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The control socket, one for each network namespace. mclagctl sends a request,
 * which is one line: its name, a group or 0, and flags. mclagd answers with lines
 * of JSON and closes. A refusal is an object with an "error".
 */
#ifndef MCLAG_CONTROL_H
#define MCLAG_CONTROL_H

#include <sys/un.h>

#include "common/util.h"

#define CONTROL_DIR	"/run/mclag"
constexpr int REQUEST_MAX = 32;

enum request {
	REQUEST_STATUS,
	REQUEST_GROUPS,
	REQUEST_READY,
	REQUEST_CHECK,
	REQUEST_MACS,
	REQUEST_LOG,
	REQUEST_DRAIN,
	REQUEST_UNDRAIN,
	REQUEST_UNKNOWN
};

struct request_args {
	u32 group;
	u32 flags;
};

constexpr u32 DRAIN_FORCE = 1;
constexpr u32 DRAIN_PERSIST = 2;

extern const char *const request_names[REQUEST_UNKNOWN];

/* @line has no newline, and need not end in a NUL. */
enum request request_parse(const char *line, size_t len, struct request_args *args);

void control_address(struct sockaddr_un *address);

#endif
