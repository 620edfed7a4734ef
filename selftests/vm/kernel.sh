#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: kernel.sh 6.1|6.12|newest|rt|arm64|debug|source
#
# Prepares a guest kernel in the cache and prints its directory, which holds
# vmlinuz, initrd, build/ (the KDIR) and lib/modules/.
#
#   6.1, 6.12	Debian 12's and 13's
#   newest	whatever Debian 13's backports have today
#   rt, arm64	its PREEMPT_RT flavour, and its headers for arm64
#   source	its source, which debug.config turns into "debug"
#
# Packages are unpacked, never installed: that would put a kernel on the host.
set -euo pipefail
source "$(dirname "$0")/cache.sh"

# Package lists of our own, for suites that the host may not know. Once a day.
follow_debian()
{
	local state=$CACHE/apt

	mkdir -p "$state/lists/partial"
	exec 8> "$state.lock"
	flock 8
	if [ -z "$(find "$state" -name updated -mtime 0)" ]; then
		sources bookworm trixie trixie-backports > "$state/sources.list"
		cat > "$state/conf" <<-END
			Dir::Etc::SourceList "$state/sources.list";
			Dir::Etc::SourceParts "/dev/null";
			Dir::Etc::PreferencesParts "/dev/null";
			Dir::State "$state";
			Dir::State::status "/dev/null";
			Dir::Cache "$state";
			Dir::Cache::pkgcache "pkgcache.bin";
			APT::Architectures { "amd64"; "arm64"; };
			APT::Sandbox::User "$(id -un)";
			Acquire::Languages "none";
		END
		apt-get -c "$state/conf" -qq --error-on=any update >&2
		rm -f "$state"/*.package
		touch "$state/updated"
	fi
	exec 8>&-
	APT=(-c "$state/conf")
}

# kernel_parts PACKAGE...: the versioned kernel packages that they depend on
kernel_parts()
{
	apt-cache "${APT[@]}" depends --important "$@" |
		grep -oP 'Depends: <?\Klinux-(headers|kbuild|base|binary|modules|source)-\d[^>]*' |
		sed -E '/kbuild|common/s/:.*//' | sort -u
}

# resolve KERNEL META-PACKAGE: its headers or source. apt takes seconds to say.
resolve()
{
	local memo=$CACHE/apt/$1.package

	[ -s "$memo" ] || kernel_parts "$2" | grep -E '^linux-(headers|source)' > "$memo.$$"
	[ ! -e "$memo.$$" ] || mv "$memo.$$" "$memo"
	cat "$memo"
}

# unpack DIR PACKAGE...
unpack()
{
	local dir=$1 deb

	shift
	(cd "$dir" && apt-get "${APT[@]}" -qq download "$@")
	for deb in "$dir"/*.deb; do
		dpkg -x "$deb" "$dir"
		rm "$deb"
	done
}

make_initrd()
{
	local dir=$1 release=$2 root=$1/initramfs module

	rm -rf "$root"
	mkdir -p "$root"/{bin,modules}
	cp "$("$VM/lab.sh")/usr/bin/busybox" "$root/bin"
	cp "$VM/init" "$root"
	"$VM/lab.sh" modprobe -d "$dir" -S "$release" -a --show-depends \
		virtio_pci virtio_console 9pnet_virtio 9p virtio_blk ext4 |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r module; do
			cp "$module" "$root/modules"
			basename "$module"
		done > "$root/modules/order"
	(cd "$root" && find . | "$VM/lab.sh" cpio --quiet -o -H newc) > "$dir/initrd"
}

# fetch_headers DIR PACKAGE
fetch_headers()
{
	local dir=$1 headers=${2%:*} parts

	mapfile -t parts < <(kernel_parts "$2")
	unpack "$dir" "$2" "${parts[@]}"
	[ -d "$dir/lib" ] || ln -s usr/lib "$dir/lib"
	sed -i "s|/usr/src|$dir/usr/src|g" "$dir/usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" "$dir/build"
}

fetch_stock()
{
	local dir=$1 release=${2#linux-headers-} parts
	local used='net/(core|802|8021q|llc|bridge|netfilter|sched|tls|9p|openvswitch|nsh|ipv[46])'

	used+='|crypto|lib|virtio|9p|netfs|fscache|ext4|jbd2|autofs|bonding|team|psample'
	used+='|intel/(igb|e1000e?|libie|libeth)|vmxnet3|dca|algos|ptp|pps'
	used=".*/($used)/.*|.*/(veth|dummy|macvlan|tun|virtio_(console|net|blk)|mbcache|vrf|vxlan|net_failover|i2c-core)\.ko.*"

	mapfile -t parts < <(kernel_parts "linux-image-$release")
	unpack "$dir" "linux-image-$release" "${parts[@]}"
	fetch_headers "$@"
	ln -s "$(find "$dir/" -type f -name 'vmlinuz*' -printf '%P' -quit)" "$dir/vmlinuz"

	# What a guest can use, unpacked: modprobe and depmod stay quick.
	find "$dir/lib/modules/$release/kernel" -type f -regextype egrep ! -regex "$used" -delete
	find "$dir/lib/modules/" -name '*.ko.xz' -exec unxz {} +
	"$VM/lab.sh" depmod -b "$dir" "$release"
}

