/* SPDX-License-Identifier: GPL-2.0 */
/* A chain of three PEs, each with a model of the bridge's table. */
#ifndef MCLAG_MAC_CHAIN_H
#define MCLAG_MAC_CHAIN_H

#include <setjmp.h>
#include <event2/buffer.h>

#include "mac/macs.h"

#include <cmocka.h>

constexpr int PES = 3;
constexpr int ADDRESSES = 1000;
constexpr int GROUP = 7;
#define KEY(n)		MAC_KEY(10, 0x020000000000ULL + (n))

/* ICL 0 leads to the PE before, and ICL 1 to the one after. */
enum port { HOST = 1, BRIDGE, BOND, LEFT, RIGHT };

static struct pe {
	struct macs *macs;
	struct fdb_entry fdb[ADDRESSES];
	u64 heard[ADDRESSES];	/* on true_time */
	struct evbuffer *inbox[2];
	struct evbuffer *events;
	bool deaf;		/* it reads no messages */
	bool full;		/* its sessions have no room */
	int synced;
	int writes;
	int deletions;
	int dumps_asked;
	u64 clock_error;
} pes[PES];

static u64 true_time;
static bool group_is_dead;

static void set_entry(struct pe *pe, u64 key, int port, enum fdb_kind kind)
{
	struct fdb_entry *entry = &pe->fdb[key - KEY(0)];

	if (entry->kind == FDB_ABSENT)
		pe->heard[key - KEY(0)] = true_time;
	pe->deletions += kind == FDB_ABSENT;
	port = kind == FDB_ABSENT ? 0 : port;
	*entry = (struct fdb_entry){
		key, kind, port, port == BOND ? GROUP : 0, port >= LEFT ? port - LEFT : MAC_LOCAL
	};
	evbuffer_add(pe->events, entry, sizeof(*entry));
}

static u64 op_now(void *pe)
{
	return true_time + ((struct pe *)pe)->clock_error;
}

static u64 op_age(void *ctx, u64 key)
{
	const struct pe *pe = ctx;

	return pe->fdb[key - KEY(0)].kind ? true_time - pe->heard[key - KEY(0)] : NEVER;
}

static bool op_is_dead(void *pe, u16 group)
{
	return group_is_dead;
}

static void op_write(void *pe, u64 key, int port, enum fdb_kind kind)
{
	((struct pe *)pe)->writes++;
	set_entry(pe, key, port ?: BRIDGE, kind);
}

static void op_send(void *ctx, int icl, const void *msg, size_t len)
{
	struct evbuffer *inbox = ((struct pe *)ctx)[icl ? 1 : -1].inbox[!icl];

	evbuffer_add(inbox, &len, sizeof(len));
	evbuffer_add(inbox, msg, len);
}

static bool op_has_room(void *pe, int icl)
{
	return !((struct pe *)pe)->full;
}

static void op_synced(void *pe, int icl)
{
	((struct pe *)pe)->synced++;
}

static void op_dump(void *pe)
{
	((struct pe *)pe)->dumps_asked++;
}

static bool has_icl(const struct pe *pe, int icl)
{
	return icl == 0 ? pe > pes : icl == 1 && pe < pes + PES - 1;
}

static int op_port(void *pe, u16 group, int icl)
{
	return group ? BOND : has_icl(pe, icl) ? LEFT + icl : 0;
}

static bool step(struct pe *pe)
{
	struct fdb_entry entry;
	bool busy = false;
	u8 msg[MSG_MAX];
	size_t len;

	for (; evbuffer_remove(pe->events, &entry, sizeof(entry)) > 0; busy = true)
		macs_fdb(pe->macs, &entry);
	for (int icl = 0; icl < 2 && !pe->deaf; icl++) {
		for (; evbuffer_remove(pe->inbox[icl], &len, sizeof(len)) > 0; busy = true) {
			evbuffer_remove(pe->inbox[icl], msg, len);
			assert_true(macs_receive(pe->macs, icl, READER(msg, len)));
		}
	}
	return macs_run(pe->macs) || busy || evbuffer_get_length(pe->events);
}

