# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the guests need is fetched once, from the host's Debian mirror, and kept.

VM=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck disable=SC2034 # for those who source this
TOP=$(realpath "$VM/../..")
CACHE=${MCLAG_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mclag}
KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg
mkdir -p "$CACHE"

# sources SUITE...: as lines of sources.list
sources()
{
	local mirror suite

	# shellcheck disable=SC2016
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	for suite; do
		echo "deb [signed-by=$KEYRING] ${mirror:?no Debian mirror is configured} $suite main"
	done
}

# cached DIR COMMAND...: runs COMMAND to make DIR, unless that has been done
cached()
{
	[ ! -e "$1/.ready" ] || return 0
	(
		flock 9
		[ ! -e "$1/.ready" ] || exit 0
		rm -rf "$1"
		mkdir "$1"
		"${@:2}" >&2
		touch "$1/.ready"
	) 9> "$1.lock"
}

# checksum TEXT...: to name a cached directory after what went into it
checksum()
{
	cksum <<< "$*" | cut -d' ' -f1
}

# debian_tree DIR "SUITE..." "PACKAGE..." [MMDEBSTRAP-OPTION]...
# Through tar, so that the files are the caller's own.
debian_tree()
{
	local suites

	read -ra suites <<< "$2"
	apt-config dump | grep ^Acquire:: > "$1.apt"
	sources "${suites[@]}" |
		mmdebstrap --quiet --variant=apt --format=tar --include="$3" --aptopt="$1.apt" \
			--dpkgopt=force-unsafe-io "${@:4}" "${suites[0]}" - - |
		tar -xC "$1" --exclude='./dev/*'
}
