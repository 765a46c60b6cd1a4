# shellcheck shell=bash
# needs: stock
# Kernel stacks and symbols, against /proc/kallsyms.
symbols=$(grep -wE 'ovl_open|vfs_write|ksys_write' /proc/kallsyms)
address_of() { echo "0x$(grep -w "$1" <<<"$symbols" | cut -d ' ' -f 1)"; }
run stap -e '
global stacks
probe kernel.function("vfs_write") {
	if (pid() != target()) next
	printf("at %d %s %s %s\n", addr() - $2 < 5, probefunc(), symname(addr()), modname(addr()))
	printf("caller %s %d\n", caller(), stack(1) == caller_addr())
	printf("callers %s\n", callers(1))
	print_backtrace()
	stacks[backtrace()]++
}
probe kernel.function("vfs_write").return {
	if (pid() == target()) printf("back in %s %s\n", probefunc(), symname(caller_addr()))
}
probe kernel.function("ksys_write").return {
	if (pid() == target()) printf("with arguments %d %s\n", @entry($fd), symname(caller_addr()))
}
probe end {
	foreach (stack in stacks) print(sprint_stack(stack_top(stack, 2)))
	printf("module %s %s\n", symdata($1 + 4), modname($1))
}' "$(address_of ovl_open)" "$(address_of vfs_write)" -c '/bin/echo written'
hex='0x[0-9a-f]+' newline=$'\n'
line() { check_match "$1" "$newline$OUT$newline" "$newline$2$newline"; }
check_equal 'no warning' "$STATUS$ERR" 0
line 'the probed place' 'at 1 vfs_write vfs_write kernel'
line caller "caller ksys_write $hex 1"
line callers "callers $hex $hex "
line print_backtrace " $hex : vfs_write\\+$hex/$hex \\[kernel\\]$newline $hex : ksys_write\\+.* : (entry_SYSCALL_64|el0t_64_sync).*"
line 'a return probe' 'back in ksys_write ksys_write'
line 'a return probe that reads an argument' 'with arguments 1 (__x64_sys_write|x64_sys_call|do_syscall_64|__arm64_sys_write|invoke_syscall)'
line 'a stored stack' "vfs_write\\+$hex \\[kernel\\]${newline}ksys_write\\+$hex \\[kernel\\]"
line 'a module' "module ovl_open\\+0x4/$hex \\[overlay\\] overlay"

# A loop puts more of the handler's own frames on the stack.
run stap -c '/bin/echo written' -e 'probe kernel.function("ksys_write").return {
	for (round = 0; pid() == target() && round < @entry($fd); round++)
		println(symname(caller_addr()))
}'
line 'a return probe that loops' '(__x64_sys_write|x64_sys_call|do_syscall_64|__arm64_sys_write|invoke_syscall)'
