#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What veth hides. Members and ICLs are emulated cards under their real drivers,
# with every offload as the driver sets it, and mclagd runs with its defaults.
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
	says ' InCsumErrors' inside ce cat /proc/net/snmp || fail "the CE counts no checksums"
	check inside ce nstat -as '*CsumErrors'
	check_that "bad checksums" "$OUT" = "#kernel"
}

test_pull()
{
	domain ipv6=1 || return
	streams_of_every_kind
	sockets_of_every_kind
	verify "in health"

	flow
	pull 1
	await is 1 icl_state active-member
	verify "on failure"
	echo "# ${CARD:-veth}: $EARLY frames lost before carrier fell, $LOST after, at $RATE/s"
	verify "over the ICL"
	no_bad_checksums

	flow
	plug 1
	await healthy
	verify "on return"
}

tests_run pull
