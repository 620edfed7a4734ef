/* SPDX-License-Identifier: GPL-2.0 */
/* Non-blocking IPv4 sockets. -1 comes with errno; a @device of 0 leaves it to routing. */
#ifndef MCLAG_SOCKETS_H
#define MCLAG_SOCKETS_H

#include <event2/event.h>

#include "common/config.h"

/* Datagrams read in one turn of the loop, so that a flood starves nothing else. */
constexpr int UDP_BATCH = 64;

struct udp_path {
	struct in_addr local;	/* 0: any */
	struct in_addr remote;
	int device;
};

[[nodiscard]] int udp_open(u16 port);
ssize_t udp_send(int fd, const struct udp_path *path, u16 port, const void *data, size_t len);
[[nodiscard]] ssize_t udp_receive(int fd, struct udp_path *path, void *data, size_t size);

/* Both demand TCP MD5 of every adjacent peer in @config. */
[[nodiscard]] int tcp_listen(const struct config *config, int device);
[[nodiscard]] int tcp_connect(const struct config *config, struct in_addr peer, int device);

/* A pending, persistent event that owns @fd; nullptr if @fd is -1. */
struct event *watch(struct event_base *base, int fd, event_callback_fn readable, void *arg);
void unwatch(struct event **event);

#endif
