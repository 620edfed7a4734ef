# SPDX-License-Identifier: GPL-2.0
#
# Each directory is one layer. DIR/tests/*_test.c and *_fuzz.c are linked with
# that layer and what it may use, so that the layers stay apart. "make check-DIR"
# builds and tests one layer alone.

O ?= ../../build
CFLAGS ?= -O2 -g
FUZZ_CC ?= clang-22

# Clang calls itself GCC 4, so this refuses it too.
ifneq ($(filter-out flags fuzzers,$(or $(MAKECMDGOALS),all)),)
ifneq ($(shell echo '__GNUC__ >= 16' | $(CC) -E -P - 2> /dev/null | xargs expr 2> /dev/null),1)
$(error mclagd and mclagctl need GCC 16 or later, which "$(CC)" is not; name one with CC=, as in "make CC=gcc-16")
endif
endif

PACKAGES := libevent_core libmnl libcrypto json-c
VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' ../../dkms.conf)
FLAGS := -std=gnu23 -D_GNU_SOURCE -I. -I../../include/uapi -idirafter domain/tests -Wall -Wextra \
	 -Wshadow -Wmissing-prototypes -Wformat=2 -Wno-unused-parameter \
	 -Wno-missing-field-initializers -DVERSION_NUMBER=$(VERSION) \
	 $(shell pkg-config --cflags $(PACKAGES))
LIBS := -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES))

# The simulation runs the module's own rules. domain/tests/linux stands in for the kernel.
vpath mclag/%.c ../..

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

# $(call objects,FLAVOUR,DIR-OR-FILE...)
objects = $(patsubst %.c,$(O)/$(1)/%.o,$(wildcard $(addsuffix /*.c,$(2))) $(filter %.c,$(2)))

# What a layer's tests are linked with, if that is not just the layer and common/.
LINK_domain := domain kernel common/util.c common/vlans.c common/json.c iccp/relay.c ctl/health.c \
	$(addprefix mclag/,fsm.c topology.c tree.c split.c)
LINK_daemon := $(filter-out daemon/main.c,$(wildcard daemon/*.c)) common kernel iccp domain mac
top = $(firstword $(subst /, ,$(1)))
layer = $(or $(LINK_$(call top,$(1))),$(sort common $(call top,$(1))))

TESTS := $(patsubst %.c,$(O)/asan/%,$(wildcard */tests/*_test.c))
FUZZERS := $(patsubst %.c,$(O)/fuzz/%,$(wildcard */tests/*_fuzz.c))

TOOLS := $(patsubst ../tools/%.c,$(O)/%,$(wildcard ../tools/*.c))

all: mclagd mclagctl
tools: $(TOOLS)
tests: $(TESTS)
fuzzers: $(FUZZERS)
flags:
	@echo $(FLAGS)

mclagd: $(call objects,obj,common kernel config iccp domain mac daemon)
mclagctl: $(call objects,obj,common kernel ctl)
mclagd mclagctl:
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(O)/ldp_peer: $(call objects,obj,config iccp)
$(O)/nl_fuzz $(O)/fail_nth: $(call objects,obj,kernel)
$(TOOLS): $(O)/%: ../tools/%.c $(call objects,obj,common)
	$(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(O)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(O)/asan/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(SANITIZE) $(COVERAGE) -MMD -MP -c -o $@ $<

$(O)/fuzz/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_CC) $(FLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

.SECONDEXPANSION:
$(TESTS): $(O)/asan/%: $(O)/asan/%.o $$(call objects,asan,$$(call layer,$$*))
	$(CC) $(SANITIZE) $(COVERAGE) -o $@ $^ $(LIBS) -lcmocka

$(FUZZERS): $(O)/fuzz/%: $(O)/fuzz/%.o $$(call objects,fuzz,$$(call layer,$$*))
	$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(LIBS)

check-%: $$(addprefix $(O)/asan/,$$(basename $$(wildcard $$*/tests/*_test.c)))
	@set -e; for test in $^; do $$test; done

-include $(wildcard $(O)/*/*/*.d $(O)/*/*/tests/*.d)

.PHONY: all tools tests fuzzers flags
