# SPDX-License-Identifier: GPL-2.0
#
# Each directory is one layer. DIR/tests/*_test.c and *_fuzz.c are linked with
# that layer and common/ alone, so that the layers stay apart.

O ?= ../../build
CFLAGS ?= -O2 -g

PACKAGES := libevent_core libmnl libcrypto inih json-c
FLAGS := -std=gnu11 -D_GNU_SOURCE -I. -I../../include/uapi -Wall -Wextra \
	 -Wshadow -Wmissing-prototypes -Wformat=2 -Wno-unused-parameter \
	 -Wno-missing-field-initializers \
	 $(shell pkg-config --cflags $(PACKAGES))
LIBS := -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES))
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

# $(call objects,FLAVOUR,DIR...)
objects = $(patsubst %.c,$(O)/$(1)/%.o,$(wildcard $(addsuffix /*.c,$(2))))
layer = $(sort common $(firstword $(subst /, ,$(1))))

TESTS := $(patsubst %.c,$(O)/asan/%,$(wildcard */tests/*_test.c))
FUZZERS := $(patsubst %.c,$(O)/fuzz/%,$(wildcard */tests/*_fuzz.c))

TOOLS := $(patsubst ../tools/%.c,$(O)/%,$(wildcard ../tools/*.c))

all: mclagd mclagctl
tools: $(TOOLS)
tests: $(TESTS)
fuzzers: $(FUZZERS)
flags:
	@echo $(FLAGS)

mclagd: $(call objects,obj,common kernel config ldp domain mac daemon)
mclagctl: $(call objects,obj,common kernel ctl)
mclagd mclagctl:
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(O)/ldp_peer: $(call objects,obj,config ldp)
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
	clang $(FLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

.SECONDEXPANSION:
$(TESTS): $(O)/asan/%: $(O)/asan/%.o $$(call objects,asan,$$(call layer,$$*))
	$(CC) $(SANITIZE) $(COVERAGE) -o $@ $^ $(LIBS) -lcmocka

$(FUZZERS): $(O)/fuzz/%: $(O)/fuzz/%.o $$(call objects,fuzz,$$(call layer,$$*))
	clang $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(LIBS)

-include $(wildcard $(O)/*/*/*.d $(O)/*/*/tests/*.d)

.PHONY: all tools tests fuzzers flags
