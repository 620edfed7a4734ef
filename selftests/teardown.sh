#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Takes a PE apart under traffic, in many orders. The verdict is mostly the
# kernel's: the VM runner fails on any warning or leak.
source "$(dirname "$0")/lib/topo.sh"

PARTS=(g1 g1m1 g1m2 g1-icl to2 br0)

users()
{
	cat /sys/module/mclag/refcnt
}

has_users()
{
	(($(users) == $1))
}

# Rebuilds pe1 alone, so that an order costs little.
rebuild()
{
	ip netns del "${NS}away"
	add_namespaces away
	rebuild_pe 1
	await has_users $((BASE + 1))
	add_groups 1
	check ctl pe2 group set 1 icl to1
	check ctl pe1 icl set to2 heartbeat 10

	probe_stop
	probe_start
	streams_everywhere
	flow 5
}

# dismantle MODE ORDERS: each part is deleted, renamed, released or moved.
dismantle()
{
	local order part parts verbs

	cleanup
	await has_users "${BASE:=$(users)}"
	topo members=2 vlans=0 "mode=$1" || return
	add_namespaces away
	RANDOM=${SEED:-1}
	for ((order = 0; order < $2; order++)); do
		rebuild
		((order % 2)) || ipn ce link set group 1 down
		parts=("${PARTS[@]}")
		while ((${#parts[@]} > order % 3)); do
			part=$((${#parts[@]} == ${#PARTS[@]} ? order % ${#parts[@]} : RANDOM % ${#parts[@]}))
			verbs=("link del @" "link set @ netns ${NS}away" "link set @ nomaster"
			       $'link set @ down\nlink set @ name @x\nlink set @x up\nlink del @x')
			echo "${verbs[RANDOM % 4]//@/${parts[part]}}"
			parts=("${parts[@]:0:part}" "${parts[@]:part+1}")
		done > "$WORK/order.log"
		ipn pe1 -force -batch "$WORK/order.log" 2> /dev/null
		check ctl pe1 group show
	done
	cleanup
	await has_users "$BASE"
}

test_any_order_lacp()
{
	dismantle 802.3ad 6
}

test_any_order_xor()
{
	SEED=2 dismantle balance-xor 6
}

test_rename_keeps_working()
{
	local part

	topo mode=balance-xor || return
	for part in g1 g1m1 g1-icl to2 br0; do
		printf 'link set %s\n' "$part down" "$part name new-$part" "new-$part up"
	done | ipn pe1 -batch -
	await settled
	holds is 1 bond new-g1
	fdb_commands 1 | sed 's/dev /&new-/' | bridgen pe1 -batch -
	streams_down 1
	flow
	between_frames unplug ce pe1g1m1
	verify renamed
	cleanup
}

test_no_unload_under_a_group()
{
	topo mode=balance-xor || return
	check_refused "in use" rmmod mclag
	holds is 1 icl_state standby
}

tests_run any_order_lacp any_order_xor rename_keeps_working no_unload_under_a_group
