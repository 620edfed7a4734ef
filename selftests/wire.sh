#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Which frames cross an ICL plain. There is no mclagd, so each test sets every
# PE's FDB itself: whatever they say, the CE gets each frame once.
source "$(dirname "$0")/lib/topo.sh"

# Behind the CE, and never heard by any PE.
QUIET=02:00:00:00:0c:01

pair()
{
	topo mode=balance-xor heartbeat=50 "$@" && forget 1 2
}

# fdb PE MAC DEV
fdb()
{
	bridgen "pe$1" fdb replace "$2" dev "$3" master static vlan 1
}

forget()
{
	local i

	for i; do
		bridgen "pe$i" fdb flush dev br0 static
		fdb_commands "$i" | bridgen "pe$i" -batch -
	done
}

# crossing STREAM: leaves in $OUT how its frames come to pe2, "plain" or the mark's kind
crossing()
{
	local kinds=(group flood) frame

	probe pause
	probe grab "${NS}pe2" to1 "$1"
	frame=${ANSWER[0]:24}
	frame=${frame#8100????}
	OUT=plain
	[[ $frame != 88b602* ]] || OUT=${kinds[16#${frame:6:2}]}
}

crosses_as()
{
	crossing "$1"
	check_that "$1 crosses as" "$OUT" = "$2"
}

test_known_unicast_is_plain()
{
	local name packets bytes

	pair || return
	pull 1
	stream known h1 "$(ce_mac)" "ce legs"
	stream tagged h1 "$(ce_mac)" "ce legs" vid 10
	stream stripped h1 "$(ce_mac)" "ce legs" vid 20
	stream host h1 "$(host_mac 2)" h2
	for name in known tagged stripped host; do
		crosses_as $name plain
	done
	verify redirected

	probe clear
	stream_tcp
	packets=$(link_stat pe1 to2 tx packets) bytes=$(link_stat pe1 to2 tx bytes)
	verify "TCP alone"
	packets=$(($(link_stat pe1 to2 tx packets) - packets))

	# How much TCP puts in one depends on its pace; a segment is 1,514 bytes at most.
	check_that "bytes per GSO packet on the ICL" \
		$((($(link_stat pe1 to2 tx bytes) - bytes) / packets)) -gt 1600
	check_that returned "$(icl_field 2 returned)" -eq 0
	plug 1
}

test_unknown_here_known_there()
{
	pair || return
	fdb 2 $QUIET g1
	stream unknown h1 $QUIET "ce legs"
	crosses_as unknown flood
	verify healthy
	flow
	pull 1
	verify isolated
	plug 1
}

# Each way for pe2's FDB to be behind pe1's. Nothing is lost or flooded for it.
test_known_here_but_not_there()
{
	local stale returned

	pair || return
	pull 1
	fdb 1 $QUIET g1
	stream known h1 $QUIET "ce legs" len 1514
	for stale in true "fdb 2 $QUIET to1" "eval fdb 2 $QUIET g1; fdb 2 $(host_mac 1) g1"; do
		probe pause
		$stale
		returned=$(icl_field 2 returned)
		flow $((2 * RATE))
		verify "$stale"

		# After one return, frames are marked for a while.
		returned=$(($(icl_field 2 returned) - returned))
		check_that returned $returned -gt 0
		check_that returned $returned -lt "$RATE"
	done
	plug 1
}

test_host_unknown_at_its_own_pe()
{
	pair || return
	fdb 1 $QUIET to2
	stream lost h1 $QUIET h2
	verify "flooded to pe2's hosts alone"
}

# pe1 takes the CE's second address for a host of pe2's.
test_nothing_goes_back_to_its_group()
{
	pair || return
	fdb 1 $QUIET to2
	fdb 2 $QUIET g1
	probe stream echo "${NS}ce" pe1g1m1 "$(ce_mac)" $QUIET
	WANT[echo]=
	verify "between two addresses of one CE"
}

test_learned_in_mid_flood()
{
	local RATE=500 i

	pair || return
	fdb 2 $QUIET g1
	stream changing h1 $QUIET "ce legs"
	for ((i = 0; i < 1500; i++)); do
		printf "fdb %s $QUIET dev g1 master static vlan 1\n" add del
	done > "$WORK/batch"
	flow
	check bridgen pe1 -batch "$WORK/batch"
	pull 1
	check bridgen pe1 -batch "$WORK/batch"
	verify "while the address comes and goes"
	plug 1
}

test_both_isolated_no_ping_pong()
{
	pair || return
	pull 1
	pull 2
	probe pause
	stream known1 h1 "$(ce_mac)" icl
	stream known2 h2 "$(ce_mac)" icl
	probe tap icl "${NS}pe1" to2
	probe tap icl "${NS}pe2" to1
	verify "each crosses once"
	cleanup
}

test_floods_obey_blocking()
{
	local end

	pair || return
	pull 1
	stream known h1 "$(ce_mac)" "ce legs"
	stream unknown h1 $NOBODY "ce legs"
	stream host h1 "$(host_mac 2)" ""
	for end in "pe1 icl set to2" "pe2 icl set to1"; do
		# shellcheck disable=SC2086
		check ctl $end blocked on
		verify "$end blocked"
		# shellcheck disable=SC2086
		check ctl $end blocked off
	done
	plug 1
}

# The host's port and the ICL take more than any bond, and so more than a mark fits.
test_no_room_for_a_mark()
{
	local i

	pair || return
	for i in 1 2; do
		ipn pe$i link set host mtu 9000
		ipn h$i link set eth0 mtu 9000
	done
	fdb 1 $QUIET to2
	stream unknown h1 $NOBODY h2 len 9014 vid 10
	stream stale h1 $QUIET h2 len 9014
	verify "at the ICL's MTU"
	cleanup
}

test_vlan_device_is_left_alone()
{
	local i

	pair vlans=0 || return
	for i in 1 2; do
		ipn pe$i link add link to$((3 - i)) name iccp up type vlan id 4094
	done
	probe stream own "${NS}pe1" iccp "$(host_mac 9)" $NOBODY
	crosses_as own plain
	check_that returned "$(icl_field 2 returned)" -eq 0
	cleanup
}

# Through a bridge that does not filter VLANs, and with two tags through one that does.
test_hosts_stay_out_of_a_vlan_device()
{
	local vlans i tags=(81000ffe 8100000181000ffe) frame

	for vlans in 0 1; do
		pair vlans=$vlans || return
		for i in 1 2; do
			ipn pe$i link add link to$((3 - i)) name iccp up type vlan id 4094
		done
		frame=ffffffffffff020000000001${tags[vlans]}88b5$(printf %092d 0)
		probe raw "${NS}h1" eth0 "$frame"
		probe raw "${NS}pe1" iccp "${frame/${tags[vlans]}/}"
		probe pause
		check_that "frames that reach it" "$(link_stat pe2 iccp rx packets)" -eq 1
		check_that "frames stopped" "$(icl_field 1 drop_forged)" -eq 1
	done
	cleanup
}

# All that PE receives on DEV goes through an ifb.
through_ifb()
{
	check ipn "pe$1" link add "ifb-$2" up type ifb
	check tc -n "${NS}pe$1" -batch - <<-END
		qdisc add dev $2 ingress
		filter add dev $2 ingress matchall action mirred egress redirect dev ifb-$2
	END
}

test_ifb()
{
	pair || return
	through_ifb 1 host
	through_ifb 1 g1
	through_ifb 2 to1
	streams_of_every_kind
	verify healthy
	flow
	pull 1
	verify isolated
	check_that "frames through the ICL's ifb" "$(link_stat pe2 ifb-to1 tx packets)" -gt 100
	cleanup
}

# fragments_at NS DEV COUNT: after one datagram of three from h1
fragments_at()
{
	count_at "$1" "$2" ip6 daddr ff02::99
	inside h1 bash -c 'dd if=/dev/zero bs=4000 count=1 status=none > /dev/udp/ff02::99%eth0/9'
	probe pause
	check_that "fragments at $1" "$(counted "$1")" -eq "$3"
}

test_reassembled_flood()
{
	local i

	pair ipv6=1 || return
	for i in 1 2; do
		check inside pe$i nft -f - <<-END
			table bridge track {
				chain forward {
					type filter hook forward priority 0
					ct state new counter
				}
			}
		END
	done
	fragments_at ce g1 3
	fragments_at h2 eth0 3
	for i in 1 2; do
		bridgen pe$i link set dev host isolated on
	done
	fragments_at h2 eth0 0
	cleanup
}

# icl_frames_per_flood COUNT: the bridge's own copy counts
icl_frames_per_flood()
{
	probe report
	count_at pe2 to1 ether daddr $BROADCAST
	flow
	probe pause
	probe timeline flood h2
	check_that "frames on the ICL" "$(counted pe2)" -eq $(($1 * ${#ANSWER[0]}))
}

# Groups 2 and 5 keep their legs, a rule keeps the flood from 7, and 9 is not in its VLAN.
test_one_copy_for_many_groups()
{
	local g taps=h2

	pair groups=9 bare=1 || return
	for g in 2 3 4 5 6 7 8 9; do
		probe tap "g$g" "${NS}ce" "pe1g${g}m1"
		probe tap "g$g" "${NS}ce" "pe2g${g}m1"
	done
	for g in 1 3 4 6 7 8 9; do
		unplug ce "pe1g${g}m1"
	done
	bridgen pe1 vlan del dev g9 vid 10
	check inside pe1 nft -f - <<-END
		table bridge rules {
			chain forward {
				type filter hook forward priority 0
				oif g7 drop
			}
		}
	END
	taps+=" ce legs g2 g3 g4 g5 g6 g8"
	stream flood h1 $BROADCAST "$taps" vid 10
	icl_frames_per_flood 2
	verify "a short flood"

	# This leaves room for two ranges in a frame, and there are four.
	ipn pe1 link set to2 mtu 1516
	probe clear
	stream flood h1 $BROADCAST "$taps" vid 10 len 1514
	icl_frames_per_flood 3
	stream unknown h1 $NOBODY "$taps" vid 10
	probe stream from-g2 "${NS}ce" pe1g2m1 $QUIET $BROADCAST vid 10
	WANT[from-g2]=" h1 ${taps/ g2/} " WANT_VID[from-g2]=10
	verify "long floods, and others"
	cleanup
}

# Only pe2 has heartbeats on, so pe1 does not mark its floods.
test_before_the_first_heartbeat()
{
	topo mode=balance-xor || return
	check ctl pe2 icl set to1 heartbeat 50
	fdb 2 $QUIET g1
	stream unknown h1 $QUIET "ce legs"
	crosses_as unknown plain
	verify "with no agreement"
	flow
	check ctl pe1 icl set to2 heartbeat 50
	await all_plain
	verify "as it is reached"
	crosses_as unknown flood
	cleanup
}

# Unknown on pe1, behind an ICL on pe2, and behind the group on pe3.
test_chain_keeps_a_flood_a_flood()
{
	pair pes=3 || return
	fdb 2 $QUIET to3
	fdb 3 $QUIET g1
	stream unknown h1 $QUIET "ce legs"
	verify "through pe2's bridge"
}

test_chain_relays_plain_frames()
{
	pair pes=3 || return
	streams_everywhere
	flow
	pull 1
	pull 2
	verify "two hops"
	crosses_as known1 plain

	# The bridge would drop these, since its backup port is where they came in.
	bridgen pe2 link set dev g1 backup_port to1
	fdb 2 "$(ce_mac)" g1
	flow
	ipn pe2 link set g1 down
	verify "with pe2's bond down"
	cleanup
}

# pe2 prefers pe1, and here never hears its beacons say that it is a dead end.
test_dead_end_returns_the_frame()
{
	pair pes=3 || return
	drop_at pe2 to1 ingress ether type 0x88b6 @nh,8,8 5
	streams_down 2
	pull 2
	flow
	pull 1
	verify "by way of pe3"
	check_that "frames sent back" "$(field 1 relayed)" -gt 0
	cleanup
}

tests_run known_unicast_is_plain unknown_here_known_there known_here_but_not_there \
	host_unknown_at_its_own_pe nothing_goes_back_to_its_group learned_in_mid_flood \
	floods_obey_blocking no_room_for_a_mark both_isolated_no_ping_pong \
	vlan_device_is_left_alone hosts_stay_out_of_a_vlan_device ifb reassembled_flood \
	one_copy_for_many_groups before_the_first_heartbeat chain_keeps_a_flood_a_flood \
	chain_relays_plain_frames dead_end_returns_the_frame
