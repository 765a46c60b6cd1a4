# shellcheck shell=bash
# Each tick of a timer runs, or is counted as skipped.

# Prints the ticks that ran, which the script has warned of, plus those that were skipped.
all_ticks() {
	grep -oE '(ticks|skipped probes:) [0-9]+' errors | awk '{ sum += $NF } END { print sum + 0 }'
}

counting='global ticks probe timer.ms(1005) { exit() } probe end { warn(sprint("ticks ", ticks)) }'

stap -e "$counting"' probe timer.ms(10) { printf("%9000d\n", ++ticks) }' 2>errors | { sleep 0.8 && wc -l >lines; }
check_equal "ticks are made up for when the reader is slow" "$(<lines) $(<errors)" "100 WARNING: ticks 100"

# Each tick takes far longer than its period.  The run cannot end before 1,005 ms.
stap -DMAXACTION=1000000000 -e "$counting"'
	probe timer.ms(1) { ticks++; for (finish = gettimeofday_ms() + 100; gettimeofday_ms() < finish;) {} }' 2>errors
check "a timer that cannot keep up has ticks skipped" grep -q 'skipped probes: [1-9]' errors
check "and none is missing" test "$(all_ticks)" -ge 1004

stap -e 'global ticks probe timer.ms(10) { if (!ticks++) println("begun") }
	probe end { warn(sprint("ticks ", ticks)) }' >lines 2>errors &
tracer=$!
wait_for grep -q begun lines
kill -STOP $tracer
sleep 1.5
kill -TERM $tracer
kill -CONT $tracer
wait $tracer
check "ticks that were due when the run was ended are counted" test "$(all_ticks)" -ge 150
