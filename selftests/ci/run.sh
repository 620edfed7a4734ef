#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh [--all | [KERNEL[+CARD]/]SUITE[:TEST]...]
#
# Sets up what the tests need, and runs the usual ones, the whole matrix, or those
# named: "failover", "debug/failover", "6.1/failover:xor" or "newest+e1000/cards".
# Where USUAL picks from a suite, an empty TEST runs the whole of it. JOBS guests
# run at a time.
set -u
here=$(realpath "$(dirname "$0")/..")
logs=$here/../build/logs

# What fits in 45 minutes on two cores, the longest first. Under emulation 6.1 starts a
# process in less than half the time, so it runs the most.
USUAL=(host/lint host/package "6.1/survive:*_2"
	"6.1/operate:!(any_leg_failure|vrrp)_2 drain_static_lag mode_is_set_again"
	"newest+igb/cards:pull static_hold_is_no_blackhole"
	"6.1/pair:quiet_ce_mark encap_mismatch own_* moves key_change floods_* one_lacp_system no_address"
	"6.1/sequences:helper* split_* drain_* pair" "6.1/evpn:addresses_per_vni leg_and_drain_per_vni"
	"6.1/router:leg_and_drain_anycast icl_lost_anycast"
	"6.1/ports:like_one_bridge locked one_vtep pe_between_*"
	"6.1/relay:simultaneous_originators standby ring_start ring_icl_fails"
	"6.1/failover:xor member_* both_isolated bonded_icl min_links_lacp" "newest/failover:lacp_plain"
	"6.1/addresses:dead_group flap random_pair" "6.1/gateway:anycast vrrp" "6.1/firewall:flowtable"
	"6.1/mistakes:icl_* bond_is_down bond_vlan bond_mtu key system_mac check_*"
	"6.1/bridges:each_* split_*" "6.1/loops:between_pes" "6.1/bypass:xor"
	6.1/{wire,lacp,rules,netlink,cli} "6.1/interop:frr_ldpd teamd bad_peers"
	"6.1/icl:overload_* frames_* other_* silent_link_static link_*"
	"6.1/teardown:rename_keeps_working no_unload_under_a_group" "rt/failover:lacp_plain"
	"newest/netlink:lacp_strict other_kernel_is_refused" host/{unit,fuzz,kselftest})

ON_DEBUG=(chaos debug "failover:lacp_plain member_released bonded_icl" teardown:any_order_xor
	"wire:known_here_but_not_there floods_obey_blocking one_copy_*"
	"netlink:refusals needs_cap_net_admin random_attributes deleted_while_set")

# These try mclagd's logic. With more guests than cores, two CPUs would spend half of
# their time spinning for each other, so only --all gives them two.
ONE_CPU="survive|operate|relay|pair|interop|cli|sequences|addresses|gateway|router|firewall|evpn"
ONE_CPU+="|ports|bridges|loops|mistakes"

GUEST_SUITES=(survive operate relay pair failover wire icl lacp interop teardown rules netlink cli
	sequences addresses gateway router firewall evpn ports bridges loops mistakes bypass)

matrix()
{
	local kernel

	printf 'host/%s\n' lint package unit fuzz kselftest
	printf 'newest+%s/cards\n' igb e1000e e1000 vmxnet3 virtio
	for kernel in newest 6.1 6.12 rt; do
		printf "$kernel/%s\n" "${GUEST_SUITES[@]}"
	done
	printf 'debug/%s\n' "${ON_DEBUG[@]}"
	printf 'host/%s\n' installed managers lifecycle upgrade
}

# Prints its log in one piece, with a failure added if it would show none.
run()
{
	local kernel=${1%%/*} suite=${1#*/} began=$SECONDS
	local log=$logs/$kernel-${suite%%:*}-$BASHPID.log

	[[ $suite != *:* ]] || local -x ONLY=${suite##*:}
	[[ ! ${suite%%:*} =~ ^($ONE_CPU)$ ]] || local -x CPUS=${CPUS:-1}
	suite=$here/${suite%%:*}.sh
	if [[ $kernel == host ]]; then
		"$here/ci/${suite##*/}"
	else
		"$here/vm/run.sh" "$kernel" "$here/vm/guest.sh" "$suite"
	fi > "$log" 2>&1 && grep -q '^ok' "$log" || grep -q '^not ok' "$log" ||
		echo "not ok - $1 failed, or ran no test" >> "$log"
	flock "$logs" sed "1i ## $1, $((SECONDS - began)) s" "$log"
}

choose()
{
	local before=${#chosen[@]} suite

	for suite in "${USUAL[@]}"; do
		[[ /${suite%:*} != */"${1%:*}" ]] || chosen+=("$suite${1#"${1%:*}"}")
	done
	((${#chosen[@]} == before)) || return 0

	# Any suite runs on any kernel, if asked.
	suite=${1#*/}
	[[ $1 == */* && ( -x $here/${suite%:*}.sh || -x $here/ci/${suite%:*}.sh ) ]] ||
		{ echo "There is no suite $1; try one of: ${USUAL[*]%:*}"; exit 2; }
	chosen+=("$1")
}

chosen=()
if [[ ${1-} == --all ]]; then
	mapfile -t chosen < <(matrix)
	ONE_CPU=
	export SHARE=1
elif (($#)); then
	for name; do
		choose "$name"
	done
else
	chosen=("${USUAL[@]}")
fi

"$here/ci/setup.sh" build vm test deb && make -s -j2 -C "$here/helper" all tools || exit
"$here/vm/lab.sh" > /dev/null &
KERNEL_SOURCE=$("$here/vm/kernel.sh" source) && wait $! || exit
export KERNEL_SOURCE
rm -rf "$logs"
mkdir -p "$logs"

for kernel in newest 6.1 6.12 rt; do
	[[ " ${chosen[*]}" != *" $kernel"[/+]* ]] || "$here/vm/module.sh" $kernel || exit
done

# Compilers get what the guests leave: a starved guest misses its heartbeats.
(
	renice -n 19 $BASHPID > /dev/null
	[[ " ${chosen[*]}" != *" debug/"* ]] || "$here/vm/module.sh" debug
	for suite in "${chosen[@]}"; do
		[[ $suite != host/lint* ]] || run "$suite"
	done
) &
compilers=$!
for suite in "${chosen[@]}"; do
	while (($(jobs -rp | grep -cvx $compilers) >= ${JOBS:-$(nproc) + 1})); do
		wait -n
	done
	case $suite in
	host/lint*) ;;
	host/installed* | host/managers* | host/lifecycle* | host/upgrade*)
		# Three guests each, which must not be starved.
		wait
		run "$suite"
		;;
	*) run "$suite" & ;;
	esac
done
wait

passed=$(cat "$logs"/*.log | grep '^ok' | grep -vc '# SKIP')
failed=$(cat "$logs"/*.log | grep -cE '^not ok|^ok.*# SKIP')
grep -E '^not ok|^ok.*# SKIP|^# line ' "$logs"/*.log
echo "$passed passed, $failed failed"
((passed && !failed))
