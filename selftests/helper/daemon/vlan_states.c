// SPDX-License-Identifier: GPL-2.0
/* A VLAN's own state on a port cannot hold across the domain, since redirected frames skip
 * the peer's bridge. So on a bond or an ICL, any but forwarding is named as a fault.
 */
#include "daemon/daemon.h"

#include <linux/if_bridge.h>
#include <linux/rtnetlink.h>

char vlan_state_fault[TEXT_SIZE];
static bool dump_due = true;
static bool any_blocked;	/* on whatever port, as it may become one of ours */

/* Returns one that is not forwarding, or 0. */
static u16 blocked_vlan(const struct nlmsghdr *nlh)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, sizeof(struct br_vlan_msg)) {
		const struct nlattr *info, *state;
		struct nl_attrs entry;

		if (mnl_attr_get_type(attr) != BRIDGE_VLANDB_ENTRY)
			continue;
		nl_parse_nested(attr, &entry);
		info = entry.at[BRIDGE_VLANDB_ENTRY_INFO];
		state = entry.at[BRIDGE_VLANDB_ENTRY_STATE];
		if (info && state && nl_uint(state) != BR_STATE_FORWARDING)
			return ((struct bridge_vlan_info *)mnl_attr_get_payload(info))->vid;
	}
	return 0;
}

static void take_port(const struct nlmsghdr *nlh, void *ctx)
{
	const struct br_vlan_msg *header = mnl_nlmsg_get_payload(nlh);
	const struct device *port = device_by_index((int)header->ifindex);
	u16 vid = blocked_vlan(nlh);

	any_blocked |= vid;
	if (vid && port && (port->group || icl_by_index(port->ifindex)))
		snprintf(vlan_state_fault, TEXT_SIZE,
			 "VLAN %u of %s has a state of its own, which cannot work; set it to forwarding",
			 vid, port->name);
}

void vlan_states_changed(const struct nlmsghdr *nlh)
{
	dump_due |= !nlh || blocked_vlan(nlh);
}

/* Called each second. Linux does not announce that a port has taken its VLANs away with it. */
void vlan_states_read(void)
{
	struct nlmsghdr *nlh;

	if (!dump_due && !any_blocked)
		return;
	nlh = nl_begin(&route, RTM_GETVLAN, NLM_F_DUMP, sizeof(struct br_vlan_msg));
	((struct br_vlan_msg *)mnl_nlmsg_get_payload(nlh))->family = AF_BRIDGE;
	*vlan_state_fault = '\0';
	any_blocked = false;
	dump_due = nl_talk(&route, take_port, nullptr) == -EAGAIN;
}
