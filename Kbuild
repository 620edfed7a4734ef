# SPDX-License-Identifier: GPL-2.0

include $(src)/mclag/compat.mk

subdir-ccflags-y += -I$(src)/include/uapi -I$(src)/mclag

obj-m += mclag.o
mclag-y := $(addprefix mclag/, beacon.o check.o events.o forward.o fsm.o \
	gateway.o group.o icl.o lacp.o main.o mark.o member.o monitor.o \
	netlink.o redirect.o report.o standin.o vlan.o)

obj-$(MCLAG_KUNIT) += kunit/
