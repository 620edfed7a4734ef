// SPDX-License-Identifier: GPL-2.0
/* The short commands. */
#include <fcntl.h>
#include <sys/random.h>
#include <time.h>

#include "ctl/ctl.h"

constexpr int WAIT_POLL_US = 50000;
constexpr int WAIT_DEFAULT_SECONDS = 60;
constexpr int DRAIN_SECONDS = 15;
constexpr int KEY_OCTETS = 32;

/* An answer can be long, so it is printed as it comes. */
static int stream(enum request request, char **argv, void (*print)(struct json_object *line))
{
	struct json_object *line;
	const char *lead = "";
	FILE *answer;

	no_more(argv);
	answer = daemon_need(request);
	if (options.json)
		putchar('[');
	while ((line = daemon_next(answer))) {
		if (options.json)
			printf("%s%s", lead, json_text(line));
		else
			print(line);
		lead = options.pretty ? ",\n " : ",";
		json_object_put(line);
	}
	if (options.json)
		puts("]");
	return EXIT_SUCCESS;
}

static void print_mac(struct json_object *entry)
{
	print_object(entry, "mac");
}

int mac_show(char **argv)
{
	return stream(REQUEST_MACS, argv, print_mac);
}

static void print_log(struct json_object *entry)
{
	u64 ms = json_uint(entry, "time_ms");
	time_t seconds = (time_t)(ms / 1000);
	char when[32];

	strftime(when, sizeof(when), "%F %T", localtime(&seconds));
	printf("%s.%03u  %s\n", when, (unsigned int)(ms % 1000), json_str(entry, "text"));
}

int log_show(char **argv)
{
	return stream(REQUEST_LOG, argv, print_log);
}

/* Until mclagd's readiness has nothing under @key. */
static int wait_out(const char *key, u32 seconds)
{
	u64 deadline = now_ms() + seconds * 1000ULL;

	for (;;) {
		struct json_object *answer = daemon_ask(daemon_open(REQUEST_READY));
		bool done = answer && !json_get(answer, key);

		if (done || now_ms() >= deadline) {
			if (options.json && answer)
				print_json(answer);
			if (!done)
				warnx("timed out: %s", answer ? json_str(answer, key) :
				      "mclagd is not running in this network namespace");
			return !done;
		}
		json_object_put(answer);
		usleep(WAIT_POLL_US);
	}
}

int wait_ready(char **argv)
{
	static const char joined[] = "--timeout=";
	u32 seconds = WAIT_DEFAULT_SECONDS;

	if (*argv && !strncmp(*argv, joined, strlen(joined))) {
		seconds = parse_uint("the timeout", *argv++ + strlen(joined));
	} else if (*argv && (!strcmp(*argv, "--timeout") || !strcmp(*argv, "timeout"))) {
		seconds = parse_uint("the timeout", argv[1]);
		argv += 2;
	}
	no_more(argv);
	return wait_out("waiting_for", seconds);
}

/* Takes "group ID", if that comes next. */
static char **parse_group(char **argv)
{
	if (!*argv || strcmp(*argv, "group") != 0)
		return argv;
	request_args.group = parse_uint("the group's ID", argv[1]);
	if (!request_args.group)
		errx(EXIT_USAGE, "the group's ID must be 1 to 65535");
	return argv + 2;
}

/* Returns once the PE can be switched off, or the group's cables pulled. */
int drain(char **argv)
{
	for (argv = parse_group(argv); *argv; argv = parse_group(argv + 1)) {
		if (!strcmp(*argv, "force") || !strcmp(*argv, "--force"))
			request_args.flags |= DRAIN_FORCE;
		else if (!strcmp(*argv, "persist"))
			request_args.flags |= DRAIN_PERSIST;
		else
			refuse_word(*argv);
	}
	daemon_ask(daemon_need(REQUEST_DRAIN));
	return wait_out("still_used", DRAIN_SECONDS);
}

int undrain(char **argv)
{
	struct json_object *answer;

	no_more(parse_group(argv));
	answer = daemon_ask(daemon_need(REQUEST_UNDRAIN));
	if (options.json)
		print_json(answer);
	return EXIT_SUCCESS;
}

int keygen(char **argv)
{
	const char *path = *argv;
	u8 key[KEY_OCTETS];
	FILE *out = stdout;

	no_more(argv + !!path);
	if (getrandom(key, sizeof(key), 0) != sizeof(key))
		err(EXIT_FAILURE, "getrandom");
	if (path) {
		int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);

		out = fd < 0 ? nullptr : fdopen(fd, "w");
		if (!out)
			err(EXIT_FAILURE, "%s", path);
	}

	fputs(options.json && !path ? "{\"key\":\"" : "", out);
	for (size_t i = 0; i < sizeof(key); i++)
		fprintf(out, "%02x", key[i]);
	fputs(options.json && !path ? "\"}\n" : "\n", out);
	if (path && fclose(out))
		err(EXIT_FAILURE, "%s", path);
	return EXIT_SUCCESS;
}
