// SPDX-License-Identifier: GPL-2.0
/* Keeps the module's ICLs as the config and the domain say. */
#include "daemon/daemon.h"

constexpr int UNUSED_MAX = 64;

/* The module's ICLs that no peer has. */
struct unused {
	int ifindexes[UNUSED_MAX];
	int count;
};

static bool sync_due;

static int link_of(const struct peer *peer)
{
	return (int)(peer - domain->peers);
}

struct icl *icl_by_index(int ifindex)
{
	for_each_bridge(b)
		for (int l = 0; ifindex && l < MAX_ICLS; l++)
			if (b->icls[l].ifindex == ifindex)
				return &b->icls[l];
	return nullptr;
}

void icls_retry(void)
{
	for_each_bridge(b)
		for (int l = 0; l < MAX_ICLS; l++)
			sync_due |= *b->icls[l].error != '\0';
}

void icls_retry_marks(void)
{
	for_each_bridge(b) {
		for (int l = 0; l < MAX_ICLS; l++) {
			sync_due |= b->icls[l].mark_refused;
			b->icls[l].mark_refused = false;
		}
	}
}

void icls_configure(void)
{
	for_each_bridge(b) {
		for (int l = 0; l < MAX_ICLS; l++) {
			u32 peer = b - bridges < domain->config.n_bridges ?
				   domain->peers[l].config.id : 0;

			if (b->icls[l].peer != peer)
				b->icls[l] = (struct icl){ .peer = peer };

			/* The heartbeat may be new. */
			b->icls[l].joined = false;
		}
	}
	icls_retry_marks();
	sync_due = true;
}

void icls_device_changed(const struct device *device)
{
	sync_due |= device->is_bridge || device->is_vxlan || channel_is_ours(device) ||
		    icl_by_index(device->ifindex);
	for_each_icl(peer, domain)
		for (u32 i = 0; i < peer->config.n_icls; i++)
			sync_due |= !strcmp(device->name, peer->config.icls[i]);
}

static struct nlmsghdr *begin(const struct bridge *b, const struct icl *icl)
{
	struct nlmsghdr *nlh = family_begin(&module, MCLAG_CMD_ICL_SET, 0);

	mnl_attr_put_u32(nlh, MCLAG_A_ICL_IFINDEX, icl->ifindex);
	mnl_attr_put_u32(nlh, MCLAG_A_ICL_INSTANCE, b - bridges);
	mnl_attr_put_u32(nlh, MCLAG_A_ICL_HEARTBEAT, domain->config.heartbeat);
	return nlh;
}

/* Until the groups exist, their bonds would take floods with no split horizon. */
void icls_join(void)
{
	struct nlmsghdr *nlh;

	for_each_bridge(b) {
		for (struct icl *icl = b->icls; icl < b->icls + MAX_ICLS; icl++) {
			if (!icl->ifindex || icl->joined || groups_pending())
				continue;
			nlh = begin(b, icl);
			mnl_attr_put_u32(nlh, MCLAG_A_ICL_PEER, icl->is_second ? 0 : icl->peer);
			if (icl->is_second)
				mnl_attr_put_u32(nlh, MCLAG_A_ICL_BLOCKED, true);
			icl->joined = !nl_talk(&module.nl, nullptr, nullptr);
		}
	}
}

static int request_encap(const struct bridge *b, const struct icl *icl, u32 encap)
{
	mnl_attr_put_u32(begin(b, icl), MCLAG_A_ICL_ENCAP, encap);
	return nl_talk(&module.nl, nullptr, nullptr);
}

void module_set_icl(struct domain *d, struct peer *peer)
{
	for_each_bridge(b) {
		struct icl *icl = &b->icls[link_of(peer)];

		if (!icl->ifindex || !request_encap(b, icl, peer->status.encap))
			continue;
		log_limited("ICL to PE %u: %s", icl->peer, module.nl.error);

		/* Only a change to marks can be refused: the MTU has no room for them. */
		icl->mark_refused = !request_encap(b, icl, MCLAG_ENCAP_NONE);
		sync_due = true;
	}
}

static void take_icl(const struct nlmsghdr *nlh, void *ctx)
{
	struct unused *unused = ctx;
	struct nl_attrs attrs;
	struct icl *icl;
	int ifindex;

	nl_parse(nlh, GENL_HDRLEN, &attrs);
	ifindex = (int)nl_uint(attrs.at[MCLAG_A_ICL_IFINDEX]);
	icl = icl_by_index(ifindex);
	if (icl) {
		icl->status = (struct link_status){
			.exists = true,
			.alive = nl_uint(attrs.at[MCLAG_A_ICL_ALIVE]),
			.blocked = nl_uint(attrs.at[MCLAG_A_ICL_BLOCKED]),
			.peer_flags = nl_uint(attrs.at[MCLAG_A_ICL_PEER_FLAGS]),
			.encap = nl_uint(attrs.at[MCLAG_A_ICL_ENCAP]),
		};
		read_vlans(&icl->status.vlans, attrs.at[MCLAG_A_ICL_VLAN_SET]);
	} else if (unused && unused->count < UNUSED_MAX) {
		unused->ifindexes[unused->count++] = ifindex;
	}
}

