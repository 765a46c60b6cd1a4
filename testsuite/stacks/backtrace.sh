# shellcheck shell=bash
# needs: root
# Stacks equal what backtrace(3) gives at the same point, and are named after the process has gone.
script='
global stacks
probe process.function("observe") { stacks[long_arg(1)] = ubacktrace() }
probe end {
	foreach (scene+ in stacks) {
		printf("found %d:", scene)
		tokenize(stacks[scene], " ")
		while ((address = tokenize("", " ")) != "")
			printf(" %p", strtol(address, 16))
		printf("\nnames %d: %s\n", scene, fold_ustack(stacks[scene]))
	}
}'
lines() { sed -n "s/^$1 //p" <<<"$OUT"; }
names() { lines "names $1:"; }

run stap -e "$script" -c "$WORKLOADS/walks $WORKLOADS/libplugin-one.so $WORKLOADS/libplugin-two.so"
check_equal 'no warning' "$STATUS$ERR" 0
check_equal 'all frames are right' "$(lines found)" "$(lines expected)"
check_equal 'the deep one has 45' "$(lines 'found 1:' | wc -w)" 44
check_match 'recursion, alloca and qsort' "$(names 1)" \
	'^_start;__libc_start_main;[^;]+;main;.*qsort.*;compare(;descend){30,};observe$'
check_match 'a realigned frame' "$(names 2)" ';main;realigned;observe$'
check_match 'a signal' "$(names 3)" ';main;interrupted;.*;handle_signal;observe$'
check_match 'a signal on its own stack' "$(names 4)" ';main;interrupted;.*;handle_signal;observe$'
check_match 'a thread' "$(names 5)" '^(_*clone3?|thread_start);start_thread;run_thread;observe$'
check_match 'a child, and a call that ends its function' "$(names 6)" ';main;ends_in_call;end_child;observe$'
check_match 'a library that was closed' "$(names 7)" ';main;through_plugin;plugin_call;inner_one;observe$'
check_match 'another in its place' "$(names 8)" ';main;through_plugin;plugin_call;inner_two;observe$'
plain=$(names 1)

run stap -e "$script" -c "$WORKLOADS/walks-static"
check_equal 'static and stripped: no warning' "$STATUS$ERR" 0
check_equal 'static and stripped' "$(lines found)" "$(lines expected)"
check_match 'static and stripped: names' "$(names 1)" '^_start;.*;main;.*;compare(;descend){30,};observe$'

# backtrace(3) itself stops at a trampoline, so compare() goes without one.
run stap -e "$script"'
global returned
probe process.function("descend").return { returned = folded_ubacktrace() }
probe end { printf("returned %s\n", returned) }' -c "$WORKLOADS/walks"
check_equal 'pending return probes' "$(names 1)" "$plain"
check_match 'a return probe starts at the caller' "$(lines returned)" '^_start;.*;main;.*;compare$'