static void settle(void)
{
	for (int quiet = 0, rounds = 0; quiet < 2 * PES; rounds++) {
		assert_in_range(rounds, 0, 10000);
		quiet = step(&pes[rounds % PES]) ? 0 : quiet + 1;
	}
}

/* The ICL after PE @left. What is cut lingers for a second. */
static void set_link(int left, enum mac_link state)
{
	macs_link(pes[left].macs, 1, state, op_now(&pes[left]) + 1000);
	macs_link(pes[left + 1].macs, 0, state, op_now(&pes[left + 1]) + 1000);
}

static void start(struct pe *pe)
{
	static const struct mac_ops ops = {
		op_now, op_send, op_has_room, op_synced, op_port, op_is_dead, op_age, op_write,
		op_dump
	};

	pe->macs = macs_new(&ops, pe, pe - pes + 1);
	macs_dump_begin(pe->macs);
	for (int n = 0; n < ADDRESSES; n++) {
		struct fdb_entry entry = pe->fdb[n];

		entry.late = true;
		entry.age = op_age(pe, KEY(n));
		if (entry.kind != FDB_ABSENT)
			macs_fdb(pe->macs, &entry);
	}
	macs_dump_end(pe->macs, true);
}

/* A frame arrives. The bridge reports only what that changes. */
static void hear(int index, int n, int port)
{
	const struct fdb_entry *entry = &pes[index].fdb[n];
	enum fdb_kind kind = entry->kind == FDB_IDLE ? FDB_HEARD : entry->kind ?: FDB_LEARNED;

	pes[index].heard[n] = true_time;
	if (kind != FDB_LEARNED && kind != FDB_HEARD && kind != FDB_STATIC)
		return;
	if (kind != entry->kind || port != entry->port)
		set_entry(&pes[index], KEY(n), port, kind);
}

/* As "bridge fdb replace". */
static void operator_sets(int index, int n, int port, enum fdb_kind kind)
{
	pes[index].heard[n] = true_time;
	set_entry(&pes[index], KEY(n), port, kind);
}

static void age(int index, int n)
{
	const struct fdb_entry *entry = &pes[index].fdb[n];

	set_entry(&pes[index], KEY(n), entry->port,
		  entry->kind == FDB_HEARD ? FDB_IDLE : FDB_ABSENT);
}

#define assert_ports(n, a, b, c) \
	assert_int_equal(pes[0].fdb[n].port << 8 | pes[1].fdb[n].port << 4 | pes[2].fdb[n].port, \
			 (a) << 8 | (b) << 4 | (c))

/* Its mclagd, that is. Its links are left quiet. */
static void restart(int index)
{
	struct pe *pe = &pes[index];

	for (int left = MAX(index - 1, 0); left <= MIN(index, PES - 2); left++)
		set_link(left, MAC_LINK_QUIET);
	macs_free(pe->macs);
	evbuffer_drain(pe->events, evbuffer_get_length(pe->events));
	start(pe);
}

static int set_up(void **state)
{
	memset(pes, 0, sizeof(pes));
	group_is_dead = false;
	for (struct pe *pe = pes; pe < pes + PES; pe++) {
		pe->inbox[0] = evbuffer_new();
		pe->inbox[1] = evbuffer_new();
		pe->events = evbuffer_new();

		/* The clocks are far apart. */
		pe->clock_error = 1000000 * (PES - (pe - pes));
		start(pe);
	}
	set_link(0, MAC_LINK_OPEN);
	set_link(1, MAC_LINK_OPEN);
	settle();
	return 0;
}

static int tear_down(void **state)
{
	for (struct pe *pe = pes; pe < pes + PES; pe++) {
		macs_free(pe->macs);
		evbuffer_free(pe->inbox[0]);
		evbuffer_free(pe->inbox[1]);
		evbuffer_free(pe->events);
	}
	return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#endif
