# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# From link loss at PE1 to Serving at PE2. The members are macvlans on one device,
# so that they lose carrier together, as on a line card that dies.

card_commands()
{
	local g

	echo "link add card up type dummy"
	for ((g = 1; g <= T[groups]; g++)); do
		echo "link add link card name g${g}m1 master g$g type macvlan"
	done
}

# Microseconds from the first loss to the write that holds the last "serving" line.
serving_time()
{
	awk -v bytes="$(grep -b "relay serving" "$WORK/pe2.log" | tail -n 1 | cut -d: -f1)" '
		function hex(text, i, n) {
			for (i = 1; i < length(text); i++)
				n = n * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
			return n
		}
		!/^#/ { for (i = 1; $i !~ /^[0-9.]+:$/; i++); at = $i + 0 }
		/mclag_group_state/ && !first { first = at }
		/sys_write/ && (bytes -= hex($NF)) < 0 { printf "%d", (at - first) * 1e6; exit }
	' "$TRACING/trace"
}

lose_card()
{
	probe rtt "${NS}pe1" "${NS}pe2" 192.0.2.2
	sample "$1 rtt" "${ANSWER[0]}"
	: > "$TRACING/trace"
	: > "$WORK/pe2.log"
	echo 1 | tee "$TRACING"/events/{syscalls/sys_enter_write,mclag/mclag_group_state}/enable > /dev/null
	ipn pe1 link set card carrier off

	# Looking would take time from the helpers.
	until nap 1; (($(grep -c "relay serving" "$WORK/pe2.log") >= $1)); do :; done
	echo 0 > "$TRACING/events/enable"
	sample "$1 each" $(($(serving_time) / $1))
	ipn pe1 link set card carrier on
	await all_operational
}

bench_serving()
{
	local count run i
	local -A NODE_LINES=([all]=$QUICK_RETURN)

	echo "Link loss to Serving: a pair, balance-xor"
	echo 8192 > "$TRACING/buffer_size_kb"
	for count in "${GROUP_COUNTS[@]}"; do
		domain_wires groups="$count" members=0 mode=balance-xor bare=1 miimon=1000 vlans=0
		for i in 1 2; do
			card_commands | ipn pe$i -batch -
			start_daemon $i
		done
		ready && await all_operational || return
		echo "common_pid == ${PIDS[pe2]} && fd == 2" > "$TRACING/events/syscalls/sys_enter_write/filter"
		echo 'state == 1' > "$TRACING/events/mclag/mclag_group_state/filter"
		for ((run = 0; run < (count > 1 ? RUNS : 3 * RUNS); run++)); do
			lose_card "$count"
		done
		row "$count groups: a TCP round trip over the ICL, us" "$(stats "$count rtt")"
		row "    first event to last Serving, us for each group" "$(stats "$count each")"
		row "    in round trips" "$(ratios "$count each" "$count rtt")"
	done
}
