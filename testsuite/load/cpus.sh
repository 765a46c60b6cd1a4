# shellcheck shell=bash
# needs: stock
online=/sys/devices/system/cpu/cpu1/online
echo 0 >$online
run stap -c 'swarm 2 200' -e '
global counts, samples
probe process.function("hit") { counts[long_arg(1)] <<< 1; if (!long_arg(2)) println(cpu()) }
probe timer.profile { samples++ }
probe end { printf("%d %d %d\n", @count(counts[0]), @count(counts[1]), samples > 0) }'
echo 1 >$online
check_output "an offline CPU is passed over" $'0\n0\n200 200 1'
