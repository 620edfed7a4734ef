/* SPDX-License-Identifier: GPL-2.0 */
/* The module's generic netlink family. */
#ifndef MCLAG_FAMILY_H
#define MCLAG_FAMILY_H

#include <linux/genetlink.h>

#include "common/config.h"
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

/* The UAPI's enums by name; each list ends with nullptr. */
extern const char *const state_names[], *const cause_names[], *const member_state_names[],
	*const hold_names[], *const presence_names[];

const char *name_of(const char *const *names, u64 value);

/* For a name that is not there, the length of the list. */
u32 value_of(const char *const *names, const char *name);

/* Whether a member carries frames. A dampened one still takes what peers redirect to it. */
static inline bool member_works(enum mclag_member_state state)
{
	return state == MCLAG_MEMBER_STATE_USABLE || state == MCLAG_MEMBER_STATE_DAMPENED ||
	       state == MCLAG_MEMBER_STATE_FALLBACK;
}

#endif
