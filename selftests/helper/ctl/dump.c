// SPDX-License-Identifier: GPL-2.0
/* What a bug report needs: versions, and the state of everything. */
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include "ctl/ctl.h"

/* Its output and its complaints go to @fd. It shares our network namespace. */
static void run(int fd, const char *const argv[])
{
	posix_spawn_file_actions_t actions;
	int error;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fd, STDERR_FILENO);
	error = posix_spawnp(&pid, strcmp(*argv, "mclagctl") ? *argv : "/proc/self/exe", &actions,
			     nullptr, (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (error)
		dprintf(fd, "%s: %s\n", *argv, strerror(error));
	else
		waitpid(pid, nullptr, 0);
}

/* Closes @fd. Anything that is no version, such as a complaint, reads as "none". */
static const char *read_version(int fd, char version[NAME_SIZE])
{
	memset(version, 0, NAME_SIZE);
	if (fd < 0 || read(fd, version, NAME_SIZE - 1) < 0 || *version < '0' || *version > '9')
		copy_text(version, NAME_SIZE, "none");
	version[strcspn(version, "\n")] = '\0';
	if (fd >= 0)
		close(fd);
	return version;
}

const char *loaded_version(void)
{
	static char version[NAME_SIZE];

	return read_version(open("/sys/module/mclag/version", O_RDONLY | O_CLOEXEC), version);
}

static const char *installed_version(void)
{
	static char version[NAME_SIZE];
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		err(HEALTH_UNKNOWN, "pipe");
	run(ends[1], (const char *[]){ "/sbin/modinfo", "-F", "version", "mclag", nullptr });
	close(ends[1]);
	return read_version(ends[0], version);
}

int version_show(char **argv)
{
	struct json_object *versions = json_object_new_object(), *status, *pes;
	struct table table = {};

	no_more(argv);
	status = daemon_ask(daemon_open(REQUEST_STATUS));
	json_set_str(versions, "mclagctl", VERSION);
	json_set_str(versions, "mclagd",
		     status ? json_str(json_get(status, "node"), "version") : "none");
	json_set_str(versions, "loaded_module", loaded_version());
	json_set_str(versions, "installed_module", installed_version());
	table_row(&table, HEALTH_UNKNOWN, "mclagctl\t%s", VERSION);
	table_row(&table, HEALTH_UNKNOWN, "mclagd\t%s", json_str(versions, "mclagd"));
	table_row(&table, HEALTH_UNKNOWN, "loaded module\t%s", json_str(versions, "loaded_module"));
	table_row(&table, HEALTH_UNKNOWN, "installed module\t%s",
		  json_str(versions, "installed_module"));

	pes = json_set_array(versions, "pes");
	json_for_each(pe, json_get(status, "pes")) {
		struct json_object *entry = json_append(pes);

		json_set_str(entry, "name", json_str(pe, "name"));
		json_set_str(entry, "version", json_str(pe, "version"));
		table_row(&table, HEALTH_UNKNOWN, "PE %s\t%s", json_str(pe, "name"),
			  json_str(pe, "version"));
	}
	if (options.json)
		print_json(versions);
	else
		table_print(&table);
	return EXIT_SUCCESS;
}

/* The key is in a file of its own, which nothing here reads. */
int dump(char **argv)
{
	struct json_object *status = daemon_ask(daemon_open(REQUEST_STATUS));
	const char *config = json_str(json_get(status, "node"), "config");
	const char *const commands[][6] = {
		{ "mclagctl", "version" },
		{ "uname", "-a" },
		{ "cat", "--", *config ? config : DEFAULT_CONFIG },
		{ "mclagctl", "status" },
		{ "mclagctl", "-j", "-p", "-s", "status" },
		{ "mclagctl", "check" },
		{ "mclagctl", "log" },
		{ "ip", "-d", "-s", "link" },
		{ "ip", "address" },
		{ "grep", "-r", "", "/proc/net/bonding" },
		{ "bridge", "-d", "link" },
		{ "bridge", "-compressvlans", "vlan" },
		{ "bridge", "fdb" },
		{ "mclagctl", "mac" },
	};
	int fd = STDOUT_FILENO;

	no_more(argv + !!*argv);
	if (*argv)
		fd = open(*argv, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		err(EXIT_FAILURE, "%s", *argv);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		dprintf(fd, "%s#", i ? "\n" : "");
		for (const char *const *word = commands[i]; *word; word++)
			dprintf(fd, " %s", *word);
		if (dprintf(fd, "\n") < 0)
			err(HEALTH_UNKNOWN, "%s", *argv ?: "standard output");
		run(fd, commands[i]);
	}
	return EXIT_SUCCESS;
}
