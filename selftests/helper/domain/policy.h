/* SPDX-License-Identifier: GPL-2.0 */
/* Who holds what, and why: one pure function, for one group on this PE. */
#ifndef MCLAG_DOMAIN_POLICY_H
#define MCLAG_DOMAIN_POLICY_H

#include "common/util.h"

struct policy_input {
	u32 hold;			/* the one in force */
	bool in_service;		/* a member here is */
	bool others_ready;		/* an eligible PE within reach has a member to offer */
	bool others_serving;		/* one has it in service */

	bool drained;
	const char *bridge_fault;	/* each of these three is a reason, or nullptr */
	const char *pe_mismatch;	/* this whole PE is misconfigured */
	const char *group_mismatch;	/* this bond differs from a better PE's */

	bool booting;
	bool resyncing;			/* mclagd has just started, and has yet to hear the peers */
	bool split_loser;		/* another partition is to forward */
	bool rejoining;			/* the split has healed, and the PEs have yet to settle */
	bool no_uplink;
	bool awaits_routes;

	bool standby;
	bool requested;
	bool served_elsewhere;		/* the standby members are not needed */
	bool restart_grace;		/* requests to the last mclagd may yet be repeated */

	bool fallback_wanted;		/* configured, and a member here hears no LACP */
	bool lacp_heard;		/* by any PE */
	bool fallback_taken;		/* by a PE with a better claim */
	bool fallback_confirmed;	/* we have it, or every PE has had time to object */
};

struct policy_output {
	u32 hold;			/* enum mclag_hold */
	const char *why;		/* nullptr if not held */
	bool fallback_claimed;
	bool fallback;
};

struct policy_output policy_decide(const struct policy_input *in);

#endif
