#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh KERNEL[+CARD] COMMAND [ARG]...
#
# Runs COMMAND as root in a throw-away guest with no way out, in the current
# directory, with mclag.ko installed. Fails if it does, or if the kernel
# complains. Files that it leaves in $MCLAG_OUT are kept in build/out.
#
# KERNEL is one of kernel.sh's. CARD is igb, e1000e, e1000, vmxnet3 or virtio:
# the guest gets CABLES pairs of such cards, which lib/cables.sh then uses.
#
# ACCEL=kvm is much faster where it works. ACCEL=icount gives one CPU whose clock
# ticks a nanosecond for each instruction. CPUS is 2, and TIMEOUT is in seconds.
set -euo pipefail
source "$(dirname "$0")/cache.sh"
source "$VM/qemu.sh"

name=${1%+*}
export CARD=
[[ $1 != *+* ]] || CARD=${1#*+}
shift
kernel=$("$VM/kernel.sh" "$name")
"$VM/module.sh" "$name"

job=$(mktemp -d)
trap 'rm -rf "$job"' EXIT
mkdir -p "$job/out" "$TOP/build/out"
qemu_machine "$kernel" "$("$VM/lab.sh" --disk),snapshot=on" "$job"
{
	echo "export PATH=/usr/sbin:/usr/bin HOME=/root LC_ALL=C MCLAG_OUT=/run/job/out"
	declare -p CARD ONLY SEED DURATION RUNS VERBOSE RATE KERNEL_SOURCE COVERAGE GROUP_COUNTS \
		SEQUENCES ADDRESSES ROUNDS 2> /dev/null || true
	qemu_share top "$TOP"
	qemu_share cache "$CACHE"
	echo "mkdir -p /lib/modules && cd ${PWD@Q}"
	echo "mount --bind ${MODULE_OUT:-${TOP@Q}/build/$name}/root/lib/modules /lib/modules"
	[[ -z $CARD ]] || qemu_cables "$CARD" "${CABLES:-6}" "$job"
	echo "{ ${*@Q}; echo \$? > /run/job/status; } 2>&1 < /dev/null | cat > /dev/vport?p1"
	echo "busybox reboot -f"
} > "$job/boot"

timeout --foreground "${TIMEOUT:-1500}" "${QEMU[@]}" -no-reboot \
	-chardev file,id=out,path=/dev/stdout,append=on -device virtserialport,chardev=out,nr=1 \
	< /dev/null | cat || true

cp -r "$job/out/." "$TOP/build/out"
if ! console_is_clean "$job/console" || [ ! -s "$job/status" ]; then
	[ -s "$job/status" ] || tail -n 40 "$job/console"
	echo "not ok - the $name kernel complained, or did not finish"
	exit 1
fi
exit "$(cat "$job/status")"
