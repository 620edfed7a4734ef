# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Frames a second through PE1, from h1 to the CE.

ROUNDS=${ROUNDS:-$((4 * RUNS))}

# pktgen NAME DST [COUNT [CPUS]]: samples 64-byte frames a second, over 64 flows. Like a NIC, it
# keeps no reference to a frame, which would make whoever changes the header copy it first.
pktgen()
{
	# shellcheck disable=SC2016
	sample "$1" "$(inside h1 bash -c '
		cd /proc/net/pktgen
		echo reset > pgctrl
		for ((cpu = 0; cpu < $3; cpu++)); do
			echo "add_device eth0@$cpu" > kpktgend_$cpu
			for setting in "count $2" "pkt_size 60" "dst_mac $1" "dst 198.18.0.2" \
				"src_min 203.0.113.1" "udp_src_min 1000" "udp_src_max 1063" "flag !SHARED"; do
				echo "$setting" > eth0@$cpu
			done
		done
		echo start > pgctrl
		grep -ho "[0-9]*pps" eth0@*' - "$2" "${3:-10000}" "${4:-1}" |
		awk '{ sum += $1 } END { print sum }')"
}

# tcp NAME: samples Mbit/s. Given a size, iperf3 would round the time up to a second.
tcp()
{
	sample "$1" "$(inside h1 iperf3 -c 203.0.113.101 -t "${TCP_SECONDS:-1}" -w 256K -f k |
		awk '/receiver/ { print $7 / 1000 }')"
}

# measure_arms NAME ARM...: interleaved, in an order that turns
measure_arms()
{
	local name=$1 arms=("${@:2}") round n this

	for ((round = 0; round < ROUNDS; round++)); do
		for ((n = 0; n < ${#arms[@]}; n++)); do
			this=${arms[(n + round) % ${#arms[@]}]}
			arm "$this"
			[[ $this != mclag ]] || await is 1 icl_state "${STATE:-standby}"
			[[ $this != mclag ]] || ((!T[heartbeat])) || await all_plain

			# Static, or a stock bond that loses carrier would flush them and flood.
			for i in 1 2; do
				fdb_commands $i | sed -n 's/dynamic/static/; / vlan 1$/p' | bridgen pe$i -batch -
			done
			pktgen warm "$(ce_mac)" 500
			pktgen "$name frames $this" "$(ce_mac)"
			pktgen "$name routed $this" 02:00:00:00:b0:01
			pktgen "$name hosts $this" "$(host_mac 2)"
			tcp "$name tcp $this"
		done
	done
}

healthy_rows()
{
	local kind

	measure_arms "$1" flush backup mclag
	row "$1: a bare bond, frames/s" "$(stats "$1 frames flush")"
	for kind in frames tcp; do
		row "    $kind, to a bare bond" "$(ratios "$1 $kind mclag" "$1 $kind flush")"
		row "    $kind, to backup_port" "$(ratios "$1 $kind mclag" "$1 $kind backup")"
	done
	row "    frames from h1 to h2, to a stock bridge" "$(ratios "$1 hosts mclag" "$1 hosts flush")"
}

redirected_rows()
{
	local kind

	ipn ce link set group 1 down
	STATE=active-member measure_arms "$1" backup mclag
	for kind in frames routed tcp; do
		row "$1: $kind, to backup_port" "$(ratios "$1 $kind mclag" "$1 $kind backup")"
	done
}

forwarding_wires()
{
	wires heartbeat=50 "$@"
	for i in 1 2; do
		bridgen pe$i vlan del dev g1 vid 20
	done

	# backup_port's split horizon drops ARP requests while it redirects.
	ipn h1 neigh add 203.0.113.101 lladdr "$(ce_mac)" dev eth0
	inside pe1 sysctl -qw net.ipv4.ip_forward=1 net.ipv4.conf.{all,br0}.{rp_filter,send_redirects}=0
	ipn pe1 -batch - <<-END
		address add 198.18.0.1/24 dev br0
		neigh add 198.18.0.2 lladdr $(ce_mac) dev br0
	END
	spawn_in ce iperf iperf3 -s
	[[ ${T[mode]} != 802.3ad ]] || { await collects 1 && await collects 2; }
}

# While any device has a netdev hook, the kernel looks for one on every device.
bench_bystanders()
{
	local round to=02:00:00:00:0d:0d

	echo "Frames between two ports that are in no group, as a ratio of the stock kernel"
	forwarding_wires mode=balance-xor
	ipn pe1 link add plain master br0 up type dummy
	bridgen pe1 fdb add $to dev plain master static vlan 1
	for ((round = 0; round < ROUNDS; round++)); do
		arm mclag
		pktgen "bystanders mclag" $to
		bridgen pe1 vlan add dev g1 vid 20 untagged
		pktgen "bystanders untagged" $to
		bridgen pe1 vlan del dev g1 vid 20
		arm flush
		pktgen "bystanders stock" $to
		drop_at h2 lo ingress
		drop_at h2 lo egress
		pktgen "bystanders nft" $to
		undrop h2
	done
	row "with mclag" "$(ratios "bystanders mclag" "bystanders stock")"
	row "    and several untagged VLANs on a bond" "$(ratios "bystanders untagged" "bystanders stock")"
	row "with nftables rules in another namespace" "$(ratios "bystanders nft" "bystanders stock")"
}

# Not under icount, which has one CPU.
bench_parallel()
{
	local round this

	echo "Healthy frames from two CPUs, as a ratio of those from one"
	forwarding_wires mode=802.3ad
	for ((round = 0; round < ROUNDS; round++)); do
		for this in flush mclag; do
			arm $this
			[[ $this != mclag ]] || await settled
			fdb_commands 1 | grep ' vlan 1$' | bridgen pe1 -batch -
			pktgen "one $this" "$(ce_mac)"
			pktgen "two $this" "$(ce_mac)" 10000 2
		done
	done
	row "a bare bond" "$(ratios "two flush" "one flush")"
	row "mclag" "$(ratios "two mclag" "one mclag")"
}

bench_forwarding()
{
	local mode

	for mode in 802.3ad balance-xor; do
		echo "Forwarding, $mode: mclag as a ratio of the stock kernel"
		SAMPLES=()
		forwarding_wires mode=$mode
		healthy_rows "one member"
		redirected_rows redirected
		forwarding_wires mode=$mode members=2
		healthy_rows "two members"
		tc -n "${NS}pe1" qdisc add dev g1 root pfifo
		healthy_rows "two members and a qdisc"
		tc -n "${NS}pe1" qdisc del dev g1 root
		redirected_rows "redirected to two"
	done
}
