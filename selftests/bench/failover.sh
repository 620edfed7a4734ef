# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Frames around a failure and a return. The sender never pauses.

# The CE speaks from each of COUNT addresses, from $MANY up, on the leg to PE.
announce_many()
{
	probe clear
	probe stream hello "${NS}ce" "pe$1g1m1" $MANY $NOBODY macs "$2" vary-src
	probe run 5000
	probe rounds "$2"
	probe pause
	probe clear
}

# plot_data INDEX: frames delivered in each 50 ms, for failover.gp
plot_data()
{
	probe timeline known ce
	awk -v block="$1" -v bin=$((RATE / 20)) '{
		for (i = 0; i + bin <= length($0); i += bin) {
			for (j = sum = 0; j < bin; j++) sum += substr($0, i + j + 1, 1)
			print block, i / bin / 20, 100 * sum / bin
		} }' <<< "${ANSWER[0]}" >> "${MCLAG_OUT:-$WORK}/failover.dat"
}

# take NAME PLOT-INDEX: samples the tally
take()
{
	local lost doubled flooded

	probe pause
	((run > 1)) || plot_data "$2"
	tally "${3-}"
	read -r _ lost doubled flooded <<< "$TALLY"
	sample "$1 lost" "$lost"
	sample "$1 doubled" "$doubled"
	sample "$1 flooded" "$flooded"
}

# fail_and_return NAME PLOT-INDEX
fail_and_return()
{
	flow $((RATE / 2))
	pull 1
	flow $((RATE * 3 / 2))
	take "$1 failure" "$2"
	sample "$1 early" "$EARLY"
	flow $((RATE / 2))
	plug 1
	flow $((RATE * 9 / 2))
	take "$1 return" $(($2 + 1))
}

bench_failover()
{
	local arms=("flush 100" "backup 100" "backup 1" "mclag 100") run n RATE=2000

	echo "Failover: 802.3ad, $RATE frames/s to 256 addresses"
	wires
	probe_start
	for ((run = 1; run <= RUNS; run++)); do
		for n in 0 1 2 3; do
			# shellcheck disable=SC2086
			arm ${arms[n]}
			await collects 1 && await collects 2
			((n < 3)) || await settled
			announce_many 2 256
			announce_many 1 256
			announce_many 2 $((n ? 256 : 1))
			((n)) || bridgen pe2 fdb flush dev br0 brport to1 dynamic
			probe stream known "${NS}h1" eth0 "$(host_mac 1)" $MANY macs 256
			fail_and_return "${arms[n]}" $((2 * n))
		done
	done
	for n in "${arms[@]}"; do
		row "${n/ /, miimon }: lost after carrier fell" "$(stats "$n failure lost")"
		row "    lost before carrier fell" "$(stats "$n early")"
		row "    flooded on failure" "$(stats "$n failure flooded")"
		row "    lost on return" "$(stats "$n return lost")"
		row "    doubled on return" "$(stats "$n return doubled")"
	done
}

# lost_around NAME TAP "FAIL..." "MEND...": with the sender held while the veths
# close, so that whatever is lost was handed to a dead member
lost_around()
{
	local run=2

	flow 100
	probe pause
	$3
	flow "$RATE"
	take "$1 failure" 0 "$2"
	flow 100
	$4
	await settled 1
	flow 100
	take "$1 return" 0 "$2"
}

report_lost()
{
	row "$1: lost after carrier loss" "$(stats "$1 failure lost")"
	row "    lost on return" "$(stats "$1 return lost")"
}

bench_hops()
{
	local hops i RATE=1000

	echo "Hops: a chain of 9 without helpers, balance-xor, $RATE frames/s"
	topo pes=9 mode=balance-xor
	ctl pe1 group set 1 damp-penalty 0
	probe stream known "${NS}h1" eth0 "$(host_mac 1)" "$(ce_mac)"
	for hops in 1 2 4 8; do
		for ((i = 2; i <= hops; i++)); do
			ipn ce link set "pe${i}g1m1" down
		done
		for ((i = 0; i < RUNS; i++)); do
			lost_around "$hops hops" ce "ipn ce link set pe1g1m1 down" "plug 1"
		done
		report_lost "$hops hops"
	done
}
