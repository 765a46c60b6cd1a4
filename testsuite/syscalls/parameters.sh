# shellcheck shell=bash
# needs: root
# $$parms has each parameter by its type, and syscall.* stays one handler with it.
script='probe syscall.* {
	if (pid() == target() && (name == "lseek" || name == "close" || name == "getppid"))
		printf("%s%s[%s]\n", thread_indent(0) == "" ? "?" : "", name, $$parms)
}'
check_equal "one handler" "$(stap -p3 -e "$script" | grep -c '^probe kernel.syscall')" 1
run stap -c 'activities files' -e "$script"
check_match "three parameters" "$OUT" 'lseek\[fd=0x[0-9a-f]+ offset=0xfa0 whence=0x0\]'

run stap -c 'activities files' -e 'global calls, wrong
	probe syscall.* {
		if (pid() != target() || !@defined($fd)) next
		calls++
		wrong += !isinstr($$parms . " ", sprintf("fd=%#x ", @choose_defined($fd, 0)))
	}
	probe end { printdln(" ", calls > 5, wrong) }'
check_output "each agrees with the variable" '1 0'
