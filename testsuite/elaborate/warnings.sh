# shellcheck shell=bash disable=SC2016

# warns NAME REGEX SCRIPT
warns() {
	run stap -p2 -e "$3"
	check_match "$1" "$STATUS $ERR" "^0 WARNING: $2"
	run stap -p2 -w -e "$3"
	check_equal "$1, with -w" "$STATUS $ERR" "0 "
}

warns "local" "never-assigned local variable 'cuont' \(similar: count\)" \
	'probe begin { count = 1; print(count + cuont) }'
warns "global" "never-assigned global variable 'g'" 'global g probe begin { print(g + 1) }'
warns "assignment" "Eliding assignment to 'x'" 'probe begin { x = $missing; exit() }'
warns "expression" "Eliding side-effect-free expression" 'global x probe begin { x++; x == 2 }'
warns "probe" "side-effect-free probe" 'probe begin { x = x + pid() }'
warns "empty probe" "Probe 'end' has been elided" 'probe begin { exit() } probe end { pid() }'
warns "global that an alias assigns" "cross-file global variable reference.*'name'" \
	'global name probe syscall.getpid { print(name) }'

run stap -p2 -W -G g=1 -e 'global g probe begin { print(g + 1) }'
check_equal "-G assigns" "$STATUS $ERR" "0 "
run stap -p2 -W -e 'probe a = begin { x = 1 } probe a { exit() } probe a { print(x) }'
check_equal "one use of an alias's variable is enough" "$STATUS $ERR" "0 "
