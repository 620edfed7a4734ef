#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Splits, power loss, boots and dead helpers. Each runs for a pair and for a
# chain of three; the last PE is the one that a failure cuts off.
source "$(dirname "$0")/lib/domain.sh"

held()
{
	is "$1" hold "$2" && ! ce_distributes_on "pe$1g1m1"
}

in_lag()
{
	is "$1" state usable && ce_distributes_on "pe$1g1m1"
}

# The other hosts are out of reach, though half an ICL may still get to them.
only_among()
{
	local i

	probe clear
	for i in $(pes); do
		[[ " $* " == *" $i "* ]] || UNJUDGED+=" h$i"
	done
}

# Between the CE and the hosts of these PEs.
streams_among()
{
	local i hosts

	hosts=" $(printf 'h%s ' "$@")"
	only_among "$@"
	for i in "$@"; do
		stream "known$i" "h$i" "$(ce_mac)" "ce legs"
		stream "flood$i" "h$i" $BROADCAST "ce legs ${hosts/ h$i / }"
		stream "up$i" ce "$(host_mac "$i")" "h$i"
	done
	stream upflood ce $BROADCAST "$hosts"
}

# Known unicast alone, for a time when floods may or may not get further.
unicast_among()
{
	local i

	only_among "$@"
	for i in "$@"; do
		stream "known$i" "h$i" "$(ce_mac)" "ce legs"
		stream "up$i" ce "$(host_mac "$i")" "h$i"
	done
}

all_but_last()
{
	pes | head -n -1
}

heals()
{
	await healthy && introduce || return
	probe clear
	streams_everywhere
	verify healed
}

# split EVENT "CUT..." "REPAIR..."
split()
{
	local last=${T[pes]} i

	# shellcheck disable=SC2046
	unicast_among $(all_but_last)
	flow
	$2
	await held "$last" split
	measured "$1" 1000
	for i in $(all_but_last); do
		holds in_lag "$i"
	done
	holds status_says "$last" 'critical.*held \(split\)'
	holds status_says 1 critical
	# shellcheck disable=SC2046
	streams_among $(all_but_last)
	verify "$1, after the split"

	# shellcheck disable=SC2046
	unicast_among $(all_but_last)
	flow
	$3
	await healthy
	verify "$1, on repair"
	heals
}

icl_fails()
{
	local last=$1 to=to$(($1 - 1))

	domain "pes=$last" || return
	split "ICL cut" "ipn pe$last link set $to down" "icls_up $last"
	split "ICL frozen one way" "drop_at pe$last $to ingress" "undrop pe$last"
	split "ICL frozen the other way" "drop_at pe$last $to egress" "undrop pe$last"
}

working_side_wins()
{
	local last=$1 i

	domain "pes=$last" || return
	for i in $(all_but_last); do
		pull "$i"
	done
	await is 1 serving "$last"
	unicast_among "$last"
	flow
	ipn "pe$last" link set "to$((last - 1))" down
	await says 'other side of a split' ctl "pe$last"
	verify "the side with members"

	# The better-ranked side gets a member back, but the other is forwarding.
	flow
	plug 1
	await is 1 state held
	holds in_lag "$last"
	verify "the other side returns"
	icls_up "$last"
	for i in $(all_but_last); do
		plug "$i"
	done
	heals
}

no_backup_path()
{
	local last=$1 i

	domain "pes=$last" || return
	ipn mgmt link set br0 down
	await status_says 1 'Status +degraded.*backup'
	probe clear
	for i in $(pes); do
		stream "known$i" "h$i" "$(ce_mac)" "ce legs"
	done
	flow
	ipn "pe$last" link set "to$((last - 1))" down
	await status_says 1 'Status +critical.*cut off with no backup path'
	await says 'pe[0-9] +--X--' ctl pe1 topology
	verify "both sides forward"
	holds in_lag 1
	holds in_lag "$last"
	ipn mgmt link set br0 up
	await held "$last" split
	icls_up "$last"
	heals
}

power_on()
{
	links_on "$1"
	icls_up "$1"
	start_daemon "$1"
}

others()
{
	pes | grep -vx "$1"
}

# pe1 outranks the rest, so they might think that they have lost a split.
peer_loses_power()
{
	domain "pes=$1" "${@:2}" || return
	spawn events mclagctl -n "${NS}pe2" monitor
	probe clear
	stream known h2 "$(ce_mac)" "ce legs"
	stream flood h2 $BROADCAST "ce legs $(others 2 | tail -n +2 | sed s/^/h/ | xargs)"
	probe pause
	power_off 1
	flow
	await says 'Backup +down' ctl pe2
	verify "the survivors"
	# shellcheck disable=SC2046
	streams_among $(others 1)
	verify "the survivors, both ways"

	# A PE without its helper shows its own identity, which the CE does not take.
	# shellcheck disable=SC2046
	unicast_among $(others 1)
	flow
	links_on 1
	await says "$(ipn pe1 -br link show g1 | awk '{ print $3 }')" inside ce cat /proc/net/bonding/g1
	holds not ce_distributes_on pe1g1m1

	# With its helper but no ICL, it must not displace those that forward.
	start_daemon 1
	await says 'other side of a split' ctl pe1
	await is 1 state held
	flow "$RATE"
	holds held 1 'boot|split'
	icls_up 1
	await healthy
	verify "through the boot"
	holds not logged events 'hold [^n]|state [^u][a-z-]* flaps'
	reap events
	heals
}

