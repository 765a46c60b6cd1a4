# shellcheck shell=bash
# needs: stock
# Many kprobes share a link where the kernel can do that, and each still knows which it is.
run stap -c 'swarm 3 1' -e '
global entries, returns
probe kprobe.function("__x64_sys_set*") { if (pid() == target()) entries[ppfunc()]++ }
probe kprobe.function("__x64_sys_set*").return { if (pid() == target()) returns[ppfunc()]++ }
probe end { foreach (name+ in entries) printf("%s %d %d\n", name, entries[name], returns[name]) }'
check_output "hits go to the right function" \
	$'__x64_sys_set_robust_list 4 4\n__x64_sys_set_tid_address 1 1'
