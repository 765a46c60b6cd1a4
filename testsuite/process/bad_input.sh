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

# Returns that cannot be seen.
refused "the entry point" "$in.function(\"_start\").return { println(1) }" "not entered by a call"
library="process(\"$WORKLOADS/libexits.so\")"
refused "a jump to anywhere, for anybody" "$library.function(\"library_apply\").return { println(1) }" \
	"returns of 'library_apply' cannot be probed safely: it ends in a jump through a pointer"
run stap -p2 -e "probe $library.function(\"library_*\").return { println(1) }"
check_match "a wildcard leaves that out" "$STATUS $ERR" "^0 WARNING: some functions that this matches are left out"
check_no_match "but keeps the rest" "$OUT" 'library_apply'

# Damaged DWARF costs what it describes, and nothing more.
gcc -g -O2 -ffile-prefix-map="$PWD"=. -ffile-prefix-map="$HERE"=. -o values "$HERE/data/values.c"
read -r start _ < <(objdump -h values | awk '$2 == ".debug_info" { print "0x" $6 }')
size=$(($(stat -c %s values) - start))
RANDOM=5 survived=0
for _ in {1..25}; do
	cp values damaged
	for _ in {1..6}; do
		printf -v byte '\\x%x' $((RANDOM % 256)) # a subshell would have a seed of its own
		patch damaged $((start + RANDOM % size)) "$byte"
	done
	run stap -w -p2 -e 'probe process("./damaged").statement("*@*:*") { println($$vars$$) }'
	((STATUS > 1)) || [[ $ERR == *Sanitizer* ]] || survived=$((survived + 1))
done
check_equal "damaged DWARF" $survived 25

# Lines 9 and 10 claim to start inside the last instruction, and line 9 at the `nop` too.
cat >inside.c <<'END'
int main(void)
{
	__asm__ volatile(".loc 1 9; nop; .byte 0xc2; .loc 1 9 view .La; .loc 1 10 view .Lb; .byte 0, 0");
	__builtin_unreachable();
}
END
gcc -g -O2 -o inside inside.c
run stap -p2 -e 'probe process("./inside").statement("main@*:9") { println(1) }'
check_equal "a line keeps the start that is an instruction" "$STATUS $(grep -c '^process' <<<"$OUT")" "0 1"
refused "a line with no other" 'process("./inside").statement("main@*:10") { println(1) }' "inside an instruction"
