#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# mclagd on a pair of PEs: LACP identity, both encaps, MAC sync and the config.
source "$(dirname "$0")/lib/domain.sh"

# partner_of LEG: the system, key and port that the CE sees there
partner_of()
{
	inside ce cat /proc/net/bonding/g1 | awk -v leg="$1" '/^Slave Interface/ { here = $3 == leg; partner = 0 }
		/details partner/ { partner = here }
		partner && /system mac|oper key|port number/ { printf "%s ", $NF }'
}

# pe2 enslaves in the other order, and its members are bonds of twice the speed.
test_one_lacp_system()
{
	local m leg seen=

	domain_wires members=2
	for m in 2 1; do
		ipn pe2 -batch - <<-END
			link set g1m$m nomaster
			link add fast$m type bond mode balance-xor miimon 100
			link add spare$m type veth peer name end$m
			link set end$m up
			link set g1m$m master fast$m
			link set spare$m master fast$m
			link set fast$m master g1
		END
		tc -n "${NS}pe2" -batch - <<-END
			qdisc add dev spare$m clsact
			filter add dev spare$m egress matchall action mirred egress redirect dev g1m$m
		END
	done
	holds says 'Speed: 20000' inside pe2 ethtool fast1
	start_domain || return
	for leg in pe{1,2}g1m{1,2}; do
		await ce_distributes_on "$leg"
		seen+=$(partner_of "$leg")
	done
	check_that "what the CE sees" "$seen" = "$(printf '02:5e:00:00:00:01 1 %s ' 32769 16385 16386 32770)"

	reap pe1 KILL
	ipn pe1 link set group default down
	await status_says 2 'ICL +down'
	check_that "after the peer died" "$(partner_of pe2g1m2)" = "02:5e:00:00:00:01 1 32770 "
	cleanup
}

# Only pe2 ever hears this address.
reach_a_quiet_ce()
{
	local quiet=02:00:00:00:0c:01

	domain "$@" || return
	hello ce pe2g1m1 $quiet
	await knows 1 $quiet g1
	holds says "mac $quiet vlan 1 dev g1 group 1 learned-on pe2[ "$'\n'"]*heard-here off" \
		ctl pe1 mac show
	stream known h1 $quiet "ce legs"
	stream tagged h1 "$(ce_mac)" "ce legs" vid 10 len 1514
	streams_up 1 2
	[[ $* == *none* ]] || streams_down 1 2
	verify before
	flow
	pull 1
	await is 2 redirected_by '\[1\]'
	verify during
	flow
	plug 1
	await healthy
	verify after
	holds is 2 redirected_by '\[\]'
}

test_quiet_ce_mark()
{
	reach_a_quiet_ce
}

test_quiet_ce_none()
{
	reach_a_quiet_ce encap=none
}

test_floods_with_encap_none()
{
	domain encap=none || return
	streams_of_every_kind
	verify healthy
	flow
	pull 1
	await is 2 pass_floods true
	measured "encap none, failure" 1000

	probe tap icl "${NS}pe2" to1
	probe clear
	stream known h1 "$(ce_mac)" "ce legs icl"
	stream flood h1 $BROADCAST "ce legs h2 icl"
	stream back h2 $BROADCAST "ce legs h1"
	verify "plain, and once, on the ICL"
	probe_stop
	probe_start

	streams_of_every_kind
	verify isolated
	flow
	plug 1
	await healthy
	holds is 2 pass_floods false
	measured "encap none, return" 1000
	verify returned
}

# The draft's example: flows are shared, and floods still leave once.
test_m2_and_icl_with_encap_none()
{
	local -A GROUP_LINES=([all]="min-links = 2")
	local redirected

	domain encap=none members=2 || return
	streams_everywhere
	flow
	pull 1
	await is 2 redirected_by '\[1\]'
	redirected=$(field 1 redirected)
	flow 64
	verify "{m2, ICL}"
	check_that "flows on the ICL" $(($(field 1 redirected) - redirected)) -gt 15
	holds is 2 pass_floods false
	cleanup
}

