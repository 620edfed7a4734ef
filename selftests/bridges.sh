#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# One mclagd and two bridges. Group 2 and the hosts k1 and k2 are on br1, whose ICL is "bis".
source "$(dirname "$0")/lib/domain.sh"

# list_icls PE FORMAT: with %s for br0's
list_icls()
{
	configure "$1"
	sed -i "s/icl = \(to[12]\)/icl = ${2/\%s/\\1}/" "$WORK/pe$1.conf"
}

# br1_knows PE MAC DEV
br1_knows()
{
	says "dev $3 " bridgen "pe$1" fdb get "$2" br br1 vlan 1
}

# k1 has h2's address and k2 has h1's, so one table for both bridges would go wrong.
two_bridges()
{
	local i

	if [[ $BUILT != two ]]; then
		domain_wires groups=2
		add_namespaces k1 k2
		ipn pe1 link add bis mtu 9000 type veth peer name bis mtu 9000 netns "${NS}pe2"
		for i in 1 2; do
			ipn pe$i -batch - <<-END
				link add br1 up type bridge vlan_filtering 1 mcast_snooping 0
				link add guest type veth peer name eth0 netns ${NS}k$i
				link set guest master br1 up
				link set g2 master br1
				link set bis master br1 up
			END
			ipn k$i link set eth0 up
			probe tap k$i "${NS}k$i" eth0
			list_icls $i "%s, bis"
		done
		start_domain || return
		BUILT=two
	fi
	probe clear
	await healthy && introduce || return
	hello ce g2 "$(ce_mac 2)"
	for i in 1 2; do
		hello k$i eth0 "$(host_mac $((3 - i)))"
		await br1_knows $i "$(ce_mac 2)" g2 && await br1_knows $((3 - i)) "$(host_mac $((3 - i)))" bis ||
			return
	done
}

# Their floods stay off br1.
br0_streams()
{
	local name

	streams_everywhere
	for name in flood1 flood2 upflood; do
		WANT[$name]=${WANT[$name]/other/}
	done
}

# br1_stream NAME NS DEV SRC DST "TAP..." [PROBE-OPTION]
br1_stream()
{
	probe stream "$1" "$NS$2" "$3" "$4" "$5" "${7-}"
	WANT[$1]=" $6 "
}

br1_streams()
{
	br1_stream k-known k1 eth0 "$(host_mac 2)" "$(ce_mac 2)" other
	br1_stream k-flood k1 eth0 "$(host_mac 2)" $BROADCAST "k2 other"
	br1_stream k-up ce g2 "$(ce_mac 2)" "$(host_mac 2)" k1
	br1_stream k-upflood ce g2 "$(ce_mac 2)" $BROADCAST "k1 k2"
}

test_each_fails_over()
{
	local g

	two_bridges || return
	br0_streams
	br1_streams
	verify healthy
	for g in 1 2; do
		pull 1 g${g}m1
		await not ce_distributes_on pe1g${g}m1
		verify "with a leg of group $g pulled"
		plug 1 g${g}m1
		await healthy
	done
}

test_split_holds_its_own_bridge()
{
	two_bridges || return
	br0_streams
	flow
	ipn pe2 link set bis down
	await is 2 hold split 2
	await status_says 1 'critical: ICL bis is down, so its bridge is split'
	holds is 2 hold none 1
	verify "br0, as br1 is split"
	probe clear
	ipn pe2 link set bis up
	await healthy

	br1_streams
	flow
	ipn pe2 link set to1 down
	await is 2 hold split 1
	await not ce_distributes_on pe2g1m1
	holds is 2 hold none 2
	verify "br1, as br0 is split and ICCP lost"
	icls_up 2
}

test_bridge_down_holds_its_own()
{
	two_bridges || return
	br0_streams
	flow
	ipn pe2 link set br1 down
	await status_says 2 'br1 is down'
	await not ce_distributes_on pe2g2m1
	holds is 2 hold none 1
	verify "br0, with br1 down"
	ipn pe2 link set br1 up
}

test_ports_come_and_go()
{
	local i changes

	two_bridges || return
	br0_streams
	changes=$(grep -c ^group "$WORK/pe1.log")
	flow
	for i in {1..200}; do
		echo "link add tap$i group 7 master br$((i % 2)) up type dummy"
	done | ipn pe1 -batch -
	ipn pe1 link del group 7
	await healthy
	verify "as 200 ports come and go"
	check_that "the log's lines on groups" "$(grep -c ^group "$WORK/pe1.log")" = "$changes"
}

test_order_differs()
{
	two_bridges || return
	reap pe2
	list_icls 2 "bis, %s"
	start_daemon 2
	await status_says 1 'the peer has it at another place in its icl list'
	await status_says 2 'the peer has it at another place in its icl list'
	stream flood h1 $BROADCAST "h2 ce legs"
	verify_lossy "with the ICLs in different orders"
	cleanup
}

tests_run each_fails_over split_holds_its_own_bridge bridge_down_holds_its_own ports_come_and_go \
	order_differs
