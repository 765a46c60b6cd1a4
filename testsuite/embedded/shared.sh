# shellcheck shell=bash
# needs: root
# Globals and static variables that C changes are locked like any others.
cat >count.stp <<'END'
%{ static long calls, pair[2]; %}
global seen
function count() %{
	STAP_GLOBAL_SET_seen(STAP_GLOBAL_GET_seen() + 1);
	calls++;
	pair[calls & 1]++;
%}
probe process("trigger").function("trigger") { if (target_set_pid(pid())) count() }
probe end { println(seen, " ", %{ calls %}, " ", %{ pair[0] %}, " ", %{ pair[1] %}) }
END
run stap -g count.stp -c "sh -c 'trigger 5000 & trigger 5000; wait'"
check_output "no update is lost" "10000 10000 5000 5000"
