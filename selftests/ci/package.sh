#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs on the host: builds the packages from a fresh clone, tries "make install",
# and hands the packages to those tests of installed.sh that need no guest.
source "$(dirname "$0")/../lib/lib.sh"

CLONE=$WORK/mclag

# What is checked in, and what is about to be.
clone()
{
	[[ ! -d $CLONE ]] || return 0
	check git clone -q "file://$SELFTESTS/.." "$CLONE" &&
		git -C "$SELFTESTS/.." ls-files -zco --exclude-standard |
		tar -C "$SELFTESTS/.." --null --ignore-failed-read -cT - | tar -xC "$CLONE"
}

test_make_install()
{
	local kernel=6.12 settings

	# The host has the compiler of its own release's kernel only.
	[[ $(< /etc/debian_version) != 12* ]] || kernel=6.1
	settings=(-C "$CLONE" "KDIR=$("$SELFTESTS/vm/kernel.sh" $kernel)/build"
		  "DESTDIR=$WORK/root" PREFIX=/opt/mclag)

	clone && check make -j2 "${settings[@]}" && check make "${settings[@]}" install || return
	check "$WORK/root/opt/mclag/sbin/mclagctl" help
	holds grep -q ^ExecStart=/opt/mclag/sbin/mclagd "$WORK"/root/opt/mclag/lib/systemd/system/*
	holds says rtnl-link-mclag modinfo "$WORK"/root/lib/modules/"$kernel".*/updates/mclag.ko
	holds test -s "$WORK/root/opt/mclag/share/man/man5/mclag.conf.5"
	holds says '^$' git -C "$CLONE" ls-files -o --exclude-standard -- '*.o' '*.ko' '*.cmd'
	check make "${settings[@]}" uninstall
	holds says '^$' find "$WORK/root" -type f
}

test_packages()
{
	clone && check make -C "$CLONE" deb || return
	ONLY="dkms new_kernel" "$SELFTESTS/ci/installed.sh" "$CLONE/build/deb" ||
		fail "installed.sh failed"
}

tests_run make_install packages
