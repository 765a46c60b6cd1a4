# shellcheck shell=bash
# needs: stock
# Debian's kernels keep perf events for CAP_SYS_ADMIN, so these have to do without.
with_two() { setpriv --bounding-set=-all,+bpf,+perfmon "$@"; }
check_equal "perf is restricted" "$(</proc/sys/kernel/perf_event_paranoid)" 3

run with_two stap -c 'crowd calls 1 300' -e 'probe syscall.getppid { if (pid() == target()) { print(ulong_arg(1)); println("") } }'
check_output "a system call's handler prints" "$(seq 0 299)"

# On arm64, functions need a perf event before Linux 6.4.
[[ $HOSTTYPE == x86_64 ]] || exit 0
run with_two stap -c 'crowd calls 1 2' -e '
probe kernel.trace("sched_process_exec") { if (pid() == target()) println(execname()) }
probe kernel.function("'"$SYSCALL_PREFIX"'kill").return { if (pid() == target()) println($return == 0) }'
check_output "so do those of a tracepoint and a function" $'crowd\n1\n1'
