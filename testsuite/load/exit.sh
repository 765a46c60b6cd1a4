# shellcheck shell=bash
# needs: root
# timeout: 120
# Of the handlers that are on their way to exit() at the same time, only one runs.
swarm 4 100000000000 &
busy=$!
trap 'kill $busy' EXIT

# Long enough for a thread on another CPU to start its handler meanwhile.
dawdle='for (round = 0; round < 200000; round++) { }'
race() {
	run stap -w -DMAXACTION=1000000 -x $busy -e "global hits, counts $1"
}

race 'probe process("swarm").function("hit") { hits++; '"$dawdle"' exit() }
probe end { println(hits) }'
check_output "a count before exit() is 1" 1

race 'probe process("swarm").function("hit") { println("last"); '"$dawdle"' exit() }'
check_output "a line before exit() is printed once" last

race 'function finish() { '"$dawdle"' exit() }
probe process("swarm").function("hit") { counts[tid()]++; if (long_arg(2) >= 0) finish() }
probe process("swarm").function("hit").return { hits++; finish() }
probe end { foreach (thread in counts) hits += counts[thread]; println(hits) }'
check_output "also by different handlers, under a condition and in a function" 1

race 'probe process("swarm").function("hit") { counts[tid()]++; if (++hits == 100) { '"$dawdle"' exit() } }
probe end { foreach (thread in counts) sum += counts[thread]; println(hits, " ", sum) }'
check_output "a limit on events is exact" "100 100"

run stap -vv -p4 -m bare -e 'probe process("swarm").function("hit") { if (long_arg(1)) exit() }'
check_no_match "a handler that does nothing else takes no lock" "$STATUS $ERR" "^[^0]|takes a lock"
