// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <getopt.h>
#include <sched.h>

#include "ctl/ctl.h"

struct options options;

struct command {
	const char *object;
	const char *verb;	/* the first of an object may be left out */
	command_fn *run;
	const char *arguments;
	const char *summary;
};

#define SETTINGS "[icl DEV]... [min-links N] [hold-time MS] [hop-limit N]\n" \
	"\t[damp-penalty MS] [damp-flaps N] [damp-max MS] [hold none|drain]\n" \
	"\t[lacp-system MAC] [lacp-node N] [lacp-fallback on|off]"

static const struct command commands[] = {
	{ "status", "show", status_show, "", "this PE, its peers and every group (the default)" },
	{ "group", "show", group_show, "[ID]", "groups, as the module has them" },
	{ "group", "add", group_add, "ID bond DEV [name NAME] " SETTINGS },
	{ "group", "set", group_set, "ID " SETTINGS },
	{ "group", "del", group_del, "ID" },
	{ "icl", "show", icl_show, "", "inter-chassis links, as the module has them" },
	{ "icl", "set", icl_set, "DEV [encap mark|none] [blocked on|off] [heartbeat MS]" },
	{ "icl", "del", icl_del, "DEV" },
	{ "peer", "show", peer_show, "", "each peer's ICL, session and backup path" },
	{ "mac", "show", mac_show, "", "synced addresses, and where each was learned" },
	{ "check", nullptr, check_show, "[ID]", "local and peer settings side by side" },
	{ "topology", nullptr, topology_show, "[dot]", "the domain and the live redirect paths" },
	{ "log", nullptr, log_show, "", "recent transitions, with time and cause" },
	{ "monitor", nullptr, monitor, "", "the module's events, as they happen" },
	{ "metrics", nullptr, metrics_show, "", "Prometheus text" },
	{ "wait", nullptr, wait_ready, "[--timeout SECONDS]", "until another PE may go down" },
	{ "drain", nullptr, drain, "[group ID] [force] [persist]", "move traffic off the members" },
	{ "undrain", nullptr, undrain, "[group ID]", "move it back" },
	{ "version", nullptr, version_show, "", "of the tools, the module and each PE" },
	{ "dump", nullptr, dump, "[FILE]", "all that a bug report needs, without the key" },
	{ "keygen", nullptr, keygen, "[FILE]", "make a key; to standard output without FILE" },
	{}
};

static int usage(FILE *out, const char *object)
{
	if (!object)
		fputs("Usage: mclagctl [OPTIONS] [COMMAND [help]]\n\n", out);
	for (const struct command *c = commands; c->object; c++) {
		if (!object && c->summary)
			fprintf(out, "  %-10s%s\n", c->object, c->summary);
		else if (object && !strcmp(object, c->object))
			fprintf(out, "Usage: mclagctl %s %s%s%s\n", c->object, c->verb ?: "",
				c->verb ? " " : "", c->arguments);
	}
	if (!object)
		fputs("\nOPTIONS: -j[son] -p[retty] -s[tats] -d[etails] -c[olor] -n[etns] NAME\n"
		      "status exits 0 if ok, 1 if degraded, 2 if frames are being lost.\n",
		      out);
	return out == stdout ? EXIT_SUCCESS : EXIT_USAGE;
}

void refuse_word(const char *word)
{
	errx(EXIT_USAGE, "unexpected \"%s\"; try \"help\" in its place", word);
}

void no_more(char **argv)
{
	if (*argv)
		refuse_word(*argv);
}

static bool asks_for_help(const char *word)
{
	return word && (!strcmp(word, "help") || !strcmp(word, "--help") || !strcmp(word, "-h"));
}

static int dispatch(char **argv)
{
	const struct command *first = commands, *c;

	if (!*argv)
		return first->run(argv);
	if (asks_for_help(*argv))
		return usage(stdout, nullptr);
	while (first->object && strcmp(first->object, *argv) != 0)
		first++;
	if (!first->object)
		refuse_word(*argv);

	argv++;
	for (c = first; c->object && !strcmp(c->object, first->object); c++) {
		if (*argv && c->verb && !strcmp(c->verb, *argv)) {
			first = c;
			argv++;
			break;
		}
	}
	return asks_for_help(*argv) ? usage(stdout, first->object) : first->run(argv);
}

static void enter_netns(const char *name)
{
	int directory = open("/run/netns", O_PATH);
	int fd = directory < 0 ? -1 : openat(directory, name, O_RDONLY);

	if (fd < 0 || setns(fd, CLONE_NEWNET))
		err(HEALTH_UNKNOWN, "network namespace \"%s\"", name);
}

int main(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "json", no_argument, nullptr, 'j' },
		{ "pretty", no_argument, nullptr, 'p' },
		{ "stats", no_argument, nullptr, 's' },
		{ "details", no_argument, nullptr, 'd' },
		{ "color", no_argument, nullptr, 'c' },
		{ "netns", required_argument, nullptr, 'n' },
		{ "help", no_argument, nullptr, 'h' },
		{}
	};
	int option, status;

	options.color = isatty(STDOUT_FILENO) && !getenv("NO_COLOR");
	while ((option = getopt_long_only(argc, argv, "+jpsdcn:h", long_options, nullptr)) != -1) {
		options.json |= option == 'j';
		options.pretty |= option == 'p';
		options.stats |= option == 's';
		options.details |= option == 'd';
		options.color |= option == 'c';
		if (option == 'n')
			enter_netns(optarg);
		if (option == 'h' || option == '?')
			return usage(option == 'h' ? stdout : stderr, nullptr);
	}

	status = dispatch(argv + optind);
	if (fflush(stdout))
		err(HEALTH_UNKNOWN, "standard output");
	return status;
}
