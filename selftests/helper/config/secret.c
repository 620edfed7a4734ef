// SPDX-License-Identifier: GPL-2.0
/* The key file. No message here may quote its contents. */
#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "config/loader.h"

constexpr int KEY_MIN = 16;
constexpr int KEY_MIN_VARIETY = 8;
#define KEYGEN		"make one with 'mclagctl keygen'"

static bool secret_read(struct loader *l, const char *path, char *text, size_t size)
{
	/* Without O_NONBLOCK, opening a FIFO would hang. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat st;
	ssize_t len;

	if (fd < 0)
		return fail(l, "%s: %m%s", path, errno == ENOENT ? "; " KEYGEN : "");
	len = fstat(fd, &st) || !S_ISREG(st.st_mode) ? -1 : read(fd, text, size - 1);
	close(fd);
	if (len < 0)
		return fail(l, "%s is not a readable, regular file", path);
	if (st.st_mode & 0077)
		return fail(l, "%s is open to other users (mode %04o); run chmod 600 on it", path,
			    st.st_mode & ALLPERMS);
	if (memchr(text, 0, len))
		return fail(l, "%s holds NUL bytes (UTF-16?); it must be a line of text", path);
	return st.st_size == len || fail(l, "%s is longer than %d characters", path, KEY_MAX);
}

static bool secret_take(struct loader *l, const char *path, const char *key)
{
	size_t len = strlen(key), variety = 0;

	if (len > KEY_MAX)
		return fail(l, "%s is longer than %d characters", path, KEY_MAX);
	for (size_t i = 0; i < len; i++) {
		if (iscntrl((u8)key[i]))
			return fail(l, "%s must be a single line of text", path);
		variety += strchr(key, key[i]) == &key[i];
		l->config->key[i] = key[i];
	}
	if (len < KEY_MIN || variety < KEY_MIN_VARIETY)
		return fail(l, "%s is weak: a key needs %d characters, %d of them different; %s",
			    path, KEY_MIN, KEY_MIN_VARIETY, KEYGEN);
	l->config->key_len = len;
	return true;
}

bool secret_load(struct loader *l)
{
	const char *name = l->key_file.text ?: "/etc/mclag/key", *slash = strrchr(l->path, '/');
	int directory = *name != '/' && slash ? (int)(slash + 1 - l->path) : 0;
	char path[PATH_MAX], text[2 * KEY_MAX] = "";
	bool ok;

	l->key = "key-file";
	l->line = l->key_file.line;
	snprintf(path, sizeof(path), "%.*s%s", directory, l->path, name);
	ok = secret_read(l, path, text, sizeof(text)) && secret_take(l, path, trim(text));
	explicit_bzero(text, sizeof(text));
	return ok;
}