test_encap_mismatch()
{
	local -A PEER_LINES=()

	domain || return
	PEER_LINES[2]="encap = none"
	reconfigure 2
	await says 'encap +pe2 +mark +none +differs' ctl pe1 check
	check_refused encap ctl pe2 wait --timeout 0
	streams_everywhere
	flow
	pull 2
	verify "pe2 isolated"
	plug 2
	await settled
	flow
	pull 1
	verify "pe1 isolated"
	plug 1
	PEER_LINES=()
	reconfigure 2
	ready
}

test_own_and_single_homed_addresses()
{
	domain || return
	bridgen pe2 vlan add dev br0 vid 10 self
	await knows 1 02:00:00:00:b0:02 to2 1
	await knows 1 02:00:00:00:b0:02 to2 10
	holds not knows 1 02:00:00:00:b0:02 to2 20
	stream to-pe2 h1 02:00:00:00:b0:02 "" vid 10
	stream to-h2 h1 "$(host_mac 2)" h2 vid 10
	verify "nothing flooded"
	bridgen pe2 vlan del dev br0 vid 10 self
	await not knows 1 02:00:00:00:b0:02 to2 10
}

test_moves()
{
	local mac=02:00:00:00:0d:01

	domain || return
	hello h1 eth0 $mac
	await knows 2 $mac to1
	hello h2 eth0 $mac
	await knows 1 $mac to2
	hello ce pe1g1m1 $mac
	await knows 2 $mac g1
	hello h2 eth0 $mac
	await knows 1 $mac to2

	# pe2 hears of the older move only after the newer one has happened.
	signal_daemon 2 STOP
	hello h1 eth0 $mac
	await says "mac $mac vlan 1 dev host learned-on pe1" ctl pe1 mac show
	hello ce pe2g1m1 $mac
	signal_daemon 2 CONT
	await knows 1 $mac g1
	ready
	holds knows 2 $mac g1
	stream known h1 $mac "ce legs"
	verify "after the moves"
}

test_ageing()
{
	local mac=02:00:00:00:0d:02 i

	domain || return
	for i in 1 2; do
		monitor_fdb "fdb$i" $i
	done
	hello ce pe1g1m1 $mac
	await knows 2 $mac g1

	# From now on only pe2 hears it, and pe1 never does again.
	probe stream talker "${NS}ce" pe2g1m1 $mac "$(host_mac 2)"
	flow
	for i in 1 2; do
		ipn pe$i link set br0 type bridge ageing_time 200
	done
	await says "mac $mac [^"$'\n'"]* learned-on pe2[ "$'\n'"]*heard-here off" ctl pe1 mac show
	flow $((3 * RATE))
	holds not logged fdb1 "Deleted $mac"
	holds not logged fdb2 "Deleted $mac"

	probe clear
	await not knows 1 $mac g1
	await not knows 2 $mac g1
	cleanup
}

# A port's own random address may begin with 06: too.
synced_count()
{
	(($(bridgen "pe$1" fdb show br br0 brport "$2" | grep -c ^06:00:00:00:) == $3))
}

# More events than the socket holds, while the daemon that must read them, and
# then the peer that must take them, are stopped.
test_overrun_and_slow_peer()
{
	local count=50000 before

	domain || return
	awk -v n=$count 'BEGIN { for (i = 0; i < n; i++)
		printf "fdb add 06:00:00:00:%02x:%02x dev host master dynamic vlan 10\n", i / 256, i % 256
	}' > "$WORK/batch"
	signal_daemon 1 STOP
	bridgen pe1 -batch "$WORK/batch"
	signal_daemon 1 CONT
	await logged pe1 "FDB events were lost"
	await says '"macs":[0-9]{4}' ctl pe2 -j
	signal_daemon 2 STOP
	await status_says 1 'Session +down'
	signal_daemon 2 CONT
	PATIENCE=120 await says "\"macs\":$((count / 1000))[0-9]{3}" ctl pe2 -j
	ready
	holds synced_count 2 to1 $count

	# Their list takes 5 MiB as text.
	before=$(peak_kib 2)
	check_that listed "$(ctl pe2 mac show | grep -c '^mac 06:00:00:00:')" -eq $count
	check_that "KiB to list them" $(($(peak_kib 2) - before)) -lt 2500
	cleanup
}

