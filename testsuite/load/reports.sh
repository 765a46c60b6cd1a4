# shellcheck shell=bash
# needs: root
# Each event lands in exactly one report, and reporting skips no handler.
calls=15000
[[ -z $GUEST ]] || calls=1000
events=$((16 * calls))

# Prints the sum of the second column for each word in the first.
totals() {
	awk '{ sums[$1] += $2 } END { for (name in sums) printf "%s %d\n", name, sums[name] }' <<<"$OUT" | sort
}

# The pause makes sure of a report in between, however busy the machine is.
run stap -c "swarm 16 $((calls / 2)); sleep 0.3; swarm 16 $((calls / 2))" -e '
global scalar, whole, keyed, statistic, statistics
probe process("swarm").function("hit") {
	scalar++; whole[long_arg(1)]++; keyed[long_arg(2) % 50]++
	statistic <<< 1; statistics[execname(), long_arg(1)] <<< 1
}
probe timer.ms(10), end {
	println("scalar ", scalar); scalar = 0
	foreach (key in whole-) println("whole ", whole[key])
	delete whole
	for (key = 0; key < 50; key++) { println("keyed ", keyed[key]); delete keyed[key] }
	println("statistic ", @sum(statistic)); delete statistic
	foreach ([name, key] in statistics) println("statistics ", @count(statistics[name, key]))
	delete statistics
}'
check "there were several reports" test "$(grep -c '^scalar [1-9]' <<<"$OUT")" -gt 1
OUT=$(totals)
check_output "the reports of a timer add up" "keyed $events
scalar $events
statistic $events
statistics $events
whole $events"

run stap -c "swarm 16 $calls" -e '
global counts
probe process.function("hit") { if (++counts[long_arg(1)] < 0) println("impossible") }
probe timer.ms(10), end { foreach (key in counts) println("read ", counts[key]); delete counts }'
OUT=$(totals)
check_output "also of an array that the handler reads" "read $events"

run stap -c "swarm 16 $calls" -e "
global counts
function report() { foreach (key in counts-) println(\"event \", counts[key]); delete counts }
probe process.function(\"hit\") { counts[long_arg(1)]++; if (long_arg(2) == $calls / 2) report() }
probe end { report() }"
OUT=$(totals)
check_output "and those of a kernel handler" "event $events"
