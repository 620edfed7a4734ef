#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Three PEs and more: the relay, standby groups, chains and rings.
source "$(dirname "$0")/lib/domain.sh"

# relay_messages CAPTURE: "FROM>TO TYPE ORIGINATOR HOPS [STATUS]", Liveness apart
relay_messages()
{
	dissect "$1" -Y mclag.relay.summary -T fields -E aggregator=, -e ip.src -e ip.dst \
		-e mclag.relay.summary | sed 's/192\.0\.2\.//g' |
		awk -F'\t' '{ n = split($3, m, ","); for (i = 1; i <= n; i++) print $1 ">" $2, m[i] }'
}

test_combined_sequence()
{
	local seen expected

	needs tshark && domain pes=3 || return

	# A slow start may have used up the numbers before the wrap.
	reap pe1
	start_daemon 1
	ready && await healthy || return
	capture wire pe2 any tcp port 646
	capture marks pe3 to2
	streams_everywhere
	flow

	pull 2
	await is 1 relay_state serving
	holds is 2 path '\[2,1\]'
	pull 1
	await is 1 path '\[1,2,3\]'
	await is 3 relay_state serving
	holds is 2 relay_state relaying
	holds is 1 relay_state requesting
	holds is 1 serving 3
	flow $((2 * RATE))
	verify "served by pe3"
	reap marks

	flow
	plug 1
	await is 1 relay_state operational
	plug 2
	await healthy
	verify "on return"
	reap wire

	relay_messages wire > "$WORK/messages.log"
	seen=$(grep ' from 1 ' "$WORK/messages.log" | grep -v Liveness | sed 's/ seq [0-9]*//')
	expected="1>2 Failover-Request from 1 hops 1 group 1
		2>3 Failover-Request from 1 hops 2 group 1
		3>2 Failover-Response from 1 hops 1 group 1 Success
		2>1 Failover-Response from 1 hops 2 group 1 Success
		1>2 Revert-Request from 1 hops 1 group 1
		2>3 Revert-Request from 1 hops 2 group 1
		3>2 Revert-Response from 1 hops 1 group 1
		2>1 Revert-Response from 1 hops 2 group 1"
	check_that "pe1's sequence" "$seen" = "${expected//$'\t'/}"
	for seen in '1>2' '2>1' '2>3' '3>2'; do
		holds logged messages "^$seen Liveness"
	done

	# The sequence numbers start just short of wrapping, as jiffies do.
	holds logged messages "Failover-Request from 1 seq 655"
	holds logged messages "Revert-Request from 1 seq [0-9]{1,2} "
	holds says $'1\t2\t10' dissect marks -Y mclag.mark.hops==2 -T fields -e mclag.mark.group \
		-e mclag.mark.hops -e mclag.mark.vid
}

stranded()
{
	is "$1" last_status 'no-resource|loop-detected' && status_says "$1" 'Status +critical'
}

all_drops()
{
	local i total=0

	for i in $(pes); do
		total=$((total + $(field "$i" drop_no_path) + $(field "$i" drop_hop_limit)))
	done
	echo $total
}

with_no_member_anywhere()
{
	local i drops sent=0 line

	for i in $(pes); do
		await stranded "$i"
		await not knows "$i" "$(ce_mac)" g1
	done

	# As on one bridge, the CE's address is now unknown.
	probe clear
	for i in $(pes); do
		stream "known$i" "h$i" "$(ce_mac)" "$(pes | grep -vx "$i" | xargs printf 'h%d ')"
	done
	drops=$(all_drops)
	verify "no member"
	for line in "${ANSWER[@]}"; do
		[[ ! $line =~ ^known[0-9]+\ ce\ ([0-9]+) ]] || sent=$((sent + BASH_REMATCH[1]))
	done
	check_that "counted drops" $(($(all_drops) - drops)) -eq $sent
	probe clear
	streams_everywhere
}

ce_uses()
{
	if [[ ${T[mode]} == 802.3ad ]]; then
		ce_distributes_on "$1"
	else
		says 'mii_status UP' ipn ce -d link show "$1"
	fi
}

# In Gray code, so that each step pulls or plugs one cable.
every_subset()
{
	local step isolated=0 next i all=$(((1 << T[pes]) - 1))

	streams_everywhere
	for ((step = 1; step <= all + 1; step++)); do
		next=$((step > all ? 0 : step ^ step >> 1))
		for ((i = 1; (isolated ^ next) != 1 << (i - 1); i++)); do :; done
		((isolated == all)) || flow 5
		if ((next > isolated)); then
			pull $i
		else
			plug $i
			await is $i state usable
		fi
		if ((next == all)); then
			with_no_member_anywhere
		else
			if ((isolated == all)); then
				await all_served $next && await ce_uses "pe${i}g1m1" && introduce
			fi
			verify "isolated $isolated, then $next"
		fi
		isolated=$next
	done
	await healthy
}

all_served()
{
	local i

	for i in $(pes); do
		(($1 >> (i - 1) & 1)) || continue

		# The last answer may be to an earlier request.
		is "$i" last_status success && [[ $OUT == *'"serving":'* ]] || return
	done
}

test_chain_subsets()
{
	domain pes=3 || return
	every_subset
}

test_simultaneous_originators()
{
	domain pes=3 || return
	streams_everywhere
	flow
	between_frames ipn ce -batch - <<< $'link set pe1g1m1 down\nlink set pe3g1m1 down'
	await all_served 5
	holds is 2 relay_state serving

	# One revert must leave the other's path standing.
	plug 1
	await is 1 relay_state operational
	holds is 2 relay_state serving
	holds is 3 path '\[3,2\]'
	plug 3
	await healthy
	verify "both at once"
}

