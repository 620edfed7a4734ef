#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Legs that fail in odd ways, maintenance, mismatches, and what else runs on a
# PE's bridge. Each runs for a pair and for a chain of three.
source "$(dirname "$0")/lib/domain.sh"

# leg_fails EVENT "BREAK..." "MEND...": nothing on the way down may be lost
leg_fails()
{
	probe clear
	# shellcheck disable=SC2046
	streams_down $(pes)
	flow
	$2
	await not ce_distributes_on pe1g1m1
	verify "$1"
	holds status_says 1 'Status +degraded'
	# shellcheck disable=SC2046
	streams_up $(pes)
	verify "$1, both ways"
	flow
	$3

	# Once both ends have given up on LACP, they speak only every 30 s.
	PATIENCE=$((4 * PATIENCE)) await healthy
	verify "$1, mended"
}

any_leg_failure()
{
	domain "pes=$1" || return
	leg_fails "far end down" "pull 1" "plug 1"
	leg_fails "member down" "ipn pe1 link set g1m1 down" "ipn pe1 link set g1m1 up"
	leg_fails "member released" "ipn pe1 link set g1m1 nomaster" "ipn pe1 link set g1m1 master g1"

	# The bridge leaves the backup port as the bond opens, just before it enables its port.
	leg_fails "bond down" "ipn pe1 link set g1 down" "between_frames ipn pe1 link set g1 up"
	leg_fails "LACP frozen" "drop_at pe1 g1m1 ingress ether type 0x8809" "undrop pe1"

	probe clear
	# shellcheck disable=SC2046
	streams_up $(pes)
	flow
	ipn pe1 link set g1 down
	await not ce_distributes_on pe1g1m1
	measured "bond down, from the CE" 1000
	ipn pe1 link set g1 up
}

# The bridge forgets the CE with its port, so what is sent to it is flooded.
bond_deleted()
{
	domain "pes=$1" || return
	stream flood h1 $BROADCAST "$(everyone_but h1)" vid 10
	flow
	ipn pe1 link del g1
	verify "bond deleted"
	stream known h1 "$(ce_mac)" "ce legs"
	stream up ce "$(host_mac 1)" h1
	await not knows 1 "$(ce_mac)" g1
	verify "with no bond"
	pe_bond_commands 1 1 | ipn pe1 -batch -
	bond_vlan_commands 1 | bridgen pe1 -batch -
}

drain()
{
	local i

	domain "pes=$1" "${@:2}" || return
	streams_everywhere
	flow
	check ctl pe1 drain
	holds not ce_distributes_on pe1g1m1
	holds status_says 1 'drained.*held \(drain\)'
	reap pe1
	start_daemon 1
	await is 1 last_status success
	holds is 1 hold drain

	for i in $(pes | sed '1d; $d'); do
		check ctl "pe$i" drain
	done
	check_refused "last working leg of group 1" ctl "pe$1" drain
	for i in $(pes); do
		check ctl "pe$i" undrain
	done
	await healthy
	verify "drain and undrain"

	for i in $(pes); do
		check ctl "pe$i" drain force
	done
	await status_says 1 'Status +critical'
	for i in $(pes); do
		check ctl "pe$i" undrain
	done
}

test_drain_one_group()
{
	domain groups=2 || return
	streams_everywhere
	flow
	check ctl pe1 drain group 1
	holds not ce_distributes_on pe1g1m1
	holds ce_distributes_on pe1g2m1
	check_refused "last working leg of group 1" ctl pe2 drain group 1
	check_refused "there is no group 7" ctl pe2 drain group 7
	check ctl pe2 drain group 2
	reap pe1
	start_daemon 1
	await is 1 last_status success
	holds is 1 hold drain
	holds is 1 hold none 2
	check ctl pe1 undrain group 1
	check ctl pe2 undrain
	await healthy
	verify "one group on each PE"
}

reboot()
{
	power_off "$1"
	links_on "$1"
	icls_up "$1"
	start_daemon "$1"
	await logged "pe$1" "boot is over"
}

test_drain_persists()
{
	local -x STATE_DIRECTORY=$WORK/state

	cleanup
	domain || return
	check ctl pe1 drain persist
	: > "$WORK/pe1.log"
	reboot 1
	holds logged pe1 'a drain persists'
	await status_says 1 'drained until undrain, across reboots.*held \(drain\)'
	holds not logged pe1 'members released'

	# Forgotten, it still lets the only leg work.
	pull 2
	await ce_distributes_on pe1g1m1
	plug 2
	await not ce_distributes_on pe1g1m1
	check ctl pe1 undrain
	: > "$WORK/pe1.log"
	reboot 1
	await healthy
	cleanup
}

