# shellcheck shell=bash
# needs: root
# Sixteen threads add to a scalar, to elements that they race to create, and to statistics.
calls=62500
[[ -z $GUEST ]] || calls=2000
run stap -c "swarm 16 $calls" -e '
global events, sum, by_thread, by_number, values, values_by_parity
probe process.function("hit") {
	thread = long_arg(1); number = long_arg(2)
	events++; sum += number
	by_thread[thread]++; by_number[number % 500] += 2
	values <<< number; values_by_parity[thread % 2] <<< number
}
probe end {
	printf("%d %d\n", events, sum)
	foreach (count = thread+ in by_thread) printf("%d ", count)
	foreach (count = number in by_number) { keys++; if (count != events / 250) wrong++ }
	printf("\n%d %d\n", keys, wrong)
	printf("%d %d %d %d\n", @count(values), @sum(values), @min(values), @max(values))
	foreach (parity+ in values_by_parity)
		printf("%d %d\n", @count(values_by_parity[parity]), @sum(values_by_parity[parity]))
}'
sum=$((calls * (calls - 1) / 2))
check_output "every event is counted, and none skipped" "$((16 * calls)) $((16 * sum))
$(for _ in {1..16}; do printf '%d ' "$calls"; done)
500 0
$((16 * calls)) $((16 * sum)) 0 $((calls - 1))
$((8 * calls)) $((8 * sum))
$((8 * calls)) $((8 * sum))"

# The variance of 0 to calls - 1, sixteen times over.
run stap -c "swarm 16 $calls" -e 'global values
probe process.function("hit") { values <<< long_arg(2) }
probe end { println(@variance(values)) }'
check_output "the variance does not depend on the order" \
	"$((16 * calls * (calls * calls - 1) / 12 / (16 * calls - 1)))"

run stap -vv -c "swarm 16 $calls" -e 'global values, by_parity
probe process.function("hit") { values <<< -long_arg(2); by_parity[long_arg(1) % 2] <<< long_arg(2) % 100 }
probe timer.ms(50) { if (@count(values)) seen = @percentile(values, 50) }
probe end { printdln(" ", @percentile(values, $1 - 100, $1), @percentile(by_parity[0], 99), @percentile(by_parity[1], 7)) }' \
	"$calls"
check_equal "percentiles count every sample" "$STATUS $OUT" "0 -100 98 6"
check_no_match "and take no lock" "$ERR" "takes a lock"
