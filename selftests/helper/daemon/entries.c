// SPDX-License-Identifier: GPL-2.0
/* FDB entries, as rtnetlink has them.
 *
 * Ours are static, with activity notification, which tells us that this PE hears the
 * address too. On a local entry it does nothing, but shows the next mclagd that it is ours.
 *
 * FRR's EVPN takes that flag for its own, and clears it. So on a bridge with a VXLAN port
 * ours are extern_learn, and what the PE hears is found from their ages.
 */
#include <linux/rtnetlink.h>

#include "daemon/daemon.h"

constexpr int REQUEST_ROOM = 128;

/* NTF_EXT_LOCKED, which Debian 12's headers lack: MAB has yet to authorise it. */
constexpr u32 ENTRY_LOCKED = 1 << 1;

[[gnu::aligned(NLMSG_ALIGNTO)]] static u8 batch[16384];
static size_t batch_len;

void entries_flush(void)
{
	if (!batch_len)
		return;
	mnl_socket_sendto(route.socket, batch, batch_len);
	batch_len = 0;

	/* Only refusals are answered: the port has gone, or lacks the VLAN. The
	 * event that changes that leads to fdb_request_retry().
	 */
	nl_events(&route, UINT32_MAX, nullptr, nullptr);
}

static void put_key(struct nlmsghdr *nlh, u64 key)
{
	u8 address[ETH_ALEN];

	put_uint(&WRITER(address), key, ETH_ALEN);
	mnl_attr_put(nlh, NDA_LLADDR, ETH_ALEN, address);
	if (MAC_VID(key))
		mnl_attr_put_u16(nlh, NDA_VLAN, MAC_VID(key));
}

static void put_entry(const struct bridge *b, u64 key, int port, enum fdb_kind kind)
{
	bool idle = kind == FDB_IDLE || kind == FDB_FIXED || kind == FDB_GATEWAY;
	bool self = !port || port == b->dev.ifindex;
	bool sticky = kind == FDB_STICKY || kind == FDB_FIXED;
	struct nlmsghdr *nlh;
	struct nlattr *nest;

	if (batch_len + REQUEST_ROOM > sizeof(batch))
		entries_flush();
	nlh = mnl_nlmsg_put_header(batch + batch_len);
	nlh->nlmsg_type = kind == FDB_ABSENT ? RTM_DELNEIGH : RTM_NEWNEIGH;
	nlh->nlmsg_flags = NLM_F_REQUEST | (kind == FDB_ABSENT ? 0 : NLM_F_CREATE | NLM_F_REPLACE);
	*(struct ndmsg *)mnl_nlmsg_put_extra_header(nlh, sizeof(struct ndmsg)) = (struct ndmsg){
		.ndm_family = AF_BRIDGE,
		.ndm_ifindex = self ? b->dev.ifindex : port,
		.ndm_flags = (self ? NTF_SELF : NTF_MASTER) | (sticky ? NTF_STICKY : 0),
		.ndm_state = self ? NUD_PERMANENT : kind == FDB_LEARNED ? NUD_REACHABLE : NUD_NOARP,
	};
	put_key(nlh, key);

	if (b->has_vxlan && !self && (idle || kind == FDB_HEARD)) {
		struct ndmsg *header = mnl_nlmsg_get_payload(nlh);

		header->ndm_flags = NTF_MASTER | NTF_EXT_LEARNED;
		header->ndm_state = NUD_REACHABLE;
		batch_len += nlh->nlmsg_len;
		return;
	}
	nest = mnl_attr_nest_start(nlh, NDA_FDB_EXT_ATTRS);
	if (idle || kind == FDB_HEARD)
		mnl_attr_put_u8(nlh, NFEA_ACTIVITY_NOTIFY,
				FDB_NOTIFY_BIT | (idle ? FDB_NOTIFY_INACTIVE_BIT : 0));
	mnl_attr_put(nlh, NFEA_DONT_REFRESH, 0, "");
	mnl_attr_nest_end(nlh, nest);
	batch_len += nlh->nlmsg_len;
}

/* Older kernels keep extern_learn on an entry that is rewritten, and only a bond may have it. */
void entry_write(void *bridge, u64 key, int port, enum fdb_kind kind)
{
	const struct bridge *b = bridge;
	int before = macs_port_of(b->macs, key);

	if (b->has_vxlan && before && before != port &&
	    (kind == FDB_LEARNED || kind == FDB_STATIC || kind == FDB_STICKY))
		put_entry(b, key, before, FDB_ABSENT);
	put_entry(b, key, port, kind);
}

