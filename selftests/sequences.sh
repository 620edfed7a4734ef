#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Several faults in a row. After each, tools/oracle.c says who must be able to talk and
# what status may say. SEQUENCES of three events are drawn for each shape, from SEED.
source "$(dirname "$0")/lib/domain.sh"

HISTORY=
BROKEN=

ask()
{
	oracle "${T[pes]}" "${T[groups]}" "${T[ring]}" "$HISTORY" "$@"
}

is_broken()
{
	[[ " $BROKEN" == *" $1 "* ]]
}

# Streams are named FROM.TO, by their taps. The second CE's is "other".
all_streams()
{
	local -A macs=() devices=([ce]="ce g1" [other]="ce g2")
	local i from to

	macs[ce]=$(ce_mac)
	((T[groups] == 1)) || macs[other]=$(ce_mac 2)
	for i in $(pes); do
		macs[h$i]=$(host_mac "$i") devices[h$i]="h$i eth0"
	done
	for from in "${!macs[@]}"; do
		probe stream "$from.all" "$NS${devices[$from]}" "${macs[$from]}" $BROADCAST
		for to in "${!macs[@]}"; do
			[[ $from == "$to" || $from$to != *h[0-9]* ]] ||
				probe stream "$from.$to" "$NS${devices[$from]}" "${macs[$from]}" "${macs[$to]}"
		done
	done
}

# Whatever is lost, nothing may be doubled or come back. Those that lost nothing are
# left in $WHOLE. The streams go on.
count_frames()
{
	local line name tap sent got doubled mangled

	WHOLE=' '
	probe report
	for line in "${ANSWER[@]}"; do
		read -r name tap sent got doubled mangled _ <<< "$line"
		((doubled + mangled == 0)) || fail "$HISTORY: $name at $tap: $doubled doubled"
		[[ ${tap/legs/ce} != "${name%.*}" ]] || ((got == 0)) || fail "$HISTORY: $name came back"
		[[ $tap != "${name#*.}" ]] || ((sent == 0 || got < sent)) || WHOLE+="$name "
	done
	probe run "$RATE"
}

# talks_with END: a bit for each host
talks_with()
{
	local i hosts=0

	for ((i = 1; i <= T[pes]; i++)); do
		[[ $1 != "h$i" && ($WHOLE != *" $1.h$i "* || $WHOLE != *" h$i.$1 "*) ]] ||
			((hosts |= 1 << (i - 1)))
	done
	SEEN+=("$hosts")
}

oracle_is_content()
{
	local i SEEN=() status=() said=

	count_frames
	for ((i = 1; i <= T[pes]; i++)); do
		is_broken power:$i || OUT=$(ctl pe$i)
		status+=($?)
		[[ $OUT =~ Status\ +([^$'\n']*) ]] && said+=" | pe$i ${BASH_REMATCH[1]}"
	done
	probe rounds 10
	count_frames
	for ((i = 1; i <= T[pes]; i++)); do
		talks_with h$i
	done
	talks_with ce
	((T[groups] == 1)) || talks_with other
	OUT=$(ask judge "${SEEN[@]}" "${status[@]}") && return
	OUT="after $HISTORY: $OUT: ${SEEN[*]}$said"
	return 1
}

# icl_up PE NEIGHBOUR
icl_up()
{
	is_broken "power:$1" || is_broken "icl:$1:$2" ||
		printf 'link set %s up\n' "to$2" "to$2.ldp" | ipn "pe$1" -batch -
}

power_on()
{
	local j

	links_on "$1"
	start_daemon "$1"
	for j in $(neighbours "$1"); do
		((!T[ring])) || await says "to$j" ctl "pe$1" icl show
		icl_up "$1" "$j"
	done
}

# A drain that is taken waits for the CE, which is not our concern.
drain()
{
	local refused=0

	spawn drain mclagctl -n "${NS}pe$1" drain
	await drain_is_answered "$1"
	! logged drain 'last working leg' || refused=1
	reap drain
	rm "$WORK/drain.log"
	check ask drain "$1" $refused
	return $refused
}

drain_is_answered()
{
	logged drain 'last working leg' || says ', drained' ctl "pe$1"
}

# happens EVENT: the fault, or its repair if it stands
happens()
{
	local kind a b what=break

	IFS=: read -r kind a b <<< "$1"
	! is_broken "$1" || what=mend
	[[ $what-$kind != break-drain ]] || drain "$a" || return 0
	HISTORY+=" $1"
	BROKEN=$(ask broken)
	case $what-$kind in
	break-leg) unplug ce "pe${a}g${b}m1" ;;
	mend-leg) replug ce "pe${a}g${b}m1" ;;
	break-icl) ipn "pe$a" link set "to$b" down ;;
	mend-icl) icl_up "$a" "$b" ;;
	break-freeze) drop_at "pe$a" "to$b" egress ;;
	mend-freeze) inside "pe$a" nft delete chain netdev drop_all "to${b}_egress" ;;
	break-backup) ipn mgmt link set "pe$a" down ;;
	mend-backup) ipn mgmt link set "pe$a" up ;;
	break-death) reap "pe$a" KILL ;;
	mend-death) start_daemon "$a" ;;
	break-stall) signal_daemon "$a" STOP ;;
	mend-stall) signal_daemon "$a" CONT ;;
	break-power) power_off "$a" ;;
	mend-power) power_on "$a" ;;
	mend-drain) await ctl "pe$a" undrain ;;
	break-mismatch) ipn "pe$a" link set g1 mtu 1400 ;;
	mend-mismatch) ipn "pe$a" link set g1 mtu 1500 ;;
	esac
}

repair_all()
{
	local kind fault

	for kind in leg icl freeze backup mismatch power death stall drain; do
		for fault in $BROKEN; do
			[[ $fault != $kind:* ]] || happens "$fault"
		done
	done
	await oracle_is_content
	HISTORY=
}

# begin [KEY=VALUE]...
begin()
{
	HISTORY='' BROKEN=''
	needs oracle && domain "$@" || return
	all_streams
	probe run "$RATE"
	await oracle_is_content
}

play()
{
	local event

	begin groups=2 || return
	for event; do
		happens "$event"
		await oracle_is_content || return
	done
	repair_all
}

test_helper_dead_and_peer_off()
{
	play death:1 power:2
}

test_split_keeps_groups_together()
{
	play leg:1:2 icl:1:2
}

test_drain_beside_a_dead_helper()
{
	play death:2 leg:2:1 drain:1
}

test_helpers_die_in_a_split()
{
	play freeze:1:2 death:1 death:2 leg:1:1 leg:1:2
}

test_drain_yields_to_the_last_leg()
{
	play drain:1 death:1 power:2
}

sample()
{
	local n step seed

	begin "$@" || return
	for ((n = 0; n < ${SEQUENCES:-2}; n++)); do
		for step in 1 2 3; do
			seed=$((${SEED:-1} * 1000003 + T[pes] * 100003 + 3 * n + step))
			happens "$(ask next $((seed * 7919 % 2147483647)))"
			await oracle_is_content || return
		done
		echo "#$HISTORY"
		repair_all
		((!FAILED)) || return
	done
}

test_pair()
{
	sample groups=2
}

test_chain()
{
	RATE=15 sample pes=3
}

test_ring()
{
	RATE=10 sample pes=4 ring=1
}

tests_run helper_dead_and_peer_off split_keeps_groups_together drain_beside_a_dead_helper \
	helpers_die_in_a_split drain_yields_to_the_last_leg pair chain ring
