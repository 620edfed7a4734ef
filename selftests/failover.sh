#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The module alone: a member goes and comes back, and every frame arrives once.
source "$(dirname "$0")/lib/topo.sh"

# lose_and_regain CAUSE "LOSE..." "REGAIN..."
lose_and_regain()
{
	local redirected

	monitor_fdb fdb 1
	flow
	$2
	await is 1 icl_state active-member
	holds is 1 cause "$1"
	redirected=$(field 1 redirected)
	verify "on failure"
	check_that redirected "$(field 1 redirected)" -gt "$redirected"

	flow
	$3
	await settled
	holds is 1 cause hold-expired
	verify "on return"

	redirected=$(field 1 redirected)
	verify "in standby"
	check_that "redirected in standby" "$(field 1 redirected)" -eq "$redirected"
	reap fdb
	holds not logged fdb "^Deleted 02:00:00:"
}

cable_pull()
{
	topo "$@" || return
	streams_of_every_kind
	stream_tcp
	lose_and_regain carrier-lost "pull 1" "plug 1"
}

test_lacp()
{
	cable_pull
}

test_lacp_plain()
{
	cable_pull heartbeat=50
}

test_xor()
{
	cable_pull mode=balance-xor
}

test_plain_bridge_two_groups()
{
	cable_pull vlans=0 groups=2
	holds is 1 redirected 0 2
}

test_bonded_icl()
{
	local wire before

	cable_pull icl=bond mode=balance-xor vlans=0
	await settled
	probe clear
	stream flows h1 "$(ce_mac)" "ce legs"
	pull 1
	for wire in to2a to2b; do
		before=$(link_stat pe1 $wire tx packets)
		flow 64
		check_that "frames on $wire" $(($(link_stat pe1 $wire tx packets) - before)) -gt 15
	done
	verify "over both wires"
}

# The sender is kept on one CPU, so only the receiver's hash can use the other.
test_spread_over_cpus()
{
	local cpu before

	topo mode=balance-xor heartbeat=50 || return
	check taskset -p 1 "$PROBE_PID"
	check ip netns exec "${NS}pe2" sh -c 'echo 3 > /sys/class/net/to1/queues/rx-0/rps_cpus'
	stream flows h1 "$(ce_mac)" "ce legs"
	pull 1
	for cpu in 0 1; do
		drop_at pe2 g1m1 egress meta cpu $cpu
		before=$(link_stat ce pe2g1m1 rx packets)
		flow 64
		verify_lossy "without CPU $cpu"
		check_that "frames on CPU $cpu" $LOST -gt 15
		check_that "frames on the other" "$(link_stat ce pe2g1m1 rx packets)" -gt $((before + 15))
		undrop pe2
	done
	cleanup
}

test_member_down()
{
	topo || return
	streams_down 1 2
	lose_and_regain carrier-lost "ipn pe1 link set g1m1 down" "ipn pe1 link set g1m1 up"
}

# The bond lets go of a member before it closes it.
test_member_released()
{
	topo || return
	streams_down 1 2
	lose_and_regain member-removed "ipn pe1 link set g1m1 nomaster" \
		"ipn pe1 link set g1m1 master g1"
}

test_lacp_frozen()
{
	topo || return
	streams_down 1 2
	flow
	drop_at pe1 g1m1 ingress ether type 0x8809
	await is 1 icl_state active-member
	holds is 1 cause lacp-lost
	holds says LOWER_UP ipn pe1 link show g1m1
	await says 'ad_actor_oper_port_state_str <[a-z_,]*defaulted' ipn pe1 -d link show g1m1
	verify "LACP timed out"
	flow
	undrop pe1

	# Once both ends have given up on LACP, they speak only every 30 s.
	PATIENCE=$((4 * PATIENCE)) await settled
	verify "LACP thawed"
}

test_under_fire()
{
	topo || return
	stream known h1 "$(ce_mac)" "ce legs"
	RATE=500 flow
	pull 1
	RATE=500 verify "at full rate"
	plug 1
}

test_both_isolated()
{
	local i dropped crossed

	topo || return
	pull 1
	pull 2
	probe pause
	stream known1 h1 "$(ce_mac)" ""
	stream flood1 h1 $BROADCAST h2
	stream known2 h2 "$(ce_mac)" ""
	dropped=$(field 2 drop_no_path)
	probe tap icl "${NS}pe1" to2
	probe tap icl "${NS}pe2" to1
	flow 30
	probe report
	read -r _ _ i _ <<< "${ANSWER[0]}"
	check_that "counted drops" $(($(field 2 drop_no_path) - dropped)) -eq $((2 * i))

	# Once each; a flood's plain copy and its marked one count as two.
	crossed=$(printf '%s\n' "${ANSWER[@]}" | awk '$2 != "h2" && $4 { print $1, $2, $4 + $5 }')
	check_that "frames seen" "${crossed//$'\n'/, }" = \
		"known1 icl $i, flood1 icl $((2 * i)), known2 icl $i"

	# The peer is a dead end, so the hold timer must not keep flows on it.
	probe_stop
	probe_start
	await is 1 dead_end true
	ctl pe1 group set 1 hold-time 60000
	plug 1
	await is 1 icl_state standby
	holds is 1 cause no-reach
	streams_down 1 2
	verify "one member back"
	cleanup
}

