#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The pair of Documentation/routers.rst, built by that page's commands, with FRR on the
# PEs and upstream. Streams are routed between the CE and addresses upstream.
source "$(dirname "$0")/lib/manual.sh"

PAGE=routers.rst
FLOWS=3
GATEWAY=

# What BGP and VRRP may take, in an emulated guest.
CONVERGENCE_MS=3000

build_upstream()
{
	local link links=(pe{1,2}eth{3,4})

	add_namespaces up
	inside up sysctl -qw net.ipv{4,6}.conf.all.forwarding=1 net.ipv{4,6}.fib_multipath_hash_policy=1
	for link in "${links[@]}"; do
		echo "link add $link up type veth peer name ${link:3} netns $NS${link:0:3}"
	done | ipn up -batch -
	printf '%s\n' "link set lo up" "address add "{10.9.9.9/32,2001:db8:9::9/128}" dev lo" |
		ipn up -batch -
	mkdir -p "$WORK/up/frr"
	{
		printf '%s\n' "frr defaults datacenter" "router bgp 65000" "bgp router-id 10.9.9.9"
		printf 'neighbor %s interface remote-as external\n' "${links[@]}"
		printf '%s\n' "address-family ipv4 unicast" "network 10.9.9.9/32" \
			"address-family ipv6 unicast" "network 2001:db8:9::9/128"
		printf 'neighbor %s activate\n' "${links[@]}"
	} > "$WORK/up/frr/frr.conf"
	start_frr up
}

uplinks_up()
{
	printf 'link set %s up\n' eth3 eth4 | ipn "pe$1" -batch -
}

# paths_down COUNT: upstream has that many to the CE's subnet, in each family
paths_down()
{
	local subnet

	for subnet in "-4 10.0.10.0/24" "-6 2001:db8:10::/64"; do
		OUT=$(ipn up "${subnet% *}" route show "${subnet#* }")
		(($(grep -o 'via ' <<< "$OUT" | wc -l) == $1)) || return
	done
}

has_routes()
{
	says 'eth3.*eth4|eth4.*eth3' ipn "pe$1" route show 10.9.9.9 &&
		says 'eth3.*eth4|eth4.*eth3' ipn "pe$1" -6 route show 2001:db8:9::9
}

converged()
{
	healthy && paths_down 4 && has_routes 1 && has_routes 2 &&
		ce_pings 10.9.9.9 && ce_pings 2001:db8:9::9
}

# routers anycast|vrrp
routers()
{
	local -A NODE_LINES=([all]="restore-delay = 6s")
	local i

	needs vtysh /usr/lib/frr/bgpd keepalived ping || return
	if [[ $BUILT != "routers $1" ]]; then
		GATEWAY=$([[ $1 == anycast ]] && echo 2 || echo 3)
		domain ipv6=1 || return
		build_upstream
		ipn ce -batch - <<-END
			link add link g1 name vlan10 up type vlan id 10
			address add 10.0.10.101/24 dev vlan10
			address add 2001:db8:10::101/64 dev vlan10 nodad
			route add default via 10.0.10.254
			route add default via 2001:db8:10::fe
		END
		for i in 1 2; do
			uplinks_up $i
			step $i 1 && step $i "$GATEWAY" && step $i 4 && step $i 5 || return
		done
		probe tap upstream "${NS}up" any
		BUILT="routers $1"
	fi
	probe clear
	PATIENCE=$((2 * PATIENCE)) await converged && routed_streams
}

routed_streams()
{
	local i

	for ((i = 0; i < FLOWS; i++)); do
		probe udp up4-$i "${NS}ce" "${NS}up" 10.9.9.9
		probe udp up6-$i "${NS}ce" "${NS}up" 2001:db8:9::9
		probe udp down4-$i "${NS}up" "${NS}ce" 10.0.10.101
		probe udp down6-$i "${NS}up" "${NS}ce" 2001:db8:10::101
		WANT[up4-$i]=" upstream socket " WANT[down4-$i]=" ce legs socket "
		WANT[up6-$i]=${WANT[up4-$i]} WANT[down6-$i]=${WANT[down4-$i]}
		WANT_VID[down4-$i]=10 WANT_VID[down6-$i]=10
	done
	verify healthy
}

leg_and_drain()
{
	routers "$1" || return
	pull_and_drain
}

start_up()
{
	local device

	links_on "$1"
	icls_up "$1"
	start_daemon "$1"
	for device in gateway vrrp.10 vrrp6.10 vlan10; do
		ipn "pe$1" link del $device 2> /dev/null
	done
	uplinks_up "$1"
	step "$1" 1 && step "$1" "$GATEWAY" && step "$1" 4
}

has_the_gateway()
{
	says '10.0.10.254.*db8:10::fe|db8:10::fe.*10.0.10.254' ipn "pe$1" address
}

