# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Builds a guest's command line in $QEMU. What a function prints is for the
# guest to run.

# qemu_machine KERNEL-DIR DISK[,OPTION] JOB-DIR [KERNEL-ARG]...: our init runs JOB-DIR/boot
qemu_machine()
{
	local cpus=(-accel "${ACCEL:-tcg,thread=multi}" -smp "${CPUS:-2}")

	# Emulation translates a program anew at each address, and crawls through
	# retpolines. On a busy host its timers cannot be calibrated.
	local quick="norandmaps mitigations=off no_timer_check tsc=reliable cryptomgr.notests"

	# Together these halve the time that a process takes to start.
	quick+=" init_on_alloc=0 cgroup_disable=memory psi=0 lsm=capability audit=0"

	[[ ${ACCEL-} != icount ]] || cpus=(-icount "shift=0,sleep=off")
	QEMU=("$VM/lab.sh" qemu-system-x86_64 -M q35 -nodefaults -display none "${cpus[@]}" -m 3G
	      -kernel "$1/vmlinuz" -initrd "$1/initrd" -serial "file:$3/console"
	      -append "console=ttyS0 loglevel=5 panic=-1 oops=panic $quick ${*:4}"
	      -device virtio-serial
	      -drive "file=$2,format=raw,if=virtio,cache=unsafe"
	      -virtfs "local,path=$3,mount_tag=job,security_model=none")
}

# qemu_share TAG DIR: read-only, at the same path
qemu_share()
{
	QEMU+=(-virtfs "local,path=$2,mount_tag=$1,security_model=none,readonly=on,multidevs=remap")
	echo "mkdir -p ${2@Q}"
	echo "mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,cache=loose,ro $1 ${2@Q}"
}

# qemu_card MODEL NUMBER SOCKET FAR-SOCKET: the monitor knows it as cardNUMBER,
# and the guest by the last octet of its address
qemu_card()
{
	local model=$1 slot mac

	[[ $model != virtio ]] || model=virtio-net-pci,speed=1000,duplex=full
	printf -v mac 52:54:00:ca:4d:%02x "$2"
	printf -v slot %x.%x $((8 + $2 / 8)) $(($2 % 8))
	QEMU+=(-device "pcie-root-port,id=port$2,chassis=$((1 + $2)),multifunction=on,addr=$slot"
	       -netdev "dgram,id=card$2,local.type=unix,local.path=$3,remote.type=unix,remote.path=$4"
	       -device "$model,bus=port$2,netdev=card$2,mac=$mac,romfile=")
}

# qemu_cables MODEL COUNT JOB-DIR: joins cards 0 and 1, 2 and 3 and so on, and
# lets the guest talk to its own monitor
qemu_cables()
{
	local card

	for ((card = 0; card < 2 * $2; card++)); do
		qemu_card "$1" $card "$3/card$card" "$3/card$((card ^ 1))"
	done
	QEMU+=(-chardev "socket,id=monitor,path=$3/monitor,server=on,wait=off"
	       -object "monitor-hmp,id=hmp,chardev=monitor"
	       -chardev "socket,id=self,path=$3/monitor" -device "virtserialport,chardev=self,nr=2")
	echo "modprobe ${1/virtio/virtio_net}"
	echo "export MONITOR=\$(echo /dev/vport?p2)"
}

# console_is_clean FILE: prints the kernel's first complaint
console_is_clean()
{
	local splat='BUG:|: [0-9]{4} \[#|WARNING:|UBSAN:|INFO: |Kernel panic|kmemleak: .* new'

	splat+='|unregister_netdevice: waiting|Dead loop|ref_tracker:|is deprecated|hw csum failure'

	# Injected failures reach the tracker's own allocations too.
	sed -i '/ref_tracker: memory allocation failure/d' "$1"
	! grep -m1 -B5 -A120 -E "$splat" "$1"
}
