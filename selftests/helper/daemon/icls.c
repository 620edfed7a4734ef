// SPDX-License-Identifier: GPL-2.0
/* Keeps the module's ICLs, and the bridge that they are on, as the config and the domain say. */
#include "daemon/daemon.h"

constexpr int UNUSED_MAX = 64;

/* The module's ICLs. */
struct listing {
	struct link_status status[MAX_ICLS];
	int unused[UNUSED_MAX];		/* ifindexes that no peer has */
	int n_unused;
};

struct device bridge;
static bool sync_due;
static bool joined;	/* the module may open the ICLs */

struct peer *icl_by_index(int ifindex)
{
	for_each_icl(peer, domain)
		if (ifindex && peer->dev.ifindex == ifindex)
			return peer;
	return nullptr;
}

void icls_retry(void)
{
	for_each_icl(peer, domain)
		sync_due |= *peer->dev.error != '\0';
}

void icls_retry_marks(void)
{
	for_each_icl(peer, domain) {
		sync_due |= peer->dev.mark_refused;
		peer->dev.mark_refused = false;
	}
}

void icls_configure(void)
{
	/* The heartbeat may be new. */
	for_each_icl(peer, domain)
		if (peer->status.exists)
			module_set_icl(domain, peer);
	icls_retry_marks();
	sync_due = true;
}

/* Until the groups exist, their bonds would take floods with no split horizon. */
void icls_join(void)
{
	joined = true;
	icls_configure();
}

void icls_device_changed(const struct device *device)
{
	sync_due |= device->is_bridge || device->is_vxlan || channel_is_ours(device) ||
		    icl_by_index(device->ifindex);
	for_each_icl(peer, domain)
		sync_due |= !strcmp(device->name, peer->config.icl);
}

static struct nlmsghdr *begin(const struct peer *peer)
{
	struct nlmsghdr *nlh = family_begin(&module, MCLAG_CMD_ICL_SET, 0);

	mnl_attr_put_u32(nlh, MCLAG_A_ICL_IFINDEX, peer->dev.ifindex);
	mnl_attr_put_u32(nlh, MCLAG_A_ICL_HEARTBEAT, domain->config.heartbeat);
	if (joined)
		mnl_attr_put_u32(nlh, MCLAG_A_ICL_PEER, peer->config.id);
	return nlh;
}

static int request_encap(const struct peer *peer, u32 encap)
{
	mnl_attr_put_u32(begin(peer), MCLAG_A_ICL_ENCAP, encap);
	return nl_talk(&module.nl, nullptr, nullptr);
}

void module_set_icl(struct domain *d, struct peer *peer)
{
	if (!peer->dev.ifindex || !request_encap(peer, peer->status.encap))
		return;
	log_limited("ICL to PE %u: %s", peer->config.id, module.nl.error);

	/* Only a change to marks can be refused: the MTU has no room for them. */
	peer->dev.mark_refused = !request_encap(peer, MCLAG_ENCAP_NONE);
	sync_due = true;
}

static void take_icl(const struct nlmsghdr *nlh, void *ctx)
{
	struct listing *listing = ctx;
	struct nl_attrs attrs;
	struct peer *peer;
	int ifindex;

	nl_parse(nlh, GENL_HDRLEN, &attrs);
	ifindex = (int)nl_uint(attrs.at[MCLAG_A_ICL_IFINDEX]);
	peer = icl_by_index(ifindex);
	if (peer) {
		struct link_status *status = &listing->status[peer - domain->peers];

		status->exists = true;
		status->alive = nl_uint(attrs.at[MCLAG_A_ICL_ALIVE]);
		status->blocked = nl_uint(attrs.at[MCLAG_A_ICL_BLOCKED]);
		status->mark_refused = peer->dev.mark_refused;
		status->peer_flags = nl_uint(attrs.at[MCLAG_A_ICL_PEER_FLAGS]);
		status->encap = nl_uint(attrs.at[MCLAG_A_ICL_ENCAP]);
		read_vlans(&status->vlans, attrs.at[MCLAG_A_ICL_VLAN_SET]);
	} else if (listing->n_unused < UNUSED_MAX) {
		listing->unused[listing->n_unused++] = ifindex;
	}
}

/* After a failure the next turn tries again. */
[[nodiscard]] static bool list_icls(struct listing *listing)
{
	*listing = (struct listing){};
	family_begin(&module, MCLAG_CMD_ICL_GET, NLM_F_DUMP);
	if (!nl_talk(&module.nl, take_icl, listing))
		return true;
	log_limited("listing ICLs: %s", module.nl.error);
	sync_due = true;
	return false;
}

