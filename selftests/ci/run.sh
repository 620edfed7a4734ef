#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh [[KERNEL/]SUITE[:TEST]]...
#
# Sets up what the tests need, and runs all of them or those named: "failover",
# "debug/failover" or "6.1/failover:xor". Where SUITES picks from a suite, an
# empty TEST runs the whole of it. JOBS guests run at a time.
set -u
here=$(realpath "$(dirname "$0")/..")
logs=$here/../build/logs

# The longest first, but those of the debug kernel only once it has had time to build.
SUITES=(host/lint host/package 6.12/survive 6.12/operate 6.12/relay 6.12/pair
	6.12/failover 6.1/failover host/unit host/fuzz
	debug/chaos debug/debug "debug/failover:lacp member_released bonded_icl"
	debug/teardown:any_order_xor
	"debug/netlink:refusals needs_cap_net_admin random_attributes deleted_while_set"
	6.12/interop 6.12/teardown 6.1/teardown 6.12/rules 6.1/rules 6.12/netlink 6.1/netlink
	6.12/cli)

# Prints its log in one piece, with a failure added if it would show none.
run()
{
	local kernel=${1%%/*} suite=${1#*/} began=$SECONDS
	local log=$logs/$kernel-${suite//[: ]/-}.log

	[[ $suite != *:* ]] || local -x TESTS=${suite##*:}
	suite=$here/${suite%%:*}.sh
	if [[ $kernel == host ]]; then
		"$here/ci/${suite##*/}"
	else
		"$here/vm/run.sh" "$kernel" "$here/vm/guest.sh" "$suite"
	fi > "$log" 2>&1 && grep -q '^ok' "$log" || grep -q '^not ok' "$log" ||
		echo "not ok - $1 failed, or ran no test" >> "$log"
	flock "$logs" sed "1i ## $1, $((SECONDS - began)) s" "$log"
}

chosen=()
(($#)) || chosen=("${SUITES[@]}")
for name in "$@"; do
	before=${#chosen[@]}
	for suite in "${SUITES[@]}"; do
		[[ /${suite%:*} != */"${name%:*}" ]] || chosen+=("$suite${name#"${name%:*}"}")
	done

	# Any suite for a guest runs on any kernel, if asked.
	if ((${#chosen[@]} == before)); then
		[[ $name == */* && " ${SUITES[*]} " =~ [0-9g]/$(basename "${name%:*}")\  ]] ||
			{ echo "There is no suite $name; try one of: ${SUITES[*]}"; exit 2; }
		chosen+=("$name")
	fi
done

"$here/ci/setup.sh" build vm test deb && make -s -j2 -C "$here/helper" all tools || exit
KERNEL_SOURCE=$("$here/vm/kernel.sh" source) || exit
export KERNEL_SOURCE
rm -rf "$logs"
mkdir -p "$logs"

for kernel in 6.1 6.12; do
	[[ " ${chosen[*]}" != *" $kernel/"* ]] || "$here/vm/module.sh" $kernel || exit
done

# Compilers get what the guests leave: a starved guest misses its heartbeats.
(
	renice -n 19 $BASHPID > /dev/null
	[[ " ${chosen[*]}" != *" debug/"* ]] || "$here/vm/module.sh" debug
	for suite in "${chosen[@]}"; do
		[[ $suite != host/lint* ]] || run "$suite"
	done
) &
compilers=$!
for suite in "${chosen[@]}"; do
	while (($(jobs -rp | grep -cvx $compilers) >= ${JOBS:-$(nproc) + 1})); do
		wait -n
	done
	[[ $suite == host/lint* ]] || run "$suite" &
done
wait

passed=$(cat "$logs"/*.log | grep '^ok' | grep -vc '# SKIP')
failed=$(cat "$logs"/*.log | grep -cE '^not ok|^ok.*# SKIP')
grep -E '^not ok|^ok.*# SKIP|^# line ' "$logs"/*.log
echo "$passed passed, $failed failed"
((passed && !failed))
