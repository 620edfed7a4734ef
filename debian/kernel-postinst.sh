#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# DKMS fails a kernel's installation if a build fails, but not if the kernel has
# no headers. This hook's name sorts after DKMS's and before the boot loader's.
release=$1

# It is a conffile, so it outlasts the package's removal.
ls /usr/src/mclag-*/dkms.conf > /dev/null 2>&1 || exit 0
! modinfo -k "$release" mclag > /dev/null 2>&1 || exit 0

# Standard output belongs to debconf.
exec >&2
echo "mclag: Linux $release has no mclag module, and cannot serve an MC-LAG."
if [ -d "/lib/modules/$release/build/include" ]; then
	echo "mclag: DKMS has not built it; try \"dkms autoinstall -k $release\"."
else
	echo "mclag: Install linux-headers-$release, and DKMS will build it."
fi

# No harm is done unless this machine is a PE, whose modules are left to DKMS.
[ -e /etc/mclag/mclag.conf ] && [ ! -e /etc/dkms/no-autoinstall ] || exit 0
echo "mclag: Do not boot this kernel until then. Failing its installation."
exit 1
