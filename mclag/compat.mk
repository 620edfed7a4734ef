# SPDX-License-Identifier: GPL-2.0
#
# Asks the target's headers what they have: stable series change, so a version
# number does not tell.

has = $(shell grep -qw '$(2)' $(srctree)/include/$(1) && echo -D$(3))

subdir-ccflags-y += $(call has,linux/netdevice.h,lltx,HAVE_NETDEV_LLTX)
subdir-ccflags-y += $(call has,linux/netdevice.h,netns_immutable,HAVE_NETNS_IMMUTABLE)
subdir-ccflags-y += $(call has,linux/netdevice.h,netif_get_port_parent_id,HAVE_NETIF_PARENT_ID)
subdir-ccflags-y += $(call has,linux/netdevice.h,ndo_fdb_del_bulk..struct nlmsghdr,HAVE_FDB_BULK_NLH)
subdir-ccflags-y += $(call has,linux/netdevice.h,tcx_egress,HAVE_TCX)
subdir-ccflags-y += $(call has,linux/skbuff.h,skb_is_decrypted,HAVE_SKB_IS_DECRYPTED)
subdir-ccflags-y += $(call has,net/bonding.h,broadcast_neighbor,HAVE_BROADCAST_NEIGHBOR)
subdir-ccflags-y += $(call has,linux/workqueue.h,system_percpu_wq,HAVE_SYSTEM_PERCPU_WQ)
subdir-ccflags-y += $(call has,net/bonding.h,lacp_strict,HAVE_LACP_STRICT)
subdir-ccflags-y += $(if $(wildcard $(srctree)/include/net/gso.h),-DHAVE_NET_GSO_H)
subdir-ccflags-y += $(call has,net/netlink.h,NLA_UINT,HAVE_NLA_UINT)
subdir-ccflags-y += $(call has,net/rtnetlink.h,rtnl_newlink_params,HAVE_NEWLINK_PARAMS)
subdir-ccflags-y += -include $(src)/mclag/compat.h
