# shellcheck shell=bash disable=SC2016
run stap -e 'probe begin { x = 1 +* 2 }
probe end { println("fine") }
function f(a b) {}
global 3'
check_equal "several errors in one run" "$STATUS $ERR" "1 parse error: expected literal string or number
        saw: operator '*' at <input>:1:22
     source: probe begin { x = 1 +* 2 }
                                  ^
parse error: expected ',' or ')'
        saw: identifier 'b' at <input>:3:14
     source: function f(a b) {}
                          ^
parse error: expected identifier
        saw: number '3' at <input>:4:8
     source: global 3
                    ^

3 parse errors.
Pass 1: parse failed.  [man error::pass1]"

while IFS='|' read -r script message; do
	run stap -p1 -e "$script"
	check_error "$script" "^parse error: $message"
done <<'END'
probe begin {|expected statement.*saw: <input> EOF
probe begin { "open }|Could not find matching closing quote
probe begin { x = 'a' }|.*strings take double quotes
probe begin { x = 08 }|number invalid
probe begin { x = 0b1 }|number invalid
probe begin { x = 18446744073709551616 }|number invalid
global x = -9223372036854775809|number invalid
probe begin { return }|found 'return' not in function
probe begin { printf(format) }|expected literal string
probe begin { printf("%lld", 1) }|invalid or missing conversion
probe begin { print() }|expected literal
probe begin { printd(",", 1) }|expected ','
probe begin { x = @hist_log(s) }|base histogram operator
probe begin { @cont(s) }|unknown operator @cont \(similar: .*@count
probe begin { foreach (k+ in a-) ; }|multiple sort directives
probe begin { foreach (k in a @sum) ; }|expected sort directive
probe begin { a in b in c }|expected statement
probe begin { $x$->y }|-> and \[ are not accepted
probe begin { try { } }|expected 'catch'
probe begin { %{ 1 %} }|embedded expression code in unprivileged script; need stap -g
function f() %{ %}|embedded code in unprivileged script
function f() %{|Could not find matching '%}'
function f(a, a) {}|duplicate parameter name
function f():0 {}|specified priority must be > 0
global a, a|duplicate global name
global a[0]|array size out of range
global a[2] = 1|only scalar globals
probe {a?,b}.c {}|'\?', '!' or condition must only be specified in suffix
probe a? = b {}|probe point alias name cannot be optional
@define a %( 1 %) @define a %( 2 %)|attempt to redefine macro '@a'.*first defined as .*:1:9
@define a(x) %( @x %) probe b { @a(1, 2) }|too many parameters
@define a(x, y) %( @x %) probe b { @a(1) }|too few parameters
@define a(x) %( @x %) probe b { @a }|missing parameters
@define a %( 1|incomplete macro definition
@define a %( 1 + ) %) probe b { @a }|.*:1:18.*in expansion of macro: operator '@a' at <input>:1:33
%( arch < "x" %? %)|expected '==' or '!='
%( 1 == "1" %? %)|expected number
%( colour == "red" %? %)|expected 'arch'
%( 1 == 1 %? probe a {}|incomplete conditional - missing '%\)'
probe a {} %)|incomplete conditional - missing '%\('
END

run stap -e '/* only a comment */'
check_error "an empty script" "Input file '<input>' is empty"
run stap -p1 -e 'probe begin {} /* open'
check_match "an open comment is a warning" "$STATUS $ERR" '^0 WARNING: comment is never closed.*:1:16'
