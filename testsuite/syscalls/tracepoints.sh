# shellcheck shell=bash disable=SC2016
# needs: root
# The events of tracefs's `syscalls` folder, by their own names.
run stap -e 'probe kernel.trace("syscalls:sys_enter_chdir") {
		if (pid() == target()) printdln(" ", pp(), user_string($filename), syscall_name($__syscall_nr)) }
	probe kernel.trace("sys_exit_chdir") { if (pid() == target()) println($ret) }' \
	-c "sh -c 'cd /nowhere 2>/dev/null; true'"
check_output "entry and exit" $'kernel.trace("syscalls:sys_enter_chdir") /nowhere chdir\n-2'
run stap -l 'kernel.trace("syscalls:sys_*_openat")'
check_output "a wildcard" $'kernel.trace("syscalls:sys_enter_openat")\nkernel.trace("syscalls:sys_exit_openat")'
