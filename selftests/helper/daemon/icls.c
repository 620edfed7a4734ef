// SPDX-License-Identifier: GPL-2.0
/* Keeps the module's ICLs, and the bridge that they are on, as the config says. */
#include <stdio.h>

#include "daemon/daemon.h"

#define STRAYS_MAX	64

const struct peer_config *peer_by_id(const struct config *config, u32 id)
{
	for (u32 i = 0; i < config->n_peers; i++)
		if (config->peers[i].id == id)
			return &config->peers[i];
	return NULL;
}

struct icl *icl_by_peer(struct daemon *d, u32 peer)
{
	for_each_icl(icl, d)
		if (icl->peer == peer)
			return icl;
	return NULL;
}

struct icl *icl_by_index(struct daemon *d, int ifindex)
{
	for_each_icl(icl, d)
		if (ifindex && icl->ifindex == ifindex)
			return icl;
	return NULL;
}

void icls_retry_marks(struct daemon *d)
{
	for_each_icl(icl, d) {
		d->icls_due |= icl->status.mark_refused;
		icl->status.mark_refused = false;
	}
}

void icls_configure(struct daemon *d)
{
	for_each_icl(icl, d) {
		const struct peer_config *peer = peer_by_id(d->config, icl->peer);

		if (!icl->peer || (peer && *peer->icl))
			continue;
		macs_link(d->macs, (int)(icl - d->icls), MAC_LINK_CUT, 1);
		*icl = (struct icl){};
	}
	for (u32 i = 0; i < d->config->n_peers; i++)
		if (*d->config->peers[i].icl && !icl_by_peer(d, d->config->peers[i].id))
			icl_by_peer(d, 0)->peer = d->config->peers[i].id;

	/* The heartbeat may be new. */
	for_each_icl(icl, d)
		if (icl->status.exists)
			icl_apply(d, icl->peer, &icl->status.settings);
	icls_retry_marks(d);
	d->icls_due = true;
}

void icls_device_changed(struct daemon *d, const struct device *device)
{
	d->icls_due |= device->is_bridge || icl_by_index(d, device->ifindex);
	for (u32 i = 0; i < d->config->n_peers; i++)
		d->icls_due |= !strcmp(device->name, d->config->peers[i].icl);
}

static int request(struct daemon *d, int ifindex, const struct link_settings *settings)
{
	struct nlmsghdr *nlh = family_begin(&d->module, MCLAG_CMD_ICL_SET, 0);

	mnl_attr_put_u32(nlh, MCLAG_A_ICL_IFINDEX, ifindex);
	mnl_attr_put_u32(nlh, MCLAG_A_ICL_HEARTBEAT, d->config->heartbeat);
	if (settings) {
		mnl_attr_put_u32(nlh, MCLAG_A_ICL_ENCAP, settings->encap);
		mnl_attr_put_u32(nlh, MCLAG_A_ICL_BLOCKED, settings->blocked);
		mnl_attr_put_u32(nlh, MCLAG_A_ICL_RING, settings->ring);
	}
	return nl_talk(&d->module.nl, NULL, NULL);
}

void icl_apply(void *ctx, u32 peer, const struct link_settings *settings)
{
	struct daemon *d = ctx;
	struct icl *icl = icl_by_peer(d, peer);
	struct link_settings plain = *settings;

	if (!icl || !icl->ifindex || !request(d, icl->ifindex, settings))
		return;
	log_limited("ICL to PE %u: %s", peer, d->module.nl.error);

	/* Only a change to marks can be refused: the MTU has no room for them. */
	plain.encap = MCLAG_ENCAP_NONE;
	icl->status.mark_refused = !request(d, icl->ifindex, &plain);
}

struct reading {
	struct daemon *d;
	bool seen[MAX_ICLS];
	int strays[STRAYS_MAX];
	unsigned int n_strays;
};

static void take_icl(const struct nlmsghdr *nlh, void *ctx)
{
	struct reading *reading = ctx;
	struct nl_attrs attrs;
	struct icl *icl;
	int ifindex;

	nl_parse(nlh, GENL_HDRLEN, &attrs);
	ifindex = (int)nl_uint(attrs.at[MCLAG_A_ICL_IFINDEX]);
	icl = icl_by_index(reading->d, ifindex);
	if (!icl) {
		if (reading->n_strays < STRAYS_MAX)
			reading->strays[reading->n_strays++] = ifindex;
		return;
	}
	reading->seen[icl - reading->d->icls] = true;
	icl->status.alive = nl_uint(attrs.at[MCLAG_A_ICL_ALIVE]);
	icl->status.peer_flags = nl_uint(attrs.at[MCLAG_A_ICL_PEER_FLAGS]);
	icl->status.settings.blocked = nl_uint(attrs.at[MCLAG_A_ICL_BLOCKED]);
	icl->status.settings.ring = nl_uint(attrs.at[MCLAG_A_ICL_RING]);
	icl->status.settings.encap = nl_uint(attrs.at[MCLAG_A_ICL_ENCAP]);
}

