// SPDX-License-Identifier: GPL-2.0
#include <sys/socket.h>
#include <sys/stat.h>

#include "common/control.h"

const char *const request_names[REQUEST_UNKNOWN] = {
	"status", "groups", "ready", "check", "macs", "log", "drain", "undrain"
};

enum request request_parse(const char *line, size_t len, struct request_args *args)
{
	char text[REQUEST_MAX + 1] = "", *rest = text;
	enum request request = 0;

	memcpy(text, line, MIN(len, REQUEST_MAX));
	strsep(&rest, " ");
	while (request < REQUEST_UNKNOWN && strcmp(text, request_names[request]) != 0)
		request++;
	args->group = rest ? strtoul(rest, &rest, 10) : 0;
	args->flags = rest ? strtoul(rest, &rest, 10) : 0;
	return rest && *rest ? REQUEST_UNKNOWN : request;
}

void control_address(struct sockaddr_un *address)
{
	struct stat netns;

	if (stat("/proc/self/ns/net", &netns))
		err(EXIT_FAILURE, "/proc/self/ns/net");
	address->sun_family = AF_UNIX;
	snprintf(address->sun_path, sizeof(address->sun_path), CONTROL_DIR "/%llu.sock",
		 (unsigned long long)netns.st_ino);
}
