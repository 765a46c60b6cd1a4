# shellcheck shell=bash
# needs: stock
# A kprobe follows only some calls at a time to their return.  The others are counted as skipped.

# check_total NAME POINT
check_total() {
	run stap -e "global calls, returns
		probe $2 { calls++ }
		probe $2.return { returns++ }
		probe end { println(calls - returns) }" -c 'pending wide 60'
	local warning="WARNING: Number of errors: 0, skipped probes: $OUT"
	# Some kernels follow them all.
	((OUT)) || warning=''
	check_equal "$1" "$STATUS $ERR" "0 $warning"
}

check_total "too many to give each its room" \
	'kprobe.{function("__*_sys_*sigtimed*"),function("__*_sys_*xattr"),function("__*_sys_mq_*")}'

# check_all NAME POINT
check_all() {
	run stap -e "global returns probe $2 { returns += pid() == target() } probe end { println(returns) }" \
		-c 'pending wide 60'
	check_output "$1" 60
}

check_all "a single function has room for all" 'kernel.function("'"$SYSCALL_PREFIX"'rt_sigtimedwait").return'
check_all "by kprobe too" 'kprobe.function("'"$SYSCALL_PREFIX"'rt_sigtimedwait").return'
no_definitions() { ! grep -q . /sys/kernel/tracing/kprobe_events; }
check "which leaves nothing behind" no_definitions

stap -e 'probe begin { println("up") } probe kprobe.function("vfs_read").return { if (!pid()) exit() }' >up &
wait_for test -s up
kill -KILL $!
wait 2>/dev/null
check "even if stap is killed" wait_for no_definitions
