#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The packages, on a Debian that has booted systemd and has never seen the
# source. PE 1 is the machine itself. PE 2 is a namespace with its own /etc/mclag.
# The tests build on each other. package.sh starts this; it changes the machine.
source "$(dirname "$0")/../lib/topo.sh"

DOC=/usr/share/doc/mclag-tools
T=([pes]=2 [groups]=1 [members]=1 [mode]=802.3ad [rate]=fast [ipv6]=0 [vlans]=1)

# A failure must not take the machine apart under the next test.
cleanup()
{
	journalctl -qn 30 -u mclagd -u systemd-networkd > "$WORK/journal.log"
	((!FAILED)) || sed 's/^/#   /' "$WORK/journal.log"
}

on_pe2()
{
	ip netns exec "${NS}pe2" "$@"
}

wire_up()
{
	local i

	add_namespaces ce pe2 h1 h2
	ip netns attach "${NS}pe1" 1
	ce_commands | ipn ce -batch -
	ipn pe1 -batch - <<-END
		link add eth0 up type veth peer name eth0 netns ${NS}pe2
		link add eth2 type veth peer name eth2 netns ${NS}pe2
	END
	for i in 1 2; do
		ipn pe$i -batch - <<-END
			link add eth1 type veth peer name pe${i}g1m1 netns ${NS}ce
			link add host up type veth peer name eth0 address $(host_mac $i) netns ${NS}h$i
			link set eth0 up
			address add 198.51.100.$i/24 dev eth0
		END
		ipn ce link set pe${i}g1m1 master g1
		ipn h$i link set eth0 up
	done
	probe_start
}

# step N: the Nth block of commands in the quick start, as printed
step()
{
	awk -v n="$1" '/^ *\.\. code::/ { inside = ++block == n; next }
		inside && /^      |^$/ { print substr($0, 7); next } { inside = 0 }' "$WORK/quickstart.rst"
}

