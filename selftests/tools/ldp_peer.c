// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: ldp_peer CONFIG PLAY [COUNT]
 *
 * Stands in for the PE that CONFIG describes, toward its first peer: a mclagd
 * in a test's own namespace. CONFIG must have the higher address of the two.
 * Exits 0 if mclagd did what follows the colon, 1 if not.
 *
 *   connect            an honest session: comes up
 *   bytewise           the same, an octet per segment: comes up
 *   wrong-key          another TCP MD5 password, for 4 s: never connects
 *   wrong-hmac         the right password, another HMAC key: never comes up
 *   unlisted           no MD5, from a CONFIG that mclagd does not list: is closed
 *   replay             records a session, then plays it again: is refused
 *   truncated          a message that overruns its PDU: is closed
 *   oversized          a PDU of 4097 octets: is closed
 *   flood-hellos       COUNT Hellos, each with other contents
 *   flood-connections  COUNT connections without MD5
 *   flood-backup       COUNT forged datagrams to the backup address
 *
 * COUNT is 1000 by default and 100000 at most. Floods bind no well-known port,
 * so they can run beside the mclagd whose CONFIG they borrow, and always exit 0.
 */
#include <arpa/inet.h>
#include <poll.h>

#include "config/parse.h"
#include "iccp/discovery.h"
#include "iccp/session.h"
#include "iccp/sockets.h"

constexpr int TIMEOUT_MS = 4000;
constexpr int COUNT_MAX = 100000;
constexpr int EXIT_USAGE = 2;

static struct config *config;
static struct udp_path path;
static struct session session;
static long count = 1000;
static int udp, tcp = -1;
static size_t segment = SIZE_MAX;
static u8 tape[1 << 16];
static struct writer recording = { .data = tape, .size = sizeof(tape) };

static void changed(void *ctx, u32 peer, bool up)
{
}

static bool receive(void *ctx, u32 peer, enum msg_kind kind, struct reader msg)
{
	return true;
}

static bool ready(short events, int ms)
{
	struct pollfd fd = { .fd = tcp, .events = events };

	return poll(&fd, 1, ms) > 0;
}

static void send_hello(u32 lsr_id, u32 sequence)
{
	u8 buffer[64];
	struct writer w = WRITER(buffer), id = { .data = buffer + 4, .size = 4 };

	hello_put(&w, ntohl(config->address.s_addr), sequence);
	put_u32(&id, lsr_id);
	udp_send(udp, &path, LDP_PORT, buffer, w.len);
}

static void start_connecting(const struct config *as)
{
	if (tcp >= 0)
		close(tcp);
	tcp = tcp_connect(as, path.remote, path.device);
	if (tcp < 0)
		err(EXIT_USAGE, "connect");
}

static bool connect_as(const struct config *as)
{
	u64 deadline = now_ms() + TIMEOUT_MS;

	start_connecting(as);
	do {
		send_hello(ntohl(config->address.s_addr), 1);
		if (ready(POLLOUT, 250))
			return !ready(0, 0);
	} while (now_ms() < deadline);
	return false;
}

static void write_all(struct reader data)
{
	while (data.left && ready(POLLOUT, TIMEOUT_MS)) {
		ssize_t len = send(tcp, data.pos, MIN(data.left, segment), MSG_NOSIGNAL);

		if (len < 0)
			return;
		get_part(&data, len);
		usleep(1000);
	}
}

static void flush(void)
{
	u8 data[PDU_MAX];
	int len;

	output_flush(&session);
	while ((len = evbuffer_remove(session.output, data, sizeof(data))) > 0) {
		put_bytes(&recording, data, len);
		write_all(READER(data, len));
	}
}

static void open_session(void)
{
	if (!connect_as(config))
		errx(EXIT_FAILURE, "no connection");
	ldp_open(&session, (u64)ntohl(path.remote.s_addr) << 16, now_ms());
}

static bool handshake(void)
{
	u8 input[2 * PDU_MAX];
	size_t have = 0;

	open_session();
	for (flush(); !session.announced && session.app != APP_RESET; flush()) {
		ssize_t len = ready(POLLIN, TIMEOUT_MS) ?
			      recv(tcp, input + have, sizeof(input) - have, 0) : 0;
		size_t used;

		if (len <= 0)
			return false;
		have += len;
		used = input_feed(&session, READER(input, have), now_ms());
		have -= used;
		memmove(input, input + used, have);
	}
	return session.announced;
}

static bool is_closed(void)
{
	u64 deadline = now_ms() + TIMEOUT_MS;
	u8 data[PDU_MAX];

	while (now_ms() < deadline)
		if (ready(POLLIN, 100) && recv(tcp, data, sizeof(data), 0) <= 0)
			return true;
	return false;
}

