// SPDX-License-Identifier: GPL-2.0
/*
 * Sends numbered frames and counts where they turn up, across network
 * namespaces. It takes commands on standard input and answers each with lines
 * that end in a line "ok", or exits.
 *
 *   tap NAME NS DEV|any		count what DEV receives; devices may share a NAME
 *   stream NAME NS DEV SRC DST [vid N] [len N] [macs N] [vary-src] [far-end]
 *				UDP frames, over 64 flows and N addresses
 *   tcp NAME NS NS ADDRESS	32 KiB a round, from the first NS to the second
 *   udp NAME NS NS ADDRESS	like a stream, but between two sockets
 *   rtt NS NS ADDRESS		print the median microseconds of a TCP round trip
 *   raw NS DEV HEX		one frame, now
 *   grab NS DEV STREAM		send one of STREAM, and print it as DEV receives it
 *   run RATE			send a round of every stream, RATE times a second
 *   rounds N			answer when N more have been sent
 *   cut NS DEV			DEV's cable is about to be cut. Frames are at risk until
 *				its carrier falls; those of far-end streams, until:
 *   noticed			the cable's far end has stopped using it
 *   pause			stop, and answer when nothing is in flight
 *   quiet MS			how long a silence shows that (60)
 *   report			pause, print "STREAM TAP SENT GOT DOUBLED MANGLED VID EARLY"
 *				for each pair, and count afresh. EARLY are the lost
 *				frames that were sent at risk.
 *   timeline STREAM TAP	a digit for each frame so far: how often it came
 *   clear			forget the streams
 */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/if_packet.h>
#include <linux/tcp.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/ether.h>
#include <netinet/ip6.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/wire.h"

#define MAX_STREAMS	64
#define MAX_TAPS	24
#define MAX_SOCKETS	64
#define MAX_FRAMES	200000	/* of one stream between reports */
#define FRAME_SIZE	9216
#define TCP_ROUND	32768
#define UDP_PAYLOAD	1001
#define MAGIC		0x6d636c61

/* At a frame's end, where tags and marks cannot move it. */
#define TRAILER_LEN	16

struct tally {
	u8 *seen;
	u32 mangled;
	int vid;
};

struct stream {
	char name[32];
	int fd;
	int type;		/* of socket: raw, stream or datagram */
	int sink;		/* the other socket, unless it is raw */
	u8 src[ETH_ALEN];
	u8 dst[ETH_ALEN];
	u32 vid;
	u32 len;
	u32 macs;
	bool vary_src;
	bool far_end;
	u8 *at_risk;		/* a flag for each frame */
	u32 segments_at_risk;
	u64 sent;		/* frames, or octets of TCP */
	u64 received;
	u32 segments[2];	/* TCP's counts at the last report */
	struct tally at[MAX_TAPS];
};

static struct stream streams[MAX_STREAMS];
static char tap_names[MAX_TAPS][32];
static struct pollfd fds[MAX_SOCKETS] = { { STDIN_FILENO, POLLIN } };
static int tap_of_fd[MAX_SOCKETS];
static int n_streams, n_taps, n_fds = 1;
static u32 rate, epoch, quiet_ms = 60;
static u64 started, rounds;

/* A cable that is being cut. */
static int falls_fd;		/* counts its losses of carrier; 0 once it has one more */
static u32 falls;
static bool unnoticed;

static char *word(void)
{
	char *next = strtok(nullptr, "\n ");

	if (!next)
		errx(1, "an argument is missing");
	return next;
}

static u32 number(void)
{
	return strtoul(word(), nullptr, 0);
}

static void enter(const char *netns)
{
	char path[256];
	int fd;

	snprintf(path, sizeof(path), "/run/netns/%s", netns);
	fd = open(path, O_RDONLY);
	if (fd < 0 || setns(fd, CLONE_NEWNET))
		err(1, "%s", path);
	close(fd);
}

