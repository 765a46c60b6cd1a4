# shellcheck shell=bash
# needs: root
# timeout: 180
# Scripts beyond what one jump, one stack, one verifier path or one program can hold.
hit='probe process.function("trigger")'
repeat() { seq 0 $(($1 - 1)) | sed "s/.*/$2/"; }
try() {
	cat >script.stp
	run stap -DMAXACTION=100000 script.stp -c 'trigger 3'
	check_output "$1" "$2"
}

branches=9000
[[ -z $GUEST ]] || branches=2500
try "$branches branches in a row" $((3 * branches - 6)) <<END
global sum
$hit { x = long_arg(1); $(repeat $branches 'if (x < &) y++') ; sum += y }
probe end { println(sum) }
END

try "200 locals that are all in use at once" $((3 * 199 * 200 / 2)) <<END
global sum
$hit { x = long_arg(1); $(repeat 200 'v& = x * &') ; sum += 0 $(repeat 200 '+ v&') }
probe end { println(sum) }
END

try "a chain of 100 functions" 101 <<END
$(seq 1 100 | awk '{ print "function f" $1 "(x) { if (x < 0) return 0; return f" $1 + 1 "(x) + 1 }" }')
function f101(x) { return x }
$hit { if (long_arg(1) == 1) println(f1(long_arg(1))) }
END

try "80 arrays on one event, whose handlers keep their order" "240 0" <<END
global turn, late $(repeat 80 ', a&')
$(repeat 80 "$hit { a&[1]++; if (turn++ % 80 != &) late++ }")
probe end { printdln(" ", 0 $(repeat 80 '+ a&[1]'), late) }
END

try "40 arrays that wrap and that their handlers go through" 200 <<END
global rounds $(repeat 40 ', a&%[2]')
$(repeat 40 "$hit { a&[long_arg(1)] = 1; foreach (key in a&) rounds++ }")
probe end { println(rounds) }
END

try "48 arrays beside the maps of stacks and names" "144 3 3" <<END
global stacks, named $(repeat 48 ', a&')
$hit { stacks[sprint_ubacktrace(), sprint_backtrace()]++; named += isinstr(sprint_ubacktrace(), "main") }
$(repeat 48 "$hit { a&[1]++ }")
probe end { foreach (count = [user, kernel] in stacks) sum += count; printdln(" ", 0 $(repeat 48 '+ a&[1]'), sum, named) }
END

try "100 insertions into a wrapping array" $'100\n101' <<END
global last%[2]
$hit { x = long_arg(1); $(repeat 100 'last[x + &] = last[x] + 1') }
probe end { foreach (key in last) println(key) }
END

chain() {
	seq 1 "$1" | awk '{ print "function f" $1 "(x) { return f" $1 + 1 "(x) + 1 }" }'
	echo "function f$(($1 + 1))(x) { return x } probe oneshot { println(f1(0)) }"
}
[[ -z $GUEST ]] || exit 0
run stap <(chain 3000)
check_output "the interpreter jumps any distance" 3000
run stap -DMAXACTION=100000 <(echo "function r(n) { return n ? r(n - 1) + 1 : 0 } global sum
	probe oneshot { $(repeat 20000 'sum += r(1)'); println(sum) }")
check_output "20,000 calls each return to their own place" 20000
run stap <(chain 50000)
check_equal "a handler that is too large is refused" "$STATUS $(grep -c 'handler is too large' <<<"$ERR")" "1 1"
