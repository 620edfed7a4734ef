#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs on the host: installs the kselftests, and has the kernel's runner run them
# in a guest from which the source tree is gone.
source "$(dirname "$0")/../lib/lib.sh"

TOP=$(realpath "$SELFTESTS/..")
INSTALLED=$TOP/build/kselftest-install

in_guest()
{
	cp -r "$INSTALLED" /opt/kselftest
	modprobe mclag
	cd /opt/kselftest && umount -l "$TOP" || return
	ONLY=own_vlan ./run_kselftest.sh -t mclag:rules.sh
	ONLY=ynl KERNEL_SOURCE='' ./run_kselftest.sh -t mclag:netlink.sh
	./run_kselftest.sh -t mclag:debug.sh
	setpriv --reuid 65534 mclag/rules.sh
	echo "without root: $?"
}

test_installed_copy()
{
	local log=$WORK/guest.log

	rm -rf "$INSTALLED"
	check make -C "$SELFTESTS" kselftest-install "INSTALL_PATH=$INSTALLED" || return
	check_that "tests listed" "$(grep -c ^mclag: "$INSTALLED/kselftest-list.txt")" -eq \
		"$(find "$SELFTESTS" -maxdepth 1 -name '*.sh' | wc -l)"

	"$SELFTESTS/vm/run.sh" 6.1 bash -c \
		"$(declare -p TOP INSTALLED; declare -f in_guest); in_guest" > "$log" 2>&1
	holds logged guest '^# ok 1 rules.sh own_vlan'
	holds logged guest '^ok 1 selftests: mclag: rules.sh$'
	holds logged guest '^ok 1 selftests: mclag: netlink.sh # SKIP'
	holds logged guest '^ok 1 selftests: mclag: debug.sh # SKIP'
	holds logged guest '^without root: 4'
}

tests_run installed_copy
