// SPDX-License-Identifier: GPL-2.0
/*
 * Drains, and those that outlast a reboot. Each of these is an empty file in the state
 * directory, named drain-PE-GROUP; group 0 is the whole PE.
 */
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "daemon/daemon.h"

static const char *directory(void)
{
	return getenv("STATE_DIRECTORY") ?: "/var/lib/mclag";
}

static const char *path_of(u32 group)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/drain-%u-%u", directory(), domain->config.id, group);
	return path;
}

/* The next thing to happen may be a power cut. */
static bool sync_directory(void)
{
	int fd = open(directory(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool synced = fd >= 0 && !fsync(fd);

	if (fd >= 0)
		close(fd);
	return synced;
}

static bool save(u32 group)
{
	mkdir(directory(), 0700);
	return (!mknod(path_of(group), S_IFREG | 0600, 0) || errno == EEXIST) && sync_directory();
}

static bool forget(u32 group)
{
	return unlink(path_of(group)) ? errno == ENOENT : sync_directory();
}

static void restore(u32 group)
{
	if (access(path_of(group), F_OK))
		return;
	log_at(LOG_WARNING, "a drain persists from before; \"mclagctl undrain\" ends it");
	domain_drain_persists(domain, group);
}

void drain_restore(void)
{
	restore(0);
	for_each_group(g, domain)
		if (g->configured)
			restore(g->id);
}

/* One group leaves a drain of the whole PE, so the others need files of their own. */
static bool forget_drains(u32 group)
{
	bool whole = !access(path_of(0), F_OK), done = true;

	for_each_group(g, domain) {
		if (!group || g->id == group)
			done &= forget(g->id);
		else if (whole && g->configured)
			done &= save(g->id);
	}
	return done && forget(0);
}

/* Returns why it is refused, or nullptr. */
const char *drain_request(bool drain, struct request_args args)
{
	bool force = args.flags & DRAIN_FORCE, persist = args.flags & DRAIN_PERSIST;
	u32 last = drain && !force ? domain_last_leg(domain, args.group) : 0;
	static char why[PATH_MAX];

	*why = '\0';
	if (args.group && !group_by_id(args.group))
		snprintf(why, sizeof(why), "there is no group %u", args.group);
	else if (last)
		snprintf(why, sizeof(why),
			 "the last working leg of group %u is here; drain force cuts it", last);
	else if (drain ? persist && !save(args.group) : !forget_drains(args.group))
		snprintf(why, sizeof(why), "%s: %m", directory());
	if (*why)
		return why;

	if (drain)
		domain_drain(domain, args.group, force);
	else
		domain_undrain(domain, args.group);
	if (drain && persist)
		domain_drain_persists(domain, args.group);
	daemon_wake();
	return nullptr;
}
