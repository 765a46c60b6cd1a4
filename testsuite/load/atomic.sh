# shellcheck shell=bash
# needs: root
# timeout: 120
# A handler is atomic against other handlers, in the kernel and in the interpreter.
calls=5000
[[ -z $GUEST ]] || calls=600
events=$((16 * calls))

run stap -c "swarm 16 $calls" -e '
global a, b, torn
probe process.function("hit") { if (a != b) torn++; a = a + 1; b = b + 1 }
probe end { printf("%d %d %d\n", torn, a, b) }'
check_output "nothing is torn or skipped" "0 $events $events"

run stap -c "swarm 16 $calls" -e '
global a, b, by_timer, torn, halves
probe process.function("hit") {
	if (a != b || halves[0] != halves[1]) torn++
	a = a + 1; b = b + 1; halves[0] = a; halves[1] = b
}
probe timer.ms(20) {
	if (a != b || halves[0] != halves[1]) torn++
	a = a + 1; b = b + 1; halves[0] = a; halves[1] = b; by_timer++
}
probe end { printf("%d %d %d\n", torn, a - by_timer, by_timer > 0) }'
check_equal "nor by a timer" "$STATUS $OUT" "0 0 $events 1"

run stap -vv -c "swarm 16 $calls" -e '
global counts, total
probe process.function("hit") {
	key = long_arg(2) % 5
	counts[key] = counts[key] + 1
	if (counts[key] == 7) { total += 7; delete counts[key] }
}
probe end { foreach (key in counts) total += counts[key]; println(total) }'
check_equal "a lock for each key is as exact" "$STATUS $OUT" "0 $events"
check "and is all that such a handler takes" grep -q "takes a lock for one key of 'counts'" <<<"$ERR"

run stap -c "swarm 16 $calls" -e '
global doubles, reads, wrong
probe process.function("hit") {
	key = long_arg(2) % 3
	if (long_arg(1) % 2) delete doubles[key]
}
probe process.function("hit").return { doubles[tid() % 3] = tid() % 3 * 2 + 2 }
probe process.function("hit") {
	key = long_arg(2) % 3
	value = doubles[key]
	if (value && value != key * 2 + 2) wrong++
	reads++
}
probe end { printf("%d %d\n", wrong, reads) }'
check_equal "a read never finds another key's value" "$STATUS $OUT" "0 0 $events"

run stap -c "swarm 16 $calls" -e '
global members, a, b, torn
probe process.function("hit") { if (long_arg(1) % 2) delete members[1] }
probe process.function("hit").return { members[1] = 1 }
probe process.function("hit") {
	if (pid() == target() && a != b) torn++
	step = (1 in members) + 1; a = a + step; b = b + step
}
probe end { printf("%d %d %d\n", torn, a == b, a > 0) }'
check_equal "a read beside the lock leaves the rest atomic" "$STATUS $OUT" "0 0 1 1"

run stap -c "swarm 16 $calls" -e '
global first, second
probe process.function("hit") { key = long_arg(2); first[key % 1000] = tid(); second[key % 1000] = tid() }
probe end { foreach (key in first) mixed += first[key] != second[key]; println(mixed) }'
check_output "the stores of two handlers do not mix" 0

run stap -c "swarm 16 $calls" -e 'global serial probe process.function("hit") { println(++serial) }'
check_output "output comes in the order in which handlers took effect" "$(seq $events)"
