#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The module's interface: ip link, mclagctl, and the kernel's own ynl client,
# which is taken from the tree at $KERNEL_SOURCE.
source "$(dirname "$0")/lib/topo.sh"

# One PE with an ICL, a bond and no group.
bare()
{
	if [[ $BUILT != bare ]]; then
		wires mode=balance-xor
		BUILT=bare
	fi
	ctl pe1 group del 1 2> /dev/null
}

add()
{
	ctl pe1 group add 1 bond g1 icl to2 "$@"
}

no_group()
{
	holds says '^\[\]$' ctl pe1 -j group show
	holds not says mclag ipn pe1 -d link show type mclag
}

# refused_while "CHANGE" "UNDO" TEXT: at set-up by either interface, and later
refused_while()
{
	check eval "$1"
	check_refused "$3" add
	no_group
	check eval "$2"
	check add
	check eval "$1"
	await is 1 fault "[^\"]*$3[^\"]*"
	check_that "status with a fault" "$(ctl pe1 > /dev/null; echo $?)" -eq 2
	check eval "$2"
	await not is 1 fault '[^"]*'
	check ctl pe1 group del 1
}

test_preconditions()
{
	local bond="ipn pe1 link set g1 type bond"

	bare
	refused_while "ipn pe1 link set to2 mtu 1515" "ipn pe1 link set to2 mtu 1516" \
		"ICL to2 needs MTU 1516 for g1"
	refused_while "ipn pe1 link set g1 mtu 9000" "ipn pe1 link set g1 mtu 1500" \
		"ICL to2 needs MTU 9016 for g1"
	refused_while "bridgen pe1 vlan del dev to2 vid 10" "bridgen pe1 vlan add dev to2 vid 10" \
		"ICL to2 lacks VLAN 10 of g1"
	refused_while "bridgen pe1 vlan add dev g1 vid 4094" "bridgen pe1 vlan del dev g1 vid 4094" \
		"ICL to2 lacks VLAN 4094 of g1"
	refused_while "bridgen pe1 link set dev to2 learning on" \
		"bridgen pe1 link set dev to2 learning off" "ICL to2 must have learning off"
	refused_while "$bond min_links 2" "$bond min_links 0" "min_links must be 0 or 1"
	refused_while "$bond arp_interval 100" "$bond miimon 100" "ARP monitoring"
	refused_while "$bond miimon 0" "$bond miimon 100" "miimon must be set"
}

test_refusals()
{
	local before

	bare
	ipn pe1 -batch - <<-END
		link add backup type bond mode active-backup miimon 100
		link add spare type bond mode balance-xor miimon 100
		link add br1 type bridge
		link add elsewhere master br1 type bond mode balance-xor miimon 100
	END
	check_refused "mode must be 802.3ad or balance-xor" ctl pe1 group add 1 bond backup icl to2
	check_refused "host is not a bond" ctl pe1 group add 1 bond host icl to2
	check_refused "on different bridges" ctl pe1 group add 1 bond elsewhere icl to2
	check_refused "is a slave" ctl pe1 group add 1 bond g1 icl g1m1
	check_refused "must be an Ethernet port" ctl pe1 group add 1 bond g1 icl br0
	check_refused "runs over spare" ctl pe1 group add 1 bond spare icl spare
	check_refused "named twice" add icl to2
	check_refused "cannot make link host" add name host
	check_refused "min-links must be 1 to 31" add min-links 0
	check_refused "lacp-system must be unicast" add lacp-system 01:00:00:00:00:01
	check_refused 'hold cannot be "always"' add hold always
	check_refused "whole number" add hold-time -1
	check_refused 'unexpected "colour"' add colour blue
	check_refused 'no device "nope"' ctl pe1 group add 1 bond nope icl to2
	check_refused "there is no group 7" ctl pe1 group set 7 min-links 2
	check_refused "are needed" ipn pe1 link add link to2 name x type mclag
	check_refused "must be 1 to 65535" ipn pe1 link add link to2 name x group 65536 type mclag
	no_group

	check add
	check_refused "group 1 exists" ctl pe1 group add 1 bond spare icl to2
	check_refused "g1 is group 1's bond" ctl pe1 group add 2 bond g1 icl to2
	check_refused "already has bond g1" ctl pe1 group set 1 bond spare
	check_refused "a group uses ICL to2" ctl pe1 icl del to2
	check ipn pe1 link add link to2 name stacked type vlan id 7
	check_refused "ICL stacked runs over ICL to2" ctl pe1 icl set stacked heartbeat 50
	check ipn pe1 link del stacked
	holds says "Invalid argument|immutable" ipn pe1 link set mclag1 netns "${NS}pe2"
	check ipn pe1 link add link to2 name second group 2 type mclag
	check_refused "g1 is group 1's bond" ipn pe1 link set second master g1
	check_refused "br0 is not a bond" ipn pe1 link set second master br0
	check ipn pe1 link del second

	check ctl pe1 icl set spare
	check_refused "spare is an ICL" ipn pe1 link set spare master g1
	check ctl pe1 icl set to2 encap none
	ipn pe1 link set to2 mtu 1500
	check_refused "ICL to2 needs MTU 1516" ctl pe1 icl set to2 encap mark
	holds says '"ifname":"to2"[^}]*"encap":"none"' ctl pe1 -j icl show

	before=$(field 1 hold_time)
	check_refused "hop-limit must be 1 to 15" ctl pe1 group set 1 hold-time 5 hop-limit 16
	check_refused "is a slave" ctl pe1 group set 1 hold-time 5 icl g1m1
	holds is 1 hold_time "$before"
	cleanup
}

