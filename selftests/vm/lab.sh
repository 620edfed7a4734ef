#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: lab.sh [--disk | COMMAND [ARG]...]
#
# The lab is a Debian 13 tree in the cache. It is the guests' root, so that no
# daemon is installed on the host, and it has QEMU and the kernels' compilers.
# Runs COMMAND on the host's files with the lab's programs, or prints its path.
# --disk prints that of its image: over 9p, a process takes twice as long to start.
set -euo pipefail
source "$(dirname "$0")/cache.sh"

packages=$(awk '$1 == "lab" { $1 = ""; print }' "$VM/../ci/packages" | xargs)
lab=$CACHE/lab-$(checksum "$packages")

# The card models are young, and each QEMU release mends some.
pin='Package: src:qemu src:seabios\nPin: release n=trixie-backports\nPin-Priority: 500\n'
cached "$lab" debian_tree "$lab" "trixie trixie-backports" "$packages" \
	--setup-hook="printf '$pin' > \"\$1/etc/apt/preferences.d/qemu\""

if (($# == 0)); then
	echo "$lab"
	exit
elif [[ $1 == --disk ]]; then
	cached "$lab-disk" /usr/sbin/mkfs.ext4 -qO ^has_journal -d "$lab" "$lab-disk/image" 3G
	echo "$lab-disk/image"
	exit
fi
exec bwrap --die-with-parent --dev-bind / / --ro-bind "$lab/usr" /usr --ro-bind "$lab/etc" /etc \
	--setenv PATH /usr/sbin:/usr/bin --setenv LC_ALL C "$@"
