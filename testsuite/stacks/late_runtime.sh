# shellcheck shell=bash
# needs: root
# Nothing depends on how soon stap gets to run: here it is stopped until the work is over.
# while_stopped COMMANDS
while_stopped() {
	echo "kill -STOP \$PPID; until grep -q '^State:.T' /proc/\$PPID/status; do :; done
		$1; kill -CONT \$PPID"
}
mark="probe process(\"$WORKLOADS/scenes\").function(\"mark\")"

run stap -e '
global calls, returns
'"$mark"' { calls[folded_ubacktrace(), fold_ustack(ucallers(2))]++ }
probe process("'"$WORKLOADS"'/scenes").function("main").return { returns++ }
probe end {
	foreach (count = [stack, top] in calls) printf("%d %s %s\n", count, stack, top)
	println(returns)
}' -c "$(while_stopped "scenes plugin $WORKLOADS/libplugin-one.so 50")"
check_match 'a library without a table yet, below a pending return probe' "$OUT$ERR" \
	$'^50 _start;[^ ]*;main;plugin_call;inner_one;mark plugin_call;inner_one;mark\n1$'

[[ -z $GUEST ]] || exit 0
run stap -e 'probe syscall.getppid { if (pid() == target()) println(usymname(ustack(2))) }' -c 'scenes parent'
check_output 'ustack() works from the start of the command' main

run stap -e '
global calls[20000]
'"$mark"' { calls[ubacktrace()]++ }
probe end {
	foreach (stack in calls) whole += isinstr(sprint_ustack(stack), "\n_start+")
	println(whole)
}' -c "$(while_stopped 'scenes paths 16384')"
check_output 'more stacks than the ring holds' 16384
