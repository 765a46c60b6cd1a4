# shellcheck shell=bash
has_gone() {
	! grep -qsv ') Z ' "/proc/$1/stat"
}
ticks='probe timer.ms(20) { println("tick") }'

stap -p4 -m ticks -e "$ticks" >/dev/null
for program in stap stapbpf; do
	if [[ $program == stap ]]; then pid=$(stap -F -o log -e "$ticks"); else pid=$(stapbpf -F -o log ticks.bo); fi
	wait_for test -s log
	: >log
	wait_for test -s log
	kill "$pid" && wait_for has_gone "$pid"
	check_equal "$program goes on from the new end of a truncated log" "$(tr '\0' 0 <log | sort -u)" tick
done

stap -p4 -m wide -e 'probe oneshot { for (i = 0; i < 400; i++) printf("%9999d\n", i) }' >/dev/null
stapbpf -o part -S 1,2 wide.bo
check_equal "stapbpf rotates, and keeps the last files" "$(echo part.*) $(cat part.* | wc -l)" 'part.2 part.3 192'

stap -DMAXSTRINGLEN=8 -o log -e 'global g probe begin { g = sprintf("%20d", pid()); print(g) } probe timer.s(1000) {}' 2>errors &
check "a logger reports a loss while it runs" wait_for grep -q '1 string cut' errors
kill $! && wait $!
check_equal "and not again at exit" "$(grep -c 'string cut' errors)" 1
