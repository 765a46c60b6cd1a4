# shellcheck shell=bash
# needs: root
# Samples give more kernel stacks than a STACK_TRACE map can keep apart.  Each must be the one that a
# walk of the same event gives frame by frame.
run stap -e '
global counts[50000]
probe timer.profile {
	if (pid() == target() && !user_mode())
		counts[backtrace(), callers(126), stack(0) == addr()]++
}
probe end {
	foreach ([stored, walked, starts_there] in counts) {
		stacks++
		wrong += stored != walked || !starts_there || stored == ""
	}
	printf("%d %d\n", stacks > 5, wrong)
}' -c 'scenes spin 500'
check_output 'kernel stacks are neither dropped nor merged' '1 0'
