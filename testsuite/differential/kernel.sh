# shellcheck shell=bash
# needs: root host
# timeout: 180
for file in "$HERE"/*.cases; do
	[[ $file != */translation.cases ]] || continue
	run "$HERE/compare.py" --kernel "$file"
	check_match "${file##*/}" "$STATUS $OUT" '^0 [1-9][0-9]* of [0-9]+ cases agree$'
done
