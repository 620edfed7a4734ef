# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The topology of topo.sh with a mclagd on every PE. LDP runs on VLAN 4094 of
# each ICL, as 192.0.2.N; the backup path is a bridge of its own, 198.51.100.N.

source "$(dirname "${BASH_SOURCE[0]}")/topo.sh"

# Extra config lines, by PE; "all" is for every PE. A test that sets them makes
# them local, and ends with cleanup.
declare -A NODE_LINES=() GROUP_LINES=() PEER_LINES=()

config_of()
{
	local i=$1 j g

	echo "[node]
		id = $i
		name = pe$i
		address = 192.0.2.$i
		system-mac = 02:5e:00:00:00:01
		key-file = $WORK/key
		${NODE_LINES[$i]-${NODE_LINES[all]-}}"
	for j in $(neighbours "$i"); do
		echo "[peer pe$j]
			id = $j
			address = 192.0.2.$j
			icl = to$j
			${PEER_LINES[$i]-encap = ${T[encap]}}"
		((!T[backup])) || echo "backup-address = 198.51.100.$j"
	done
	for j in $(pes); do
		((!T[backup] || j == i)) || [[ $'\n'$(neighbours "$i")$'\n' == *$'\n'$j$'\n'* ]] ||
			printf '[peer pe%d]\nid = %d\nbackup-address = 198.51.100.%d\n' "$j" "$j" "$j"
	done
	for ((g = 1; g <= T[groups]; g++)); do
		echo "[group $g]
			bond = g$g
			damp-penalty = 0
			${GROUP_LINES[$i]-${GROUP_LINES[all]-}}"
	done
}

configure()
{
	config_of "$1" > "$WORK/pe$1.conf"
}

start_daemon()
{
	spawn_in "pe$1" "pe$1" nice -n -10 mclagd -c "$WORK/pe$1.conf"
}

signal_daemon()
{
	kill -"$2" "${PIDS[pe$1]}"
}

peak_kib()
{
	awk '/^VmHWM/ { print $2 }' "/proc/${PIDS[pe$1]}/status"
}

reconfigure()
{
	local i

	for i in "$@"; do
		configure "$i"
		signal_daemon "$i" HUP
	done
}

ready()
{
	local i

	for i in $(pes); do
		check ctl "pe$i" wait --timeout "$PATIENCE" || return
	done
}

# Everything is up, and all is as if nothing had ever failed.
healthy()
{
	local i

	for i in $(pes); do
		says 'Status +ok' ctl "pe$i" || ((!T[backup])) || return
		[[ $OUT != *@(requesting|relaying|serving|reverting|" > "|local+)* ]] || return
	done
	settled
}

# ldp_commands PE NEIGHBOUR
ldp_commands()
{
	echo "link add link to$2 name to$2.ldp type vlan id 4094"
	echo "address add 192.0.2.$1/24 dev to$2.ldp"
	((T[ring])) || echo "link set to$2.ldp up"
}

control_plane_commands()
{
	local j

	for j in $(neighbours "$1"); do
		ldp_commands "$1" "$j"
	done
	((T[backup])) || return 0
	echo "link add mgmt up type veth peer name pe$1 netns ${NS}mgmt"
	echo "address add 198.51.100.$1/24 dev mgmt"
}

# domain_wires [KEY=VALUE]...: everything but the daemons
domain_wires()
{
	local i

	wires daemon=1 backup=1 encap=mark "$@"
	[[ -e $WORK/key ]] || mclagctl keygen "$WORK/key"
	add_namespaces mgmt
	for i in $(pes); do
		control_plane_commands "$i" | ipn "pe$i" -batch -
		configure "$i"
	done
	((!T[backup])) || { echo "link add br0 up type bridge"; pes | sed 's/.*/link set pe& master br0 up/'; } |
		ipn mgmt -batch -
	probe_start
}

icls_up()
{
	neighbours "$1" | sed 's/.*/link set to& up\nlink set to&.ldp up/' | ipn "pe$1" -batch -
}

