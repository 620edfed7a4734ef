/* SPDX-License-Identifier: GPL-2.0 */
/* Authenticated, replay-proof UDP datagrams to each peer's backup address. */
#ifndef MCLAG_BACKUP_H
#define MCLAG_BACKUP_H

#include <event2/event.h>

#include "common/config.h"
#include "common/wire.h"

#define BACKUP_MAX	9000	/* octets in one, before authentication */

/* @ifindex is the device that @msg arrived on. */
typedef void backup_receive_fn(void *ctx, u32 peer, int ifindex, struct reader msg);

struct backup;

struct backup *backup_new(struct event_base *base, backup_receive_fn *receive, void *ctx);
void backup_free(struct backup *backup);

/* Returns 0, or -errno with nothing changed. */
int backup_configure(struct backup *backup, const struct config *config);

/* To every peer that has a backup address. */
void backup_send(struct backup *backup, const void *msg, size_t len);

/* Datagrams that were forged, replayed or malformed. */
u64 backup_refused(const struct backup *backup);

#endif
