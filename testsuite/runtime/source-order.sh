# shellcheck shell=bash
# needs: stock
# Each mechanism of the kernel has its own idea of the order of probes on one event.
script=''
for point in 'process.function("trigger")' 'process.function("trigger").return' \
	'kprobe.function("begin_new_exec")' 'kprobe.function("begin_new_exec").return' \
	'kernel.function("setup_new_exec")' 'kernel.function("setup_new_exec").return' \
	'kernel.trace("sched_process_exec")'; do
	script+="probe $point { if (pid() == target()) print(\"a\") }
		probe $point { if (tid() == target()) print(\"b\") }
		probe $point { if (target() == pid()) println(\"c\") } "
done
run stap -e "$script" -c trigger
check_output "handlers run as they were written" "$(printf 'abc\n%.0s' {1..7})"
