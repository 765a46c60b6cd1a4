# shellcheck shell=bash
# Facts about stap itself and the machine, which take no privilege.

read -ra stat <"/proc/$BASHPID/stat"
script='probe oneshot { printdln("|", ppid(), pexecname(), pgrp(), sid(), euid(), egid(), is_myproc(),
	cmdline_args(1, 2, "+"), env_var("SETTING"), module_name(), registers_valid(), user_mode()) }'
SETTING=value run stap -m named -e "$script"
check_output identity \
	"$BASHPID|$(<"/proc/$BASHPID/comm")|${stat[4]}|${stat[5]}|$EUID|$(id -g)|1|-m+named|value|named|0|0"

read -r before </proc/loadavg
run stap -e 'probe oneshot { println(sprint_loadavg()) println(get_loadavg_index(2)) }'
read -r after </proc/loadavg
read -r one five fifteen whole <<<"${OUT//$'\n'/ }"
check_match 'load averages' "$before|$after" "$one $five $fifteen"
check_equal 'their whole part' "$whole" "${fifteen%.*}"

run stap -e 'probe oneshot { raise(10) }'
check_error 'raise needs guru mode' '-g'
