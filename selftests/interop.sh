#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# mclagd against software that is not ours, and against peers that misbehave.
source "$(dirname "$0")/lib/domain.sh"

frr_says()
{
	says "$1" vtysh --vty_socket "$WORK/frr" -d ldpd -c "show mpls ldp neighbor detail"
}

test_frr_ldpd()
{
	local daemon more=() dir=$WORK/frr

	needs vtysh /usr/lib/frr/ldpd || return
	domain_wires
	chmod a+x "$WORK"
	install -d -o frr -g frr "$dir"
	cat > "$dir/ldpd.conf" <<-END
		mpls ldp
		 router-id 192.0.2.2
		 neighbor 192.0.2.1 password $(< "$WORK/key")
		 address-family ipv4
		  discovery transport-address 192.0.2.2
		  neighbor 192.0.2.1 targeted
	END
	touch "$dir/zebra.conf"
	mkdir -p /run/frr
	for daemon in zebra ldpd; do
		spawn_in pe2 $daemon /usr/lib/frr/$daemon -f "$dir/$daemon.conf" -i "$dir/$daemon.pid" \
			-z "$dir/zserv" --vty_socket "$dir" -P 0 --log stdout "${more[@]}"
		more=(--ctl_socket "$dir")
		await test -S "$dir/$daemon.vty"
	done
	start_daemon 1
	await frr_says 'TCP MD5 Signature.*State: OPERATIONAL'
	holds says 'ldp operational' ctl pe1 peer show

	# For longer than the KeepAlive time of 15 s.
	PATIENCE=60 await frr_says 'Up time: 00:00:[2-5]'
	holds frr_says 'State: OPERATIONAL'
	check_that resets "$(session_stat 1 resets)" -eq 0
	cleanup
}

test_tshark()
{
	local field

	needs tshark || return
	domain_wires
	capture session pe1 to2
	start_domain && await healthy && introduce || return
	pull 1
	await is 1 last_status success
	plug 1
	await healthy
	reap pe1

	# tcpdump drops what it has not read when it is stopped.
	await says 0x0001 dissect session -T fields -e ldp.msg.type
	reap session

	dissect session -T fields -E occurrence=a -e _ws.expert.severity -e _ws.malformed \
		-e ldp.msg.type -e tcp.options.md5.digest -e mclag.connect.version -e mclag.relay.type \
		-e mclag.notice.group -e mclag.state.origin -e mclag.mac.address -e mclag.advert.id \
		> "$WORK/fields"
	holds not logged tshark Lua
	holds not says '^[^\t]*8388608|Malformed' cut -f1,2 "$WORK/fields"
	for field in 0x0001 0x0100 0x0200 0x0201 0x0700 0x0703; do
		holds says $field cut -f3 "$WORK/fields"
	done
	for field in 4 5 6 7 8 10; do
		holds says '[0-9]' cut -f$field "$WORK/fields"
	done
	holds says "$(host_mac 2)" cut -f9 "$WORK/fields"
	cleanup
}

both_legs_enabled()
{
	says 'pe1g1m1: enabled.*pe2g1m1: enabled' ovs-appctl -t ovs-vswitchd bond/show lag
}

test_open_vswitch()
{
	local -x OVS_RUNDIR=$WORK OVS_LOGDIR=$WORK OVS_DBDIR=$WORK

	needs ovs-vswitchd || return
	domain_wires
	probe_stop
	printf 'link %s\n' "del g1" "set pe1g1m1 up" "set pe2g1m1 up" | ipn ce -batch -
	modprobe tun
	ovsdb-tool create "$WORK/conf.db"
	spawn_in ce ovsdb ovsdb-server "$WORK/conf.db" --remote="punix:$WORK/db.sock"
	await test -S "$WORK/db.sock"
	spawn_in ce ovs ovs-vswitchd --pidfile --disable-system
	check ovs-vsctl --timeout=60 add-br g1 -- set bridge g1 datapath_type=netdev \
		"other-config:hwaddr=$(ce_mac)" -- add-bond g1 lag pe1g1m1 pe2g1m1 lacp=active \
		bond_mode=balance-tcp other_config:lacp-time=fast
	ipn ce link set g1 up
	probe_start

	# These frames wait for a process, and not only for the kernel.
	probe quiet 500
	start_domain && await healthy && await both_legs_enabled && introduce || return

	streams_everywhere
	verify "both legs"
	probe clear
	streams_down 1 2
	flow
	check ctl pe1 drain
	await says 'pe1g1m1: disabled' ovs-appctl -t ovs-vswitchd bond/show lag
	check ctl pe1 undrain
	await healthy
	await both_legs_enabled
	verify "drain and undrain"
	cleanup
}

