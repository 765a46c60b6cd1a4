# shellcheck shell=bash
# needs: root
# A name that is both a parameter and a field goes with the other fields, in whichever order.
run stap -c 'activities network tcp' -e 'probe kernel.trace("sock:inet_sock_set_state") {
	if ($newstate == 10 && pid() == target()) println($oldstate, " ", $sport, " ", $$name)
}'
check_output "state and port" '7 4000 inet_sock_set_state'

run stap -p2 -e 'probe kernel.trace("sock:inet_sock_set_state") { println($sk, $sport) }'
check_error "a parameter that is no field cannot" 'cannot read both'
