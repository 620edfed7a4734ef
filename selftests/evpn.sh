#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The pair of Documentation/vxlan.rst, built by that page's commands, and a far VTEP with
# one host. All three run FRR.
source "$(dirname "$0")/lib/fabric.sh"

# What BGP may take, in an emulated guest.
CONVERGENCE_MS=3000

# far_stream NAME DST "TAP..."
far_stream()
{
	probe stream "$1" "${NS}far" eth0 $FAR_MAC "$2"
	WANT[$1]=" $3 " WANT_VID[$1]=10
}

# fabric per_vni|single
fabric()
{
	local -A NODE_LINES=([all]="restore-delay = 6s")

	needs vtysh /usr/lib/frr/bgpd || return
	if [[ $BUILT != "fabric $1" ]]; then
		domain ipv6=1 || return
		build_far
		join_fabric "$1" || return
		BUILT="fabric $1"
	fi
	probe clear
	PATIENCE=$((2 * PATIENCE)) await converged || return
	stream known ce $FAR_MAC far vid 10
	stream flood ce $BROADCAST "h1 h2 far" vid 10
	stream host-flood h1 $BROADCAST "h2 ce legs far" vid 10
	far_stream far-known "$(ce_mac)" "ce legs"
	far_stream far-flood $BROADCAST "h1 h2 ce legs"
	verify healthy
}

# unwritten LOG PATTERN: since the monitor showed that it listens
unwritten()
{
	OUT=$(grep -E "$2" "$WORK/$1.log")
	[[ -z $OUT ]]
}

addresses()
{
	local i

	fabric "$1" || return
	for i in 1 2; do
		monitor_fdb idle$i $i
	done
	flow $((3 * RATE))
	verify "while no host moves"
	for i in 1 2; do
		reap idle$i
		holds unwritten idle$i "$(ce_mac)|$FAR_MAC"
	done

	for _ in 1 2; do
		speaks ce $ROAMER
		await knows 1 $ROAMER g1 10 && await knows 2 $ROAMER g1 10 && await advertised $ROAMER 2 &&
			await says 'dev vxlan' bridgen far fdb get $ROAMER br br0 || return
		speaks far $ROAMER
		await knows 1 $ROAMER vxlan 10 && await knows 2 $ROAMER vxlan 10 &&
			await advertised $ROAMER 0 || return
	done
	for i in pe1 pe2 far; do
		holds says '"isDuplicate": *false' frr $i "show evpn mac vni 10 mac $ROAMER json"
	done
}

leg_and_drain()
{
	fabric "$1" || return
	spawn far-fdb bridge -n "${NS}far" monitor fdb
	await shows_a_deletion far-fdb far
	pull_and_drain advertised "$(ce_mac)" 2
	flow
	reap pe1 KILL
	start_daemon 1
	await healthy
	verify "mclagd restarts"
	reap far-fdb
	holds unwritten far-fdb "$(ce_mac)"
}

bond_helper_and_freeze()
{
	fabric "$1" || return
	flow
	ipn pe1 link set g1 down
	await not ce_distributes_on pe1g1m1
	measured "VXLAN, a bond is set down" 1000
	verify "with the bond down"
	ipn pe1 link set g1 up
	await converged

	reap pe1 KILL
	pull 1
	await not ce_distributes_on pe1g1m1
	verify "with a leg pulled, and its helper dead"
	plug 1
	start_daemon 1
	PATIENCE=$((2 * PATIENCE)) await converged

	UNJUDGED=h2
	flow
	drop_at pe2 to1 ingress
	await is 2 hold split
	await paths 1
	measured "VXLAN, the ICL freezes" $CONVERGENCE_MS
	verify "with the ICL frozen"
	flow
	undrop pe2
	PATIENCE=$((2 * PATIENCE)) await converged
	measured "VXLAN, the ICL thaws" $CONVERGENCE_MS
}

uplink_icl_and_power()
{
	fabric "$1" || return
	flow
	ipn far link set pe1 down
	await is 1 hold uplinks
	await paths 1
	measured "VXLAN, a PE loses its uplink" $CONVERGENCE_MS
	verify "without pe1's uplink"
	ipn far link set pe1 up
	PATIENCE=$((2 * PATIENCE)) await converged

	UNJUDGED=h2
	flow
	ipn pe2 link set to1 down
	await is 2 hold split
	await paths 1
	measured "VXLAN, the ICL is cut" $CONVERGENCE_MS
	verify "in a split"
	icls_up 2
	PATIENCE=$((2 * PATIENCE)) await converged

	flow
	ipn pe2 link set group default down
	shut_down 2 KILL
	await paths 1
	measured "VXLAN, a PE loses power" $CONVERGENCE_MS
	verify "without pe2"
	cleanup
}

for test in addresses leg_and_drain bond_helper_and_freeze uplink_icl_and_power; do
	eval "test_${test}_per_vni() { $test per_vni; }; test_${test}_single() { $test single; }"
	NAMES+=("$test")
done

tests_run "${NAMES[@]/%/_per_vni}" "${NAMES[@]/%/_single}"
