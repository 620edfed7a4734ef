#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: coverage.sh [[KERNEL/]SUITE[:TEST]]...
#
# Runs tests under gcov and prints the lines that they cover. The module is
# counted only on the debug kernel, and a helper only if it is not killed.
set -e
cd "$(dirname "$0")/../.."

selftests/ci/setup.sh cover
make -s clean
(($#)) || set -- unit debug/{failover:,rules:,netlink:,teardown:,debug,chaos} \
	6.12/{pair,relay,survive,operate,interop,cli}
CFLAGS="-O1 -g --coverage" COVERAGE=--coverage GCOV_PROFILE=y selftests/ci/run.sh "$@" || true

# Each guest's counts go beside the objects in turn, for gcov to find.
for archive in /dev/null build/out/gcov-*.tar; do
	[ ! -s "$archive" ] || tar -xf "$archive" --transform "s|^.$PWD/||" ".$PWD/build"
	gcovr --filter mclag/ --filter selftests/helper/ --exclude '.*/tests/' \
		--object-directory selftests/helper --gcov-ignore-parse-errors \
		--json "build/out/$((++traces)).json" build 2> /dev/null
	find build -name '*.gcda' -delete
done
gcovr --add-tracefile 'build/out/*.json' --filter mclag/
gcovr --add-tracefile 'build/out/*.json' --filter selftests/helper/
make -s clean
