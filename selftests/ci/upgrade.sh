#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck source-path=SCRIPTDIR/../lib
#
# Runs on the host: a pair on 0.1.0, whose ICL has another wire format, is upgraded
# as Documentation/changelog.rst says. The tests build on each other.
source "$(dirname "$0")/../lib/machines.sh"

OLD=256a42d
OUTAGE=0

# build_packages DIR: from the tar archive on standard input
build_packages()
{
	mkdir -p "$1/mclag" && tar -xC "$1/mclag" &&
		(cd "$1/mclag" && env -u MAKEFLAGS nice -n 19 dpkg-buildpackage -b -us -uc)
}

test_build()
{
	check build_packages "$WORK/old" < <(git -C "$TOP" archive $OLD) || exit
	check build_packages "$WORK/new" < <(git -C "$TOP" ls-files -zco --exclude-standard |
		tar -C "$TOP" --null --ignore-failed-read -cT -) || exit
}

# prepare PE: 0.1.0 with the files of its own quick start
prepare()
{
	local root=$WORK/pe$1/root

	copy_tree "pe$1" && mkdir "$root"/root/{old,new} || return
	cp "$WORK"/old/mclag-{dkms,tools}_*.deb "$root/root/old"
	cp "$WORK"/new/mclag-{dkms,tools}_*.deb "$root/root/new"
	check in_tree "pe$1" env ME="$1" PEER=$((3 - $1)) bash -ec "
		dpkg -i old/*.deb
		systemctl() { $SLOW_HEARTBEAT; }
		$(step "$WORK/old" 4)"
}

config_sums()
{
	on pe1 cksum /etc/mclag/{mclag.conf,key} && on pe2 cksum /etc/mclag/{mclag.conf,key}
}

test_install_old()
{
	prepare 1 && prepare 2 && check use_networkd in_tree && check use_ifupdown in_tree &&
		check in_tree pe2 mclagctl keygen /etc/mclag/key &&
		cp -p "$WORK"/pe{2,1}/root/etc/mclag/key || exit
	sed -i /^BindCarrier/d "$WORK/pe1/root/etc/systemd/network/30-g1.network"
	check make_disk pe1 disk && check make_disk pe2 disk || exit
}

# DKMS takes minutes under emulation. So each PE gets a second disk, on which the
# packages have been upgraded, and reboots into that.
test_install_new()
{
	local pe

	for pe in pe2 pe1; do
		check in_tree $pe sh -c 'dpkg -i new/*.deb' && check make_disk $pe upgraded || exit
	done
}

test_old_pair()
{
	local host

	machines_start && cables_follow pe1 0 2 3 1 && cables_follow pe2 3 1 && await all_ok || exit
	CONFIG=$(config_sums)
	introduce
	for host in h1 h2; do
		stream "known-$host" $host "$(ce_mac)" "ce legs"
		stream "flood-$host" $host $BROADCAST "$(everyone_but $host)"
		stream "unknown-$host" $host $NOBODY "$(everyone_but $host)"
	done
	stream up ce $BROADCAST "h1 h2"
	verify "on 0.1.0"
}

# lost_by_both "STREAM TAP" "STREAM TAP": raises $OUTAGE to the rounds that both missed
lost_by_both()
{
	local first i lost=0

	probe timeline "$1"
	first=${ANSWER[0]}
	probe timeline "$2"
	for ((i = 0; i < ${#first}; i++)); do
		[[ ${first:i:1}${ANSWER[0]:i:1} != 00 ]] || ((++lost))
	done
	((lost <= OUTAGE)) || OUTAGE=$lost
}

# judge WHEN MOST-MS: no frame is doubled, or comes back to its sender. Each host
# has one PE, so an outage is while the CE has neither, in either direction.
judge()
{
	local line name tap sent got doubled mangled own

	flow
	probe pause
	OUTAGE=0
	lost_by_both "known-h1 ce" "known-h2 ce"
	lost_by_both "flood-h1 ce" "flood-h2 ce"
	lost_by_both "up h1" "up h2"
	OUTAGE=$((OUTAGE * 1000 / RATE))
	echo "# outage $1: $OUTAGE ms"
	check_that "$1: outage" $OUTAGE -le "$2"

	probe report
	for line in "${ANSWER[@]}"; do
		read -r name tap sent got doubled mangled _ <<< "$line"
		own=${name#*-}
		((sent)) || fail "$1: nothing of $name was sent"
		((doubled + mangled == 0)) || fail "$1: $name at $tap: $doubled doubled, $mangled mangled"
		[[ " ${own/up/ce legs} " != *" $tap "* ]] || ((got == 0)) ||
			fail "$1: $got of $name came back to $tap"
	done
}

upgrade()
{
	power_off "$1" && check cp "$WORK/$1"/{upgraded,disk} && power_on "$1"
}

differ()
{
	says 'another version' on pe2 mclagctl && [[ $OUT =~ ICL\ +down ]]
}

test_first_pe()
{
	flow
	check on pe2 mclagctl drain
	upgrade pe2 || exit
	await differ

	# Past boot-timeout, after which a PE that finds nobody would forward.
	flow $((12 * RATE))
	holds differ
	holds not ce_distributes_on pe2g1m1
	judge "as the first PE is upgraded" 0
}

test_handover()
{
	local RATE=50

	flow
	check on pe1 ip link set eth2 down
	await ce_distributes_on pe2g1m1
	await says 'state usable' on pe2 mclagctl group
	check on pe1 mclagctl drain force
	flow "$RATE"
	judge "as the new PE takes over" 500
}

test_second_pe()
{
	flow
	upgrade pe1 || exit
	await all_ok
	judge "as the second PE is upgraded" 0
	check_that "config files" "$(config_sums)" = "$CONFIG"

	introduce
	streams_of h1
	streams_of h2
	verify "on the new version"
}

machines_run build install_old install_new old_pair first_pe handover second_pe