test_reload()
{
	local -A GROUP_LINES=()
	local standin

	domain groups=2 || return
	standin=$(ipn pe1 -o link show g1-icl | cut -d: -f1)
	stream known h1 "$(ce_mac)" "ce legs"
	stream up ce "$(host_mac 2)" h2
	flow

	echo "colour = blue" >> "$WORK/pe1.conf"
	check_refused "pe1.conf:$(wc -l < "$WORK/pe1.conf"): " mclagd --check -c "$WORK/pe1.conf"
	signal_daemon 1 HUP
	await logged pe1 "reload refused.*pe1.conf:[0-9]+: .*colour"
	holds status_says 1 'degraded: the last reload was refused'
	holds is 1 relay_state operational 2

	T[groups]=1
	reconfigure 1
	await not is 1 id 2 2
	await says '2 +group +pe1 +present +missing' ctl pe2 check
	T[groups]=2 GROUP_LINES[1]="hold-time = 2s"
	reconfigure 1
	await is 1 hold_time 2000 2
	await healthy
	verify "group 1, all along"
	holds says "^$standin:" ipn pe1 -o link show g1-icl
	check_that "session resets" "$(session_stat 1 resets)" -eq 0
	cleanup
}

test_bond_late_and_again()
{
	domain_wires
	ipn pe1 link del g1
	start_daemon 1
	start_daemon 2
	await is 1 icl_state active-member
	for _ in first again; do
		{ pe_bond_commands 1 1; } | ipn pe1 -batch -
		bond_vlan_commands 1 | bridgen pe1 -batch -
		await healthy && introduce || return
		probe clear
		streams_everywhere
		verify "with the bond"
		ipn pe1 link del g1
	done
	cleanup
}

# Nothing may come back to the CE by a bond that is no longer a group's.
group_deleted()
{
	domain "$@" || return
	reap pe1
	streams_everywhere

	# A stock bond sends before LACP has settled, and the CE discards that.
	UNJUDGED="h1 h2 legs"
	flow
	ipn pe1 link del g1-icl
	flow $((3 * RATE))
	verify_lossy "with no group on pe1"
	start_daemon 1
	await healthy && introduce || return
	UNJUDGED=
	verify "with the group again"
}

test_group_deleted_lacp()
{
	group_deleted rate=slow
}

test_group_deleted_static()
{
	group_deleted mode=balance-xor
}

# A plain bridge would give a flood to its leg too, and a marked copy to h2.
nothing_crosses()
{
	probe clear
	stream flood h1 $BROADCAST ""
	UNJUDGED="ce legs"
	verify "$1"
	holds status_says 1 'Status +critical'
}

test_no_frames_for_a_stock_peer()
{
	domain_wires mode=balance-xor
	start_daemon 1
	await is 1 hold boot
	nothing_crosses "before pe2 has a helper"

	start_daemon 2
	ready
	probe clear
	stream flood h1 $BROADCAST h2
	UNJUDGED="ce legs"
	verify "with one"
	pull 1
	ipn pe2 link set to1 down
	await status_says 1 'ICL +down'
	reap pe2
	ctl pe2 group del 1
	ctl pe2 icl del to1
	icls_up 2
	await says 'state UP' ipn pe1 link show to2
	nothing_crosses "after pe2 has rebooted without one"
	cleanup
}

# The middle PE has the one address on two devices.
test_no_address()
{
	local i j

	domain_wires pes=3
	for i in 1 2 3; do
		sed -i '/^\s*address/d' "$WORK/pe$i.conf"
		for j in $(neighbours $i); do
			((i == 1)) || ipn pe$i link del "to$j.ldp"
		done
		start_daemon $i
	done
	await status_says 1 'VLAN 4094 of the ICL has a device already'
	ipn pe1 link del to2.ldp
	await healthy || return
	holds says 'inet 169.254.16.2 peer 169.254.16.3' ipn pe2 address show mclag-pe3
	spawn links ip -n "${NS}pe2" monitor link
	await eval 'ipn pe2 link set lo up && ipn pe2 link set lo down && logged links ": lo:"'
	holds not logged links mclag-pe
	reap links
	ipn pe2 link del mclag-pe3
	await says 'inet 169.254.16.2' ipn pe2 address show mclag-pe3
	await healthy
	reconfigure 1
	await not says mclag-pe ipn pe1 link show
	cleanup
}

