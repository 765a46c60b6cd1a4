# shellcheck shell=bash
# needs: root host
# Functions that act on the target, or that show what only a real one has.

run stap -g -c 'trigger 3' -e 'probe process.function("trigger") { println(long_arg(1)) raise(15) }'
check_equal 'raise stops the target at once' "$OUT" 0
check_match 'with that signal' "$ERR" 'signal 15'

run stap -c 'trigger 2' -e 'probe process.function("trigger") { if (long_arg(1)) print_regs() }'
check_match print_regs "$OUT" '^RIP: 0{10}[0-9a-f]{6}.* RDI: 0{15}1.*CS: 0033 SS: 002b$'

run stap -c trigger -e 'probe process.function("trigger") { println(register("xyz")) }'
check_error 'an unknown register' 'Unknown register: xyz'

run stap -c 'activities processes' -e 'global reported
probe syscall.clock_nanosleep { if (target_set_pid(pid()) && !reported++) {
	printf("%d %d %d\n", stp_pid(), target(), pid())
	target_set_report()
} }'
read -r own target child <<<"$OUT"
check_output target_set_report "$own $target $child
target set:
$(printf '%s begat %s\n' "$own" "$target" "$target" "$child" | sort -n)"

# Inside, the workload is process 1 of user 7.
run stap -c 'unshare --pid --fork --map-user=7 --map-group=8 trigger' -e "
probe process(\"$WORKLOADS/trigger\").function(\"trigger\") {
	printdln(\" \", ns_pid() == pid(), ns_uid(), task_ns_tid(task_current()) == tid())
}"
check_output 'ids from outside a container' '1 0 1'

unshare --pid --fork --kill-child --map-user=7 --map-group=8 sleep 50 &
wait_for pgrep -x -P $! sleep >inside
run stap --target-namespaces "$(<inside)" -e "probe oneshot {
	task = pid2task($(<inside))
	printdln(\" \", task_ns_pid(task), task_ns_tid(task), task_ns_uid(task), task_ns_euid(task),
		task_ns_gid(task), task_ns_egid(task), ns_pid())
}"
check_output 'ids as a container sees them' '1 1 7 7 8 8 0'
{ kill -KILL $! && wait $!; } 2>/dev/null || true
