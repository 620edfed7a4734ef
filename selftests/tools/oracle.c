// SPDX-License-Identifier: GPL-2.0
/*
 * The simulation's oracle, for tests of the real module.
 *
 * Usage: oracle PES GROUPS RING "EVENT..." QUESTION
 *
 * An event is a fault or its repair, as KIND:PE:OTHER. The questions:
 *
 *   broken			print the faults that stand
 *   next SEED			print an event that can happen now
 *   drain PE REFUSED		judge the answer to a drain
 *   judge HOSTS... CES... STATUS...	as in struct observation
 *
 * The last two print what is wrong, and fail.
 */
#include "domain/tests/oracle.h"

constexpr int EXIT_USAGE = 2;

static char **words;

static const char *next_word(void)
{
	if (!*words)
		errx(EXIT_USAGE, "an argument is missing");
	return *words++;
}

static int next_number(int least, int most)
{
	long number = strtol(next_word(), nullptr, 10);

	if (number < least || number > most)
		errx(EXIT_USAGE, "%ld is not %d to %d", number, least, most);
	return (int)number;
}

static const char *name_of(const struct world *w, int event)
{
	const struct fault *f = &w->faults[event];
	static char name[32];

	snprintf(name, sizeof(name), f->kind <= FAULT_FREEZE ? "%s:%d:%d" : "%s:%d",
		 fault_names[f->kind], f->a + 1, f->b + 1);
	return name;
}

static void replay(struct world *w, char *history)
{
	for (char *name; (name = strsep(&history, " "));) {
		int event = 0;

		if (!*name)
			continue;
		while (event < w->n_faults && strcmp(name_of(w, event), name) != 0)
			event++;
		if (event == w->n_faults || !can_happen(w, event))
			errx(EXIT_USAGE, "%s cannot happen", name);
		happen(w, event);
	}
}

static const char *judge(const struct world *w)
{
	struct observation seen = {};

	for (int p = 0; p < w->n_pes; p++)
		seen.hosts[p] = next_number(0, INT32_MAX);
	for (int g = 0; g < w->n_groups; g++)
		seen.ces[g] = next_number(0, INT32_MAX);
	for (int p = 0; p < w->n_pes; p++)
		seen.status[p] = next_number(SAYS_OK, SAYS_CRITICAL);
	return oracle_judge(w, &seen);
}

/* A quarter are repairs, if there is anything to repair. */
static int pick(const struct world *w, unsigned int seed)
{
	bool repair = rand_r(&seed) % 4 == 0;

	for (int tries = 0;; tries++) {
		int event = rand_r(&seed) % w->n_faults;

		if (can_happen(w, event) && (is_broken(w, event) == repair || tries > 1000))
			return event;
	}
}

int main(int argc, char **argv)
{
	const char *question, *wrong = nullptr;
	int n_pes, n_groups, pe;
	struct world w;

	words = argv + 1;
	n_pes = next_number(2, ORACLE_PES);
	n_groups = next_number(1, ORACLE_GROUPS);
	w = world_new(n_pes, n_groups, next_number(0, 1));
	replay(&w, (char *)next_word());
	question = next_word();

	if (!strcmp(question, "broken")) {
		for (int event = 0; event < w.n_faults; event++)
			if (is_broken(&w, event))
				printf("%s ", name_of(&w, event));
	} else if (!strcmp(question, "next")) {
		puts(name_of(&w, pick(&w, next_number(0, INT32_MAX))));
	} else if (!strcmp(question, "drain")) {
		pe = next_number(1, n_pes) - 1;
		wrong = oracle_judge_drain(&w, pe, next_number(0, 1));
	} else {
		wrong = judge(&w);
	}
	if (wrong)
		puts(wrong);
	return !!wrong;
}