teamd_uses()
{
	says "^$1\$" inside ce teamnl -p "$2" g1 getoption enabled
}

test_teamd()
{
	needs teamd || return
	domain_wires
	probe_stop
	ipn ce link del g1
	modprobe -a team team_mode_loadbalance
	spawn_in ce teamd teamd -t g1 -c '{ "hwaddr": "'"$(ce_mac)"'",
		"runner": { "name": "lacp", "fast_rate": true, "tx_hash": ["eth", "ipv4", "l4"] },
		"ports": { "pe1g1m1": {}, "pe2g1m1": {} } }'
	await says g1 ipn ce link show type team
	ipn ce link set g1 up
	probe_start
	start_domain && await healthy && await teamd_uses true pe1g1m1 &&
		await teamd_uses true pe2g1m1 && introduce || return

	streams_everywhere
	verify "both legs"
	flow
	check ctl pe1 drain
	await teamd_uses false pe1g1m1
	verify drained

	probe clear
	streams_down 1 2
	flow
	check ctl pe1 undrain
	await healthy
	pull 2
	verify "undrained, and the other cable pulled"
	cleanup
}

refused()
{
	says '"refused":([0-9]+)' ctl pe2 -j && echo "${BASH_REMATCH[1]}"
}

toward_pe3()
{
	says "\"name\":\"pe3\".*\"$1\":([0-9]+)" ctl pe2 -j -s peer show && echo "${BASH_REMATCH[1]}"
}

# play PLAY COUNTER: pe3's place is taken by a peer that does this to pe2
play()
{
	local before

	before=$($2)
	check inside pe3 ldp_peer "$WORK/${3:-pe3}.conf" "$1"
	check_that "$1, $2" "$($2)" -gt "$before"
}

bad_peer_domain()
{
	domain pes=3 || return
	reap pe3
	sed 's/address = 192.0.2.3$/address = 192.0.2.99/' "$WORK/pe3.conf" > "$WORK/stranger.conf"
	ipn pe3 address add 192.0.2.99/24 dev to2.ldp
	ipn pe2 route add 192.0.2.99 dev to3.ldp
	streams_down 1 2
	flow
}

pe1_is_unharmed()
{
	verify "meanwhile"
	check_that "resets of pe1's session" "$(session_stat 1 resets)" -eq "$1"
	holds says 'Session +up' ctl pe1
	cleanup
}

test_bad_peers()
{
	local resets

	bad_peer_domain || return
	resets=$(session_stat 1 resets)
	check inside pe3 ldp_peer "$WORK/pe3.conf" bytewise
	play wrong-key "toward_pe3 auth_failures"
	play wrong-hmac "toward_pe3 auth_failures"
	play replay "toward_pe3 auth_failures"
	play truncated "toward_pe3 malformed"
	play oversized "toward_pe3 malformed"
	play unlisted refused stranger
	pe1_is_unharmed "$resets"
}

resident_kib()
{
	awk '/^RssAnon/ { print $2 }' "/proc/${PIDS[pe2]}/status"
}

test_floods()
{
	local resets memory lines kind who

	bad_peer_domain || return
	resets=$(session_stat 1 resets) memory=$(resident_kib) lines=$(wc -l < "$WORK/pe2.log")
	for kind in hellos connections backup; do
		for who in stranger pe3; do
			check inside pe3 ldp_peer "$WORK/$who.conf" flood-$kind 3000
		done
	done

	# These claim to be from pe1, whose session is up.
	check inside pe1 ldp_peer "$WORK/pe1.conf" flood-hellos 3000
	check_that refused "$(refused)" -gt 1000
	check_that "KiB of growth" $(($(resident_kib) - memory)) -lt 256
	check_that "log lines" $(($(wc -l < "$WORK/pe2.log") - lines)) -lt 30
	pe1_is_unharmed "$resets"
}

tests_run frr_ldpd tshark open_vswitch teamd bad_peers floods
