#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh SECTION...
#
# The benchmark; Documentation/performance.rst has its method and its figures.
# Each figure is a median, with the range of RUNS runs (5) behind it.
source "$(dirname "$0")/../lib/fabric.sh"
source "$SELFTESTS/lib/tally.sh"

RUNS=${RUNS:-5}
PATIENCE=600
declare -A SAMPLES=()

# sample NAME VALUE
sample()
{
	SAMPLES[$1]+=" $2"
}

# stats NAME [FORMAT]: "median (least to most)"
stats()
{
	# shellcheck disable=SC2086
	printf '%s\n' ${SAMPLES[$1]} | sort -g | awk -v f="${2:-%d}" '{ v[NR] = $1 }
		END { printf f " (" f " to " f ")", v[int((NR + 1) / 2)], v[1], v[NR] }'
}

# ratios NAME OVER: of the samples of each round, as "median (quartiles)"
ratios()
{
	awk -v a="${SAMPLES[$1]}" -v b="${SAMPLES[$2]}" 'BEGIN {
		n = split(a, x); split(b, y); for (i = 1; i <= n; i++) print x[i] / y[i] }' | sort -g |
		awk '{ v[NR] = $1 } END { printf "%.3f (quartiles %.3f to %.3f)",
			v[int((NR + 1) / 2)], v[int((NR + 3) / 4)], v[NR + 1 - int((NR + 3) / 4)] }'
}

row()
{
	printf '  %-58s %s\n' "$1" "$2"
}

# timed NAME COMMAND...: samples its milliseconds
timed()
{
	local began=${EPOCHREALTIME/./}

	"${@:2}" > "$WORK/timed" || tail -n 3 "$WORK/timed"
	sample "$1" $(((${EPOCHREALTIME/./} - began) / 1000))
}

# arm flush|backup|mclag [MIIMON]: the same two PEs, set up each way in turn
arm()
{
	local i

	for i in 1 2; do
		ipn pe$i link del g1-icl 2> /dev/null
		ctl pe$i icl del to$((3 - i)) 2> /dev/null
		inside pe$i nft flush ruleset
		bridgen pe$i -batch - <<-END
			link set dev g1 $([[ $1 == backup ]] && echo backup_port to$((3 - i)) || echo nobackup_port)
			link set dev to$((3 - i)) learning $([[ $1 == flush ]] && echo on || echo off)
		END
		ipn pe$i link set g1 type bond miimon "${2:-100}"
		[[ $1 != backup ]] || inside pe$i nft -f - <<-END
			table bridge horizon {
				chain forward {
					type filter hook forward priority 0
					iif to$((3 - i)) oif g1 meta pkttype { broadcast, multicast } drop
				}
			}
		END
		[[ $1 != mclag ]] || { add_groups $i && ctl pe$i group set 1 damp-penalty 0; }
	done
}

source "$SELFTESTS/bench/cards.sh"
source "$SELFTESTS/bench/failover.sh"
source "$SELFTESTS/bench/forwarding.sh"
source "$SELFTESTS/bench/outages.sh"
source "$SELFTESTS/bench/rival.sh"
source "$SELFTESTS/bench/scale.sh"
source "$SELFTESTS/bench/width.sh"

trap 'cleanup; rm -rf "$WORK"' EXIT
modprobe -a mclag pktgen

# "ip -batch" keeps a descriptor for each namespace that a command names.
ulimit -n 16384
echo "Linux $(uname -r), $(nproc) CPUs, ${CARD:-veth}. Emulation distorts times: trust frames and ratios."
for section in "$@"; do
	echo
	"bench_$section"
	cleanup
done
((!FAILED))
