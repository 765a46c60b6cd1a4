# shellcheck shell=bash
# needs: root host
# timeout: 300
# A guest with room for 256 CPUs, of which two are present.
require qemu-system-x86_64 busybox cpio
cat >script.stp <<'END'
global events, small[8], large
probe process.function("hit") {
	events++; small[long_arg(1)] <<< 1; large[long_arg(1)] <<< long_arg(2)
	if (!long_arg(2)) println("first")
}
probe timer.ms(10) { reported += events; events = 0 }
global reported
probe end {
	printf("%d %d %d %d\n", reported + events, @count(small[3]), @sum(large[3]), @hist_log(large[3])[64])
}
END
run "$SOURCE/testsuite/guest" -p possible_cpus=256 \
	"cat /sys/devices/system/cpu/possible && $BUILD/stap script.stp -c '$WORKLOADS/swarm 4 500'"
check_output "counts and output are right" $'0-255\nfirst\nfirst\nfirst\nfirst\n2000 500 124750 1'
