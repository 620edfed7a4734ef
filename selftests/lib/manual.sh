# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Runs the commands of the manual's page $PAGE on the domain of domain.sh, and the
# programs that they would have systemd start.

source "$(dirname "${BASH_SOURCE[0]}")/domain.sh"

chmod a+x "$WORK"

# start_frr NS: with $WORK/NS/frr/frr.conf, and with bfdd if $BFD is set
start_frr()
{
	local daemon dir=$WORK/$1/frr

	install -d -o frr -g frr "$dir" "/run/frr/$NS$1"
	rm -f "$dir"/*.vty
	for daemon in mgmtd zebra bgpd ${BFD:+bfdd}; do
		spawn_in "$1" "$daemon-$1" "/usr/lib/frr/$daemon" -i "$dir/$daemon.pid" \
			--vty_socket "$dir" -P 0 --log stdout -N "$NS$1"
		await test -S "$dir/$daemon.vty"
	done
	check vtysh --vty_socket "$dir" -f "$dir/frr.conf"
}

start_keepalived()
{
	local dir=$WORK/$1/keepalived

	spawn_in "$1" "vrrp-$1" keepalived -nlP -f "$dir/keepalived.conf" -p "$dir/pid" \
		-r "$dir/child" -c "$dir/checker" -b "$dir/bfd"
}

# step PE NUMBER: that block of the page, on our devices and files
step()
{
	local dir=$WORK/pe$1 peer=$((3 - $1)) commands

	mkdir -p "$dir/"{frr,keepalived,conntrackd}
	touch "$dir/frr/daemons"
	commands=$(code_block "$2" < "$SELFTESTS/data/$PAGE" | sed -E "
		s,/(etc|run)/,$dir/,g; s,$dir/mclag/mclag,$dir,; s,\<eth2\>,to$peer,
		s,^vtysh,& --vty_socket $dir/frr,; s,^systemctl,echo,")
	check inside "pe$1" env ME="$1" PEER=$peer bash -ec "$commands" || return
	case $OUT in
	*"restart frr") start_frr "pe$1" ;;
	*"restart keepalived") start_keepalived "pe$1" ;;
	*"restart conntrackd")
		rm -f "$dir/conntrackd.lock"
		spawn_in "pe$1" "conntrackd-pe$1" conntrackd -C "$dir/conntrackd/conntrackd.conf"
		;;
	*"reload mclagd") signal_daemon "$1" HUP ;;
	esac
}

# pull_and_drain [CONDITION...]: neither loses a frame. That holds while the leg is out.
pull_and_drain()
{
	flow
	probe pause
	pull 1
	await not ce_distributes_on pe1g1m1
	flow
	holds "${@:-true}"
	plug 1
	await healthy
	verify "a leg is pulled, and returns"
	flow
	check ctl pe1 drain
	flow
	check ctl pe1 undrain
	await healthy
	verify "a drain"
}

# shut_down PE SIGNAL: its programs end, and then its links
shut_down()
{
	local name

	for name in {vrrp,conntrackd,bgpd,bfdd,zebra,mgmtd}-pe$1; do
		[[ -z ${PIDS[$name]-} ]] || reap "$name" "$2"
	done
	power_off "$1"
}
