# shellcheck shell=bash
# needs: root host
# timeout: 600
# Every line and function fires as often as gdb says, with gdb's values.
require gcc clang++ gdb python3 readelf
for build in 'gcc -O0' 'gcc -O2' 'clang++ -O0' 'clang++ -O2'; do
	run "$HERE/compare.py" "$build"
	check_match "$build" "$STATUS $OUT" '^0 ok '
done
