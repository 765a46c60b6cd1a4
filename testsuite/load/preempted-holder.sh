# shellcheck shell=bash
# needs: root 6.12 unstable
# A system call handler cannot wait for a preempted uprobe handler, so none is preempted with a lock.
steps=$(for _ in $(seq 300); do echo -n 'e0:1 e20:1 '; done)
for _ in $(seq 8); do echo "$steps"; done >trace
handlers='global text, calls
function note() { text = sprintf("%d-%s", calls, substr(text, 0, 40)); calls = calls + 1 }
probe syscall.pread { if (pid() == target() && fd == -20) note() }
probe end { println(calls) }'

run stap -c "replay trace" -e "$handlers"'
probe process.function("event_0") { note() }'
check_equal "no handler is skipped" "$STATUS $OUT $ERR" "0 4800 "

# The verifier of 6.12 goes through each of these calls anew, until it gives up.
long=$(for round in $(seq 60); do echo "if (calls < -$round && isinstr(sprint_ubacktrace(), text)) calls = 0"; done)
run stap -c "replay trace" -DMAXSKIPPED=5000 -vv -e "$handlers"'
probe process.function("event_0") { note(); '"$long }"
skipped=$(sed -n 's/.*skipped probes: //p' <<<"$ERR")
check_equal "one that is too long for that still runs" "$STATUS $((OUT + ${skipped:-0}))" "0 4800"
[[ $GUEST != 6.12 || $(</proc/cmdline) != *preempt=full* ]] ||
	check "and says so" grep -q 'too long for this kernel to keep it' <<<"$ERR"
