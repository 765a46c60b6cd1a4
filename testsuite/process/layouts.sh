# shellcheck shell=bash
# needs: root host
# Variable-length arrays and bit fields read as the program itself reads them.
require gcc clang
source=$HERE/data/layouts.c
grep -n 'SHOW(.*/\*' "$source" |
	sed -E 's|^([0-9]+):.*/\* (parameter: )?(.*) \*/|probe process.statement("*@layouts.c:\1") { println("\1 ", \3) } # \2|' >all.stp
for options in -O0 '-O0 -gdwarf-4' '-O0 -gdwarf-2 -gstrict-dwarf' -O2; do
	read -ra words <<<"$options"
	gcc -g -w "${words[@]}" -o layouts "$source"
	run stap all.stp -c './layouts >truth'
	check_output "gcc $options" "$(<truth)"
done

gcc -g -w -o layouts "$source"
run stap -c './layouts >/dev/null' -e 'probe process.function("corner") { println($grid[2][1][1]) }'
check_output "at the function's entry" 119

# Clang says nothing of the lengths in a parameter's type.
clang -g -w -o layouts "$source"
run stap -p2 all.stp -c ./layouts
check_error "a length that is not described" "the size of '.*' is not known"
line=$(grep -n 'parameter:' "$source" | cut -d: -f1)
grep -v parameter: all.stp >described.stp
run stap described.stp -c './layouts >truth'
check_output "clang" "$(grep -v "^$line " truth)"
