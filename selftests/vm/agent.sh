#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in a guest of lib/machines.sh: each line from the host is a command, and
# is answered with its output and a line "@@ STATUS". So is booting.
export PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LC_ALL=C DEBIAN_FRONTEND=noninteractive
cd /root || exit
modprobe virtio_console
until compgen -G '/dev/vport?p1' > /dev/null; do
	sleep 0.2
done
exec 3<> /dev/vport?p1
echo "@@ 0" >&3
while read -r command <&3; do
	(eval "$command") < /dev/null >&3 2>&3 3>&-
	printf '\n@@ %d\n' $? >&3
done
