# shellcheck shell=bash
# needs: root
# What the functions say about a process, against the C library and /proc.

printf -v long %05000d 0
run env SETTING_TOO=no SETTING='a b=c' LONG="$long" AFTER=last \
	stap -c "facts wanted 'two words' '' 3" "$HERE/data/facts.stp"
check_equal 'the run' "$STATUS $ERR" '0 '

declare -A got wanted
while read -r label values; do
	[[ $label == again ]] || got[$label]+=${got[$label]+$'\n'}$values
done <<<"$OUT"
while read -r label values; do
	[[ -z $label ]] || wanted[$label]+=${wanted[$label]+$'\n'}$values
done <wanted

for label in ids users scheduling file cwd exe inode kept descriptors limits; do
	check_equal "$label" "${got[$label]:-}" "${wanted[$label]}"
done
while read -r again label values; do
	[[ $again != again ]] || check_equal "$label, another way" "$values" "${wanted[$label]}"
done <<<"$OUT"

# near GOT WANTED MARGIN
near() {
	(($1 >= $2 - $3 && $1 <= $2 + $3))
}

read -r size resident shared text data <<<"${got[pages]}"
read -ra statm <<<"${wanted[statm]}"
check_equal 'sizes in pages' "$size $text $data" "${statm[0]} ${statm[3]} ${statm[5]}"
check 'resident pages' near "$resident" "${statm[1]}" 1000
check 'shared pages' near "$shared" "${statm[2]}" 1000
check_match 'memory as text' "${got[memory]}" '^size: .{4}M, rss: 3.\..M, shr: 1.\..M, txt: .{4}K, data'

read -r used started <<<"${got[ticks]}"
read -ra stat <<<"${wanted[stat]}"
check 'CPU time' near "$used" $((stat[13] + stat[14])) $((used / 2 + 5))
check 'start time' near "$started" "${stat[21]}" 1
check_match 'times as text' "${got[times]}" '^usr: 0m[0-9]\.[0-9]{3}s, sys: 0m[0-9]\.[0-9]{3}s$'

check_match ancestry "${got[ancestry]}" "^facts\(${wanted[ids]%% *}\) stap\([0-9]+\) .*\($BASHPID\)"
check_match lineage "${got[lineage]}" '^swapper/0=>.*=>stap=>facts$'
check_equal 'tasks that do not exist' "${got[absent]}" '0 0 1 0 0 0'
check_equal 'blocked signals' "${got[blocked]}" '1 0 2048'
check_equal 'the path in a file system' "${got[walk]}" "${wanted[inode]#*/mounted/}"
check_equal 'closed descriptors' "${got[closed]}" 00
check_match 'the command line' "${got[command]}" 'facts wanted two words  3$'
check_equal 'its words' "${got[words]}" 'two words|two words::::3||'
check_equal 'the environment' "${got[settings]}" 'a b=c||last'
check_equal 'quoted strings' "${got[quoted]}" '"tab\there \"quoted\"" "tab" "tab\t"... 0x8 0x0 "facts"'
check_equal 'quoted buffers' "${got[buffers]}" '"a\0\n\177\377\\z" "a\0\n"... 0x8 "facts\0"'
check_equal 'an unreadable buffer' "${got[fault]}" 'unable to access the buffer at 0x8'
check_equal unicode "${got[unicode]}" 'aé€😀 bé€😀 "a\u00E9\u20AC\U0001F600" none'
check_equal registers "${got[registers]}" '-5 1 1 1 1 0 8 16384 0'
