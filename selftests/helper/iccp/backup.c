// SPDX-License-Identifier: GPL-2.0
/* The backup path: keepalives in authenticated, replay-proof UDP datagrams. */
#include "iccp/peer.h"

constexpr int VERSION = 1;
constexpr int HAS_MESSAGE = 0x01;
#define CONTEXT		READER("MCLB", 4)

static_assert(DATAGRAM_HEADER == 2 * sizeof(u8) + 2 * sizeof(u32) + 4 * sizeof(u64));

void channel_init(struct channel *c, u32 own_id, u32 peer_id)
{
	*c = (struct channel){ .own_id = own_id, .peer_id = peer_id };
	random_fill(&c->epoch, sizeof(c->epoch));
	random_fill(&c->challenge, sizeof(c->challenge));
}

enum freshness channel_check(struct channel *c, const struct datagram *d)
{
	bool known = d->epoch == c->peer_epoch;

	if (known && d->count <= c->peer_count)
		return REPLAYED;
	if (!known && d->echo != c->challenge)
		return UNPROVEN;
	c->peer_epoch = d->epoch;
	c->peer_count = d->count;
	c->peer_challenge = d->challenge;
	if (known)
		return FRESH;
	random_fill(&c->challenge, sizeof(c->challenge));
	return FRESH_EPOCH;
}

void datagram_put(struct writer *w, EVP_MAC_CTX *hmac, struct channel *c, u64 echo,
		  const struct reader *msg)
{
	put_u8(w, VERSION);
	put_u8(w, msg ? HAS_MESSAGE : 0);
	put_u32(w, c->own_id);
	put_u32(w, c->peer_id);
	put_u64(w, c->epoch);
	put_u64(w, ++c->count);
	put_u64(w, c->challenge);
	put_u64(w, echo);
	if (msg)
		put_bytes(w, msg->pos, msg->left);
	hmac_put(hmac, CONTEXT, READER(w->data, w->len), w);
}

bool datagram_get(struct reader wire, EVP_MAC_CTX *hmac, struct datagram *d)
{
	struct reader body;
	size_t len;

	if (ckd_sub(&len, wire.left, DATAGRAM_HEADER + DIGEST_SIZE) || len > BACKUP_MAX)
		return false;
	body = get_part(&wire, DATAGRAM_HEADER + len);
	if (!hmac_matches(hmac, CONTEXT, body, wire) || get_u8(&body) != VERSION)
		return false;
	d->has_msg = get_u8(&body) & HAS_MESSAGE;
	d->sender = get_u32(&body);
	d->receiver = get_u32(&body);
	d->epoch = get_u64(&body);
	d->count = get_u64(&body);
	d->challenge = get_u64(&body);
	d->echo = get_u64(&body);
	d->msg = body;
	return true;
}

/* A failure to send needs no handling: the peer notices the silence. */
static void send_to(struct iccp_peer *p, u64 echo, bool with_keepalive)
{
	struct udp_path path = { .remote = p->session.peer.backup_address };
	struct iccp *iccp = p->iccp;
	u8 buffer[DATAGRAM_MAX];
	struct writer w = WRITER(buffer);

	datagram_put(&w, iccp->backup_hmac, &p->backup, echo,
		     with_keepalive && iccp->keepalive.pos ? &iccp->keepalive : nullptr);
	udp_send(event_get_fd(iccp->backup), &path, iccp->config.backup_port, buffer, w.len);
}

static bool accept_datagram(struct iccp *iccp, struct reader wire, int device)
{
	enum freshness freshness;
	struct iccp_peer *p;
	struct datagram d;

	if (!datagram_get(wire, iccp->backup_hmac, &d) || d.receiver != iccp->config.id)
		return false;
	LIST_FOREACH(p, &iccp->peers, entry)
		if (p->session.peer.id == d.sender && p->session.peer.backup_address.s_addr)
			break;
	freshness = p ? channel_check(&p->backup, &d) : REPLAYED;
	if (freshness == REPLAYED)
		return false;
	if (freshness != FRESH)
		send_to(p, d.challenge, freshness == FRESH_EPOCH);
	/* A peer that has not heard us yet has nothing to echo, so that is not counted. */
	if (freshness == UNPROVEN)
		return !d.echo;
	if (d.has_msg)
		iccp->ops->keepalive(iccp->ctx, d.sender, device, d.msg);
	return true;
}

static void on_datagrams(evutil_socket_t fd, short what, void *arg)
{
	struct iccp *iccp = arg;
	u8 data[DATAGRAM_MAX + 1];
	struct udp_path path;
	ssize_t len;

	for (int n = UDP_BATCH; n && (len = udp_receive(fd, &path, data, sizeof(data))) >= 0; n--)
		iccp->refused += !accept_datagram(iccp, READER(data, len), path.device);
}

bool backup_configure(struct iccp *iccp, const struct config *config)
{
	bool wanted = false;

	for (u32 i = 0; i < config->n_peers; i++)
		wanted |= config->peers[i].backup_address.s_addr != 0;
	if (!wanted) {
		unwatch(&iccp->backup);
	} else if (!iccp->backup || config->backup_port != iccp->config.backup_port) {
		int fd = udp_open(config->backup_port);

		if (fd < 0)
			return false;
		unwatch(&iccp->backup);
		iccp->backup = watch(iccp->base, fd, on_datagrams, iccp);
	}
	EVP_MAC_CTX_free(iccp->backup_hmac);
	iccp->backup_hmac = hmac_new(config->key, config->key_len);
	return true;
}

void iccp_send_keepalive(struct iccp *iccp, const void *msg, size_t len)
{
	struct writer w = WRITER(iccp->keepalive_data);
	struct iccp_peer *p;

	put_bytes(&w, msg, len);
	if (w.bad || !iccp->backup)
		return;
	iccp->keepalive = written(&w);
	LIST_FOREACH(p, &iccp->peers, entry)
		if (p->session.peer.backup_address.s_addr)
			send_to(p, p->backup.peer_challenge, true);
}
