# shellcheck shell=bash
# A handler is split only where all that is left of it is output.
point="probe process(\"$WORKLOADS/trigger\").function(\"trigger\")"
named='usymname(ustack(1)) == "main"'
check_split() {
	run stap -p3 -e "global g, s $point { $3 } probe end { println(g, @count(s)); g++; s <<< 1 }"
	check_equal "$2" "$STATUS $(grep -c '^rest of' <<<"$OUT")" "0 $1"
}
check_split 1 'output' "if ($named) println(execname())"
check_split 1 'output after a change of state' "g++; if ($named) print_ubacktrace()"
check_split 1 'output of a clock' "if ($named) println(gettimeofday_us())"
check_no_match 'which the kernel reads' "${OUT#*$'\n'rest of}" '^[^#]*gettimeofday'
check_split 0 'a change of state' "if ($named) g++"
check_split 0 'one that comes later' "if ($named) println(1); g++"
check_split 0 'a read of a global' "if ($named) println(g)"
check_split 0 'exit()' "if ($named) exit()"
check_split 0 'an error' "if ($named) println(100 / pid())"
check_split 0 'tokens that the kernel has begun' \
	"g = tokenize(execname(), \" \") != \"\"; if ($named) println(tokenize(\" \"))"
check_split 0 'a histogram' 'print(@hist_log(s)); g++'
check_split 0 'a name that is only printed' 'printf("%-20s\n", usymname(ustack(1)))'

run stap -p4 -e "global g $point { if (symfileline(g) == \"a.c:1\") g++ }"
check_error 'the source line of a kernel address cannot be decided on' \
	'cannot decide on the source line.*symname'
run stap -p4 -e "global a $point { a[ubacktrace()]++; foreach (k+ in a) println(k) }"
check_error 'nor can stacks be sorted by their addresses' 'cannot sort by the addresses.*sprint_ubacktrace'
