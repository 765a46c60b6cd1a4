# shellcheck shell=bash
# needs: stock
# Functions that share a name all fire, and a module's never stands for the kernel's.
check "several functions are called s_show" test "$(grep -cw s_show /proc/kallsyms)" -gt 1
# One is the tracer's own, and only newer kernels say which.
[[ $GUEST == 6.1 ]] && quiet=(-w) || quiet=()
run stap "${quiet[@]}" -c 'grep -m 1 -q . /proc/kallsyms' -e 'global calls
	probe kernel.function("s_show") { if (pid() == target()) calls++ }
	probe end { println(calls > 0) }'
check_output "the one that lists symbols fires" 1

# shellcheck source=testsuite/lib/modules.sh
source "$SOURCE/testsuite/lib/modules.sh"
load_module zram
cat >compact.sh <<'END'
echo 1 >/sys/devices/system/node/node0/compact
echo 1 >/sys/block/zram0/compact
echo 1 >/sys/block/zram0/compact
END
check_equal "zram and the kernel each have a compact_store" "$(grep -cw compact_store /proc/kallsyms)" 2
run stap -w -c 'sh compact.sh 2>/dev/null; true' -e 'global calls, returns, kernel
	probe module("zram").function("*_store") { calls += ppfunc() == "compact_store" }
	probe module("zram").function("compact_store").return { returns++ }
	probe kernel.function("compact_store") { kernel++ }
	probe end { printdln(" ", calls, returns, kernel) }'
check_output "each is probed apart" '2 2 1'
