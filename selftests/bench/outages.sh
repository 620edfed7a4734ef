# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# How long frames are lost for, with default settings: from the first that any stream
# loses to the last.

# outage NAME "STREAM TAP"...
outage()
{
	local pair before after longest=0

	flow "$RATE"
	probe pause
	for pair in "${@:2}"; do
		probe timeline "$pair"
		[[ ${ANSWER[0]} =~ ^([^0]*)0.*$ ]] || continue
		before=${#BASH_REMATCH[1]}
		[[ ${ANSWER[0]} =~ ^.*0([^0]*)$ ]]
		after=${#BASH_REMATCH[1]}
		longest=$((${#ANSWER[0]} - before - after > longest ? ${#ANSWER[0]} - before - after : longest))
	done
	probe report
	sample "$1" $((longest * 1000 / RATE))
}

# Each run meets the timers in another phase.
lead_in()
{
	await healthy
	probe report
	flow $((RATE / 10 + RANDOM % (RATE / 10)))
}

pair_outages()
{
	local run

	stream known h1 "$(ce_mac)" ce
	stream up ce "$(host_mac 1)" h1
	for ((run = 0; run < RUNS; run++)); do
		lead_in
		ipn pe2 link set to1 down
		outage "$1: the ICL loses carrier" "known ce" "up h1"
		icls_up 2

		lead_in
		tc -n "${NS}pe2" qdisc add dev to1 root netem loss 100%
		outage "$1: the ICL freezes" "known ce" "up h1"
		tc -n "${NS}pe2" qdisc del dev to1 root
	done
}

winner_dies()
{
	local run

	for ((run = 0; run < RUNS; run++)); do
		await healthy && introduce
		probe clear
		stream up2 ce "$(host_mac 2)" h2
		stream known2 h2 "$(ce_mac)" ce
		ipn pe2 link set to1 down
		await not ce_distributes_on pe2g1m1
		flow $((RATE + RANDOM % (RATE / 10)))

		# Its hosts are cut off until then, so the outage is what follows.
		probe report
		probe run "$RATE"
		ipn pe1 -batch - <<< $'link set mgmt down\nlink set g1m1 down'
		outage "$1: the winner of a split dies" "known2 ce" "up2 h2"
		links_on 1
		icls_up 2
	done
}

standby_outage()
{
	local -A GROUP_LINES=([2]="standby = yes") NODE_LINES=([all]=$QUICK_RETURN)
	local run

	lag "$1"
	stream known h1 "$(ce_mac)" ce
	stream up ce "$(host_mac 1)" h1
	for ((run = 0; run < RUNS; run++)); do
		await is 2 hold standby
		flow $((3 * RATE + RANDOM % (RATE / 10)))
		probe report
		flow 20
		unplug ce pe1g1m1
		outage "$1: a standby takes over" "known ce" "up h1"
		plug 1
	done
}

ring_outage()
{
	local run i j

	domain pes=3 ring=1 mode=balance-xor
	for i in 1 2 3; do
		stream "to$i" "h$((i % 3 + 1))" "$(host_mac $i)" "h$i"
	done
	for ((run = 0; run < RUNS; run++)); do
		lead_in
		holds says 'pe([0-9]) +=+ +pe([0-9])' ctl pe1 topology
		i=${BASH_REMATCH[1]} j=${BASH_REMATCH[2]}
		ipn "pe$i" link set "to$j" down
		outage "ring: an ICL loses carrier" "to1 h1" "to2 h2" "to3 h3"
		icls_up "$i"
	done
}

# lag MODE: the CE notices a loss of carrier within a tick
lag()
{
	domain_wires mode="$1"
	ipn ce link set g1 type bond miimon 1
	start_domain && await ce_is_serving && introduce
}

ce_is_serving()
{
	is 1 state usable && says 'state UP' ipn ce link show g1
}

bench_outages()
{
	local mode name RATE=1000

	echo "Outages in ms, at $RATE frames/s"
	SAMPLES=()
	for mode in 802.3ad balance-xor; do
		lag $mode
		pair_outages $mode
		winner_dies $mode
		standby_outage $mode
	done
	ring_outage
	for name in "${!SAMPLES[@]}"; do
		row "$name" "$(stats "$name")"
	done | sort
}
