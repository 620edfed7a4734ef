// SPDX-License-Identifier: GPL-2.0
/* The backup path: adverts in authenticated UDP datagrams, which tell a cut ICL from
 * a dead peer.
 *
 * Replays are found without clocks. A sender counts within an epoch that it draws
 * at random. A receiver believes in a new epoch only when the datagram echoes its
 * challenge, which it then changes.
 */
#include <net/ip.h>
#include <net/sock.h>

#include "icl.h"
#include "node.h"

#define DATAGRAM_VERSION	2
#define DATAGRAM_HEADER		offsetof(struct mclag_datagram, advert)

/* Datagrams that wait for a dead peer's ARP answer must leave room for the others'. */
#define SOCKET_BUFFER		(MCLAG_MAX_PES * SZ_256K)

static void datagram_ready(struct sock *sk)
{
	mclag_node_wake(mclag_pernet(sock_net(sk)));
}

static int open_socket(struct net *net, u16 port, struct socket **socket)
{
	struct sockaddr_in local = { .sin_family = AF_INET, .sin_port = htons(port) };
	int err = sock_create_kern(net, AF_INET, SOCK_DGRAM, IPPROTO_UDP, socket);
	struct sock *sk;

	if (err)
		return err;
	sk = (*socket)->sk;
	sk->sk_sndbuf = SOCKET_BUFFER;
	sk->sk_rcvbuf = SOCKET_BUFFER;
	sk->sk_data_ready = datagram_ready;
	ip_sock_set_pktinfo(sk);
	ip_sock_set_tos(sk, IPTOS_PREC_INTERNETCONTROL);
	sock_set_priority(sk, TC_PRIO_CONTROL);
	err = kernel_bind(*socket, (void *)&local, sizeof(local));
	if (err)
		sock_release(*socket);
	return err;
}

/* A VRF that is made again has a new ifindex. While there is none, nothing may pass. */
void mclag_backup_follow_vrf(struct mclag_backup *backup)
{
	struct net_device *vrf;
	int ifindex = 0;

	if (!backup->socket)
		return;
	if (backup->config.vrf[0]) {
		rcu_read_lock();
		vrf = dev_get_by_name_rcu(sock_net(backup->socket->sk), backup->config.vrf);
		ifindex = vrf ? vrf->ifindex : INT_MAX;
		rcu_read_unlock();
	}
	if (ifindex != READ_ONCE(backup->socket->sk->sk_bound_dev_if))
		sock_bindtoindex(backup->socket->sk, ifindex, true);
}

void mclag_backup_close(struct mclag_backup *backup)
{
	if (backup->socket)
		sock_release(backup->socket);
	backup->socket = NULL;
}

static struct mclag_backup_peer *find_peer(struct mclag_backup *backup, u32 id)
{
	struct mclag_backup_peer *peer;

	mclag_for_each_backup_peer(peer, &backup->config)
		if (peer->id == id)
			return peer;
	return NULL;
}

/* PEs get a new key one after the other, and must hear each other meanwhile. */
static void carry_over(struct mclag_backup *backup, struct mclag_backup_peer *peer,
		       const siphash_key_t *key)
{
	const struct mclag_backup_peer *old = find_peer(backup, peer->id);
	__be32 address = peer->address;

	if (!old) {
		peer->epoch = get_random_u64();
		peer->challenge = get_random_u64();
		return;
	}
	*peer = *old;
	peer->address = address;
	if (!peer->behind && memcmp(key, &backup->config.key, sizeof(*key))) {
		peer->old_key = backup->config.key;
		peer->behind = true;
	}
}

/* Changes nothing if it fails. */
int mclag_backup_configure(struct mclag_backup *backup, struct net *net,
			   struct mclag_backup_config *config, struct netlink_ext_ack *extack)
{
	struct mclag_backup_peer *peer;
	struct socket *socket;
	int err;

	if (!config->peers->id) {
		mclag_backup_close(backup);
	} else if (!backup->socket || config->port != backup->config.port) {
		err = open_socket(net, config->port, &socket);
		if (err)
			return mclag_refuse(extack, err, "backup-port %u %s", config->port,
					    err == -EADDRINUSE ? "is in use" : "cannot be opened");
		mclag_backup_close(backup);
		backup->socket = socket;
	}
	mclag_for_each_backup_peer(peer, config)
		carry_over(backup, peer, &config->key);
	backup->config = *config;
	backup->ignored = 0;
	return 0;
}

static __be64 tag_of(const struct mclag_datagram *datagram, size_t len, const siphash_key_t *key)
{
	size_t skip = sizeof(datagram->tags);

	return cpu_to_be64(siphash((const u8 *)datagram + skip, len - skip, key));
}

static bool is_signed_with(const struct mclag_datagram *datagram, size_t len,
			   const siphash_key_t *key)
{
	__be64 tag = tag_of(datagram, len, key);

	return datagram->tags[0] == tag || datagram->tags[1] == tag;
}

