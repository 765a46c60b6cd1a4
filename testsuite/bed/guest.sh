# shellcheck shell=bash
# The guests are what the other tests take them to be.
# needs: stock
[[ $GUEST == unstable ]] || check_match "the kernel is of the series asked for" "$(uname -r)" "^${GUEST}[.+]"
check "it has kprobes" test -d /sys/bus/event_source/devices/kprobe
check_equal "its DWARF is hidden" "$(ls -A /usr/lib/debug/boot)" ""
[[ $GUEST-$HOSTTYPE != 6.12-x86_64 ]] || check_match "a mode of preemption is asked for" "$(</proc/cmdline)" preempt=
if [[ $(</proc/cmdline) =~ preempt=([a-z]+) ]]; then
	check_match "it preempts as asked" "$(</sys/kernel/debug/sched/preempt)" "\\(${BASH_REMATCH[1]}\\)"
fi
