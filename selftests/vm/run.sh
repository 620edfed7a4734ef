#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh 6.1|6.12|debug COMMAND [ARG]...
#
# Runs COMMAND as root in a throw-away guest with no network, in the current
# directory, with mclag.ko installed. Fails if it does, or if the kernel
# complains. Files that it leaves in $MCLAG_OUT are kept in build/out.
#
# With ROOT, the guest boots that tree's systemd instead, without mclag.ko, and
# runs COMMAND in a copy of the directory STAGE.
#
# ACCEL=kvm is much faster where it works. ACCEL=icount gives one CPU whose clock
# ticks a nanosecond for each instruction. TIMEOUT is in seconds.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
top=$(realpath "$here/../..")
name=$1
shift
kernel=$("$here/kernel.sh" "$name")
[[ -v ROOT ]] || "$here/module.sh" "$name"

job=$(mktemp -d)
trap 'rm -rf "$job"' EXIT
mkdir -p "$job/out" "$top/build/out"
{
	echo "export PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LC_ALL=C MCLAG_OUT=/run/job/out"
	declare -p TESTS SEED DURATION RUNS VERBOSE RATE KERNEL_SOURCE COVERAGE GROUP_COUNTS \
		2> /dev/null || true
	if [[ -v ROOT ]]; then
		echo "cp -r /run/job/stage /root && cd /root/stage"
	else
		echo "mkdir -p /lib/modules && cd ${PWD@Q}"
		echo "mount --bind ${MODULE_OUT:-${top@Q}/build/$name}/root/lib/modules /lib/modules"
	fi
	echo "{ ${*@Q}; echo \$? > /run/job/status; } 2>&1 < /dev/null | cat > /dev/vport*"
	echo "busybox reboot -f"
} > "$job/run"

if [[ -v ROOT ]]; then
	cp -r "$STAGE" "$job/stage"
	cat > "$job/boot" <<-END
		printf '[Service]\nExecStart=/bin/bash /run/job/run\n[Unit]\nAfter=multi-user.target\n' \
			> /etc/systemd/system/job.service
		mkdir -p /etc/systemd/system/graphical.target.wants
		ln -s ../job.service /etc/systemd/system/graphical.target.wants
		exec /lib/systemd/systemd
	END
else
	mv "$job/run" "$job/boot"
fi

# Emulation translates a program anew at each address, and crawls through
# retpolines and ACPI interrupt routing. The rest of ACPI stays: on a busy host
# the timers cannot be calibrated without it.
quick="norandmaps mitigations=off acpi=noirq no_timer_check tsc=reliable"

# With a thread for each CPU, QEMU 7.2 runs stale code as the kernel patches its
# own text, and the guest dies of an int3.
cpus=(-accel "${ACCEL:-tcg,thread=single}" -smp 2)
[[ ${ACCEL-} != icount ]] || cpus=(-icount "shift=0,sleep=off")

timeout --foreground "${TIMEOUT:-1500}" qemu-system-x86_64 -nodefaults -display none -no-reboot \
	"${cpus[@]}" -m 3G -nic none \
	-kernel "$kernel/vmlinuz" -initrd "$kernel/initrd" \
	-append "console=ttyS0 loglevel=5 panic=-1 oops=panic $quick" \
	-serial "file:$job/console" \
	-device virtio-serial -chardev file,id=out,path=/dev/stdout \
	-device virtserialport,chardev=out \
	-virtfs "local,path=${ROOT:-/},mount_tag=host,security_model=none,readonly=on,multidevs=remap" \
	-virtfs "local,path=$job,mount_tag=job,security_model=none" < /dev/null | cat || true

cp -r "$job/out/." "$top/build/out"
splat='BUG:|: [0-9]{4} \[#|WARNING:|UBSAN:|INFO: |Kernel panic|kmemleak: .* new'
splat+='|unregister_netdevice: waiting|Dead loop|ref_tracker:'

# Injected failures reach the tracker's own allocations too.
sed -i '/ref_tracker: memory allocation failure/d' "$job/console"
if [ ! -s "$job/status" ] || grep -qE "$splat" "$job/console"; then
	echo "not ok - the $name kernel complained, or did not finish:"
	grep -m1 -B5 -A120 -E "$splat" "$job/console" || tail -n 40 "$job/console"
	exit 1
fi
exit "$(cat "$job/status")"
