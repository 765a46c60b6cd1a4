# shellcheck shell=bash
require gcc g++ objcopy strip
# refused NAME PROBE MESSAGE
refused() {
	run stap -p2 -e "probe $2"
	check_error "$1" "$3.* at <input>:1:"
}
main='function("main") { println(1) }'
# patch FILE OFFSET BYTES
patch() { printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }

echo 'plain text' >text
head -c 3000 "$WORKLOADS/callers" >truncated
head -c 20 "$WORKLOADS/callers" >stub
cp "$WORKLOADS/callers" foreign && patch foreign 18 '\xb7'
strip -o stripped "$WORKLOADS/callers"
strip --strip-debug -o symbols "$WORKLOADS/callers"
objcopy --only-keep-debug "$WORKLOADS/callers-O0" wrong.debug
objcopy --add-gnu-debuglink=wrong.debug symbols mismatched
mkfifo fifo
refused missing "process(\"./nothing\").$main" "cannot find executable './nothing'"
refused text "process(\"./text\").$main" "is not an ELF file"
refused truncated "process(\"./truncated\").$main" "is truncated"
refused "half a header" "process(\"./stub\").$main" "is truncated"
refused foreign "process(\"./foreign\").$main" "another architecture"
refused fifo "process(\"./fifo\").$main" "not a regular file"
refused stripped "process(\"./stripped\").$main" "is stripped"
refused "a debug file" "process(\"./wrong.debug\").$main" "only a debug file"
refused "no target" "process.$main" "-c COMMAND or -x PID"
refused "no process" "process(2147483647).$main" "no process 2147483647"
refused "no library" "process(\"callers\").library(\"libnone\").$main" "no library"
refused "no DWARF" 'process("./symbols").function("leaf") { println($number) }' "no debug information"
refused "no lines" 'process("./symbols").statement("*@callers.c:20") { println(1) }' "no debug information"
refused mismatched 'process("./mismatched").function("leaf") { println($number) }' "does not match"

in='process("callers")'
refused "a misspelt function" "$in.function(\"midle\") { println(1) }" "similar: middle"
refused "a misspelt variable" "$in.function(\"leaf\") { println(\$numbr) }" 'number'
refused "a misspelt member" "$in.function(\"widen\") { println(\$span->ends) }" "start"
refused "optimized out" "$in.function(\"factorial\") { println(\$rest) }" "optimized out"
refused "always inlined" "$in.function(\"doubled\").return { println(1) }" "always inlined"
refused "a line without code" "$in.statement(\"*@callers.c:2\") { println(1) }" "try :[0-9]+"
refused "a malformed pattern" "$in.statement(\"*@callers.c:9-3\") { println(1) }" malformed
address=$(nm "$WORKLOADS/callers-O0" | sed -n 's/ t leaf$//p')
refused "inside an instruction" "process(\"callers-O0\").statement($((0x$address + 2))) { println(1) }" \
	"beginning of a statement"
refused "a misspelt marker" 'process("markers").mark("size") { println(1) }' "similar: sizes"
refused "an argument too many" 'process("markers").mark("constants") { println($arg4) }' arg4

echo 'long kept = 1, dropped[3] = { 2 }, gone = 3; int main(void) { return kept; }' >unused.c
for linker in bfd gold; do
	gcc -g -fdata-sections -fuse-ld=$linker -Wl,--gc-sections -o unused unused.c
	refused "discarded by $linker" 'process("./unused").function("main") { println($gone) }' \
		"removed by the linker"
done

# What would harm the program.
objcopy --add-section .go.buildinfo=text "$WORKLOADS/callers" go-program
refused Go 'process("./go-program").function("leaf").return { println(1) }' "Go program"
refused "the entry point" "$in.function(\"_start\").return { println(1) }" "not entered by a call"
refused setjmp 'process("libc.so.6").function("_setjmp").return { println(1) }' "return address"
g++ -O1 -o names "$HERE/data/names.cc"
run stap -p2 -e 'probe process("./names").function("label").return { println(1) }'
check_match "a function that may throw" "$STATUS $ERR" "^0 WARNING: if a C\+\+ exception passes"
run stap -p2 -e 'probe process("./names").function("scale").return { println(1) }'
check_equal "one that cannot" "$STATUS $ERR" "0 "
echo '#include <array>
int pick(std::array<int, 2> &pair, int index) { return pair.at(index); }' >pick.cc
g++ -O1 -shared -fPIC -o libpick.so pick.cc
run stap -p2 -e 'probe process("./libpick.so").function("pick").return { println(1) }'
check_match "a library that lets exceptions through" "$STATUS $ERR" "^0 WARNING: if a C"
echo '#include <ucontext.h>
ucontext_t first, second;
void yield(void) { swapcontext(&second, &first); }
int main(void) { makecontext(&second, yield, 0); }' >coroutine.c
gcc -o coroutine coroutine.c
run stap -p2 -e 'probe process("./coroutine").function("yield").return { println(1) }'
check_match "a program with coroutines" "$STATUS $ERR" "^0 WARNING: if a coroutine is suspended in 'yield'"

# Damaged DWARF costs what it describes, and nothing more.
gcc -g -O2 -o values "$HERE/data/values.c"
read -r start _ < <(objdump -h values | awk '$2 == ".debug_info" { print "0x" $6 }')
size=$(($(stat -c %s values) - start))
RANDOM=5 survived=0
for _ in {1..25}; do
	cp values damaged
	for _ in {1..6}; do
		patch damaged $((start + RANDOM % size)) "\\x$(printf %x $((RANDOM % 256)))"
	done
	run stap -w -p2 -e 'probe process("./damaged").statement("*@*:*") { println($$vars$$) }'
	((STATUS > 1)) || [[ $ERR == *Sanitizer* ]] || survived=$((survived + 1))
done
check_equal "damaged DWARF" $survived 25