# With min_links 1 it would take the bond's carrier in a failover. ip cannot set it yet.
test_lacp_strict()
{
	needs_ynl && topo || return
	set_new_bond_option lacp-strict 1
	streams_down 1
	flow
	pull 1
	await is 1 icl_state active-member
	verify "with min_links 0"
	ipn pe1 link set g1 type bond min_links 1
	await is 1 fault "g1: lacp_strict needs min_links 0[^\"]*"
	cleanup
}

test_set_up_in_any_order()
{
	bare
	printf 'link set %s nomaster\n' g1 to2 | ipn pe1 -batch -
	check ipn pe1 link add link to2 name alone group 1 type mclag
	await is 1 fault "alone is in no bond"
	check ipn pe1 link set alone master g1
	await is 1 state usable
	ipn pe1 link set to2 master br0
	await is 1 state held
	ipn pe1 link set g1 master br0
	await is 1 state usable

	# No module answers at the far end, so it must get no marks.
	check ctl pe1 group del 1
	bridgen pe1 link set dev to2 learning off
	check ctl pe1 icl set to2
	check ctl pe1 icl set to2 heartbeat 50
	check ctl pe1 group add 1 bond g1 icl to2
	holds is 1 selected false
	cleanup
}

test_member_limit()
{
	local i

	bare
	check add
	for ((i = 2; i <= 31; i++)); do
		echo "link add d$i master g1 type dummy"
	done | ipn pe1 -batch -
	check_refused "at most 31 members" ipn pe1 link add d32 master g1 type dummy
	check_that members "$(ctl pe1 group show 1 | grep -c '^ *member ')" -eq 31
	cleanup
}

test_events_and_tracepoints()
{
	local tracing=/sys/kernel/tracing/instances/$NS seen
	local path="active-member joining active-member leaving standby"

	topo mode=balance-xor || return
	mkdir "$tracing"
	echo 1 > "$tracing/events/mclag/enable"
	spawn events mclagctl -n "${NS}pe1" -j monitor
	await eval 'ctl pe1 group set 1 hold-time 1000; logged events icl_state'
	pull 1
	await logged events active-member
	ipn pe1 link set to2 down
	await logged events joining
	ipn pe1 link set to2 up
	await is 1 icl_state active-member
	plug 1
	await is 1 icl_state standby
	await says hold-expired tail -n 1 "$WORK/events.log"
	ctl pe1 group del 1
	await logged events '"deleted":true'

	# Only a tracepoint shows a state that is left at once.
	seen=$(grep -o '"icl_state":"[a-z-]*"' "$WORK/events.log" | cut -d'"' -f4 | uniq | head -6)
	check_that events "${seen//$'\n'/ }" = "standby $path"
	seen=$(grep -o 'mclag_group_state.*state=[a-z-]*' "$tracing/trace" | sed 's/.*=//' | head -6)
	check_that tracepoints "${seen//$'\n'/ }" = "joining $path"
	holds grep -q mclag_member_state "$tracing/trace"
	rmdir "$tracing"
	cleanup
}

# The loader compares symbol versions, but none of those covers bonding's structures.
test_other_kernel_is_refused()
{
	local release other

	cleanup
	release=$(uname -r) other=X${release:1}
	sed "s/${release//./\\.}\x00/$other\x00/" "$(modinfo -n mclag)" > "$WORK/mclag.ko"
	await rmmod mclag
	check_refused "Invalid module format" insmod "$WORK/mclag.ko"
	holds says "built for kernel X[^ ]*, so it cannot run" dmesg
	check modprobe mclag
}

test_ynl()
{
	needs_ynl || return
	bare
	check inside pe1 python3 -B "$SELFTESTS/lib/ynl_client.py" \
		"$KERNEL_SOURCE/tools/net/ynl/pyynl" "$SELFTESTS/data/mclag.yaml"
}

test_needs_cap_net_admin()
{
	local who command

	bare
	check add
	cp "$(command -v mclagctl)" "$WORK"
	chmod a+rx "$WORK"
	for who in "setpriv --reuid 65534 --regid 65534 --clear-groups" "unshare --map-root-user"; do
		for command in "group del 1" "group set 1 min-links 2" "group add 2 bond g1 icl to2" \
			"icl set to2 blocked on" "icl del to2"; do
			# shellcheck disable=SC2086
			check_refused "not permitted" inside pe1 $who "$WORK/mclagctl" $command
		done
		# shellcheck disable=SC2086
		holds says "group 1 bond g1" inside pe1 $who "$WORK/mclagctl" group show
	done
	check_refused "there is no group 1" inside pe1 unshare -rn "$WORK/mclagctl" group del 1
	check_refused "there is no group 1" ctl pe2 group del 1
	holds is 1 min_links 1
}

test_random_attributes()
{
	bare
	check inside pe1 nl_fuzz "${SEED:-1}" 3000
	holds says '^[1-9][0-9]* accepted, [1-9][0-9]* refused$' echo "$OUT"
	cleanup
}

# Settings are changed without RTNL, so a group may go while that happens.
test_deleted_while_set()
{
	local i group_set=3

	bare
	spawn_in pe1 setter nl_fuzz "${SEED:-1}" 10000000 $group_set
	for ((i = 0; i < 4; i++)); do
		check add
		await not is 1 hop_limit 8
		check ctl pe1 group del 1
	done
	holds kill -0 "${PIDS[setter]}"
	cleanup
}

NEWER=()
! grep -qs lacp_strict "$(modinfo -n bonding)" || NEWER=(lacp_strict)

tests_run preconditions refusals set_up_in_any_order member_limit events_and_tracepoints ynl \
	needs_cap_net_admin random_attributes deleted_while_set "${NEWER[@]}" other_kernel_is_refused
