#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The PEs route between the CE and h1. Whichever leg a frame takes, h1 must get it
# once, and the other hosts never.
#
#	CE, 10.0.10.101 --- VLAN 10 --- gateway, .254 | PE N, .20N --- VLAN 1 --- h1
source "$(dirname "$0")/lib/domain.sh"

needs ping || skip_all

ANYCAST=00:00:5e:00:01:01
VMAC4=00:00:5e:00:01:07
VMAC6=00:00:5e:00:02:07

# routers [KEY=VALUE]...: with no gateway yet. $VRF names a device to put them in.
routers()
{
	local -A NODE_LINES=([all]="restore-delay = 0s")
	local i

	domain_wires ipv6=1 "$@"
	start_domain && await healthy || return
	for i in $(pes); do
		bridgen "pe$i" vlan add dev br0 vid 10 self
		inside "pe$i" sysctl -qw net.ipv{4,6}.conf.all.forwarding=1 \
			net.ipv4.conf.all.arp_{ignore=1,announce=2} net.ipv6.conf.default.accept_dad=0
		ipn "pe$i" -batch - <<-END
			${VRF:+link add $VRF up type vrf table 7}
			link set br0 ${VRF:+master $VRF} up
			link add link br0 name vlan10 ${VRF:+master $VRF} up type vlan id 10
			address add 203.0.113.20$i/24 dev br0
			address add 2001:db8:113::20$i/64 dev br0 nodad
			address add 10.0.10.$i/24 dev vlan10
			address add 2001:db8:10::$i/64 dev vlan10 nodad
		END
	done
	ipn h1 -batch - <<-END
		route add default via 203.0.113.201
		route add default via 2001:db8:113::201
	END
	ipn ce -batch - <<-END
		address flush dev g1
		link add link g1 name vlan10 up type vlan id 10
		address add 10.0.10.101/24 dev vlan10
		address add 2001:db8:10::101/64 dev vlan10 nodad
		route add default via 10.0.10.254
		route add default via 2001:db8:10::fe
	END
	probe udp v4 "${NS}ce" "${NS}h1" 203.0.113.1
	probe udp v6 "${NS}ce" "${NS}h1" 2001:db8:113::1
	WANT[v4]=" h1 socket " WANT[v6]=" h1 socket "
}

# add_anycast PE
add_anycast()
{
	check ipn "pe$1" -batch - <<-END
		link add link vlan10 name gateway address $ANYCAST ${VRF:+master $VRF} up type macvlan
		address add 10.0.10.254/24 dev gateway metric 1024
		address add 2001:db8:10::fe/64 dev gateway metric 1024 nodad
	END
}

# entries MAC VLAN DEV...: where each PE has it; br0 is local, and - is nowhere
entries()
{
	local i dev devs=("${@:3}")

	for i in $(pes); do
		dev=${devs[i - 1]}
		if [[ $dev == - ]]; then
			says 'not found' bridgen "pe$i" fdb get "$1" br br0 vlan "$2"
		else
			knows "$i" "$1" "$dev" "$2"
		fi || return
	done
}

# routed_packets PE
routed_packets()
{
	inside "pe$1" cat /proc/net/snmp /proc/net/snmp6 |
		awk '/^Ip: [0-9]/ { n += $7 } /^Ip6OutForwDatagrams/ { n += $2 } END { print n }'
}

# routed_by LEG PE: what takes that leg is routed by that PE and no other
routed_by()
{
	local i address before=()

	force_leg "$1"
	for address in 203.0.113.1 2001:db8:113::1 10.0.10.254 2001:db8:10::fe; do
		await ce_pings $address
	done
	for i in $(pes); do
		before[i]=$(routed_packets "$i")
	done
	verify "by leg $1"
	for i in $(pes); do
		check_that "by leg $1, routed on pe$i" $(($(routed_packets "$i") - before[i])) \
			"$( ((i == $2)) && echo -ge || echo -eq)" $((i == $2 ? 30 : 0))
	done
	free_legs
}

# pe1 and pe2 ask from the shared addresses, and the other's leg takes the answers.
# The second answer is to a unicast probe, which is what keeps an entry in use.
neighbours_hold()
{
	local i address

	for i in 1 2; do
		force_leg $((3 - i))
		for address in 10.0.10.101 2001:db8:10::101; do
			ipn "pe$i" neighbour flush dev gateway
			inside "pe$i" ping -qc1 -W0.1 -I gateway $address > /dev/null
			await says "$(ce_mac) REACHABLE" ipn "pe$i" neighbour show $address dev gateway
			ipn "pe$i" neighbour change $address dev gateway lladdr "$(ce_mac)" nud probe
			await not says PROBE ipn "pe$i" neighbour show $address dev gateway
			holds says "$(ce_mac) REACHABLE" echo "$OUT"
		done
		free_legs
	done
}

