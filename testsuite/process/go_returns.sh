# shellcheck shell=bash
# needs: root host
# Go moves its stacks, starts functions again, and recovers from panics.
# shellcheck disable=SC2016 # the scripts have variables of their own
require go
GOCACHE=$BUILD/go-cache go build -o goroutines "$HERE/data/goroutines.go"

run stap -c ./goroutines -e 'global calls, returns, right, passed, recovered
probe process.function("main.descend") { calls++ }
probe process.function("main.descend").return { returns++; right += returnval() == @entry($left) }
probe process.function("main.risky").return { passed += 1 + @entry($number) }
probe process.function("main.recovering").return { recovered += returnval() == -1 && @entry($number) % 2 }
probe end { printdln(" ", calls, returns, right, passed, recovered) }'
check_output "each call returns once, with its own @entry" "1600 1600 1600 16 4"

line=$(grep -n 'panic(number)' "$HERE/data/goroutines.go" | cut -d: -f1)
run stap -l "process(\"./goroutines\").function(\"*@goroutines.go:$line\")"
check_match "a line selects the one function that holds it" "$STATUS $OUT" '^0 [^@]*"main\.risky@[^@]*$'
