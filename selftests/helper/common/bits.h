/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of small numbers, as bit masks. */
#ifndef MCLAG_BITS_H
#define MCLAG_BITS_H

#include "common/util.h"

#define BIT(n)	(1U << (n))

/* The lowest number in @set that is at least @from, or -1. */
static inline int next_bit(u32 set, int from)
{
	u64 rest = (u64)set >> from;

	return rest ? from + __builtin_ctzll(rest) : -1;
}

/* Takes the lowest number out of a set that is not empty. */
static inline int set_pop(u32 *set)
{
	int n = __builtin_ctz(*set);

	*set &= *set - 1;
	return n;
}

#define for_each_bit(n, set) \
	for (int (n) = next_bit(set, 0); (n) >= 0; (n) = next_bit(set, (n) + 1))

#endif
