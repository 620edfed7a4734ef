/* SPDX-License-Identifier: GPL-2.0 */
/* The module's generic netlink family. */
#ifndef MCLAG_FAMILY_H
#define MCLAG_FAMILY_H

#include <linux/genetlink.h>

#include "kernel/netlink.h"

struct family {
	struct nl nl;
	u16 id;
	u32 events;	/* the multicast group */
};

/* Both end the process if the module cannot be loaded. */
void family_open(struct family *family);
void family_open_events(struct family *family);

struct nlmsghdr *family_begin(struct family *family, u8 cmd, u16 flags);
u8 family_command(const struct nlmsghdr *nlh);

/* The UAPI's enums by name; each list ends with NULL. */
extern const char *const state_names[], *const cause_names[], *const member_state_names[],
	*const hold_names[], *const encap_names[];

const char *name_of(const char *const *names, u64 value);

#endif
