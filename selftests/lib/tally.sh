# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the demo and the benchmark, which count frames and do not judge them.

# tally [TAP]: stops, and leaves in $TALLY what became of the stream "known":
# "sent lost doubled flooded", where flooded is what reached the last host. Frames
# that were lost before carrier fell are counted in $EARLY instead.
tally()
{
	local line name tap got copies early sent=0 lost=0 doubled=0 flooded=0

	probe report
	for line in "${ANSWER[@]}"; do
		read -r name tap sent got copies _ _ early <<< "$line"
		[[ $name:$tap != "known:${1:-ce}" ]] || lost=$((sent - got - early)) doubled=$copies EARLY=$early
		[[ $name:$tap != "known:h${T[pes]}" ]] || flooded=$got
	done
	TALLY="$sent $lost $doubled $flooded"
}

# The first of many addresses behind the CE.
MANY=06:00:00:00:00:00

collects()
{
	ce_distributes_on "pe$1g1m1" && says 'actor_oper_port_state_str <[a-z_,]*distributing' \
		ipn "pe$1" -d link show g1m1
}
