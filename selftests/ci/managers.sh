#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck source-path=SCRIPTDIR/../lib
#
# Usage: managers.sh [DIR]
#
# The packaged examples, under systemd and each real network manager. Both PEs boot
# together, reload with no change, and reload with a new VLAN. Runs on the host.
# installed.sh has ifupdown, which cannot be installed beside ifupdown2.
source "$(dirname "$0")/../lib/machines.sh"

RELEASE=([pe1]=managers [pe2]=managers)
DEBS=${1:-$TOP/build/deb}
(($#)) || check make -C "$TOP" deb || exit

UNITS="networking NetworkManager systemd-networkd"

# prepare PE: its management port is left to none of them
prepare()
{
	install_dkms "pe$1" && check in_tree "pe$1" env ME="$1" PEER=$((3 - $1)) bash -ec "
		dpkg -i mclag-tools_*.deb
		mkdir -p /etc/iproute2/rt_tables.d # or Debian's ifupdown2 fails
		systemctl -q disable $UNITS
		systemctl -q mask {NetworkManager,systemd-networkd}-wait-online
		printf '[main]\nno-auto-default=*\n' > /etc/NetworkManager/conf.d/test.conf
		systemctl() { $SLOW_HEARTBEAT; }
		$(step "$DEBS" 4)"
}

test_install()
{
	prepare 1 && prepare 2 && check in_tree pe2 mclagctl keygen /etc/mclag/key &&
		cp -p "$WORK"/pe{2,1}/root/etc/mclag/key &&
		check make_disk pe1 disk && check make_disk pe2 disk && machines_start || exit
}

# on_both COMMANDS: at once
on_both()
{
	local pe

	for pe in pe1 pe2; do
		echo "bash -ec ${1@Q}" >&"${TO[$pe/agent]}"
	done
	for pe in pe1 pe2; do
		check answer $pe
	done
}

# boot_with UNIT COMMANDS: they are run in the examples' directory
boot_with()
{
	local i

	probe clear
	on_both "systemctl -q disable $UNITS
		rm -f /etc/{netplan,systemd/network,NetworkManager/system-connections}/*
		cd $DOC/examples
		$2
		systemctl -q enable $1
		sync"
	power_off pe1 && power_off pe2 || return
	stream up ce $BROADCAST "h1 h2"
	stream flood h1 $BROADCAST "ce legs h2"
	check monitor pe1 cont && check monitor pe2 cont || return
	for i in 1 2; do
		check answer pe$i
		check on pe$i sh -ec "ip link set eth0 up; ip address add 198.51.100.$i/24 dev eth0"
	done
	cables_follow pe1 0 && cables_follow pe2 3 1 && cables_follow pe1 2 3 1 || return
	flow
	await all_ok || return
	verify_lossy "as both boot"
	for i in 1 2; do
		check_that "mclagd's start on pe$i" \
			"$(on pe$i systemctl show -P ActiveEnterTimestampMonotonic mclagd)" \
			-lt "$(on pe$i systemctl show -P InactiveExitTimestampMonotonic "$1")"
	done
}

# reload WHAT COMMANDS
reload()
{
	flow
	on_both "$2"
	flow $((3 * RATE))
	await all_ok
	verify "through a reload that $1"
}

vlan_10_works()
{
	stream tagged h1 $BROADCAST "ce legs h2" vid 10
	verify "in the new VLAN"
	fails_over 1 "after the reloads"
}

# reloads COMMANDS COMMANDS-THAT-ADD-VLAN-10
reloads()
{
	start_traffic || return
	reload "changes nothing" "$1"
	reload "adds a VLAN" "$2"
	vlan_10_works
}

test_networkd()
{
	boot_with systemd-networkd "cp systemd-networkd/* /etc/systemd/network
		printf '[Match]\nName=eth3\n[Network]\nBridge=br0\n' > /etc/systemd/network/50-eth3.network
		printf '[Match]\nName=eth0\n[Link]\nUnmanaged=yes\n' > /etc/systemd/network/50-eth0.network
		printf '[Match]\nName=*\n' > /etc/systemd/network/99-catch-all.network" &&
		reloads "networkctl reload" "
			printf '[BridgeVLAN]\nPVID=1\nEgressUntagged=1\n[BridgeVLAN]\nVLAN=10\n' |
				tee -a /etc/systemd/network/{30-g1,40-icl,50-eth3}.network
			networkctl reload"
}

test_ifupdown2()
{
	boot_with networking "sed 's/bridge-ports.*/& eth3/' ifupdown2/interfaces > /etc/network/interfaces" &&
		reloads "ifreload -a" "sed -i 's/\tbridge-vids.*/& 10/' /etc/network/interfaces; ifreload -a"
}

# lost_to STREAM TAP
lost_to()
{
	probe timeline "$1" "$2"
	ANSWER[0]=${ANSWER[0]//[^0]/}
	echo ${#ANSWER[0]}
}

# It adds a VLAN by taking the bond down. g2, on pe1 alone, is a plain bond to compare with.
test_network_manager()
{
	local dir=/etc/NetworkManager/system-connections group plain

	boot_with NetworkManager "install -m 600 NetworkManager/* $dir
		cd $dir
		umask 077
		sed 's/eth2/eth3/; /mtu/d; s/2-4000/10/' eth2.* > eth3.nmconnection
		sed 's/g1/g2/' g1.* > g2.nmconnection
		sed 's/g1/g2/; s/eth1/eth4/' eth1.* > eth4.nmconnection" && start_traffic || return
	reload "changes nothing" "nmcli connection reload
		nmcli general reload
		printf '%s\n' br0 g1 eth1 eth2 | xargs -n1 nmcli device reapply"

	cables pe1 on 4
	probe tap other "${NS}ce" g2
	await ce_distributes_on pe1g2m1
	probe clear
	stream flood h1 $BROADCAST "ce legs h2 other"
	flow
	on_both "nmcli connection modify g1 +bridge-port.vlans 10
		nmcli connection up g2 &
		nmcli connection up g1
		wait"
	await all_ok && await ce_distributes_on pe1g2m1
	flow $((3 * RATE))
	probe pause
	group=$(lost_to flood ce) plain=$(lost_to flood other)
	echo "# lost as NetworkManager adds a VLAN: $group by the group, $plain by the plain bond"
	check_that "frames that the plain bond lost" "$plain" -gt 0

	# The two are not set down at one instant, and LACP has a timer of a second.
	check_that "frames that the group lost" "$group" -le $((plain + RATE))
	verify_lossy "as a VLAN is added"
	cables pe1 off 4
	probe clear
	vlan_10_works
}

test_netplan()
{
	boot_with systemd-networkd "sed 's/g1, eth2/&, eth3/; s/^    eth1: {}/&\n    eth3: {}/' netplan/* |
			install -m 600 /dev/stdin /etc/netplan/50-mclag.yaml" &&
		reloads "netplan apply" "
			echo '  vlans: { vlan10: { id: 10, link: br0, link-local: [] } }' >> /etc/netplan/50-mclag.yaml
			netplan apply"
}

machines_run install ifupdown2 networkd network_manager netplan
