#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck source-path=SCRIPTDIR/../lib
#
# Usage: installed.sh [DIR]
#
# The packages in DIR, or else those of "make deb", on two stock Debians that have
# never seen the source or GCC 16. Runs on the host. The tests build on each other.
source "$(dirname "$0")/../lib/machines.sh"

DEBS=${1:-$TOP/build/deb}
(($#)) || check make -C "$TOP" deb || exit

# install_kernel PE RELEASE [VARIABLE=VALUE]...: the real kernel's postinst, renamed
install_kernel()
{
	# shellcheck disable=SC2016
	in_tree "$1" env INITRD=No "${@:3}" bash -c 'mkdir -p "/lib/modules/$1"
		sed "s/^version=.*/version=$1/" /var/lib/dpkg/info/linux-image-[0-9]*.postinst |
			sh -es configure' - "$2"
}

# A kernel of the far future comes to a PE: without headers, then with some that
# break the build, then with good ones.
new_kernel()
{
	local new=99.0.0-amd64 root=$WORK/$1/root headers version

	version=$(dpkg-deb -f "$DEBS"/mclag-dkms_*.deb Version)
	headers=$(in_tree "$1" sh -c 'realpath /lib/modules/*/build')
	check install_kernel "$1" $new
	holds test "${OUT/"Linux $new has no mclag module"}" != "$OUT"

	install -D /dev/null "$root/etc/mclag/mclag.conf"
	check_refused "mclag: Install linux-headers-$new" install_kernel "$1" $new
	ln -s "$headers" "$root/lib/modules/$new/build"
	check_refused "mclag/$version/build/make.log" install_kernel "$1" $new KCFLAGS=-includegone.h
	check install_kernel "$1" $new
	check in_tree "$1" modinfo -k $new mclag
	check in_tree "$1" dkms remove "mclag/$version" -k $new
	rm -r "$root/etc/mclag" "${root:?}/lib/modules/$new"
}

test_dkms()
{
	local pe

	for pe in pe1 pe2; do
		install_dkms $pe || return
		holds says '^$' find "$WORK/$pe/root" -name '*gcc-16*'
		holds says 'mclag/.*installed' in_tree $pe dkms status
	done
}

test_new_kernel()
{
	new_kernel pe1
	new_kernel pe2
}

test_quick_start()
{
	quick_start || exit
	start_traffic
	fails_over 1 "after the quick start"
}

main_pid()
{
	on pe1 systemctl show -P MainPID mclagd
}

# override LINES: of the unit, from its next start
override()
{
	on pe1 mkdir -p /run/systemd/system/mclagd.service.d
	printf '[Service]\n%b' "$1" | put pe1 /run/systemd/system/mclagd.service.d/test.conf
	check on pe1 systemctl daemon-reload
}

test_unit()
{
	local pid

	pid=$(main_pid)
	holds says $'CapEff:\t0000000000003400' on pe1 cat "/proc/$pid/status"
	holds says 'exposure level for mclagd.service: [0-2]\.' on pe1 systemd-analyze security mclagd

	check on pe1 systemctl reload mclagd
	await says reloaded on pe1 mclagctl log
	on pe1 sh -c 'echo "colour = blue" >> /etc/mclag/mclag.conf'
	check_refused "Job for mclagd.service failed" on pe1 systemctl reload mclagd
	holds says "^$pid$" main_pid

	# systemd's default is to give up after five starts in ten seconds.
	override 'RestartSec=1ms'
	flow
	check_refused "Job for mclagd.service" on pe1 systemctl restart mclagd
	await says '^([6-9]|[0-9]{2,})$' on pe1 systemctl show -P NRestarts mclagd
	holds says '^0$' on pe1 systemctl show -P StartLimitIntervalUSec mclagd
	# shellcheck disable=SC2016
	on pe1 sed -i '$d' /etc/mclag/mclag.conf
	await on pe1 systemctl -q is-active mclagd

	# The watchdog replaces a helper that hangs.
	override 'WatchdogSec=8\nTimeoutAbortSec=1'
	check on pe1 systemctl restart mclagd
	pid=$(main_pid)
	flow $((10 * RATE))
	holds says "^$pid$" main_pid
	on pe1 kill -STOP "$pid"
	await not says "^($pid|0)$" main_pid
	override ''
	check on pe1 systemctl restart mclagd
	await all_ok
	verify "through restarts"
}

remove_devices()
{
	check on "$1" sh -ec "printf 'link %s\n' 'del br0' 'del g1' 'set eth1 down' \
		'set eth2 down' | ip -batch -"
}

test_networkd()
{
	probe clear
	check on pe1 sh -ec 'systemctl stop mclagd; mclagctl group del 1'
	remove_devices pe1
	check use_networkd on
	check on pe1 systemctl start systemd-networkd
	await says 'master br0' on pe1 ip link show g1
	await says 'master g1' on pe1 ip link show eth1
	check on pe1 systemctl start mclagd

	# networkd sets the member down and up, and the CE may be sending into it.
	start_traffic down
	check on pe1 sh -ec 'touch /etc/systemd/network/*; networkctl reload'
	await says 'g1 +bond +enslaved +configured' on pe1 networkctl list
	check on pe1 systemctl restart systemd-networkd
	await says 'g1 +bond +enslaved +configured' on pe1 networkctl list
	holds says 'master g1' on pe1 ip link show g1-icl
	await all_ok
	verify "through a reload of networkd"
	fails_over 1 "under networkd"
}

test_ifupdown()
{
	probe clear
	remove_devices pe2
	check on pe2 ip address flush eth0
	check use_ifupdown on
	check on pe2 ifup -a
	start_traffic
	check on pe2 ifup -a
	holds says 'master g1' on pe2 ip link show g1-icl
	verify "through a reload of ifupdown"

	check on pe2 ifdown -a
	check on pe2 ifup -a
	start_traffic
	fails_over 2 "under ifupdown"
}

# power_cut PE SURVIVOR: the PE's own host goes down with it
power_cut()
{
	local boot

	check on "pe$1" sync
	boot=$(on "pe$1" cat /proc/sys/kernel/random/boot_id)
	await all_ok || return
	introduce
	streams_of "h$2"
	local RATE=50
	flow
	power_off "pe$1"
	await not says 'mii_status UP' ipn ce -d link show "pe$1g1m1"
	await says 'ICL +down.*Backup +down' on "pe$2" mclagctl
	verify_without "h$1" "as pe$1 loses power" $((RATE / 2))
	echo "# outage as pe$1 loses power: $((LOST * 1000 / RATE)) ms"

	flow $((2 * RATE))
	holds says '"hold":"none"' on "pe$2" mclagctl -j group show 1
	holds ce_distributes_on "pe$2g1m1"
	verify_without "h$1" "while pe$1 is off"

	RATE=10
	flow
	power_on "pe$1" && await all_ok || return
	verify_without "h$1" "as pe$1 returns"
	holds not says "$boot" on "pe$1" cat /proc/sys/kernel/random/boot_id

	introduce
	streams_of h1
	streams_of h2
	verify "with pe$1 back"
}

test_power_cut_networkd()
{
	power_cut 1 2
}

test_power_cut_ifupdown()
{
	power_cut 2 1
}

machines_run dkms new_kernel quick_start unit networkd ifupdown power_cut_networkd \
	power_cut_ifupdown
