// SPDX-License-Identifier: GPL-2.0
#include <linux/pkt_sched.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>

#include "iccp/pdu.h"
#include "iccp/sockets.h"

constexpr int SOCK_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC;
/* Small, so that a backlog forms where iccp_has_room() can see it. */
constexpr int TCP_SEND_BUFFER = 32 << 10;

union pktinfo_control {
	struct cmsghdr header;
	u8 space[CMSG_SPACE(sizeof(struct in_pktinfo))];
};

static struct sockaddr_in endpoint(struct in_addr address, u16 port)
{
	return (struct sockaddr_in){ AF_INET, htons(port), address, {} };
}

static int set_option(int fd, int level, int name, int value)
{
	return setsockopt(fd, level, name, &value, sizeof(value));
}

static int close_and_fail(int fd)
{
	int cause = errno;

	close(fd);
	errno = cause;
	return -1;
}

static int bind_to(int fd, struct in_addr address, u16 port)
{
	struct sockaddr_in local = endpoint(address, port);

	/* In this order: the first resets the second. */
	return set_option(fd, IPPROTO_IP, IP_TOS, IPTOS_CLASS_CS6) ||
	       set_option(fd, SOL_SOCKET, SO_PRIORITY, TC_PRIO_INTERACTIVE) ||
	       bind(fd, (struct sockaddr *)&local, sizeof(local));
}

int udp_open(u16 port)
{
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_FLAGS, 0);

	if (fd < 0)
		return -1;
	if (set_option(fd, IPPROTO_IP, IP_PKTINFO, 1) || bind_to(fd, (struct in_addr){}, port))
		return close_and_fail(fd);
	return fd;
}

static struct msghdr datagram(struct sockaddr_in *remote, struct iovec *iov,
			      union pktinfo_control *control)
{
	return (struct msghdr){
		.msg_name = remote, .msg_namelen = sizeof(*remote),
		.msg_iov = iov, .msg_iovlen = 1,
		.msg_control = control, .msg_controllen = sizeof(*control),
	};
}

ssize_t udp_send(int fd, const struct udp_path *path, u16 port, const void *data, size_t len)
{
	struct in_pktinfo info = { .ipi_ifindex = path->device, .ipi_spec_dst = path->local };
	struct sockaddr_in remote = endpoint(path->remote, port);
	union pktinfo_control control = { .space = {} };
	struct iovec iov = { (void *)data, len };
	struct msghdr msg = datagram(&remote, &iov, &control);

	control.header = (struct cmsghdr){ CMSG_LEN(sizeof(info)), IPPROTO_IP, IP_PKTINFO };
	memcpy(control.space + CMSG_LEN(0), &info, sizeof(info));
	return sendmsg(fd, &msg, 0);
}

ssize_t udp_receive(int fd, struct udp_path *path, void *data, size_t size)
{
	union pktinfo_control control = { .space = {} };
	struct sockaddr_in remote = {};
	struct iovec iov = { data, size };
	struct msghdr msg = datagram(&remote, &iov, &control);
	ssize_t len = recvmsg(fd, &msg, 0);
	struct in_pktinfo info;

	memcpy(&info, control.space + CMSG_LEN(0), sizeof(info));
	*path = (struct udp_path){ info.ipi_addr, remote.sin_addr, info.ipi_ifindex };
	return len;
}

static int set_password(int fd, const struct config *config, struct in_addr peer)
{
	struct tcp_md5sig md5 = { .tcpm_keylen = MIN(config->key_len, TCP_MD5SIG_MAXKEYLEN) };
	struct sockaddr_in remote = endpoint(peer, 0);

	memcpy(&md5.tcpm_addr, &remote, sizeof(remote));
	memcpy(md5.tcpm_key, config->key, md5.tcpm_keylen);
	return setsockopt(fd, IPPROTO_TCP, TCP_MD5SIG, &md5, sizeof(md5));
}

/* Accepted sockets inherit all of this. */
static int tcp_open(const struct config *config, int device)
{
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_FLAGS, 0);

	if (fd < 0)
		return -1;
	if (set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1) ||
	    set_option(fd, SOL_SOCKET, SO_SNDBUF, TCP_SEND_BUFFER) ||
	    (device && set_option(fd, SOL_SOCKET, SO_BINDTOIFINDEX, device)))
		return close_and_fail(fd);
	for (u32 i = 0; i < config->n_peers; i++)
		if (*config->peers[i].icl && set_password(fd, config, config->peers[i].address))
			return close_and_fail(fd);
	return fd;
}

int tcp_listen(const struct config *config, int device)
{
	int fd = tcp_open(config, device);

	/* Listeners on devices share the port with the one on none. */
	if (fd >= 0 && (set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1) ||
			set_option(fd, SOL_SOCKET, SO_REUSEPORT, 1) ||
			bind_to(fd, (struct in_addr){}, LDP_PORT) || listen(fd, SOMAXCONN)))
		return close_and_fail(fd);
	return fd;
}

int tcp_connect(const struct config *config, struct in_addr peer, int device)
{
	struct sockaddr_in remote = endpoint(peer, LDP_PORT);
	int fd = tcp_open(config, device);

	if (fd < 0)
		return -1;
	if (bind_to(fd, config->address, 0) ||
	    (connect(fd, (struct sockaddr *)&remote, sizeof(remote)) && errno != EINPROGRESS))
		return close_and_fail(fd);
	return fd;
}

struct event *watch(struct event_base *base, int fd, event_callback_fn readable, void *arg)
{
	struct event *event;

	if (fd < 0)
		return nullptr;
	event = must(event_new(base, fd, EV_READ | EV_PERSIST, readable, arg));
	event_add(event, nullptr);
	return event;
}

void unwatch(struct event **event)
{
	int fd;

	if (!*event)
		return;
	fd = event_get_fd(*event);
	event_free(*event);
	*event = nullptr;
	close(fd);
}
