# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The pair of topo.sh as three guests, driven from the host. Each PE boots a stock
# Debian from a disk, and is cabled as in the quick start, with its host on eth3.
# The guest "ce" has the CE, a second one for eth4, both hosts and the probe.
#
# Unless a script says otherwise, pe1 is the host's release, since packages run on none
# older than they were built on, and uses systemd-networkd. pe2 is Debian 13, and uses
# ifupdown.

# An emulated PE has little time for frames while systemd or dpkg is at work.
RATE=${RATE:-5}

NS=mclag-
declare -A T=([groups]=1 [vlans]=1)

# Not topo.sh, which loads the module where it runs.
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
# shellcheck disable=SC2154 # it takes a key of T for a variable
source "$SELFTESTS/lib/traffic.sh"
source "$SELFTESTS/vm/cache.sh"
source "$SELFTESTS/vm/qemu.sh"

DOC=/usr/share/doc/mclag-tools
PATIENCE=$((PATIENCE * 2))

# For the quick start's config. A busy host stalls one guest and not the other, for
# longer than four heartbeats of the default length.
SLOW_HEARTBEAT="sed -i '/^id = '\$ME'$/a heartbeat = 500ms' /etc/mclag/mclag.conf"

declare -A TO=() FROM=()	# descriptors, by "GUEST/CHANNEL"
declare -A RELEASE=([pe1]=$(cut -d. -f1 /etc/debian_version) [pe2]=13)

# A guest's ethN is its first card plus N. By PE, the far ends of eth0 to eth4.
declare -A FIRST_CARD=([pe1]=0 [pe2]=8 [ce]=16)
declare -A FAR_CARDS=([pe1]="8 16 10 18 20" [pe2]="0 17 2 19 21" [ce]="1 9 3 11 4 12")
GUESTS=(pe1 pe2 ce)

# The tests build on each other, so a failure must leave the guests running.
cleanup()
{
	local guest

	((FAILED)) || return 0
	for guest in pe1 pe2; do
		[[ -z ${PIDS[$guest]-} ]] || not says running monitor $guest info status ||
			on $guest sh -c 'mclagctl; mclagctl log | tail -n 12; ip -br link; cat /proc/net/bonding/g1' |
			sed "s/^/#   $guest: /"
	done
}

# copy_tree PE: its files, until it has a disk
copy_tree()
{
	local tree

	tree=$("$VM/debian.sh" "${RELEASE[$1]}") || fail "no Debian ${RELEASE[$1]}" || return
	mkdir "$WORK/$1"
	ln -s "$tree/vmlinuz" "$WORK/$1"
	ln -s "$tree/initrd.img" "$WORK/$1/initrd"
	check cp -a --reflink=auto "$tree" "$WORK/$1/root"
}

# as_root BWRAP-ARG...: the caller's files are root's there
as_root()
{
	local user=()

	((EUID == 0)) || user=(--unshare-user --uid 0 --gid 0 --cap-add ALL)
	bwrap --die-with-parent --unshare-net --unshare-pid "${user[@]}" --clearenv \
		--setenv PATH /usr/sbin:/usr/bin:/sbin:/bin "$@"
}

# in_tree PE COMMAND...: at the host's speed, with the tree's programs alone
in_tree()
{
	as_root --bind "$WORK/$1/root" / --dev /dev --proc /proc --chdir /root nice -n 19 "${@:2}"
}

# make_disk PE NAME: from its tree
make_disk()
{
	local root=$WORK/$1/root

	# Each would add seconds to a boot.
	local needless=({getty,timers}.target {e2scrub_reap,ldconfig,modprobe@}.service
			systemd-{logind,sysusers,hwdb-update,journal-catalog-update}.service
			{dev-{hugepages,mqueue},sys-kernel-{debug,tracing}}.mount)

	echo "$1" > "$root/etc/hostname"
	echo "/dev/vda / ext4 defaults 0 0" > "$root/etc/fstab"

	# Under emulation, systemd and networkd would give up on what is only slow.
	printf '%s\n' bridge bonding 8021q > "$root/etc/modules-load.d/net.conf"
	sed -i 's/^#DefaultTimeoutStartSec=.*/DefaultTimeoutStartSec=600/' "$root/etc/systemd/system.conf"

	cp "$VM/agent.sh" "$root/usr/local/sbin"
	cat > "$root/etc/systemd/system/agent.service" <<-END
		[Service]
		ExecStart=/usr/local/sbin/agent.sh
		[Install]
		WantedBy=multi-user.target
	END
	in_tree "$1" systemctl -q enable agent && in_tree "$1" systemctl -q mask "${needless[@]}" &&
		as_root --dev-bind / / mkfs.ext4 -qd "$root" "$WORK/$1/$2" 2G
}

