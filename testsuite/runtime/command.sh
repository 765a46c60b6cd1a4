# shellcheck shell=bash
# The command of -c.
script='probe begin { println("begin") } probe end { println("end") }'
run stap -e "$script" -c "printf '%s|\n' 'a  b' c"
check_output "it runs between begin and end, split as by a shell" $'begin\na  b|\nc|\nend'

run stap -e "$script" -c 'echo one | tr a-z A-Z; echo two'
check_output "a shell runs it if it needs one" $'begin\nONE\ntwo\nend'

run stap -e 'probe begin { println(target()) }' -c 'readlink /proc/self'
check_equal "target() is its process id" "${OUT%$'\n'*}" "${OUT#*$'\n'}"

run stap -e "$script" -c 'sh -c "exit 3"'
check_error "its failure fails the run" 'WARNING: Child process exited with status 3'
check_equal "after the end probes" "$OUT" $'begin\nend'

run stap -e "$script" -c "sh -c 'kill -SEGV \$\$'"
check_error "so does its death" 'Child process exited with signal 11'

run stap -e "$script" -c no-such-program
check_error "a missing one is an error" "no-such-program"
check_equal "before anything runs" "$OUT" ''

run stap -e 'probe begin { error("early") }' -c 'touch started'
check "it is not started after an error in begin" test "$STATUS" = 1 -a ! -e started

run stap -e "$script" -c "grep -E '^Sig(Ign|Blk)' /proc/self/status"
check_output "it gets the signal settings that we were given" \
	"$(echo begin && grep -E '^Sig(Ign|Blk)' /proc/self/status && echo end)"

run stap -e "$script" -c 'ls /proc/self/fd'
check_output "and none of our descriptors" "$(echo begin && ls /proc/self/fd && echo end)"

run stap -e 'probe oneshot { println(target()) }' -x 4194303
check_equal "-x warns of a process that does not exist" "$STATUS $OUT $ERR" \
	'0 4194303 WARNING: there is no process 4194303 for -x'
