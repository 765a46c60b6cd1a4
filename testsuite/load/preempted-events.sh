# shellcheck shell=bash
# needs: stock
# A handler that is preempted shuts out none of its CPU's other events.
threads=16 rounds=2500
events=$((threads * rounds))

# check_count NAME POINT CONDITION
check_count() {
	run stap -c "crowd calls $threads $rounds" -e "global events
		probe $2 { if (pid() == target() && $3) events[tid() % 4]++ }
		probe end { foreach (count = part in events) total += count; println(total) }"
	check_output "$1" $events
}

check_count "system calls" syscall.getppid 'execname() == "crowd"'
check_count "and their returns" syscall.kill.return 'retval == 0'
check_count "a kernel function" 'kernel.function("'"$SYSCALL_PREFIX"'getppid")' 1
check_count "its returns" 'kernel.function("'"$SYSCALL_PREFIX"'kill").return' '$return == 0'
# The target takes that lock at other times too.  A register has the number of its system call.
check_count "a tracepoint" 'kernel.trace("mmap_lock_start_locking")' \
	'!$write && $mm == @cast(task_current(), "task_struct")->mm && __builtin_user_register(%( arch == "arm64" %? 35 %: 15 %)) == syscall_num("mincore")'
