# shellcheck shell=bash
# needs: root
# Probes keep up with what processes do: exec, signals, old children, upgrades.
# shellcheck disable=SC2016 # the scripts have variables of their own

# start COMMAND...: leaves it waiting, with its id in `pid`.
start() {
	rm -f ready go
	"$@" >>said &
	pid=$!
	wait_for test -e ready
}
release='global released probe timer.ms(20) { if (!released++) system("touch go") }'
until_end() { echo "$release probe process($pid).end { exit() }"; }

touch go
run stap -c 'lives thread' -e 'global execs, ends
probe syscall.execve.return { if (pid() == target()) execs += @entry(user_string($filename)) != "" }
probe process.end { ends++ }
probe end { printdln(" ", execs, ends) }'
check_output "exec from a thread keeps @entry, and is no end" "2 1"

start lives thread
run stap -e "$(until_end) global steps probe process($pid).function(\"step\") { steps++ }"
check_output "process(PID) goes on after it" steps=1

run stap -c 'lives at' -e 'probe syscall.{execve,execveat}.return { if (pid() == target()) print(name, retval, " ") }
probe syscall_any.return { if (pid() == target() && isinstr(name, "exec")) print(name, " ") }
probe process.syscall.return { if ($syscall == syscall_num("execveat")) print("number ") }'
check_output "execveat returns as itself" "execve0 execve execveat0 execveat number "

run stap -c 'lives signals' -e 'global returns
probe syscall.rt_sigreturn.return, syscall_any.return {
	if (pid() == target() && (isinstr(name, "sigreturn") || isinstr(name, "unknown"))) returns[name]++
}'
check_output "and so does rt_sigreturn" 'returns["rt_sigreturn"]=6'

start lives family
run stap -x "$pid" -e "$(until_end)"'global steps, calls, members, sampled
probe process.function("step") { steps++ }
probe process.syscall { calls += $syscall == syscall_num("getppid") }
probe syscall.getppid { members += target_set_pid(pid()) }
probe perf.sw.cpu_clock.process { if (pid() != target()) sampled[pid()] = 1 }
probe end { foreach (process in sampled) processes++; printdln(" ", steps, calls, members, processes) }'
check_output "-x covers the descendants that run already" "2 2 2 2"

cp "$WORKLOADS/lives" served
for option in -x ''; do
	start ./served wait
	cp served new && mv new served
	run stap $option ${option:+"$pid"} -e "$(until_end) global steps probe process(\"./served\").function(\"step\") { steps++ }"
	check_output "a file that has been replaced, ${option:-without -x}" steps=3
done

# A second process runs the same file, and looks at its own code.
counting='global calls, marks, returns
probe PROCESS.function("step") { calls++ }
probe PROCESS.mark("step") { marks++ }
probe PROCESS.function("step").return { returns++ }
probe end { printdln(" ", calls, marks, returns) }'
beside='global started probe timer.ms(20) { if (!started++) system("watched >bystander; touch go") }'
rm -f go
run stap -c 'watched wait' -e "$beside ${counting//PROCESS/process}"
check_output "a marker on a function's first instruction" $'probed\n3 3 3'
check_equal "with -c a bystander has no breakpoint" "$(<bystander)" untouched
for way in -x PID; do
	start watched wait
	ending="$beside probe process($pid).end { exit() }"
	if [[ $way == -x ]]; then
		run stap -x "$pid" -e "$ending ${counting//PROCESS/process}"
	else
		run stap -e "$ending ${counting//PROCESS/process($pid)}"
	fi
	check_equal "with $way, only the target counts or pays" "$STATUS$ERR $OUT $(<bystander)" "0 3 3 3 untouched"
done