static int packet_socket(u16 protocol)
{
	struct sockaddr_ll address = { .sll_family = AF_PACKET, .sll_protocol = htons(protocol) };
	int fd, on = 1, bytes = 32 << 20;
	const char *device;

	enter(word());
	device = word();
	address.sll_ifindex = (int)if_nametoindex(device);
	fd = socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK, 0);
	if (fd < 0 || (!address.sll_ifindex && strcmp(device, "any") != 0) ||
	    setsockopt(fd, SOL_PACKET, PACKET_AUXDATA, &on, sizeof(on)) ||
	    setsockopt(fd, SOL_PACKET, PACKET_IGNORE_OUTGOING, &on, sizeof(on)) ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &bytes, sizeof(bytes)) ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDBUFFORCE, &bytes, sizeof(bytes)) ||
	    bind(fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "packet socket");
	return fd;
}

static int find_tap(const char *name)
{
	int tap = 0;

	while (tap < n_taps && strcmp(tap_names[tap], name) != 0)
		tap++;
	return tap;
}

static struct stream *find_stream(const char *name)
{
	for (int i = 0; i < n_streams; i++)
		if (!strcmp(streams[i].name, name))
			return &streams[i];
	errx(1, "no stream %s", name);
}

static void add_tap(void)
{
	const char *name = word();
	int tap = find_tap(name);

	if (tap == MAX_TAPS || n_fds == MAX_SOCKETS)
		errx(1, "too many taps");
	snprintf(tap_names[tap], sizeof(tap_names[tap]), "%s", name);
	n_taps = MAX(n_taps, tap + 1);
	tap_of_fd[n_fds] = tap;
	fds[n_fds++] = (struct pollfd){ packet_socket(ETH_P_ALL), POLLIN };
}

static struct stream *new_stream(void)
{
	struct stream *s = &streams[n_streams];

	if (n_streams++ == MAX_STREAMS)
		errx(1, "too many streams");
	*s = (struct stream){
		.type = SOCK_RAW, .len = 60, .macs = 1, .at_risk = zalloc(MAX_FRAMES),
	};
	snprintf(s->name, sizeof(s->name), "%s", word());
	return s;
}

static void add_stream(void)
{
	struct stream *s = new_stream();
	const char *option;

	s->fd = packet_socket(0);
	if (!ether_aton_r(word(), (struct ether_addr *)s->src) ||
	    !ether_aton_r(word(), (struct ether_addr *)s->dst))
		errx(1, "bad address");
	while ((option = strtok(nullptr, "\n "))) {
		if (!strcmp(option, "vid"))
			s->vid = number();
		else if (!strcmp(option, "len"))
			s->len = number();
		else if (!strcmp(option, "macs"))
			s->macs = number();
		else if (!strcmp(option, "vary-src"))
			s->vary_src = true;
		else if (!strcmp(option, "far-end"))
			s->far_end = true;
		else
			errx(1, "bad option %s", option);
	}
	if (s->len < ETH_ZLEN || s->len > FRAME_SIZE - 4 || !s->macs)
		errx(1, "bad len or macs");
}

static void connect_sockets(struct stream *s, int type)
{
	const struct addrinfo numeric = { .ai_flags = AI_NUMERICHOST };
	const char *from = word(), *to = word();
	int listener, on = 1, bytes = 32 << 20;
	struct addrinfo *at;

	if (getaddrinfo(word(), nullptr, &numeric, &at))
		errx(1, "bad address");
	s->type = type;
	s->len = ETH_HLEN + (at->ai_family == AF_INET ? 20 : 40) + 8 + UDP_PAYLOAD;
	enter(from);
	s->fd = socket(at->ai_family, type, 0);
	enter(to);
	listener = socket(at->ai_family, type, 0);
	if (s->fd < 0 || listener < 0 || bind(listener, at->ai_addr, at->ai_addrlen) ||
	    getsockname(listener, at->ai_addr, &at->ai_addrlen) ||
	    (type == SOCK_DGRAM ?
	     setsockopt(listener, SOL_SOCKET, SO_RCVBUFFORCE, &bytes, sizeof(bytes)) :
	     listen(listener, 1) || setsockopt(s->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on))) ||
	    connect(s->fd, at->ai_addr, at->ai_addrlen))
		err(1, "cannot connect");
	s->sink = type == SOCK_DGRAM ? dup(listener) : accept(listener, nullptr, nullptr);
	close(listener);
	freeaddrinfo(at);
}

