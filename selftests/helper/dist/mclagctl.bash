# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion for mclagctl. The words come from its own help.

_mclagctl()
{
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local i words=() choices usage

	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		-n | -netns) ((++i)) ;;
		-*) ;;
		*) words+=("${COMP_WORDS[i]}") ;;
		esac
	done
	usage=$("${COMP_WORDS[0]}" "${words[@]:0:1}" help 2> /dev/null)

	if [[ $previous == -n || $previous == -netns ]]; then
		choices=$(ls /run/netns 2> /dev/null)
	elif [[ $current == -* ]] && ((${#words[@]} == 0)); then
		choices="-json -pretty -stats -details -color -netns"
	elif ((${#words[@]} == 0)); then
		choices="$(awk '/^  [a-z]/ { print $1 }' <<< "$usage") help"
	elif ((${#words[@]} == 1)); then
		choices="$(awk '/^Usage/ { print $4 }' <<< "$usage" | tr -d '[]' | grep '^[-a-z]') help"
	elif [[ $usage == *"$previous DEV"* ]]; then
		choices=$(ls /sys/class/net)
	elif [[ $usage =~ \[$previous\ ([a-z]+\|[a-z|]+)\] ]]; then
		choices=${BASH_REMATCH[1]//|/ }
	else
		choices=$(awk -v verb="${words[1]}" '/^Usage/ { here = $4 == verb } here' <<< "$usage" |
			  grep -oE '\[[a-z-]+|bond' | tr -d '[')
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -F _mclagctl mclagctl
