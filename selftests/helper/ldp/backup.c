// SPDX-License-Identifier: GPL-2.0
/* The backup path's socket. */
#include <errno.h>
#include <stdlib.h>

#include "ldp/datagram.h"
#include "ldp/sockets.h"

struct backup_peer {
	struct channel channel;
	struct in_addr address;
};

struct backup {
	struct event_base *base;
	backup_receive_fn *receive;
	void *ctx;
	struct event *socket;		/* NULL while no peer has a backup address */
	u32 port;
	EVP_MAC_CTX *hmac;
	struct backup_peer peers[MAX_PES - 1];
	u32 n_peers;
	u64 refused;
	struct reader latest;		/* no @pos before the first backup_send() */
	u8 latest_data[BACKUP_MAX];
};

static struct backup_peer *find_peer(struct backup *backup, u32 own_id, u32 peer_id)
{
	for (struct backup_peer *p = backup->peers; p < backup->peers + backup->n_peers; p++)
		if (p->channel.own_id == own_id && p->channel.peer_id == peer_id)
			return p;
	return NULL;
}

/* A datagram that cannot be sent is silence, which the peer is there to notice. */
static void send_to(struct backup *backup, struct backup_peer *peer, u64 echo, bool with_latest)
{
	struct udp_path path = { .remote = peer->address };
	u8 buffer[DATAGRAM_MAX];
	struct writer w = WRITER(buffer);

	datagram_put(&w, backup->hmac, &peer->channel, echo,
		     with_latest && backup->latest.pos ? &backup->latest : NULL);
	udp_send(event_get_fd(backup->socket), &path, backup->port, buffer, w.len);
}

static bool accept_datagram(struct backup *backup, struct reader wire, int device)
{
	enum freshness freshness;
	struct backup_peer *peer;
	struct datagram d;

	if (!datagram_get(wire, backup->hmac, &d))
		return false;
	peer = find_peer(backup, d.receiver, d.sender);
	if (!peer)
		return false;
	freshness = channel_judge(&peer->channel, &d);
	if (freshness == REPLAYED)
		return false;
	if (freshness != FRESH)
		send_to(backup, peer, d.challenge, freshness == FRESH_EPOCH);
	/* A peer that has not heard us yet has nothing to echo; that is no offence. */
	if (freshness == UNPROVEN)
		return !d.echo;
	if (d.has_msg)
		backup->receive(backup->ctx, d.sender, device, d.msg);
	return true;
}

static void on_datagrams(evutil_socket_t fd, short what, void *arg)
{
	struct backup *backup = arg;

	for (int i = 0; i < UDP_BATCH; i++) {
		u8 data[DATAGRAM_MAX + 1];
		struct udp_path path;
		ssize_t len = udp_receive(fd, &path, data, sizeof(data));

		if (len < 0)
			break;
		backup->refused += !accept_datagram(backup, READER(data, len), path.device);
	}
}

struct backup *backup_new(struct event_base *base, backup_receive_fn *receive, void *ctx)
{
	struct backup *backup = zalloc(sizeof(*backup));

	backup->base = base;
	backup->receive = receive;
	backup->ctx = ctx;
	return backup;
}

void backup_free(struct backup *backup)
{
	if (!backup)
		return;
	unwatch(&backup->socket);
	EVP_MAC_CTX_free(backup->hmac);
	free(backup);
}

int backup_configure(struct backup *backup, const struct config *config)
{
	struct backup_peer peers[MAX_PES - 1] = {};
	u32 n = 0, port;

	for (u32 i = 0; i < config->n_peers; i++) {
		const struct peer_config *p = &config->peers[i];
		const struct backup_peer *old = find_peer(backup, config->id, p->id);

		if (!p->backup_address.s_addr)
			continue;
		if (old)
			peers[n] = *old;
		else
			channel_init(&peers[n].channel, config->id, p->id);
		peers[n++].address = p->backup_address;
	}

	port = n ? config->backup_port : 0;
	if (port != backup->port) {
		int fd = port ? udp_open(port) : -1;

		if (port && fd < 0)
			return -errno;
		unwatch(&backup->socket);
		backup->socket = watch(backup->base, fd, on_datagrams, backup);
		backup->port = port;
	}
	memcpy(backup->peers, peers, sizeof(peers));
	backup->n_peers = n;
	EVP_MAC_CTX_free(backup->hmac);
	backup->hmac = hmac_new(config->key, config->key_len);
	return 0;
}

void backup_send(struct backup *backup, const void *msg, size_t len)
{
	struct writer w = WRITER(backup->latest_data);

	put_bytes(&w, msg, len);
	if (w.bad)
		return;
	backup->latest = READER(w.data, w.len);
	for (u32 i = 0; i < backup->n_peers; i++)
		send_to(backup, &backup->peers[i], backup->peers[i].channel.peer_challenge, true);
}

u64 backup_refused(const struct backup *backup)
{
	return backup->refused;
}