static void add_tcp(void)
{
	connect_sockets(new_stream(), SOCK_STREAM);
}

static void add_udp(void)
{
	connect_sockets(new_stream(), SOCK_DGRAM);
}

static struct tcp_info tcp_counts(int fd)
{
	struct tcp_info info = {};
	socklen_t len = sizeof(info);

	getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &len);
	return info;
}

/* With -1 as a risk begins and 1 as it ends, this sums what was sent meanwhile. */
static void count_segments_at_risk(int sign)
{
	for (struct stream *s = streams; s < streams + n_streams; s++)
		if (s->type == SOCK_STREAM)
			s->segments_at_risk += sign * tcp_counts(s->fd).tcpi_data_segs_out;
}

static u32 read_falls(void)
{
	char text[16] = "";

	if (pread(falls_fd, text, sizeof(text) - 1, 0) < 1)
		err(1, "carrier_down_count");
	return strtoul(text, nullptr, 10);
}

/* Unlike the carrier itself, this count is read without RTNL and hurries nothing. */
static void cut(void)
{
	char path[64];
	int config, sysfs;

	enter(word());
	snprintf(path, sizeof(path), "class/net/%s/carrier_down_count", word());
	config = fsopen("sysfs", 0);
	fsconfig(config, FSCONFIG_CMD_CREATE, nullptr, nullptr, 0);
	sysfs = fsmount(config, 0, 0);
	falls_fd = openat(sysfs, path, O_RDONLY);
	falls = read_falls();
	close(config);
	close(sysfs);
	unnoticed = true;
	count_segments_at_risk(-1);
}

static bool carrier_is_yet_to_fall(void)
{
	if (falls_fd && read_falls() != falls) {
		close(falls_fd);
		falls_fd = 0;
		count_segments_at_risk(1);
	}
	return falls_fd;
}

static void noticed(void)
{
	if (carrier_is_yet_to_fall())
		errx(1, "carrier has not fallen");
	unnoticed = false;
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE(*(const long *)a, *(const long *)b);
}

