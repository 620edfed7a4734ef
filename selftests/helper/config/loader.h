/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the config reader share. A function that returns false has said why. */
#ifndef MCLAG_LOADER_H
#define MCLAG_LOADER_H

#include <stdio.h>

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

	void *claims;			/* tsearch() tree of what must be unique */
	unsigned int plain_line;	/* of an "encap = none" */
	struct deferred key_file;
	struct deferred paths[MCLAG_MAX_GROUPS];
};

struct key {
	const char *name;
	bool (*parse)(struct loader *l, const struct key *key, const char *text, void *field);
	size_t offset;
	const char *preset;		/* NULL: required; empty: may stay unset */
	u32 min;
	u32 max;
};

/* errors.c */
__printf(2, 3) bool fail(struct loader *l, const char *fmt, ...);
__printf(2, 3) bool claim(struct loader *l, const char *fmt, ...);

/* values.c */
typedef bool parse_fn(struct loader *l, const struct key *key, const char *text, void *field);
parse_fn parse_number, parse_time, parse_pe_id, parse_tlv_type, parse_bool, parse_encap;
parse_fn parse_address, parse_mac, parse_name, parse_device, parse_key_file, parse_path;

/* sections.c */
bool section_open(struct loader *l, const char *word, const char *label);
bool section_set(struct loader *l, const char *name, const char *text);
bool section_close(struct loader *l);

/* paths.c */
bool paths_resolve(struct loader *l);

/* secret.c */
bool secret_load(struct loader *l);

/* parse.c */
char *trim(char *text);

#endif