test_originator_restarts()
{
	domain pes=3 || return
	streams_everywhere
	flow
	pull 2
	pull 1
	await all_served 3
	reap pe1 KILL
	start_daemon 1
	await is 1 last_status success
	holds is 1 path '\[1,2,3\]'
	plug 1
	plug 2
	await healthy
	verify "across the restart"
}

test_relay_freezes()
{
	domain pes=3 || return
	streams_everywhere
	flow
	pull 2
	pull 1
	await all_served 3
	signal_daemon 2 STOP
	await status_says 1 'Session +down'
	await status_says 3 'Session +down'
	verify "while frozen"
	flow
	signal_daemon 2 CONT
	await status_says 1 'Session +up'
	await status_says 3 'Session +up'
	await all_served 3
	plug 1
	plug 2
	await healthy
	verify thawed
}

# pe3 is retired and then brought back, by reloading the other two.
test_peer_removed_and_added()
{
	domain pes=3 || return
	check ctl pe3 drain force
	ipn pe3 -batch - <<< $'link set to2 down\nlink set mgmt down'
	T[pes]=2
	streams_everywhere
	flow
	reconfigure 1 2
	await healthy
	holds not says to3 ctl pe2 icl show
	verify "with pe3 gone"

	T[pes]=3
	UNJUDGED=h3
	flow
	reconfigure 1 2
	await says to3 ctl pe2 icl show
	ipn pe3 link set mgmt up
	icls_up 3
	check ctl pe3 undrain
	await healthy
	verify "with pe3 back"
}

test_standby()
{
	local -A GROUP_LINES=([3]="standby = yes")

	domain_wires pes=3
	start_domain && await status_says 3 'Status +ok.*operational +to2' && introduce || return
	holds is 3 hold standby
	await not ce_distributes_on pe3g1m1
	streams_everywhere
	flow
	pull 1
	await all_served 1
	verify "served by pe2"
	holds is 3 hold standby

	flow
	pull 2
	await is 1 serving 3
	await ce_distributes_on pe3g1m1
	measured "the last active member, with a standby behind it" 1500
	verify "served by the standby"

	flow
	plug 1
	plug 2
	await is 3 hold standby
	await not ce_distributes_on pe3g1m1
	verify "on the revert"
	cleanup
}

BLOCKED=

# Leaves "I J" in $BLOCKED if exactly one ICL of the ring is.
one_icl_blocked()
{
	says 'pe([0-9]+) +--\|-- +pe([0-9]+)' ctl pe1 topology &&
		BLOCKED="${BASH_REMATCH[1]} ${BASH_REMATCH[2]}" &&
		(($(grep -c blocked <<< "$OUT") == 1))
}

test_ring_start()
{
	local i

	domain_wires pes=4 ring=1 mode=balance-xor
	for i in $(pes); do
		stream "flood$i" "h$i" $BROADCAST "$(everyone_but "h$i")"
	done
	flow
	start_domain && await healthy || return
	verify_lossy "from the start"
	holds one_icl_blocked
	BUILT="domain pes=4 ring=1 mode=balance-xor"
}

test_ring_subsets()
{
	domain pes=4 ring=1 mode=balance-xor || return
	every_subset
}

test_ring_icl_fails()
{
	local i

	domain pes=4 ring=1 mode=balance-xor || return
	holds one_icl_blocked
	holds test "$BLOCKED" != "1 2"
	pull 1
	streams_down 1 2 3 4
	flow
	ipn pe1 link set to2 down
	await says '^[^|]*pe1 +--X-- +pe2[^|]*$' ctl pe1 topology
	await is 1 path '\[1,4\]'
	await knows 1 "$(host_mac 2)" to4
	measured "an ICL of a ring" 1000
	streams_up 1 2 3 4
	verify "the other way round"

	flow
	icls_up 1
	plug 1
	await healthy
	holds one_icl_blocked
	check_that "the blocked ICL" "$BLOCKED" = "1 2"
	verify "on repair"

	for i in $(pes); do
		reap "pe$i" KILL
	done
	flow
	pull 3
	verify "with the daemons dead"
	probe clear
	stream flood h1 $BROADCAST "$(everyone_but h1)"
	flow
	for i in 1 2 3; do
		ipn pe$i link set to$((i + 1)) down
		icls_up $i
	done
	verify_lossy "ICLs flapping, with the daemons dead"
	cleanup
}

test_chain_of_ten()
{
	local i

	domain pes=10 mode=balance-xor backup=0 || return
	for i in 1 2 3 4 5 6 7 8; do
		ipn ce link set "pe${i}g1m1" down
	done
	await is 1 path '\[1,2,3,4,5,6,7,8,9\]'
	await is 1 last_status success
	streams_down 1 5 10
	verify "eight hops"

	pull 9
	await is 1 last_status hop-limit-exceeded
	await is 2 serving 10
	probe clear
	stream too-far h1 "$(ce_mac)" ""
	streams_down 2
	verify "nine hops"
	check_that "counted" "$(field 9 drop_hop_limit)" -gt 0
	cleanup
}

tests_run combined_sequence chain_subsets simultaneous_originators originator_restarts \
	relay_freezes peer_removed_and_added standby ring_start ring_subsets ring_icl_fails \
	chain_of_ten
