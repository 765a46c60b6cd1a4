# shellcheck shell=bash disable=SC2016
# needs: root
# A handler that shares a sleepable program with its companion still reads pages that are not
# resident, and a timer still waits for it when it is preempted.
check_joined() {
	local joined=1
	[[ -n $GUEST ]] || return 0 # this machine's kernel may go either way
	[[ $GUEST != 6.1 ]] || joined=0
	check_equal "$1 share a program where the kernel can" \
		"$(grep -c '^Loaded .* with its companion' <<<"$ERR")" $joined
}

run stap -vv -o seen -c cold_strings -e 'global seen
probe process.function("show") { seen[user_string($text)]++ }
probe end { foreach (text in seen) println(text) }'
check_equal "a key from pages that are not resident" "$(<seen)" "across two pages"
check_joined "a count and its companion"

rounds=1000
[[ -z $GUEST ]] || rounds=100
run stap -vv -o reports -DMAXACTION=100000 -c "crowd calls 16 $rounds" -e 'global before, after
probe process.function("work") {
	before++
	for (round = 0; round < 1000; round++) sum += @var("rounds")
	after += sum > 0
}
probe timer.ms(100), end { println(before, " ", after); before = after = 0 }'
check_equal "reports see whole handlers" \
	"$(awk '{ torn += $1 != $2; total += $2 } END { print torn, total, (NR > 1) }' reports)" "0 $((16 * rounds)) 1"
check_joined "a loop and its companion"

run stap -vv -o keys -c "crowd calls 16 $((20 * rounds))" -e 'global seen
probe process.function("work") { seen[tid(), execname(), @var("rounds"), execname(), tid()]++ }
probe end { foreach (count = [a, first, rounds, second, b] in seen) if (a == b && first == second) right += count }
probe end { println(right) } global right'
check_equal "a key on the stack stays the run's own" "$(<keys)" $((16 * 20 * rounds))
check_joined "that count and its companion"
