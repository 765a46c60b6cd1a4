# shellcheck shell=bash
# needs: stock
# Many kprobes share a link where the kernel can do that, and each still knows which it is.
run stap -c 'swarm 3 1' -e '
global entries, returns
probe kprobe.function("'"$SYSCALL_PREFIX"'set*") { if (pid() == target()) entries[ppfunc()]++ }
probe kprobe.function("'"$SYSCALL_PREFIX"'set*").return { if (pid() == target()) returns[ppfunc()]++ }
probe end { foreach (name+ in entries) printf("%s %d %d\n", name, entries[name], returns[name]) }'
check_output "hits go to the right function" \
	"${SYSCALL_PREFIX}set_robust_list 4 4"$'\n'"${SYSCALL_PREFIX}set_tid_address 1 1"
