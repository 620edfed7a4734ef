# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Numbered frames on the topology of topo.sh, through tools/probe.c. Each stream
# names the taps that must get every frame once; all others must get none.

RATE=${RATE:-50}
BROADCAST=ff:ff:ff:ff:ff:ff
MULTICAST=01:00:5e:01:02:03
NOBODY=02:00:00:00:de:ad
ANSWER=()
LOST=0
EARLY=0
UNJUDGED=	# taps that may get anything, until the streams are cleared
declare -A WANT=() WANT_VID=()

# probe COMMAND...: its answer is left in $ANSWER
probe()
{
	local line

	ANSWER=()
	[[ $1 != clear ]] || UNJUDGED=
	echo "$*" >&"${PROBE[1]}"
	while read -r line <&"${PROBE[0]}"; do
		[[ $line != ok ]] || return 0
		ANSWER+=("$line")
	done
	fail "the probe died at: $*"
}

# "legs" is what reaches the CE, and "ce" what its bond accepts.
probe_start()
{
	local i m

	coproc PROBE { exec probe; }
	probe tap ce "${NS}ce" g1
	for i in $(pes); do
		probe tap "h$i" "${NS}h$i" eth0
		for ((m = 1; m <= T["members"]; m++)); do
			probe tap legs "${NS}ce" "pe${i}g1m$m"
		done
	done
	[[ ${T[groups]} == 1 || ${T[bare]-} == 1 ]] || probe tap other "${NS}ce" "g${T[groups]}"
}

probe_stop()
{
	local pid=${PROBE_PID-}

	[[ -z $pid ]] || { kill "$pid" && wait "$pid"; } 2> /dev/null || true
}

# stream NAME FROM DST "TAP..." [PROBE-OPTION]...
stream()
{
	local source

	source=$([[ $2 == ce ]] && echo "g1 $(ce_mac)" || echo "eth0 $(host_mac "${2#h}")")
	[[ $2 != ce ]] || set -- "$@" far-end
	WANT[$1]=" $4 " WANT_VID[$1]=0
	[[ $* != *"vid 10"* ]] || WANT_VID[$1]=10
	[[ $* != *"vid 20"* ]] || ((T[vlans])) || WANT_VID[$1]=20
	probe stream "$1" "$NS$2" "$source" "$3" "${@:5}"
}

# hello NS DEV MAC [VLAN]: one broadcast, from which the bridges learn MAC
hello()
{
	local tag=

	[[ -z ${4-} ]] || printf -v tag 8100%04x "$4"
	probe raw "$NS$1" "$2" "ffffffffffff${3//:/}${tag}88b5$(printf %092d 0)"
}

# everyone_but TAP: who gets a flood
everyone_but()
{
	local tap

	for tap in $(pes); do
		[[ h$tap == "$1" ]] || echo -n "h$tap "
	done
	[[ $1 == ce ]] || echo -n "ce legs "
	((T[groups] == 1)) || echo -n other
}

# One known and one flooded stream from each of these PEs' hosts.
streams_down()
{
	local i

	for i in "$@"; do
		stream "known$i" "h$i" "$(ce_mac)" "ce legs"
		stream "flood$i" "h$i" $BROADCAST "$(everyone_but "h$i")" vid 10
	done
}

streams_up()
{
	local i

	for i in "$@"; do
		stream "up$i" ce "$(host_mac "$i")" "h$i"
	done
	stream upflood ce $BROADCAST "$(everyone_but ce)"
}

streams_everywhere()
{
	# shellcheck disable=SC2046
	streams_down $(pes)
	# shellcheck disable=SC2046
	streams_up $(pes)
}

# Every kind of frame from h1, and the plain ones everywhere.
streams_of_every_kind()
{
	local flood

	flood=$(everyone_but h1)
	streams_everywhere
	stream full h1 "$(ce_mac)" "ce legs" len 1514
	stream full-tagged h1 "$(ce_mac)" "ce legs" len 1514 vid 10
	stream stripped h1 "$(ce_mac)" "ce legs" vid 20
	stream unknown h1 $NOBODY "$flood" len 1514
	stream unknown-tagged h1 $NOBODY "$flood" vid 10
	stream broadcast h1 $BROADCAST "$flood"
	stream multicast h1 $MULTICAST "$flood"
	stream multicast-tagged h1 $MULTICAST "$flood" len 1514 vid 10
}

# stream_tcp [NAME ADDRESS]: from h1 to the CE
stream_tcp()
{
	WANT[${1:-tcp}]=" tcp "
	probe tcp "${1:-tcp}" "${NS}h1" "${NS}ce" "${2:-203.0.113.101}"
}

# stream_udp NAME ADDRESS
stream_udp()
{
	WANT[$1]=" ce legs socket " WANT_VID[$1]=0
	probe udp "$1" "${NS}h1" "${NS}ce" "$2"
}

# Sends some more, and goes on sending.
flow()
{
	probe run "$RATE"
	probe rounds "${1:-15}"
}

# verify WHEN [MOST-LOST]: stops, and judges the frames since the last time.
# The worst loss of any stream is left in $LOST. Frames that died on a pulled
# cable before its carrier fell are beyond any PE: the worst count toward the CE
# is left in $EARLY.
verify()
{
	local line name tap sent got doubled mangled vid early lost most=${2:-0}

	LOST=0 EARLY=0
	flow
	probe report || return
	((${#ANSWER[@]})) || fail "$1: there is no stream to judge"
	for line in "${ANSWER[@]}"; do
		read -r name tap sent got doubled mangled vid early <<< "$line"
		[[ " $UNJUDGED " != *" $tap "* ]] || continue
		line="$1: $name at $tap"
		((sent)) || fail "$line: nothing was sent"
		if [[ ${WANT[$name]} != *" $tap "* ]]; then
			((got == 0)) || fail "$line: $got of $sent strayed here"
			continue
		fi
		lost=$((sent - got - early))
		((lost <= LOST)) || LOST=$lost
		[[ $tap != ce ]] || ((early <= EARLY)) || EARLY=$early
		((lost <= most)) || fail "$line: $lost of $sent lost"
		((doubled == 0 && got <= sent)) || fail "$line: $doubled of $sent doubled"
		((mangled == 0)) || fail "$line: $mangled of $sent mangled"
		[[ $tap != ce ]] || ((got == 0 || vid == WANT_VID[$name])) || fail "$line: in VLAN $vid"
	done
}

# For an event that must lose frames: still none may double or stray.
verify_lossy()
{
	verify "$1" 1000000
}

# between_frames COMMAND...: for a change that no driver announces beforehand
between_frames()
{
	probe pause
	check "$@"
	probe run "$RATE"
}
