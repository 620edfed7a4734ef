// SPDX-License-Identifier: GPL-2.0
/* Finds the bridges that the ICLs are on, and tells the domain how they are set. */
#include "daemon/daemon.h"

struct bridge bridges[MAX_BRIDGES];
u32 n_bridges;

void bridges_configure(void)
{
	while (n_bridges < domain->config.n_bridges) {
		struct bridge *b = &bridges[n_bridges++];

		b->macs = macs_new(&fdb_ops, b, domain->config.id);
	}
}

struct bridge *bridge_by_index(int ifindex)
{
	for_each_bridge(b)
		if (ifindex && b->dev.ifindex == ifindex)
			return b;
	return nullptr;
}

/* It stays the same while none of its ICLs is on any. */
static const struct device *find_device(const struct bridge *b, struct bridge_status *status)
{
	const struct device *found = nullptr;

	status->icl_vlans.len = VLAN_WORDS;
	memset(status->icl_vlans.words, 0xff, sizeof(status->icl_vlans.words));
	for (const struct icl *icl = b->icls; icl < b->icls + MAX_ICLS; icl++) {
		const struct device *port = device_by_index(icl->ifindex);

		if (!port || !port->is_port)
			continue;
		if (found && found->ifindex != port->master)
			snprintf(status->fault, TEXT_SIZE, "the ICLs are on different bridges");
		found = found ?: device_by_index(port->master);
		for (int i = 0; i < VLAN_WORDS; i++)
			status->icl_vlans.words[i] &= icl->status.vlans.words[i];
	}
	return found ?: device_by_index(b->dev.ifindex);
}

static void follow(struct bridge *b)
{
	struct bridge_status status = {};
	const struct device *found = find_device(b, &status), *vxlan;
	struct device old = b->dev;
	const struct bridge *owner = found ? bridge_by_index(found->ifindex) : nullptr;

	b->dev = found && (!owner || owner >= b) ? *found : (struct device){};
	if (b->dev.ifindex && !b->dev.up)
		snprintf(status.fault, TEXT_SIZE, "%s is down", b->dev.name);
	if (b->dev.stp)
		snprintf(status.fault, TEXT_SIZE,
			 "STP (spanning tree) on %s cannot work; set stp_state 0", b->dev.name);
	if (b->dev.stp && !old.stp)
		log_at(LOG_ERR, "%s", status.fault);

	vxlan = b->dev.ifindex ? device_vxlan_on(b->dev.ifindex) : nullptr;
	status.facts.present = b->dev.ifindex;
	status.facts.vtep = vxlan ? vxlan->source : in6addr_any;
	memcpy(status.facts.options, b->dev.options, sizeof(status.facts.options));
	domain_bridge(domain, b - bridges, &status);

	if (old.ifindex != b->dev.ifindex)
		groups_enqueue_all(false);
	if (old.ifindex != b->dev.ifindex || old.vlan_filtering != b->dev.vlan_filtering ||
	    memcmp(old.address, b->dev.address, ETH_ALEN) != 0 || b->has_vxlan != !!vxlan ||
	    (vxlan && old.ageing_ms != b->dev.ageing_ms))
		b->dump_due = 0;
	b->has_vxlan = vxlan;
}

void bridges_follow(void)
{
	for_each_bridge(b)
		follow(b);
}
