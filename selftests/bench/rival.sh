# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# mclag as one VTEP, against FRR's EVPN multihoming, on the same devices. Streams run
# from the fabric to the CE, from the CE to the fabric, and from h1 to the CE.

read -ra ADDRESSES <<< "${ADDRESSES:-100 100000}"

# multihome PE: its own VTEP and AS, with the link to its peer as a second uplink
multihome()
{
	local peer=$((3 - $1)) neighbor link

	inside "pe$1" sysctl -qw net.ipv4.ip_forward=1
	ipn "pe$1" -batch - <<-END
		link set to$peer nomaster
		link set g1 type bond miimon 1 ad_actor_system 02:5e:00:00:00:01
		link set eth3 mtu 9000 up
		link set lo up
		address add 10.8.0.$1/32 dev lo
		link add vxlan master br0 type vxlan id 10 local 10.8.0.$1 dstport 4789 nolearning
		link set vxlan type bridge_slave learning off neigh_suppress on
		link set vxlan up
	END
	printf 'vlan %s\n' "del dev vxlan vid 1" "add dev vxlan vid 10 pvid untagged" |
		bridgen "pe$1" -batch -

	# FRR installs no split horizon on plain Linux.
	inside "pe$1" nft -f - <<-END
		table ip horizon {
			chain input {
				type filter hook input priority 0
				ip saddr 10.8.0.$peer udp dport 4789 meta mark set 1
			}
		}
		table bridge horizon {
			chain forward {
				type filter hook forward priority 0
				meta mark 1 oif g1 meta pkttype { broadcast, multicast } drop
			}
		}
	END
	mkdir -p "$WORK/pe$1/frr"
	{
		echo "frr defaults datacenter
			evpn mh redirect-off
			evpn mh startup-delay 1
			interface g1
			evpn mh es-id 1
			evpn mh es-sys-mac 02:5e:00:00:00:01"
		for neighbor in "eth3 interface" 192.0.2.$peer; do
			link=${neighbor% *}
			echo "interface ${link/192*/to$peer}
				evpn mh uplink
				router bgp 6500$1
				bgp router-id 10.8.0.$1
				neighbor $neighbor remote-as external
				neighbor $link bfd
				neighbor $link timers connect 1
				address-family ipv4 unicast
				network 10.8.0.$1/32
				address-family l2vpn evpn
				neighbor $link activate
				advertise-all-vni
				end"
		done
	} > "$WORK/pe$1/frr/frr.conf"
	start_frr "pe$1"
}

stop_frr()
{
	local name

	for name in bgpd bfdd zebra mgmtd; do
		reap "$name-$1"
	done
}

has_both_paths()
{
	says 'group [0-9]+/[0-9]+ fdb' ipn far nexthop show &&
		says 'dev pe1' ipn far route show 10.8.0.1 && says 'dev to2' ipn pe1 route show 10.8.0.2
}

has_fabric_routes()
{
	knows "$1" $FAR_MAC vxlan 10 && says 'dev eth3' ipn "pe$1" route show 10.8.0.9
}

evpn_is_whole()
{
	collects 1 && collects 2 && has_fabric_routes 1 && has_fabric_routes 2 && has_both_paths
}

mclag_is_whole()
{
	collects 1 && collects 2 && has_fabric_routes 1 && has_fabric_routes 2 && paths 2 && healthy
}

evpn_build()
{
	domain_wires ipv6=1
	build_far
	check vtysh --vty_socket "$WORK/far/frr" -c configure -c 'router bgp' \
		-c 'neighbor pe1 bfd' -c 'neighbor pe2 bfd'

	# Or FRR would take the bond for usable seconds before LACP agrees.
	needs_ynl || fail "$SKIPPED" || return
	ipn pe1 link set g1 type bond min_links 1
	set_new_bond_option lacp-strict 1
	multihome 1 && multihome 2
}

mclag_build()
{
	domain ipv6=1 && build_far && join_fabric per_vni
}

# It has no drain. With a graceful shutdown of BGP before this, it lost more.
evpn_drain()
{
	ipn pe1 link set g1m1 down
}

evpn_undrain()
{
	ipn pe1 link set g1m1 up
}

mclag_drain()
{
	check ctl pe1 drain
}

mclag_undrain()
{
	check ctl pe1 undrain
}

evpn_restart()
{
	stop_frr pe1
	start_frr pe1
}

mclag_restart()
{
	reap pe1
	start_daemon 1
}

lose_power()
{
	ipn pe1 link set group default down
	shut_down 1 KILL 2> /dev/null
	ipn pe1 nexthop flush > /dev/null
}

# FRR would hold the member by protodown, which few drivers have. So it is done by hand.
evpn_boot()
{
	printf 'link set %s up\n' lo br0 host eth3 to2 to2.ldp vxlan | ipn pe1 -batch -
	start_frr pe1
	await has_fabric_routes 1
	links_on 1
}

