// SPDX-License-Identifier: GPL-2.0
/* From a file to lines, and from those to a config. keys.c knows what the lines mean. */
#include <search.h>

#include "config/loader.h"
#include "config/parse.h"

#define BOM	"\xEF\xBB\xBF"

constexpr int LINE_SIZE = 4096;

struct use {
	char what[64];
	unsigned int line;
};

bool fail(struct loader *l, const char *fmt, ...)
{
	int used = snprintf(l->cause, sizeof(l->cause), l->key ? "%s: " : "%s", l->key ?: "");
	va_list args;

	va_start(args, fmt);
	vsnprintf(l->cause + used, sizeof(l->cause) - used, fmt, args);
	va_end(args);
	l->cause_line = l->line;
	return false;
}

static int compare_uses(const void *a, const void *b)
{
	return strcmp(((const struct use *)a)->what, ((const struct use *)b)->what);
}

/* Fails if the same words were used before. */
bool use_once(struct loader *l, const char *fmt, ...)
{
	struct use *new = zalloc(sizeof(*new));
	struct use **first;
	va_list args;

	va_start(args, fmt);
	vsnprintf(new->what, sizeof(new->what), fmt, args);
	va_end(args);
	new->line = l->line;

	first = must(tsearch(new, &l->uses, compare_uses));
	if (*first == new)
		return true;
	free(new);
	return fail(l, "%s is already used on line %u", (*first)->what, (*first)->line);
}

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

static bool read_setting(struct loader *l, char *text)
{
	char *value = text;

	strsep(&value, "=:");
	if (!value)
		return fail(l, "expected 'key = value' or a [section]");
	return section_set(l, trim(text), trim(value));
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

static bool path_add(struct loader *l, struct group_config *group, const char *name)
{
	for (u32 i = 0; i < l->config->n_peers; i++) {
		const struct peer_config *peer = &l->config->peers[i];

		if (strcasecmp(name, peer->name) != 0)
			continue;
		if (!*peer->icl)
			return fail(l, "peer %s has no icl", name);
		for (u32 j = 0; j < group->n_paths; j++)
			if (group->path[j] == peer->id)
				return fail(l, "peer %s is named twice", name);
		group->path[group->n_paths++] = peer->id;
		return true;
	}
	return fail(l, "there is no [peer %s]", name);
}

/* Turns names into peer ids. This comes last, as a peer may be defined after the group. */
static bool path_resolve(struct loader *l, struct group_config *group, char *names)
{
	const struct config *config = l->config;

	for (u32 i = 0; !names && i < config->n_peers; i++)
		if (*config->peers[i].icl)
			group->path[group->n_paths++] = config->peers[i].id;
	while (names) {
		const char *name = strsep(&names, "," BLANKS);

		if (*name && !path_add(l, group, name))
			return false;
	}
	return group->n_paths || fail(l, "group %u needs a peer with an icl", group->id);
}

static int compare_groups(const void *a, const void *b)
{
	const struct group_config *x = a, *y = b;

	return (int)x->id - (int)y->id;
}

/* From 169.254.16.0 up, which is clear of the addresses that clouds use. */
static struct in_addr link_local(u32 id)
{
	return (struct in_addr){ htonl(0xa9fe1000 + id % LACP_NODES) };
}

static bool addresses_resolve(struct loader *l)
{
	struct config *config = l->config;

	config->own_channel = !config->address.s_addr;
	for (u32 i = 0; i < config->n_peers; i++) {
		struct peer_config *peer = &config->peers[i];

		l->line = l->peer_lines[i];
		if (*peer->icl && config->own_channel != !peer->address.s_addr)
			return fail(l, "give an address in both [node] and [peer %s], or in none",
				    peer->name);
		if (*peer->icl && config->own_channel)
			peer->address = link_local(peer->id);
	}
	if (config->own_channel)
		config->address = link_local(config->id);
	return true;
}

static bool load(struct loader *l)
{
	struct config *config = l->config;
	char line[LINE_SIZE];

	while (read_line(l, line)) {
		char *text = uncomment(trim(line));

		if (*text && !(*text == '[' ? read_heading(l, text) : read_setting(l, text)))
			return false;
	}
	if (*l->cause || !section_close(l))
		return false;
	l->line = 1;
	if (!config->id)
		return fail(l, "there is no [node] section");
	config->n_bridges = config->n_bridges ?: 1;
	if (!addresses_resolve(l))
		return false;
	l->line = l->plain_line;
	if (l->plain_line && config->n_peers != 1)
		return fail(l, "encap = none is for a pair of PEs, but there are %u peers",
			    config->n_peers);
	l->key = "path";
	for (u32 i = 0; i < config->n_groups; i++) {
		l->line = l->paths[i].line;
		if (!path_resolve(l, &config->groups[i], l->paths[i].text))
			return false;
	}

	qsort(config->groups, config->n_groups, sizeof(*config->groups), compare_groups);
	if (!*config->name)
		gethostname(config->name, sizeof(config->name) - 1);
	return secret_load(l);
}

struct config *config_load(const char *path, char *error, size_t size)
{
	FILE *file = fopen(path, "re");
	struct config *config;
	struct loader *l;

	if (!file) {
		snprintf(error, size, "%s: %m", path);
		return nullptr;
	}
	config = zalloc(sizeof(*config));
	config->groups = zalloc(MCLAG_MAX_GROUPS * sizeof(*config->groups));
	l = zalloc(sizeof(*l));
	*l = (struct loader){ .config = config, .path = path, .file = file };

	if (!load(l)) {
		sanitize(l->cause);
		snprintf(error, size, "%s:%u: %s", path, l->cause_line, l->cause);
		config_free(config);
		config = nullptr;
	}

	for (size_t i = 0; i < ARRAY_SIZE(l->paths); i++)
		free(l->paths[i].text);
	free(l->key_file.text);
	tdestroy(l->uses, free);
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
