# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A cable is a veth pair. With $CARD it is two emulated cards under their real
# driver, which vm/qemu.sh has joined, and is pulled through the emulator's
# $MONITOR. Such a card, like many real ones, keeps its link when it is set down.

declare -A CARD_AT=()	# by "NS DEV", its number; a cable is 2N and 2N + 1
CABLE_COMMANDS=

if [[ -n ${CARD-} ]]; then
	exec {MONITOR_FD}> "$MONITOR"
	ip -br link | while read -r name _ address _; do
		[[ $address != 52:54:00:ca:4d:* || $name == card* ]] ||
			echo "link set $name name card$((16#${address##*:}))"
	done | ip -batch -
fi

# cable NS DEV NS DEV [IP-LINK-OPTION]...: options are for the second end
cable()
{
	local card=${#CARD_AT[@]}

	if [[ -z ${CARD-} ]]; then
		CABLE_COMMANDS+="link add $2 netns $NS$1 type veth peer name $4 netns $NS$3 ${*:5}"$'\n'
		return
	fi
	CARD_AT[$1 $2]=$card CARD_AT[$3 $4]=$((card + 1))
	CABLE_COMMANDS+="link set card$card netns $NS$1 name $2 mtu 1500"$'\n'
	CABLE_COMMANDS+="link set card$((card + 1)) netns $NS$3 name $4 mtu 1500 ${*:5}"$'\n'
}

# One process lays them all.
cables_commit()
{
	local commands=$CABLE_COMMANDS

	CABLE_COMMANDS=
	ip -batch - <<< "$commands"
}

# set_link NS DEV on|off: at both ends
set_link()
{
	local card=${CARD_AT[$1 $2]}

	printf "set_link card%d $3\n" "$card" $((card ^ 1)) >&"$MONITOR_FD"
}

# unplug NS DEV
unplug()
{
	if [[ -n ${CARD_AT[$1 $2]-} ]]; then
		set_link "$1" "$2" off
	else
		check ipn "$1" link set "$2" down
	fi
}

replug()
{
	if [[ -n ${CARD_AT[$1 $2]-} ]]; then
		set_link "$1" "$2" on
	else
		ipn "$1" link set "$2" up
	fi
}

# A deleted namespace would give them back too, but later and under other names.
cards_return()
{
	local place

	for place in "${!CARD_AT[@]}"; do
		set_link "${place% *}" "${place#* }" on
		ipn "${place% *}" link set "${place#* }" netns 1 name "card${CARD_AT[$place]}"
	done
	CARD_AT=()
}