# launch GUEST: with $QEMU, switched off.
# One CPU, since two would spend the host's time spinning for each other.
launch()
{
	local card=${FIRST_CARD[$1]} far channel fd

	for far in ${FAR_CARDS[$1]}; do
		qemu_card virtio "$card" "$WORK/card$card" "$WORK/card$far"
		((++card))
	done
	mkfifo "$WORK/$1"/{monitor,agent,probe}.{in,out}
	spawn "$1" timeout --foreground "${TIMEOUT:-3600}" "${QEMU[@]}" -m 1G -smp 1 -S -no-shutdown \
		-qmp "pipe:$WORK/$1/monitor" \
		-chardev "pipe,id=agent,path=$WORK/$1/agent" -device virtserialport,chardev=agent,nr=1 \
		-chardev "pipe,id=probe,path=$WORK/$1/probe" -device virtserialport,chardev=probe,nr=2

	# With QEMU as the only writer, reading ends if it dies. Opening would wait for it.
	await test -S "$WORK/card$((card - 1))" || return
	for channel in monitor agent probe; do
		exec {fd}<> "$WORK/$1/$channel.in"
		TO[$1/$channel]=$fd
		exec {far}<> "$WORK/$1/$channel.out"
		exec {fd}< "$WORK/$1/$channel.out" {far}>&-
		FROM[$1/$channel]=$fd
	done
	check qmp "$1" '"qmp_capabilities"'
}

qmp()
{
	local line

	echo "{\"execute\": $2}" >&"${TO[$1/monitor]}"
	while read -rt "$PATIENCE" line <&"${FROM[$1/monitor]}"; do
		[[ $line == '{"return"'* || $line == '{"error"'* ]] && break
	done
	echo "$line"
	[[ $line == '{"return"'* ]]
}

# monitor GUEST COMMAND...
monitor()
{
	qmp "$1" "\"human-monitor-command\", \"arguments\": {\"command-line\": \"${*:2}\"}"
}

# Prints what the agent says, and returns its status.
answer()
{
	local line

	while IFS= read -rt $((10 * PATIENCE)) line <&"${FROM[$1/agent]}"; do
		[[ $line != "@@ "* ]] || return "${line#@@ }"
		[[ -z $line ]] || echo "$line"
	done
	echo "$1 does not answer: $(tail -n 20 "$WORK/$1/console")"
	return 255
}

# on GUEST COMMAND...
on()
{
	local words=("${@:2}")

	echo "${words[*]@Q}" >&"${TO[$1/agent]}"
	answer "$1"
}

pes()
{
	echo 1 2
}

host_mac()
{
	echo "02:00:00:00:00:0$1"
}

ce_mac()
{
	echo "02:00:00:ce:00:0${1:-1}"
}

ce_distributes_on()
{
	says 'ad_actor_oper_port_state_str <[a-z_,]*distributing' ipn ce -d link show "$1" &&
		[[ $OUT == *"state ACTIVE"* ]]
}

ipn()
{
	on ce ip -n "$NS$1" "${@:2}"
}

# link_at CARD on|off
link_at()
{
	monitor "${GUESTS[$1 / 8]}" set_link "card$1" "$2" > /dev/null
}

# cables PE on|off N...: those of its ethN, at both ends
cables()
{
	local far n

	read -ra far <<< "${FAR_CARDS[$1]}"
	for n in "${@:3}"; do
		link_at "${far[n]}" "$2"
		link_at $((FIRST_CARD[$1] + n)) "$2"
	done
}

# cables_follow PE N...: a real card has no link until it is set up. An emulated
# one has, and would keep what came meanwhile.
cables_follow()
{
	local n

	for n in "${@:2}"; do
		await says '[<,]UP' on "$1" ip link show "eth$n" || return
		cables "$1" on "$n"
	done
}

# Whatever has not reached its disk is lost.
power_off()
{
	check monitor "$1" stop
	cables "$1" off 1 4 2 0 3
	check monitor "$1" system_reset
	await says 'paused \(prelaunch' monitor "$1" info status
}

power_on()
{
	check monitor "$1" cont && check answer "$1" && cables_follow "$1" 0 2 3 1
}

