// SPDX-License-Identifier: GPL-2.0
/* Runs the rules of topology.h on this PE's ICLs and groups. */
#include "group.h"
#include "node.h"

/* They last as long as the node, so that their adverts' serials go on. */
int mclag_instances_grow(struct mclag_node *node, unsigned int count)
{
	struct mclag_instance *instance;
	unsigned int i;

	for (i = 0; i < count; i++) {
		if (node->instances[i])
			continue;
		instance = kzalloc_obj(*instance);
		if (!instance)
			return -ENOMEM;
		instance->number = i;
		instance->topology.pes[MCLAG_SELF].nonce = node->nonce;
		instance->topology.heard = BIT(MCLAG_SELF);
		node->instances[i] = instance;
	}
	return 0;
}

/* An ICL that a reload has replaced stays for a moment. Its successor comes later in
 * the list and is blocked, so that is the one to leave out.
 */
static bool is_second_to_its_peer(const struct mclag_pe_link *links, unsigned int count)
{
	unsigned int i;

	for (i = 0; i < count; i++)
		if (links[count].nonce && links[i].nonce == links[count].nonce)
			return true;
	return false;
}

static void update_links(struct mclag_net *mn, struct mclag_instance *instance)
{
	struct mclag_pe_link links[MCLAG_MAX_PATHS] = {};
	struct mclag_topology *t = &instance->topology;
	struct mclag_icl *icls[MCLAG_MAX_PATHS], *icl;
	unsigned int count = 0, i;
	u32 turns = t->tree_turns;

	t->older_peer = false;
	mclag_for_each_icl(icl, mn) {
		if (READ_ONCE(icl->instance) != instance->number || count == MCLAG_MAX_PATHS ||
		    !mclag_icl_describe(icl, &links[count]))
			continue;
		if (is_second_to_its_peer(links, count)) {
			links[count] = (struct mclag_pe_link){};
			continue;
		}
		t->older_peer |= !links[count].alive && mclag_peer_is_older(&icl->heartbeat);
		icls[count++] = icl;
	}
	mclag_topology_update(t, links);
	mclag_tree_update(t);

	for (i = 0; i < count; i++)
		if (t->pes[MCLAG_SELF].links[i].blocked != links[i].blocked)
			mclag_icl_set_blocked(icls[i], !links[i].blocked);
	instance->turned = count > 1 && t->tree_turns != turns;
}

static bool has_uplink(const struct mclag_node *node)
{
	unsigned int i;

	for (i = 0; node->uplinks.names[i][0]; i++) {
		struct net_device *dev = dev_get_by_name_rcu(node->mn->net, node->uplinks.names[i]);

		if (dev && mclag_link_is_up(dev))
			return true;
	}
	return !i;
}

/* What was said of it in another instance means nothing in this one. */
static struct mclag_instance *place(struct mclag_node *node, struct mclag_group *group)
{
	const struct mclag_icl *icl = mclag_path_icl(&group->paths[0]);

	if (icl && READ_ONCE(icl->instance) != group->instance) {
		group->instance = READ_ONCE(icl->instance);
		memset(group->legs, 0, sizeof(group->legs));
	}
	return mclag_instance_of(node, group->instance);
}

static void tally(struct mclag_instance *instance, struct mclag_group *group)
{
	u8 said = group->legs[MCLAG_SELF];

	mclag_tally(&instance->topology, group->legs, mclag_group_leg(group),
		    READ_ONCE(group->config.hold_firm));
	instance->changed |= said != group->legs[MCLAG_SELF];
}

static void rule(struct mclag_instance *instance, struct mclag_group *group)
{
	mclag_group_set_ruling(group, mclag_rule(&instance->topology, group->legs,
						 mclag_group_leg(group), group->ruling));
}

static void note_hold(struct mclag_instance *instance, struct mclag_group *group)
{
	instance->holds |= BIT(READ_ONCE(group->config.hold));
}

static void visit_groups(struct mclag_node *node,
			 void (*visit)(struct mclag_instance *instance, struct mclag_group *group))
{
	struct mclag_instance *instance;
	struct mclag_group *group;
	unsigned long id;

	xa_for_each(&node->mn->groups, id, group) {
		instance = place(node, group);
		if (instance)
			visit(instance, group);
	}
}

void mclag_instances_run(struct mclag_node *node)
{
	u16 flags = mclag_daemon_is_up(node->mn) ? MCLAG_PE_DAEMON_UP : 0;
	struct mclag_instance *instance;

	rcu_read_lock();
	flags |= has_uplink(node) ? 0 : MCLAG_PE_NO_UPLINK;
	mclag_for_each_instance(instance, node) {
		instance->before = instance->topology.pes[MCLAG_SELF];
		instance->changed = false;
		instance->holds = 0;
		update_links(node->mn, instance);
	}
	visit_groups(node, note_hold);
	mclag_for_each_instance(instance, node)
		instance->topology.pes[MCLAG_SELF].flags =
			flags | mclag_pe_flags_of(instance->holds);
	visit_groups(node, tally);
	mclag_for_each_instance(instance, node) {
		mclag_rank_partitions(&instance->topology);
		instance->changed |= memcmp(&instance->before, &instance->topology.pes[MCLAG_SELF],
					    sizeof(instance->before)) != 0;
	}
	visit_groups(node, rule);
	rcu_read_unlock();
}

/* For listeners, since the last call. */
bool mclag_instance_has_news(const struct mclag_node *node, struct mclag_instance *instance)
{
	const struct mclag_topology *t = &instance->topology;
	u32 digest = mclag_mix(mclag_mix(t->partition, t->unsure), t->tree_turns);
	unsigned int slot;

	digest = mclag_mix(mclag_mix(digest, t->by_backup), t->ranking[0]);
	digest = mclag_mix(mclag_mix(digest, t->decided), node->backup.ignored);
	mclag_for_each_slot(slot, t->heard)
		digest = mclag_mix(digest, t->pes[slot].nonce + t->pes[slot].flags);
	swap(digest, instance->reported);
	return digest != instance->reported;
}