# As ifupdown2 does on each reload, to every slave that its file does not list.
standin_released()
{
	local i falls

	domain "mode=$1" || return
	falls=$(ip netns exec "${NS}ce" sh -c 'cat /sys/class/net/pe?g1m1/carrier_down_count')
	streams_everywhere
	flow
	for i in 1 2 1 2; do
		check ipn pe$i link set g1-icl nomaster
		await says 'g1-icl.*UP.*master g1' ipn pe$i link show g1-icl
	done
	await healthy
	verify "the stand-in is released"
	check_that "carrier losses" "$falls" = \
		"$(ip netns exec "${NS}ce" sh -c 'cat /sys/class/net/pe?g1m1/carrier_down_count')"
	probe clear
	streams_down 1 2
	flow
	pull 1
	verify "a failover afterwards"
	check_refused "group 1 has no working leg here" ctl pe1 wait --timeout 1
	plug 1
}

# As NetworkManager does whenever it brings a bond up, with no pause between the steps.
test_mode_is_set_again()
{
	local mode

	domain || return
	streams_down 1
	for mode in active-backup balance-xor 802.3ad; do
		check ipn pe1 -batch - <<-END
			link set g1m1 nomaster
			link set g1 down
			link set g1 type bond mode $mode miimon 100
			link set g1 up
		END
		[[ $mode != active-backup ]] || await status_says 1 'mode must be 802.3ad or balance-xor'
		[[ $mode == active-backup ]] || await says 'master g1' ipn pe1 link show g1-icl
	done
	check ipn pe1 -batch - <<-END
		link set g1 down
		link set g1 type bond lacp_rate fast
		link set g1m1 master g1
		link set g1 up
	END
	await healthy
	verify "with the mode set"
}

test_standin_released_lacp()
{
	standin_released 802.3ad
}

test_standin_released_static()
{
	standin_released balance-xor
}

test_drain_slow_lacp()
{
	drain 2 rate=slow
}

test_drain_static_lag()
{
	domain mode=balance-xor || return
	streams_down 1 2
	flow
	check ctl pe1 drain
	await says NO-CARRIER ipn ce link show pe1g1m1
	streams_up 1 2
	verify drained
	flow
	check ctl pe1 undrain
	await healthy
	verify undrained
}

# differs ROW HOLD "BREAK..." "MEND...": the last PE differs from pe1
differs()
{
	local last=${T[pes]}

	probe clear
	stream known h1 "$(ce_mac)" "ce legs" vid 10 len 1514
	stream flood "h$last" $BROADCAST "$(everyone_but "h$last")"
	$3
	await says "$1" ctl "pe$last" check
	await is "$last" hold "$2"
	[[ $2 == none ]] || await not ce_distributes_on "pe${last}g1m1"
	await is 1 state usable
	check_refused differs ctl "pe$last" check
	holds not status_says "$last" 'Status +ok'
	[[ $2 == none ]] || holds is "$last" hold_reason '[^"]+'
	introduce
	stream up ce "$(host_mac 1)" h1 vid 10 len 1514
	verify "$1"
	$4
	await healthy
	check ctl "pe$last" check
}

# edit_config PE SED-SCRIPT
edit_config()
{
	sed -i "$2" "$WORK/pe$1.conf"
	signal_daemon "$1" HUP
}

# rebond PE MODE
rebond()
{
	local mode=${T[mode]}

	ipn "pe$1" link del g1
	T[mode]=$2
	pe_bond_commands "$1" 1 | ipn "pe$1" -batch -
	bond_vlan_commands 1 | bridgen "pe$1" -batch -
	T[mode]=$mode
}

# recable PE BOND: moves the PE's leg to that bond of the CE
recable()
{
	printf "link set pe$1g1m1 %s\n" nomaster down "master $2" | ipn ce -batch -
}

mismatches()
{
	local last=$1 pe=pe$1

	domain "pes=$last" || return
	holds says 'vlans +pe1 +1,10,20 +1,10,20 +ok' ctl "$pe" check
	differs 'tagging +pe1 +PVID 1, untagged 1 +PVID 1, untagged 1,20 +differs, held' mismatch \
		"bridgen $pe vlan add dev g1 vid 20" "bridgen $pe vlan add dev g1 vid 20 untagged"
	differs 'mtu +pe1 +1400 +1500 +differs, held' mismatch \
		"ipn $pe link set g1 mtu 1400" "ipn $pe link set g1 mtu 1500"
	differs 'bond-mode +pe1 +balance-xor +802.3ad +differs, held' mismatch \
		"rebond $last balance-xor" "rebond $last 802.3ad"
	differs 'system-mac +pe1 +02:5e:00:00:00:99 +02:5e:00:00:00:01 +differs' none \
		"edit_config $last s/02:5e:00:00:00:01/02:5e:00:00:00:99/" "reconfigure $last"

	# shellcheck disable=SC2046
	ipn ce link add stranger address 02:00:00:00:cc:cc up $(bond_options) miimon 100
	differs 'lacp-partner +pe1 +02:00:00:00:cc:cc key [0-9]+ +02:00:00:ce:00:01' mismatch \
		"recable $last stranger" "recable $last g1"
	ipn ce link del stranger
}

