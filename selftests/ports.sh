#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What is set on a bridge port, or plugged into one, acts as it would on one bridge.
source "$(dirname "$0")/lib/domain.sh"

FAR_MAC=02:00:00:00:fa:01

# set_ports "FLAG VALUE" PE:DEV...
set_ports()
{
	local port

	for port in "${@:2}"; do
		# shellcheck disable=SC2086
		check bridgen "pe${port%:*}" link set dev "${port#*:}" $1
	done
}

# Both CEs and h1 are isolated, and h2 is not.
isolated_streams()
{
	probe clear
	stream flood ce $BROADCAST h2
	stream unknown ce $NOBODY h2
	stream to-host ce "$(host_mac 1)" ""
	stream to-ce ce "$(ce_mac 2)" ""
	stream allowed ce "$(host_mac 2)" h2
	stream from-host h1 $BROADCAST h2
	stream from-host-known h1 "$(ce_mac)" ""
	stream open h2 $BROADCAST "h1 ce legs other"
}

test_isolated()
{
	domain groups=2 || return
	probe raw "${NS}ce" g2 "ffffffffffff$(ce_mac 2 | tr -d :)88b5$(printf %092d 0)"
	await knows 1 "$(ce_mac 2)" g2 && await knows 2 "$(ce_mac 2)" g2 || return
	set_ports "isolated on" 1:g1 1:g2 1:host
	await status_says 2 'group 1: isolated mismatch: off here, on on pe1'
	set_ports "isolated on" 2:g1 2:g2
	await healthy
	isolated_streams
	verify healthy
	ipn pe1 link set g2 down
	await not ce_distributes_on pe1g2m1
	verify "with pe1's g2 down"
	pull 1
	await not ce_distributes_on pe1g1m1
	verify "and its leg of g1 pulled"
	cleanup
}

# While a bond is down, the module makes its floods in the bridge's place.
test_flood_flags()
{
	local state

	domain || return
	set_ports "flood off bcast_flood off" 1:g1 2:g1
	stream unknown h1 $NOBODY h2
	stream broadcast h1 $BROADCAST h2
	stream multicast h1 $MULTICAST "h2 ce legs"
	stream known h1 "$(ce_mac)" "ce legs"
	for state in up down; do
		ipn pe1 link set g1 $state
		verify "with the bond $state"
	done
	cleanup
}

test_differences_are_named()
{
	local flag option

	domain || return
	for flag in "hairpin on" "guard on" "learning off" "mcast_flood off" "neigh_suppress on" \
		"locked on"; do
		set_ports "$flag" 2:g1
		await says " ${flag% *} +pe2 +o[nf]+ +${flag#* } +differs" ctl pe1 check
	done
	for option in "vlan_protocol 802.1ad" "ageing_time 1000" "group_fwd_mask 8" "mcast_snooping 1"; do
		# shellcheck disable=SC2086
		check ipn pe2 link set br0 type bridge $option
		await says " ${option% *} +pe2 +[0-9.Q]+ +${option#* } +differs" ctl pe1 check
	done
	cleanup
}

# add_vxlan PE [SOURCE]
add_vxlan()
{
	ipn "pe$1" link add vx master br0 up type vxlan id 1 local "${2:-10.8.0.1}" remote 10.8.0.9 \
		dstport 4789
}

# Both PEs are the VTEP 10.8.0.1. The far one has a link to each, and shares its flows.
fabric()
{
	local -A NODE_LINES=([all]="uplinks = fabric")
	local i

	domain_wires
	add_namespaces far
	for i in 1 2; do
		ipn pe$i -batch - <<-END
			link add fabric mtu 9000 up type veth peer name pe$i mtu 9000 netns ${NS}far
			address add 10.8.$i.1/24 dev fabric
			link add vtep up type dummy
			address add 10.8.0.1/32 dev vtep
			route add 10.8.0.9 via 10.8.$i.9
		END
		ipn far -batch - <<< "link set pe$i up"$'\n'"address add 10.8.$i.9/24 dev pe$i"
		add_vxlan $i
	done
	inside far sysctl -qw net.ipv4.fib_multipath_hash_policy=1
	ipn far -batch - <<-END
		link set lo up
		address add 10.8.0.9/32 dev lo
		route add 10.8.0.1 nexthop via 10.8.1.1 nexthop via 10.8.2.1
		link add vx address $FAR_MAC up type vxlan id 1 local 10.8.0.9 remote 10.8.0.1 dstport 4789
	END
	probe tap far "${NS}far" vx
	start_domain && await healthy && introduce
}

fabric_streams()
{
	probe clear
	stream ce-flood ce $BROADCAST "h1 h2 far"
	stream ce-unknown ce $NOBODY "h1 h2 far"
	stream h1-flood h1 $BROADCAST "h2 ce legs far"
	stream h2-flood h2 $BROADCAST "h1 ce legs far"
	probe stream far-flood "${NS}far" vx $FAR_MAC $BROADCAST
	probe stream far-known "${NS}far" vx $FAR_MAC "$(ce_mac)"
	WANT[far-flood]=" h1 h2 ce legs " WANT[far-known]=" ce legs "
	WANT_VID[far-flood]=0 WANT_VID[far-known]=0
}

test_one_vtep()
{
	fabric || return
	fabric_streams
	verify healthy
	flow
	pull 1
	await not ce_distributes_on pe1g1m1
	verify_lossy "as a leg is pulled"
	verify "with a leg down"
	plug 1
	await healthy

	ipn far link set pe1 down
	await says NO-CARRIER ipn pe1 link show vx
	await not ce_distributes_on pe1g1m1
	verify "with pe1's uplink down"
	ipn pe1 link del vx
	verify "with pe1's VXLAN device missing"

	add_vxlan 1 10.8.1.1
	await status_says 2 'critical: vtep mismatch: 10.8.0.1 here, 10.8.1.1 on pe1'
	cleanup
}

test_split_withdraws_the_vtep()
{
	local device

	fabric || return
	ipn pe2 link set to1 down
	for device in vx vtep; do
		await says NO-CARRIER ipn pe2 link show $device
		holds not says NO-CARRIER ipn pe1 link show $device
	done
	icls_up 2
	await healthy
	await not says NO-CARRIER ipn pe2 link show vtep
	fabric_streams
	verify healed
	cleanup
}

tests_run isolated flood_flags differences_are_named one_vtep split_withdraws_the_vtep
