#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The draft's story, on a stock kernel and then with mclag.
source "$(dirname "$0")/../lib/domain.sh"
source "$SELFTESTS/lib/tally.sh"

RATE=1000
STEPS=("pull PE1's cable" "pull PE2's too" "put both back")
declare -A RESULTS=()

# play WHO SHOW...
play()
{
	local step i

	for i in 1 2 3; do
		await collects $i
	done

	# As if the CE had spoken from them on its leg to PE1.
	printf 'fdb replace 06:00:00:00:00:%02x dev g1 master dynamic vlan 1\n' {0..63} |
		bridgen pe1 -batch -
	[[ $1 == stock ]] || await knows 3 06:00:00:00:00:3f g1
	probe stream known "${NS}h1" eth0 "$(host_mac 1)" $MANY macs 64
	for step in 0 1 2; do
		echo "  ${STEPS[step]}"
		flow 200
		if ((step < 2)); then
			pull $((step + 1))
		else
			plug 1
			plug 2
			await collects 1
			await collects 2
		fi
		flow 1500
		tally
		RESULTS[$1$step]=$TALLY
		"${@:2}" | sed 's/^/      /'
	done
}

show_groups()
{
	ctl pe1 | tail -n 2
}

cat <<-'END'

	   h1            h2            h3       h1 sends 1,000 numbered frames a second
	   |             |             |        to 64 addresses behind the CE.
	  PE1 ==ICL==   PE2 ==ICL==   PE3       h3 is a bystander: what reaches it was
	   |             |             |        flooded.
	   +------------ CE -----------+

END
trap 'cleanup; rm -rf "$WORK"' EXIT

echo "Linux $(uname -r), bond and bridge alone:"
wires pes=3
for i in 1 2 3; do
	neighbours $i | sed 's/.*/link set dev to& learning on/' | bridgen pe$i -batch -
done
probe_start
play stock true

echo "The same kernel, with mclag:"
domain pes=3 || exit
play mclag show_groups

printf '\n%-20s%26s%26s\n%-20s' "" "stock kernel" mclag frames
printf '%10s%8s%8s' lost doubled flooded lost doubled flooded
for step in 0 1 2; do
	printf '\n%-20s' "${STEPS[step]}"
	# shellcheck disable=SC2086
	printf '%10d%8d%8d' ${RESULTS[stock$step]#* } ${RESULTS[mclag$step]#* }
done
printf '\n\nThe sender never pauses. A frame that dies before carrier falls is not counted.\n'
((!FAILED))
