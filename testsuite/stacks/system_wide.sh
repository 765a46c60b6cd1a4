# shellcheck shell=bash
# needs: stock
# Without a target, processes that start and end during the run get whole stacks too.
stap -e '
global stacks
probe begin { println("ready") }
probe kernel.trace("sys_enter") { if ($id == syscall_num("getppid") && execname() == "scenes") stacks[folded_ubacktrace()]++ }
probe end { foreach (stack in stacks) println(stack) }' >output 2>&1 &
wait_for grep -qs ready output
sleep 1
scenes parent
scenes parent
kill -INT $!
wait
check_match 'one stack for both' "$(<output)" $'^ready\n_start;[^\n]*;main;ask_parent;getppid$'
