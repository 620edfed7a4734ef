#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: module.sh KERNEL [MAKE-ARG]...
#
# Builds the module for a kernel of kernel.sh in build/KERNEL, with that kernel's
# own compiler, and leaves the guest's /lib/modules beside it. Kbuild writes next
# to its sources, so each kernel gets a tree of links to them. MODULE_SOURCE
# names another checkout to build, and MODULE_OUT another place.
set -euo pipefail
source "$(dirname "$0")/cache.sh"

kernel=$("$VM/kernel.sh" "$1")
from=${MODULE_SOURCE:-$TOP}
out=${MODULE_OUT:-$TOP/build/$1}

[ "$1" != debug ] || set -- "$@" MCLAG_KUNIT=m
[ "$1" != arm64 ] || set -- "$@" ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-
shift

mkdir -p "$out"/{mclag,kunit}
exec 9> "$out/.lock"
flock 9
find "$out" -xtype l -delete
ln -sf "$from"/{Kbuild,dkms.conf,include} "$out"
ln -sf "$from"/mclag/*.{c,h,mk} "$out/mclag"
ln -sf "$from"/kunit/{Kbuild,*.c} "$out/kunit"
"$VM/lab.sh" make -s -C "$kernel/build" M="$out" -j"$(nproc)" MCLAG_ONE_UNIT=1 "$@" modules 2>&1 |
	sed '/^Skipping BTF generation/d' >&2

[ -e "$kernel/vmlinuz" ] || exit 0
release=$(ls "$kernel/lib/modules")
modules=$out/root/lib/modules/$release
if [ -n "$(find "$out" -name '*.ko' -type f -newer "$modules/modules.dep" 2>&1)" ]; then
	rm -rf "$out/root"
	mkdir -p "$modules/updates"
	find "$kernel/lib/modules/$release" -name '*.ko' -exec ln -s -t "$modules" {} +
	cp "$kernel/lib/modules/$release"/modules.{order,builtin,builtin.modinfo} "$modules"
	find "$out" -name '*.ko' -type f -exec ln -s -t "$modules/updates" {} +
	"$VM/lab.sh" depmod -b "$out/root" "$release"
fi
