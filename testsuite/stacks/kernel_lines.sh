# shellcheck shell=bash
# needs: dwarf 6.1
# Source lines of the kernel, which is loaded elsewhere than it was linked, and of a module.
address() { echo "0x$(grep -m 1 " [tT] $1\\b" /proc/kallsyms | cut -d ' ' -f 1)"; }
run stap -e 'probe oneshot { println(symfileline($1)); println(symfile($2), " ", symline($2)) }' \
	"$(address vfs_read)" "$(address ovl_read_iter)"
check_match 'files and lines' "$OUT$ERR" $'^[^ ]*fs/read_write.c:[0-9]+\n[^ ]*fs/overlayfs/file.c [0-9]+$'
