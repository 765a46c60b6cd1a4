# shellcheck shell=bash
# needs: stock
# A kprobe follows only some calls at a time to their return.  The others are counted as skipped.

# check_total NAME PATTERN
check_total() {
	run stap -e "global calls, returns
		probe kprobe.function(\"$2\") { calls++ }
		probe kprobe.function(\"$2\").return { returns++ }
		probe end { println(calls - returns) }" -c 'pending wide 60'
	check_equal "$1" "$STATUS $ERR" "0 WARNING: Number of errors: 0, skipped probes: $OUT"
}

check_total "one function" __x64_sys_rt_sigtimedwait
check_total "as many as share a link" '__*_sys_*[gm]timed*'
