# shellcheck shell=bash
# needs: stock
# Kernel stacks and symbols, against /proc/kallsyms.
module_symbol=$(grep -m 1 ' [tT] ovl_open\s' /proc/kallsyms)
run stap -e '
global stacks
probe kernel.function("__task_pid_nr_ns") {
	if (pid() != target() || execname() != "scenes") next
	printf("at %p %s %s %s\n", addr(), probefunc(), symname(addr()), modname(addr()))
	printf("caller %s %d\n", caller(), stack(1) == caller_addr())
	printf("callers %s\n", callers(1))
	print_backtrace()
	stacks[backtrace()]++
}
probe kernel.function("__task_pid_nr_ns").return {
	if (pid() == target() && execname() == "scenes")
		printf("back in %s %s\n", probefunc(), symname(caller_addr()))
}
probe end {
	foreach (stack in stacks) print(sprint_stack(stack_top(stack, 2)))
	printf("module %s %s\n", symdata($1 + 4), modname($1))
}' "0x${module_symbol%% *}" -c 'scenes parent'
address=0x$(grep -m 1 ' __task_pid_nr_ns$' /proc/kallsyms | cut -d ' ' -f 1)
hex='0x[0-9a-f]+' call='_[a-z0-9_]*sys_set_tid_address' newline=$'\n'
check_equal 'no warning' "$STATUS$ERR" 0
check_match 'the probed place' "$OUT" "^at ${address:0:-1}[0-9a-f] __task_pid_nr_ns __task_pid_nr_ns kernel"
check_match 'caller' "$OUT" "${newline}caller $call $hex 1$newline"
check_match 'callers' "$OUT" "${newline}callers $hex $hex $newline"
check_match 'print_backtrace' "$OUT" \
	"$newline $hex : __task_pid_nr_ns\\+$hex/$hex \\[kernel\\]$newline $hex : $call\\+.* : entry_SYSCALL_64"
check_match 'a return probe' "$OUT" "${newline}back in $call $call$newline"
check_match 'a stored stack' "$OUT" "${newline}__task_pid_nr_ns\\+$hex \\[kernel\\]$newline$call\\+$hex \\[kernel\\]${newline}module"
check_match 'a module' "$OUT" "module ovl_open\\+0x4/$hex \\[overlay\\] overlay$"