winner_dies()
{
	local last=$1 i

	domain "pes=$last" || return
	ipn "pe$last" link set "to$((last - 1))" down
	await held "$last" split
	for i in $(all_but_last | tail -n +2); do
		power_off "$i"
	done
	probe clear
	stream known "h$last" "$(ce_mac)" "ce legs"
	probe run "$RATE"
	power_off 1
	await in_lag "$last"
	measured "the winner of a split dies" 2000
	streams_among "$last"
	verify "the held side took over"
	icls_up "$last"
	for i in $(all_but_last); do
		power_on "$i"
	done
	heals
}

boots_alone()
{
	local -A NODE_LINES=([all]="boot-timeout = 8s")

	domain_wires "pes=$1"
	ipn pe1 link set to2 down
	start_daemon 1
	await held 1 boot
	holds is 1 state held
	holds status_says 1 'held \(boot\)'
	ipn ce link set group 2 down
	ipn ce link set group 3 down
	await in_lag 1
	probe clear
	stream flood h1 $BROADCAST "ce legs"
	verify "after the timeout"
	cleanup
}

helper_dies()
{
	local victim signal

	domain "pes=$1" || return
	streams_everywhere
	for victim in $(pes); do
		signal=(KILL TERM KILL)
		flow
		reap "pe$victim" "${signal[victim - 1]}"
		await says no-session ctl "pe$((victim % T[pes] + 1))" topology
		holds status_says "$victim" 'mclagd is not running.*g1 +1/1'
		pull "$victim"
		await is "$victim" icl_state active-member
		start_daemon "$victim"
		await is "$victim" last_status success
		plug "$victim"
		await healthy
		verify "pe$victim's helper"
	done
}

# Long enough for every timer of LDP, the relay and the lease to have run out.
test_helper_stopped_for_a_minute()
{
	domain pes=3 || return
	streams_everywhere
	signal_daemon 2 STOP
	RATE=10 flow 600
	signal_daemon 2 CONT
	await healthy
	verify "across the minute"
}

# unattended EVENT "DEAD...": the last PE gives way, whoever has a helper
unattended()
{
	local i last=${T[pes]}

	for i in $2; do
		reap "pe$i" KILL
	done
	await says "peer-daemon-up off" ctl "pe$((i == 1 ? 2 : i - 1))" -d icl show
	# shellcheck disable=SC2046
	unicast_among $(all_but_last)
	flow
	ipn "pe$last" link set "to$((last - 1))" down
	await held "$last" split
	measured "$1" 1000
	# shellcheck disable=SC2046
	streams_among $(all_but_last)
	verify "$1: one side forwards"
	holds status_says 1 'Status +critical.*alive, but no ICL'

	for i in $2; do
		start_daemon "$i"
		await says started ctl "pe$i" log
	done
	await says 'other side of a split' ctl "pe$last"
	holds held "$last" split
	icls_up "$last"
	heals
}

icl_fails_unattended()
{
	domain "pes=$1" || return
	unattended "ICL cut with the helper dead" 1
	unattended "ICL cut with every helper dead" "$(pes)"
}

# Whichever side hears nothing takes the other for dead, so the other must give way.
test_one_way_backup()
{
	domain || return
	drop_at pe2 mgmt ingress
	await status_says 2 'Backup +down'
	holds status_says 1 'Status +degraded.*backup'
	ipn pe2 link set to1 down
	await held 1 split
	streams_among 2
	verify "the side that hears nothing"
	undrop pe2
	icls_up 2
	heals
}

# pe3 hears pe2 only because pe1 passes its adverts on.
test_backup_is_relayed()
{
	domain pes=3 || return
	drop_at pe3 mgmt ingress ip saddr 198.51.100.2
	await status_says 3 'Backup +down'
	ipn pe3 link set to2 down
	await held 3 split
	streams_among 1 2
	verify "the better side"
	undrop pe3
	icls_up 3
	heals
}

# Its standard error is a full pipe, as when journald is stuck.
test_log_blocks()
{
	local pipe

	domain || return
	reap pe1
	mkfifo "$WORK/pipe"
	exec {pipe}<> "$WORK/pipe"
	dd if=/dev/zero of="$WORK/pipe" bs=4096 count=1000 oflag=nonblock 2> /dev/null
	spawn_in pe1 pe1 sh -c "exec mclagd -c $WORK/pe1.conf 2> $WORK/pipe"
	await healthy
	power_off 2
	await status_says 1 'Session +down.*Backup +down'
	streams_among 1
	verify "the survivor"

	spawn pipe cat "$WORK/pipe"
	await logged pipe 'ICL to PE 2: failed'
	exec {pipe}>&-
	cleanup
}

# For a while it is a plain bridge, with a bond that knows of no other PE.
test_boots_with_its_bond_up()
{
	domain || return
	power_off 1
	await status_says 2 'Backup +down'
	only_among 2
	stream down h2 $BROADCAST "ce legs"
	stream up ce $BROADCAST h2
	flow
	links_on 1
	icls_up 1
	flow $((2 * RATE))
	start_daemon 1
	await healthy
	verify "through the boot"
}

for test in icl_fails working_side_wins no_backup_path peer_loses_power winner_dies helper_dies \
	icl_fails_unattended boots_alone; do
	eval "test_${test}_2() { $test 2; }; test_${test}_3() { $test 3; }"
	NAMES+=("$test")
done

test_peer_loses_power_slow_lacp()
{
	peer_loses_power 2 rate=slow
}

tests_run one_way_backup boots_with_its_bond_up "${NAMES[@]/%/_2}" log_blocks \
	helper_stopped_for_a_minute backup_is_relayed "${NAMES[@]/%/_3}" peer_loses_power_slow_lacp
