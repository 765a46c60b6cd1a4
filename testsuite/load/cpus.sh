# shellcheck shell=bash
# needs: stock slow 6.12
online=/sys/devices/system/cpu/cpu1/online
echo 0 >$online
run stap -c 'swarm 2 200' -e '
global counts, samples
probe process.function("hit") { counts[long_arg(1)] <<< 1; if (!long_arg(2)) println(cpu()) }
probe timer.profile { samples++ }
probe end { printf("%d %d %d\n", @count(counts[0]), @count(counts[1]), samples > 0) }'
echo 1 >$online
check_output "an offline CPU is passed over" $'0\n0\n200 200 1'

# Its samples and its output count from when it comes online, the first time and the next.
echo 0 >$online
stap -o out -e 'global sampled
probe begin { println("up") }
probe timer.profile { if (cpu() == 1 && execname() == "activities" && !sampled[pid()]++) println("sampled") }
probe kernel.trace("sched_process_exec") { if (cpu() == 1 && execname() == "trigger") println("printed") }' 2>err &
wait_for test -s out
sampled() { taskset -c 1 activities cpus && (($(grep -c sampled out) >= $1)); }
for round in 1 2; do
	echo 1 >$online
	taskset -c 1 trigger
	check "a CPU that comes online is sampled ($round)" wait_for sampled $(($(grep -c sampled out) + 1))
	echo 0 >$online
done
echo 1 >$online
kill $! && wait $!
check_equal "and can print" "$(grep -c printed out)$(<err)" 2