/* Stays long enough for mclagd to read the end of the handshake. */
static bool play_connect(void)
{
	return handshake() && !ready(POLLRDHUP, 500);
}

static bool play_bytewise(void)
{
	segment = 1;
	return play_connect();
}

static bool play_wrong_key(void)
{
	config->key[0] ^= 1;
	return !connect_as(config);
}

static bool play_wrong_hmac(void)
{
	EVP_MAC_CTX_free(session.hmac);
	session.hmac = hmac_new(config->key + 1, config->key_len - 1);
	return !handshake() && session.app == APP_RESET;
}

static bool play_unlisted(void)
{
	return connect_as(&(struct config){ .address = config->address }) && is_closed();
}

/* The NAK of the stale proof is the only answer that carries this status. */
static bool play_replay(void)
{
	u32 status = htonl(ADMINISTRATIVELY_DISABLED);
	size_t have = 0;
	u8 answer[PDU_MAX];
	ssize_t len = 1;

	if (!handshake())
		return false;
	app_send(&session, MSG_STATE, READER("", 0));
	flush();
	open_session();
	write_all(written(&recording));
	for (; len > 0 && ready(POLLIN, 1000); have += MAX(len, 0))
		len = recv(tcp, answer + have, sizeof(answer) - have, 0);
	return memmem(answer, have, &status, sizeof(status));
}

static bool send_bad_pdu(u16 pdu_length, u16 message_length)
{
	u8 pdu[4 + PDU_MAX + 1] = {};
	struct writer w = WRITER(pdu);

	if (!handshake())
		return false;
	put_u16(&w, LDP_VERSION);
	put_u16(&w, pdu_length);
	put_uint(&w, (u64)ntohl(config->address.s_addr) << 16, 6);
	put_u16(&w, LDP_KEEPALIVE);
	put_u16(&w, message_length);
	write_all(READER(pdu, 4 + pdu_length));
	return is_closed();
}

static bool play_truncated(void)
{
	return send_bad_pdu(PDU_MIN, 100);
}

static bool play_oversized(void)
{
	return send_bad_pdu(PDU_MAX + 1, PDU_MAX + 1 - PDU_HEADER);
}

static bool play_flood_hellos(void)
{
	for (u32 i = 0; i < count; i++)
		send_hello(i, i);
	return true;
}

static bool play_flood_connections(void)
{
	for (long i = 0; i < count; i++) {
		start_connecting(&(struct config){ .address = config->address });
		ready(POLLOUT, 1);
	}
	return true;
}

static bool play_flood_backup(void)
{
	struct udp_path backup = { .remote = config->peers->backup_address };
	u8 forged[256];

	if (!backup.remote.s_addr)
		errx(EXIT_USAGE, "the first peer has no backup-address");
	for (long i = 0; i < count; i++) {
		random_fill(forged, sizeof(forged));
		udp_send(udp, &backup, config->backup_port, forged, sizeof(forged));
	}
	return true;
}

static const struct {
	const char *name;
	bool (*run)(void);
} plays[] = {
	{ "connect", play_connect },
	{ "bytewise", play_bytewise },
	{ "wrong-key", play_wrong_key },
	{ "wrong-hmac", play_wrong_hmac },
	{ "unlisted", play_unlisted },
	{ "replay", play_replay },
	{ "truncated", play_truncated },
	{ "oversized", play_oversized },
	{ "flood-hellos", play_flood_hellos },
	{ "flood-connections", play_flood_connections },
	{ "flood-backup", play_flood_backup },
};

int main(int argc, char **argv)
{
	static const struct iccp_ops ops = { .changed = changed, .receive = receive };
	char error[512];

	if (argc == 4)
		count = strtol(argv[3], nullptr, 10);
	if (argc < 3 || argc > 4 || count < 1 || count > COUNT_MAX)
		errx(EXIT_USAGE, "usage: ldp_peer CONFIG PLAY [COUNT]");
	config = config_load(argv[1], error, sizeof(error));
	if (!config)
		errx(EXIT_USAGE, "%s", error);
	if (!*config->peers->icl)
		errx(EXIT_USAGE, "the first peer has no icl");

	path.local = config->address;
	path.remote = config->peers->address;
	udp = udp_open(0);
	if (udp < 0)
		err(EXIT_USAGE, "socket");
	session_init(&session, config, config->peers, &ops, nullptr, now_ms());

	for (size_t i = 0; i < ARRAY_SIZE(plays); i++)
		if (!strcmp(argv[2], plays[i].name))
			return plays[i].run() ? EXIT_SUCCESS : EXIT_FAILURE;
	errx(EXIT_USAGE, "unknown play '%s'", argv[2]);
}
