// SPDX-License-Identifier: GPL-2.0
/* Asks the mclagd of this network namespace. */
#include "ctl/ctl.h"

/* A mclagd that is hung or suspended still accepts connections. */
constexpr int TIMEOUT_SECONDS = 5;

struct request_args request_args;

FILE *daemon_open(enum request request)
{
	struct timeval timeout = { .tv_sec = TIMEOUT_SECONDS };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	struct sockaddr_un address;
	char line[REQUEST_MAX];
	int len;

	control_address(&address);
	len = snprintf(line, sizeof(line), "%s %u %u\n", request_names[request], request_args.group,
		       request_args.flags);
	if (fd < 0)
		err(HEALTH_UNKNOWN, "socket");
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	if (connect(fd, (struct sockaddr *)&address, sizeof(address))) {
		if (errno == EACCES)
			warnx("mclagd answers only root");
	} else if (send(fd, line, len, MSG_NOSIGNAL) == len && recv(fd, line, 1, MSG_PEEK) >= 0) {
		return fdopen(fd, "r");
	}
	close(fd);
	return nullptr;
}

FILE *daemon_need(enum request request)
{
	FILE *answer = daemon_open(request);

	if (!answer)
		errx(EXIT_FAILURE, "mclagd is not running in this network namespace");
	return answer;
}

struct json_object *daemon_next(FILE *answer)
{
	struct json_object *object;
	static char *line;
	static size_t size;

	if (getline(&line, &size, answer) < 0) {
		if (ferror(answer))
			err(HEALTH_UNKNOWN, "reading from mclagd");
		fclose(answer);
		return nullptr;
	}
	object = json_tokener_parse(line);
	if (!object)
		errx(HEALTH_UNKNOWN, "mclagd's answer was cut short");
	if (json_get(object, "error"))
		errx(EXIT_FAILURE, "%s", json_str(object, "error"));
	return object;
}

struct json_object *daemon_ask(FILE *answer)
{
	struct json_object *object = answer ? daemon_next(answer) : nullptr;

	if (object)
		fclose(answer);
	return object;
}
