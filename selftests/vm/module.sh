#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: module.sh 6.1|6.12|debug [MAKE-ARG]...
#
# Builds the module for a guest kernel in build/KERNEL, and leaves the guest's
# /lib/modules beside it. Kbuild writes next to its sources, so each kernel gets
# a tree of links to them.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
top=$(realpath "$here/../..")
kernel=$("$here/kernel.sh" "$1")
release=$(ls "$kernel/lib/modules")
out=${MODULE_OUT:-$top/build/$1}
modules=$out/root/lib/modules/$release

[ "$1" != debug ] || set -- "$@" MCLAG_KUNIT=m
shift

mkdir -p "$out"/{mclag,kunit}
exec 9> "$out/.lock"
flock 9
find "$out" -xtype l -delete
ln -sf "$top"/{Kbuild,include} "$out"
ln -sf "$top"/mclag/*.{c,h,mk} "$out/mclag"
ln -sf "$top"/kunit/{Kbuild,*.c} "$out/kunit"
make -s -C "$kernel/build" M="$out" -j"$(nproc)" "$@" modules 2>&1 |
	sed '/^Skipping BTF generation/d' >&2

if [ -n "$(find "$out" -name '*.ko' -type f -newer "$modules/modules.dep" 2>&1)" ]; then
	rm -rf "$out/root"
	mkdir -p "$modules/updates"
	find "$kernel/lib/modules/$release" -name '*.ko' -exec ln -s -t "$modules" {} +
	cp "$kernel/lib/modules/$release"/modules.{order,builtin,builtin.modinfo} "$modules"
	find "$out" -name '*.ko' -type f -exec ln -s -t "$modules/updates" {} +
	depmod -b "$out/root" "$release"
fi
