# shellcheck shell=bash
# needs: root host
require setpriv strace
without_privilege=(setpriv --bounding-set=-all --inh-caps=-all)

run strace -f -o calls -e trace=bpf,perf_event_open -E ASAN_OPTIONS=detect_leaks=0 \
	stap -c true -e 'global a probe begin { a[1] <<< 2 } probe timer.s(9), end { println(@sum(a[1])) }'
check_output "a script without kernel probes runs" 2
check_equal "and makes no BPF call" "$(grep -c '(' calls)" 0

run "${without_privilege[@]}" stap -e 'probe process.function("trigger") { println(1) }' -c trigger
check_error "the missing privilege is named" '^ERROR: [^'$'\n'']*sudo.*CAP_BPF and CAP_PERFMON'

run setpriv --bounding-set=-all,+bpf,+perfmon stap -c 'swarm 1 1' -e '
probe kernel.trace("sched_process_exec") { if (pid() == target()) println(execname()) }'
check_output "those two capabilities are enough" swarm

run stap -e 'global huge[1000000000] probe process.function("trigger") { huge[tid(), execname()] <<< 1 }
	probe end { print(@hist_log(huge[1, ""])) }' -c trigger
check_error "a script that is too large names its global" "MiB of kernel memory.*global 'huge'"

run stap -vv -e 'global a probe process.function("trigger") { a[1]++ }' -c trigger
check_match "-vv gives the memory" "$ERR" 'Maps take [0-9.]+ MiB'
