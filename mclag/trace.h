/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mclag

#if !defined(MCLAG_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define MCLAG_TRACE_H

#include <linux/tracepoint.h>

#include "member.h"

TRACE_DEFINE_ENUM(MCLAG_STATE_STANDBY);
TRACE_DEFINE_ENUM(MCLAG_STATE_JOINING);
TRACE_DEFINE_ENUM(MCLAG_STATE_ACTIVE_MEMBER);
TRACE_DEFINE_ENUM(MCLAG_STATE_LEAVING);

TRACE_EVENT(mclag_group_state,
	    TP_PROTO(const struct mclag_group *group),
	    TP_ARGS(group),
	    TP_STRUCT__entry(__field(unsigned int, netns)
			     __field(u16, group)
			     __field(u8, state)
			     __field(u8, cause)),
	    TP_fast_assign(__entry->netns = group->mn->net->ns.inum;
			   __entry->group = group->id;
			   __entry->state = group->monitor.fsm.state;
			   __entry->cause = group->monitor.fsm.cause;),
	    TP_printk("netns=%u group=%u state=%s cause=%u", __entry->netns, __entry->group,
		      __print_symbolic(__entry->state,
				       { MCLAG_STATE_STANDBY, "standby" },
				       { MCLAG_STATE_JOINING, "joining" },
				       { MCLAG_STATE_ACTIVE_MEMBER, "active-member" },
				       { MCLAG_STATE_LEAVING, "leaving" }),
		      __entry->cause)
);

TRACE_EVENT(mclag_member_state,
	    TP_PROTO(const struct mclag_member *member),
	    TP_ARGS(member),
	    TP_STRUCT__entry(__field(unsigned int, netns)
			     __field(int, ifindex)
			     __field(u16, group)
			     __field(u8, state)),
	    TP_fast_assign(__entry->netns = member->group->mn->net->ns.inum;
			   __entry->ifindex = member->dev->ifindex;
			   __entry->group = member->group->id;
			   __entry->state = member->watch.state;),
	    TP_printk("netns=%u group=%u ifindex=%d state=%u", __entry->netns, __entry->group,
		      __entry->ifindex, __entry->state)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
