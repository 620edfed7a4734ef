#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What needs the debug kernel: KUnit, and allocations that fail.
source "$(dirname "$0")/topo.sh"

kunit_suite()
{
	check modprobe mclag_kunit || return
	holds says $'\n'"ok [0-9]+ mclag_$1\$" cat "/sys/kernel/debug/kunit/mclag_$1/results"
	holds not says 'not ok|SKIP' cat "/sys/kernel/debug/kunit/mclag_$1/results"
}

SUITES=(fsm damp choice horizon mark lacpdu port)
for suite in "${SUITES[@]}"; do
	eval "test_kunit_$suite() { kunit_suite $suite; }"
done

# What a failed request must leave as it was.
snapshot()
{
	ctl pe1 -d group show | sed -E 's/(cause|icl-state|state|state-age|hold-left|flaps) [^ ]*//g' |
		tr -s ' \n' ' '
	ctl pe1 icl show
	ipn pe1 -o link show | grep -oE '^[0-9]+: [^:]*|master [^ ]*|mtu [0-9]*'
	cat /sys/module/mclag/refcnt
}

# each_failure "UNDO..." COMMAND...: fails its Nth allocation, for every N
each_failure()
{
	local undo=$1 before nth refused=0

	shift
	before=$(snapshot)
	for ((nth = 1; nth < 1000; nth++)); do
		OUT=$(inside pe1 env FAIL_NTH=$nth LD_PRELOAD="$SELFTESTS/../build/fail_nth.so" "$@" 2>&1)
		case $? in
		0)
			$undo
			[[ $OUT == *injected* ]] || break
			;;
		*)
			((++refused))
			check_that "after failure $nth" "$(snapshot)" = "$before" || return
			;;
		esac
	done
	echo "# $*: $((nth - 1)) allocations, $refused of them fatal"
	check_that "failures that reached the caller" $refused -gt 3
}

test_allocation_failures()
{
	local failslab=/sys/kernel/debug/failslab

	wires pes=3 icl=bond mode=balance-xor members=2
	ipn pe1 -batch - <<-END
		link add to3 mtu 9000 up type bond mode balance-xor
		link add to3a mtu 9000 master to3 type dummy
	END
	echo N > $failslab/ignore-gfp-wait
	echo 0 > $failslab/verbose

	each_failure "ctl pe1 group del 1" mclagctl group add 1 bond g1 icl to2
	check ctl pe1 group add 1 bond g1 icl to2
	await settled 1
	each_failure "ctl pe1 group set 1 icl to2 hold-time 1000" \
		mclagctl group set 1 icl to3 icl to2 hold-time 5
}

tests_run "${SUITES[@]/#/kunit_}" allocation_failures