# shares PE-LEG: frames that crossed it while 64 flows went by
leg_share()
{
	local before

	before=$(link_stat ce "$1" rx packets)
	flow 64
	check_that "frames on $1" $(($(link_stat ce "$1" rx packets) - before)) "$2" "$3"
}

min_links()
{
	topo members=2 "$@" || return
	streams_down 1
	flow
	pull 1
	verify "one of two members"
	holds is 1 icl_state standby
	plug 1
	await settled

	check ctl pe1 group set 1 min-links 2
	probe clear
	streams_of_every_kind
	lose_and_regain carrier-lost "pull 1" "plug 1"

	probe clear
	stream known h1 "$(ce_mac)" "ce legs"
	pull 1
	leg_share pe1g1m2 -gt 15
	redirected=$(field 1 redirected)
	flow 64
	check_that "flows on the ICL" $(($(field 1 redirected) - redirected)) -gt 15
	verify "{m2, ICL}"
}

test_min_links_lacp()
{
	min_links
}

test_min_links_xor()
{
	min_links mode=balance-xor
}

# The flaps are shorter than miimon here, so the bond never hears of them.
test_flapping_unseen()
{
	local i

	topo miimon=5000 || return
	streams_down 1 2
	for i in 1 2 3; do
		pull 1
		flow 5
		plug 1
		flow 5
	done
	await settled
	verify flapping
}

test_flapping_dampened()
{
	local i sent

	topo mode=balance-xor || return
	check ctl pe1 group set 1 damp-penalty 60000 damp-flaps 2 damp-max 600000
	streams_everywhere
	for i in 1 2 3; do
		pull 1
		await is 1 state no-carrier
		plug 1
		await is 1 state "usable|dampened"
	done
	holds is 1 state dampened
	holds is 1 icl_state active-member
	verify flapping

	probe clear
	stream known h1 "$(ce_mac)" "ce legs"
	sent=$(link_stat pe1 g1m1 tx packets)
	verify dampened
	check_that "frames on a dampened member" "$(link_stat pe1 g1m1 tx packets)" -eq "$sent"

	pull 2
	await is 1 dead_end true
	verify "dampened, and the only path"
	cleanup
}

carrier_fell()
{
	local count

	read -r count < "$1"
	((count > $2))
}

# outlasts_us FIRST LAST: one request closes the CE's leg and then many slow
# devices, these among them, all under RTNL. False if it ended before we did.
# A request that must wait for RTNL holds up no other.
outlasts_us()
{
	local counter=$WORK/pe1/class/net/g1m1/carrier_down_count falls flags deadline

	seq -f "link add slow%g group 1 up type bond" "$1" "$2" | ipn ce -batch -
	ipn ce link set group 1 up
	await settled
	read -r falls < "$counter"

	spawn hog ip -n "${NS}ce" link set group 1 down
	deadline=$((SECONDS + PATIENCE))
	until carrier_fell "$counter" "$falls" || ((SECONDS > deadline)); do :; done
	spawn rewire mclagctl -n "${NS}pe1" group set 1 bond g1
	RATE=500 flow 10
	check ctl pe1 group set 1 hold-time 900
	read -r flags < "$WORK/ce/class/net/slow$2/flags"
	verify "with RTNL held"
	reap hog 0
	reap rewire 0
	((flags & 1))
}

rtnl_held()
{
	local ns

	topo miimon=5000 "$@" || return
	for ns in pe1 ce; do
		mkdir -p "$WORK/$ns"
		inside $ns mount -t sysfs sysfs "$WORK/$ns"
	done
	streams_down 1
	outlasts_us 1 150 || outlasts_us 151 450 || outlasts_us 451 1000 ||
		fail "frames or settings waited for RTNL"
	umount "$WORK"/{pe1,ce}
	cleanup
}

test_rtnl_held_lacp()
{
	rtnl_held
}

test_rtnl_held_xor()
{
	rtnl_held mode=balance-xor
}

tests_run lacp member_down member_released lacp_frozen under_fire both_isolated lacp_plain \
	xor flapping_dampened spread_over_cpus plain_bridge_two_groups bonded_icl min_links_lacp \
	min_links_xor flapping_unseen rtnl_held_lacp rtnl_held_xor
