#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs on the host: each libFuzzer target for a fixed sequence of inputs, or for
# FUZZ_SECONDS with a new seed. An input that crashes is left in build/out.
source "$(dirname "$0")/../lib/lib.sh"

cd "$SELFTESTS/helper" || exit
make -s -j2 fuzzers || exit
mkdir -p ../../build/out

fuzz()
{
	local name=${1##*/} seeds limit=(-seed=1 -runs=20000 -max_total_time=4)

	[[ -z ${FUZZ_SECONDS-} ]] || limit=("-max_total_time=$FUZZ_SECONDS")
	seeds=${1%/*}/corpus/$name
	mkdir "$WORK/$name"
	[[ ! -d $seeds ]] || cp "$seeds"/* "$WORK/$name"
	"../../build/fuzz/$1" "${limit[@]}" -timeout=20 -close_fd_mask=2 \
		-artifact_prefix=../../build/out/ "$WORK/$name" 2> "$WORK/fuzz.log" || fail "$name failed"
	holds says '^Done [0-9]{2,} runs' tail -n 1 "$WORK/fuzz.log" && echo "# $name: $OUT"
}

for source in */tests/*_fuzz.c; do
	name=$(basename "$source" _fuzz.c)
	eval "test_$name() { fuzz ${source%.c}; }"
	NAMES+=("$name")
done

tests_run "${NAMES[@]}"
