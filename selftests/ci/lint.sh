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

	files '*.[ch]' ':!selftests' | silent "${checkpatch[@]}" -f
	files 'selftests/*.[ch]' | silent "${checkpatch[@]}" \
		--ignore CAMELCASE,PREFER_KERNEL_TYPES,PREFER_DEFINED_ATTRIBUTE_MACRO -f
}

test_clang_tidy()
{
	local flags

	read -ra flags < <(make -s --no-print-directory -C selftests/helper flags)
	cd selftests/helper || return
	files '../*.c' | silent xargs -P2 -I{} clang-tidy --quiet {} -- "${flags[@]}" \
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

test_module_warnings()
{
	local kernel

	for kernel in 6.1 6.12; do
		MODULE_OUT=$WORK/$kernel silent selftests/vm/module.sh $kernel W=1 KCFLAGS=-Werror
	done
}

# Only what it says of our files: the kernel's own headers are not clean.
test_sparse()
{
	MODULE_OUT=$WORK/6.1 selftests/vm/module.sh 6.1 C=2 W=1 KCFLAGS=-Werror \
		"CHECK=echo checked >&2; sparse" > "$WORK/sparse" 2>&1 || fail "the build failed"
	check_that "files checked" "$(grep -c ^checked "$WORK/sparse")" -ge \
		"$(files 'mclag/*.c' | wc -l)"
	! grep -E "^$WORK/6.1/.*(warning|error):" "$WORK/sparse" || fail "sparse objects"
}

test_helper_warnings()
{
	cp -r selftests include "$WORK"
	silent make -s -j2 -C "$WORK/selftests/helper" CFLAGS="-O2 -Werror" -B mclagd mclagctl
}

test_uapi_is_generated()
{
	silent diff include/uapi/linux/mclag.h <(selftests/ci/gen-uapi.sh)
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
tests_run checkpatch shellcheck pyflakes documentation cited_tests_exist uapi_is_generated \
	helper_warnings clang_tidy module_warnings sparse
