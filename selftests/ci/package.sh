#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs on the host: builds the packages from a fresh clone, tries "make install",
# and hands the packages to installed.sh in a guest that boots systemd.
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
	local settings=(-C "$CLONE" "KDIR=$("$SELFTESTS/vm/kernel.sh" 6.12)/build"
			"DESTDIR=$WORK/root" PREFIX=/opt/mclag)

	clone && check make -j2 "${settings[@]}" && check make "${settings[@]}" install || return
	check "$WORK/root/opt/mclag/sbin/mclagctl" help
	holds grep -q ^ExecStart=/opt/mclag/sbin/mclagd "$WORK"/root/opt/mclag/lib/systemd/system/*
	holds says rtnl-link-mclag modinfo "$WORK"/root/lib/modules/6.12*/updates/mclag.ko
	holds test -s "$WORK/root/opt/mclag/share/man/man5/mclag.conf.5"
	holds says '^$' git -C "$CLONE" ls-files -o --exclude-standard -- '*.o' '*.ko' '*.cmd'
	check make "${settings[@]}" uninstall
	holds says '^$' find "$WORK/root" -type f
}

test_packages_in_a_guest()
{
	local stage=$WORK/stage

	clone && check make -C "$CLONE" deb || return
	mkdir -p "$stage"/{selftests/ci,build,next}
	cp "$CLONE"/build/deb/mclag-{dkms,tools}_*.deb "$stage"
	cp -r "$SELFTESTS/lib" "$stage/selftests"
	cp "$SELFTESTS/ci/installed.sh" "$stage/selftests/ci"
	cp "$SELFTESTS/../build/probe" "$stage/build"

	# The same, one version later.
	dpkg-deb -R "$stage"/mclag-tools_*.deb "$WORK/next"
	sed -i 's/^Version: .*/&+1/' "$WORK/next/DEBIAN/control"
	check dpkg-deb -b "$WORK/next" "$stage/next"

	TESTS="" STAGE=$stage ROOT=$("$SELFTESTS/vm/debian.sh") "$SELFTESTS/vm/run.sh" 6.1 \
		selftests/ci/installed.sh || fail "the guest failed"
}

tests_run make_install packages_in_a_guest
