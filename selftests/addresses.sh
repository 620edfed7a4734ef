#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A domain does with an address what one bridge does. The random tests play the
# same events to both: the stock bridge, in the namespace "one", has a port hN for
# each PE's host, and g1 for the CE. SEED replays a run, and RUNS is its length.
source "$(dirname "$0")/lib/domain.sh"

needs unshare || skip_all

PREFIX=02:f1:00:00:00
MARKER=$PREFIX:ff
SEED=${SEED:-1}

everywhere_on()
{
	local i

	for i in $(pes); do
		knows "$i" "$1" "$2" || return
	done
}

nowhere()
{
	local i

	for i in $(pes); do
		says 'not found' bridgen "pe$i" fdb get "$1" br br0 vlan 1 || return
	done
}

# Each helper's clock is days from the others', and another at each start.
start_daemon()
{
	local clock=clock$1

	[[ ! -v PIDS[$clock] ]] || reap "$clock"
	spawn "$clock" unshare --time --monotonic $((RANDOM * 100)) sleep 7200
	await says sleep cat "/proc/${PIDS[$clock]}/comm"
	spawn_in "pe$1" "pe$1" "--time=/proc/${PIDS[$clock]}/ns/time_for_children" \
		nice -n -10 mclagd -c "$WORK/pe$1.conf"
}

build_one_bridge()
{
	local port

	add_namespaces one
	{
		echo "link add br0 up type bridge vlan_filtering 1"
		for port in $(pes | sed 's/^/h/') g1; do
			echo "link add $port up master br0 type veth peer name at-$port"
			echo "link set at-$port up"
		done
	} | ipn one -batch -
	await ports_forward one $((T[pes] + 1))
}

# ports_forward NS COUNT
ports_forward()
{
	(($(bridgen "$1" link show | grep -c 'state forwarding') == $2))
}

# table NS: "ADDRESS PORT" for each of the test's addresses
table()
{
	bridgen "$1" fdb show br br0 | awk -v prefix=$PREFIX 'index($1, prefix) { print $1, $3 }' |
		sort
}

