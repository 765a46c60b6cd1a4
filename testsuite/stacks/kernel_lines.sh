# shellcheck shell=bash
# needs: dwarf 6.1
# Source lines of the kernel and its modules, which are loaded elsewhere than they were linked.
address=0x$(grep -m 1 -w vfs_read /proc/kallsyms | cut -d ' ' -f 1)
run stap -e 'probe oneshot { println(symfileline($1)) }' "$address"
check_match 'a file and line' "$OUT$ERR" '^[^ ]*fs/read_write.c:[0-9]+$'

address=0x$(grep -m 1 ' ovl_lookup\s' /proc/kallsyms | cut -d ' ' -f 1)
run stap -e 'probe oneshot { println(symfileline($1)) }' "$address"
check_match 'in a module' "$OUT$ERR" '^[^ ]*fs/overlayfs/namei.c:[0-9]+$'
