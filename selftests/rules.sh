#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The module alone: what must and must not cross a bond, a stand-in or an ICL.
source "$(dirname "$0")/lib/topo.sh"

xor()
{
	topo mode=balance-xor "$@"
}

# bond_rule_applies "SET-UP..." "UNDO...", each given a PE. The rule drops VLAN 10.
bond_rule_applies()
{
	xor || return
	$1 pe1
	$1 pe2
	stream allowed h1 "$(ce_mac)" "ce legs"
	stream dropped h1 "$(ce_mac)" "" vid 10
	verify "healthy"

	$2 pe1
	pull 1
	verify "by the peer's member"
	$2 pe2
	plug 1
}

tc_drop()
{
	tc -n "$NS$1" -batch - <<-END
		qdisc add dev g1 clsact
		filter add dev g1 egress protocol 802.1Q flower vlan_id 10 action drop
	END
}

tc_undrop()
{
	tc -n "$NS$1" qdisc del dev g1 clsact
}

# In balance-xor, half of the frames are hashed to the stand-in and then repaired.
test_bond_tc_applies()
{
	bond_rule_applies tc_drop tc_undrop
	check_that repaired "$(field 1 repaired)" -gt 0
}

nft_drop()
{
	drop_at "$1" g1 egress vlan id 10
}

test_bond_nft_applies()
{
	bond_rule_applies nft_drop undrop
	PRIORITY=2147483647 bond_rule_applies nft_drop undrop
}

member_nft_drop()
{
	drop_at "$1" g1m1 egress vlan id 10
}

test_member_nft_applies()
{
	bond_rule_applies member_nft_drop undrop
	PRIORITY=2147483647 bond_rule_applies member_nft_drop undrop
}

test_bond_qdisc_and_taps_apply()
{
	xor || return
	tc -n "${NS}pe1" qdisc add dev g1 root netem loss 100%
	stream dropped h1 "$(ce_mac)" ""
	verify "with a qdisc"
	tc -n "${NS}pe1" qdisc del dev g1 root

	probe clear
	spawn_in pe1 tap tcpdump -Z root -lnqi g1 -c 15 ether src "$(host_mac 1)"
	await logged tap listening
	stream seen h1 "$(ce_mac)" "ce legs"
	verify "with a tap"
	await logged tap "^15 packets captured"
	reap tap
}

# Slow grace periods keep the bond on its bridge for longer as it closes.
test_closing_bond_sends_nothing_back()
{
	local RATE=500

	xor || return
	bridgen pe1 link set dev g1 backup_port to2
	echo 1 > /sys/kernel/rcu_normal
	stream flood ce $BROADCAST "$(everyone_but ce)"
	stream known ce "$(ce_mac)" ""
	for _ in 1 2 3; do
		flow
		ipn pe1 link set g1 down
		await is 1 icl_state active-member
		ipn pe1 link set g1 up
		await settled
		await says 'state ACTIVE mii_status UP' ipn ce -d link show pe1g1m1
	done
	verify_lossy "while the bond closes"
	echo 0 > /sys/kernel/rcu_normal
	cleanup
}

# A real mark is recorded from the ICL, and then sent by a host and by the CE.
forged_mark()
{
	local frame delivered

	xor "$@" || return
	stream known h1 "$(ce_mac)" ""
	pull 1
	probe pause
	probe grab "${NS}pe2" to1 known
	frame=${ANSWER[0]}
	check_that "a mark" "${frame:24:24}" = "88b60200010000010000000${T[vlans]}"
	plug 1
	await settled

	delivered=$(field 2 delivered)
	probe raw "${NS}h1" eth0 "${BROADCAST//:/}${frame:12}"
	probe raw "${NS}ce" pe1g1m1 "${BROADCAST//:/}0200000000cc${frame:24}"
	probe raw "${NS}h1" eth0 "${BROADCAST//:/}${frame:12:12}8100000a${frame:24}"
	probe pause
	check_that "forgeries stopped" "$(icl_field 1 drop_forged)" -eq 3
	check_that "forgeries obeyed" "$(field 2 delivered)" -eq "$delivered"

	# The same bytes are obeyed when they do come from the ICL.
	ipn pe1 link del g1-icl
	probe raw "${NS}pe1" to2 "$frame"
	probe raw "${NS}pe1" to2 "${frame:0:36}0063${frame:40}"
	probe raw "${NS}pe1" to2 "${frame:0:28}03${frame:30}"
	probe raw "${NS}pe1" to2 "${frame:0:48}"
	probe pause
	check_that "real marks obeyed" "$(field 2 delivered)" -eq $((delivered + 1))
	check_that "bad marks dropped" "$(icl_field 2 drop_unknown)" -eq 3
	cleanup
}

