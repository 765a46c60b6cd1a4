# shellcheck shell=bash
# needs: root host
# The examples that need only tracepoints and uprobes, each confined to a workload.

# example NAME COMMAND [ARGUMENT...]
example() {
	run stap "$SOURCE/examples/$1.stp" -c "$2" "${@:3}"
	[[ $STATUS$ERR == 0 ]] || fail "$1.stp" "exit status $STATUS" "$ERR"
}

count() {
	grep -cE "$1" <<<"$OUT"
}

example open-snoop 'cat /dev/null'
check_match open-snoop.stp "$OUT" ' cat +[0-9]+ +"/dev/null"'
example open-snoop 'sh -c "test -e x; (: </absent) 2>&-; : </dev/null"' -G failures=1
check_equal 'open-snoop.stp, failures' "$(count ' -2 \(ENOENT\) +"/absent"') $(count /dev/null)" '1 0'

example exec-snoop 'activities processes'
check_equal exec-snoop.stp "$(count "^ *[0-9]+ +[0-9]+ +$UID activities fail$")" 3

example exit-snoop 'activities processes'
check_equal exit-snoop.stp "$(count ' 0m[0-9.]+s status 3$') $(count 'status 0$')" '3 1'

example signal-snoop 'activities signals processes' -G only=SIGCHLD
check_equal signal-snoop.stp "$(count '^exe\([0-9]+\) sent SIGCHLD to activities') $(count SIGUSR)" '3 0'

example syscall-errors 'activities processes'
check_equal syscall-errors.stp "$(count '^ +3 activities +execve +ENOENT$')" 1

example syscall-trace 'activities files'
check_match syscall-trace.stp "$OUT" ' lseek\([0-9]+, 4000, SEEK_SET\) = 4000'

example run-queue-latency 'activities processes'
check 'run-queue-latency.stp' test "${OUT%% *}" -ge 6

example page-faults 'activities memory'
check_match page-faults.stp "$OUT" 'activities +[1-9][0-9]* +[1-9][0-9]*'

example call-graph 'trigger 2' 'process.{function("main"),function("trigger")}'
check_match call-graph.stp "$OUT" \
	'^ +0 trigger\([0-9]+\): -> main count=0x2 .*:   -> trigger number=0x1.*:   <- trigger .*: <- main return=0x0$'

example function-latency 'trigger 25' 'process.function("trigger")'
check_match function-latency.stp "$OUT" '^trigger: 25 calls, [1-9][0-9]* ns on average'

example malloc-sizes 'dd if=/dev/null of=/dev/null status=none'
check_match malloc-sizes.stp "$OUT" '^[1-9][0-9]* calls, [1-9][0-9]* bytes.*@ '