like_one_bridge()
{
	local i j rename one want

	one=$(table one)
	for i in $(pes); do
		want=$one
		for j in $(pes); do
			rename=to$((j < i ? i - 1 : i + 1))
			((j != i)) || rename=host
			want=${want//h$j/$rename}
		done
		OUT=$(table "pe$i")
		[[ $OUT == "$want" ]] || { OUT="pe$i has $OUT, but one bridge has $one"; return 1; }
	done
}

# on_all ip|bridge COMMAND: on every PE and on the one bridge
on_all()
{
	local name

	for name in $(pes | sed 's/^/pe/') one; do
		$1 -n "$NS$name" -force -batch - <<< "$2"
	done
}

# An event takes a PE, a port of the one bridge that is on that PE, and an address.
event_speak()
{
	hello one "at-$2" "$3"
	if [[ $2 == g1 ]]; then
		hello ce "pe$1g1m1" "$3"
	else
		hello "$2" eth0 "$3"
	fi
}

event_static()
{
	check bridgen one fdb replace "$3" dev "$2" master static vlan 1 "${@:4}"
	check bridgen "pe$1" fdb replace "$3" dev "${2/h?/host}" master static vlan 1 "${@:4}"
}

event_sticky()
{
	event_static "$@" sticky
}

# It is on one of these ports at most.
event_delete()
{
	on_all bridge "$(printf "fdb del $3 dev %s master vlan 1\n" host g1 h1 h2 h3)" 2> /dev/null
}

event_flush_host()
{
	check bridgen one fdb flush dev "h$1" master dynamic
	check bridgen "pe$1" fdb flush dev host master dynamic
}

event_flush_group()
{
	on_all bridge "fdb flush dev g1 master nopermanent"
}

event_age()
{
	on_all ip "link set br0 type bridge ageing_time 100"
	await not says "$MARKER" table one
	await like_one_bridge
	on_all ip "link set br0 type bridge ageing_time 30000"
}

event_host_port_dies()
{
	ipn one link set "at-h$1" down
	ipn "h$1" link set eth0 down
	await ports_forward one "${T[pes]}"
	await says 'state disabled' bridgen "pe$1" link show dev host
	ipn one link set "at-h$1" up
	ipn "h$1" link set eth0 up
	await ports_forward one $((T[pes] + 1))
	await says 'state forwarding' bridgen "pe$1" link show dev host
}

event_group_dies()
{
	local i

	ipn one link set at-g1 down
	for i in $(pes); do
		pull "$i"
	done
	await ports_forward one "${T[pes]}"
	await like_one_bridge
	ipn one link set at-g1 up
	for i in $(pes); do
		plug "$i"
	done
	await ports_forward one $((T[pes] + 1))
	await healthy
}

event_restart()
{
	reap "pe$1" KILL
	start_daemon "$1"
	ready
}

random_events()
{
	local kinds=(speak{,,,,,,,,,,,,,} static{,,} sticky{,} delete{,} flush_host flush_group age
		     host_port_dies group_dies restart)
	local events=() event n pe port

	domain "pes=$1" && build_one_bridge || return
	RANDOM=$SEED
	for ((n = 0; n < ${RUNS:-60}; n++)); do
		pe=$((1 + RANDOM % T[pes])) port=g1
		((RANDOM % 2)) || port=h$pe
		events+=("${kinds[RANDOM % ${#kinds[@]}]} $pe $port $PREFIX:0$((RANDOM % 3))")
	done
	for n in "${!events[@]}"; do
		read -ra event <<< "${events[n]}"
		echo "${events[n]}" >> "$WORK/events.log"
		"event_${event[0]}" "${event[@]:1}"

		# Once this has crossed, so has any claim that the event should not have made.
		event_speak "${event[1]}" "h${event[1]}" $MARKER
		await like_one_bridge || fail "at event $n of SEED=$SEED" || return
	done
	cleanup
}

test_random_pair()
{
	random_events 2
}

test_random_chain()
{
	SEED=$((SEED + 1)) random_events 3
}

# A silent host that is now elsewhere can be found only by flooding.
test_dead_group()
{
	local moved=$PREFIX:10 shared=$PREFIX:11 pinned=$PREFIX:12

	domain || return
	hello ce pe1g1m1 $moved
	hello ce pe1g1m1 $shared
	bridgen pe1 fdb add $pinned dev g1 master static vlan 1
	await everywhere_on $pinned g1
	hello ce pe2g1m1 $shared
	await says static bridgen pe1 fdb get $shared br br0 vlan 1

	pull 1
	await is 1 icl_state active-member
	holds everywhere_on $moved g1
	pull 2
	await nowhere $moved
	await nowhere $shared
	holds everywhere_on $pinned g1
	stream moved h1 $moved h2
	verify "with no leg"
	plug 1
	plug 2
}

# Addresses flap between h2 and the CE faster than the helpers can follow, and then stay.
# Their claims cross only if there are two CPUs.
test_flap()
{
	local burst count=200 first=$PREFIX:20

	domain || return
	for burst in 1 2 3; do
		probe stream here "${NS}h2" eth0 $first $BROADCAST macs $count vary-src
		probe stream there "${NS}ce" pe1g1m1 $first $BROADCAST macs $count vary-src
		probe run 5000
		probe rounds $((5 * count))
		probe pause
		probe clear
		probe stream stays "${NS}ce" pe1g1m1 $first $BROADCAST macs $count vary-src
		probe run 200
		await group_has $count || fail "after burst $burst" || return
		probe clear
	done
	cleanup
}

# group_has COUNT: of test_flap's addresses, on every PE
group_has()
{
	local i

	for i in $(pes); do
		OUT=$(table "pe$i" | grep -c ':[2-9a-e]. g1$')
		((OUT == $1)) || return
	done
}

# In each case the host's last frame is at h1, and it says no more.
test_moves_behind_a_helpers_back()
{
	local left=$PREFIX:40 returned=$PREFIX:41 mac stop

	domain || return
	for stop in "signal_daemon 2 STOP" "reap pe2 KILL"; do
		hello h1 eth0 $returned
		await knows 2 $returned to1
		$stop
		await status_says 1 'Session +down'
		hello h2 eth0 $left
		hello h2 eth0 $returned

		# Longer than the clocks can be apart.
		nap 1
		hello h1 eth0 $left
		hello h1 eth0 $returned
		nap 1
		if [[ -v PIDS[pe2] ]]; then signal_daemon 2 CONT; else start_daemon 2; fi
		ready
		for mac in $left $returned; do
			await knows 2 "$mac" to1
			holds knows 1 "$mac" host
		done
	done
}

# Only pe1's helper is left, so nothing tells it that h3 now lies the other way round.
test_ring_turns()
{
	local i way

	domain pes=4 ring=1 mode=balance-xor || return
	await knows 1 "$(host_mac 3)" '(to[24])' || return
	way=${BASH_REMATCH[1]#to}
	for i in 2 3 4; do
		reap "pe$i"
	done
	await status_says 1 'Session +down.*Session +down'
	holds knows 1 "$(host_mac 3)" "to$way"
	ipn "pe$way" link set to3 down
	await not knows 1 "$(host_mac 3)" "to$way"
	stream around h1 "$(host_mac 3)" h3
	UNJUDGED="h2 h4 ce legs"
	verify "the other way round"
	cleanup
}

tests_run dead_group flap moves_behind_a_helpers_back ring_turns random_pair random_chain
