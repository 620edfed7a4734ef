#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: guest.sh SCRIPT
#
# Runs a selftest in a guest, between two checks that need a machine to itself:
# the module loads on demand, and in the end unloads and has leaked nothing.
kmemleak=/sys/kernel/debug/kmemleak

verdict()
{
	echo "not ok - ${script##*/}: $1"
	exit 1
}

script=$1
ip link add type mclag 2> /dev/null
[ -d /sys/module/mclag ] || verdict "ip link did not load the module"

# While the host runs something else, frames must wait and not be dropped.
sysctl -qw net.core.netdev_max_backlog=20000

# Nor for other tasks, as 6.1 would have them; they would be taken for lost.
pgrep ksoftirqd | xargs -n1 chrt -fp 1

# One CPU cannot carry as many frames, and a debug kernel fewer still.
(($(nproc) > 1)) || export RATE=${RATE:-25}
[ ! -e $kmemleak ] || export RATE=15 PATIENCE=90
[ -z "${COVERAGE-}" ] || export GCOV_PREFIX=/run/gcov
"$script"
status=$?

if [ -n "${COVERAGE-}" ]; then
	find /sys/kernel/debug/gcov -path '*/mclag/*.gcda' -printf '%P\n' 2> /dev/null |
		while read -r file; do
			install -D /dev/stdin "$GCOV_PREFIX/$file" < "/sys/kernel/debug/gcov/$file"
		done
	tar -C "$GCOV_PREFIX" -cf "$(mktemp "$MCLAG_OUT/gcov-XXXXXX.tar")" .
fi

rmmod mclag_kunit 2> /dev/null
deadline=$((SECONDS + 300))
until rmmod mclag 2> /dev/null; do
	((SECONDS < deadline)) || verdict "the module is still in use"
	sleep 0.2
done

if [ -e $kmemleak ]; then
	# It reports nothing younger than five seconds, and nothing at first sight.
	echo scan > $kmemleak
	sleep 5
	echo scan > $kmemleak
	! grep . $kmemleak || verdict "memory leaked"
fi
exit $status
