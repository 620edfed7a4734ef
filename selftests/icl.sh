#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# When an ICL counts as alive: under load, with one silent link, and with a peer
# that is not what it should be.
source "$(dirname "$0")/lib/domain.sh"

BEACONS="ether daddr 03:6d:63:6c:61:67"

# Both logs show that they would have told of a failure.
never_failed()
{
	local i

	for i in 1 2; do
		holds logged pe$i 'ICL to PE .*alive'
		holds not logged pe$i 'ICL to PE .*failed|held.*split'
	done
}

# Ten times what the ICL carries, through a queue that knows no priority.
test_overload_is_no_failure()
{
	local RATE=200 i

	domain mode=balance-xor || return
	tc -n "${NS}pe1" -batch - <<-END
		qdisc add dev to2 root handle 1: tbf rate 1mbit burst 10k latency 50ms
		qdisc add dev to2 parent 1: pfifo limit 5
	END
	for i in 1 2 3 4; do
		stream "load$i" h1 "$(host_mac 2)" h2 len 1514
	done
	flow $((4 * RATE))
	verify_lossy overloaded
	check_that "frames that the queue dropped" "$LOST" -gt "$RATE"
	never_failed
	cleanup
}

beating()
{
	topo mode=balance-xor heartbeat=100 "$@"
}

icl_is()
{
	says "alive $2" ctl "pe$1" icl show
}

# Four heartbeats fail an idle ICL; a busy one lasts for forty.
test_frames_prolong_life()
{
	beating || return
	stream host h1 "$(host_mac 2)" h2
	flow
	drop_at pe2 to1 ingress "$BEACONS"
	flow "$RATE"
	holds icl_is 2 on
	await icl_is 2 off

	# And they never start one.
	flow "$RATE"
	holds icl_is 2 off
	undrop pe2
	await icl_is 2 on
}

test_lldp_proves_nothing()
{
	beating || return
	probe stream lldp "${NS}pe1" to2 "$(host_mac 9)" 01:80:c2:00:00:0e
	flow
	drop_at pe2 to1 ingress "$BEACONS"
	flow $((2 * RATE))
	holds icl_is 2 off
	undrop pe2
}

test_other_version_is_named()
{
	local padding

	beating || return
	printf -v padding %088d 0
	ipn pe1 link del g1-icl
	check ctl pe1 icl del to2
	await icl_is 2 off
	spawn_in h2 host tcpdump -lnei eth0 -Q in
	await logged host listening
	probe raw "${NS}pe1" to2 "036d636c6167020000000001""88b603$padding"
	await status_says 2 'critical: ICL to1: the peer runs another version'
	probe raw "${NS}pe1" to2 "036d636c6167020000000001""88a80fff$padding"
	probe raw "${NS}pe1" to2 "ffffffffffff020000000001""88b5$padding"
	await logged host 0x88b5
	holds not logged host 03:6d:63
	cleanup
}

# More than heartbeats alone could account for.
carries_flows()
{
	local before

	before=$(link_stat pe1 "$1" tx packets)
	flow 64
	(($(link_stat pe1 "$1" tx packets) > before + 90))
}

# silent_links MODE: each link in turn passes nothing from pe1
silent_links()
{
	local link

	domain icl=bond "iclmode=$1" || return
	stream known h1 "$(ce_mac)" "ce legs"
	stream host h1 "$(host_mac 2)" h2
	stream flood h1 $BROADCAST "ce legs h2"
	pull 1
	for link in a b; do
		flow
		drop_at pe2 to1$link ingress
		await status_says 1 "degraded: ICL to2: link to2$link is silent"
		measured "a silent link of a bonded ICL" 1000
		flow 64
		verify "without link $link"

		undrop pe2
		await not status_says 1 silent
		await carries_flows to2$link
		verify "with link $link again"
	done
	never_failed
	cleanup
}

test_silent_link_static()
{
	silent_links balance-xor
}

test_silent_link_lacp()
{
	silent_links 802.3ad
}

# Its bond has a slow miimon, so only the module can know.
test_link_loses_carrier()
{
	beating icl=bond || return
	ipn pe1 link set to2 type bond miimon 5000
	stream host h1 "$(host_mac 2)" h2
	flow
	probe cut "${NS}pe1" to2a
	unplug pe2 to1a
	probe noticed
	flow 64
	verify "on the other link"
	holds icl_is 1 on
	cleanup
}

tests_run overload_is_no_failure frames_prolong_life lldp_proves_nothing other_version_is_named \
	silent_link_static silent_link_lacp link_loses_carrier
