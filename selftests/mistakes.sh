#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The likeliest mistakes, each made on pe2, and what the Status line then says on both PEs.
source "$(dirname "$0")/lib/domain.sh"

headline()
{
	says "$2" eval "ctl pe$1 | grep ^Status"
}

# both_say PATTERN-ON-PE1 PATTERN-ON-PE2
both_say()
{
	local i

	for i in 1 2; do
		[[ -n ${!i} ]] || continue
		await headline $i "${!i}" && echo "# pe$i: $OUT"
	done
}

# with_config SED-SCRIPT PATTERN-ON-PE1 PATTERN-ON-PE2
with_config()
{
	domain || return
	reap pe2
	sed -i "$1" "$WORK/pe2.conf"
	start_daemon 2
	both_say "$2" "$3"
	reap pe2
	configure 2
	start_daemon 2
}

# with_link DO UNDO PATTERN-ON-PE1 PATTERN-ON-PE2: lines for ip, or with "vlan" for bridge
with_link()
{
	local tool=ipn

	[[ $1 != vlan* ]] || tool=bridgen
	domain || return
	check $tool pe2 -batch - <<< "${1//;/$'\n'}"
	both_say "$3" "$4"
	check $tool pe2 -batch - <<< "${2//;/$'\n'}"
}

# with_drop DEV MATCH PATTERN-ON-PE1 PATTERN-ON-PE2
with_drop()
{
	domain || return
	reap pe2
	PRIORITY=-1 drop_at pe2 "$1" ingress "$2"
	PRIORITY=-1 drop_at pe2 "$1" egress "$2"
	start_daemon 2
	both_say "$3" "$4"
	undrop pe2
}

test_icl_unplugged()
{
	with_link "link set to1 down" "link set to1 up;link set to1.ldp up" \
		'ICL to2 has no carrier, so check its cable' 'ICL to1 has no carrier'
}

test_icl_leads_elsewhere()
{
	with_drop to1 '' 'ICL to2 has carrier but no heartbeat, so check where it leads' \
		'ICL to1 has carrier but no heartbeat'
}

test_icl_mtu()
{
	with_link "link set to1 mtu 1500" "link set to1 mtu 9000" \
		'on peer pe2: ICL to1 needs MTU 1516 for g1, not 1500' 'ICL to1 needs MTU 1516 for g1, not 1500'
}

test_icl_vlan()
{
	with_link "vlan del dev to1 vid 10" "vlan add dev to1 vid 10" \
		'on peer pe2: ICL to1 lacks VLAN 10 of g1' 'ICL to1 lacks VLAN 10 of g1'
}

test_bond_vlan()
{
	with_link "vlan del dev g1 vid 10" "vlan add dev g1 vid 10" \
		'group 1: vlans mismatch: .*10.* here, .* on pe2; make' 'group 1: vlans mismatch: .* here, .*10.* on pe1'
}

test_bond_pvid()
{
	with_link "vlan add dev g1 vid 20 pvid untagged" "vlan add dev g1 vid 1 pvid untagged" \
		'group 1: tagging mismatch: PVID 1,.* here, PVID 20,.* on pe2' 'tagging mismatch: PVID 20,'
}

test_bond_mtu()
{
	with_link "link set g1 mtu 1400" "link set g1 mtu 1500" \
		'group 1: mtu mismatch: 1500 here, 1400 on pe2; make' 'mtu mismatch: 1400 here, 1500 on pe1'
}

test_lacp_rate()
{
	with_link "link set g1 down;link set g1 type bond lacp_rate slow;link set g1 up" \
		"link set g1 down;link set g1 type bond lacp_rate fast;link set g1 up" \
		'group 1: lacp_rate mismatch: fast here, slow on pe2' 'lacp_rate mismatch: slow here, fast on pe1'
}

test_bond_on_no_bridge()
{
	with_link "link set g1 nomaster" "link set g1 master br0" \
		'on peer pe2: g1 is on no bridge' 'g1 is on no bridge'
	bond_vlan_commands 1 | bridgen pe2 -batch -
}

test_bond_is_down()
{
	with_link "link set g1 down" "link set g1 up" 'pe2 has no working leg' 'group 1: g1 is set down'
}

