# shellcheck shell=bash
# Where breakpoints go.  Nothing here is attached.
require gcc nm objdump readelf
gcc -g -o vectors "$HERE/data/vectors.S"
address_of() { echo $((0x$(nm vectors | sed -n "s/ . $1\$//p"))); }

after=$(address_of after_vectors)
stap -p4 -m passed -e 'probe process("./vectors").function("harmless_first") { println(1) }' >/dev/null
check_match "a probe passes over vector instructions" "$(readelf -x .bpftap.attachments passed.bo)" \
	" $(printf '%02x%02x0000' $((after & 255)) $((after >> 8))) "
run stap -g -p2 -e 'probe process("./vectors").function("stores_first") { println(1) }'
check_error "but not over one that stores" "cannot safely step over"
run stap -p2 -e 'probe process("./vectors").function("*_first") { println(1) }'
check_match "a wildcard warns of what it leaves out" "$STATUS $ERR" "^0 WARNING: some places"
check_no_match "and takes no data for a function" "$OUT" "table_first|stores_first"
run stap -g -p2 -e "probe process(\"./vectors\").statement($(($(address_of main) + 3))) { println(1) }"
check_error "no address inside an instruction, even for a guru" "inside an instruction"

# The decoder agrees with objdump about all of libc.
require "$BUILD/testsuite/unit/instruction_starts"
libc=$(stap -l 'process("libc.so.6").function("qsort")' | cut -d'"' -f2)
"$BUILD/testsuite/unit/instruction_starts" "$libc" >decoded
objdump -d -z -w -j .text --no-show-raw-insn "$libc" | sed -n 's/^ *\([0-9a-f]*\):\t.*/\1/p' >listed
check_equal "instructions start where objdump says" "$(diff decoded listed | head)" ""
check "and there are many" test "$(wc -l <decoded)" -gt 100000
