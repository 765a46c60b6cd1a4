# shellcheck shell=bash disable=SC2016
cat >sound.stp <<'END'
global seen
function twice:long(n:long) { return 2 * n }
function anything(x) { println(x) }
function at_site() { return $count }
probe mine.tick = timer.ms(10) { label = sprint(twice(++seen)) }
probe mine.family = timer
{}
END
run stap -u -p2 sound.stp
check_equal "a sound tapset passes, though it has no probe" "$STATUS $ERR" '0 '

# refused NAME CODE REGEX
refused() {
	echo "$2 probe oneshot { println(1) }" >flawed.stp
	run stap -w flawed.stp
	check_output "$1: passes without -u" 1
	run stap -u flawed.stp
	check_error "$1" "$3"
}
refused "an unknown function" 'function f() { return nowhere(1) }' 'unresolved function nowhere.*flawed.stp:1:23'
refused "a wrong type" 'function f:long() { return "text" }' 'type mismatch.*flawed.stp:1'
refused "an alias of nothing" 'probe mine = timer.fortnight(1) {}' 'probe point mismatch.*flawed.stp:1'
refused "an alias that reads nothing" 'probe mine = begin { x = $missing }' 'missing.*flawed.stp:1:26'

mkdir library
echo 'function used() { return 1 } function unused() { return strlen(2) }' >library/own.stp
run stap -u -p2 -I library -e 'probe begin { println(used()) }'
check_error "a tapset that the script uses is checked whole" 'type mismatch.*own.stp:1'
