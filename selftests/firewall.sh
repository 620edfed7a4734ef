#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The stateful firewall of Documentation/routers.rst, built by that page's commands.
# The outside is a namespace on the CE's second bond.
source "$(dirname "$0")/lib/manual.sh"

PAGE=routers.rst
SERVER=10.0.30.101

# attach NS DEV VLAN HOST GATEWAY: an interface in that VLAN, and its subnet
attach()
{
	ipn "$1" -batch - <<-END
		link set $2 up
		address add 10.0.$3.$4/24 dev $2
		route add default via 10.0.$3.$5
	END
}

# filters GATEWAY: both PEs route and filter, with no gateway yet
filters()
{
	local i

	needs keepalived conntrackd ping && domain groups=2 ipv6=1 || return
	BUILT=
	add_namespaces out
	ipn ce link add link g2 name vlan30 netns "${NS}out" type vlan id 30
	attach out vlan30 30 101 "$1"
	for i in 1 2; do
		step $i 1 && step $i 7 || return
	done
}

pings()
{
	says '2 received' inside "$1" ping -nc2 -i0.05 -W1 "$2"
}

is_master()
{
	says '10.0.10.254.*10.0.30.254' ipn "pe$1" -4 address
}

tracks()
{
	says "ESTABLISHED.*dst=$SERVER" inside "pe$1" grep tcp /proc/net/nf_conntrack
}

firewall()
{
	local i

	filters 254 || return
	ipn ce link add link g1 name vlan10 type vlan id 10
	attach ce vlan10 10 101 254
	for i in 1 2; do
		step $i 8 && step $i 9 || return
	done
	await is_master 1 && await not is_master 2 && await healthy && await pings ce $SERVER || return
	holds not pings out 10.0.10.101

	# Enough of them to take both legs, on both sides.
	for i in 1 2 3 4; do
		WANT[tcp$i]=" tcp "
		probe tcp tcp$i "${NS}ce" "${NS}out" $SERVER
	done
	await tracks 2
}

# The probe counts a connection as mangled unless all that was written to it has arrived.
test_leg_drain_and_master()
{
	local RATE=5

	firewall || return
	verify healthy
	pull 1
	await not ce_distributes_on pe1g1m1
	verify_lossy "a leg is pulled"
	plug 1
	await healthy
	flow
	check ctl pe1 drain
	verify "a drain"
	check ctl pe1 undrain
	await healthy
	flow
	ipn pe1 link set group default down
	shut_down 1 KILL
	await is_master 2
	verify_lossy "the master loses power"
	cleanup
}

test_backup_is_lost()
{
	local RATE=5

	firewall || return
	flow
	shut_down 2 KILL
	verify_lossy "the backup loses power"
	cleanup
}

# h2's frames come over the ICL, and pe1's flowtable hands them straight to the bond.
test_flowtable()
{
	local RATE=5

	filters 1 || return
	ipn h2 link add link eth0 name vlan10 type vlan id 10
	attach h2 vlan10 10 102 1
	check inside pe1 nft -f - <<-END
		table inet firewall {
			flowtable fast {
				hook ingress priority 0; devices = { to2, g1, g2, vlan10, vlan30 }
			}
			chain shortcut {
				type filter hook forward priority filter - 1
				ct state established flow add @fast
			}
		}
	END
	await healthy && await pings h2 $SERVER || return
	WANT[tcp]=" tcp "
	probe tcp tcp "${NS}h2" "${NS}out" $SERVER
	verify "as the flow is offloaded"
	holds says "dst=$SERVER.*OFFLOAD" inside pe1 grep tcp /proc/net/nf_conntrack
	verify offloaded
	cleanup
}

tests_run leg_drain_and_master backup_is_lost flowtable
