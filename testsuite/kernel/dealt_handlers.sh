# shellcheck shell=bash disable=SC2016
# needs: stock
# timeout: 240
# Handlers with too many arrays for one program all run, in source order, on every kind of event.
count=20
arrays() { seq -s "$2" -f "a$1_%g$3" $count; }
# run_three POINT [TEST]
run_three() {
	local script='global turn, late, hits' handler
	for handler in 0 1 2; do
		script+="
		global $(arrays $handler ', ' '[2]')
		probe $1 {
			if (pid() != target() || !(${2:-1})) next
			late += turn[tid()]++ % 3 != $handler
			hits[$handler]++
			$(arrays $handler '; ' '[0]++')
		}
		probe end { late += $(arrays $handler ' + ' '[0]') != $count * hits[0] }"
	done
	run stap -c 'crowd calls 2 500' -e "$script"' probe end { println(late, " ", hits[0]) }'
}
# in_turn POINT HITS [TEST]: HITS is a regular expression.
in_turn() {
	run_three "$1" "${3:-}"
	check_match "$1" "$STATUS $OUT$ERR" "^0 0 $2\$"
}

in_turn syscall.getppid 1000
in_turn syscall.getppid.return 1000 '@entry(tid()) == tid()'
in_turn 'kernel.trace("sched_process_exit")' 3
in_turn "kernel.function(\"${SYSCALL_PREFIX}getppid\")" 1000
in_turn 'process.function("work")' 1000
in_turn 'process.function("work").return' 1000 '@entry(tid()) == tid()'
in_turn process.thread.begin 2

# A second program would run out of turn, or get samples of its own.  These stay in one while they fit.
count=15
in_turn "kernel.function(\"${SYSCALL_PREFIX}getppid\").return" 1000 '@entry(tid()) == tid()'
in_turn timer.profile.freq.hz\(1000\) '[1-9][0-9]*'
in_turn 'perf.sw.page_faults.sample(1)' '[1-9][0-9]*'
count=20
run_three timer.profile
check_error "and are refused beyond that" "more arrays than the kernel allows.* at <input>:3:"
