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

helpers_cpu_us()
{
	awk '{ ns += $1 } END { printf "%d", ns / 1000 }' /proc/{"${PIDS[pe1]}","${PIDS[pe2]}"}/schedstat
}

# Microseconds from the first loss to the last Serving, and the longest that any
# group waited. A group serves when the write that holds its log line begins.
serving_times()
{
	awk 'function hex(text, i, n) {
			for (i = 1; i <= length(text); i++)
				n = n * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
			return n
		}
		FNR == NR && !/^#/ {
			for (i = 1; $i !~ /^[0-9.]+:$/; i++);
			if (/sys_write/) {
				wrote_at[++writes] = $i * 1e6
				written[writes] = written[writes - 1] + hex(substr($NF, 1, length($NF) - 1))
			} else {
				lost_at[substr($(i + 3), 7) + 0] = $i * 1e6
				first = first ? first : $i * 1e6
			}
		}
		FNR != NR {
			for (offset += length($0) + 1; written[w + 0] < offset && w < writes; w++);
			if (/relay serving/) {
				last = wrote_at[w]
				worst = last - lost_at[$2 + 0] > worst ? last - lost_at[$2 + 0] : worst
			}
		}
		END { printf "%d %d\n", last - first, worst }' "$TRACING/trace" "$WORK/pe2.log"
}

lose_card()
{
	local cpu all worst

	: > "$TRACING/trace"
	: > "$WORK/pe2.log"
	echo 1 | tee "$TRACING"/events/{syscalls/sys_enter_write,mclag/mclag_group_state}/enable > /dev/null
	cpu=$(helpers_cpu_us)
	ipn pe1 link set card carrier off
	until nap 0.3; (($(grep -c "relay serving" "$WORK/pe2.log") >= $1)); do :; done
	sample "$1 cpu" $((($(helpers_cpu_us) - cpu) / $1))
	echo 0 > "$TRACING/events/enable"
	read -r all worst < <(serving_times)
	sample "$1 all" "$all"
	sample "$1 worst" "$worst"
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
		probe rtt "${NS}pe1" "${NS}pe2" 192.0.2.2
		row "$count groups: a TCP round trip over the ICL, us" "${ANSWER[0]}"
		probe_stop

		echo "common_pid == ${PIDS[pe2]} && fd == 2" > "$TRACING/events/syscalls/sys_enter_write/filter"
		echo 'state == 1' > "$TRACING/events/mclag/mclag_group_state/filter"
		for ((run = 0; run < (count > 1 ? RUNS : 3 * RUNS); run++)); do
			lose_card "$count"
		done
		row "    the longest from a group's event to its Serving, us" "$(stats "$count worst")"
		((count > 1)) || continue
		row "    from the first event to the last Serving, us" "$(stats "$count all")"
		row "    both helpers' CPU for each group, us" "$(stats "$count cpu")"
	done
}
