# shellcheck shell=bash
# Output files, the background, and system().
run stap -o 'out-%Y.txt' -e 'probe oneshot { println("text") }'
check_output "-o leaves the standard output alone" ''
check_equal "and fills in the date" "$(cat out-[0-9][0-9][0-9][0-9].txt)" text

run stap -o no/such/folder -e 'probe oneshot { println("text") }'
check_error "a file that cannot be made" "cannot open the output file 'no/such/folder'"

run stap -o part -S 1,2 -e 'probe oneshot { for (n = 0; n < 3500; n++) printf("%999d\n", n) }'
check_equal "-S keeps the last files" "$(echo part*)" 'part.2 part.3'
check_equal "filled with whole lines" "$(wc -c <part.2)" 1048000
check_equal "in order" "$(cat part.2 part.3 | tr -d ' ')" "$(seq 2096 3499)"

run stap -o turn -e 'probe oneshot { println("one"); switch_file(); println("two") }'
check_equal "switch_file()" "$(<turn) $(<turn.1)" 'one two'

run stap -F -o log -e 'probe begin { println(stp_pid()) } probe end { println("end") }'
daemon=$OUT
wait_for test -s log
check_equal "-F prints the id of the process that goes on" "$STATUS $daemon" "0 $(<log)"
kill -USR2 "$daemon"
check "SIGUSR2 switches the file" wait_for test -e log.1
kill "$daemon"
check "SIGTERM ends it" wait_for grep -q end log.1

run stap -F -o no/such/folder -e 'probe begin { println("text") }'
check_error "-F reports a failure to start" 'cannot open the output file'

run stap -e '
probe begin { println("before"); system("echo $((6 * 7))"); exit() }
probe end { println("end"); system("echo last") }'
check_output "system() runs a shell after the handler" $'before\n42\nend\nlast'

run stap -e 'probe oneshot { warn("same"); warn("same"); warn("%s other") }'
check_equal "warnings are not repeated" "$ERR" $'WARNING: same\nWARNING: %s other'
