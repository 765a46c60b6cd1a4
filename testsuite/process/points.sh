# shellcheck shell=bash
# needs: root
line_of() { grep -n -m1 -F "$1" "$SOURCE/testsuite/workloads/callers.c" | cut -d: -f1; }

cat >points.stp <<'END'
global seen
function note(what, value) { seen[what] .= sprintf(" %d", value) }
probe process.function("leaf").call { note("call", $number) }
probe process.function("middle").return { note("return", $return) }
probe process.function("doubled").inline { note("inline", 1) }
probe process.function("outer").callee("leaf") { note("callee", $number) }
probe process.function("outer").callee("leaf").return { note("callee return", $return) }
probe process.function("outer").callees(2) { note("callees", $number) }
probe process.function("retry").label("again") { note("label", 1) }
probe process.statement(@1) { note("statement", $number) }
probe process.function("factorial").return {
	note("entry", @entry($number) * 100 + $return)
	note("static", @var("depth_reached"))
}
probe process.function("widen") { note("loop at the start", $span->start) }
probe process.function("widen").return { note("struct result", $return->end) }
probe process.plt("plugin_add") { note("plt " . $$name, int_arg(1)) }
probe process.plt("plugin_add").return { note("plt return", returnval()) }
probe process.library("libplugin.so").function("plugin_add") {
	note("copied global", $plugin_total)
}
probe process.library("libplugin*").function("plugin_add").return {
	note("library static", @var("plugin_calls"))
	note("library thread-local", @var("plugin_last"))
}
probe process.function("measure") { note("other file", @var("plugin_calls", @2) + $depth_reached) }
probe end { foreach (what+ in seen) println(what, ":", seen[what]) }
END
for program in callers callers-O0; do
	run stap points.stp "factorial@callers.c:$(line_of 'return number * rest')" \
		"$WORKLOADS/libplugin.so" -c $program
	check_output "$program" "call: 10 11 20 30 40 1003 1002 1001
callee: 11
callee return: -11
callees: 10 10 11
copied global: 200 205
entry: 101 202 306 424
inline: 1 1
label: 1 1 1
library static: 1 2
library thread-local: 5 6
loop at the start: -1
other file: 4
plt plugin_add: 5 6
plt return: 205 211
return: -9 -19
statement: 1 2 3 4
static: 4 4 4 4
struct result: 4"
done

run stap -e 'probe process("callers").library("libplugin.so").function("plugin_add") {
	println(execname()) }' -c 'callers; callers-twin'
check_output "a library counts only in the program that is named" $'callers\ncallers'

run stap -e 'probe process.function("leaf") { println(user_int(&$number)); exit() }' -c callers-O0
check_output "a parameter has an address in unoptimized code" 10