# PE 2 has no systemd and no ssh of its own.
pe2_step()
{
	on_pe2 env ME=2 PEER=1 bash -ec "
		scp() { cp -p \"\$2\" /proc/1/root\"\${3#*:}\"; }
		systemctl() { setsid -f mclagd > $WORK/pe2.log 2>&1; }
		$(step "$1")"
}

all_ok()
{
	says 'Status +ok' mclagctl && says 'Status +ok' ctl pe2
}

# Hosts, and traffic that leaves their ports.
start_traffic()
{
	local i

	for i in 1 2; do
		ipn pe$i link set host master br0 up
	done
	await all_ok
	probe clear
	stream hello ce $BROADCAST "h1 h2"
	verify "the CE is heard"
	await says "$(ce_mac) dev g1" bridge fdb show br br0
	stream known h1 "$(ce_mac)" "ce legs"
	stream flood h1 $BROADCAST "ce legs h2"
	flow
}

fails_over()
{
	flow
	pull 1
	await says 'eth2 > pe2' mclagctl
	plug 1
	await all_ok
	verify "$1"
}

test_quick_start()
{
	local n

	dpkg-deb --fsys-tarfile ./mclag-tools_*.deb | tar -xO ".$DOC/quickstart.rst" \
		> "$WORK/quickstart.rst"
	wire_up
	check bash -ec "$(step 1)" || return
	echo "# installed after $SECONDS s"
	holds says 'mclag/.*installed' dkms status
	check modprobe mclag
	mkdir -p "/etc/netns/${NS}pe2/mclag"
	for n in 2 3 4; do
		check env ME=1 PEER=2 bash -ec "$(step $n)"
		check pe2_step $n
	done

	# The last command's status says that the hold timer still runs.
	await says 'Status +ok' bash -ec "$(step 5)"
	start_traffic
	fails_over "after the quick start"
}

test_unit()
{
	local pid

	holds says active systemctl is-active mclagd
	pid=$(systemctl show -P MainPID mclagd)
	holds grep -q $'^CapEff:\t0000000000001400' "/proc/$pid/status"
	holds says 'exposure level for mclagd.service: [0-2]\.' systemd-analyze security mclagd

	check systemctl reload mclagd
	await says reloaded mclagctl log
	echo "colour = blue" >> /etc/mclag/mclag.conf
	check_refused "" systemctl reload mclagd
	sed -i '$d' /etc/mclag/mclag.conf
	holds says "^$pid$" systemctl show -P MainPID mclagd

	# The watchdog replaces a helper that hangs.
	mkdir /run/systemd/system/mclagd.service.d
	printf '[Service]\nWatchdogSec=4\nTimeoutAbortSec=1\n' \
		> /run/systemd/system/mclagd.service.d/quick.conf
	systemctl daemon-reload
	flow
	check systemctl restart mclagd
	pid=$(systemctl show -P MainPID mclagd)
	flow $((6 * RATE))
	holds says "^$pid$" systemctl show -P MainPID mclagd
	kill -STOP "$pid"
	await not says "^($pid|0)$" systemctl show -P MainPID mclagd
	rm -r /run/systemd/system/mclagd.service.d
	systemctl daemon-reload
	systemctl restart mclagd
	await all_ok
	verify "through restarts"
}

test_upgrade()
{
	local pid

	pid=$(systemctl show -P MainPID mclagd)
	flow
	check dpkg -i next/*.deb
	holds not says "^$pid$" systemctl show -P MainPID mclagd
	await all_ok
	verify "through the upgrade"
}

remove_devices()
{
	printf 'link %s\n' "del br0" "del g1" "del iccp" "set eth1 down" "set eth2 down" |
		ipn "$1" -batch -
}

test_networkd()
{
	probe clear
	systemctl stop mclagd
	mclagctl group del 1
	remove_devices pe1
	cp "$DOC"/examples/systemd-networkd/* /etc/systemd/network
	printf '[Match]\nName=!eth0 host\n' > /etc/systemd/network/99-catch-all.network
	check systemctl start systemd-networkd
	await says 'master br0' ip link show g1
	await says 'master g1' ip link show eth1
	holds not says '[<,]UP' ip link show g1
	check systemctl start mclagd
	start_traffic

	# networkd sets the member down and up, and the CE may be sending into it.
	probe clear
	stream known h1 "$(ce_mac)" "ce legs"
	stream flood h1 $BROADCAST "ce legs h2"
	flow
	touch /etc/systemd/network/*
	check networkctl reload
	await says 'g1 +bond +enslaved +configured' networkctl list
	check systemctl restart systemd-networkd
	await says 'g1 +bond +enslaved +configured' networkctl list
	holds says 'master g1' ip link show g1-icl
	await all_ok
	verify "through a reload of networkd"
	fails_over "under networkd"
}

ifupdown()
{
	check on_pe2 "$@" -a -i "$DOC/examples/ifupdown/interfaces" --state-dir "$WORK"
}

test_ifupdown()
{
	probe clear
	remove_devices pe2
	ifupdown ifup
	start_traffic
	ifupdown ifup
	holds says 'master g1' ipn pe2 link show g1-icl
	verify "through a reload of ifupdown"

	ifupdown ifdown
	ifupdown ifup
	start_traffic
	fails_over "under ifupdown"
}

test_purge()
{
	probe_stop
	ip netns pids "${NS}pe2" | xargs kill
	ip netns del "${NS}pe2"
	rm -r /etc/netns /etc/systemd/network/*
	systemctl stop mclagd
	check mclagctl group del 1
	await rmmod mclag
	check apt-get purge -y mclag-dkms mclag-tools
	holds says '^$' find /etc /usr /var/lib -iname '*mclag*'
	holds test ! -e /run/mclag
	check_refused "not found" modprobe mclag
}

tests_run quick_start unit upgrade networkd ifupdown purge
