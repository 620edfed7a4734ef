#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The draft's story, on a stock kernel and then with mclag.
source "$(dirname "$0")/domain.sh"
source "$SELFTESTS/tally.sh"

RATE=1000
STEPS=("pull PE1's cable" "pull PE2's too" "put both back")
declare -A RESULTS=()

# play WHO SHOW...
play()
{
	local step i

	for i in 3 2 1; do
		await collects $i
		announce_many $i 64
	done
	probe stream known "${NS}h1" eth0 "$(host_mac 1)" $MANY macs 64
	for step in 0 1 2; do
		echo "  ${STEPS[step]}"
		flow 200
		if ((step < 2)); then
			ipn ce link set "pe$((step + 1))g1m1" down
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
printf '\n\nA veth drops what is on it as it closes, before carrier falls: no PE can save that.\n'
((!FAILED))