/* An event only prompts this, since it may be older than our last change. */
void icls_read(void)
{
	struct listing listing;

	if (!list_icls(&listing))
		return;
	for_each_icl(peer, domain) {
		const struct link_status *status = &listing.status[peer - domain->peers];

		sync_due |= peer->dev.ifindex && !status->exists;
		domain_link_status(domain, peer->config.id, status);
	}
}

void icls_delete_unused(void)
{
	struct listing listing;

	if (!list_icls(&listing))
		return;
	for (int i = 0; i < listing.n_unused; i++) {
		mnl_attr_put_u32(family_begin(&module, MCLAG_CMD_ICL_DEL, 0), MCLAG_A_ICL_IFINDEX,
				 listing.unused[i]);
		/* Refused while a group still uses it, and tried again when that has changed. */
		(void)nl_talk(&module.nl, nullptr, nullptr);
	}
}

/* An ICL that the module already has is adopted as it is. */
static bool create_or_adopt(const struct peer *peer)
{
	const struct peer unknown = { .config = peer->config };
	struct listing listing;
	struct nlmsghdr *nlh;

	if (!list_icls(&listing))
		return false;
	nlh = begin(peer);
	if (!listing.status[peer - domain->peers].exists) {
		mnl_attr_put_u32(nlh, MCLAG_A_ICL_ENCAP, link_wanted_encap(domain, &unknown));
		mnl_attr_put_u32(nlh, MCLAG_A_ICL_BLOCKED, true);
	}
	return !nl_talk(&module.nl, nullptr, nullptr);
}

static void attach(struct peer *peer)
{
	struct icl_device *icl = &peer->dev;
	/* One that was renamed still carries frames. */
	struct device *device = device_by_name(peer->config.icl) ?: device_by_index(icl->ifindex);
	int before = icl->ifindex;
	char error[TEXT_SIZE] = "";

	icl->ifindex = device ? device->ifindex : 0;
	if (device) {
		device_prepare_port(device, false, 0);
		icl->mark_refused &= device->mtu == icl->mtu;
		icl->mtu = device->mtu;
	} else {
		snprintf(error, sizeof(error), "there is no device %s", peer->config.icl);
	}
	if (device && (icl->ifindex != before || !peer->status.exists) && !create_or_adopt(peer)) {
		copy_text(error, sizeof(error), module.nl.error);
		icl->ifindex = 0;
	}
	if (icl->ifindex)
		copy_text(error, sizeof(error), channel_open(peer, device) ?: "");
	note_error(icl->error, "ICL to PE", peer->config.id, error);
	if (icl->ifindex != before)
		groups_enqueue_all(false);
}

static void follow_bridge(void)
{
	const struct device *found = nullptr;
	struct device old = bridge;
	struct bridge_facts facts;
	char why[TEXT_SIZE] = "";

	for_each_icl(peer, domain) {
		const struct device *port = device_by_index(peer->dev.ifindex);

		if (!port || !port->is_port)
			continue;
		if (found && found->ifindex != port->master)
			snprintf(why, sizeof(why), "the ICLs are on different bridges");
		found = found ?: device_by_index(port->master);
	}
	found = found ?: device_by_index(old.ifindex);
	bridge = found ? *found : (struct device){};
	if (bridge.ifindex && !bridge.up)
		snprintf(why, sizeof(why), "%s is down", bridge.name);
	if (bridge.stp)
		snprintf(why, sizeof(why), "STP (spanning tree) on %s cannot work; set stp_state 0",
			 bridge.name);
	if (bridge.stp && !old.stp)
		log_at(LOG_ERR, "%s", why);
	domain_bridge_fault(domain, why);

	facts.present = bridge.ifindex;
	facts.vtep = found ? device_vtep_of(bridge.ifindex) : in6addr_any;
	memcpy(facts.options, bridge.options, sizeof(facts.options));
	domain_bridge_facts(domain, &facts);

	if (old.ifindex != bridge.ifindex || old.vlan_filtering != bridge.vlan_filtering ||
	    memcmp(old.address, bridge.address, ETH_ALEN) != 0)
		fdb_request_dump();
}

void icls_sync(void)
{
	if (!sync_due)
		return;
	sync_due = false;
	for_each_icl(peer, domain)
		attach(peer);
	devices_delete_if(channel_is_unwanted);
	follow_bridge();
	icls_read();
}