/* A failure to send needs no handling: the peer notices the silence. */
static void send_to(struct mclag_backup *backup, struct mclag_backup_peer *peer, u64 echo,
		    const struct mclag_advert *advert)
{
	struct sockaddr_in to = { AF_INET, htons(backup->config.port), { peer->address } };
	struct msghdr msg = { .msg_name = &to, .msg_namelen = sizeof(to) };
	struct mclag_datagram *out = &backup->out;
	struct kvec data = { out, DATAGRAM_HEADER };

	out->version = DATAGRAM_VERSION;
	out->sender = htonl(backup->config.own_id);
	out->receiver = htonl(peer->id);
	out->epoch = cpu_to_be64(peer->epoch);
	out->count = cpu_to_be64(++peer->count);
	out->challenge = cpu_to_be64(peer->challenge);
	out->echo = cpu_to_be64(echo);
	if (advert) {
		memcpy(&out->advert, advert, mclag_advert_len(advert));
		data.iov_len += mclag_advert_len(advert);
	}
	out->tags[0] = tag_of(out, data.iov_len, &backup->config.key);
	out->tags[1] = peer->behind ? tag_of(out, data.iov_len, &peer->old_key) : 0;
	msg.msg_flags = MSG_DONTWAIT;
	kernel_sendmsg(backup->socket, &msg, &data, 1, data.iov_len);
}

void mclag_backup_send(struct mclag_backup *backup, struct mclag_backup_peer *peer,
		       const struct mclag_advert *advert)
{
	if (backup->socket)
		send_to(backup, peer, peer->theirs.challenge, advert);
}

static bool is_fresh(struct mclag_backup *backup, struct mclag_backup_peer *peer)
{
	const struct mclag_datagram *in = &backup->in;
	bool known = be64_to_cpu(in->epoch) == peer->theirs.epoch;

	if (known && be64_to_cpu(in->count) <= peer->theirs.count) {
		backup->refused++;
		return false;
	}

	/* A restart or a recording. A peer that has not heard us has nothing to echo. */
	if (!known && be64_to_cpu(in->echo) != peer->challenge) {
		backup->refused += !!in->echo;
		send_to(backup, peer, be64_to_cpu(in->challenge), NULL);
		return false;
	}
	peer->theirs.epoch = be64_to_cpu(in->epoch);
	peer->theirs.count = be64_to_cpu(in->count);
	peer->theirs.challenge = be64_to_cpu(in->challenge);
	if (!known) {
		peer->challenge = get_random_u64();
		send_to(backup, peer, peer->theirs.challenge, NULL);
	}
	return true;
}

/* NULL unless the datagram is authentic and fresh. */
static struct mclag_backup_peer *sender_of(struct mclag_backup *backup, size_t len)
{
	const struct mclag_datagram *in = &backup->in;
	struct mclag_backup_peer *peer = NULL;
	bool current_key;

	if (len >= DATAGRAM_HEADER && in->version == DATAGRAM_VERSION &&
	    ntohl(in->receiver) == backup->config.own_id)
		peer = find_peer(backup, ntohl(in->sender));
	current_key = peer && is_signed_with(in, len, &backup->config.key);
	if (!current_key && !(peer && peer->behind && is_signed_with(in, len, &peer->old_key))) {
		backup->refused++;
		return NULL;
	}
	if (!is_fresh(backup, peer))
		return NULL;
	peer->behind &= !current_key;
	return peer;
}

/* Such a path shares the fate of an ICL, and so proves nothing. */
static bool may_cross_an_icl(struct net *net, int ifindex)
{
	struct net_device *dev;
	struct mclag_icl *icl;
	bool crosses = false;

	rcu_read_lock();
	dev = dev_get_by_index_rcu(net, ifindex);
	mclag_for_each_icl(icl, mclag_pernet(net))
		crosses |= dev && (dev == icl->dev || netdev_has_upper_dev_all_rcu(icl->dev, dev));
	rcu_read_unlock();
	return crosses;
}

/* Reads one datagram into backup->in. Returns the length of its advert, 0 if it has
 * none that can be believed, or a negative error if none was waiting.
 */
int mclag_backup_receive(struct mclag_backup *backup)
{
	union {
		struct cmsghdr header;
		u8 room[CMSG_SPACE(sizeof(struct in_pktinfo))];
	} control = {};
	struct msghdr msg = { .msg_control = &control, .msg_controllen = sizeof(control) };
	const struct in_pktinfo *info = CMSG_DATA(&control.header);
	struct kvec data = { &backup->in, sizeof(backup->in) };
	struct mclag_backup_peer *peer;
	int len;

	if (!backup->socket)
		return -ENOTCONN;
	len = kernel_recvmsg(backup->socket, &msg, &data, 1, data.iov_len, MSG_DONTWAIT);
	peer = len < 0 ? NULL : sender_of(backup, len);
	if (!peer)
		return min(len, 0);
	if (may_cross_an_icl(sock_net(backup->socket->sk), info->ipi_ifindex)) {
		backup->ignored = peer->id;
		return 0;
	}
	if (backup->ignored == peer->id)
		backup->ignored = 0;
	return len - DATAGRAM_HEADER;
}
