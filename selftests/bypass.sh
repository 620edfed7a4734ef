#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A frame that skips the bond must leave by the member that the bond would have chosen,
# whatever the bond's options. The lint suite fails on an option that is not named here.
#
# Refused on a group's bond, or without effect in 802.3ad and balance-xor:
#   arp_all_targets arp_interval arp_ip_target arp_missed_max arp_validate ns_ip6_target
#   active_slave fail_over_mac lp_interval packets_per_slave primary primary_reselect prio
#   tlb_dynamic_lb
# These only decide which slaves are usable, and both ways read that from the bond:
#   actor_port_prio ad_actor_sys_prio ad_actor_system ad_user_port_key lacp_strict use_carrier
source "$(dirname "$0")/lib/topo.sh"

TRACING=/sys/kernel/tracing/instances/$NS
FLOWS=64

# Leaves in $WAYS how often each frame took each member, and in $THROUGH_BOND how many
# of them the bond saw.
send_flows()
{
	local m

	probe clear
	stream known h1 "$(ce_mac)" "ce legs"
	: > "$TRACING/trace"
	probe run 200
	probe rounds $FLOWS
	probe pause
	WAYS=
	for ((m = 1; m <= T[members]; m++)); do
		probe timeline known m$m
		WAYS+="${ANSWER[0]:0:FLOWS} "
	done
	THROUGH_BOND=$(grep -c net_dev_queue "$TRACING/trace")
}

# compare WHEN [SKIPS]: a tc filter's place on the bond forces the ordinary way
compare()
{
	local skipping

	send_flows
	skipping=$WAYS
	[[ ${2-} == either ]] ||
		check_that "$1: frames that skip the bond" $((THROUGH_BOND < FLOWS / 2)) -eq "${2:-1}"
	check tc -n "${NS}pe1" -batch - <<-END
		qdisc add dev g1 clsact
		filter add dev g1 egress matchall action pass
	END
	send_flows
	tc -n "${NS}pe1" qdisc del dev g1 clsact
	check_that "$1: frames through the bond" "$THROUGH_BOND" -ge $FLOWS
	check_that "$1: members" "$skipping" = "$WAYS"
	WAYS=${WAYS//[0 ]/}
	check_that "$1: frames" ${#WAYS} -eq $FLOWS
}

# begin MODE MEMBERS
begin()
{
	local m

	cleanup
	topo "mode=$1" "members=$2" || return
	for ((m = 1; m <= $2; m++)); do
		probe tap m$m "${NS}ce" pe1g1m$m
	done
	[[ -d /sys/kernel/tracing/instances ]] || mount -t tracefs tracefs /sys/kernel/tracing
	mkdir -p "$TRACING"
	echo 'name == "g1"' > "$TRACING/events/net/net_dev_queue/filter"
	echo 1 > "$TRACING/events/net/net_dev_queue/enable"
}

end()
{
	rmdir "$TRACING"
}

# set_option "OPTION VALUE... [down]"
set_option()
{
	local before=up

	[[ $1 != *" down" ]] || before=down
	check ipn pe1 -batch - <<-END
		link set g1 $before
		link set g1 type bond ${1% down}
		link set g1 up
	END
	await settled 1
	fdb_commands 1 | bridgen pe1 -batch -
}

# The stand-in is one of a static bond's slaves, and takes a share of the flows through it.
options()
{
	local option skips=

	begin "$1" 3 || return
	for option in "xmit_hash_policy "{layer2,layer2+3,encap2+3,encap3+4,vlan+srcmac,layer3+4} \
		"${@:2}" "miimon 50 updelay 100 downdelay 100 peer_notify_delay 100" \
		"all_slaves_active 1 min_links 1 resend_igmp 0 num_grat_arp 0"; do
		set_option "$option"

		# With these all flows have one hash, which may be the stand-in's.
		[[ $1 == 802.3ad || $option != *@(2|+3|mac) ]] || skips=either
		compare "$option" "${skips:-1}"
		skips=
	done
	check ipn pe1 link set g1m2 type bond_slave queue_id 1
	compare queue_id 0
	check ipn pe1 link set g1m2 type bond_slave queue_id 0
	printf 'link set %s nomaster\n' g1m2 g1m3 | ipn pe1 -batch -
	await settled 1
	compare "fewer slaves"
	end
}

# num_unsol_na and peer_notif_delay are other names for two of those.
test_lacp()
{
	options 802.3ad "lacp_rate slow down" "ad_select count down" "lacp_active off down"
}

test_xor()
{
	options balance-xor
}

# The mode must be 802.3ad for these.
test_newer_options()
{
	needs_ynl && begin 802.3ad 2 || return
	set_option "coupled_control off down"
	compare coupled_control
	set_new_bond_option broadcast-neigh 1
	compare broadcast_neighbor 0
	end
}

NAMES=(lacp xor)
[[ $(uname -r) == 6.@([0-9]|1[0-6]).* ]] || NAMES+=(newer_options)
tests_run "${NAMES[@]}"
