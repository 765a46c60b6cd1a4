# shellcheck shell=bash
# needs: root
# Eight threads overfill wrapping arrays.  None is skipped, and no update lands on another element.
calls=20000
[[ -z $GUEST ]] || calls=1000
run stap -c "swarm 8 $calls" -e '
global stored%[100], named%[3], added%[5], sampled%[1]
probe process.function("hit") {
	thread = long_arg(1); number = long_arg(2)
	stored[thread, number] = thread * 1000000 + number
}
probe process.function("hit") { key = long_arg(2) % 7; named[key] = sprint(key) }
probe process.function("hit") { key = long_arg(2) % 6; added[key] += 1000003 + 30 * key }
probe process.function("hit") { key = long_arg(2) % 3; sampled[key] <<< key }
probe end {
	foreach (value = [thread+, number] in stored) {
		kept++
		wrong += value != thread * 1000000 + number
		wrong += number < $1 - 1 && !([thread, number + 1] in stored)
	}
	foreach (name = key in named) { kept++; wrong += name != sprint(key) }
	foreach (sum = key in added) { kept++; wrong += sum <= 0 || sum % (1000003 + 30 * key) }
	foreach (key in sampled) { kept++; wrong += @min(sampled[key]) != key || @max(sampled[key]) != key }
	println(kept, " ", wrong)
}' "$calls"
check_output "each array holds its latest elements, with their own values" "109 0"

run stap -c 'trigger 25' -e '
global recent%[10]
probe begin { for (i = -10; i < 0; i++) recent[i] = 1 }
probe process.function("trigger") { if ($number < 4 || -6 in recent) recent[$number] = 1 }
probe end { foreach (key in recent) print(" ", key); println("") }'
check_output "what a begin probe stored is evicted first" " -5 -4 -3 -2 -1 0 1 2 3 4"
