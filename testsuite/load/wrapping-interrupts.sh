# shellcheck shell=bash
# needs: stock
# An array that may wrap, and does not, skips no interrupt of a handler that is using it.
run stap -c 'crowd calls 2 2000' -e '
global counts%
probe syscall.getppid { if (pid() == target()) for (round = 0; round < 50; round++) counts["calls"]++ }
probe timer.profile { counts["samples"]++ }
probe end { println(counts["calls"], " ", counts["samples"] > 0) }'
check_output "samples and calls add to one array" "200000 1"
