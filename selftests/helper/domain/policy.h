/* SPDX-License-Identifier: GPL-2.0 */
/* Who holds what, and why: one pure function, for one group on this PE. */
#ifndef MCLAG_DOMAIN_POLICY_H
#define MCLAG_DOMAIN_POLICY_H

#include "common/util.h"

struct policy_input {
	u32 hold;			/* the one in force */
	bool in_service;		/* a member here is */
	bool others_ready;		/* a fit PE within reach has a member to offer */
	bool others_serving;		/* one has it in service */

	bool drained;
	const char *bridge_fault;	/* each of these three is NULL if all is well */
	const char *unfit;		/* what sets this whole PE at odds with the domain */
	const char *mismatch;		/* what this group loses to another PE's by */

	bool booting;
	bool resyncing;			/* what the kernel has is better informed than we are */
	bool outvoted;			/* another side of a split is to forward */
	bool rejoining;			/* our side forwards, and has yet to settle */

	bool standby;
	bool requested;
	bool covered;			/* our hosts are served without the standby members */
	bool lingering;			/* requests to an earlier helper may yet be repeated */

	bool fallback_wanted;		/* configured, and a member here hears no LACP */
	bool lacp_heard;		/* by any PE */
	bool fallback_taken;		/* by a PE with a better claim */
	bool fallback_ripe;		/* we have it, or every PE has had time to object */
};

struct policy_output {
	u32 hold;			/* enum mclag_hold */
	const char *why;		/* NULL if not held */
	bool fallback_claimed;
	bool fallback;
};

struct policy_output policy_decide(const struct policy_input *in);

#endif
