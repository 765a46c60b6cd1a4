# shellcheck shell=bash
# needs: root host
require strace python3

mkdir ours theirs
(cd theirs && strace -s 100 -o ../strace.txt many_syscalls)
cd ours || exit
run stap -o ../stap.txt "$HERE/data/trace.stp" -c many_syscalls
check_output "every call is traced" ''
cd .. || exit
run python3 "$HERE/data/compare_with_strace.py" stap.txt strace.txt
check_output "argstr and retstr agree with strace" 99

# strace counts a call when it returns, so it has no exit_group.
strace -c -U name,calls -o counts.txt ls -R /usr/include/linux >/dev/null
wanted=$(awk '$2 ~ /^[0-9]+$/ && $1 != "total" { print $1, $2 }' counts.txt | sort)
stap -o table.txt "$SOURCE/examples/syscall-count.stp" -c 'ls -R /usr/include/linux' >/dev/null
got=$(awk '$1 ~ /^[0-9]+$/ && $2 != "exit_group" && $2 != "total" { print $2, $1 }' table.txt | sort)
check_equal "syscall-count.stp agrees with strace -c" "$got" "$wanted"
check "its table is sorted" sort -c -s -n -r <(sed '1d; $d' table.txt)