launch_ce()
{
	local kernel i

	kernel=$("$VM/kernel.sh" 6.12) && mkdir "$WORK/ce" || return
	cp "$VM/agent.sh" "$TOP/build/probe" "$WORK/ce" || return
	qemu_machine "$kernel" "$("$VM/lab.sh" --disk),snapshot=on" "$WORK/ce" net.ifnames=0 ipv6.disable=1
	{
		echo "export PATH=/usr/sbin:/usr/bin"
		qemu_share kernel "$kernel"
		echo "mkdir -p /lib/modules && mount --bind ${kernel@Q}/lib/modules /lib/modules"
		echo "modprobe virtio_net && ip -batch - << END"
		printf "netns add $NS%s\n" ce h1 h2
		for i in 1 2; do
			echo "link set eth$((i - 1)) netns ${NS}ce name pe${i}g1m1"
			echo "link set eth$((i + 3)) netns ${NS}ce name pe${i}g2m1"
			echo "link set eth$((i + 1)) netns ${NS}h$i name eth0 address $(host_mac $i) promisc on up"
		done
		echo "END"
		echo "ip -n ${NS}ce -batch - << END"
		for i in 1 2; do
			echo "link add g$i address $(ce_mac $i) up promisc on type bond mode 802.3ad" \
			     "xmit_hash_policy layer3+4 lacp_rate fast miimon 100"
			printf "link set pe%dg${i}m1 master g$i\n" 1 2
		done
		echo "END"
		echo "cp /run/job/probe /root/probe"
		echo "/root/probe <> /dev/vport?p2 >&0 2> /dev/console &"
		echo "exec /run/job/agent.sh"
	} > "$WORK/ce/boot"
	launch ce
}

# Boots all three, each PE from the one named "disk", with every cable still without link.
machines_start()
{
	local guest i

	for guest in pe1 pe2; do
		qemu_machine "$WORK/$guest"{,/disk,} root=/dev/vda rw net.ifnames=0 systemd.show_status=0
		launch $guest || return
	done
	launch_ce || return
	cables pe1 off 0 1 2 3 4
	cables pe2 off 1 3 4
	for guest in "${GUESTS[@]}"; do
		check monitor "$guest" cont
	done
	for guest in "${GUESTS[@]}"; do
		check answer "$guest" || return
	done

	PROBE=("${FROM[ce/probe]}" "${TO[ce/probe]}")
	probe quiet 300
	probe tap ce "${NS}ce" g1
	for i in 1 2; do
		probe tap "h$i" "${NS}h$i" eth0
		probe tap legs "${NS}ce" "pe${i}g1m1"
	done
}

# put PE FILE: from standard input
put()
{
	# shellcheck disable=SC2016
	on "$1" sh -c 'printf "%s\n" "$2" > "$1"' - "$2" "$(cat)"
}

# step DIR N: the Nth block of commands in the quick start of DIR's package, as printed
step()
{
	dpkg-deb --fsys-tarfile "$1"/mclag-tools_*.deb | tar -xO ".$DOC/quickstart.rst" | code_block "$2"
}

