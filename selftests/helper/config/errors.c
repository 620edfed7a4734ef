// SPDX-License-Identifier: GPL-2.0
/* The first error in a file, and the most common kind: something used twice. */
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "config/loader.h"

struct claim {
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

static int compare_claims(const void *a, const void *b)
{
	return strcmp(((const struct claim *)a)->what, ((const struct claim *)b)->what);
}

/* Fails if the same words were claimed before. */
bool claim(struct loader *l, const char *fmt, ...)
{
	struct claim *new = zalloc(sizeof(*new));
	struct claim **first;
	va_list args;

	va_start(args, fmt);
	vsnprintf(new->what, sizeof(new->what), fmt, args);
	va_end(args);
	new->line = l->line;

	first = must(tsearch(new, &l->claims, compare_claims));
	if (*first == new)
		return true;
	free(new);
	return fail(l, "%s is already used on line %u", (*first)->what, (*first)->line);
}
