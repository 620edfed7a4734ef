# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
SYSTEMD_DIR ?= $(PREFIX)/lib/systemd
DOCDIR ?= $(PREFIX)/share/doc/mclag

HELPER := $(MAKE) -C selftests/helper
DIST := selftests/helper/dist
MANPAGES := build/mclagd.8 build/mclagctl.8 build/mclag.conf.5
VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
MODULE_DIR = /lib/modules/$(firstword $(shell modinfo -F vermagic mclag.ko))/updates

all: module tools

module:
	@test -d $(KDIR) || { echo "No kernel headers in $(KDIR); install them or set KDIR"; false; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

tools:
	$(HELPER)

man: $(MANPAGES)

build/%.8: Documentation/man/%.rst
	@mkdir -p build
	rst2man --strict $< $@

build/%.5: Documentation/man/%.rst
	@mkdir -p build
	rst2man --strict $< $@

# SOURCE:MODE:DESTINATION
FILES := selftests/helper/mclagd:755:$(PREFIX)/sbin/mclagd \
	selftests/helper/mclagctl:755:$(PREFIX)/sbin/mclagctl \
	build/mclagd.service:644:$(SYSTEMD_DIR)/system/mclagd.service \
	$(foreach f,$(wildcard $(DIST)/*.network),$f:644:$(SYSTEMD_DIR)/network/$(notdir $f)) \
	$(DIST)/mclagctl.bash:644:$(PREFIX)/share/bash-completion/completions/mclagctl \
	$(DIST)/mclag-alerts.yml:644:$(PREFIX)/share/mclag/mclag-alerts.yml \
	$(DIST)/mclag.lua:644:$(PREFIX)/share/mclag/mclag.lua \
	$(foreach p,$(MANPAGES),$p:644:$(PREFIX)/share/man/man$(subst .,,$(suffix $p))/$(notdir $p)) \
	$(foreach f,$(wildcard Documentation/*.rst Documentation/*.svg),$f:644:$(DOCDIR)/$(notdir $f)) \
	$(foreach f,$(wildcard $(DIST)/examples/*/*),$f:644:$(DOCDIR)/$(f:$(DIST)/%=%))
part = $(word $(1),$(subst :, ,$(2)))

define newline


endef

install: install-module install-tools

install-module: module
	install -D -m 644 mclag.ko $(DESTDIR)$(MODULE_DIR)/mclag.ko
	$(if $(DESTDIR),,depmod $(notdir $(patsubst %/updates,%,$(MODULE_DIR))))

install-tools: tools man
	sed 's|@PREFIX@|$(PREFIX)|' $(DIST)/mclagd.service.in > build/mclagd.service
	install -d $(DESTDIR)/etc/mclag
	$(foreach f,$(FILES),install -D -m $(call part,2,$f) $(call part,1,$f) \
		$(DESTDIR)$(call part,3,$f)$(newline))

install-dkms:
	install -d $(DESTDIR)/usr/src/mclag-$(VERSION)
	cp --parents Kbuild dkms.conf include/uapi/linux/mclag.h \
		$(wildcard mclag/*.[ch] mclag/*.mk) $(DESTDIR)/usr/src/mclag-$(VERSION)

uninstall:
	rm -f $(foreach f,$(FILES),$(DESTDIR)$(call part,3,$f))
	rm -rf $(DESTDIR)$(DOCDIR) $(DESTDIR)$(PREFIX)/share/mclag
	! test -d $(DESTDIR)/etc/mclag || rmdir --ignore-fail-on-non-empty $(DESTDIR)/etc/mclag
	for module in $(wildcard $(DESTDIR)/lib/modules/*/updates/mclag.ko); do \
		rm $$module $(if $(DESTDIR),,&& depmod $$(echo $$module | cut -d/ -f4)); \
	done

# From a copy, so that nothing is cleaned here or left in the parent directory.
deb:
	selftests/ci/setup.sh build deb
	rm -rf build/deb
	mkdir -p build/deb/mclag
	tar -c --exclude=./build --exclude=.git . | tar -x -C build/deb/mclag
	cd build/deb/mclag && env -u MAKEFLAGS dpkg-buildpackage -b -us -uc
	rm -rf build/deb/mclag

test:
	selftests/ci/run.sh $(T)

# Every suite on every kernel, and the cards' suite on every card.
test-all:
	selftests/ci/run.sh --all

lint:
	selftests/ci/run.sh lint

# FUZZ_SECONDS each; "make test" runs a fixed, short sequence.
fuzz:
	FUZZ_SECONDS=$(or $(FUZZ_SECONDS),300) selftests/ci/run.sh fuzz

coverage:
	selftests/ci/coverage.sh

guest-tools:
	selftests/ci/setup.sh build vm
	$(HELPER) -s all tools

demo: guest-tools
	selftests/vm/run.sh newest selftests/bench/demo.sh

SECTIONS := $(or $(T),failover hops rival outages forwarding parallel bystanders macs groups width cards)
ON_VETH := $(filter-out cards,$(SECTIONS))
ON_CARDS := $(if $(filter cards,$(SECTIONS)),igb e1000)

bench: guest-tools
	selftests/ci/setup.sh bench
	rm -f build/out/failover.dat
	$(if $(ON_VETH),KERNEL_SOURCE=$$(selftests/vm/kernel.sh source) TIMEOUT=14400 \
		selftests/vm/run.sh newest selftests/bench/run.sh $(ON_VETH))
	$(foreach card,$(ON_CARDS),selftests/vm/run.sh newest+$(card) selftests/bench/run.sh cards$(newline))
	! test -e build/out/failover.dat || (cd build/out && gnuplot $(CURDIR)/selftests/bench/failover.gp)

clean:
	rm -rf build selftests/helper/mclagd selftests/helper/mclagctl
	rm -f *.o *.ko *.mod *.mod.c .*.cmd .*.o Module.symvers modules.order mclag/*.o mclag/.*.cmd

.PHONY: all module tools man install install-module install-tools install-dkms uninstall deb \
	test test-all lint fuzz coverage guest-tools demo bench clean
