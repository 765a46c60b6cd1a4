# shellcheck shell=bash
# needs: root host
script='
probe process.function("trigger") { println(6 / (long_arg(1) % 2)) }
probe end { println("end") }
probe error { println("error") }'

run stap -DMAXERRORS=2 -e "$script" -c 'trigger 4'
check_equal "errors within MAXERRORS stop nothing" "$OUT" $'6\n6\nend'
check_equal "each is reported" "$(grep -c '^ERROR: division by 0' <<<"$ERR")" 2

run stap -DMAXERRORS=1 -e "$script" -c 'trigger 6'
check_equal "one more stops the run" "$OUT" $'6\nerror'
check_error "and fails it" 'Number of errors: 2,'

run stap --suppress-handler-errors -e "$script" -c 'trigger 6'
check_equal "suppressed errors stop nothing" "$STATUS $OUT" $'0 6\n6\n6\nend'
check_no_match "and are not shown" "$ERR" ERROR
