/* SPDX-License-Identifier: GPL-2.0 */
/* What the module's pure files need of the kernel, so that the simulation can run them. */
#ifndef MCLAG_SIM_BITOPS_H
#define MCLAG_SIM_BITOPS_H

#include "common/bits.h"

#define U8_MAX			UINT8_MAX
#define U16_MAX			UINT16_MAX
#define __ffs(word)		__builtin_ctzl(word)
#define READ_ONCE(x)		(x)
#define WRITE_ONCE(x, value)	((x) = (value))

#define for_each_set_bit(bit, set, size) \
	for ((bit) = next_bit(*(set), 0); (bit) < (size); (bit) = next_bit(*(set), (int)(bit) + 1))

static inline unsigned int hweight_long(unsigned long word)
{
	return __builtin_popcountl(word);
}

static inline int fns(unsigned long word, unsigned int n)
{
	while (n--)
		word &= word - 1;
	return __builtin_ctzl(word);
}

#endif