# do_step PE N: from $DEBS. There is no ssh, so the test carries what scp would.
# It also does the reboot, since it must follow the cables.
do_step()
{
	check on "pe$1" env ME="$1" PEER=$((3 - $1)) bash -ec "
		scp() { cp \"\$2\" /root/scp; }
		systemctl() { [[ \$1 != restart ]] || $SLOW_HEARTBEAT; command systemctl \"\$@\"; }
		reboot() { :; }
		$(step "$DEBS" "$2")"
}

# install_dkms PE: DKMS takes minutes under emulation, so it runs before the machine boots.
install_dkms()
{
	copy_tree "$1" && cp "$DEBS"/mclag-{dkms,tools}_*.deb "$WORK/$1/root/root" &&
		check in_tree "$1" sh -c 'dpkg -i mclag-dkms_*.deb'
}

# next_tools PE: the same package, one version later, as next.deb
next_tools()
{
	dpkg-deb -R "$DEBS"/mclag-tools_*.deb "$WORK/$1/next"
	sed -i 's/^Version: .*/&+1/' "$WORK/$1/next/DEBIAN/control"
	check dpkg-deb --root-owner-group -b "$WORK/$1/next" "$WORK/$1/root/root/next.deb"
}

# Boots the machines, and follows the page to its last step.
quick_start()
{
	local i

	check make_disk pe1 disk && check make_disk pe2 disk && machines_start || return
	for i in 1 2; do
		do_step $i 1 && do_step $i 2 && do_step $i 3 || return
		check on pe$i sh -ec "ip link set eth3 master br0 up; ip link set eth0 up
			ip address add 198.51.100.$i/24 dev eth0"
		# shellcheck disable=SC2016
		echo "# pe$i: $(on pe$i sh -c 'echo "Debian $(cat /etc/debian_version), $(uname -r)"')"
	done
	cables pe1 on 0 1 2 3
	cables pe2 on 1 3
	on pe2 cat scp | put pe1 /etc/mclag/key
	check on pe1 chmod 600 /etc/mclag/key
	do_step 1 4
	do_step 2 4

	# The last command's status says that the hold timer still runs.
	await says 'Status +ok' on pe1 bash -ec "$(step "$DEBS" 5)"
}

# start_traffic [down]: known and flooded, from each host, and unless "down" from the CE
start_traffic()
{
	await all_ok || return
	introduce
	stream known h1 "$(ce_mac)" "ce legs"
	stream flood h1 $BROADCAST "ce legs h2"
	stream known2 h2 "$(ce_mac)" "ce legs"
	stream flood2 h2 $BROADCAST "ce legs h1"
	[[ ${1-} == down ]] || stream up ce $BROADCAST "h1 h2"
	flow
}

# fails_over PE WHEN: nothing is sent until both ends have lost carrier
fails_over()
{
	probe pause
	cables "pe$1" off 1
	await not says LOWER_UP on "pe$1" ip link show eth1
	await not says 'mii_status UP' ipn ce -d link show "pe$1g1m1"
	flow
	await says "eth2 > pe$((3 - $1))" on "pe$1" mclagctl
	flow
	cables "pe$1" on 1
	await all_ok
	verify "$2"
}

# use_networkd on|in_tree [PE]: the packaged examples, with eth0 and eth3 added
use_networkd()
{
	"$1" "pe${2:-1}" bash -ec "cd /etc/systemd/network
		cp $DOC/examples/systemd-networkd/* .
		printf '[Match]\nName=eth0\n[Network]\nAddress=198.51.100.${2:-1}/24\n' > 50-eth0.network
		printf '[Match]\nName=eth3\n[Network]\nBridge=br0\n' > 50-eth3.network
		printf '[Match]\nName=*\n' > 99-catch-all.network
		systemctl -q enable systemd-networkd"
}

use_ifupdown()
{
	"$1" pe2 bash -ec "cd /etc/network/interfaces.d
		sed 's/bridge_ports.*/& eth3/' $DOC/examples/ifupdown/interfaces > mclag
		printf 'auto eth0\niface eth0 inet static\naddress 198.51.100.2/24\n' > eth0"
}

all_ok()
{
	says 'Status +ok' on pe1 mclagctl && says 'Status +ok' on pe2 mclagctl &&
		ce_distributes_on pe1g1m1 && ce_distributes_on pe2g1m1
}

# Floods from everyone, until both PEs know where everyone is.
introduce()
{
	local pe

	probe clear
	stream hello ce $BROADCAST "h1 h2"
	stream hello1 h1 $BROADCAST "ce legs h2"
	stream hello2 h2 $BROADCAST "ce legs h1"
	verify "everyone is heard"
	for pe in pe1 pe2; do
		await says "$(ce_mac) dev g1" on $pe bridge fdb show br br0
		await says "$(host_mac 1) dev eth" on $pe bridge fdb show br br0
		await says "$(host_mac 2) dev eth" on $pe bridge fdb show br br0
	done
	probe clear
}

# streams_of HOST: known and flooded, to the CE and from it
streams_of()
{
	stream "known-$1" "$1" "$(ce_mac)" "ce legs"
	stream "flood-$1" "$1" $BROADCAST "$(everyone_but "$1")"
	stream "up-$1" ce "$(host_mac "${1#h}")" "$1"
	stream "upflood-$1" ce $BROADCAST "h1 h2"
}

# verify_without HOST WHEN [MOST-LOST]: HOST may miss frames, but gets none too many
verify_without()
{
	local line name tap got doubled

	UNJUDGED=$1
	verify "${@:2}"
	for line in "${ANSWER[@]}"; do
		read -r name tap _ got doubled _ <<< "$line"
		[[ $tap == "$1" ]] || continue
		check_that "$2: $name doubled at $tap" "$doubled" -eq 0
		[[ ${WANT[$name]} == *" $tap "* ]] || check_that "$2: $name strayed to $tap" "$got" -eq 0
	done
}

test_kernels_are_content()
{
	local guest

	for guest in "${GUESTS[@]}"; do
		holds grep -q . "$WORK/$guest/console"
		check console_is_clean "$WORK/$guest/console"
	done
}

# machines_run NAME...: like tests_run, but stops the guests in the end
machines_run()
(
	tests_run "$@" kernels_are_content
	status=$?
	reap_all
	exit $status
)
