# shellcheck shell=bash
# needs: root
cat >markers.stp <<'END'
probe process.mark("sizes") { printdln(" ", $arg1, $arg2, $arg3, $arg4, $arg5, $arg6, $arg7, $arg8) }
probe process.mark("constants") { printdln(" ", $arg1, $arg2, $arg3, $$parms) }
probe process.mark("forms") {
	printdln(" ", $arg1, $arg2, $arg3, $arg4, $arg5, $arg6, $arg7)
	printdln(" ", $arg8, $arg9, $arg10, $arg11, $arg12, $arg13, $arg14)
}
probe process.provider("te*").mark("two-sites") { printdln(" ", $$provider, $$name, user_string($arg1)) }
probe process.mark("guarded") { println("semaphore ", $arg1) }
END
for program in markers markers-O0; do
	run stap markers.stp -c $program
	check_output $program "-5 251 -500 65531 -5 4294967291 $((-5 << 40)) $((251 << 33))
-1 4000000000 $((1 << 40)) \$arg1=0xffffffffffffffff \$arg2=0xee6b2800 \$arg3=0x10000000000
161 -128 -24192 -9 -1 -20 30
-20 10 -20 -40 -77 -7 255
test two__sites first
test two__sites second
semaphore 1"
done

# Another tracer's breakpoints must not show in the code that is analysed.
cp "$WORKLOADS/markers-O0" own
points='process("./own").mark("two-sites"), process("./own").function("main")'
alone=$(stap -p2 -e "probe $points { println(\$\$vars) }" 2>&1)
stap -e "probe $points { println(1) } probe begin { println(\"ready\") }" >other &
wait_for grep -qs ready other
run stap -p2 -e "probe $points { println(\$\$vars) }"
kill %%
wait
check_output "a file that is being traced reads as it is on disk" "$alone"
