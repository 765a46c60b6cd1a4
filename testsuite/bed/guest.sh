# shellcheck shell=bash
# The guests are what the other tests take them to be.
# needs: stock
[[ $GUEST == unstable ]] || check_match "the kernel is of the series asked for" "$(uname -r)" "^${GUEST}[.+]"
check "it has kprobes" test -d /sys/bus/event_source/devices/kprobe
check_equal "its DWARF is hidden" "$(ls -A /usr/lib/debug/boot)" ""
if [[ $GUEST == 6.12 ]]; then
	check_match "it preempts" "$(</sys/kernel/debug/sched/preempt)" '\(full\)'
fi
