# shellcheck shell=bash
# needs: stock
# The kernel's own names are text in a kernel handler.
run stap -c '/bin/echo written' -e '
global seen, firsts, stacks, repeats, calls
probe kernel.function("vfs_write") {
	if (pid() != target()) next
	for (offset = 0; offset < 3; offset++) firsts += !seen[symname(addr() + 8 + offset)]++
	stacks[backtrace()] = 1
	repeats += (callers(100) in stacks) + (stack_top(backtrace(), 100) in stacks)
	text = sprint_backtrace() . folded_backtrace() . symdata(addr()) . symdata($1 + 4) . modname($1) . symname(-4096)
	println(text)
	println("--")
	println(substr(text, 0, 9999))
	calls += isinstr(text, "ksys_write;vfs_write")
}
probe end { warn(sprintf("%d %d %d %d", firsts, seen["vfs_write"], repeats, calls)) }' \
	"0x$(awk '$3 == "ovl_open" { print $1 }' /proc/kallsyms)"
check_equal 'keys and searches' "$STATUS $ERR" '0 WARNING: 1 3 2 1'
OUT=${OUT/$'written\n'/}
check_equal 'the kernel and the runtime spell alike' "${OUT#*$'\n--\n'}" "${OUT%$'\n--\n'*}"