/* Reads each ICL's status. After a failure the next turn tries again. */
[[nodiscard]] static bool list_icls(struct unused *unused)
{
	for_each_bridge(b)
		for (int l = 0; l < MAX_ICLS; l++)
			b->icls[l].status.exists = false;
	family_begin(&module, MCLAG_CMD_ICL_GET, NLM_F_DUMP);
	if (!nl_talk(&module.nl, take_icl, unused))
		return true;
	log_limited("listing ICLs: %s", module.nl.error);
	sync_due = true;
	return false;
}

/* The session needs only one of them. */
static struct link_status best_of(int l)
{
	struct link_status best = { .blocked = true };

	for_each_bridge(b) {
		struct icl *icl = &b->icls[l];

		sync_due |= icl->ifindex && !icl->status.exists;
		if (!icl->status.exists) {
			icl->status = (struct link_status){};
			continue;
		}
		if (!best.exists)
			best.encap = icl->status.encap;
		if (domain->config.n_bridges == 1)
			best.vlans = icl->status.vlans;
		best.exists = true;
		best.alive |= icl->status.alive;
		best.blocked &= icl->status.blocked;
		best.mark_refused |= icl->mark_refused;
		best.peer_flags |= icl->status.alive ? icl->status.peer_flags : 0;
	}
	return best;
}

/* An event only prompts this, since it may be older than our last change. */
void icls_read(void)
{
	if (!list_icls(nullptr))
		return;
	for_each_icl(peer, domain) {
		struct link_status status = best_of(link_of(peer));

		domain_link_status(domain, peer->config.id, &status);
	}
	bridges_follow();
}

void icls_delete_unused(void)
{
	struct unused unused = {};

	if (!list_icls(&unused))
		return;
	for (int i = 0; i < unused.count; i++) {
		mnl_attr_put_u32(family_begin(&module, MCLAG_CMD_ICL_DEL, 0), MCLAG_A_ICL_IFINDEX,
				 unused.ifindexes[i]);
		/* Refused while a group still uses it, and tried again when that has changed. */
		(void)nl_talk(&module.nl, nullptr, nullptr);
	}
}

/* An ICL that the module already has is adopted as it is. */
static bool create_or_adopt(const struct bridge *b, struct icl *icl, const struct peer *peer)
{
	const struct peer unknown = { .config = peer->config };
	struct nlmsghdr *nlh = family_begin(&module, MCLAG_CMD_ICL_GET, 0);

	mnl_attr_put_u32(nlh, MCLAG_A_ICL_IFINDEX, icl->ifindex);
	icl->joined = false;
	if (!nl_talk(&module.nl, nullptr, nullptr))
		return true;
	nlh = begin(b, icl);
	mnl_attr_put_u32(nlh, MCLAG_A_ICL_ENCAP, link_wanted_encap(domain, &unknown));
	mnl_attr_put_u32(nlh, MCLAG_A_ICL_BLOCKED, true);
	return !nl_talk(&module.nl, nullptr, nullptr);
}

/* Two on one bridge would be a loop. */
static bool has_earlier_icl(const struct bridge *b, int l, const struct device *port)
{
	for (const struct bridge *earlier = bridges; earlier < b; earlier++) {
		const struct device *other = device_by_index(earlier->icls[l].ifindex);

		if (other && port->is_port && other->master == port->master)
			return true;
	}
	return false;
}

static void attach(struct bridge *b, const struct peer *peer)
{
	const char *name = peer->config.icls[b - bridges];
	struct icl *icl = &b->icls[link_of(peer)];
	/* One that was renamed still carries frames. */
	struct device *device = device_by_name(name) ?: device_by_index(icl->ifindex);
	int before = icl->ifindex;
	char error[TEXT_SIZE] = "";
	bool is_second;

	icl->ifindex = device ? device->ifindex : 0;
	if (device) {
		device_prepare_port(device, false, 0);
		icl->mark_refused &= device->mtu == icl->mtu;
		icl->mtu = device->mtu;
	} else {
		snprintf(error, sizeof(error), "there is no device %s", name);
	}
	if (device && (icl->ifindex != before || !icl->status.exists) &&
	    !create_or_adopt(b, icl, peer)) {
		copy_text(error, sizeof(error), module.nl.error);
		icl->ifindex = 0;
	}
	if (icl->ifindex && b == bridges)
		copy_text(error, sizeof(error), channel_open(peer, device) ?: "");
	is_second = icl->ifindex && has_earlier_icl(b, link_of(peer), device);
	icl->joined &= is_second == icl->is_second;
	icl->is_second = is_second;
	if (is_second)
		snprintf(error, sizeof(error), "%s is on the same bridge as an earlier one", name);
	note_error(icl->error, "ICL to PE", icl->peer, error);
	if (icl->ifindex != before)
		groups_enqueue_all(false);
}

void icls_sync(void)
{
	if (!sync_due)
		return;
	sync_due = false;
	for_each_bridge(b)
		for_each_icl(peer, domain)
			if (b->icls[link_of(peer)].peer)
				attach(b, peer);
	devices_delete_if(channel_is_unwanted);
	icls_read();
}
