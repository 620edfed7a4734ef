/* SPDX-License-Identifier: GPL-2.0 */
/* See bitops.h. */
#include <sys/param.h>

#define min(a, b)		MIN(a, b)
#define max(a, b)		MAX(a, b)
#define min_t(type, a, b)	MIN((type)(a), (type)(b))
