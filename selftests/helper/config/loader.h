/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the config reader share. A function that returns false has said why. */
#ifndef MCLAG_LOADER_H
#define MCLAG_LOADER_H

#include "common/bits.h"
#include "common/config.h"

#define BLANKS	" \t\r\n"

/* A value that can be judged only once the whole file is read. */
struct deferred {
	char *text;
	unsigned int line;
};

struct loader {
	struct config *config;
	const char *path;
	FILE *file;
	unsigned int line;
	const char *key;		/* being parsed, for errors */
	char cause[512];		/* empty until the first error */
	unsigned int cause_line;

	const struct section *section;	/* the open one */
	unsigned int section_line;
	void *object;			/* that its keys fill in */
	u32 given;			/* a bit for each of its keys */

	void *uses;			/* tsearch() tree of what must be unique */
	unsigned int plain_line;	/* of an "encap = none" */
	unsigned int peer_lines[MAX_PES];
	struct deferred key_file;
	struct deferred paths[MCLAG_MAX_GROUPS];
};

/* parse.c */
[[gnu::format(printf, 2, 3)]] bool fail(struct loader *l, const char *fmt, ...);
[[gnu::format(printf, 2, 3)]] bool use_once(struct loader *l, const char *fmt, ...);
char *trim(char *text);

/* keys.c */
[[nodiscard]] bool section_open(struct loader *l, const char *word, const char *label);
[[nodiscard]] bool section_set(struct loader *l, const char *name, const char *text);
[[nodiscard]] bool section_close(struct loader *l);

/* secret.c */
[[nodiscard]] bool secret_load(struct loader *l);

#endif
