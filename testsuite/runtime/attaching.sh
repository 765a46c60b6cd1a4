# shellcheck shell=bash
# needs: root
cp "$WORKLOADS/responder" .
coproc ./responder
marker='probe process("./responder").mark("asked") { println("asked") }'

semaphore_is() {
	local value
	echo >&"${COPROC[1]}" && read -r value <&"${COPROC[0]}" && ((value == $1))
}

stap -e "$marker"' probe begin { println("ready") }' -x "$COPROC_PID" >output 2>errors &
wait_for test -s output
check "the semaphore is up once begin has printed" semaphore_is 1
check "a single line is written while the script runs" wait_for grep -qs asked output
kill -KILL $!
wait $! 2>/dev/null
check "the kernel lowers it after SIGKILL" wait_for semaphore_is 0

run stap -e 'probe timer.profile { if (pid() < 0) exit() } probe begin { println("never") }
	probe perf.type(9999).config(0) { println("never") }' -c 'touch started'
check_error "a probe that the kernel refuses is named" 'cannot attach probe perf.type\(9999\)'
check "and nothing has run" test -z "$OUT" -a ! -e started
