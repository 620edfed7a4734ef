# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# TAP, checks and waiting. A script defines test_NAME functions and ends with
# "tests_run NAME...". ONLY="PATTERN..." runs some of them.

SELFTESTS=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

# The programs lie beside an installed copy, or where the source tree builds them.
PATH=$SELFTESTS:$SELFTESTS/helper:$SELFTESTS/../build:$PATH
KSFT_SKIP=4
WORK=$(mktemp -d)
FAILED=0
SKIPPED=
OUT=
declare -A PIDS=()

# Two processes of a test may share a VM's CPU with a sanitizer; be generous.
PATIENCE=${PATIENCE:-30}

# Nothing ever comes from it: waiting on it costs no process, as sleep would.
exec {IDLE}<> <(:)

nap()
{
	! read -rt "$1" -u "$IDLE"
}

fail()
{
	echo "# line ${BASH_LINENO[-4]:-?}: $*"
	FAILED=1
	return 1
}

# needs PROGRAM...: a test returns if this fails, and counts as skipped
needs()
{
	local program

	for program; do
		command -v "$program" > /dev/null || skip "there is no $program" || return
	done
}

skip()
{
	SKIPPED=$*
	return 1
}

# Ends a script of which no test can run.
skip_all()
{
	echo "1..0 # SKIP $SKIPPED"
	rm -rf "$WORK"
	exit $KSFT_SKIP
}

# check COMMAND...: it must succeed. What it printed is left in $OUT.
check()
{
	OUT=$("$@" 2>&1) || fail "$* failed: ${OUT//$'\n'/ | }"
}

# check_refused TEXT COMMAND...: it must fail, and say TEXT
check_refused()
{
	local text=$1

	shift
	if OUT=$("$@" 2>&1); then
		fail "$* was not refused"
	elif [[ $OUT != *"$text"* ]]; then
		fail "$* said \"$OUT\", not \"$text\""
	fi
}

# check_that WHAT VALUE OPERATOR VALUE, with an operator of test(1)
check_that()
{
	test "$2" "$3" "$4" || fail "$1: \"$2\" is not $3 \"$4\""
}

# says PATTERN COMMAND...: its output matches, whatever its status
says()
{
	local pattern=$1

	shift
	OUT=$("$@" 2>&1)
	[[ $OUT =~ $pattern ]]
}

not()
{
	! "$@"
}

# holds CONDITION...: now
holds()
{
	"$@" || fail "not so: $*: ${OUT//$'\n'/ | }"
}

# await CONDITION...: within $PATIENCE seconds. Looking is costly in emulation,
# so it pauses for as long as a look took, and a little longer.
await()
{
	local deadline=$((SECONDS + PATIENCE)) began pause

	until began=${EPOCHREALTIME/./} && "$@"; do
		((SECONDS < deadline)) || fail "timed out: $*: ${OUT//$'\n'/ | }" || return
		pause=$((${EPOCHREALTIME/./} - began + 250000))
		printf -v pause %d.%06d $((pause / 1000000)) $((pause % 1000000))
		nap "$pause"
	done
}

# spawn NAME COMMAND...: in the background, with output in $WORK/NAME.log
spawn()
{
	local name=$1

	shift
	: >> "$WORK/$name.log"
	"$@" >> "$WORK/$name.log" 2>&1 &
	PIDS[$name]=$!
}

# reap NAME [SIGNAL]
reap()
{
	local pid=${PIDS[$1]}

	unset "PIDS[$1]"
	kill -"${2:-TERM}" "$pid" 2> /dev/null && kill -CONT "$pid" 2> /dev/null
	wait "$pid" 2> /dev/null || true
}

reap_all()
{
	local name

	for name in "${!PIDS[@]}"; do
		reap "$name"
	done
}

# logged NAME PATTERN. A missing log fails the test, even under "not".
logged()
{
	[[ -e $WORK/$1.log ]] || fail "there is no log $1" || return
	grep -qE -- "$2" "$WORK/$1.log"
}

# code_block NUMBER: of the manual's page on standard input
code_block()
{
	awk -v n="$1" '/^ *\.\. code::/ { inside = ++block == n; next }
		inside && /^      |^$/ { print substr($0, 7); next } { inside = 0 }'
}

# Scripts that build something override this.
cleanup()
{
	reap_all
}

tests_run()
{
	local name names=() number=0 status=0 began

	for name in "$@"; do
		[[ -n ${ONLY-} && $name != @(${ONLY// /|}) ]] || names+=("$name")
	done
	trap 'cleanup; rm -rf "$WORK"' EXIT

	echo "TAP version 13"
	echo "1..${#names[@]}"
	for name in "${names[@]}"; do
		FAILED=0 SKIPPED='' began=$SECONDS
		"test_$name" || [[ -n $SKIPPED ]] || ((FAILED)) || fail "it ended early, with status $?"
		if ((FAILED)); then
			status=1
			tail -n "${VERBOSE:-25}" "$WORK"/*.log 2> /dev/null | sed 's/^/#   /'
			cleanup
			rm -f "$WORK"/*.log
			printf 'not '
		elif [[ -n $SKIPPED ]]; then
			status=$((status ? status : KSFT_SKIP))
		fi
		echo "ok $((++number)) ${0##*/} $name # ${SKIPPED:+SKIP $SKIPPED, }$((SECONDS - began)) s"
	done
	return $((number ? status : 1))
}
