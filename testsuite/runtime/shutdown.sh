# shellcheck shell=bash
# Every way to end a run goes through `end`, once.
script='probe begin { println("begin") } probe end { println("end") }'

# interrupt SIGNAL ARGUMENT...: sends it once stap has printed something.
interrupt() {
	rm -f output
	stap "${@:2}" >output 2>errors &
	wait_for test -s output
	kill -s "$1" $!
	STATUS=0
	wait $! || STATUS=$?
	read_file OUT output
	read_file ERR errors
}

for signal in INT TERM HUP; do
	interrupt $signal -e "$script"
	check_output "SIG$signal" $'begin\nend'
done

run stap -T 0.05 -e "$script"
check_output "-T" $'begin\nend'

interrupt TERM -e "$script" -c 'sh -c "echo \$\$ >pid; exec sleep 100"'
has_ended() { [[ ! -s pid || ! -e /proc/$(<pid)/exe ]]; }
check "a signal is passed on to the command" wait_for has_ended

interrupt INT -g --suppress-time-limits -e '
probe begin { warn("looping"); printf("%70000s\n", "") printf("%9000s\n", "") while (1) {} }
probe end { println("end") }'
check_match "Ctrl-C gets out of an endless loop" "$STATUS ${OUT: -3} $ERR" '^0 end .*interrupted'

stap -e 'probe timer.ms(1) { println("line") } probe end { warn("end") }' 2>errors | head -n 1 >output
check_equal "a closed pipe" "${PIPESTATUS[0]} $(cat output errors)" $'0 line\nWARNING: end'

stap -e 'probe begin { println("line") } probe end { warn("end") }' 2>errors | head -n 1 >output
check_equal "even if nothing more is printed" "${PIPESTATUS[0]} $(<errors)" '0 WARNING: end'

run stap -o /dev/full -e 'probe timer.ms(1) { println("line") } probe end { warn("end") }'
check_error "a full disk is an error" \
	'^ERROR: cannot write to /dev/full: No space left on device.WARNING: end'

run stap -e '
probe begin(1) { println("second"); exit(); println("rest") }
probe begin(2) { println("never") }
probe begin(-1) { println("first") }
probe end(1) { println("last") }
probe end { println("end") }
probe error { println("never") }'
check_output "exit() in begin" $'first\nsecond\nrest\nend\nlast'

run stap -e '
probe begin { exit() }
probe end { error("late") }
probe end(1) { println("never") }
probe error { println("error") }'
check_error "an error in end" '^ERROR: late.*WARNING: Number of errors: 1, skipped probes: 0'
check_equal "leads to the error probes" "$OUT" error

run stap -DMAXERRORS=2 -e 'global n probe timer.ms(1) { error(sprint(++n)) }'
check_error "MAXERRORS are borne" '^ERROR: 1.*ERROR: 2.*ERROR: 3.*WARNING: Number of errors: 3,'
