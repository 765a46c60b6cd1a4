# shellcheck shell=bash
require g++ objcopy
file=$SOURCE/testsuite/workloads/callers.c
line_of() { grep -n -m1 -F "$1" "$file" | cut -d: -f1; }
program="process(\"$(realpath "$WORKLOADS/callers-O0")\")"
file=$(realpath "$file")

# listed NAME POINT WANTED
listed() {
	run stap -L "process(\"callers-O0\").$2"
	check_output "$1" "${3//@P/$program}"
}
listed function 'function("fact*")' \
	"@P.function(\"factorial@$file:$(line_of 'long factorial')\") \$number:long int \$rest:long int"
listed return 'function("measure").return' \
	"@P.function(\"measure@$file:$(line_of 'size_t measure')\").return \$return:size_t \$text:char const*"
listed "a function by one of its lines" "function(\"*@callers.c:$(line_of 'return -number')\")" \
	"@P.function(\"leaf@$file:$(line_of 'int leaf')\") \$number:int"
listed "a relative line" 'statement("leaf@callers.c+2")' \
	"@P.statement(\"leaf@$file:$(line_of 'return -number')\") \$number:int"
listed "the nearest line" "statement(\"widen@callers.c:$(line_of $'\tdo')\").nearest" \
	"@P.statement(\"widen@$file:$(line_of 'span.end++')\").nearest \$span:struct span"
listed label 'function("*").label("ag*")' \
	"@P.function(\"retry@$file:$(line_of 'again:')\").label(\"again\") \$tries:int"
listed plt 'plt("plug*")' '@P.plt("plugin_add")'
listed exported 'function("m*").exported' \
	"@P.function(\"main@$file:$(line_of 'int main')\").exported \$count:int \$arguments:char**"
run stap -L 'process("markers").mark("con*")'
check_match marker "$OUT" '/markers"\)\.mark\("constants"\) \$arg1:long \$arg2:long \$arg3:long$'
run stap -l "process(\"$WORKLOADS/callers*\").function(\"outer\")"
check_equal "a glob" "$(wc -l <<<"$OUT")" 3
printf '#!/usr/bin/env callers-O0\n' >script
run stap -l 'process("./script").function("outer")'
check_match "a script stands for its interpreter" "$OUT" 'callers-O0"\).function'

# Whatever is listed can be pasted back, and then finds at least itself.
paste_back() {
	local points
	points=$(stap -l "process(\"./$1\").function(\"*\")")
	check_match "$1 lists C++ names" "$points" 'shapes::Circle::operator\[\]'
	run stap -l "$(paste -sd, <<<"$points")"
	check_output "$1: listed names can be pasted back" "$points"
}
g++ -g -O1 -o names "$HERE/data/names.cc"
objcopy --strip-debug names symbols-only
paste_back names
paste_back symbols-only

echo 'static int NAME(void) { return 1; } int (*POINTER)(void) = NAME;' >body.c
printf '#define NAME included\n#define POINTER second\n#include "body.c"\nint main(void) {}\n' >main.c
gcc -g -o twice body.c main.c
run stap -l 'process("./twice").function("*@body.c")'
check_equal "a source file that is both compiled and included" "$(wc -l <<<"$OUT")" 2

cat >rust.c <<'END'
void legacy(void) __asm__("_ZN4demo6engine5start17h0123456789abcdefE");
void current(void) __asm__("_RNvMNtCs1234_4demo6engineNtB2_3Car4stop");
void legacy(void) {}
void current(void) {}
int main(void) {}
END
gcc -o rust rust.c
run stap -l 'process("./rust").function("engine::*st*")'
check_equal "Rust names" "$(cut -d'"' -f4 <<<"$OUT")" $'demo::engine::Car::stop\ndemo::engine::start'

ln rust rust-linked
ln -s rust rust-named
run stap -l 'process("./rust*").function("main")'
check_output "a file with three names is one file" "process(\"$(realpath rust)\").function(\"main\")"
