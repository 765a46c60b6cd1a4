# shellcheck shell=bash
# needs: root
# Inside a container, ids are those of its processes, and all handlers read the same clocks.
# shellcheck disable=SC2016 # the scripts have variables of their own
require unshare

run unshare -pf --mount-proc stap -c "sh -c '(exit); exit'" -e 'global own, forks, seen
probe begin { own = pid() == stp_pid() && tid() == pid() }
probe kprocess.create { if (pid() == target()) forks += new_pid == target() + 1 && pid2task(new_pid) == task }
probe syscall.exit_group {
	if (pid() == target())
		seen = sprintf("%d %d %d %d", tid(), ppid(), task_current()->tgid, target_set_pid(pid()))
}
probe end { printdln(" ", own, stp_pid(), target(), forks, seen) }'
check_match "ids are the namespace's own" "$STATUS$ERR $OUT" '^0 1 1 ([0-9]{1,2}) 1 ([0-9]+) 1 ([0-9]+) 1$'
check_equal "and agree" "${BASH_REMATCH[2]} ${BASH_REMATCH[3]}" "${BASH_REMATCH[1]} ${BASH_REMATCH[1]}"

(wait_for test -e go && exec trigger 1) &
outsider=$!
run unshare -pf --mount-proc stap -e 'global released
probe timer.ms(20) { if (!released++) system("touch go") }
probe process("'"$WORKLOADS"'/trigger").function("trigger") { if (pid() == -$1) { println(pid()); exit() } }' "$outsider"
check_output "a process outside has the negative of its id" "-$outsider"

run unshare -Tf --monotonic 100000 --boottime 200000 stap -c 'trigger 1' -e 'global wall, monotonic
probe begin { wall = gettimeofday_s(); monotonic = ktime_get_ns() }
probe process.function("trigger") {
	printdln(" ", (wall - $1) / 3600, (gettimeofday_s() - wall) / 3600, (ktime_get_ns() - monotonic) / 3600000000000)
}' "$(date +%s)"
check_output "clocks agree in a time namespace" "0 0 0"
