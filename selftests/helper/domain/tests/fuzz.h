/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Feeds the isolated middle PE of a running chain of three. Each message in the
 * input has two octets before it: the sender and a pause, then the length.
 */
#ifndef MCLAG_DOMAIN_FUZZ_H
#define MCLAG_DOMAIN_FUZZ_H

#include "domain/tests/sim.h"

constexpr int FUZZ_MESSAGES = 16;

#include "common/tests/fuzzer.h"

static inline void ignore_mismatch(void *ctx, const struct mismatch *mismatch)
{
}

static inline void fuzz_one(enum msg_kind kind, u32 from, struct reader msg)
{
	struct domain *d = sim_pe(2)->d;
	char why[TEXT_SIZE];
	bool taken;

	helper_turn(sim_pe(2));
	taken = domain_receive(d, from, kind, msg, sim.now);
	sim_check(taken || (!d->stale && STAILQ_EMPTY(&d->dirty)), "a refused message had effect");
	helper_turn(sim_pe(2));
	sim_info(2, 1);
	domain_ready(d, why);
	mismatch_list(d, MISMATCH_ALL, ignore_mismatch, nullptr);
}

static inline int fuzz(enum msg_kind kind, struct reader input)
{
	sim_init(3, 1, 1);
	sim_cable(1, 2);
	sim_cable(2, 3);
	sim_backup_mesh();
	sim_member(2, 1, false);
	for (u32 id = 1; id <= 3; id++)
		sim_start(id);
	sim_run(1000);
	for (int i = 0; i < FUZZ_MESSAGES && input.left; i++) {
		u8 how = get_u8(&input), len = get_u8(&input);

		sim_run(how & ~1U);
		fuzz_one(kind, how & 1 ? 3 : 1, get_part(&input, MIN(len, input.left)));
	}
	sim_run(500);
	sim_end();
	return 0;
}

#endif
