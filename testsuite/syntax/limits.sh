# shellcheck shell=bash disable=SC2016
# repeat COUNT TEXT
repeat() {
	yes -- "$2" | head -n "$1"
}
refuses() {
	run stap -p2 - <script
	check_error "$1" "$2"
	check "$1: the refusal is short" test "${#ERR}" -lt 8000
}
body() {
	{ echo 'probe begin {'; cat; echo '}'; } >script
}

for opening in '(' '{' '-' 'f(' 'a[' 'x =' 'x ? 1 :' 'if (x)' 'if (x) ; else' 'try {' '@defined('; do
	repeat 20000 "$opening" | body
	refuses "nested $opening" 'nested more than 1000 deep'
done
for link in '+ 1' '->a' '=~ "a"'; do
	{ echo x; repeat 20000 "$link"; } | body
	refuses "a chain of $link" 'chains more than 2000 operators'
done
repeat 20000 '%( 1 == 1 %?' >script
refuses "nested conditionals" 'nested more than 1000 deep'
{ echo probe; repeat 20000 '{'; } >script
refuses "nested braces in a probe point" 'nested more than 1000 deep'
{ echo probe; repeat 40 '{a,b}.'; echo 'c {}'; } >script
refuses "multiplying braces" 'expand to more than the limit'
echo '@define a %( @b %) @define b %( @a %) probe begin { @a }' >script
refuses "recursive macros" 'recursive, or nested more than 200'
{ echo '@define d(x) %( @x @x %)'; repeat 60 '@d('; repeat 60 ')'; } >script
refuses "doubling macros" 'macro expansion is too large'
repeat 2000001 ';' | body
refuses "too many tokens" 'limit is 2000000 tokens'
{ printf '@define s %%( "%0100000d" %%)' 0; repeat 1000 '@s'; } >script
refuses "a long string repeated" 'expands to more than the limit of 64 MB'
printf '%s%0100000d()' f 0 | body
refuses "a long name" 'unresolved function f0*\.\.\.'
repeat 20000 'global 1' >script
refuses "endless errors" 'too many to show'

{ echo 'x = 1; println('; repeat 900 '('; echo x; repeat 1900 '+ x'; repeat 900 ')'; echo '); exit()'; } | body
run stap - <script
check_output "a deep expression within the limits" 1901
{ echo 'x = 1'; repeat 990 'if (x)'; echo 'println("deep"); exit()'; } | body
run stap - <script
check_output "deep statements within the limits" deep
