# shellcheck shell=bash
# needs: root
# A handler that is preempted finds its variables as it left them.
rounds=20000
[[ -z $GUEST ]] || rounds=2000

run stap -c "crowd calls 16 $rounds" -e 'global wrong, calls
probe process.function("work") {
	a = sprintf("%d-a", tid()); b = sprintf("%d-b", tid())
	c = sprintf("%d-a", tid()); d = sprintf("%d-b", tid())
	wrong += a != c || b != d; calls++
}
probe end { println(wrong, " ", calls) }'
check_output "strings, which routines build" "0 $((16 * rounds))"

run stap -c "crowd calls 16 $rounds" -e 'global seen
probe process.function("work") { seen[tid(), execname(), tid(), execname(), tid()]++ }
probe end {
	foreach (count = [a, first, b, second, c] in seen) right += a == b && b == c && first == second ? count : 0
	println(right)
}'
check_output "a key on the stack" $((16 * rounds))
