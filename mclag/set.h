/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_SET_H
#define MCLAG_SET_H

#include "group.h"

int mclag_sets_init(void);
void mclag_sets_exit(void);

/* These need bottom halves off. */
bool mclag_set_take(struct mclag_icl *icl, struct sk_buff *skb, const struct mclag_mark *mark);
void mclag_set_flush(void);

#endif
