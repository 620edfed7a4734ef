# SPDX-License-Identifier: GPL-2.0
#
# Kselftests for a machine that has the module. They need the kernel's source for
# its runner; KERNEL_SOURCE names a tree, and one is fetched by default.
#
#	make -C selftests run_tests
#	make -C selftests kselftest-install INSTALL_PATH=DIR

KERNEL_SOURCE ?= $(shell vm/kernel.sh source)
KSELFTEST := $(KERNEL_SOURCE)/tools/testing/selftests
OUTPUT ?= $(abspath ../build/kselftest)

TEST_PROGS := $(wildcard *.sh)
TEST_GEN_FILES := mclagd mclagctl $(basename $(notdir $(wildcard tools/*.c)))
TEST_FILES := lib data

OVERRIDE_TARGETS := 1
include $(KSELFTEST)/lib.mk

$(TEST_GEN_FILES): programs
	@mkdir -p $(@D)
	cp $(if $(filter mclag%,$(@F)),helper,../build)/$(@F) $@

programs:
	$(MAKE) -C helper all tools

# What the kernel's own Makefile adds, for the collections in its tree.
kselftest-install:
	$(MAKE) install INSTALL_PATH=$(INSTALL_PATH)/mclag
	cp -r $(KSELFTEST)/run_kselftest.sh $(KSELFTEST)/kselftest $(INSTALL_PATH)
	$(MAKE) -s --no-print-directory emit_tests COLLECTION=mclag \
		> $(INSTALL_PATH)/kselftest-list.txt

.PHONY: programs kselftest-install
