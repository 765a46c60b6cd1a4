# shellcheck shell=bash
# Which globals share a lock, and where a handler takes it.

# locks SCRIPT: sets OUT to each global's lock.
locks() {
	run stap -p3 -e "$1"
	OUT=$(sed -n 's/^global \([a-z]*\): .*, lock \([0-9]*\).*/\1=\2/p' <<<"$OUT" | sort | xargs)
}

first='probe process("trigger").function("trigger")'
second='probe process("trigger").function("main")'
members="global members, total $second { delete members[2] } $second { members[1] = 1 }"
report='probe end { println(total) }'

locks "$members $first { if (1 in members) total = total * 3 + 1 } $report"
check_output "one read of a set that changes on its own leaves the locks apart" 'members=0 total=1'

locks "$members $first { if (1 in members || 2 in members) total = total * 3 + 1 } $report"
check_output "two reads must see one state" 'members=0 total=0'

locks "$members $first { if (1 in members) total = total * 3 + 1 } $second { println(total) }"
check_output "so must a reader that takes no lock" 'members=0 total=0'

locks "global a, b $first { if (!b) a = 1 } $second { if (!a) b = 1 } probe end { println(a, b) }"
check_output "two handlers cannot each miss the other's write" 'a=0'

run stap -p3 -e "global a $first { if (long_arg(1) == 5 && a < 7) a = a * 2 + 1 }"
check_match "the first half of a condition filters before the lock" "$OUT" \
	'== 5\) \{[[:space:]]+lock;[[:space:]]+if \(a < 7\)'
