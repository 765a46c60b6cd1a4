# shellcheck shell=bash
# needs: root
# The two profilers print folded stacks that run from the program's start into the kernel.
total() { awk -v pattern="$1" '$0 ~ pattern { sum += $NF } END { print sum + 0 }' <<<"$OUT"; }

run stap "$SOURCE/examples/on-cpu.stp" -c 'scenes spin 600'
check_equal 'on the CPU: folded lines' "$STATUS $(grep -cvE '^[^;]+(;[^;]+)* [0-9]+$' <<<"$OUT")" '0 0'
check 'on the CPU: samples arrive' test "$(total ';spin')" -ge 20
check_equal 'on the CPU: all are whole' "$(total '^scenes;_start;.*;main;spin')" "$(total ';spin')"
check_equal 'on the CPU: none is cut in the vDSO, the PLT or the kernel' \
	"$(total '\\[cut\\];(\\[vdso|.*(clock_gettime|getgid))')" 0
check 'on the CPU: kernel frames follow' test "$(total ';spin;.*;(entry_SYSCALL_64[a-z_]*;do_syscall_64|el0_svc)')" -gt 0

run stap "$SOURCE/examples/off-cpu.stp" -c 'scenes nap'
slept=$(total '^scenes;_start;.*;main;nap;usleep;.*;do_nanosleep;schedule;__schedule(;__traceiter_sched_switch|;__bpf_trace_sched_switch)* [0-9]+$')
check_equal 'off the CPU: the sleep is found' "$STATUS $((slept > 150000))" '0 1'
