# shellcheck shell=bash
# needs: root
# The caller profile of a C++ program: exact counts for each call site, and demangled names.
run stap "$SOURCE/examples/callers.stp" "$WORKLOADS/rooted" '*registerWithRootLists*' -c 'rooted 100'
summary=$(sed -E 's/^ 0x[0-9a-f]+ : //; s/\+0x.*//' <<<"$OUT" | grep -v '^_\|^$')
block() {
	printf '%s\n' "$1 calls" 'js::Rooted::registerWithRootLists(int&)' \
		"void js::construct<$2>($2, int&)" 'js::Parser::parse(long, int&)' main
}
check_equal 'from end' "$summary$ERR" "$(block 300 double && block 200 int && block 100 int)"

[[ -z $GUEST ]] || exit 0
run stap -e '
global calls
probe process.function("*registerWithRootLists*") { calls[ubacktrace()] <<< 1 }
probe process.function("*shut_down*") {
	foreach (stack in calls- limit 1) {
		println(@count(calls[stack]))
		print_ustack(ustack_top(stack, 1))
	}
	println(usymname(uaddr()))
}' -c 'rooted 1000'
check_match 'from a shutdown function, with a Rust name' "$OUT$ERR" \
	$'^3000\n 0x[0-9a-f]+ : js::Rooted::registerWithRootLists\\(int&\\)\\+0x0/0x[0-9a-f]+ \\[/.*/rooted\\]\ndemo::shut_down$'
