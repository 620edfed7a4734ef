#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck source-path=SCRIPTDIR/../lib
#
# Usage: lifecycle.sh [DIR]
#
# A pair's life on two fresh Debian 13 machines, by the commands of the quick start and
# with streams running. Runs on the host. The tests build on each other.
source "$(dirname "$0")/../lib/machines.sh"

RELEASE=([pe1]=13 [pe2]=13)
DEBS=${1:-$TOP/build/deb}
(($#)) || check make -C "$TOP" deb || exit

test_install()
{
	install_dkms pe1 && install_dkms pe2 && next_tools pe1 && next_tools pe2 && quick_start &&
		start_traffic && verify "after the quick start" || exit
}

test_add_vlan()
{
	flow
	do_step 1 6
	flow
	do_step 2 6
	await all_ok
	verify "as a VLAN is added"
	check on pe1 bridge vlan add dev eth3 vid 10
	stream tagged ce $BROADCAST h1 vid 10
	verify "in the new VLAN"
}

both_groups_ok()
{
	all_ok && ce_distributes_on pe1g2m1 && ce_distributes_on pe2g2m1
}

# Unlike a host, neither depends on one PE
between_ces()
{
	probe tap other "${NS}ce" g2
	probe clear
	hello ce g2 "$(ce_mac 2)"
	await says "$(ce_mac 2) dev g2" on pe1 bridge fdb show br br0
	await says "$(ce_mac 2) dev g2" on pe2 bridge fdb show br br0
	stream to-other ce "$(ce_mac 2)" other
	stream flood ce $BROADCAST other
	probe stream from-other "${NS}ce" g2 "$(ce_mac 2)" "$(ce_mac)"
	WANT[from-other]=" ce legs " WANT_VID[from-other]=0
	UNJUDGED="h1 h2"
}

test_add_group()
{
	local i

	flow
	for i in 1 2; do
		do_step $i 7
		cables pe$i on 4
		flow
	done
	await both_groups_ok
	verify "as a group is added"
	between_ces
	verify "between the two CEs"
}

test_replace_cable()
{
	flow
	do_step 1 8
	cables pe1 off 1
	await not says LOWER_UP on pe1 ip link show eth1
	flow
	cables pe1 on 1
	do_step 1 9
	await both_groups_ok
	verify "as a cable is replaced"
}

# The example's files, for the next boot, with what has been added since.
make_it_last()
{
	check use_networkd on "$1"
	check on "pe$1" bash -ec "cd /etc/systemd/network
		for file in 30-*; do
			sed 's/g1/g2/; s/eth1/eth4/' \$file > \${file/30/31}
		done
		printf '[BridgeVLAN]\nPVID=1\nEgressUntagged=1\n[BridgeVLAN]\nVLAN=10\n' |
			tee -a 30-g1.network 40-icl.network"
}

test_upgrade()
{
	local i pid

	flow
	for i in 1 2; do
		make_it_last $i
		pid=$(on pe$i systemctl show -P MainPID mclagd)
		check on pe$i apt-get install -y ./next.deb
		holds not says "^$pid$" on pe$i systemctl show -P MainPID mclagd
		do_step $i 10
		check on pe$i systemd-run --on-active=1 systemctl start poweroff.target
		PATIENCE=$((2 * PATIENCE)) await says 'paused \(shutdown' monitor pe$i info status || exit
		power_off pe$i && power_on pe$i && cables_follow pe$i 4 || exit
		check on pe$i mclagctl wait
		await both_groups_ok || exit
	done
	verify "as both PEs are upgraded"
}

test_remove()
{
	local i

	probe clear
	for i in 1 2; do
		do_step $i 11
		holds says '^$' on pe$i find /etc /usr /var/lib -iname '*mclag*'
		holds on pe$i test ! -e /run/mclag
		check_refused "not found" on pe$i modprobe mclag
	done
}

machines_run install add_vlan add_group replace_cable upgrade remove
