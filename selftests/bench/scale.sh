# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Many addresses and many groups, with mclagd.

# At most 1021: a bridge has 1,023 ports.
read -ra GROUP_COUNTS <<< "${GROUP_COUNTS:-1 100 1021}"
QUICK_RETURN=$'boot-timeout = 600s\nrelay-damp-penalty = 0\nrevert-hold = 100'
TRACING=/sys/kernel/tracing

resident_kib()
{
	awk '/^RssAnon/ { print $2 }' "/proc/${PIDS[pe$1]}/status"
}

slab_kib()
{
	sync && echo 3 > /proc/sys/vm/drop_caches
	awk '/^(Slab|Percpu):/ { sum += $2 } END { print sum }' /proc/meminfo
}

# fdb_batch COUNT DEV-EXPRESSION STATE: addresses from $MANY up
fdb_batch()
{
	awk -v n="$1" 'BEGIN { for (i = 0; i < n; i++)
		printf "fdb replace 06:00:00:%02x:%02x:%02x dev %s master '"$3"' vlan 1\n",
			i / 65536, i / 256 % 256, i % 256, '"$2"' }'
}

# logged_at PE PATTERN: milliseconds of the last such line
logged_at()
{
	ctl "pe$1" -j -p log | grep -E "$2" | tail -n 1 | grep -oE '[0-9]{13}'
}

# Seen without a request that would take time from the daemon.
await_entry()
{
	until bridgen "pe$1" fdb get "$2" br br0 vlan 1 > /dev/null 2>&1; do
		nap 0.1
	done
}

bench_macs()
{
	local count last run RATE=1000

	echo "Addresses: a pair, 802.3ad"
	domain
	for count in 100 100000; do
		last=$(printf 06:00:00:%02x:%02x:%02x $((count - 1 >> 16)) $((count - 1 >> 8 & 255)) \
			$((count - 1 & 255)))
		fdb_batch $count '"g1"' static > "$WORK/batch"
		bridgen pe1 -batch "$WORK/batch"
		await_entry 2 "$last"
		for ((run = 0; run < (RUNS + 1) / 2; run++)); do
			reap pe2
			bridgen pe2 fdb flush dev br0 brport g1 nopermanent
			timed "$count batch" bridgen pe2 -batch "$WORK/batch"
			bridgen pe2 fdb flush dev br0 brport g1 nopermanent
			start_daemon 2
			await_entry 2 "$last"
			sample "$count sync" $((${EPOCHREALTIME/./} / 1000 - $(logged_at 2 "session to PE 1: up")))
			ready
			sample "$count resets" "$(session_stat 2 resets)"
		done
		row "$count addresses: bridge -batch, ms" "$(stats "$count batch")"
		row "    session up to last entry in the peer's bridge, ms" "$(stats "$count sync")"
		row "    sessions lost meanwhile" "$(stats "$count resets")"

		probe clear
		probe stream known "${NS}h1" eth0 "$(host_mac 1)" $MANY macs $count
		for ((run = 0; run < (RUNS + 1) / 2; run++)); do
			lost_around "$count addresses" ce "ipn ce link set pe1g1m1 down" "plug 1"
		done
		report_lost "$count addresses"
		probe clear
	done
	bench_move
}

# From the frame that shows the move to the peer's entry, by tracepoint.
bench_move()
{
	local run

	echo 1 > $TRACING/events/bridge/br_fdb_update/enable
	echo 1 > $TRACING/events/bridge/br_fdb_add/enable
	for ((run = 0; run <= 2 * RUNS; run++)); do
		: > $TRACING/trace
		hello "h$((run % 2 + 1))" eth0 02:00:00:00:dd:dd
		nap 0.5
		sample move "$(awk '/dd:dd/ { for (i = 1; $i !~ /^[0-9.]+:$/; i++); at = $i + 0 }
			/update.*dd:dd/ { from = at } /add: dev to.*dd:dd/ { print (at - from) * 1000; exit }
			' $TRACING/trace)"
	done
	echo 0 > $TRACING/events/bridge/enable
	row "a move is followed by the peer, ms" "$(stats move %.1f)"
}

all_legs()
{
	ipn ce link set group 1 "$1"
}

all_operational()
{
	settled && ! says 'relay-state [^o]' ctl pe2 group show
}

# The kernel acts on only 200 changes of carrier a second.
ce_is_up()
{
	local dev

	for dev in pe1g1m1 pe2g1m1 g1; do
		says 'state UP' ipn ce link show $dev || return
	done
}

