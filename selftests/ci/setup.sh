#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: setup.sh LIST...
#
# Installs what is missing of those lists in ./packages. The tests start their
# own frr, keepalived and Open vSwitch in a guest, so none is started here.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
root=()
((EUID == 0)) || root=(sudo)

mapfile -t missing < <(awk -v lists=" $* " 'index(lists, " " $1 " ") {
		for (i = 2; i <= NF; i++) print $i }' "$here/packages" |
	grep -vxFf <(dpkg-query -Wf '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'))

# kernel.sh needs the package lists too.
if ((${#missing[@]})) || ! apt-cache show linux-source-6.12 > /dev/null 2>&1; then
	"${root[@]}" apt-get -qq update
fi
((${#missing[@]})) || exit 0

echo "Installing ${missing[*]}"
policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
	printf '#!/bin/sh\nexit 101\n' | "${root[@]}" install -m 755 /dev/stdin $policy
	trap '"${root[@]}" rm $policy' EXIT
fi
"${root[@]}" env DEBIAN_FRONTEND=noninteractive \
	apt-get -qq install -y --no-install-recommends "${missing[@]}" > /dev/null
