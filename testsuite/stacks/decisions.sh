# shellcheck shell=bash
# needs: root slow
# A name or a stack is its text in a kernel handler, and what follows from it happens at the event.
mark="probe process(\"$WORKLOADS/scenes\").function(\"mark\")"

# mark() is called 10 times by branch(), which calls itself from two places.
script='
global wanted, seen, most, last, gone, firsts, tenths, weight, inside, armed
probe begin { wanted["branch"] = 7 }
'"$mark"' {
	caller = usymname(ustack(2))
	weight += caller in wanted ? wanted[caller] : 1000
	number = ++seen[caller]
	firsts += number == 1
	tenths += number == 10
	if (long_arg(1) > most[caller]) most[caller] = long_arg(1)
	last[caller] = long_arg(1)
	if (number == 1) gone[caller] = 1
	if (long_arg(1) == 1) delete gone[caller]
	if (isinstr(sprint_ubacktrace(), "take_path+0x") && caller =~ "^br(.*)h$") armed = matched(1)
}
'"$mark"' { inside += armed == "anc"; armed = "" }
probe end {
	printf("%d %d %d %d %d %d %d\n", weight, firsts, tenths, most["branch"], last["branch"],
		"branch" in gone, inside)
}'
run stap -e "$script" -c 'scenes paths 8'
check_output 'lookups, counts, a maximum, delete and flags' '70 1 1 7 7 0 10'

# substr() has the kernel spell what the runtime otherwise does.
forms() {
	local form
	echo "global calls $mark {"
	for form; do echo "text = $form; println(text); println(substr(text, 0, 9999)); println(\"--\")"; done
	echo 'calls++ } probe end { println(calls > 0) }'
}
# Prints the forms whose two halves differ.
compare_halves() {
	awk '$0 != "--" { lines[count++] = $0; next }
		{ for (n = 0; n < count / 2; n++) if (lines[n] != lines[n + count / 2] || count % 2) print lines[n], "|", lines[n + count / 2]
		  count = 0; forms++ }
		END { print forms, lines[0] }' <<<"$OUT"
}
run stap -c 'scenes inlined' -e "$(forms 'ubacktrace()' 'sprint_ubacktrace()' 'folded_ubacktrace()' \
	'execname() . ":" . fold_ustack(ustack_top(ubacktrace(), 2)) . ":" . usymname(16)' \
	'usymdata(ustack(1))' 'usymdata(ustack(3))' 'umodname(ustack(3))' 'usymfileline(ustack(1) - 1)' \
	'usymfile(uaddr())' 'usymline(uaddr())' 'sprint_ustack(ucallers(1) . "0x10")')"
check_equal 'the kernel and the runtime spell alike' "$STATUS$ERR $(compare_halves)" '0 11 1'
check_match 'inlined calls included' "$OUT" \
	'main;has_inlined;inlined_outer;inlined_inner;mark.--.scenes:has_inlined;inlined_outer;inlined_inner;mark:0x10'

run stap -DMAXBACKTRACE=4 -c 'scenes depth 9' -e "$(forms 'sprint_ubacktrace()' 'folded_ubacktrace()')"
check_equal 'a cut stack too' "$STATUS $(compare_halves)" '0 2 1'

run stap --runtime=bpf -c 'scenes paths 8; scenes paths 8' -e '
global seen, texts, news, shallow, sizes
'"$mark"' {
	news += !seen[execname() . sprint_ubacktrace()]++
	texts[folded_ubacktrace()] = long_arg(1)
	shallow += !(ustack_top(ubacktrace(), 3) in sizes)
	sizes[ucallers(2)] = strlen(folded_ubacktrace())
}
probe process("'"$WORKLOADS"'/scenes").function("take_path").return {
	foreach (text in texts) if (tokenize(text, ";") == "_start") whole++
}
global whole
probe end {
	foreach (count = text in seen) total += count * (strlen(text) > 300 && isinstr(text, "\n_start"))
	foreach (text in texts) printf("%d %d %d %d %d\n", news, total, shallow, whole, texts[text])
}'
check_output 'long texts as keys, also in 64 bytes' '8 20 4 16 7'

run stap -c 'scenes inlined' -e '
global depths
'"$mark"' {
	for (depth = 0; depth < 3; depth++) depths[usymname(ustack(depth))] = depth
	foreach (depth = name+ in depths) printf("%s=%d ", name, depth)
	delete depths
}'
check_output 'a handler sorts by name' 'has_inlined=1 main=2 mark=0 '

run stap -DMAXMAPENTRIES=4 -c 'scenes depth 9' -e '
global counts
'"$mark"' { for (offset = 0; offset < 12; offset++) counts[usymname(ustack(1) - offset)]++ }
probe end { foreach (count = name in counts) println(name, " ", count) }'
check_output 'the addresses of one function are one element' 'recurse 12'

run stap -c 'scenes jit' -e '
global known
'"$mark"' { name = usymname(ustack(1)); known += name == "jit:hot; %s loop"; println(name) }
probe end { println(known) }'
rm -f "${OUT%%$'\n'*}"
check_match 'a decision on the name of JIT code is counted, and the name still printed' \
	"$STATUS $OUT $ERR" '^0 .*jit:hot; %s loop.0 WARNING: 1 decision made on a name or stack that was not known'

script="$mark"' { if (usymname(ustack(1)) == "jit:hot; %s loop") println("hot") }'
run stap -c 'scenes jit' -e "$script"
rm -f "${OUT%%$'\n'*}"
check_match 'where only output follows, the runtime decides' "$STATUS$ERR $OUT" '^0 /tmp/perf-.*hot$'
