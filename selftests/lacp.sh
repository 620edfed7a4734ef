#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the CE is told in LACP, and CEs that do not do as they are told.
source "$(dirname "$0")/lib/domain.sh"

test_port_numbers_are_unique()
{
	domain groups=2 members=2 || return
	check inside ce cat /proc/net/bonding/g{1,2}
	check_that "different port numbers" "$(awk '/details/ { partner = /partner/ }
		partner && /port number/ { print $3 }' <<< "$OUT" | sort -u | wc -l)" -eq 8
}

# The cable of one group's member leads to another group's, on the other PE.
test_looped_cable()
{
	domain groups=2 members=2 || return
	printf 'link set %s\n' pe1g1m2\ nomaster pe2g2m2\ nomaster | ipn ce -batch -
	ipn ce link set pe1g1m2 up
	ipn ce link set pe2g2m2 up
	tc -n "${NS}ce" -batch - <<-END
		qdisc add dev pe1g1m2 clsact
		filter add dev pe1g1m2 ingress matchall action mirred egress redirect dev pe2g2m2
		qdisc add dev pe2g2m2 clsact
		filter add dev pe2g2m2 ingress matchall action mirred egress redirect dev pe1g1m2
	END
	await status_says 1 'g1m2: looped'
	await is 2 state looped 2
	printf 'link set %s down\n' pe1g1m1 pe2g2m1 | ipn ce -batch -
	await is 1 icl_state active-member
	probe clear
	stream flood h1 $BROADCAST "$(everyone_but h1)"
	flow $((4 * RATE))
	verify "with the loop as the only cable"
	holds is 1 state looped
	cleanup
}

# set_state NS DEV BIT-OFFSET STATE: in each LACPDU that DEV receives, until "undrop NS"
set_state()
{
	inside "$1" nft -f - <<-END
		table netdev drop_all {
			chain in {
				type filter hook ingress device $2 priority 0
				ether type 0x8809 @nh,$3,8 set $4
			}
		}
	END
}

# The CE's bond is shown our PDUs as In Sync, and we its copy of them as they were.
ignore_holds()
{
	set_state ce pe1g1m1 144 0x3f
	set_state pe1 g1m1 304 0x07
}

test_ce_that_ignores_sync()
{
	topo || return
	ignore_holds
	check ctl pe1 group set 1 hold split
	probe stream deaf "${NS}ce" pe1g1m1 "$(ce_mac)" "$(host_mac 1)"
	WANT[deaf]=
	flow
	await not is 1 drop_held 0
	probe report
	verify "once the grace is over"

	# It gives up on the leg when it hears no more.
	await not ce_distributes_on pe1g1m1
	undrop ce
	undrop pe1
	check ctl pe1 group set 1 hold none
	PATIENCE=$((4 * PATIENCE)) await settled
}

test_drain_waits_for_such_a_ce()
{
	topo || return
	ignore_holds
	streams_up 1 2
	flow
	check ctl pe1 group set 1 hold drain
	await not ce_distributes_on pe1g1m1
	verify "until it has timed out"
	cleanup
}

test_at_most_three_pdus_a_second()
{
	local i

	topo || return
	spawn_in ce pdus tcpdump -ttlnqi pe1g1m1 -Q in ether proto 0x8809
	await logged pdus listening
	for i in {1..12}; do
		ctl pe1 group set 1 hold drain
		ctl pe1 group set 1 hold none
	done
	await settled
	await ce_distributes_on pe1g1m1
	reap pdus
	check_that PDUs "$(grep -c '^[0-9]*\.' "$WORK/pdus.log")" -gt 3

	# They are stamped on arrival, which may be late by a little.
	check_that "PDUs too soon after the third before" "$(awk '/^[0-9]+\./ { at[++n] = $1
		soon += n > 3 && $1 - at[n - 3] < 0.8 } END { print soon }' "$WORK/pdus.log")" -eq 0
}

tests_run port_numbers_are_unique looped_cable ce_that_ignores_sync drain_waits_for_such_a_ce \
	at_most_three_pdus_a_second
