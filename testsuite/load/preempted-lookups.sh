# shellcheck shell=bash
# needs: 6.12 unstable
# While it looks at a map for stap, the kernel skips the kprobes of that CPU, even if it preempts stap.
threads=6 rounds=30000
run stap -v -c "crowd calls $threads $rounds" -e 'global table[100000], events, sum
	probe begin { for (key = 0; key < 150; key++) table[key] = 1 }
	probe kernel.function("'"$SYSCALL_PREFIX"'getppid") { if (pid() == target()) events += table[7] }
	probe kernel.function("'"$SYSCALL_PREFIX"'sethostname") { table[7] = 0 }
	probe timer.ms(50) { for (key = 0; key < 150; key++) sum += table[key] }
	probe end { println(events, " ", sum > 0) }'
# A host that stops one of the guest's CPUs can still make the other tire of waiting for the lock.
late=$(sed -n 's/.*lock timeout: //p' <<<"$ERR")
check_equal "a timer that fetches elements costs no events" "$STATUS $OUT" "0 $((threads * rounds - ${late:-0})) 1"
