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
		check ipn "pe${port%:*}" link set dev "${port#*:}" type bridge_slave $1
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
	hello ce g2 "$(ce_mac 2)"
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

# One stock bridge, with a port for each end of the domain. The far ends are in the same namespace.
build_stock()
{
	local port

	add_namespaces stock
	{
		echo "link add br0 up type bridge vlan_filtering 1 mcast_snooping 0"
		for port in ce other h1 h2; do
			echo "link add $port master br0 up type veth peer name end-$port"
			echo "link set end-$port up"
		done
	} | ipn stock -batch -
	for port in ce other h1 h2; do
		probe tap stock-$port "${NS}stock" end-$port
	done
}

# Each kind of frame from the CE and from each host, into both.
twin_streams()
{
	local -A macs=([ce]=$(ce_mac) [h1]=$(host_mac 1) [h2]=$(host_mac 2))
	local from to

	probe clear
	for from in ce h1 h2; do
		for to in $BROADCAST $MULTICAST $NOBODY "${macs[@]}"; do
			[[ $to != "${macs[$from]}" ]] || continue
			stream "$from-$to" $from "$to" ""
			probe stream "stock-$from-$to" "${NS}stock" end-$from "${macs[$from]}" "$to"
		done
	done
}

# same_as_stock WHEN: each end gets of each stream all or none, as its twin does
same_as_stock()
{
	local line name tap sent got doubled
	local -A share=()

	flow 4
	probe report
	for line in "${ANSWER[@]}"; do
		read -r name tap sent got doubled _ <<< "$line"
		share[$name at $tap]=$((got == 0 ? 0 : got == sent && !doubled ? 1 : -1))
	done
	check_that "$1: streams and taps" ${#share[@]} -gt 100
	for line in "${!share[@]}"; do
		[[ $line == @(ce|h?)-*" at "@(ce|other|h?) ]] || continue
		check_that "$1: $line" "${share[$line]}" = "${share[stock-${line/ at / at stock-}]}"
	done
}

# set_everywhere "FLAG VALUE": on group 1, and on h1's port
set_everywhere()
{
	set_ports "$1" 1:g1 2:g1 1:host
	printf "link set dev %s type bridge_slave $1\n" ce h1 | ipn stock -batch -
}

test_like_one_bridge()
{
	local state flag undo RATE=10

	domain groups=2 || return
	build_stock
	twin_streams
	flow 2
	probe report
	for state in healthy "a leg is pulled" "a bond is down"; do
		case $state in
		*pulled) pull 1 ;;
		*down) ipn pe1 link set g1 down ;;
		esac
		[[ $state == healthy ]] || await not ce_distributes_on pe1g1m1
		for flag in "isolated on" "flood off" "mcast_flood off" "bcast_flood off" "hairpin on" \
			"guard on" "learning off" "proxy_arp on" "neigh_suppress on"; do
			[[ $flag != *on ]] && undo="${flag% *} on" || undo="${flag% *} off"
			set_everywhere "$flag"
			same_as_stock "$flag, $state"
			set_everywhere "$undo"
		done
	done
	cleanup
}

# locks FLAGS: an intruder behind the group is admitted by neither PE, until one is told to
locks()
{
	local intruder=02:00:00:00:0b:ad i

	domain || return
	for i in 1 2; do
		check ipn pe$i link set br0 type bridge no_linklocal_learn 1
	done
	set_ports "$1" 1:g1 2:g1
	probe stream intruder "${NS}ce" g1 $intruder $BROADCAST
	WANT[intruder]=" " WANT_VID[intruder]=0
	stream to-ce h1 $BROADCAST "h2 ce legs"
	verify "from a host that is not authorised"
	[[ $1 != *mab* ]] || holds says locked bridgen pe1 fdb get $intruder br br0 vlan 1
	holds says "$(host_mac 1)" ctl pe1 mac
	holds not says $intruder ctl pe1 mac
	verify "and again, once its address could have been synced"

	check bridgen pe1 fdb replace $intruder dev g1 master static vlan 1
	await says $intruder ctl pe2 mac
	await says 'g1 .*static' bridgen pe2 fdb get $intruder br br0 vlan 1
	WANT[intruder]=" h1 h2 "
	verify "once one PE has authorised it"
	cleanup
}

test_locked()
{
	locks "locked on"
}

test_mab()
{
	locks "locked on mab on"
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
	for option in "vlan_protocol 802.1ad" "ageing_time 1000" "group_fwd_mask 8" "mcast_snooping 1" \
		"mcast_igmp_version 3" "no_linklocal_learn 1"; do
		# shellcheck disable=SC2086
		check ipn pe2 link set br0 type bridge $option
		await says " ${option% *} +pe2 +[0-9.Q]+ +${option#* } +differs" ctl pe1 check
	done
	check bridgen pe2 vlan set dev g1 vid 10 state blocking
	await status_says 2 'VLAN 10 of g1 has a state of its own'
	check bridgen pe2 vlan set dev g1 vid 10 state forwarding
	await not status_says 2 'a state of its own'
	cleanup
}

# add_vxlan PE [SOURCE]
add_vxlan()
{
	ipn "pe$1" link add vx master br0 up type vxlan id 1 local "${2:-10.8.0.1}" remote 10.8.0.9 \
		dstport 4789
}

# fabric [PES]: the first and the last are the VTEP 10.8.0.1. The far one has a link to each,
# and shares its flows.
fabric()
{
	local last=${1:-2} i
	local -A NODE_LINES=([1]="uplinks = fabric" [$last]="uplinks = fabric")

	domain_wires pes="$last"
	add_namespaces far
	for i in 1 "$last"; do
		ipn "pe$i" -batch - <<-END
			link add fabric mtu 9000 up type veth peer name pe$i mtu 9000 netns ${NS}far
			address add 10.8.$i.1/24 dev fabric
			link add vtep up type dummy
			address add 10.8.0.1/32 dev vtep
			route add 10.8.0.9 via 10.8.$i.9
		END
		ipn far -batch - <<< "link set pe$i up"$'\n'"address add 10.8.$i.9/24 dev pe$i"
		add_vxlan "$i"
	done
	inside far sysctl -qw net.ipv4.fib_multipath_hash_policy=1
	ipn far -batch - <<-END
		link set lo up
		address add 10.8.0.9/32 dev lo
		route add 10.8.0.1 nexthop via 10.8.1.1 nexthop via 10.8.$last.1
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

test_pe_between_two_vteps()
{
	fabric 3 || return
	stream flood h2 $BROADCAST "h1 h3 ce legs far"
	stream unknown h2 $NOBODY "h1 h3 ce legs far"
	stream end h3 $BROADCAST "h1 h2 ce legs far"
	verify "with both"
	ipn pe1 link del vx
	verify "with the last alone"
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
	ipn pe2 link set vx down
	icls_up 2
	await healthy
	ipn pe2 link set vx up
	for device in vx vtep; do
		await says LOWER_UP ipn pe2 link show $device
	done
	fabric_streams
	verify healed
	cleanup
}

# Linux 6.1 has no MAB.
[[ $(uname -r) == 6.1.* ]] || NEWER=(mab)

tests_run isolated like_one_bridge locked "${NEWER[@]}" differences_are_named one_vtep \
	pe_between_two_vteps split_withdraws_the_vtep
