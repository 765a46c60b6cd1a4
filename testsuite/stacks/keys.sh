# shellcheck shell=bash
# needs: root host
# Stacks and names behave as the strings that they read as.
mark="probe process(\"$WORKLOADS/scenes\").function(\"mark\")"
run stap -e '
global by_name, by_text, by_address
'"$mark"' {
	by_name[usymname(ustack(2))]++
	by_text[execname() . ":" . sprint_ubacktrace()]++
	by_address[ucallers(1)]++
}
probe end {
	foreach (name in by_name)
		printf("%s %d %d %d\n", name, by_name["branch"], name == "branch", strlen(name))
	foreach (text in by_text) {
		texts++
		whole += strlen(text) > 300 && isinstr(text, "\n_start+0x")
	}
	foreach (stack in by_address)
		addresses++
	printf("%d %d %d\n", texts, whole, addresses)
}' -c 'scenes paths 8; scenes paths 8'
check_output 'equal texts are one key, wherever the program was loaded' $'branch 20 1 6\n8 8 2'

run stap -e "global top $mark"' { top[fold_ustack(ucallers(2))]++ }
probe end { foreach (key in top) println(key, " ", top[key]) }' -c 'scenes depth 9 3'
check_output 'a key whose text is a little longer than its reference' 'recurse;recurse;mark 3'

run stap -e "$mark"' {
	if (isinstr(sprint_ubacktrace(), "has_inlined") && usymname(uaddr()) == "mark")
		for (word = tokenize(ucallers(2), " "); word != ""; word = tokenize("", " "))
			printf("%-12s|", usymname(strtol(word, 16)))
}' -c 'scenes inlined; scenes paths 1'
check_output 'a handler looks inside them' 'mark        |has_inlined |main        |'

run stap -e '
global pointers
'"$mark"' { pointers[long_arg(1)] = 1; println(usymname(long_arg(1))) }
probe end { foreach (pointer in pointers) println(usymname(pointer)) }' -c 'scenes pointers'
check_output 'bare addresses of data and code, also after exit' \
	"$(printf '%s\n' initialised_data zeroed_data nap initialised_data zeroed_data nap)"

run stap -e '
global calls
'"$mark"' { calls[ubacktrace()]++ }
probe end { foreach (count = stack in calls) printf("%d %s\n", count, fold_ustack(stack)) }' \
	-c "scenes plugin $WORKLOADS/libplugin-one.so 20000"
check_match 'calls before and after a late library has its table are one key' "$OUT$ERR" \
	'^20000 _start;[^ ]*;main;plugin_call;inner_one;mark$'

run stap -e 'probe begin {
	printf("[%s][%s][%s] %d %d %d ", backtrace(), ubacktrace(), sprint_ubacktrace(), uaddr(), addr(), ustack(0))
	printf("%s %s %s\n", symname(0), usymname(16), symdata(0x1234567812345678))
	print_ubacktrace()
	print_usyms("0x10 0x20")
	exit()
}'
check_output 'begin has no stack' $'[][][] 0 0 0 0x0 0x10 0x1234567812345678\n 0x10\n 0x20'
