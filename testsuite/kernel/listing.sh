# shellcheck shell=bash
# shellcheck disable=SC2016
run stap -L 'kernel.trace("sched_switch")'
check_output "a tracepoint's parameters" 'kernel.trace("sched:sched_switch") $preempt:bool $prev:struct task_struct* $next:struct task_struct* $prev_state:unsigned int'
run stap -l 'kernel.trace("raw_syscalls:*")'
check_output "a system's tracepoints" $'kernel.trace("raw_syscalls:sys_enter")\nkernel.trace("raw_syscalls:sys_exit")'
run stap -L 'kernel.function("vfs_write").return'
check_output "a function's parameters" 'kernel.function("vfs_write").return $return:ssize_t $file:struct file* $buf:char const* $count:size_t $pos:loff_t*'
run stap -l 'kernel.function("ksys_?read64")'
check_output "a wildcard" 'kernel.function("ksys_pread64")'
run stap -L 'syscall.close'
check_output "a system call" 'syscall.close name:string fd:long argstr:string $fd:int'
run stap -l 'perf.sw.page_faults*'
check_output "counters" $'perf.sw.page_faults\nperf.sw.page_faults_maj\nperf.sw.page_faults_min'
run stap -L 'input.*'
check_output "input" $'input.char char:string $value:string\ninput.line line:string $value:string'

wanted=$(sed -n 's/^#define __NR_\([a-z_0-9]*\) .*/syscall.\1/p' /usr/include/*/asm/unistd_64.h | sort)
for family in syscall nd_syscall tp_syscall; do
	got=$(stap -l "$family.*.return" | sed 's/^.._sys/sys/; s/\.return$//' | sort)
	check_equal "$family has every call in the headers" "$(comm -23 <(echo "$wanted") <(echo "$got"))" ''
done