# As near as a namespace comes to it: every cable goes dead, and the module forgets all.
power_off()
{
	local g

	[[ -z ${PIDS[pe$1]-} ]] || signal_daemon "$1" STOP
	ipn "pe$1" link set group default down
	[[ -z ${PIDS[pe$1]-} ]] || reap "pe$1" KILL
	for ((g = 1; g <= T[groups]; g++)); do
		ctl "pe$1" group del $g
	done
	neighbours "$1" | xargs -I@ mclagctl -n "${NS}pe$1" icl del to@
	bridgen "pe$1" fdb flush dev br0 nopermanent
}

# All but the ICLs.
links_on()
{
	local g links=(br0 host mgmt)

	for ((g = 1; g <= T[groups]; g++)); do
		links+=("g${g}m1" "g$g")
	done
	printf 'link set %s up\n' "${links[@]}" | ipn "pe$1" -batch -
}

# Each host and the CE speak once in each VLAN, and all PEs come to know them.
introduce()
{
	local i vid

	for vid in "" 10 20; do
		for i in $(pes); do
			hello "h$i" eth0 "$(host_mac "$i")" "$vid"
		done
		hello ce g1 "$(ce_mac)" "$vid"
	done
	for i in $(pes); do
		await knows "$i" "$(ce_mac)" g1 20 || return
		await knows "$i" "$(host_mac $((i == 1 ? T[pes] : 1)))" 'to[0-9]+' 20 || return
	done
}

# knows PE MAC DEV [VLAN]
knows()
{
	says "$2 dev $3 vlan ${4:-1} " bridgen "pe$1" fdb get "$2" br br0 vlan "${4:-1}"
}

start_domain()
{
	local i

	for i in $(pes); do
		start_daemon "$i"
	done
	for i in $( ((!T[ring])) || pes); do
		await logged "pe$i" "^started"
		icls_up "$i"
	done
	ready
}

# domain [KEY=VALUE]...: kept from the last test, like topo
domain()
{
	if [[ $BUILT != "domain $*" ]]; then
		domain_wires "$@"
		start_domain || return
		BUILT="domain $*"
	fi
	probe clear
	await healthy && introduce
}

status_says()
{
	says "$2" ctl "pe$1"
}

# session_stat PE KEY: toward its first peer
session_stat()
{
	says "\"$2\":([0-9]+)" ctl "pe$1" -j -s peer show && echo "${BASH_REMATCH[1]}"
}

# measured EVENT MOST-MS: verify, for an event that may cost an outage of that length.
# The worst stream's is printed.
measured()
{
	verify "$1" $(($2 * RATE / 1000))
	echo "# outage: $1, ${T[pes]} PEs: $((LOST * 1000 / RATE)) ms ($LOST frames at $RATE/s)"
}

ce_pings()
{
	says '2 received, 0% packet loss' inside ce ping -nc2 -i0.05 -W2 "$1"
}

# spawn_vrrp PE DEV IPV4 IPV6 [OPTION]: keepalived, as "vrrpPE". The lowest PE is the master.
spawn_vrrp()
{
	local family addresses=([4]=$3 [6]="fe80::fe/64"$'\n'$4)

	for family in 4 6; do
		echo "vrrp_instance v$family {
			version 3
			interface $2
			${5-}
			virtual_router_id 7
			priority $((200 - $1))
			advert_int 0.5
			virtual_ipaddress {
				${addresses[family]}
			}
		}"
	done > "$WORK/vrrp$1.conf"
	spawn_in "pe$1" "vrrp$1" keepalived -nlP -f "$WORK/vrrp$1.conf" -p "$WORK/vrrp$1.pid" \
		-r "$WORK/vrrp$1.child" -c "$WORK/vrrp$1.checker" -b "$WORK/vrrp$1.bfd"
}

# capture NAME NS DEV [FILTER]...: into $WORK/NAME.pcap, until "reap NAME"
capture()
{
	spawn_in "$2" "$1" tcpdump -Z root -B 16384 --immediate-mode -s 4200 -Uni "$3" -w "$WORK/$1.pcap" "${@:4}"
	await logged "$1" listening
}

# Wireshark runs no Lua as root.
dissect()
{
	chmod a+x "$WORK"
	install -m 644 "$SELFTESTS/data/mclag.lua" "$WORK"
	HOME=/nonexistent setpriv --reuid 65534 --regid 65534 --clear-groups \
		tshark -n -X "lua_script:$WORK/mclag.lua" -r "$WORK/$1.pcap" "${@:2}" 2> "$WORK/tshark.log"
}
