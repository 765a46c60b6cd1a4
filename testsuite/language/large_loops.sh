# shellcheck shell=bash
# needs: root
# Loops run in the kernel, at the event, whatever the array's capacity.
script='global counts, wrong
probe process.function("trigger") {
	if ($number % 2 == 0) { counts[$number]++; next }
	total = 0
	foreach (key in counts-) total += counts[key]
	wrong += total != 1
	delete counts
}
probe end { println(wrong) }'
run stap -DMAXMAPENTRIES=100000 -p3 -c trigger -e "$script"
check_no_match "a sorted loop over a large array is not split" "$STATUS $OUT" '^[^0]|rest of'
run stap -DMAXMAPENTRIES=100000 -c 'trigger 200' -e "$script"
check_output "each report holds just its own events" 0

run stap -DMAXACTION=100000 -c trigger -e 'global table[5000]
probe begin { for (i = 0; i < 5000; i++) table[sprint(i * 7919 % 5003)] = i * 31 % 97 }
probe process.function("trigger") {
	foreach (key+ in table limit 0) next
	foreach (value = key in table-) printf("%d %s\n", value, key)
}'
check_output "a large sort is stable" "$(for ((i = 0; i < 5000; i++)); do
	echo "$((i * 31 % 97)) $((i * 7919 % 5003))"
done | LC_ALL=C sort -k1,1nr -k2,2)"

run stap -DMAXACTION=100 -c 'trigger 200' -e 'global table
probe process.function("trigger") {
	table[$number] = 1
	if ($number < 199) next
	foreach (key in table) total++
	println(total)
	try { foreach (key in table) foreach (other in table) total += 0 } catch { println("caught") }
}'
check_match "only a loop within a loop counts against MAXACTION, which no try catches" "$STATUS $OUT $ERR" '^1 200 ERROR: MAXACTION exceeded'
