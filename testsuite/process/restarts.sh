# shellcheck shell=bash
# needs: root
# A jump to a function's start is no call.
# shellcheck disable=SC2016 # the scripts have variables of their own

loop='global calls, again, returns, rounds
probe process.function("count_down") { calls <<< $left[0] }
probe process.function("count_down").call { again++ }
probe process.function("count_down").return { returns++ }
probe process.function("count_down").return { rounds += @entry($left[0]) }
probe end { printdln(" ", @count(calls), @min(calls), again, returns, rounds) }'
run stap -e "$loop" -c restarts
check_output "a loop that starts at the first instruction" "100 10 100 100 1000"
run stap -P -e "$loop" -c restarts-unoptimized
check_output "or just after the prologue" "100 10 100 100 1000"

run stap -e 'global rounds
probe process.function("count_down").label("again") { rounds++ }
probe process.function("count_down") { rounds += 1000000 }' -c restarts
check_output "a label there still sees each round" "rounds=100001000"

run stap -e 'global calls, returns
probe process.{function("regrows"), function("recurses")} { calls[ppfunc()]++ }
probe process.{function("regrows"), function("recurses")}.return { returns[ppfunc()]++ }
probe end { foreach (name+ in calls) printdln(" ", name, calls[name], returns[name]) }' -c restarts
check_output "starting over is no call, but a tail call is" $'recurses 300 300\nregrows 100 100'

run stap -e 'global calls, repeats
probe process.function("on_*") { calls++; repeats += long_arg(2) }
probe end { printdln(" ", calls, repeats) }' -c restarts
check_output "each condition, in each state of the flags" "$((16 * 32)) 0"