test_refusal_is_logged_once()
{
	domain_wires mode=balance-xor
	printf 'link %s\n' "add other type bond" "set to2 down" "set to2 master other" | ipn pe1 -batch -
	start_daemon 1
	await status_says 1 'ICL to2 is a slave'

	# A reload tries it again.
	reconfigure 1
	await logged pe1 ^reloaded
	check_that lines "$(grep -c 'ICL to PE 2: ICL to2 is a slave' "$WORK/pe1.log")" -eq 1
	cleanup
}

# As while a new setting is rolled out.
test_heartbeats_differ()
{
	domain mode=balance-xor || return
	local -A NODE_LINES=([1]="heartbeat = 5s" [2]="heartbeat = 250")

	reconfigure 2
	await logged pe2 ^reloaded
	: > "$WORK/pe2.log"
	reconfigure 1
	await logged pe1 ^reloaded
	streams_down 1 2
	flow $((RATE * 4))
	verify "at different paces"
	holds not logged pe2 'failed|silent|held'
	cleanup
}

test_refused_static_bond()
{
	domain_wires mode=balance-xor
	ipn pe1 link set to2 mtu 1500
	start_daemon 1
	await status_says 1 'critical: group 1: ICL to2 needs MTU 1516'
	await says NO-CARRIER ipn ce link show pe1g1m1
	reap pe1
	ipn pe1 link set to2 mtu 9000
	start_domain
	await healthy
	cleanup
}

test_key_change()
{
	domain || return
	streams_everywhere
	flow
	rm "$WORK/key"
	mclagctl keygen "$WORK/key"
	signal_daemon 1 HUP
	await says 'last-error "[^"]*key' ctl pe2 peer show
	pull 1
	await is 1 icl_state active-member
	plug 1
	signal_daemon 2 HUP
	await healthy
	verify "across the change"
	holds not grep -qf "$WORK/key" "$WORK"/pe?.log
}

# It would fall silent with the ICL, and a cut would pass for a death.
test_backup_over_the_icl_is_no_backup()
{
	local i

	domain || return
	for i in 1 2; do
		ipn pe$i -batch - <<-END
			address flush dev mgmt
			address add 198.51.100.$i/24 dev to$((3 - i)).ldp
		END
	done
	await says 'alive off ignored "it arrives over an ICL' ctl pe1 peer show
	holds status_says 1 'Status +degraded.*backup'
	cleanup
}

test_bad_keys()
{
	domain || return
	sed "s|$WORK/key|$WORK/bad|" "$WORK/pe1.conf" > "$WORK/bad.conf"
	check_refused "$WORK/bad" mclagd --check -c "$WORK/bad.conf"
	(umask 077; echo secret > "$WORK/bad")
	check_refused weak mclagd --check -c "$WORK/bad.conf"
	check_refused exists mclagctl keygen "$WORK/bad"
	mclagctl keygen > "$WORK/bad"
	check mclagd --check -c "$WORK/bad.conf"
	chmod 644 "$WORK/bad"
	check_refused "$WORK/bad" mclagd --check -c "$WORK/bad.conf"
	check_refused "another mclagd" inside pe1 mclagd -c "$WORK/pe1.conf"
}

tests_run refusal_is_logged_once heartbeats_differ \
	quiet_ce_mark encap_mismatch own_and_single_homed_addresses moves key_change \
	bad_keys backup_over_the_icl_is_no_backup ageing overrun_and_slow_peer quiet_ce_none \
	floods_with_encap_none m2_and_icl_with_encap_none one_lacp_system reload \
	bond_late_and_again group_deleted_lacp group_deleted_static no_frames_for_a_stock_peer \
	refused_static_bond no_address
