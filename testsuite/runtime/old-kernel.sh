# shellcheck shell=bash
# needs: 5.10
for point in 'syscall.*' 'kernel.function("vfs_*")' 'kernel.trace("sched:*")' timer.profile \
	'process("trigger").function("main")' scheduler.ctxswitch ipmib.InNoRoutes vfs.read.return; do
	run stap -e "probe $point { println(execname(), ppid()) }"
	check_error "$point" 'need Linux 6.1'
	check_equal "$point: in one message" "$(grep -ciE '^(semantic )?(error|warning)' <<<"$ERR")" 1
done
run stap -e 'probe oneshot { println(6 * 7) }'
check_output "what needs no kernel still runs" 42