planned_reboot()
{
	routers "$1" || return
	flow
	step 1 6
	await paths_down 2
	[[ $1 == anycast ]] || await has_the_gateway 2
	shut_down 1 TERM
	flow

	# FRR takes longer to start than the other tests' short delay.
	sed -i 's/^\s*restore-delay/#&/' "$WORK/pe1.conf"
	start_up 1
	holds status_says 1 'waiting for routes, [0-9]+ s more'
	PATIENCE=$((3 * PATIENCE)) await converged
	verify "a planned reboot"
	sed -i 's/^#//' "$WORK/pe1.conf"
	signal_daemon 1 HUP
}

uplinks_lost()
{
	routers "$1" || return
	flow
	ipn up link set pe1eth3 down
	await status_says 1 'degraded: uplink eth3 is down'
	holds is 1 hold none
	ipn up link set pe1eth4 down
	await is 1 hold uplinks
	await paths_down 2
	measured "routed, a PE loses its uplinks" $CONVERGENCE_MS
	verify "without pe1's uplinks"
	flow
	printf 'link set %s up\n' pe1eth3 pe1eth4 | ipn up -batch -
	await status_says 1 'held \(restore\): waiting for routes, [0-9] s more'
	PATIENCE=$((2 * PATIENCE)) await converged
	verify "the uplinks return"
}

# The loser's helper is restarted in the middle, and is dead at the end.
icl_lost()
{
	routers "$1" || return
	flow
	ipn pe2 link set to1 down
	await is 2 hold split
	await paths_down 2
	measured "routed, the ICL is cut" $CONVERGENCE_MS
	reap pe2
	start_daemon 2
	await status_says 2 'other side of a split'
	holds says NO-CARRIER ipn pe2 link show vlan10
	holds says LOWER_UP ipn pe1 link show vlan10
	verify "in a split"
	flow
	reap pe2 KILL
	icls_up 2
	await paths_down 4
	start_daemon 2
	PATIENCE=$((2 * PATIENCE)) await converged
	verify "the ICL returns"
}

pe_lost()
{
	routers "$1" || return

	# Until VRRP has a new master, no bridge knows its address.
	[[ $1 == anycast ]] || UNJUDGED=h2
	flow
	ipn pe1 link set group default down
	shut_down 1 KILL
	await paths_down 2
	[[ $1 == anycast ]] || await has_the_gateway 2
	await ce_pings 10.9.9.9
	await ce_pings 2001:db8:9::9
	measured "routed, a PE loses power" $CONVERGENCE_MS
	UNJUDGED=
	verify "without pe1"
	cleanup
}

for test in leg_and_drain planned_reboot uplinks_lost icl_lost pe_lost; do
	eval "test_${test}_anycast() { $test anycast; }; test_${test}_vrrp() { $test vrrp; }"
	NAMES+=("$test")
done

# VLAN 30 is in no group, and ICCP runs in VLAN 20.
test_split_spares_other_vlans()
{
	local i

	domain_wires
	for i in 1 2; do
		printf 'vlan add dev br0 vid %s self\n' 10 20 30 | bridgen pe$i -batch -
		printf 'link add link br0 name vlan%s up type vlan id %s\n' 10 10 20 20 30 30 |
			ipn pe$i -batch -
		ipn pe$i -batch - <<< "link del to$((3 - i)).ldp"$'\n'"address add 192.0.2.$i/24 dev vlan20"
	done
	start_domain || return
	ipn pe2 link set to1 down
	await says NO-CARRIER ipn pe2 link show vlan10
	for i in br0 vlan20 vlan30; do
		holds says LOWER_UP ipn pe2 link show $i
	done
	ipn pe2 -batch - <<< $'link set vlan10 down\nlink set vlan10 up'
	await says NO-CARRIER ipn pe2 link show vlan10
	reap pe2
	ctl pe2 group del 1
	await says LOWER_UP ipn pe2 link show vlan10
	cleanup
}

vrf_commands()
{
	printf '%s\n' "link add blue up type vrf table 7" "link set mgmt master blue"
}

test_backup_in_a_vrf()
{
	local -A NODE_LINES=([1]="backup-vrf = blue")

	domain_wires
	start_domain || return
	holds status_says 1 'Backup +down'
	vrf_commands | ipn pe1 -batch -
	await healthy
	ipn pe1 link del blue
	await status_says 2 'Backup +down'
	vrf_commands | ipn pe1 -batch -
	await healthy
	ipn pe2 link set to1 down
	await is 2 hold split
	cleanup
}

test_bond_without_a_bridge()
{
	domain_wires
	printf 'link set %s nomaster\n' g1 to2 | ipn pe1 -batch -
	start_daemon 1
	await status_says 1 'g1 is on no bridge; run .*ip link set g1 master br0.*to2 master br0'
	cleanup
}

tests_run split_spares_other_vlans backup_in_a_vrf bond_without_a_bridge "${NAMES[@]/%/_anycast}" \
	"${NAMES[@]/%/_vrrp}"