test_forged_mark()
{
	forged_mark
}

test_forged_mark_plain_bridge()
{
	forged_mark vlans=0
}

# VLANs 1 and 20 both leave pe1's bond untagged, so the frame does not say which.
test_own_vlan()
{
	xor || return
	bridgen pe2 vlan add dev g1 vid 20
	bridgen pe1 vlan add dev br0 vid 20 self
	pull 1
	stream pvid h1 "$(ce_mac)" "ce legs"
	stream stripped h1 "$(ce_mac)" "ce legs" vid 20
	stream flooded h1 $BROADCAST "ce legs h2" vid 20
	probe stream own "${NS}pe1" br0 02:00:00:00:b0:01 "$(ce_mac)" vid 20
	WANT[own]=" ce legs "
	WANT_VID+=([stripped]=20 [flooded]=20 [own]=20)
	verify "tagged at the peer"

	bridgen pe2 vlan del dev g1 vid 20
	WANT+=([stripped]="" [flooded]=" h2 " [own]="")
	verify "absent at the peer"
	check_that "counted" "$(field 2 drop_vlan)" -gt 0
	cleanup
}

# The ICL, and then the peer's bond, shrink under a running group.
test_too_big_is_counted()
{
	xor || return
	pull 1
	ipn pe1 link set to2 mtu 1400
	stream small h1 "$(ce_mac)" "ce legs"
	stream full h1 "$(ce_mac)" "" len 1514
	verify "a small ICL"
	check_that "counted at pe1" "$(field 1 drop_mtu)" -gt 0
	ipn pe1 link set to2 mtu 9000
	ipn pe2 link set g1 mtu 1400
	verify "a small bond"
	check_that "counted at pe2" "$(field 2 drop_mtu)" -gt 0
	ipn pe2 link set g1 mtu 1500
	plug 1
}

test_standin_shows_its_frames()
{
	xor || return
	spawn_in pe1 standin tcpdump -Z root -lnqi g1-icl -c 15 ether src "$(host_mac 1)"
	await logged standin listening
	stream known h1 "$(ce_mac)" "ce legs"
	pull 1
	verify redirected
	await logged standin "^15 packets captured"
	reap standin
	plug 1
}

# balance-xor hashes some of the flows to the stand-in, which cannot take XDP frames.
test_xdp_redirect_is_survived()
{
	xor || return
	spawn_in pe1 xdp xdp_redirect host g1
	await logged xdp attached
	stream redirected h1 "$(ce_mac)" ""
	flow 64
	verify "with no XDP at the CE"
	holds says 'xdp_packets: [1-9][0-9]' inside pe1 ethtool -S host
	reap xdp
}

offloads()
{
	inside "$1" ethtool -k "$2" | grep -E '^\s*(tx-|scatter|tcp-seg|generic-seg).*: on'
	ipn "$1" -d link show "$2" | grep -oE '(tso|gso)_max_[a-z]* [0-9]+'
	inside "$1" ethtool "$2" | grep Speed
}

test_bond_keeps_its_traits()
{
	local with address

	xor || return
	holds says 'Slave Interface: g1-icl' inside pe1 cat /proc/net/bonding/g1
	holds says 'g1-icl@to2:.* master g1 ' ipn pe1 link show g1-icl
	with=$(offloads pe1 g1)
	ipn pe1 link del g1-icl
	check_that "offloads and speed" "$with" = "$(offloads pe1 g1)"

	ipn pe1 link add empty type bond mode 802.3ad miimon 100
	address=$(ipn pe1 -br link show empty | awk '{ print $3 }')
	check ctl pe1 group add 9 bond empty icl to2
	holds says "$address" ipn pe1 -br link show empty
	cleanup
}

test_link_local_stays_local()
{
	local lldp=01:80:c2:00:00:0e

	topo || return
	spawn_in pe2 icl tcpdump -lnei to1 -Q in
	await logged icl listening
	pull 1
	await is 1 icl_state active-member
	probe stream lldp "${NS}pe1" g1 02:00:00:00:b0:01 $lldp
	probe stream direct "${NS}pe1" g1-icl 02:00:00:00:b0:01 $lldp
	WANT+=([lldp]="" [direct]="")

	# With STP off a bridge passes on BPDUs, and a CE's loop detection needs them.
	stream bpdu h1 01:80:c2:00:00:00 "ce legs h2"
	verify "isolated"
	plug 1
	await settled
	reap icl
	holds logged icl "> 01:80:c2:00:00:00"
	holds not logged icl "> 01:80:c2:00:00:0[2e]"
}

