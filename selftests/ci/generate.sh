#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: generate.sh [DIR]
#
# Makes the UAPI header and the module's netlink tables from the spec, with the
# kernel's generator, in this tree or under DIR.
set -eu
source "$(dirname "$0")/../vm/cache.sh"

source=$("$VM/kernel.sh" source)
out=${1:-$TOP}

# The generator only reads specs that lie in a kernel tree.
tree=$(mktemp -d)
trap 'rm -r "$tree"' EXIT

mkdir -p "$tree/Documentation/netlink/specs"
touch "$tree/MAINTAINERS"
cp "$source/Documentation/netlink/genetlink-legacy.yaml" "$tree/Documentation/netlink"
cp "$TOP/Documentation/netlink/specs/mclag.yaml" "$tree/Documentation/netlink/specs"

# generate FILE OPTION...
generate()
{
	mkdir -p "$out/${1%/*}"
	"$VM/lab.sh" python3 -B "$source/tools/net/ynl/pyynl/ynl_gen_c.py" -o "$out/$1" "${@:2}" \
		--spec "$tree/Documentation/netlink/specs/mclag.yaml"
}

generate include/uapi/linux/mclag.h --mode uapi --header
generate mclag/netlink-gen.h --mode kernel --header
generate mclag/netlink-gen.c --mode kernel --source

# Tables that Linux 6.1 can take come without their family, which alone could use this.
sed -i '/^static const struct genl_multicast_group/,/^$/d' "$out/mclag/netlink-gen.c"
sed -i '${/^$/d}' "$out/mclag/netlink-gen.c"
