# SPDX-License-Identifier: GPL-2.0

include $(src)/mclag/compat.mk

subdir-ccflags-y += -I$(src)/include -I$(src)/include/uapi -I$(src)/mclag

mclag-parts := $(addprefix mclag/, backup bridge check detour events fence flood fsm gateway \
	group heartbeat icl instance lacp link mark member monitor netlink netlink-gen node path \
	port promisc recheck report rx set settings split standin svi topology tree tx)

CFLAGS_mclag/main.o += -DMCLAG_VERSION='$(shell sed -n s/^PACKAGE_VERSION=//p $(src)/dkms.conf)'

obj-m += mclag.o
mclag-y := mclag/main.o

# Nearly all of a build is spent in the kernel's headers. DKMS, which builds on
# the user's machine for each new kernel, asks to read them once.
ifdef MCLAG_ONE_UNIT
CFLAGS_mclag/main.o += $(mclag-parts:%=-include $(src)/%.c)
else
mclag-y += $(mclag-parts:=.o)
endif

obj-$(MCLAG_KUNIT) += kunit/
