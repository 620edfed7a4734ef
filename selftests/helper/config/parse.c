// SPDX-License-Identifier: GPL-2.0
/*
 * From a file to lines, and from those to a config. inih splits keys from
 * values. It is handed bare lines and no headings, because it would join
 * indented lines, cut long names short and say nothing of an empty section.
 */
#include <ini.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/log.h"
#include "config/loader.h"
#include "config/parse.h"

#define BOM		"\xEF\xBB\xBF"
#define LINE_SIZE	4096

/* Drops a byte order mark, and blanks at both ends. */
char *trim(char *text)
{
	size_t len;

	if (!strncmp(text, BOM, strlen(BOM)))
		text += strlen(BOM);
	text += strspn(text, BLANKS);
	for (len = strlen(text); len && strchr(BLANKS, text[len - 1]); len--)
		;
	text[len] = '\0';
	return text;
}

static char *uncomment(char *text)
{
	for (char *c = text; *c; c++) {
		if (strchr("#;", *c) && (c == text || strchr(BLANKS "]", c[-1]))) {
			*c = '\0';
			break;
		}
	}
	return trim(text);
}

static bool read_heading(struct loader *l, char *text)
{
	char *end = strchr(text, ']'), *label;
	const char *word;

	if (!end || end[1])
		return fail(l, "a section heading must end with ']'");
	*end = '\0';
	label = trim(text + 1);
	word = strsep(&label, BLANKS);
	return section_close(l) && section_open(l, word, label ? trim(label) : "");
}

/* False at the end of the file, too. */
static bool read_line(struct loader *l, char *line)
{
	size_t len = 0;
	int c;

	l->line++;
	while ((c = getc(l->file)) != EOF && c != '\n') {
		if (!c)
			return fail(l, "NUL byte; if this is UTF-16, save it as UTF-8");
		if (len && line[len - 1] == '\r' && c != '\r')
			return fail(l, "a line ends in CR alone; save with LF or CRLF");
		if (len == LINE_SIZE - 1)
			return fail(l, "the line is longer than %zu characters", len);
		/* A no-break space, as text pasted from a web page has. */
		if (c == 0xA0 && len && line[len - 1] == '\xC2')
			line[len - 1] = ' ';
		else
			line[len++] = (char)c;
	}
	line[len] = '\0';
	return ferror(l->file) ? fail(l, "%m") : len || c != EOF;
}

static char *next_line(char *out, int size, void *loader)
{
	struct loader *l = loader;
	char line[LINE_SIZE];
	char *text;

	if (*l->cause || !read_line(l, line))
		return NULL;
	text = uncomment(trim(line));
	*out = '\0';
	if (*text == '[')
		read_heading(l, text);
	else if (snprintf(out, size, "%s", text) > size - 3)
		fail(l, "the setting is longer than %d characters", size - 3);
	return *l->cause ? NULL : out;
}

static int next_key(void *loader, const char *section, const char *name, const char *value)
{
	/* To inih all is well, so the only errors that it reports are its own. */
	section_set(loader, name, value);
	return 1;
}

static int compare_groups(const void *a, const void *b)
{
	const struct group_config *x = a, *y = b;

	return (int)x->id - (int)y->id;
}

static bool load(struct loader *l)
{
	struct config *config = l->config;
	int bad_line = ini_parse_stream(next_line, l, next_key, l);

	if (bad_line) {
		l->key = NULL;
		l->line = bad_line;
		return fail(l, "expected 'key = value' or a [section]");
	}
	if (*l->cause || !section_close(l))
		return false;
	l->line = 1;
	if (!config->id)
		return fail(l, "there is no [node] section");
	l->line = l->plain_line;
	if (l->plain_line && config->n_peers != 1)
		return fail(l, "encap = none is for a pair of PEs, but there are %u peers",
			    config->n_peers);
	if (!paths_resolve(l) || !secret_load(l))
		return false;

	qsort(config->groups, config->n_groups, sizeof(*config->groups), compare_groups);
	if (!*config->name)
		gethostname(config->name, sizeof(config->name) - 1);
	return true;
}

struct config *config_load(const char *path, char *error, size_t size)
{
	FILE *file = fopen(path, "re");
	struct config *config;
	struct loader *l;

	if (!file) {
		snprintf(error, size, "%s: %m", path);
		return NULL;
	}
	config = zalloc(sizeof(*config));
	config->groups = zalloc(MCLAG_MAX_GROUPS * sizeof(*config->groups));
	l = zalloc(sizeof(*l));
	l->config = config;
	l->path = path;
	l->file = file;

	if (!load(l)) {
		sanitize(l->cause);
		snprintf(error, size, "%s:%u: %s", path, l->cause_line, l->cause);
		config_free(config);
		config = NULL;
	}

	for (size_t i = 0; i < ARRAY_SIZE(l->paths); i++)
		free(l->paths[i].text);
	free(l->key_file.text);
	tdestroy(l->claims, free);
	free(l);
	fclose(file);
	return config;
}

void config_free(struct config *config)
{
	if (!config)
		return;
	explicit_bzero(config->key, sizeof(config->key));
	free(config->groups);
	free(config);
}
