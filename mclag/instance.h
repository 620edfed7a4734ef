/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_INSTANCE_H
#define MCLAG_INSTANCE_H

#include "topology.h"

struct mclag_node;

/**
 * struct mclag_contact - how the PE in one slot has been heard; flood.c's
 * @serial: of its last advert, or of our own
 * @age: since then
 * @backup_age: since one came from it on the backup path
 * @deaf_for: for how long its adverts have not named us
 *
 * Times are milliseconds that only our ticks advance, so that a machine that stalls
 * does not blame the others.
 */
struct mclag_contact {
	u32 serial;
	u32 age;
	u32 backup_age;
	u32 deaf_for;
};

/**
 * struct mclag_instance - the domain as one bridge sees it; under the node's lock
 * @number: the same on every PE
 * @changed: our advert has, in the last run
 * @turned: the tree has, with more than one ICL here
 * @holds: a bit for each that is asked of its groups
 * @reported: a digest of what listeners were last told
 * @before: our advert, before the last run
 * @topology: the rules' inputs and results
 * @contacts: flood.c's
 *
 * Bridges fail apart, so each has its own adverts, tree and splits. An ICL names its
 * instance, and a group is in that of its primary ICL.
 */
struct mclag_instance {
	u8 number;
	bool changed;
	bool turned;
	u32 holds;
	u32 reported;
	struct mclag_pe before;
	struct mclag_topology topology;
	struct mclag_contact contacts[MCLAG_SLOTS];
};

/* Each needs the node's lock. */
int mclag_instances_grow(struct mclag_node *node, unsigned int count);
void mclag_instances_run(struct mclag_node *node);
bool mclag_instance_has_news(const struct mclag_node *node, struct mclag_instance *instance);

#endif
