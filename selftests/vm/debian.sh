#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: debian.sh 12|13|managers
#
# Prepares a stock Debian in the cache and prints its directory. It has systemd,
# DKMS, that release's kernel and compiler, and the libraries that mclag needs.
# "managers" is Debian 13 with the network managers that are not its default.
set -euo pipefail
# shellcheck disable=SC2034 # TOP is not needed here
source "$(dirname "$0")/cache.sh"

packages="systemd-sysv udev dbus kmod dkms linux-image-amd64 linux-headers-amd64 initramfs-tools"
packages+=" zstd iproute2 procps libinih1 libjson-c5"
case ${1-} in
12) suite=bookworm packages+=" libevent-core-2.1-7" ;;
13) suite=trixie packages+=" libevent-core-2.1-7t64 ifupdown ifenslave bridge-utils" ;;
managers) suite=trixie packages+=" libevent-core-2.1-7t64 ifupdown2 network-manager netplan.io" ;;
*)
	echo "usage: $0 12|13|managers" >&2
	exit 2
	;;
esac

# Only the modules that a guest can use: DKMS runs depmod, which reads them all.
options=(--dpkgopt='path-exclude=*/lib/modules/*/kernel/*.ko*')
for used in 'virtio*' '*failover' bonding tls bridge stp llc 8021q garp mrp ext4 jbd2 mbcache \
	    'crc16' '*crc32c*' autofs4; do
	options+=(--dpkgopt="path-include=*/lib/modules/*/kernel/*/$used.ko*")
done

tree=$CACHE/debian$1-$(checksum "$packages" "${options[@]}")
cached "$tree" debian_tree "$tree" $suite "$packages" "${options[@]}"
echo "$tree"
