# shellcheck shell=bash
# needs: root
# One handler with 40 string locals, 100 `<<<`, 50 string comparisons and three nested loops.
# The shell works out the same answer.
body='' count=0 sum=0 ordered=0 texts=()
for ((n = 0; n < 40; n++)); do
	body+="s$n = execname() . sprint(hit + $((n * 7 % 40)));"$'\n'
	texts+=("trigger$((n * 7 % 40))")
done
body+=$'for (i = 0; i < 2; i++) for (j = 0; j < 3; j++) for (k = 0; k < 2; k++) {\n'
for ((n = 0; n < 50; n++)); do
	left=$((n % 40)) right=$(((n * 3 + 1) % 40))
	body+="if (s$left < s$right) ordered += $n;"$'\n'
	body+="plain <<< i + j * $n; keyed[s$left] <<< k + $n;"$'\n'
	if [[ ${texts[left]} < ${texts[right]} ]]; then ((ordered += 12 * n)); fi
	((count += 12, sum += 6 + 12 * n))
done
script="global plain, keyed
probe process.function(\"trigger\") { hit = long_arg(1); $body } println(ordered) }
probe end {
	foreach (key in keyed) { keys++; total += @sum(keyed[key]) }
	printdln(\" \", @count(plain), @sum(plain), @max(plain), keys, total)
}"

for size in 64 4096; do
	run stap -vv -DMAXACTION=5000 -DMAXMAPENTRIES=64 -DMAXSTRINGLEN=$size -e "$script" -c trigger
	check_equal "its results, with strings of $size" "$OUT" "$ordered"$'\n'"$count $sum 99 40 $sum"
	[[ $ERR =~ ([0-9]+)\ verified ]]
	check "it takes under a quarter of the verifier's limit" test "${BASH_REMATCH[1]:-}" -lt 250000
done