/* Between two processes that sleep in between, as two daemons would. */
static void round_trip(void)
{
	struct stream s = {};
	long times[51];
	char octet = 0;
	pid_t echo;

	connect_sockets(&s, SOCK_STREAM);
	echo = fork();
	if (!echo) {
		close(s.fd);
		while (read(s.sink, &octet, 1) == 1 && write(s.sink, &octet, 1) == 1)
			;
		_exit(0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		struct timespec from, to;

		usleep(10000);
		clock_gettime(CLOCK_MONOTONIC, &from);
		if (write(s.fd, &octet, 1) != 1 || read(s.fd, &octet, 1) != 1)
			err(1, "rtt");
		clock_gettime(CLOCK_MONOTONIC, &to);
		times[i] = (to.tv_sec - from.tv_sec) * 1000000 + (to.tv_nsec - from.tv_nsec) / 1000;
	}
	close(s.fd);
	close(s.sink);
	waitpid(echo, nullptr, 0);
	qsort(times, ARRAY_SIZE(times), sizeof(*times), compare_times);
	printf("%ld\n", times[ARRAY_SIZE(times) / 2]);
}

static void put_address(struct writer *w, const u8 *base, u32 offset)
{
	struct reader r = READER(base, ETH_ALEN);

	put_uint(w, get_uint(&r, ETH_ALEN) + offset, ETH_ALEN);
}

static void send_numbered(struct stream *s, struct writer *w, const u8 *data)
{
	s->at_risk[s->sent] = s->far_end ? unnoticed : carrier_is_yet_to_fall();
	put_u32(w, MAGIC);
	put_u32(w, epoch);
	put_u32(w, s - streams);
	put_u32(w, s->sent++);

	/* A frame that the sender's own link refuses is lost like any other. */
	send(s->fd, data, w->len, MSG_DONTWAIT);
}

static void send_frame(struct stream *s)
{
	u32 ip_len = s->len - ETH_HLEN, variant = s->sent % s->macs;
	struct reader low = READER(s->dst + 3, 3);
	u32 to = s->dst[0] == 0x01 ? 0xef000000 | get_uint(&low, 3) : 0xc6120002;
	u32 sum = 0x4500 + ip_len + 0x4011 + 0xc612 + 0x0001 + (to >> 16) + (to & 0xffff);
	static u8 frame[FRAME_SIZE];
	struct writer w = WRITER(frame);

	put_address(&w, s->dst, s->vary_src ? 0 : variant);
	put_address(&w, s->src, s->vary_src ? variant : 0);
	if (s->vid)
		put_u32(&w, ETH_P_8021Q << 16 | s->vid);
	put_u16(&w, ETH_P_IP);
	put_u32(&w, 0x4500 << 16 | ip_len);
	put_u32(&w, 0);
	put_u16(&w, 0x4011);
	sum = (sum & 0xffff) + (sum >> 16);
	put_u16(&w, ~(sum + (sum >> 16)));
	put_u32(&w, 0xc6120001);
	put_u32(&w, to);
	put_u16(&w, 10000 + s->sent % 64);
	put_u16(&w, 9);
	put_u32(&w, (ip_len - 20) << 16);
	w.len = s->len + (s->vid ? 4 : 0) - TRAILER_LEN;
	send_numbered(s, &w, frame);
}

static void send_udp(struct stream *s)
{
	static u8 payload[UDP_PAYLOAD];
	struct writer w = WRITER(payload);

	w.len = UDP_PAYLOAD - TRAILER_LEN;
	send_numbered(s, &w, payload);
}

/* Each octet of a TCP stream is its offset's lowest. */
static void send_tcp(struct stream *s)
{
	static u8 pattern[TCP_ROUND + 256];
	ssize_t len;

	for (size_t i = 0; !pattern[sizeof(pattern) - 1]; i++)
		pattern[i] = i;
	carrier_is_yet_to_fall();
	len = send(s->fd, pattern + s->sent % 256, TCP_ROUND, MSG_DONTWAIT);
	s->sent += MAX(len, 0);
}

static void send_round(struct stream *s)
{
	if (s->type == SOCK_STREAM)
		send_tcp(s);
	else if (s->sent < MAX_FRAMES)
		(s->type == SOCK_DGRAM ? send_udp : send_frame)(s);
}

/* The kernel hands over only what has the right checksum. */
static void receive_udp(struct stream *s)
{
	while (recv(s->sink, nullptr, 0, MSG_DONTWAIT | MSG_TRUNC) == UDP_PAYLOAD)
		s->received++;
}

static void receive_tcp(struct stream *s)
{
	static u8 data[4 * TCP_ROUND];
	ssize_t len;

	while ((len = recv(s->sink, data, sizeof(data), MSG_DONTWAIT)) > 0) {
		s->at[0].mangled += data[0] != (u8)s->received ||
				    data[len - 1] != (u8)(s->received + len - 1);
		s->received += len;
	}
}

/* Returns its length, or -1. @aux has the tag that the kernel took off. */
static ssize_t receive(int fd, u8 *frame, struct tpacket_auxdata *aux)
{
	[[gnu::aligned(8)]] char control[CMSG_SPACE(sizeof(*aux))];
	struct iovec iov = { frame, FRAME_SIZE };
	struct msghdr msg = {
		.msg_iov = &iov, .msg_iovlen = 1,
		.msg_control = control, .msg_controllen = sizeof(control),
	};
	ssize_t len = recvmsg(fd, &msg, 0);

	if (len >= 0)
		memcpy(aux, CMSG_DATA((struct cmsghdr *)control), sizeof(*aux));
	return len;
}

/* The stream that a frame is of, and its number; or NULL. */
static struct stream *identify(const u8 *frame, ssize_t len, u32 *seq)
{
	struct reader r = READER(frame + MAX(len - TRAILER_LEN, 0), TRAILER_LEN);
	u32 index;

	if (len < ETH_ZLEN || get_u32(&r) != MAGIC || get_u32(&r) != epoch)
		return nullptr;

	/* An ICMPv6 error quotes the whole datagram, but is no copy of it. */
	if (get_u16(&READER(frame + ETH_HLEN - 2, 2)) == ETH_P_IPV6 &&
	    frame[ETH_HLEN + offsetof(struct ip6_hdr, ip6_nxt)] == IPPROTO_ICMPV6)
		return nullptr;
	index = get_u32(&r);
	*seq = get_u32(&r);
	return index < (u32)n_streams && *seq < MAX_FRAMES ? &streams[index] : nullptr;
}

/* True if any was a stream's. */
static bool drain_tap(int fd, int tap)
{
	struct tpacket_auxdata aux;
	u8 frame[FRAME_SIZE];
	bool any = false;
	ssize_t len;
	u32 seq;

	for (int i = 0; i < 1000 && (len = receive(fd, frame, &aux)) >= 0; i++) {
		struct stream *s = identify(frame, len, &seq);
		struct tally *t = s ? &s->at[tap] : nullptr;

		if (!t)
			continue;
		if (!t->seen) {
			t->seen = zalloc(MAX_FRAMES);
			t->vid = aux.tp_vlan_tci & 0xfff;
		}
		t->seen[seq] += t->seen[seq] < UINT8_MAX;
		t->mangled += len != s->len || t->vid != (aux.tp_vlan_tci & 0xfff);
		any = true;
	}
	return any;
}

/* One turn of the loop. True if a frame came, or TCP has data in flight. */
static bool turn(int timeout, bool watch_input)
{
	bool busy = false;

	if (rate) {
		u64 now = now_ms(), due = (now - started) * rate / 1000;

		/* After a stall, catch up 20 ms at most. */
		if (due > rounds + rate / 50 + 1)
			started = now - (rounds + rate / 50 + 1) * 1000 / rate;
		for (; rounds < (now - started) * rate / 1000; rounds++)
			for (int i = 0; i < n_streams; i++)
				send_round(&streams[i]);
		timeout = MAX(1000 / (int)rate, 1);
		poll(fds, watch_input, timeout);
	}

	poll(fds + !watch_input, n_fds - !watch_input, rate ? 0 : timeout);
	for (int i = 1; i < n_fds; i++)
		if (fds[i].revents)
			busy |= drain_tap(fds[i].fd, tap_of_fd[i]);
	for (struct stream *s = streams; s < streams + n_streams; s++) {
		if (s->sink)
			(s->type == SOCK_DGRAM ? receive_udp : receive_tcp)(s);
		busy |= s->type == SOCK_STREAM && s->received < s->sent;
	}
	return busy;
}

/* Silence is counted in turns: a machine that stalls has not been silent. */
static void pause_all(void)
{
	u64 deadline = now_ms() + 10000;

	rate = 0;
	for (u32 silent = 0; silent < quiet_ms && now_ms() < deadline;)
		silent = turn(10, false) ? 0 : silent + 10;
}

/* Segments sent and received: a lost one is sent twice but received once. */
static void report_tcp(struct stream *s)
{
	u32 out = tcp_counts(s->fd).tcpi_data_segs_out, in = tcp_counts(s->sink).tcpi_data_segs_in;
	int sent = (int)(out - s->segments[0]), got = (int)(in - s->segments[1]);

	printf("%s tcp %d %d 0 %u 0 %d\n", s->name, sent, got,
	       s->at[0].mangled + (s->received != s->sent),
	       MIN(MAX(sent - got, 0), (int)s->segments_at_risk));
	s->segments[0] = out;
	s->segments[1] = in;
	s->segments_at_risk = 0;
}

static void forget_counts(struct stream *s)
{
	for (int tap = 0; tap < n_taps; tap++)
		free(s->at[tap].seen);
	memset(s->at, 0, sizeof(s->at));
}

static void report_frames(struct stream *s)
{
	u32 lost_early = 0;

	for (int tap = 0; tap < n_taps; tap++) {
		const struct tally *t = &s->at[tap];
		u32 got = 0, copies = 0, early = 0;

		for (u32 seq = 0; t->seen && seq < s->sent; seq++) {
			got += t->seen[seq] > 0;
			copies += t->seen[seq];
			early += !t->seen[seq] && s->at_risk[seq];
		}
		printf("%s %s %u %u %u %u %d %u\n", s->name, tap_names[tap], (u32)s->sent, got,
		       copies - got, t->mangled, t->vid, early);
		lost_early = MAX(lost_early, early);
	}
	if (s->sink)
		printf("%s socket %u %u 0 0 0 %u\n", s->name, (u32)s->sent, (u32)s->received,
		       lost_early);
	forget_counts(s);
	s->received = 0;
	s->sent = 0;
}

static void report(void)
{
	struct tpacket_stats stats;
	socklen_t len = sizeof(stats);

	pause_all();
	for (int i = 1; i < n_fds; i++)
		if (getsockopt(fds[i].fd, SOL_PACKET, PACKET_STATISTICS, &stats, &len) ||
		    stats.tp_drops)
			errx(1, "tap %s overflowed", tap_names[tap_of_fd[i]]);
	for (struct stream *s = streams; s < streams + n_streams; s++)
		(s->type == SOCK_STREAM ? report_tcp : report_frames)(s);
	epoch++;
}

static void timeline(void)
{
	struct stream *s = find_stream(word());
	const u8 *seen = s->at[find_tap(word()) % MAX_TAPS].seen;

	for (u32 seq = 0; seq < s->sent; seq++)
		putchar('0' + (seen ? MIN(seen[seq], 9) : 0));
	putchar('\n');
}

static void send_raw(void)
{
	int fd = packet_socket(0);
	const char *hex = word();
	u8 frame[FRAME_SIZE];
	struct writer w = WRITER(frame);

	for (; hex[0] && hex[1]; hex += 2)
		put_u8(&w, strtoul((char []){ hex[0], hex[1], 0 }, nullptr, 16));
	if (send(fd, frame, w.len, 0) < 0 && errno != ENOBUFS)
		err(1, "send");
	close(fd);
}

static void grab(void)
{
	struct pollfd tap = { packet_socket(ETH_P_ALL), POLLIN };
	u64 deadline = now_ms() + 10000;
	struct tpacket_auxdata aux;
	u8 frame[FRAME_SIZE];
	ssize_t len;
	u32 seq;

	send_frame(find_stream(word()));
	do {
		if (poll(&tap, 1, 2000) < 1 || now_ms() > deadline)
			errx(1, "the frame did not come");
		len = receive(tap.fd, frame, &aux);
	} while (!identify(frame, len, &seq));

	for (ssize_t i = 0; i < len; i++) {
		if (i == 2L * ETH_ALEN && aux.tp_status & TP_STATUS_VLAN_VALID)
			printf("%04x%04x", aux.tp_vlan_tpid, aux.tp_vlan_tci);
		printf("%02x", frame[i]);
	}
	putchar('\n');
	close(tap.fd);
}

static void clear(void)
{
	rate = 0;
	for (struct stream *s = streams; s < streams + n_streams; s++) {
		close(s->fd);
		if (s->sink)
			close(s->sink);
		forget_counts(s);
		free(s->at_risk);
	}
	n_streams = 0;
	epoch++;
}

static void set_quiet(void)
{
	quiet_ms = number();
}

static void run(void)
{
	rate = number();
	started = now_ms();
	rounds = 0;
}

static void wait_rounds(void)
{
	for (u64 goal = rounds + number(); rate && rounds < goal;)
		turn(0, false);
}

int main(void)
{
	static const struct {
		const char *name;
		void (*act)(void);
	} commands[] = {
		{ "tap", add_tap }, { "stream", add_stream }, { "tcp", add_tcp },
		{ "raw", send_raw }, { "grab", grab }, { "run", run }, { "rounds", wait_rounds },
		{ "pause", pause_all }, { "report", report }, { "timeline", timeline },
		{ "clear", clear }, { "rtt", round_trip }, { "quiet", set_quiet },
		{ "udp", add_udp }, { "cut", cut }, { "noticed", noticed },
	};
	static char line[3 * FRAME_SIZE];

	/* Each command waits for its answer, so stdio never holds a second one. */
	for (;;) {
		const char *name;
		size_t i = 0;

		turn(-1, true);
		if (!fds[0].revents)
			continue;
		if (!fgets(line, sizeof(line), stdin))
			return 0;
		name = strtok(line, "\n ") ?: "";
		while (i < ARRAY_SIZE(commands) && strcmp(commands[i].name, name) != 0)
			i++;
		if (i == ARRAY_SIZE(commands))
			errx(1, "bad command %s", name);
		commands[i].act();
		puts("ok");
		fflush(stdout);
	}
}
