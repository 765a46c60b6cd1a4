# shellcheck shell=bash
# needs: root host
# An interrupt is no error, whichever call of the kernel it comes before.
require strace
script='global first, second
probe process.function("trigger") { if (first != second) error("torn"); first = first + 1; second = second + 1 }
probe timer.ms(5) { first = first + 1; second = second + 1 }'

run strace -o calls -e trace=bpf stap -c 'trigger 1' -e "$script"
check_equal "a whole run" "$STATUS" 0
calls=$(grep -c '^bpf' calls)

complaints='' caught=0
for ((call = 1; call <= calls; call++)); do
	run strace -o calls -e trace=bpf -e "inject=bpf:signal=TERM:when=$call" stap -c 'trigger 1' -e "$script"
	((STATUS != 0)) || caught=$((caught + 1))
	[[ $STATUS == @(0|143) && $ERR != *ERROR* ]] || complaints+="call $call, status $STATUS: $ERR"$'\n'
done 2>/dev/null
check "some came after stap began to catch them" test $caught -gt 3
check_equal "none is reported as a failure" "$complaints" ""
