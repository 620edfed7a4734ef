#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Prepares a small Debian with systemd and DKMS, for the 6.1 guest kernel, and
# prints its directory. It has mclag's run-time libraries and none of its own.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
kernel=$("$here/kernel.sh" 6.1)
release=$(ls "$kernel/lib/modules")
packages=systemd,systemd-sysv,udev,dbus,kmod,dkms,gcc,make,linux-headers-$release,iproute2,procps
packages+=,nftables,busybox,ifupdown,ifenslave,bridge-utils,libevent-core-2.1-7,libinih1,libjson-c5
root=$kernel/debian-$(cksum <<< "$packages" | cut -d' ' -f1)

if [ ! -e "$root/.ready" ]; then
	rm -rf "$root"
	apt-config dump | grep ^Acquire:: > "$root.apt"
	mmdebstrap --quiet --variant=apt --include="$packages" --aptopt="$root.apt" \
		--dpkgopt=force-unsafe-io bookworm "$root" \
		- >&2 < <(apt-get indextargets --no-release-info \
			--format "deb \$(REPO_URI) \$(RELEASE) main" \
			"Created-By: Packages" | sort -u)
	cp -a "$kernel/lib/modules/$release/." "$root/lib/modules/$release"
	touch "$root/.ready"
fi
echo "$root"
