# shellcheck shell=bash
# needs: stock
# BPF code has the name that the kernel gives it, and none once it has gone.
stap -e 'global calls probe kernel.trace("sched_process_exec") { calls++ } probe end { println(calls) }' >other &
other=$!
wait_for grep -q 'bpf_prog_.*_stap_kernel' /proc/kallsyms
read -r address _ name _ < <(grep -m 1 'bpf_prog_.*_stap_kernel' /proc/kallsyms)
inside=$(printf '%#x' $((0x$address + 4)))

run stap -c 'trigger 1' -e "global wanted probe begin { wanted = symdata($inside); println(symname($inside)) }
probe process.function(\"trigger\") { println(symdata($inside) == wanted) }"
check_output "a program is named alike on both sides" "$name"$'\n1'

cat >stop <<STOP
kill -INT $other
while grep -q $name /proc/kallsyms; do sleep 0.1; done
STOP
run stap -c 'bash stop' -e "probe begin, end { println(symname($inside)) }"
check_output "and not after it has gone" "$name"$'\n'"$inside"
wait
