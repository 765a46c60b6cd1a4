# shellcheck shell=bash
# needs: root
# Children that are started on all sides at once all belong to the target.
rounds=300
[[ -z $GUEST ]] || rounds=40
run stap -c "crowd forks 16 $rounds" -e 'global calls
probe process.function("work") { calls++ }
probe end { println(calls) }'
check_output "each child is followed" $((16 * rounds))
