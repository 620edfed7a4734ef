# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
#        h1             h2             hN         hosts, 203.0.113.N
#        | host         |              |
#   +---------+    +---------+    +---------+
#   | pe1 br0 |====| pe2 br0 |=..=| peN br0 |     ICLs, named toM; a ring joins
#   +---------+    +---------+    +---------+     peN to pe1
#        | g1           | g1           | g1       bond gG has members gGmM
#   +---------------------------------------+
#   | ce: bond gG, legs peNgGmM             |     203.0.113.10G
#   +---------------------------------------+
#
# VLAN 1 is untagged everywhere. VLAN 10 is tagged everywhere. VLAN 20 is
# untagged on the bonds without being their PVID, and tagged elsewhere.

source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

((EUID == 0)) || skip "it needs root" || skip_all
needs ip bridge tc nft nsenter ethtool tcpdump mclagd mclagctl probe || skip_all
[[ -d /sys/module/mclag ]] || modprobe -q mclag || skip "there is no mclag module" || skip_all

NS=mclag$$-
NAMESPACES=()
BUILT=
declare -A T=()

source "$SELFTESTS/lib/cables.sh"
source "$SELFTESTS/lib/traffic.sh"

# ip, bridge and tc start far quicker with -n than under "ip netns exec".
ipn()
{
	ip -n "$NS$1" "${@:2}"
}

bridgen()
{
	bridge -n "$NS$1" "${@:2}"
}

ctl()
{
	mclagctl -n "$NS$1" "${@:2}"
}

inside()
{
	nsenter --net="/run/netns/$NS$1" "${@:2}"
}

# spawn_in NS NAME COMMAND...
spawn_in()
{
	spawn "$2" nsenter --net="/run/netns/$NS$1" "${@:3}"
}

add_namespaces()
{
	local name

	NAMESPACES+=("$@")
	printf "netns add $NS%s\n" "$@" | ip -batch -

	# A dead daemon's connection must not keep its namespace alive for minutes.
	for name in "$@"; do
		inside "$name" sysctl -qw net.ipv6.conf.default.disable_ipv6=$((!T[ipv6])) \
			net.ipv4.tcp_orphan_retries=1 net.ipv4.tcp_fin_timeout=2
	done
}

