# shellcheck shell=bash
# needs: root
# Return probes see each way out of a function, and leave the program's stack alone.
# shellcheck disable=SC2016 # the scripts have variables of their own

each='probe process.function("exit_*").return { printdln(" ", ppfunc(), @entry(long_arg(1)), returnval()) }'
for program in exits exits-fixed exits-direct exits-thunks; do
	run stap -e "$each" -c $program
	check_output "$program: the returns are those that it records" "$(<returned)"
	[[ -z $GUEST ]] || break
done
check_equal "and those are many" "$(wc -l <returned)" 96

run stap -c exits -e 'global depth, deepest, calls, returns
probe process.function("*").call, process.library("libexits.so").function("library_*").call {
	calls[ppfunc()]++
}
probe process.function("*").return, process.library("libexits.so").function("library_*").return {
	returns[ppfunc()]++
}
probe end { foreach (name+ in calls) if (calls[name] != returns[name]) printdln(" ", name, calls[name] - returns[name]) }'
check_output "with all probed, only the abandoned calls are missing" \
	$'_start 1\nexit_by_pointer_or_not 3\nexit_or_not 3\nrisky 6'

run stap -c exits -e 'probe process.function("exit_by_jump").return, process.function("exit_by_pointer").return {
	where[ppfunc(), probefunc(), register(%( arch == "arm64" %? "pc" %: "rip" %)) == uaddr(), usymname(ustack(0)),
	      register("sp") - @entry(register("sp")) + %( arch == "arm64" %? 8 %: 0 %)]++
}
global where probe end { foreach ([a+, b, c, d, e] in where) printdln(" ", a, b, c, d, e, where[a, b, c, d, e]) }'
check_output "the handler is in the caller" $'exit_by_jump main 1 main 8 6\nexit_by_pointer main 1 main 8 6'

said='{ printf("%s(%d)=%d ", ppfunc(), @entry(long_arg(1)), $return) }'
run stap -c 'unwound exceptions' -e "probe process.{function(\"risky\"), function(\"passing\"), function(\"catching\")}.return $said"
check_output "exceptions pass through" "risky(0)=0 passing(0)=0 catching(0)=1 catching(1)=-1 \
risky(2)=20 passing(2)=20 catching(2)=21 catching(3)=-3 "
run stap -c 'unwound coroutines' -e "probe process.function(\"suspend\").return $said"
check_output "coroutines go on in other threads" "suspend(0)=100 suspend(1)=101 suspend(0)=100 suspend(1)=101 "
run stap -c 'unwound fork' -e "probe process.function(\"split\").return $said"
check_output "a call returns in both sides of a fork" "split(40)=41 split(40)=42 "

run stap -c 'pending deep 3000' -e 'global right
probe process.function("descend").return { right += $return == @entry($left) && @entry(sprintf("%090d", $left)) == sprintf("%090d", $return) }
probe end { println(right) }'
check_output "recursion has no limit of its own" 3000
