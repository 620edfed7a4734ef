# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# TCP from h1 to the CE, where members and the ICL are emulated cards. The stock
# arm redirects with backup_port, so the same plain frames take the same cables.

# rx_queue_counts: the packets that each of the ICL's queues has received at pe2
rx_queue_counts()
{
	inside pe2 ethtool -S to1 | awk '/rx_queue_[0-9]+_packets/ { print $2 }' | xargs
}

bench_cards()
{
	local TCP_SECONDS=1 before

	echo "Forwarding on cards: mclag as a ratio of the stock kernel"
	forwarding_wires mode=802.3ad
	measure_arms healthy flush mclag
	row "healthy: a bare bond, Mbit/s" "$(stats "healthy tcp flush")"
	row "    tcp, to a bare bond" "$(ratios "healthy tcp mclag" "healthy tcp flush")"
	row "    frames, to a bare bond" "$(ratios "healthy frames mclag" "healthy frames flush")"

	unplug ce pe1g1m1
	await not says LOWER_UP ipn pe1 link show g1m1
	STATE=active-member measure_arms redirected backup mclag
	row "redirected: plain over the ICL, Mbit/s" "$(stats "redirected tcp backup")"
	row "    tcp, to plain" "$(ratios "redirected tcp mclag" "redirected tcp backup")"
	row "    frames, to plain" "$(ratios "redirected frames mclag" "redirected frames backup")"
	row "    routed, to plain" "$(ratios "redirected routed mclag" "redirected routed backup")"

	T[heartbeat]=0
	STATE=active-member measure_arms marked backup mclag
	row "    tcp with every frame marked, to plain" "$(ratios "marked tcp mclag" "marked tcp backup")"

	T[heartbeat]=50
	arm mclag
	await all_plain
	before=$(rx_queue_counts)
	inside h1 iperf3 -c 203.0.113.101 -t $TCP_SECONDS -P 16 > /dev/null
	[[ -z $before ]] || row "packets of 16 flows in each receive queue" "$(awk '{
		for (i = 1; i <= NF / 2; i++) printf "%d ", $(i + NF / 2) - $i }' <<< "$before $(rx_queue_counts)")"
}
