# shellcheck shell=bash
# timeout: 180
for file in "$HERE"/*.cases; do
	[[ $file != */target.cases ]] || continue
	run "$HERE/compare.py" "$file"
	check_match "${file##*/}" "$STATUS $OUT" '^0 [1-9][0-9]* of [0-9]+ cases agree$'
done
