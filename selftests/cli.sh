#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What an operator sees.
source "$(dirname "$0")/lib/domain.sh"

# exits STATUS COMMAND...
exits()
{
	OUT=$("${@:2}" 2>&1)
	check_that "exit status of ${*:2}" $? -eq "$1"
}

test_status_screen()
{
	needs script dot || return
	domain pes=3 || return
	exits 0 ctl pe1
	check_that "the screen" "$OUT" = "$(cat <<-END
		PE      pe1 (id 1), 192.0.2.1, system 02:5e:00:00:00:01
		Status  ok

		Peer pe2 (id 2)
		  ICL      up  to2, encap mark
		  Session  up  192.0.2.2, synced
		  Backup   up  198.51.100.2

		Peer pe3 (id 3)
		  Backup  up  198.51.100.3

		GROUP  BOND  LOCAL  PEERS          RELAY        TRAFFIC  WHY
		1      g1    1/1    pe2:up pe3:up  operational  local
	END
	)"
	holds says $'\e\\[32mStatus' script -qc "mclagctl -n ${NS}pe1" /dev/null

	pull 2
	pull 1
	await status_says 1 'g1 +0/1 +pe2:down pe3:up +requesting +to2 > pe3 +g1m1: no-carrier'
	exits 1 ctl pe1
	holds says $'pe1 +===== +pe2 .*pe1 -> pe2 -> pe3 -> CE: group 1' ctl pe1 topology
	ctl pe1 topology dot > "$WORK/map.dot"
	holds says 'edge 3 CE' dot -Tplain "$WORK/map.dot"
	holds says '[0-9:.]{12}  group 1: ICL active-member \(carrier-lost\)' ctl pe1 log

	pull 3
	await status_says 1 'dropped +no member, and no ICL reaches the CE'
	exits 2 ctl pe1
	plug 1
	plug 2
	plug 3
}

# A device's name is any bytes but a few.
test_json_and_metrics()
{
	local name=$'a"b\\c\e[\xff' command

	needs python3 promtool && domain pes=3 || return
	ipn pe1 link add "$name" mtu 9000 type dummy
	check ctl pe1 icl set "$name"
	for command in status group icl peer mac check topology log metrics wait undrain keygen; do
		ctl pe1 -j -s $command > "$WORK/$command.json"
	done
	check python3 -c '
import glob, json, sys
docs = {path.split("/")[-1]: json.load(open(path)) for path in glob.glob(sys.argv[1] + "/*.json")}
assert len(docs) == 12
assert docs["icl.json"][1]["ifname"] == "a\"b\\c?[?"
assert docs["group.json"][0]["relay_state"] == "operational"
assert docs["peer.json"][0]["stats"]["received"] > 0' "$WORK"

	ctl pe1 metrics > "$WORK/metrics"
	check promtool check metrics < "$WORK/metrics"
	holds grep -qFx 'mclag_icl_alive{icl="a\"b\\c?[?"} 0' "$WORK/metrics"
	holds grep -qFx 'mclag_peer_session_up{peer="pe2"} 1' "$WORK/metrics"
	holds grep -q '^mclag_group_frames_total{group="1",action="filtered"} [1-9]' "$WORK/metrics"
	holds grep -qFx 'mclag_member_state{member="g1m1",group="1",state="usable"} 1' "$WORK/metrics"
	ipn pe1 link del "$name"

	check promtool check rules "$SELFTESTS/data/mclag-alerts.yml"
	while read -r name; do
		holds grep -q "^${name}[ {]" "$WORK/metrics"
	done < <(grep -o 'mclag_[a-z_]*' "$SELFTESTS/data/mclag-alerts.yml")
}

test_version_and_dump()
{
	local version section

	domain pes=3 || return
	version=$(< /sys/module/mclag/version)
	holds says "^mclagctl +$version.mclagd +$version.loaded module +$version.installed module +$version.*PE pe3 +$version" \
		ctl pe1 version
	check ctl pe1 dump "$WORK/dump"
	for section in '^\s*system-mac = ' '^Status  *ok' 'started as PE 1' 'bond mode 802.3ad' \
		'Partner Mac Address' "$(ce_mac) dev g1"; do
		holds grep -q "$section" "$WORK/dump"
	done
	holds not grep -qFf "$WORK/key" "$WORK/dump"
	check_refused exists ctl pe1 dump "$WORK/dump"

	echo 0.0.9 > "$WORK/version"
	holds says 'degraded: a reboot is pending.*loaded module is 0.0.9' unshare -m sh -c \
		"mount --bind $WORK/version /sys/module/mclag/version && mclagctl -n ${NS}pe1"
}

test_log_has_priorities()
{
	domain pes=3 || return
	reap pe1
	JOURNAL_STREAM=8:1 start_daemon 1
	await logged pe1 '^<6>session to PE 2: up'
	reap pe2
	await logged pe1 '^<4>session to PE 2: down'
	start_daemon 2
}

test_without_the_daemon()
{
	domain pes=3 || return
	reap pe1
	exits 1 ctl pe1
	holds says 'mclagd is not running.*ICL to2 alive on.*1 +g1 +1/1 +- +- +local' echo "$OUT"
	holds says $'\nmclag_daemon_up 0' ctl pe1 metrics
	check_refused "mclagd is not running" ctl pe1 peer show
	check_refused "mclagd is not running" ctl pe1 wait --timeout 0
	start_daemon 1
}

# completes LINE WORDS
completes()
{
	local COMP_WORDS COMP_CWORD COMPREPLY=()

	read -ra COMP_WORDS <<< "$1"
	[[ $1 != *" " ]] || COMP_WORDS+=("")
	COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
	_mclagctl
	check_that "completing \"$1\"" "${COMPREPLY[*]}" = "$2"
}

test_help_and_completion()
{
	local command commands

	exits 0 mclagctl help
	mapfile -t commands < <(awk '/^  [a-z]/ { print $1 }' <<< "$OUT")
	check_that commands ${#commands[@]} -gt 10
	for command in "${commands[@]}"; do
		holds says "^Usage: mclagctl $command" mclagctl "$command" help
		holds grep -q "^\*\*$command" "$SELFTESTS/data/mclagctl.rst"
	done
	holds says 'group add ID bond DEV' mclagctl group add help
	exits 3 mclagctl frobnicate
	exits 3 mclagctl group add

	source "$SELFTESTS/helper/dist/mclagctl.bash"
	completes "mclagctl -j m" "mac monitor metrics"
	completes "mclagctl group " "show add set del help"
	completes "mclagctl -n x group set 1 ho" "hold-time hop-limit hold"
	completes "mclagctl icl set lo encap " "mark none"
}

# As Notepad and a careless hand would leave it.
test_config_as_people_save_it()
{
	domain pes=3 || return
	printf %s "$(< "$WORK/key")" > "$WORK/key"
	{
		printf '\xef\xbb\xbf# PE 1\r\n'
		sed -E 's/^\s*(id|address|icl|bond) /    \U\1 /; s/\[group/[Group/; s/= mark/= MARK ; so/
			s/$/\r/' "$WORK/pe1.conf"
	} > "$WORK/saved.conf"
	reap pe1
	spawn_in pe1 pe1 mclagd -c "$WORK/saved.conf"
	await healthy
	check ctl pe1 check
}

tests_run status_screen json_and_metrics without_the_daemon config_as_people_save_it \
	version_and_dump log_has_priorities help_and_completion
