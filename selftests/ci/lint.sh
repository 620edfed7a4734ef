#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs on the host: the linters on all code, and the type checks on the source.
source "$(dirname "$0")/../lib/lib.sh"

cd "$SELFTESTS/.." || exit
SOURCE=$("$SELFTESTS/vm/kernel.sh" source)

# files PATTERN...
files()
{
	git ls-files -co --exclude-standard -- "$@"
}

# silent COMMAND...: it succeeds and prints nothing
silent()
{
	if ! "$@" > "$WORK/output" 2>&1 || [[ -s $WORK/output ]]; then
		sed 's/^/#   /; 200q' "$WORK/output"
		fail "$1 objects"
	fi
}

# Loop macros must use an argument twice. CamelCase is cmocka's and libFuzzer's,
# and userspace has to define the kernel's types and attributes for itself.
test_checkpatch()
{
	local checkpatch=(xargs -P2 -n30 "$SOURCE/scripts/checkpatch.pl" --no-tree --strict --quiet
			  --terse --no-summary --show-types --ignore MACRO_ARG_REUSE)

	files '*.[ch]' ':!selftests' ':!*-gen.[ch]' | silent "${checkpatch[@]}" -f
	files 'selftests/*.[ch]' | silent "${checkpatch[@]}" \
		--ignore CAMELCASE,PREFER_KERNEL_TYPES,PREFER_DEFINED_ATTRIBUTE_MACRO -f
}

test_clang_tidy()
{
	local flags

	read -ra flags < <(make -s --no-print-directory -C selftests/helper flags)
	cd selftests/helper || return
	files '../*.c' | silent xargs -P2 -I{} clang-tidy-22 --quiet {} -- "${flags[@]}" \
		-fno-caret-diagnostics
	cd ../..
}

# A library is checked as part of each script that sources it.
test_shellcheck()
{
	files '*.sh' .ci/run selftests/vm/init debian/*.postrm | xargs grep -l '^#!' |
		silent xargs -P2 -n8 shellcheck --check-sourced selftests/helper/dist/*.bash
}

test_pyflakes()
{
	files '*.py' | silent xargs pyflakes3
}

# build_module KERNEL [MAKE-ARG]...: as DKMS does, unless MCLAG_ONE_UNIT is emptied
build_module()
{
	MODULE_OUT=$WORK/$1 selftests/vm/module.sh "$@" W=1 KCFLAGS=-Werror
}

test_module_warnings()
{
	local kernel

	for kernel in 6.1 6.12 newest rt arm64; do
		silent build_module $kernel
	done
	holds says AArch64 readelf -h "$WORK/arm64/mclag.ko"
}

# Kbuild's tools are the lab's, so its command is run again with the host's compiler.
test_module_with_gcc_16()
{
	local command

	holds says '^(1[6-9]|[2-9][0-9])' gcc -dumpversion
	build_module newest 2> /dev/null
	command=$(sed 's/^[^=]*= *[^ ]*//; s/;.*//; q' "$WORK/newest/mclag/.main.o.cmd")
	holds says -Werror echo "$command"
	cd "$WORK/newest" && silent eval "gcc $command"
	cd "$SELFTESTS/.." || return
}

# Each file on its own. Only what it says of ours: the kernel's headers are not clean.
test_sparse()
{
	build_module 6.1 MCLAG_ONE_UNIT= C=2 "CHECK=echo checked >&2; sparse" > "$WORK/sparse" 2>&1 ||
		fail "the build failed"
	check_that "files checked" "$(grep -c ^checked "$WORK/sparse")" -ge \
		"$(files 'mclag/*.c' | wc -l)"
	! grep -E "^$WORK/6.1/.*(warning|error):" "$WORK/sparse" || fail "sparse objects"
}

test_helper_warnings()
{
	cp -r selftests include dkms.conf "$WORK"
	silent make -s -j2 -C "$WORK/selftests/helper" CFLAGS="-O2 -Werror" -B mclagd mclagctl
}

test_old_compiler_is_refused()
{
	check_refused "GCC 16" selftests/vm/lab.sh make -s -C selftests/helper CC=gcc-12 O="$WORK/old"
	holds says CC= echo "$OUT"
}

test_generated_files()
{
	local file

	check selftests/ci/generate.sh "$WORK/generated"
	for file in include/uapi/linux/mclag.h mclag/netlink-gen.[ch]; do
		silent diff "$file" "$WORK/generated/$file"
	done
}

# The bypass does bonding's work in its place, so a new option must be thought about.
test_bypass_knows_each_bond_option()
{
	local option count=0

	while read -r option; do
		holds grep -qw "$option" selftests/bypass.sh
		((++count))
	done < <(grep -oP '^\t\t\.name = "\K\w+' "$SOURCE/drivers/net/bonding/bond_options.c")
	check_that options $count -gt 30
}

test_documentation()
{
	local page

	for page in README.rst $(files 'Documentation/*.rst'); do
		silent rst2pseudoxml --strict --syntax-highlight=none "$page" /dev/null
	done
}

# A test is cited as ``file:function``, without a selftest's "test_".
test_cited_tests_exist()
{
	local file name cited=0

	while IFS=: read -r file name; do
		grep -qE "^(test_|static void )?$name\(" "$file" || fail "there is no $file:$name"
		((++cited))
	done < <(grep -ohE '\bselftests/[a-z_/]+\.(sh|c):\w+|\bkunit/\w+\.c:\w+' Documentation/*.rst)
	check_that "tests cited" $cited -gt 50
}

shopt -s lastpipe
tests_run checkpatch shellcheck pyflakes documentation cited_tests_exist generated_files \
	helper_warnings clang_tidy module_warnings module_with_gcc_16 sparse old_compiler_is_refused \
	bypass_knows_each_bond_option
