// SPDX-License-Identifier: GPL-2.0
/* Usage: xdp_redirect FROM TO
 *
 * Redirects all that one device receives to another, by XDP, until it is killed.
 */
#include <err.h>
#include <linux/bpf.h>
#include <net/if.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	int fd = (int)syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (fd < 0)
		err(1, "bpf");
	return fd;
}

int main(int argc, char **argv)
{
	static union bpf_attr load, attach;
	struct bpf_insn program[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_1 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_2 },
		{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_redirect },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	if (argc != 3)
		errx(2, "usage: xdp_redirect FROM TO");
	program[0].imm = (int)if_nametoindex(argv[2]);

	load.prog_type = BPF_PROG_TYPE_XDP;
	load.insns = (uintptr_t)program;
	load.insn_cnt = sizeof(program) / sizeof(*program);
	load.license = (uintptr_t)"GPL";
	attach.link_create.prog_fd = bpf(BPF_PROG_LOAD, &load);
	attach.link_create.target_ifindex = if_nametoindex(argv[1]);
	attach.link_create.attach_type = BPF_XDP;
	bpf(BPF_LINK_CREATE, &attach);

	puts("attached");
	fflush(stdout);
	return pause();
}
