#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Prints include/uapi/linux/mclag.h as the kernel's generator makes it from the
# netlink spec. The generator only reads specs that lie in a kernel tree.
set -eu
source "$(dirname "$0")/../vm/cache.sh"

source=$("$VM/kernel.sh" source)
tree=$(mktemp -d)
trap 'rm -r "$tree"' EXIT

mkdir -p "$tree/Documentation/netlink/specs"
touch "$tree/MAINTAINERS"
cp "$source/Documentation/netlink/genetlink-legacy.yaml" "$tree/Documentation/netlink"
cp "$TOP/Documentation/netlink/specs/mclag.yaml" "$tree/Documentation/netlink/specs"
"$VM/lab.sh" python3 -B "$source/tools/net/ynl/pyynl/ynl_gen_c.py" --mode uapi --header \
	--spec "$tree/Documentation/netlink/specs/mclag.yaml" -o "$tree/mclag.h"
cat "$tree/mclag.h"