cleanup()
{
	probe_stop
	reap_all
	cards_return
	((${#NAMESPACES[@]} == 0)) ||
		printf "netns del $NS%s\n" "${NAMESPACES[@]}" | ip -force -batch - 2> /dev/null
	NAMESPACES=() BUILT=
	((FAILED)) || rm -f "$WORK"/*.log
}

pes()
{
	local i

	for ((i = 1; i <= T[pes]; i++)); do
		echo $i
	done
}

# neighbours PE: primary first
neighbours()
{
	((T[pes] > 1)) || return 0
	if (($1 > 1)); then
		echo $(($1 - 1))
	fi
	if (($1 < T[pes])); then
		echo $(($1 + 1))
	fi
	if ((T[ring] && ($1 == 1 || $1 == T[pes]))); then
		echo $(($1 == 1 ? T[pes] : 1))
	fi
}

host_mac()
{
	printf '02:00:00:00:00:%02x' "$1"
}

ce_mac()
{
	printf '02:00:00:ce:%02x:%02x' $((${1:-1} >> 8)) $((${1:-1} & 255))
}

bond_options()
{
	echo -n "type bond mode ${T[mode]} xmit_hash_policy layer3+4"
	[[ ${T[mode]} != 802.3ad ]] || echo -n " lacp_rate ${T[rate]}"
}

# The ip commands that make group G's bond on PE I, from members that exist.
pe_bond_commands()
{
	local i=$1 g=$2 m options

	options="type bond mode ${T[mode]} xmit_hash_policy layer3+4 miimon ${T[miimon]}"
	[[ ${T[mode]} != 802.3ad ]] || options+=" lacp_rate ${T[rate]}"
	[[ ${T[daemon]}${T[mode]} != 0802.3ad ]] || options+=" ad_actor_system 02:5e:00:00:00:01"
	echo "link add g$g $options"
	for ((m = 1; m <= T[members]; m++)); do
		echo "link set g${g}m$m master g$g"
	done
	echo "link set g$g master br0 up"
}

# With T[bare]=1 only group 1 has a bond at the CE; the rest end in plain ports.
ce_commands()
{
	local g options

	options=$(bond_options)
	for ((g = 1; g <= (T[bare] ? 1 : T[groups]); g++)); do
		echo "link add g$g address $(ce_mac $g) up $options miimon 100"

		# Or its cards would keep what strays from the taps.
		[[ -z ${CARD-} ]] || echo "link set g$g promisc on"
	done
	echo "address add 203.0.113.101/24 dev g1"
	((!T[ipv6])) || echo "address add 2001:db8:113::101/64 dev g1 nodad"
}

# lay_cables PE FROM: its legs, its host's link, and its ICLs to PEs from FROM up
lay_cables()
{
	local i=$1 j g m wire legs=

	for ((g = 1; g <= T[groups]; g++)); do
		for ((m = 1; m <= T[members]; m++)); do
			cable ce "pe${i}g${g}m$m" "pe$i" "g${g}m$m"
			legs+="link set pe${i}g${g}m$m group $i "
			((T[bare] && g > 1)) && legs+=$'up\n' || legs+="master g$g"$'\n'
		done
	done
	CARD='' cable "pe$i" host "h$i" eth0 address "$(host_mac "$i")"
	for j in $(neighbours "$i"); do
		for wire in "" a b; do
			[[ $j -ge $2 && ${T[icl]}$wire == @(port|bond[ab]|vlana) ]] || continue
			cable "pe$i" "to$j$wire" "pe$j" "to$i$wire"
		done
	done
	cables_commit || fail "cannot lay the cables of pe$i"
	ipn ce -batch - <<< "$legs" || fail "the CE does not take the legs of pe$i"
}

icl_commands()
{
	case ${T[icl]} in
	bond)
		echo "link add to$1 type bond mode ${T[iclmode]} miimon 100 xmit_hash_policy layer3+4"
		printf 'link set %s master %s\n' "to$1a" "to$1" "to$1b" "to$1"
		;;
	vlan)
		echo "link set to$1a mtu 9000 up"
		echo "link add link to$1a name to$1 type vlan id 100"
		;;
	esac
	echo "link set to$1 mtu 9000 master br0"
	echo "link set to$1 type bridge_slave learning off"

	# A ring would loop before mclagd is there to block it.
	((T[ring])) || echo "link set to$1 up"
}

pe_commands()
{
	local i=$1 j g

	echo "link add br0 address 02:00:00:00:b0:$(printf %02x "$i") up" \
	     "type bridge vlan_filtering ${T[vlans]} mcast_snooping ${T[snooping]}"
	echo "link set host master br0 up"
	for j in $(neighbours "$i"); do
		icl_commands "$j"
	done
	for ((g = 1; g <= T[groups]; g++)); do
		pe_bond_commands "$i" "$g"
	done
}

bond_vlan_commands()
{
	echo "vlan add dev g$1 vid 10"
	echo "vlan add dev g$1 vid 20 untagged"
}

vlan_commands()
{
	local port g

	for port in host $(neighbours "$1"); do
		printf "vlan add dev ${port/#[0-9]*/to$port} vid %d\n" 10 20
	done
	for ((g = 1; g <= T[groups]; g++)); do
		bond_vlan_commands $g
	done
}

# Without mclagd, the addresses that it would sync.
fdb_commands()
{
	local i=$1 j g vlan vlans=("")

	((!T[vlans])) || vlans=("vlan 1" "vlan 10" "vlan 20")
	for vlan in "${vlans[@]}"; do
		for ((g = 1; g <= T[groups]; g++)); do
			printf 'fdb replace 02:00:00:ce:%02x:%02x dev g%d master dynamic %s\n' \
				$((g >> 8)) $((g & 255)) $g "$vlan"
		done
		for j in $(pes); do
			if ((j == i)); then
				echo "fdb replace $(host_mac "$j") dev host master dynamic $vlan"
			else
				echo "fdb replace $(host_mac "$j") dev to$((j < i ? i - 1 : i + 1))" \
				     "master static $vlan"
			fi
		done
	done
}

# With nothing but iproute2, as far as that goes.
add_groups()
{
	local i=$1 g icls

	read -ra icls <<< "$(neighbours "$i" | xargs printf 'icl to%d ')"
	for ((g = 1; g <= T[groups]; g++)); do
		echo "link add link ${icls[1]} name g$g-icl group $g type mclag"
		echo "link set dev g$g-icl master g$g"
	done | ipn "pe$i" -batch - || fail "cannot add groups on pe$i"
	for ((g = 1; g <= T[groups] && ${#icls[@]} > 2; g++)); do
		check ctl "pe$i" group set $g "${icls[@]}"
	done
	for ((g = 1; T[heartbeat] && g < ${#icls[@]}; g += 2)); do
		check ctl "pe$i" icl set "${icls[g]}" heartbeat "${T[heartbeat]}"
	done
}

# field PE KEY [GROUP]: the first value of that name in the group's JSON
field()
{
	says "\"$2\":\"?([^\",}]*)" ctl "pe$1" -j -s group show "${3:-1}" && echo "${BASH_REMATCH[1]}"
}

# is PE KEY VALUE [GROUP]
is()
{
	says "\"$2\":\"?($3)[\",}]" ctl "pe$1" -j -s group show "${4:-1}"
}

# icl_field PE KEY: the same for its first ICL
icl_field()
{
	says "\"$2\":\"?([^\",}]*)" ctl "pe$1" -j -s icl show && echo "${BASH_REMATCH[1]}"
}

# Every ICL has agreed to carry redirected unicast without a mark.
all_plain()
{
	local i

	for i in $(pes); do
		says 'plain on' ctl "pe$i" -d icl show && [[ $OUT != *"plain off"* ]] || return
	done
}

# Every member of every group is in service, and no ICL is.
settled()
{
	local i

	for i in ${1:-$(pes)}; do
		says 'state usable' ctl "pe$i" group show &&
			[[ ! $OUT =~ icl-state\ [^s]|\ state\ [^u]|dead-end\ on|reach\ off ]] || return
	done
}

ce_distributes_on()
{
	says 'ad_actor_oper_port_state_str <[a-z_,]*distributing' ipn ce -d link show "$1" &&
		[[ $OUT == *"state ACTIVE"* ]]
}

build_pe()
{
	pe_commands "$1" | ipn "pe$1" -batch - || fail "cannot build pe$1"
	((!T[vlans])) || vlan_commands "$1" | bridgen "pe$1" -batch -
	ipn "h$1" -batch - <<< "link set eth0 up"$'\n'"address add 203.0.113.$1/24 dev eth0"
	((!T[ipv6])) || ipn "h$1" address add "2001:db8:113::$1/64" dev eth0 nodad
}

# wires [KEY=VALUE]...: the devices alone
wires()
{
	local setting i

	cleanup
	T=([pes]=2 [ring]=0 [groups]=1 [members]=1 [mode]=802.3ad [rate]=fast [miimon]=100
	   [vlans]=1 [icl]=port [daemon]=0 [ipv6]=0 [snooping]=0 [bare]=0 [heartbeat]=0
	   [iclmode]=balance-xor)
	for setting in "$@"; do
		T[${setting%%=*}]=${setting#*=}
	done

	# shellcheck disable=SC2046
	add_namespaces ce $(pes | sed 's/.*/pe& h&/')
	ce_commands | ipn ce -batch - || fail "cannot build the CE"
	for i in $(pes); do
		lay_cables "$i" "$i"
		build_pe "$i"
	done
}

# Deletes a PE's namespace and makes it again, with no group. Its neighbours get
# new ICLs, and the probe must be started anew.
rebuild_pe()
{
	local j

	ip netns del "${NS}pe$1"
	await not says "pe$1g" ipn ce link show || return
	await not says eth0 ipn "h$1" link show || return
	for j in $(neighbours "$1"); do
		await not says "to$1" ipn "pe$j" link show || return
	done

	add_namespaces "pe$1"
	lay_cables "$1" 1
	build_pe "$1"
	for j in $(neighbours "$1"); do
		icl_commands "$1" | ipn "pe$j" -batch -
		((!T[vlans])) || printf "vlan add dev to$1 vid %d\n" 10 20 | bridgen "pe$j" -batch -
	done
}

# topo [KEY=VALUE]...: with groups and no daemon, settled. The last test's is
# kept if it is the same, so a test that cannot leave it as it was calls cleanup.
topo()
{
	local i

	if [[ $BUILT != "topo $*" ]]; then
		wires "$@"
		for i in $(pes); do
			add_groups "$i"
		done
		probe_start
		BUILT="topo $*"
	fi
	probe clear
	await settled || return
	((!T[heartbeat])) || await all_plain || return
	for i in $(pes); do
		fdb_commands "$i" | bridgen "pe$i" -batch -
	done
}

# pull PE [MEMBER]: the sender does not pause for it
pull()
{
	local leg=pe$1${2:-g1m1}

	probe cut "${NS}pe$1" "${2:-g1m1}"
	unplug ce "$leg"
	if [[ -n ${CARD-} ]]; then
		await not says LOWER_UP ipn "pe$1" link show "${2:-g1m1}"
		await not says 'mii_status UP' ipn ce -d link show "$leg"
	fi
	probe noticed
}

plug()
{
	replug ce "pe$1${2:-g1m1}"
}

# force_leg PE: all that the CE sends goes to that PE, until free_legs
force_leg()
{
	local i

	for i in $(pes | grep -vx "$1"); do
		echo "qdisc add dev pe${i}g1m1 clsact"
		echo "filter add dev pe${i}g1m1 egress prio 1 protocol 0x8809 matchall action pass"
		echo "filter add dev pe${i}g1m1 egress prio 2 matchall" \
		     "action mirred egress redirect dev pe$1g1m1"
	done | tc -n "${NS}ce" -batch -
}

free_legs()
{
	pes | sed 's/.*/qdisc del dev pe&g1m1 clsact/' | tc -n "${NS}ce" -force -batch - 2> /dev/null ||
		true
}

# monitor_fdb NAME PE: into the log NAME. Returns once that has shown a deletion.
monitor_fdb()
{
	spawn "$1" bridge -n "${NS}pe$2" monitor fdb
	await shows_a_deletion "$1" "pe$2"
}

# shows_a_deletion NAME NS
shows_a_deletion()
{
	printf 'fdb %s 0a:00:00:00:00:01 dev host master\n' add del | bridgen "$2" -batch -
	logged "$1" '^Deleted 0a:00'
}

# drop_at NS DEV ingress|egress [MATCH]: until "undrop NS"
drop_at()
{
	inside "$1" nft -f - <<-END
		table netdev drop_all {
			chain $2_$3 {
				type filter hook $3 device $2 priority ${PRIORITY:-0}
				${*:4} drop
			}
		}
	END
}

undrop()
{
	inside "$1" nft delete table netdev drop_all
}

# count_at NS DEV MATCH...: what it receives, until "counted NS" prints the number
count_at()
{
	inside "$1" nft -f - <<-END
		table netdev count {
			chain in {
				type filter hook ingress device $2 priority 0
				${*:3} counter
			}
		}
	END
}

counted()
{
	says 'packets ([0-9]+)' inside "$1" nft list table netdev count && echo "${BASH_REMATCH[1]}"
	inside "$1" nft delete table netdev count
}

needs_ynl()
{
	needs python3 || return
	[[ -d ${KERNEL_SOURCE-}/tools/net/ynl/pyynl ]] || skip "KERNEL_SOURCE has no ynl"
}

# set_new_bond_option NAME NUMBER: on pe1's g1, for one that iproute2 does not know yet
set_new_bond_option()
{
	check inside pe1 python3 -B "$KERNEL_SOURCE/tools/net/ynl/pyynl/cli.py" --no-schema \
		--spec "$KERNEL_SOURCE/Documentation/netlink/specs/rt-link.yaml" --do newlink \
		--json "{\"ifname\": \"g1\", \"linkinfo\": {\"kind\": \"bond\", \"data\": {\"$1\": $2}}}"
}

# link_stat NS DEV rx|tx KEY
link_stat()
{
	says "\"$3\":\{[^}]*\"$4\":([0-9]+)" ipn "$1" -j -s link show "$2" && echo "${BASH_REMATCH[1]}"
}
