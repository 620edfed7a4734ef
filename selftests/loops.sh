#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Cables that close a loop through the domain. Each delays its frames, which bounds the storm.
source "$(dirname "$0")/lib/domain.sh"

# stray NS DEV NS DEV: between the bridges br0 of the two, and not yet plugged in
stray()
{
	ipn "$1" link add "$2" type veth peer name "$4" netns "$NS$3"
	tc -n "$NS$1" qdisc add dev "$2" root netem delay 30ms limit 200
	tc -n "$NS$3" qdisc add dev "$4" root netem delay 30ms limit 200
	ipn "$1" link set "$2" master br0
	ipn "$3" link set "$4" master br0 up
}

port_is()
{
	says "state $3" bridgen "pe$1" link show dev "$2"
}

# closes_a_loop MESSAGE COMMAND...: it lasts under a second, and both PEs name it
closes_a_loop()
{
	local looped

	stream flood h1 $BROADCAST "$(everyone_but h1)"
	flow
	check "${@:2}"
	await status_says 1 "a loop: $1, and is blocked" && await status_says 2 "a loop: $1" || return
	probe pause
	probe timeline flood h2
	looped=${ANSWER[0]//[01]/}
	echo "# the loop lasted $((${#looped} * 1000 / RATE)) ms"
	check_that "frames that looped" ${#looped} -gt 0
	check_that "frames that looped" ${#looped} -lt "$RATE"
	probe clear
}

# The loop may have taught the bridges any address in a wrong place.
each_frame_once()
{
	introduce
	streams_everywhere
	verify "$1"
	probe clear
}

test_between_pes()
{
	domain || return
	stray pe1 near pe2 far
	closes_a_loop "pe2's far leads to pe1's near" ipn pe1 link set near up || return
	holds logged pe2 "a loop: pe2's far leads to pe1's near"
	each_frame_once "with the loop blocked"

	streams_everywhere
	flow
	reap pe2
	start_daemon 2
	await status_says 2 "a loop: pe2's far"
	verify "as mclagd restarts"

	ipn pe1 link set near nomaster
	await port_is 2 far forwarding
	await healthy
	ipn pe1 link del near
}

test_on_one_pe()
{
	domain || return
	stray pe1 one pe1 two
	closes_a_loop "pe1's two leads to pe1's one" ipn pe1 link set one up || return
	each_frame_once "with the loop blocked"
	ipn pe1 link set one down
	await healthy
	ipn pe1 link del one
}

test_group_is_spared()
{
	domain || return
	ipn ce -batch - <<< $'link add br0 up type bridge\nlink set g1 master br0'
	stray ce near pe1 far
	closes_a_loop "pe1's far leads to pe[12]'s g1" ipn ce link set near up || return
	holds port_is 1 g1 forwarding
	holds port_is 2 g1 forwarding
	cleanup
}

test_between_groups()
{
	local g

	domain groups=2 || return
	ipn ce link add br0 up type bridge
	for g in g1 g2; do
		tc -n "${NS}ce" qdisc add dev $g root netem delay 30ms limit 200
	done
	ipn ce link set g1 master br0
	closes_a_loop "pe[12]'s g2 leads to pe[12]'s g1" ipn ce link set g2 master br0 || return
	await port_is 1 g2 disabled && await port_is 2 g2 disabled
	stream flood h1 $BROADCAST "h2 ce legs"
	verify "with the loop blocked"
	ipn ce link set g2 nomaster
	await healthy
	holds port_is 1 g2 forwarding
	holds port_is 2 g2 forwarding
	cleanup
}

# An address that moves to each of the switch's links sets off probes there.
test_switch_with_stp()
{
	local i

	domain || return
	add_namespaces switch
	ipn switch link add br0 up type bridge stp_state 1 forward_delay 200 hello_time 100
	for i in 1 2; do
		stray switch pe$i pe$i switch
		ipn switch link set pe$i up
	done
	await says 'forwarding.*blocking|blocking.*forwarding' bridgen switch link show || return
	capture probes switch any ether proto 0x9000
	for i in 1 2; do
		hello h$i eth0 "$(host_mac 9)"
		await knows $i "$(host_mac 9)" host
		hello switch pe$i "$(host_mac 9)"
		await knows $i "$(host_mac 9)" switch
	done
	streams_everywhere
	flow "$RATE"
	verify "beside a switch that runs STP"
	reap probes
	holds not logged probes '^0 packets captured'
	for i in 1 2; do
		holds not logged pe$i 'a loop'
		holds port_is $i switch forwarding
	done
	cleanup
}

tests_run between_pes on_one_pe group_is_spared between_groups switch_with_stp
