#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What needs the debug kernel: KUnit, and allocations that fail.
source "$(dirname "$0")/lib/topo.sh"

[[ -e /sys/kernel/debug/kmemleak ]] || skip "this is not the debug kernel" || skip_all

test_checkers_are_on()
{
	local module

	module=$(modinfo -n mclag)
	holds grep -q __asan_load "$module"
	holds grep -q __ubsan_handle "$module"
	holds says 'KernelAddressSanitizer initialized' dmesg
	holds grep -qE 'debug_locks: +1' /proc/lockdep_stats
	check cat /sys/kernel/debug/kmemleak
}

kunit_suite()
{
	check modprobe mclag_kunit || return
	holds says $'\n'"ok [0-9]+ mclag_$1\$" cat "/sys/kernel/debug/kunit/mclag_$1/results"
	holds not says 'not ok|SKIP' cat "/sys/kernel/debug/kunit/mclag_$1/results"
}

SUITES=(fsm damp choice hash horizon mark lacpdu port)
for suite in "${SUITES[@]}"; do
	eval "test_kunit_$suite() { kunit_suite $suite; }"
done

test_allocation_failures()
{
	local failslab=/sys/kernel/debug/failslab

	wires icl=bond mode=balance-xor members=2
	ipn pe1 -batch - <<-END
		link add to3 mtu 9000 up type bond mode balance-xor
		link add to3a mtu 9000 master to3 type dummy
	END
	echo N > $failslab/ignore-gfp-wait
	echo 0 > $failslab/verbose

	check inside pe1 fail_nth g1 to2 to3
	echo "# ${OUT//$'\n'/; }"
}

tests_run checkers_are_on "${SUITES[@]/#/kunit_}" allocation_failures