static u64 age_in(const struct nl_attrs *attrs)
{
	const struct nda_cacheinfo *info = mnl_attr_get_payload(attrs->at[NDA_CACHEINFO]);

	return (u64)info->ndm_updated * MS_PER_CLOCK_T;
}

static void take_age(const struct nlmsghdr *nlh, void *age)
{
	struct nl_attrs attrs;

	nl_parse(nlh, sizeof(struct ndmsg), &attrs);
	if (attrs.at[NDA_CACHEINFO])
		*(u64 *)age = age_in(&attrs);
}

u64 entry_age(void *bridge, u64 key)
{
	struct nlmsghdr *nlh = nl_begin(&route, RTM_GETNEIGH, 0, sizeof(struct ndmsg));
	u64 age = NEVER;

	((struct ndmsg *)mnl_nlmsg_get_payload(nlh))->ndm_family = AF_BRIDGE;
	mnl_attr_put_u32(nlh, NDA_MASTER, ((struct bridge *)bridge)->dev.ifindex);
	put_key(nlh, key);
	return nl_talk(&route, take_age, &age) ? NEVER : age;
}

static enum fdb_kind kind_of(const struct bridge *b, const struct ndmsg *header,
			     const struct nl_attrs *attrs)
{
	const u8 *address = mnl_attr_get_payload(attrs->at[NDA_LLADDR]);
	struct nl_attrs extra;
	u8 notify;

	nl_parse_nested(attrs->at[NDA_FDB_EXT_ATTRS], &extra);
	notify = nl_uint(extra.at[NFEA_ACTIVITY_NOTIFY]);
	if (header->ndm_state & NUD_PERMANENT && !memcmp(address, b->dev.address, ETH_ALEN))
		return FDB_OWN;
	if (header->ndm_state & NUD_PERMANENT)
		return notify & FDB_NOTIFY_BIT ? FDB_GATEWAY : FDB_PRIVATE;
	if (header->ndm_flags & NTF_EXT_LEARNED)
		return FDB_EXTERNAL;
	if (notify & FDB_NOTIFY_BIT && header->ndm_flags & NTF_STICKY)
		return FDB_FIXED;
	if (notify & FDB_NOTIFY_BIT)
		return notify & FDB_NOTIFY_INACTIVE_BIT ? FDB_IDLE : FDB_HEARD;
	if (header->ndm_flags & NTF_STICKY)
		return FDB_STICKY;
	return header->ndm_state & NUD_NOARP ? FDB_STATIC : FDB_LEARNED;
}

struct fdb_entry entry_read(struct bridge *b, const struct nlmsghdr *nlh,
			    const struct nl_attrs *attrs)
{
	struct reader address = READER(mnl_attr_get_payload(attrs->at[NDA_LLADDR]), ETH_ALEN);
	const struct ndmsg *header = mnl_nlmsg_get_payload(nlh);
	const struct device *port = device_by_index(header->ndm_ifindex);
	const struct group *g = port ? group_by_id(port->group) : nullptr;
	bool own = header->ndm_state & NUD_PERMANENT;
	struct fdb_entry entry = {
		.key = MAC_KEY(nl_uint(attrs->at[NDA_VLAN]), get_uint(&address, ETH_ALEN))
	};

	if (nlh->nlmsg_type != RTM_NEWNEIGH || nl_uint(attrs->at[NDA_FLAGS_EXT]) & ENTRY_LOCKED)
		return entry;
	entry.kind = kind_of(b, header, attrs);
	entry.port = header->ndm_ifindex;
	entry.group = !own && g && g->dev.bond == entry.port ? g->id : 0;
	entry.fabric = !own && port && port->is_vxlan;
	entry.late = nlh->nlmsg_flags & NLM_F_MULTI;
	entry.age = age_in(attrs);
	entry.icl = own ? MAC_LOCAL : 0;
	while (entry.icl < MAC_LOCAL && b->icls[entry.icl].ifindex != entry.port)
		entry.icl++;

	if (entry.kind != FDB_EXTERNAL || !b->has_vxlan)
		return entry;
	if (entry.fabric)
		entry.kind = FDB_REMOTE;
	else if (entry.icl != MAC_LOCAL)
		entry.kind = FDB_IDLE;
	else if (entry.group)
		entry.kind = macs_kind_by_age(b->macs, &entry, b->dev.ageing_ms ?: NEVER);
	return entry;
}