# add_vlan PE VID DEV...
add_vlan()
{
	printf "vlan add dev %s vid $2\n" "${@:3}" | bridgen "pe$1" -batch -
}

# In the worst order: a bond has it before its ICL does.
test_vlan_added_to_a_live_pair()
{
	local i

	domain || return
	spawn events mclagctl -n "${NS}pe2" monitor
	spawn events1 mclagctl -n "${NS}pe1" monitor
	streams_everywhere
	flow
	for i in 2 1; do
		add_vlan $i 30 g1
		await status_says $((3 - i)) "critical: group 1 on peer pe$i: ICL to. lacks VLAN 30"
		add_vlan $i 30 host to$((3 - i))
		((i == 1)) || await says ' vlans +pe2 +1,10,20 +1,10,20,30 +differs' ctl pe1 check
		flow
	done
	await healthy
	verify "the other VLANs"
	for i in events events1; do
		holds logged $i 'hold none'
		holds not logged $i 'hold [^n]'
	done
	cleanup
}

# pe1 has the better rank, and more VLANs.
test_vlan_in_use_is_missing()
{
	local port

	domain || return
	add_vlan 1 30-31 g1 to2
	for port in g1 to2; do
		bridgen pe1 vlan del dev $port vid 10
		await status_says 2 'Status +(degraded|critical)'
		check_refused differs ctl pe2 check
		holds is 1 hold none
		probe clear
		stream up ce "$(host_mac 2)" h2 vid 10
		force_leg 1
		flow
		await is 1 hold mismatch
		free_legs
		await not ce_distributes_on pe1g1m1
		holds is 2 hold none
		probe report
		verify "without VLAN 10 on $port"
		add_vlan 1 10 $port
		await settled
	done
	cleanup
}

# The last PE starts again with an id that another has.
duplicate_id()
{
	local last=$1

	domain "pes=$last" || return
	reap "pe$last"
	ctl "pe$last" group del 1
	sed -i "s/^\s*id = 1$/id = 9/; s/^\s*id = $last$/id = 1/" "$WORK/pe$last.conf"
	start_daemon "$last"
	await says 'last-error "PE ids differ' ctl "pe$((last - 1))" peer show
	await is "$last" state held
	holds not status_says 1 'Status +ok'
	stream known h1 "$(ce_mac)" "ce legs"
	stream up ce "$(host_mac 1)" h1
	verify "with a duplicate id"
	reap "pe$last"
	configure "$last"
	start_daemon "$last"
}

# pe1 asks for the CE's addresses, and the answers take each leg in turn.
resolves_by_any_leg()
{
	local leg address

	for leg in $(pes); do
		force_leg "$leg"
		for address in 203.0.113.101 2001:db8::101; do
			ipn pe1 neighbour flush all
			ipn ce neighbour flush all
			inside pe1 ping -qc1 -W0.1 $address > /dev/null
			await says "lladdr $(ce_mac)" ipn pe1 neighbour show $address
		done
		free_legs
	done
}

ce_address_passes_dad()
{
	ipn ce address add 2001:db8::101/64 dev g1
	await not says tentative ipn ce address show dev g1 scope global
	holds says 'inet6 2001:db8::101' ipn ce address show dev g1 -dadfailed
}

pings()
{
	says '3 received, 0% packet loss' inside ce ping -nc3 -i0.05 -W2 "$1"
}

shared_gateway()
{
	local i

	needs ping && domain "pes=$1" ipv6=1 || return
	for i in $(pes); do
		ipn "pe$i" -batch - <<-END
			link set br0 address 02:00:00:00:b0:ff
			address add 203.0.113.254/24 dev br0
			address add 2001:db8::fe/64 dev br0 nodad
		END
	done
	ce_address_passes_dad
	resolves_by_any_leg
	holds pings 203.0.113.254
	holds pings 2001:db8::fe
	pull 1
	holds pings 203.0.113.254
	cleanup
}

start_vrrp()
{
	spawn_vrrp "$1" br0 203.0.113.254/24 2001:db8::fe/64
}

# master PE: it alone has both addresses, and answers
master()
{
	local i

	for i in $(pes); do
		ipn "pe$i" address show br0 | grep -cE '203.0.113.254|db8::fe'
	done | xargs | grep -qx "$(pes | awk -v m="$1" '{ print $1 == m ? 2 : 0 }' | xargs)" &&
		pings 203.0.113.254 && pings 2001:db8::fe
}