static struct reading dump(struct daemon *d)
{
	struct reading reading = { .d = d };

	family_begin(&d->module, MCLAG_CMD_ICL_GET, NLM_F_DUMP);
	if (nl_talk(&d->module.nl, take_icl, &reading))
		log_limited("listing ICLs: %s", d->module.nl.error);
	return reading;
}

/* Events are only a prompt: one may be older than our last change. */
void icls_read(struct daemon *d)
{
	struct reading reading = dump(d);

	for_each_icl(icl, d) {
		icl->status.exists = reading.seen[icl - d->icls];
		icl->status.alive &= icl->status.exists;
		d->icls_due |= icl->ifindex && !icl->status.exists;
		domain_link_status(d->domain, icl->peer, &icl->status);
	}
}

void icls_forget_unused(struct daemon *d)
{
	struct reading reading = dump(d);

	for (unsigned int i = 0; i < reading.n_strays; i++) {
		struct nlmsghdr *nlh = family_begin(&d->module, MCLAG_CMD_ICL_DEL, 0);

		mnl_attr_put_u32(nlh, MCLAG_A_ICL_IFINDEX, reading.strays[i]);
		nl_talk(&d->module.nl, NULL, NULL);
	}
}

static void attach(struct daemon *d, struct icl *icl)
{
	const char *name = peer_by_id(d->config, icl->peer)->icl;
	struct link_settings fresh = domain_new_link_settings(d->domain, icl->peer);
	struct device *device = device_by_name(d, name);
	int before = icl->ifindex;
	char missing[TEXT_SIZE];

	/* One that was renamed still carries frames. */
	device = device ?: device_by_index(d, icl->ifindex);
	icl->ifindex = device ? device->ifindex : 0;
	snprintf(missing, sizeof(missing), "there is no device %s", name);

	if (device) {
		device_prepare_port(d, device, false, 0);
		icl->status.mark_refused &= device->mtu == icl->mtu;
		icl->mtu = device->mtu;
	} else {
		daemon_note_error(icl->error, "ICL to PE", icl->peer, missing);
	}
	if (device && (icl->ifindex != before || !icl->status.exists)) {
		/* One that the module has is adopted as it is. */
		int ret = request(d, icl->ifindex, dump(d).seen[icl - d->icls] ? NULL : &fresh);

		daemon_note_error(icl->error, "ICL to PE", icl->peer,
				  ret ? d->module.nl.error : "");
		if (ret)
			icl->ifindex = 0;
	}
	if (icl->ifindex != before)
		groups_enqueue_all(d, false);
}

static void follow_bridge(struct daemon *d)
{
	const struct device *bridge = NULL;
	struct device old = d->bridge;
	char why[TEXT_SIZE] = "";

	for_each_icl(icl, d) {
		const struct device *port = device_by_index(d, icl->ifindex);

		if (!port || !port->is_port)
			continue;
		if (bridge && bridge->ifindex != port->master)
			snprintf(why, sizeof(why), "the ICLs are on different bridges");
		bridge = bridge ?: device_by_index(d, port->master);
	}
	bridge = bridge ?: device_by_index(d, old.ifindex);
	d->bridge = bridge ? *bridge : (struct device){};
	if (d->bridge.ifindex && !d->bridge.up)
		snprintf(why, sizeof(why), "%s is down", d->bridge.name);
	if (d->bridge.stp)
		snprintf(why, sizeof(why), "STP (spanning tree) on %s cannot work; set stp_state 0",
			 d->bridge.name);
	if (d->bridge.stp && !old.stp)
		log_event("%s", why);
	domain_bridge_unusable(d->domain, *why ? why : NULL);

	d->fdb_dump_due |= old.ifindex != d->bridge.ifindex ||
			   old.vlan_filtering != d->bridge.vlan_filtering ||
			   memcmp(old.address, d->bridge.address, ETH_ALEN) != 0;
}

void icls_run(struct daemon *d)
{
	if (!d->icls_due)
		return;
	for_each_icl(icl, d)
		if (icl->peer)
			attach(d, icl);
	follow_bridge(d);
	icls_read(d);
	d->icls_due = false;
}
