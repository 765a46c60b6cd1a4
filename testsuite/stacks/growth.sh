# shellcheck shell=bash
# needs: root host
# A profiler that empties its array forgets those stacks and their files, and no others.
mark="probe process(\"$WORKLOADS/scenes\").function(\"mark\")"
# The command's shell is a child of stap.
# shellcheck disable=SC2016
peak='awk "/^VmHWM/ { print int(\$2 / 1024) }" /proc/$PPID/status >peak'

# Each run of the program is loaded elsewhere, and so adds 16,384 stacks: over 10 MB.  What the
# array holds cannot be forgotten, so each run waits for a report, however late the timer is.
runs=16 calls=18725 name=growth$$
report="cat /var/tmp/systemtap-root/$name/report"
run stap -m "$name" -c "for run in \$(seq $runs); do scenes paths 16384; $report; done; $peak" -e '
global stacks[300000], total, whole, first, long_key, moving, turn
'"$mark"' {
	stacks[ubacktrace()]++
	if (!turn) {
		first = ubacktrace()
		long_key[sprint_ubacktrace()] = 1
		moving[0] = ucallers(1)
	}
	moving[turn + 1] = moving[turn]
	delete moving[turn++]
}
probe process("'"$WORKLOADS"'/scenes").function("main").return {
	text = @entry(sprintf("%23s", "") . sprint_ubacktrace())
	print(text)
}
probe timer.ms(20), procfs("report").read, end {
	foreach (stack in stacks limit 10) whole += !isinstr(fold_ustack(stack), "_start;")
	foreach (count = stack in stacks) total += count
	delete stacks
}
probe end {
	printf("%d %d %s %s ", total, whole, fold_ustack(ustack_top(first, 2)), fold_ustack(moving[turn]))
	foreach (key in long_key) println(substr(key, 0, 5), isinstr(key, "\n_start+"))
}' -w -DMAXSKIPPED=1000
check_equal 'what @entry holds outlasts the collections' "$(grep -c '^ \{23\}main+0x' <<<"$OUT")" $runs
OUT=${OUT##*$'\n'}
check_output 'so does what the globals hold' "$((runs * calls)) 0 branch;mark branch;mark mark+1"
read_file megabytes peak
check "and the rest is forgotten: ${megabytes:-} MB" test "${megabytes:-999}" -lt 120

export report
cat >churn <<'END'
for number in $(seq 120); do
	cp "$WORKLOADS/scenes" "program-$number"
	truncate -s $((1000000 + number)) "program-$number"
	"./program-$number" parent
	rm -f "program-$((number - 3))"
	$report
done
END
# shellcheck disable=SC2016
run stap -w -m "$name" -c 'sh churn; grep -c memfd:binary /proc/$PPID/maps >held' -e '
global stacks, first, last
probe syscall.getppid {
	if (!target_set_pid(pid()) || !isinstr(execname(), "program")) next
	stacks[ubacktrace()]++
	if (first == "") first = sprint_ubacktrace()
	last = sprint_ubacktrace()
}
probe timer.ms(20), procfs("report").read { delete stacks }
probe end { print(first, last); foreach (stack in stacks) println(strlen(stack) > 0) }'
check_match 'a file that is gone keeps its names while a global needs them' "$STATUS $OUT" \
	'^0 .*ask_parent\+0x[0-9a-f]+ \[program-1\].*ask_parent\+0x[0-9a-f]+ \[program-120\]'
read_file held held
check "and the others are let go: ${held:-} of 120 held" test "${held:-999}" -lt 80