vrrp()
{
	local i

	needs keepalived ping && domain "pes=$1" ipv6=1 || return
	ce_address_passes_dad
	for i in $(pes); do
		ipn "pe$i" address add "203.0.113.20$i/24" dev br0
		start_vrrp "$i"
	done
	await master 1
	resolves_by_any_leg
	reap vrrp1
	await master 2
	start_vrrp 1
	await master 1
	pull 1
	holds master 1
	cleanup
}

# join NS DEV
join()
{
	ipn "$1" address add 239.1.2.3/32 dev "$2" autojoin
}

snooping()
{
	local i last=$1

	domain "pes=$last" snooping=1 || return
	for i in $(pes); do
		ipn "pe$i" link set br0 type bridge mcast_query_response_interval 50 \
			mcast_querier $((i == 1))
	done

	# The CE's reports only ever reach the last PE.
	force_leg "$last"
	join ce g1
	join "h$last" eth0
	await says "port g1 grp 239.1.2.3" bridgen "pe$last" mdb show
	await says "port host grp 239.1.2.3" bridgen "pe$last" mdb show
	stream down h1 $MULTICAST "ce legs h$last"
	stream up ce $MULTICAST "h$last"
	await prunes
	verify snooping
	flow
	pull 1
	verify "snooping, with pe1 isolated"
	cleanup
}

# Snooping has begun once the hosts that do not listen get nothing.
prunes()
{
	flow 3
	probe report
	! printf '%s\n' "${ANSWER[@]}" | grep -v " h${T[pes]} " | grep -qE ' h[0-9] [0-9]+ [1-9]'
}

# A CE that is booting has every leg up, and no bond.
pxe()
{
	local -A GROUP_LINES=()
	local i legs=0

	domain "pes=$1" || return
	for i in $(pes); do
		printf "link set pe${i}g1m1 %s\n" nomaster up
	done | ipn ce -batch -
	for i in $(pes); do
		await says 'actor_oper_port_state_str <[a-z_,]*defaulted>' ipn "pe$i" -d link show g1m1
		stream "down$i" "h$i" $BROADCAST "$(pes | grep -vx "$i" | sed s/^/h/ | xargs)"
		probe stream "leg$i" "${NS}ce" "pe${i}g1m1" "02:00:00:00:0e:0$i" $BROADCAST
		WANT[leg$i]=
	done
	verify "without lacp-fallback"

	GROUP_LINES[all]="lacp-fallback = on"
	# shellcheck disable=SC2046
	reconfigure $(pes)
	await says 'state fallback' sh -c "for i in $(pes | xargs); do mclagctl -n ${NS}pe\$i group; done"
	for i in $(pes); do
		await not status_says "$i" 'Status +critical'
		WANT[down$i]+="legs "
		is "$i" state fallback || continue
		WANT[leg$i]=" $(pes | sed s/^/h/ | xargs) "
		legs=$((legs + 1))
	done
	check_that "legs that forward" $legs -eq 1
	verify "with lacp-fallback"

	for i in $(pes); do
		recable "$i" g1
	done
	await healthy
	cleanup
}

# The CE must be told to leave a PE that would drop what it sends.
bridge_unusable()
{
	local harm

	domain "pes=$1" || return
	stream up ce "$(host_mac 1)" h1
	for harm in "br0 down" "g1 nomaster"; do
		# shellcheck disable=SC2086
		ipn "pe$1" link set $harm
		await not ce_distributes_on "pe$1g1m1"
		holds not status_says "$1" 'Status +ok'
		verify "$harm"
		printf 'link set %s\n' "br0 up" "g1 master br0" | ipn "pe$1" -batch -
		bond_vlan_commands 1 | bridgen "pe$1" -batch -
		await healthy
	done
}

spanning_tree()
{
	local last=$1

	domain "pes=$last" || return
	ipn "pe$last" link set br0 type bridge stp_state 1
	await status_says "$last" 'STP \(spanning tree\) on br0 cannot work'
	await not ce_distributes_on "pe${last}g1m1"
	check_refused STP ctl "pe$last" wait --timeout 0
	stream known h1 "$(ce_mac)" "ce legs"
	stream up ce "$(host_mac 1)" h1
	verify "with STP on"
	ipn "pe$last" link set br0 type bridge stp_state 0
	await healthy
}

for test in any_leg_failure bond_deleted drain mismatches duplicate_id bridge_unusable \
	spanning_tree pxe shared_gateway vrrp snooping; do
	eval "test_${test}_2() { $test 2; }; test_${test}_3() { $test 3; }"
	NAMES+=("$test")
done

tests_run "${NAMES[@]/%/_2}" "${NAMES[@]/%/_3}" drain_slow_lacp drain_static_lag \
	standin_released_static standin_released_lacp mode_is_set_again vlan_added_to_a_live_pair \
	vlan_in_use_is_missing drain_one_group drain_persists
