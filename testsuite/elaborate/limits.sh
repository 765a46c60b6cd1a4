# shellcheck shell=bash
# Large scripts pass, and absurd ones are refused, without a deep C stack.

# lines COUNT FORMAT: FORMAT gets each number and then the next, twice over.
lines() {
	awk -v count="$1" -v format="$2\n" 'BEGIN { for (i = 0; i < count; i++) printf format, i, i + 1, i + 1 }'
}

{ lines 40 'probe a%d = a%d, a%d {}'; echo 'probe a40 = begin {} probe a0 { exit() }'; } >doubling.stp
run stap -p2 doubling.stp
check_error "aliases that double" 'more than [0-9]+ (steps|places)'

{ lines 200 'probe a%d = a%d {}'; echo 'probe a200 = begin {} probe a0 { exit() }'; } >deep.stp
run stap -p2 deep.stp
check_error "aliases that nest" 'more than 100 levels'

{
	lines 12 'probe a%d = a%d, a%d {}'
	echo 'probe a12 = begin {} probe a0 {'
	lines 500 'println(%d)'
	echo '}'
} >copies.stp
run stap -p2 copies.stp
check_error "a long body at many sites" 'operations together'

{
	lines 20000 'function f%d(x) { return f%d(x) }'
	echo 'function f20000(x) { return x . "" } probe begin { println(f0(y)) }'
} >chain.stp
run stap -p2 -w chain.stp
check_match "a type crosses 20,000 calls" "$STATUS ${OUT: -200}" '^0 .*y:string'

{
	echo 'probe begin { p0 = &@cast(0, "list_head")'
	awk 'BEGIN { for (i = 0; i < 20000; i++) printf "p%d = p%d->next\n", i + 1, i }'
	echo 'println(p20000->prev) }'
} >pointers.stp
run stap -p2 pointers.stp
check_equal "a pointer's type crosses 20,000 members" "$STATUS $ERR" "0 "
