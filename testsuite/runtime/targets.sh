# shellcheck shell=bash
# needs: root
# -c and -x confine process probes to the target and its descendants.
cp "$WORKLOADS/responder" .
count='global calls probe begin { println("ready") } probe process("./responder").function("respond") { calls++ }
	probe end { println(calls) }'

# ask DESCRIPTOR ANSWERS [LINE]
ask() {
	echo "${3:-}" >&"$1"
	read -r _ <&"$2"
}

mkfifo stranger.in stranger.out target.in target.out
./responder <stranger.in >stranger.out &
exec 3>stranger.in 4<stranger.out
./responder <target.in >target.out 3>&- &
target=$!
exec 5>target.in 6<target.out
ask 5 6 fork

stap -e "$count" -x $target >output 2>errors 3>&- 5>&- &
wait_for test -s output
ask 3 4
ask 5 6
ask 5 6 fork
ask 5 6 fork
ask 3 4 fork
kill -INT $!
wait $!
check_equal "-x covers earlier and later children, and no stranger" "$? $(cat output errors)" $'0 ready\n3'

run stap -e "$count" -c 'echo >&3; read x <&4; printf "a\nfork\n" | ./responder >/dev/null'
check_output "-c covers grandchildren, and no stranger" $'ready\n2'

run unshare --pid --fork --mount-proc stap -e '
probe process("trigger").function("trigger") { println(pid() == target()) }' -c 'trigger; trigger'
check_match "both work in a pid namespace" "$STATUS$ERR $OUT" '^0 0.[01]$'
run unshare --pid --fork --mount-proc stap -e '
probe process.function("trigger") { println(pid() == target()) }' -c trigger
check_output "where pid() is still target()" 1
