#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: kernel.sh 6.1|6.12|debug|source
#
# Prepares a guest kernel in the cache and prints its directory, which holds
# vmlinuz, initrd, build/ (the KDIR) and lib/modules/. "source" is the unpacked
# kernel source. Packages are unpacked, never installed: installing headers
# would put a new kernel on the host.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
cache=${MCLAG_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mclag}

# dependency PACKAGE PREFIX: what PACKAGE depends on today, by name prefix
dependency()
{
	apt-cache depends "$1" | awk -v p="$2" '/Depends:/ && index($2, p) == 1 { print $2 }'
}

# unpack DIR PACKAGE...
unpack()
{
	local dir=$1 deb

	shift
	mkdir -p "$dir"
	(cd "$dir" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@")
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
	cp /bin/busybox "$root/bin"
	cp "$here/init" "$root"
	modprobe -d "$dir" -S "$release" -a --show-depends \
		virtio_pci virtio_console 9pnet_virtio 9p overlay |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r module; do
			cp "$module" "$root/modules"
			basename "$module"
		done > "$root/modules/order"
	(cd "$root" && find . | cpio --quiet -o -H newc) > "$dir/initrd"
}

fetch_stock()
{
	local dir=$1 release=$2 headers=linux-headers-$2

	unpack "$dir" "linux-image-$release" "$headers" \
		"$(dependency "$headers" linux-headers-)" \
		"$(dependency "$headers" linux-kbuild-)"
	[ -d "$dir/lib" ] || ln -s usr/lib "$dir/lib"
	sed -i "s|/usr/src|$dir/usr/src|g" "$dir/usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" "$dir/build"
	ln -s "boot/vmlinuz-$release" "$dir/vmlinuz"

	# What a guest can use, unpacked: modprobe and depmod stay quick.
	find "$dir/lib/modules/$release/kernel" -type f -regextype egrep ! -regex \
		".*/(net/(core|802|8021q|llc|bridge|netfilter|sched|tls|9p|openvswitch|nsh|ipv[46])|crypto|lib|virtio|9p|netfs|fscache|overlayfs|autofs|bonding)/.*|.*/(veth|dummy|macvlan|tun|virtio_console)\.ko.*" \
		-delete
	find "$dir/lib/modules" -name '*.ko.xz' -exec unxz {} +
	depmod -b "$dir" "$release"
}

fetch_source()
{
	unpack "$1/deb" linux-source-6.12
	tar -C "$1" --strip-components=1 -xf "$1"/deb/usr/src/linux-source-6.12.tar.xz
	rm -r "$1/deb"
}

build_debug()
{
	# Under emulation, checking the rest as well would slow every process start.
	# shellcheck disable=SC2016
	local sanitized='$(if $(filter net/% drivers/net/% lib/%,$(obj)/),,n)'
	local dir=$1 source kmake

	source=$("$0" source)
	kmake=(make -s -C "$source" O="$dir/build" {KASAN,UBSAN}_SANITIZE="$sanitized")
	echo "Building the debug kernel; this takes some minutes, once."
	"${kmake[@]}" tinyconfig > /dev/null
	cat "$here/debug.config" >> "$dir/build/.config"
	"${kmake[@]}" olddefconfig 2> /dev/null

	# Kconfig drops an option whose dependencies are not met, without a word.
	if grep ^CONFIG_ "$here/debug.config" | grep -vxFf "$dir/build/.config"; then
		echo "The kernel would lack those options."
		exit 1
	fi
	"${kmake[@]}" -j"$(nproc)" bzImage modules
	"${kmake[@]}" INSTALL_MOD_PATH="$dir" modules_install
	ln -s build/arch/x86/boot/bzImage "$dir/vmlinuz"
}

source_version()
{
	apt-cache policy linux-source-6.12 | awk '/Candidate:/ { print $2 }' | tr '~' -
}

case ${1-} in
6.1 | 6.12)
	meta=linux-image-$1-amd64
	[ "$1" = 6.12 ] || meta=linux-image-amd64
	release=$(dependency "$meta" linux-image-)
	release=${release#linux-image-}
	dir=$cache/$release
	prepare=(fetch_stock "$dir" "$release")
	;;
source)
	dir=$cache/source-$(source_version)
	prepare=(fetch_source "$dir")
	;;
debug)
	dir=$cache/debug-$(source_version)-$(cksum < "$here/debug.config" | cut -d' ' -f1)
	prepare=(build_debug "$dir")
	;;
*)
	echo "usage: $0 6.1|6.12|debug|source" >&2
	exit 2
	;;
esac

mkdir -p "$cache"
exec 9> "$dir.lock"
flock 9
if [ ! -e "$dir/.ready" ]; then
	rm -rf "$dir"
	"${prepare[@]}" >&2
	touch "$dir/.ready"
fi
if [ "$1" != source ] && ! cmp -s "$here/init" "$dir/initramfs/init"; then
	make_initrd "$dir" "$(ls "$dir/lib/modules")"
fi
echo "$dir"
