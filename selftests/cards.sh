#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What veth hides. Members and ICLs are emulated cards under their real drivers,
# with every offload as the driver sets it, and mclagd runs with its defaults.

# Every frame is emulated in full, and so is each of its segments.
RATE=${RATE:-20}
source "$(dirname "$0")/lib/domain.sh"

sockets_of_every_kind()
{
	stream_tcp tcp4 203.0.113.101
	stream_tcp tcp6 2001:db8:113::101
	stream_udp udp4 203.0.113.101
	stream_udp udp6 2001:db8:113::101
}

no_bad_checksums()
{
	holds says 'TcpInCsumErrors.*UdpInCsumErrors.*Udp6InCsumErrors' inside ce nstat -asz '*CsumErrors'
	holds not says 'Errors +[1-9]' echo "$OUT"
}

test_pull()
{
	local returned

	domain ipv6=1 && await all_plain || return
	streams_of_every_kind
	sockets_of_every_kind
	verify "in health"

	flow
	pull 1
	await is 1 icl_state active-member
	verify "on failure"
	echo "# ${CARD:-veth}: $EARLY frames lost before carrier fell and $LOST after, at $RATE/s"
	returned=$(icl_field 2 returned)
	verify "over the ICL"
	check_that returned "$(icl_field 2 returned)" -eq "$returned"

	no_bad_checksums

	flow
	plug 1
	await healthy
	verify "on return"
}

test_pull_under_fire()
{
	local RATE=500

	domain ipv6=1 || return
	stream known h1 "$(ce_mac)" "ce legs"
	flow
	pull 1
	verify "on failure"
	echo "# ${CARD:-veth}: $EARLY frames lost before carrier fell and $LOST after, at $RATE/s"
	RATE=20 flow
	plug 1
	await healthy
	verify "on return"
}

# The CE sees no change of carrier, and would wait for LACP to time out.
test_member_set_down()
{
	domain ipv6=1 || return
	streams_everywhere
	flow
	ipn pe1 link set g1m1 down
	await not ce_distributes_on pe1g1m1
	measured "a member is set down, from the CE" 1500
	ipn pe1 link set g1m1 up
	PATIENCE=$((4 * PATIENCE)) await healthy
}

module_alone()
{
	topo mode=balance-xor ipv6=1 "$@" || return
	streams_of_every_kind
	sockets_of_every_kind
	flow
	pull 1
	verify "on failure"
	no_bad_checksums
	cleanup
}

# With no heartbeats, nothing is agreed to cross plain.
test_everything_marked()
{
	module_alone
}

# A tagged frame has two tags on the card.
test_icl_is_a_vlan_device()
{
	module_alone icl=vlan heartbeat=50
}

# Either the CE sees the link fall, or what it still sends is forwarded.
test_static_hold_is_no_blackhole()
{
	domain mode=balance-xor || return
	check ctl pe1 drain
	await eval "says NO-CARRIER ipn ce link show pe1g1m1 ||
		{ status_says 1 'card keeps its link up' && says LOWER_UP ipn pe1 link show g1m1; }"
	streams_everywhere
	verify drained
	flow
	check ctl pe1 undrain
	await healthy
	verify undrained
}

# A bridge takes its last flooding port out of promiscuous mode if that has a filter.
test_last_port_stays_promiscuous()
{
	domain mode=balance-xor || return
	printf 'link set %s nomaster\n' host g1 | ipn pe1 -batch -
	holds says 'promiscuity [1-9]' ipn pe1 -d link show to2
	holds says "$(host_mac 2) vlan 1 " bridgen pe1 fdb show dev to2
	holds not says "$(host_mac 2) self" bridgen pe1 fdb show dev to2
	cleanup
}

tests_run pull pull_under_fire member_set_down everything_marked icl_is_a_vlan_device \
	static_hold_is_no_blackhole last_port_stays_promiscuous
