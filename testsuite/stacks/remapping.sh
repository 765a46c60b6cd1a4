# shellcheck shell=bash
# needs: stock slow
# Stacks stay whole while another thread changes the address space.  Before Linux 6.4 a few are
# cut, when that thread is held up halfway; a walk that believes each gap cuts 1 in 200 or more.
calls=100000
run stap -c "remapping $calls" -e 'global stacks
probe process.function("leaf") { stacks[folded_ubacktrace()]++ }
probe end { foreach (stack in stacks) println(stacks[stack], " ", stack) }'
whole=$(sed -nE 's/^([0-9]+) _start;.*;main;leaf$/\1/p' <<<"$OUT")
cut=$(awk '$2 ~ /^\[cut\];/ { sum += $1 } END { print sum + 0 }' <<<"$OUT")
check_equal "each stack is whole or marked" $((whole + cut)) $calls
check "at most 1 in 1,000 is cut" test "$cut" -le $((calls / 1000))
