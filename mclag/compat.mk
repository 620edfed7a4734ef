# SPDX-License-Identifier: GPL-2.0
#
# Asks the target's headers what they have: stable series change, so a version
# number does not tell.

has = $(shell grep -qw '$(2)' $(srctree)/include/$(1) && echo -D$(3))

subdir-ccflags-y += $(call has,linux/netdevice.h,lltx,HAVE_NETDEV_LLTX)
subdir-ccflags-y += $(call has,linux/netdevice.h,netns_immutable,HAVE_NETNS_IMMUTABLE)
subdir-ccflags-y += $(call has,linux/netdevice.h,tcx_egress,HAVE_TCX)
subdir-ccflags-y += $(call has,net/bonding.h,broadcast_neighbor,HAVE_BROADCAST_NEIGHBOR)
subdir-ccflags-y += -include $(src)/mclag/compat.h
