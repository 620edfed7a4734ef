#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Three PEs and three groups under traffic, and seeded random abuse for DURATION
# seconds (120). Frames may be lost meanwhile, but none may double or come back.
# Once all is mended, every frame must arrive. SEED=n repeats a run's choices.
source "$(dirname "$0")/lib/domain.sh"

declare -A NODE_LINES=([all]="heartbeat = 250"$'\n'"boot-timeout = 60s")

# What mends each thing that is broken, by its name.
declare -A MEND=()

# A bond that is in no group is a stock one, and sends before LACP has settled.
# The CE discards that, so its legs are not judged over a time that had one.
STOCK_BOND=0

# harm NAME "BREAK..." "MEND...": mends it instead if it is broken already
harm()
{
	if [[ -v MEND[$1] ]]; then
		eval "${MEND[$1]}"
		unset "MEND[$1]"
	else
		eval "$2"
		MEND[$1]=$3
	fi
}

mend_all()
{
	local name

	for name in "${!MEND[@]}"; do
		harm "$name"
	done
}

recreate_bond()
{
	ipn "pe$1" link del "g$2"
	pe_bond_commands "$1" "$2" | ipn "pe$1" -batch -
	bond_vlan_commands "$2" | bridgen "pe$1" -batch -
}

no_frame_twice()
{
	local line name tap got doubled

	probe report
	for line in "${ANSWER[@]}"; do
		read -r name tap _ got doubled _ <<< "$line"
		[[ $tap != legs ]] || ((!STOCK_BOND)) || continue
		((doubled == 0)) || fail "$doubled frames of $name doubled at $tap"
		[[ $name:$tap != @(up*:ce|up*:legs|flood1:h1|flood2:h2|flood3:h3) ]] || ((got == 0)) ||
			fail "$got frames of $name came back to $tap"
	done
	((${#MEND[@]})) || ! healthy || STOCK_BOND=0
}

traffic()
{
	probe clear
	streams_everywhere
	flow 1
}

recreate_namespace()
{
	local j

	mend_all
	no_frame_twice
	STOCK_BOND=1
	reap "pe$1" KILL
	rebuild_pe "$1"
	await not says "pe$1@" ipn mgmt link show
	control_plane_commands "$1" | ipn "pe$1" -batch -
	ipn mgmt link set "pe$1" master br0 up
	for j in $(neighbours "$1"); do
		ldp_commands "$j" "$1" | ipn "pe$j" -batch -
	done
	start_daemon "$1"
	probe_stop
	probe_start
	traffic
}

abuse()
{
	local i=$((RANDOM % 3 + 1)) g=$((RANDOM % 2 ? 1 : RANDOM % 3 + 1)) kind=$((RANDOM % 31))
	local pe=pe$i j=$((i == 2 ? 1 + 2 * (RANDOM % 2) : 2))
	local set="ipn $pe link set"

	echo "$SECONDS: kind $kind on $pe, group $g, toward pe$j" >> "$WORK/abuse.log"
	[[ $kind != 1[5-8] ]] || STOCK_BOND=1
	case $kind in
	[0-4]) harm "leg$i.$g" "ipn ce link set ${pe}g${g}m1 down" "ipn ce link set ${pe}g${g}m1 up" ;;
	5) harm "member$i.$g" "$set g${g}m1 down" "$set g${g}m1 up" ;;
	6) harm "bond$i.$g" "$set g$g down" "$set g$g up" ;;
	7 | 8) harm "icl$i.$j" "$set to$j down" "$set to$j up; $set to$j.ldp up" ;;
	9) harm "vlan$i.$g" "bridgen $pe vlan del dev g$g vid 10" "bridgen $pe vlan add dev g$g vid 10" ;;
	10) harm "iclvlan$i.$j" "bridgen $pe vlan del dev to$j vid 10" \
		"bridgen $pe vlan add dev to$j vid 10" ;;
	11) harm "mtu$i.$g" "$set g$g mtu 1400" "$set g$g mtu 1500" ;;
	12) harm "iclmtu$i.$j" "$set to$j mtu 1500" "$set to$j mtu 9000" ;;
	13) harm "miimon$i.$g" "$set g$g type bond miimon 0" "$set g$g type bond miimon 100" ;;
	14) $set "g$g" type bond xmit_hash_policy $((RANDOM % 3)) ;;
	15 | 16) recreate_bond $i $g ;;
	17) ipn $pe link del "g$g-icl" ;;
	18) $set "g$g-icl" nomaster ;;
	19 | 20) harm "netem$i.$j" \
		"tc -n $NS$pe qdisc add dev to$j.ldp root netem delay 100ms 50ms loss 20%" \
		"tc -n $NS$pe qdisc del dev to$j.ldp root" ;;
	21 | 22) [[ ! -v PIDS[$pe] ]] || ! ctl $pe peer show > /dev/null || signal_daemon $i HUP ;;
	23 | 24) harm "daemon$i" "reap $pe KILL" "start_daemon $i" ;;
	25) harm "daemon$i" "signal_daemon $i STOP" "signal_daemon $i CONT" ;;
	26 | 27 | 28) mend_all ;;
	29) no_frame_twice && flow 1 ;;
	30) recreate_namespace $i ;;
	esac 2>> "$WORK/abuse.log"
}

test_chaos()
{
	local end

	domain pes=3 groups=3 || return
	RANDOM=${SEED:-1}
	traffic
	for ((end = SECONDS + ${DURATION:-120}; SECONDS < end && !FAILED; )); do
		abuse
		probe rounds $((RANDOM % RATE + 1))
	done
	echo "# seed ${SEED:-1}: $(grep -c kind "$WORK/abuse.log") events"

	mend_all
	await healthy && no_frame_twice && introduce || return
	traffic
	verify "once healed"
}

tests_run chaos
