# shellcheck shell=bash
# needs: stock
# What running a handler goes through is left out of wildcards, and refused by name.
exists() { grep -aq "$1" /sys/kernel/btf/vmlinux; }

run stap -l 'kernel.trace("sched:*")'
check_match "a wildcard has the others" "$OUT" sched_switch
check_no_match "but no tracepoint that recurses" "$OUT" need_resched
if exists btf_trace_sched_set_need_resched_tp; then
	run stap -g -p2 -e 'probe kernel.trace("sched_set_need_resched_tp") {}'
	check_error "which even a guru cannot name" "unsafe to probe.*overflows.*<input>:1:7"
fi

run stap -p2 -e 'probe kernel.trace("contention_end") { exit() }'
if exists rqspinlock_t; then
	check_equal "locks that cannot deadlock may be watched" "$STATUS" 0
else
	check_error "a tracepoint under a lock is refused" "unsafe to probe.*locks.*<input>:1:7"
	run stap -p2 -e 'probe kernel.function(%( arch == "arm64" %? "__raw_spin_lock_irq" %: "_raw_spin_unlock_irqrestore" %)) {}'
	check_error "as is a function" "unsafe to probe.*locks.*<input>:1:7"
fi

# The end of every handler calls it, if the task was preempted or a grace period waits.
run stap -c 'crowd calls 8 500' -e 'global calls
probe kernel.function("rcu_read_unlock_special")? { calls[0]++ }
probe process.function("work") { calls[1]++ }
probe end { println(calls[1]) }'
check_equal "a function that trampolines call can be probed" "$STATUS $OUT" "0 4000"
