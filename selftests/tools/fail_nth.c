// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into mclagctl, this fails the kernel's $FAIL_NTH-th allocation
 * during a request to the module, and prints "injected" if there were so many.
 */
#include <fcntl.h>
#include <linux/genetlink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t sendto(int fd, const void *buf, size_t n, int flags, __CONST_SOCKADDR_ARG addr,
	       socklen_t addr_len)
{
	const char *nth = getenv("FAIL_NTH") ?: "0";
	const struct nlmsghdr *nlh = buf;
	int knob = open("/proc/thread-self/fail-nth", O_RDWR);
	char left[16] = "";
	ssize_t sent;

	if (nlh->nlmsg_type != GENL_ID_CTRL && write(knob, nth, strlen(nth)) < 0)
		abort();
	sent = syscall(SYS_sendto, fd, buf, n, flags, addr.__sockaddr__, addr_len);
	if (pread(knob, left, sizeof(left) - 1, 0) < 0 || write(knob, "0", 1) < 0)
		abort();
	if (nlh->nlmsg_type != GENL_ID_CTRL && *left == '0')
		puts("injected");
	close(knob);
	return sent;
}