fetch_source()
{
	mkdir "$1/deb"
	unpack "$1/deb" "$2"
	tar -C "$1" --strip-components=1 -xf "$1/deb/usr/src/${2%=*}.tar.xz" \
		--exclude='*/drivers/gpu/drm/amd/include' --exclude='*/boot/dts'
	rm -r "$1/deb"
}

build_debug()
{
	# Under emulation, checking the rest as well would slow every process start.
	# shellcheck disable=SC2016
	local sanitized='$(if $(filter net/% drivers/net/% lib/%,$(obj)/),,n)'
	local dir=$1 source kmake

	source=$("$0" source)
	kmake=("$VM/lab.sh" make -s -C "$source" O="$dir/build" {KASAN,UBSAN}_SANITIZE="$sanitized")
	echo "Building the debug kernel; this takes some minutes, once."
	"${kmake[@]}" tinyconfig > /dev/null
	cat "$VM/debug.config" >> "$dir/build/.config"
	"${kmake[@]}" olddefconfig 2> /dev/null

	# Kconfig drops an option whose dependencies are not met, without a word.
	if grep ^CONFIG_ "$VM/debug.config" | grep -vxFf "$dir/build/.config"; then
		echo "The kernel would lack those options."
		exit 1
	fi
	"${kmake[@]}" -j"$(nproc)" bzImage modules
	"${kmake[@]}" INSTALL_MOD_PATH="$dir" modules_install
	ln -s build/arch/x86/boot/bzImage "$dir/vmlinuz"
}

declare -A META=([6.1]=amd64/bookworm [6.12]=amd64/trixie [newest]=amd64/trixie-backports
	[rt]=rt-amd64/trixie-backports [arm64]=arm64:arm64/trixie-backports)

case ${1-} in
6.1 | 6.12 | newest | rt | arm64)
	follow_debian
	package=$(resolve "$1" "linux-headers-${META[$1]}")
	dir=${package%:*}
	dir=$CACHE/${dir#linux-headers-}-$(checksum "$(declare -f fetch_stock)")
	[ "$1" != arm64 ] || cached "$dir" fetch_headers "$dir" "$package"
	cached "$dir" fetch_stock "$dir" "$package"
	;;
source | debug)
	follow_debian
	package=$(resolve source linux-source/trixie-backports)
	version=$(apt-cache "${APT[@]}" show --no-all-versions "$package" | sed -n 's/^Version: //p')
	dir=$CACHE/$1-${version%%~*}
	[ "$1" != source ] || cached "$dir" fetch_source "$dir" "$package=$version"
	[ "$1" != debug ] || dir+=-$(checksum "$(< "$VM/debug.config")")
	cached "$dir" build_debug "$dir"
	;;
*)
	echo "usage: $0 6.1|6.12|newest|rt|arm64|debug|source" >&2
	exit 2
	;;
esac

if [ -e "$dir/vmlinuz" ] && ! cmp -s "$VM/init" "$dir/initramfs/init"; then
	exec 9> "$dir.lock"
	flock 9
	make_initrd "$dir" "$(ls "$dir/lib/modules")"
fi
echo "$dir"
