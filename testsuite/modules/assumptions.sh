# shellcheck shell=bash
# shellcheck disable=SC2016
# needs: root host
cp "$WORKLOADS/trigger" program
stap -p4 -m number -e 'probe process("./program").function("trigger") { println($number) }' >/dev/null
strip program
run stapbpf -c './program 2' number.bo
check_output "debug information is not needed to run" $'0\n1'

cp "$WORKLOADS/swarm" program
run stapbpf -c './program 1 1' number.bo
check_error "another build is refused" "number.bo cannot run here: .*/program with build id [0-9a-f]+, "
rm program
run stapbpf number.bo
check_error "so is a missing program" 'cannot run here: .*/program'

stap -p4 -m types -e 'probe oneshot { println(task_current()->tgid == pid()) }' >/dev/null
run stapbpf types.bo
check_output "a module runs on the kernel that it was made for" 1
{ cat /sys/kernel/btf/vmlinux && echo; } >other-types
run unshare --mount sh -c 'mount --bind other-types /sys/kernel/btf/vmlinux && exec stapbpf types.bo'
check_error "and not on one with other types" 'another build of the kernel, whose types differ'