test_lacp_lookalike_is_data()
{
	local frame

	topo || return
	frame=ffffffffffff0200000000cc880901$(printf %0218d 0)
	spawn_in ce legs tcpdump -lnei pe1g1m1 -Q in ether src 02:00:00:00:00:cc
	await logged legs listening
	spawn events mclagctl -n "${NS}pe1" monitor
	await eval 'ctl pe1 group set 1 min-links 1; logged events usable'
	probe raw "${NS}ce" pe1g1m1 "$frame"
	probe raw "${NS}h1" eth0 "$frame"
	await logged legs 0x8809
	streams_down 1
	verify "after it"
	holds not logged events not-collecting
	reap events
	reap legs
}

test_no_lacp_no_forwarding()
{
	topo || return
	printf 'link set %s nomaster\nlink set %s up\n' pe1g1m1{,} pe2g1m1{,} | ipn ce -batch -
	await says 'ad_actor_oper_port_state_str <[a-z_,]*defaulted' ipn pe1 -d link show g1m1
	stream flood h1 $BROADCAST h2
	probe stream up "${NS}ce" pe1g1m1 "$(ce_mac)" $BROADCAST
	WANT[up]=
	verify "no LACP"
	check_that counted "$(field 1 drop_no_lacp)" -gt 0
	cleanup
}

test_chain_and_hop_limit()
{
	xor pes=3 || return
	streams_everywhere
	flow
	pull 1
	pull 2
	verify "two hops"
	check_that relayed "$(field 2 relayed)" -gt 0

	check ctl pe2 group set 1 hop-limit 1
	probe clear
	stream known h1 "$(ce_mac)" ""
	verify "past the limit"
	check_that counted "$(field 2 drop_hop_limit)" -gt 0
	cleanup
}

test_hold()
{
	topo rate=slow || return
	streams_everywhere
	flow
	check ctl pe1 group set 1 hold drain
	await not ce_distributes_on pe1g1m1
	holds is 1 state held
	holds is 1 cause held
	verify held
	flow
	check ctl pe1 group set 1 hold none
	await settled
	await ce_distributes_on pe1g1m1
	verify released
}

# Otherwise the CE would go on sending to a bond that leads nowhere.
test_bond_without_its_bridge()
{
	topo vlans=0 || return
	ipn pe1 link set g1 nomaster
	await not ce_distributes_on pe1g1m1
	stream flood h1 $BROADCAST "ce legs h2"
	stream up ce "$(host_mac 1)" h1
	verify "off the bridge"

	ipn pe1 link set g1 master br0
	await settled
	ipn pe1 link del br0
	await not ce_distributes_on pe1g1m1
	holds is 1 state held
	cleanup
}

# Copying 100,000 of them to a bond's filter would hold RTNL for many minutes.
test_last_port_copies_no_addresses()
{
	local i pe last other

	xor icl=bond || return
	for i in "pe1 g1 to2" "pe2 to1 g1"; do
		read -r pe last other <<< "$i"
		bridgen "$pe" fdb replace $NOBODY dev "$last" master static vlan 1
		printf 'link set %s nomaster\n' host "$other" | ipn "$pe" -batch -
		holds says "$NOBODY vlan 1 master" bridgen "$pe" fdb show dev "$last"
		holds not says "$NOBODY self" bridgen "$pe" fdb show dev "$last"

		# Off its bridge it has its filter again.
		printf 'link %s\n' "set $last nomaster" "add link $last up type macvlan" | ipn "$pe" -batch -
		holds says 'promiscuity 0' ipn "$pe" -d link show "$last"
	done
	cleanup
}

tests_run bond_tc_applies bond_nft_applies member_nft_applies bond_qdisc_and_taps_apply \
	too_big_is_counted standin_shows_its_frames forged_mark forged_mark_plain_bridge own_vlan \
	bond_keeps_its_traits link_local_stays_local lacp_lookalike_is_data no_lacp_no_forwarding \
	chain_and_hop_limit hold bond_without_its_bridge last_port_copies_no_addresses \
	closing_bond_sends_nothing_back xdp_redirect_is_survived
