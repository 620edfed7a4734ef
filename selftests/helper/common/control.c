// SPDX-License-Identifier: GPL-2.0
#include <sys/socket.h>
#include <sys/stat.h>

#include "common/control.h"

const char *const request_names[REQUEST_UNKNOWN] = {
	"status", "groups", "ready", "check", "macs", "log", "drain", "drain force", "undrain"
};

enum request request_parse(const char *line, size_t len)
{
	enum request request;

	for (request = 0; request < REQUEST_UNKNOWN; request++)
		if (len == strlen(request_names[request]) &&
		    !memcmp(line, request_names[request], len))
			break;
	return request;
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
