#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs on the host: the helper's unit tests and simulation, under ASan and UBSan.
cd "$(dirname "$0")/../helper" || exit
make -s -j2 tests || exit

# The ring has the most sequences by far.
export SHARE=${SHARE:-10}

status=0
for source in */tests/*_test.c; do
	CMOCKA_MESSAGE_OUTPUT=TAP "../../build/asan/${source%.c}" 2> ../../build/unit.err |
		sed -E "/^1\.\./d; s|^((not )?ok [0-9]+) - |\1 ${source%%/*} |"
	if ((PIPESTATUS[0])); then
		status=1
		tail -n 40 ../../build/unit.err | sed 's/^/#   /'
		echo "not ok - $source"
	fi
done
exit $status
