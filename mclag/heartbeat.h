/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_HEARTBEAT_H
#define MCLAG_HEARTBEAT_H

#include <linux/timer.h>

#include "main.h"
#include "mark.h"

struct mclag_icl;

/**
 * struct mclag_heartbeat - what one end of an ICL knows of the other
 * @interval: as configured, or 0 to send none
 * @flags: what we say of this ICL; enum mclag_beat
 * @traffic: a frame has come since the last tick; written without the lock
 * @other_version: a beacon that is not in our format has come lately; likewise
 * @older: it had no mark, so its sender knows nothing of adverts; likewise
 * @other_version_age: ticks since; likewise
 * @miswired: the last heartbeat was for another instance; likewise
 * @unheard: none has come since the ICL was new, or last lost carrier
 * @missed: ticks since a heartbeat came
 * @silent: ticks since any frame came
 * @marked_for: ticks for which the peer has said that it marks its floods
 * @link_missed: as @missed, for each of the peer's links
 * @serial: of the last one sent
 * @peer: from the last one received
 * @peer.flags: enum mclag_beat
 * @peer.serial: its number
 * @peer.interval: the peer's own setting
 * @peer.heard: a bit for each of our links that it hears
 * @peer.nonce: see struct mclag_pe
 * @timer: ticks, and sends one each time
 *
 * The ICL's lock guards writes. Time is counted in ticks, so that a machine that
 * stalls does not blame its ICL.
 */
struct mclag_heartbeat {
	u32 interval;
	u8 flags;
	bool traffic;
	bool other_version;
	bool older;
	u8 other_version_age;
	bool miswired;
	bool unheard;
	u8 missed;
	u8 silent;
	u8 marked_for;
	u8 link_missed[MCLAG_MAX_LINKS];
	u16 serial;
	struct {
		u8 flags;
		u16 serial;
		u32 interval;
		u32 heard;
		u32 nonce;
	} peer;
	struct timer_list timer;
};

/* Frames lost in a full queue may be heartbeats, so any frame shows life. */
static inline void mclag_heartbeat_note_traffic(struct mclag_heartbeat *heartbeat)
{
	if (!READ_ONCE(heartbeat->traffic))
		WRITE_ONCE(heartbeat->traffic, true);
}

static inline void mclag_heartbeat_note_other_version(struct mclag_heartbeat *heartbeat, bool older)
{
	WRITE_ONCE(heartbeat->other_version_age, 0);
	WRITE_ONCE(heartbeat->older, older);
	WRITE_ONCE(heartbeat->other_version, true);
}

static inline bool mclag_peer_is_older(const struct mclag_heartbeat *heartbeat)
{
	return READ_ONCE(heartbeat->other_version) && READ_ONCE(heartbeat->older);
}

void mclag_heartbeat_init(struct mclag_icl *icl);
void mclag_heartbeat_stop(struct mclag_icl *icl);
void mclag_heartbeat_set_interval(struct mclag_icl *icl, u32 interval);
bool mclag_heartbeat_update(struct mclag_icl *icl);
bool mclag_heartbeat_receive(struct mclag_icl *icl, const struct sk_buff *skb);
void mclag_beacon_send(struct mclag_icl *icl, enum mclag_kind kind, u16 group);
void mclag_beacon_send_advert(struct mclag_icl *icl, const void *advert, size_t len);

#endif
