# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Each feature at a usual size and at ten times that. Where the stock kernel can do the
# same, pe1 does it before its mclagd starts.

# took NAME COMMAND...: prints a row
took()
{
	timed "$@"
	row "    $1, ms" "${SAMPLES[$1]##* }"
}

# look_until COMMAND...: unlike await, it takes little of the CPU and adds little time
look_until()
{
	local deadline=$((SECONDS + PATIENCE))

	until "$@"; do
		((SECONDS < deadline)) || fail "timed out: $*" || return
		nap 0.05
	done
}

commands_and_sessions()
{
	took "status" ctl pe1
	took "dump" ctl pe1 dump "$WORK/dump"
	rm -f "$WORK/dump"
	row "    ICCP sessions lost, one for each split" "$(session_stat 1 resets)"
	row "    mclagd's peak, KiB" "$(peak_kib 1)"
}

gateway_commands()
{
	awk -v n="$1" 'BEGIN { for (v = 21; v < 21 + n; v++) {
		printf "link add link br0 name v%d up type vlan id %d\n", v, v
		printf "link add link v%d name gw%d address 00:00:5e:00:%02x:%02x up type macvlan\n",
			v, v, v / 256, v % 256
		printf "address add 10.%d.%d.254/24 dev gw%d\n", v / 256, v % 256, v } }'
}

# has_gateway PE VLAN
has_gateway()
{
	says permanent bridgen "pe$1" fdb get "$(printf 00:00:5e:00:%02x:%02x $(($2 >> 8)) $(($2 & 255)))" \
		br br0 vlan "$2"
}

# then_until "COMMAND..." CONDITION...
then_until()
{
	$1
	look_until "${@:2}"
}

# announced DEV...: has lost carrier
announced()
{
	local dev

	for dev; do
		logged links ": ${dev}[@:][^>]*,UP>" || return
	done
}

# split_until_announced DEV...: the first and the last
split_until_announced()
{
	sysctl -qw net.core.rmem_max=$((256 << 20))
	spawn links ip -rcvbuf $((256 << 20)) -n "${NS}pe2" monitor link
	await eval 'ipn pe2 link set lo up && ipn pe2 link set lo down && logged links ": lo:"'
	took "a split, until their loss of carrier is announced" \
		then_until "ipn pe1 link set to2 down" announced "$@"
	reap links
	icls_up 1
	ready
}

width_gateways()
{
	local last=$((20 + $1)) i

	domain_wires mode=balance-xor
	for i in 1 2; do
		printf "vlan add vid 21-$last dev %s\n" g1 "to$((3 - i))" "br0 self" | bridgen pe$i -batch -
	done
	gateway_commands "$1" > "$WORK/batch"
	took "making them, with no mclag" ipn pe1 -batch "$WORK/batch"
	start_daemon 2
	took "mclagd starts, until all have entries" then_until "start_daemon 1" has_gateway 1 $last
	ready
	took "making them beside mclagd, likewise" then_until "ipn pe2 -batch $WORK/batch" has_gateway 2 $last
	await healthy
	split_until_announced gw21 gw$last
	commands_and_sessions
}

width_vxlan()
{
	local last=$((20 + $1)) i

	domain_wires mode=balance-xor
	awk -v n="$1" 'BEGIN { for (v = 21; v < 21 + n; v++)
		printf "link add vx%d master br0 up type vxlan id %d local 10.8.0.1 dstport 4789\n", v, v
	}' > "$WORK/batch"
	took "making them, with no mclag" ipn pe1 -batch "$WORK/batch"
	start_domain
	took "making them beside mclagd" ipn pe2 -batch "$WORK/batch"
	await healthy
	split_until_announced vx21 vx$last
	commands_and_sessions
}

# Each has an ICL on a VLAN of one link, and a group.
width_bridges()
{
	local i b icls

	domain_wires mode=balance-xor groups="$1" bare=1 icl=vlan
	for i in 1 2; do
		icls=to$((3 - i))
		for ((b = 2; b <= $1; b++)); do
			echo "link add br$b up type bridge vlan_filtering 1 mcast_snooping 0"
			echo "link add link to$((3 - i))a name icl$b master br$b up type vlan id $((100 + b))"
			echo "link set g$b master br$b"
			icls+=", icl$b"
		done > "$WORK/batch"
		ipn pe$i -batch "$WORK/batch"
		sed -i "s/icl = .*/icl = $icls/" "$WORK/pe$i.conf"
	done
	took "both start, until they are ready" start_domain
	await healthy
	idle_share
	took "a split, until the last is held" then_until "ipn pe1 link set to2a down" is 2 hold split "$1"
	took "its end, until both are ready" then_until "ipn pe1 link set to2a up" ready
	commands_and_sessions
}

idle_share()
{
	local before after

	read -ra before < /proc/stat
	nap 5
	read -ra after < /proc/stat
	row "    CPU in use by the two idle PEs, %" $((100 - (after[4] - before[4]) / 5))
}

width_groups()
{
	domain_wires mode=balance-xor groups="$1" bare=1 miimon=1000
	start_domain && await all_operational
	idle_share
	took "draining one" ctl pe1 drain group "$1"
	took "undraining it" ctl pe1 undrain group "$1"
	took "draining all" ctl pe1 drain
	took "undraining all" then_until "ctl pe1 undrain" all_operational
	commands_and_sessions
}

width_addresses()
{
	local last

	printf -v last 06:00:00:%02x:%02x:%02x $(($1 - 1 >> 16)) $(($1 - 1 >> 8 & 255)) $(($1 - 1 & 255))
	domain_wires mode=balance-xor
	fdb_batch "$1" '"g1"' static > "$WORK/batch"
	took "adding them, with no mclag" bridgen pe1 -batch "$WORK/batch"
	start_daemon 2
	took "mclagd starts, until the peer has all" then_until "start_daemon 1" knows 2 "$last" g1
	ready
	took "bridge fdb show" bridgen pe2 fdb show br br0
	took "mclagctl mac" ctl pe2 mac
	commands_and_sessions
}

bench_width()
{
	local -A NODE_LINES=([all]=$QUICK_RETURN)
	local -A sizes=([gateways]="400 4000" [vxlan]="100 1000" [bridges]="6 64" [groups]="100 1000"
			[addresses]="20000 200000")
	local kind size

	for kind in ${ONLY:-gateways vxlan bridges groups addresses}; do
		for size in ${sizes[$kind]}; do
			echo "Width: $size $kind"
			"width_$kind" "$size"
		done
	done
}
