# shellcheck shell=bash
# needs: dwarf 6.1
# Source lines of the kernel, which is loaded elsewhere than it was linked.
address=0x$(grep -m 1 -w vfs_read /proc/kallsyms | cut -d ' ' -f 1)
run stap -e 'probe oneshot { println(symfileline($1)) }' "$address"
check_match 'a file and line' "$OUT$ERR" '^[^ ]*fs/read_write.c:[0-9]+$'