mclag_boot()
{
	start_daemon 1
	ipn pe1 link set group default up
	start_frr pe1
}

# arrives STREAM TAP: all did in the last second, but for those that may be on their way
arrives()
{
	probe timeline "$1" "$2"
	[[ ${ANSWER[0]: -RATE-20:RATE} != *0* ]]
}

# Gives up after a minute, since some losses have no end.
flow_until_steady()
{
	local seconds

	for ((seconds = 0; seconds < 60; seconds++)); do
		probe rounds "$RATE"
		! { ((seconds)) && arrives down ce && arrives up far; } || return 0
	done
}

# count_event NAME: samples what became of each stream, while the sender goes on
count_event()
{
	local line name tap sent got doubled
	local -A end=([down]=${MOVED_TO:-ce} [up]=far [local]=ce)

	probe report
	for line in "${ANSWER[@]}"; do
		read -r name tap sent got doubled _ <<< "$line"
		[[ $tap != h2 ]] || sample "$1 $name flooded" "$got"
		[[ $tap == "${end[$name]}" ]] || continue
		sample "$1 $name lost" $((sent - got))
		sample "$1 $name doubled" "$doubled"
	done
	row "$1" "$(for name in down up local; do
		[[ -z ${SAMPLES[$1 $name lost]-} ]] ||
			echo "$name ${SAMPLES[$1 $name lost]##* }/${SAMPLES[$1 $name doubled]##* }/${SAMPLES[$1 $name flooded]##* }"
	done | xargs)"
}

# event NAME COMMAND...
event()
{
	flow $((RATE / 5))
	"${@:2}"
	flow_until_steady
	count_event "$ARM: $1"
}

# mended COMMAND...
mended()
{
	"$@"
	await "${ARM}_is_whole"
}

rival_streams()
{
	probe clear
	probe stream down "${NS}far" eth0 $FAR_MAC $MANY macs "$1"
	probe stream up "${NS}ce" g1 $MANY $FAR_MAC vid 10 macs "$1" vary-src
	[[ ${2-} == without-h1 ]] || probe stream local "${NS}h1" eth0 "$(host_mac 1)" $MANY vid 10 macs "$1"
}

# far_knows COUNT: of the CE's addresses
far_knows()
{
	[[ $(frr far "show evpn vni 10 json") =~ numMacs\":\ *([0-9]+) ]] && ((BASH_REMATCH[1] > $1))
}

teach()
{
	probe clear
	probe stream hello "${NS}ce" g1 $MANY $FAR_MAC vid 10 macs "$1" vary-src
	probe run 2000
	probe rounds "$1"
	probe pause
	PATIENCE=3000 await far_knows "$1"
}

# From h1 to the CE, with the fabric sending to it.
host_moves()
{
	probe clear
	hello h1 eth0 $ROAMER 10
	await says 'dev vxlan' bridgen far fdb get $ROAMER br br0
	await knows 2 $ROAMER '(to1|vxlan)' 10
	probe stream down "${NS}far" eth0 $FAR_MAC $ROAMER
	hello ce pe2g1m1 $ROAMER 10
	flow $((3 * RATE))
	count_event "$ARM: a host moves"
}

play_events()
{
	rival_streams "$1"
	flow $((2 * RATE))
	probe report
	event "nothing" true
	event "a leg is pulled" unplug ce pe1g1m1
	event "    and returns" mended plug 1
	event "an uplink is lost" ipn far link set pe1 down
	event "    and returns" mended ipn far link set pe1 up
	event "the link between the PEs is lost" ipn pe2 link set to1 down
	event "    and returns" mended icls_up 2
	event "a drain" "${ARM}_drain"
	event "    and its end" mended "${ARM}_undrain"
	event "the daemon restarts" mended "${ARM}_restart"
	rival_streams "$1" without-h1
	SAMPLES=()
	event "a PE loses power" lose_power
	event "    and returns" mended "${ARM}_boot"
	host_moves
}

bench_rival()
{
	local -A NODE_LINES=([all]="restore-delay = 6s")
	local count i ARM BFD=yes RATE=1000 PATIENCE=120

	for count in "${ADDRESSES[@]}"; do
		echo "Against EVPN multihoming: $count addresses, $RATE frames/s; lost/doubled/flooded"
		for ARM in ${ONLY:-evpn mclag}; do
			SAMPLES=()
			"${ARM}_build" || return
			ipn ce link set g1 type bond miimon 1
			for i in pe1 pe2 far; do
				ipn $i link set br0 type bridge ageing_time 360000
			done
			speaks far $FAR_MAC
			hello h1 eth0 "$(host_mac 1)" 10
			await collects 1 && await collects 2 && await has_fabric_routes 1 &&
				await has_fabric_routes 2 && teach "$count" && await "${ARM}_is_whole" &&
				play_events "$count"
			cleanup
		done
	done
}
