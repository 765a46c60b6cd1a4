# shellcheck shell=bash
# needs: root host
# timeout: 300
# Every value equals what gdb prints at the same place, however the program was built.
require gcc clang gdb python3 dwz objcopy dwp llvm-dwp
python3 "$HERE/data/compare_with_gdb.py" "$HERE/data/values.c" values

debug() {
	gdb -nx -batch -iex 'set debuginfod enabled off' -x values.gdb "$1" </dev/null 2>&1 | grep '^= '
}
gcc -g -o plain "$HERE/data/values.c"
debug plain >truth
check_equal "gdb knows every value of unoptimized code" "$(grep -c '[0-9]$' truth)" 82

# compare NAME PROGRAM.  A value may be missing only where gdb finds none either.  In optimized code
# gdb now and then finds a wrong one, so the values themselves come from the unoptimized program.
compare() {
	debug "$2" >debugged
	judge "$@"
}

judge() {
	run stap values.stp -c "./$2"
	check_output "$1" "$(paste -d '\n' debugged truth - <<<"$OUT" |
		awk '{ gdb = $0; getline truth; getline own; print (gdb ~ /\?$/ && own == gdb ? gdb : truth) }')"
}

while read -r compiler options; do
	read -ra words <<<"$options"
	"$compiler" -g "${words[@]}" -o values "$HERE/data/values.c"
	compare "$compiler $options" values
done <<-END
	gcc -O0
	gcc -O2
	gcc -O2 -gdwarf-4 -no-pie -gz
	gcc -O2 -flto
	gcc -O2 -gsplit-dwarf
	gcc -O0 -fstack-protector-all -fcf-protection -gdwarf-4 -fdebug-types-section
	clang -O0
	clang -O2
	clang -O2 -gdwarf-4 -fno-omit-frame-pointer
END

while read -r packer compiler options; do
	read -ra words <<<"$options"
	echo 'int other(int amount) { return amount; }' >other.c
	"$compiler" -g -gsplit-dwarf "${words[@]}" -c other.c "$HERE/data/values.c"
	"$compiler" -o packed other.o values.o
	"$compiler" -g "${words[@]}" -o whole "$HERE/data/values.c"
	debug whole >debugged
	"$packer" -o packed.dwp other.dwo values.dwo
	rm ./*.dwo
	judge "$compiler $options, in a package" packed
done <<-END
	dwp gcc -O2 -gdwarf-4
	llvm-dwp clang -O2
END

gcc -g -O2 -o first "$HERE/data/values.c"
cp first second
dwz -m shared.debug first second
objcopy --only-keep-debug --compress-debug-sections first first.debug
objcopy --strip-all --add-gnu-debuglink=first.debug first
compare "dwz and a compressed debug file" first
