# shellcheck shell=bash
# needs: root
# timeout: 120
# Runs that are ended at random moments leave no map, program, semaphore or process behind.
runs=200 longest=50
[[ -z $GUEST ]] || runs=6 longest=1000
RANDOM=4
signals=(INT TERM HUP KILL)
array=z$$
# The copy is ours alone, so whatever probes or runs it is this test's doing.
cp "$WORKLOADS/responder" "$WORKLOADS/swarm" .
coproc ./responder
stap -p4 -m "$array" -e "
global $array
probe begin { println(\"begin\") }
probe process(\"./responder\").mark(\"asked\"), process(\"./swarm\").function(\"hit\") { ${array}[tid()]++ }
probe procfs.read { \$value = \"\" }
probe timer.ms(5) { foreach (key in $array) {} delete $array }
probe end { println(\"end\") }" >/dev/null

# The shell would have its background commands ignore SIGINT.
set -m
wrong=''
for ((round = 0; round < runs; round++)); do
	signal=${signals[round % 4]}
	: >output 2>errors
	stapbpf -c "$PWD/swarm 1 1000000000" "$array.bo" >output 2>errors &
	run=$!
	printf -v pause 0.%03d $((RANDOM % longest))
	sleep "$pause"
	kill -s "$signal" $run
	wait $run 2>/dev/null
	status=$?
	read_file OUT output
	read_file ERR errors
	if [[ $signal == KILL ]]; then
		# A command that had started is left running, but none may be left stopped.
		states=$(ps -o stat= -g $run)
		[[ $states != *T* ]] || wrong+="$round: a stopped child; "
		kill -KILL -- -$run 2>/dev/null
	elif [[ $status$OUT$ERR != $'0begin\nend' && $status$OUT$ERR != 0 &&
		$status$OUT$ERR != $((128 + $(kill -l "$signal"))) ]]; then
		wrong+="$round: $signal gave $status '$OUT' '$ERR'; "
	fi
done
set +m
check_equal "each run ended cleanly, or before it began" "$wrong" ''

nothing_runs() { ! pgrep -f "$PWD/swarm" >/dev/null; }
nothing_is_loaded() { ! bpf-objects | grep -q " stap_$array"; }
semaphore_is_down() {
	local value
	echo >&"${COPROC[1]}" && read -r value <&"${COPROC[0]}" && ((value == 0))
}
check "no process is left" wait_for nothing_runs
check "no map is left, so no program that uses one" wait_for nothing_is_loaded
check "the semaphore is down" wait_for semaphore_is_down

run stapbpf -c true "$array.bo"
check_output "the next run is not hindered" $'begin\nend'
check "and removes the FIFO" test ! -e "/var/tmp/systemtap-root/$array"