anycast()
{
	routers || return
	add_anycast 1
	add_anycast 2
	await entries $ANYCAST 10 br0 br0
	holds entries $ANYCAST 1 - -
	routed_by 1 1
	routed_by 2 2
	neighbours_hold
}

test_anycast()
{
	anycast
}

test_anycast_in_a_vrf()
{
	VRF=red anycast
}

test_anycast_without_vlan_filtering()
{
	routers vlans=0 || return
	add_anycast 1
	await says "$ANYCAST dev to1 " bridgen pe2 fdb get $ANYCAST br br0
	routed_by 2 1
	add_anycast 2
	await says "$ANYCAST dev br0 " bridgen pe2 fdb get $ANYCAST br br0
	routed_by 2 2
}

test_addresses_come_and_go()
{
	local other=02:00:00:00:aa:01

	routers pes=3 || return
	add_anycast 3
	await entries $ANYCAST 10 to2 to3 br0
	routed_by 1 3
	add_anycast 1
	await entries $ANYCAST 10 br0 'to[13]' br0
	ipn pe3 link set gateway down
	await entries $ANYCAST 10 br0 to1 to2
	routed_by 3 1

	ipn pe1 link set gateway address $other
	await entries $other 10 br0 to1 to2
	await entries $ANYCAST 10 - - -

	# The next helper knows the entry for its own.
	reap pe1
	ipn pe1 link del gateway
	holds knows 1 $other br0 10
	start_daemon 1
	await entries $other 10 - - -

	# A device on the bridge itself is in the bridge's PVID, and a VLAN device on that in its own.
	ipn pe1 -batch - <<-END
		link add link br0 name native address $other up type macvlan
		link add link native name native.20 up type vlan id 20
	END
	await entries $other 1 br0 to1 to2
	bridgen pe1 vlan add dev br0 vid 20 self
	await entries $other 20 br0 to1 to2
	bridgen pe1 vlan add dev br0 vid 10 pvid untagged self
	await entries $other 10 br0 to1 to2
	await entries $other 1 - - -
}

# As many guides advise.
test_entries_added_by_hand()
{
	local i

	routers || return
	for i in 1 2; do
		check bridgen "pe$i" fdb add $ANYCAST dev br0 self local vlan 10

		# By the time that this has crossed, the entry would have.
		bridgen "pe$i" fdb add "02:00:00:00:aa:0$i" dev host master static vlan 10
		await knows $((3 - i)) "02:00:00:00:aa:0$i" "to$i" 10
	done
	add_anycast 1
	add_anycast 2
	routed_by 2 2

	bridgen pe2 fdb del $ANYCAST dev br0 self local vlan 10
	await entries $ANYCAST 10 br0 br0
	ipn pe2 link del gateway
	await entries $ANYCAST 10 br0 to1
	routed_by 2 1
	ipn pe1 link del gateway
	await entries $ANYCAST 10 br0 -
}

start_vrrp()
{
	spawn_vrrp "$1" vlan10 10.0.10.254/24 2001:db8:10::fe/64 use_vmac
}

# vmacs DEV DEV
vmacs()
{
	entries $VMAC4 10 "$@" && entries $VMAC6 10 "$@"
}

vrrp_pair()
{
	needs keepalived && routers || return
	start_vrrp 1
	await vmacs br0 to1
	start_vrrp 2
	await says "LOWER_UP[^>]*> [^"$'\n'"]*"$'\n'" *link/ether $VMAC6" ipn pe2 link show
	await logged vrrp2 '\(v4\) Entering BACKUP'
	await logged vrrp2 '\(v6\) Entering BACKUP'
}

vrrp()
{
	vrrp_pair || return
	routed_by 1 1
	routed_by 2 1
	holds vmacs br0 to1
	reap vrrp1
	await vmacs to2 br0
	routed_by 1 2

	# pe2 keeps its devices, and loses only their addresses.
	start_vrrp 1
	await vmacs br0 to1
	routed_by 2 1
}

test_vrrp()
{
	vrrp
}

test_vrrp_in_a_vrf()
{
	VRF=red vrrp
}

# Nothing moves pe2's entries off the ICL, and h1 goes with pe1.
test_vrrp_without_the_backups_helper()
{
	vrrp_pair || return
	reap pe2 KILL
	routed_by 2 1
	power_off 1
	await ce_pings 10.0.10.254
	await ce_pings 2001:db8:10::fe
}

tests_run anycast anycast_in_a_vrf anycast_without_vlan_filtering addresses_come_and_go \
	entries_added_by_hand vrrp vrrp_in_a_vrf vrrp_without_the_backups_helper