group_commands()
{
	local run

	for ((run = 0; run < RUNS; run++)); do
		timed "$1 ip" ipn pe1 -d link show
		timed "$1 status" ctl pe1
		timed "$1 dump" ctl pe1 group show
		signal_daemon 1 HUP
		timed "$1 reload" ctl pe1 wait
	done
	row "$1 groups: mclagd's start, making them, ms" "$(stats "$1 create")"
	row "    group show, ms" "$(stats "$1 dump")"
	row "    reload, ms" "$(stats "$1 reload")"
	row "    status, ms" "$(stats "$1 status")"
	row "    ip -d link show, ms" "$(stats "$1 ip")"
}

group_failures()
{
	local RATE=1000

	probe_start
	fdb_batch "$1" '"g" i + 1' static | bridgen pe1 -batch -
	probe tap all "${NS}ce" any
	probe stream known "${NS}h1" eth0 "$(host_mac 1)" $MANY macs "$1"
	lost_around "$1 groups" all "all_legs down" "all_legs up"
	report_lost "$1 groups"
	probe_stop
}

flood_cost()
{
	pktgen "$1 healthy floods" $BROADCAST $((20000 / $1 + 20))
	all_legs down
	await not says 'icl-state [^a]' ctl pe1 group show
	count_at pe2 to1 ether daddr $BROADCAST
	pktgen "$1 isolated floods" $BROADCAST 50
	row "    all isolated: frames on the ICL for each flood" $(($(counted pe2) / 50))
	pktgen "$1 isolated floods" $BROADCAST $((20000 / $1 + 20))
	row "    floods a second, healthy and all isolated" \
		"${SAMPLES[$1 healthy floods]# } and ${SAMPLES[$1 isolated floods]##* }"
	all_legs up
	await all_operational && await ce_is_up
}

flaps()
{
	local i

	for ((i = 0; i < $1; i++)); do
		echo "link set pe1g1m1 down"
		nap 0.02
		echo "link set pe1g1m1 up"
		nap 0.04
	done | ipn ce -batch -
	await all_operational
}

# The module's own share is what a group takes beyond a dummy slave.
module_memory()
{
	local before with

	fdb_batch 100000 '"host"' static | bridgen pe1 -batch -
	await_entry 2 06:00:00:01:86:9f
	timed "mac show" ctl pe2 mac show
	timed "fdb show" bridgen pe2 fdb show br br0
	row "    100,000 addresses: mac show and bridge fdb show, ms" \
		"${SAMPLES[mac show]# } and${SAMPLES[fdb show]}"
	row "    mclagd's peak with them, KiB" "$(peak_kib 1) and $(peak_kib 2)"
	reap pe1
	reap pe2
	with=$(slab_kib)
	ipn pe1 -o link show type mclag | awk -F'[:@ ]+' '{ print "link set", $2, "group 77" }
		END { print "link del group 77" }' | ipn pe1 -batch -
	before=$(slab_kib)
	for ((i = 1; i <= $1; i++)); do
		echo "link add d$i master g$i type dummy"
	done | ipn pe1 -batch -
	row "    KiB a group, and for a dummy slave in its place" \
		"$(awk "BEGIN { printf \"%.1f and %.1f\", ($with - $before) / $1, ($(slab_kib) - $before) / $1 }")"
}

bench_groups()
{
	local count run memory
	local -A NODE_LINES=([all]=$QUICK_RETURN)

	echo "Groups: a pair, balance-xor with miimon 1000"

	# Every copy of a flood waits in one queue for the far end of its veth.
	sysctl -qw net.core.netdev_max_backlog=100000
	for count in "${GROUP_COUNTS[@]}"; do
		domain_wires groups="$count" mode=balance-xor bare=1 miimon=$((count > 1 ? 1000 : 10)) vlans=1
		start_daemon 1
		timed "$count create" await logged pe1 ^started
		start_daemon 2
		ready && await all_operational && await ce_is_up && introduce || return
		probe_stop
		group_commands "$count"
		for ((run = 0; run < 2 * RUNS; run++)); do
			pktgen "$count frames" "$(ce_mac)"
		done
		row "    healthy frames/s" "$(stats "$count frames")"
		group_failures "$count"
		flood_cost "$count"
		if ((count == 1)); then
			flaps 50
			memory="$(resident_kib 1) $(slab_kib)"
			flaps 1100
			row "    KiB of mclagd and of slab, before and after $(field 1 flaps) flaps" \
				"$memory, $(resident_kib 1) $(slab_kib)"
		fi
	done
	module_memory "$count"
}
