# shellcheck shell=bash
# needs: stock
# An interrupt never waits for a task that is not running, and is seldom skipped for that.

run stap -c 'crowd calls 1 15000' -e '
global request, requests, samples, longest, wrong
probe syscall.getppid { if (pid() == target()) { request[pid()] = sprintf("request %d", 7); requests++ } }
probe syscall.mincore { if (pid() == target()) delete request[pid()] }
probe timer.profile {
	if (pid() != target() || !(pid() in request)) next
	samples++; wrong += request[pid()] != "request 7"
	if (strlen(request[pid()]) > longest) longest = strlen(request[pid()])
}
probe end { println(requests, " ", wrong, " ", samples > 0, " ", longest) }'
check_output "a sample reads what the handler that it interrupted writes" "15000 0 1 9"

# stap is stopped at any moment of a timer that is busy with what the scheduler's handler changes.
stap -w -o results -e '
global switches, parts, taken, wrong
probe begin { println("started") }
probe kernel.trace("sched:sched_switch") { switches++; parts[cpu()] = parts[cpu()] + 1 }
probe timer.ms(5), end {
	for (processor = 0; processor < 64; processor++) if (processor in parts) { taken += parts[processor]; parts[processor] = 0 }
	wrong += taken != switches
}
probe end { println(wrong) }' 2>errors &
tracer=$!
wait_for grep -qs started results
for ((round = 0; round < 20; round++)); do
	kill -STOP $tracer
	crowd forks 2 10
	kill -CONT $tracer
	sleep 0.02
done
kill -TERM $tracer
wait $tracer
STATUS=$?
read_file OUT results
read_file ERR errors
check_output "a stopped stap loses nothing" $'started\n0'

# Samples on the other CPU cannot wait as long as this handler holds the lock.
stap -DMAXSKIPPED=3 -DMAXACTION=1000000 -o results -e '
global total, calls
probe begin { println("again") }
probe syscall.getppid { calls++; for (round = 0; round < 500000; round++) total = total + 1 }
probe timer.profile { total = total * 2 + 1 }
probe error { println(calls < 100) }' 2>errors &
tracer=$!
wait_for grep -qs again results
kill -STOP $tracer
swarm 1 100000000000 &
busy=$!
crowd calls 1 100
kill $busy
kill -CONT $tracer
wait $tracer
STATUS=$?
read_file OUT results
read_file ERR errors
check_match "past MAXSKIPPED, handlers stop by themselves" "$STATUS $OUT $ERR" '^1 again.1 ERROR: Skipped too many'
