# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A far VTEP with one host, joined to eth3 of both PEs, for Documentation/vxlan.rst.

source "$(dirname "${BASH_SOURCE[0]}")/manual.sh"

PAGE=vxlan.rst
FAR_MAC=02:00:00:00:fa:01
ROAMER=02:00:00:00:fa:02

build_far()
{
	add_namespaces far
	inside far sysctl -qw net.ipv4.fib_multipath_hash_policy=1
	ipn far -batch - <<-END
		link add pe1 mtu 9000 up type veth peer name eth3 netns ${NS}pe1
		link add pe2 mtu 9000 up type veth peer name eth3 netns ${NS}pe2
		link set lo up
		address add 10.8.0.9/32 dev lo
		link add br0 up type bridge mcast_snooping 0
		link add vxlan master br0 type vxlan id 10 local 10.8.0.9 dstport 4789 nolearning
		link set vxlan type bridge_slave learning off
		link add eth0 address $FAR_MAC type veth peer name host
		link set host master br0 up
		link set eth0 up
		link set vxlan up
	END
	mkdir -p "$WORK/far/frr"
	cat > "$WORK/far/frr/frr.conf" <<-END
		frr defaults datacenter
		router bgp 65000
		bgp router-id 10.8.0.9
		neighbor pe1 interface remote-as external
		neighbor pe2 interface remote-as external
		address-family ipv4 unicast
		network 10.8.0.9/32
		address-family l2vpn evpn
		neighbor pe1 activate
		neighbor pe2 activate
		advertise-all-vni
	END
	start_frr far
	probe tap far "${NS}far" eth0
}

frr()
{
	vtysh --vty_socket "$WORK/$1/frr" -c "$2"
}

# speaks ce|far MAC
speaks()
{
	if [[ $1 == ce ]]; then
		hello ce g1 "$2" 10
	else
		hello far eth0 "$2"
	fi
}

# advertised MAC COUNT: by that many PEs
advertised()
{
	OUT=$(frr far "show bgp l2vpn evpn route type macip")
	(($(grep -A1 -F "[$1]" <<< "$OUT" | grep -c ' 10.8.0.1') == $2))
}

# paths COUNT: from the far VTEP to the pair
paths()
{
	OUT=$(ipn far route show 10.8.0.1)
	(($(grep -o 'via ' <<< "$OUT" | wc -l) == $1))
}

converged()
{
	local i

	speaks ce "$(ce_mac)"
	speaks far $FAR_MAC
	for i in 1 2; do
		knows $i $FAR_MAC vxlan 10 && says '00:00:00:00:00:00 dst 10.8.0.9' bridgen pe$i fdb show dev vxlan &&
			says via ipn pe$i route show 10.8.0.9 || return
	done
	paths 2 && advertised "$(ce_mac)" 2 && healthy
}

# join_fabric per_vni|single: by the page's commands
join_fabric()
{
	local i

	for i in 1 2; do
		step $i 1 && step $i "$([[ $1 == per_vni ]] && echo 2 || echo 3)" &&
			step $i 4 && step $i 5 || return
	done
}