test_stp()
{
	with_link "link set br0 type bridge stp_state 1" "link set br0 type bridge stp_state 0" \
		'stp_state mismatch: 0 here, 1 on pe2' 'STP .* on br0 cannot work; set stp_state 0'
	cleanup
}

test_leg_unplugged()
{
	with_link "link set g1m1 down" "link set g1m1 up" 'group 1: .*pe2 has no working leg' \
		'group 1: g1m1: no-carrier'
}

test_ce_has_no_lacp_there()
{
	with_link "link add spare master g1 type veth peer name socket;link set socket up" \
		"link del spare" '' 'spare: no-partner; the far end sends no LACP'
}

test_key()
{
	mclagctl keygen "$WORK/other-key"
	with_config 's,/key,/other-key,' 'peer pe2: .*do the keys differ' 'peer pe1: .*do the keys differ'
}

test_system_mac()
{
	with_config 's/02:5e:00:00:00:01/02:5e:00:00:00:02/' \
		'system-mac mismatch: 02:5e:00:00:00:01 here, 02:5e:00:00:00:02 on pe2' \
		'system-mac mismatch: 02:5e:00:00:00:02 here'
}

test_own_id()
{
	with_config '0,/id = 2/s//id = 7/' 'peer pe2: .*PE ids differ.* 7' 'peer pe1: .*PE ids differ.* 7'
	cleanup
}

test_peer_address()
{
	with_config 's/192.0.2.1$/192.0.2.9/' 'peer pe2: its session is down .*address 192.0.2.2' \
		'peer pe1: its session is down .*address 192.0.2.9'
}

test_backup_address()
{
	with_config 's/198.51.100.1/198.51.100.9/' 'peer pe2: its backup path is silent; .*198.51.100.2' \
		'no backup path is alive.*check backup-address'
}

test_group_id()
{
	with_config 's/group 1/group 5/' 'group 1: group mismatch: present here, missing on pe2' \
		'group 5: group mismatch: present here, missing on pe1'
}

test_bond_name()
{
	with_config 's/bond = g1/bond = g9/' '' 'group 1: there is no bond g9'
	cleanup
}

test_firewall_on_ldp()
{
	with_drop to1.ldp 'th dport 646' 'peer pe2: its session is down .*port 646' \
		'peer pe1: its session is down .*port 646'
}

test_firewall_on_backup()
{
	with_drop mgmt 'udp dport 6460' 'peer pe2: its backup path is silent; .*backup-port' \
		'peer pe1: its backup path is silent; .*backup-port'
}

test_helper_not_started()
{
	domain || return
	reap pe2
	both_say 'peer pe2: its session is down .*check mclagd there' 'mclagd is not running'
	start_daemon 2
}

test_check_names_all_at_once()
{
	local -A NODE_LINES=([all]="uplinks = eth9")

	domain_wires groups=3
	check inside pe1 mclagd --check -c "$WORK/pe1.conf"
	check_that "what a sound PE is told" "$OUT" = "mclagd: uplinks = eth9: there is no such device"
	ipn pe1 -batch - <<-END
		link set g1 mtu 9000
		link set g2 nomaster
		link set g2 type bond miimon 0 min_links 2
		link del g3
		link del to2.ldp
	END
	printf 'vlan del dev to2 vid %d\n' 10 20 | bridgen pe1 -batch -
	check inside pe1 mclagd --check -c "$WORK/pe1.conf"
	holds says "$(printf '%s.*' 'needs MTU 9016 for g1, not 9000' 'lacks VLAN 10' 'lacks VLAN 20' \
		'g2: miimon' 'g2: min_links' 'g2 is on no bridge' 'bond = g3: there is no' \
		'192.0.2.1: no device')" echo "$OUT"
	holds not says g1-icl ipn pe1 link show
	cleanup
}

tests_run icl_unplugged icl_leads_elsewhere icl_mtu icl_vlan bond_vlan bond_pvid bond_mtu lacp_rate \
	bond_on_no_bridge bond_is_down leg_unplugged ce_has_no_lacp_there key system_mac peer_address \
	backup_address group_id firewall_on_ldp firewall_on_backup helper_not_started stp own_id \
	bond_name check_names_all_at_once
