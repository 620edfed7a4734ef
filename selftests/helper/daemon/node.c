// SPDX-License-Identifier: GPL-2.0
/* Tells the module who this PE is, and reads what it knows of the others. */
#include <fcntl.h>

#include "daemon/daemon.h"
#include "iccp/hmac.h"

constexpr int LEASE_MS = 2000;	/* longer than RTNL is likely to keep us waiting */

/* The module gets a key that is good for the backup path alone. */
static void put_key(struct nlmsghdr *nlh, const struct config *config)
{
	static const char purpose[] = "mclag backup path";
	EVP_MAC_CTX *hmac = hmac_new(config->key, config->key_len);
	u8 key[DIGEST_SIZE];

	hmac_put(hmac, READER(purpose, strlen(purpose)), READER("", 0), &WRITER(key));
	mnl_attr_put(nlh, MCLAG_A_NODE_BACKUP_KEY, MCLAG_KEY_LEN, key);
	explicit_bzero(key, sizeof(key));
	EVP_MAC_CTX_free(hmac);
}

/* A refusal changes nothing. */
bool node_configure(const struct config *config)
{
	struct nlmsghdr *nlh = family_begin(&module, MCLAG_CMD_NODE_SET, 0);
	int ret;

	mnl_attr_put_u32(nlh, MCLAG_A_NODE_ID, config->id);
	mnl_attr_put_u32(nlh, MCLAG_A_NODE_PRIORITY, config->priority);
	mnl_attr_put_u32(nlh, MCLAG_A_NODE_HEARTBEAT, config->heartbeat);
	mnl_attr_put_u32(nlh, MCLAG_A_NODE_INSTANCES, config->n_bridges);
	mnl_attr_put_u32(nlh, MCLAG_A_NODE_LEASE, LEASE_MS);
	mnl_attr_put_u16(nlh, MCLAG_A_NODE_BACKUP_PORT, config->backup_port);
	mnl_attr_put_u32(nlh, MCLAG_A_NODE_ADDRESS, config->address.s_addr);
	mnl_attr_put_strz(nlh, MCLAG_A_NODE_BACKUP_VRF, config->backup_vrf);
	put_key(nlh, config);
	for (u32 i = 0; i < config->n_uplinks; i++)
		mnl_attr_put_strz(nlh, MCLAG_A_NODE_UPLINK, config->uplinks[i]);
	for (u32 i = 0; i < config->n_peers; i++) {
		const struct peer_config *peer = &config->peers[i];
		struct nlattr *nest;

		if (!peer->backup_address.s_addr)
			continue;
		nest = mnl_attr_nest_start(nlh, MCLAG_A_NODE_PEER);
		mnl_attr_put_u32(nlh, MCLAG_A_PEER_ID, peer->id);
		mnl_attr_put_u32(nlh, MCLAG_A_PEER_BACKUP_ADDRESS, peer->backup_address.s_addr);
		mnl_attr_nest_end(nlh, nest);
	}
	ret = nl_talk(&module.nl, nullptr, nullptr);
	explicit_bzero(module.nl.request, sizeof(module.nl.request));
	return !ret;
}

/* The lease tells the peers whether to wait for a session. No frame depends on it. */
void node_renew_lease(bool running)
{
	mnl_attr_put_u32(family_begin(&module, MCLAG_CMD_NODE_SET, 0), MCLAG_A_NODE_LEASE,
			 running ? LEASE_MS : 0);
	if (nl_talk(&module.nl, nullptr, nullptr))
		errx(EXIT_FAILURE, "the module: %s", module.nl.error);
}

static bool forwards(const char *family, const char *device)
{
	char path[64], value = '0';
	int fd;

	snprintf(path, sizeof(path), "/proc/sys/net/%s/conf/%s/forwarding", family, device);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	if (read(fd, &value, 1) != 1)
		value = '0';
	close(fd);
	return value != '0';
}

/* Some network managers turn IPv4 forwarding on for single devices. */
void node_check_routing(void)
{
	bool routes = forwards("ipv4", "all") || forwards("ipv6", "all");

	for (u32 i = 0; i < domain->config.n_uplinks; i++)
		routes = routes || forwards("ipv4", domain->config.uplinks[i]);
	domain_routes(domain, routes);
}

/* A PE counts as joined if it is on any bridge. A split of one shows in its groups. */
static void add_sighting(struct view *view, const struct nl_attrs *attrs)
{
	struct sighting seen = {
		.id = nl_uint(attrs->at[MCLAG_A_PEER_ID]),
		.presence = nl_uint(attrs->at[MCLAG_A_PEER_PRESENCE]),
		.daemon_up = nl_uint(attrs->at[MCLAG_A_PEER_DAEMON_UP]),
		.backup_alive = nl_uint(attrs->at[MCLAG_A_PEER_BACKUP_ALIVE]),
		.drained = nl_uint(attrs->at[MCLAG_A_PEER_DRAINED]),
	};
	u32 i = 0;

	while (i < view->n_pes && view->pes[i].id != seen.id)
		i++;
	if (i == ARRAY_SIZE(view->pes))
		return;
	if (i == view->n_pes || seen.presence < view->pes[i].presence)
		view->pes[i] = seen;
	view->n_pes = MAX(view->n_pes, i + 1);
}

static void take_instance(const struct nlmsghdr *nlh, void *ctx)
{
	const struct nlattr *attr;
	struct view *view = ctx;
	struct nl_attrs attrs;

	nl_parse(nlh, GENL_HDRLEN, &attrs);
	view->decided &= nl_uint(attrs.at[MCLAG_A_NODE_DECIDED]);
	view->wins &= nl_uint(attrs.at[MCLAG_A_NODE_WINS]);
	view->guarded &= nl_uint(attrs.at[MCLAG_A_NODE_GUARDED]);
	view->tree_turns += nl_uint(attrs.at[MCLAG_A_NODE_TREE_TURNS]);
	view->backup_ignored = nl_uint(attrs.at[MCLAG_A_NODE_BACKUP_IGNORED]);
	view->backup_refused = nl_uint(attrs.at[MCLAG_A_NODE_BACKUP_REFUSED]);
	mnl_attr_for_each(attr, nlh, GENL_HDRLEN) {
		if (mnl_attr_get_type(attr) != MCLAG_A_NODE_PEER)
			continue;
		nl_parse_nested(attr, &attrs);
		add_sighting(view, &attrs);
	}
}

void node_read(void)
{
	struct view view = { .decided = true, .wins = true, .guarded = true };

	for (u32 i = 0; i < domain->config.n_bridges; i++) {
		mnl_attr_put_u32(family_begin(&module, MCLAG_CMD_NODE_GET, 0),
				 MCLAG_A_NODE_INSTANCE, i);
		if (nl_talk(&module.nl, take_instance, &view))
			return log_limited("the module: %s", module.nl.error);
	}
	domain_view(domain, &view);
	daemon_wake();
}
