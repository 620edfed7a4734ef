/* SPDX-License-Identifier: GPL-2.0 */
/* A scratch directory that holds a config file and its key. */
#ifndef MCLAG_SCRATCH_H
#define MCLAG_SCRATCH_H

#include <fcntl.h>

#include "config/parse.h"

#define KEY	"6f1d0c9be2a84757b3c5d9e8f0a1b2c3"

static char scratch[32] = "/tmp/mclag-config-XXXXXX";
static char conf_path[64], key_path[64];

static inline void write_file(const char *path, const void *data, size_t len)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	if (fd < 0 || write(fd, data, len) != (ssize_t)len || close(fd))
		err(EXIT_FAILURE, "%s", path);
}

static inline void scratch_remove(void)
{
	unlink(conf_path);
	unlink(key_path);
	rmdir(scratch);
}

static inline void scratch_make(void)
{
	if (!mkdtemp(scratch) || atexit(scratch_remove))
		err(EXIT_FAILURE, "%s", scratch);
	snprintf(conf_path, sizeof(conf_path), "%s/conf", scratch);
	snprintf(key_path, sizeof(key_path), "%s/key", scratch);
	write_file(key_path, KEY, strlen(KEY));
}

#endif
