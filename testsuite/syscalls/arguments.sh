# shellcheck shell=bash
# needs: root x86_64
# strace.sh checks the content of these lines; this checks their form, on every kernel.
run stap "$HERE/data/trace.stp" -c many_syscalls
OUT=${OUT#*getppid() = *$'\n'}
OUT=${OUT%$'\n'getppid()*}
check_output "every call's argstr and retstr" "$(<"$HERE/data/many_syscalls.txt")"
