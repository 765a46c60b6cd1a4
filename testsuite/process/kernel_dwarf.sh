# shellcheck shell=bash
# needs: dwarf
cat >kernel.stp <<'END'
global seen
probe kernel.function("vfs_write@fs/read_write.c") { if (pid() == target()) seen["entry"] = $count }
probe kernel.function("vfs_write@fs/read_write.c").return {
	if (pid() == target()) seen["return"] = $return + @entry($count)
}
probe kernel.function("vfs_write@fs/read_write.c").callee("rw_verify_area") {
	if (pid() == target()) seen["callee"] = $count
}
probe kernel.statement("ksys_write@fs/read_write.c:*") {
	if (pid() == target() && @defined($fd)) seen["statement"] = $fd
}
probe kernel.function("file_ppos@fs/read_write.c").inline { if (pid() == target()) seen["inline"] = 1 }
probe kernel.function("ksys_write@fs/read_write.c") {
	if (pid() == target()) seen["global"] = @var("sysctl_nr_open@fs/file.c")
}
probe end { foreach (what+ in seen) println(what, " ", seen[what]) }
END
run stap -w kernel.stp -c 'dd if=/dev/zero of=/dev/null bs=321 count=1 status=none'
check_output "points and variables from the kernel's DWARF" "callee 321
entry 321
global $(</proc/sys/fs/nr_open)
inline 1
return 642
statement 1"

# shellcheck source=testsuite/lib/modules.sh
source "$SOURCE/testsuite/lib/modules.sh"
load_module loop
run stap -e 'probe module("loop").statement("loop_control_ioctl@loop.c+2").nearest {
	printf("%#x %d\n", $cmd, %( CONFIG_KALLSYMS_ALL == "y" %? @var("max_loop@loop.c") %: 8 %)); exit() }' -c 'busybox losetup -f'
check_match "and from a module's" "$OUT" "0x4c82 $(</sys/module/loop/parameters/max_loop)"

run stap -e 'probe netdev.change_rx_flag { printf("%s %#x\n", dev_name, flags) }' -c 'activities network'
check_match "an alias for a function that was inlined" "$STATUS $OUT" '^0 lo 0x100($|[^0-9])'

# The system call has its own copy of this function.
run stap -c "/usr/bin/python3 -S -c 'import posix; posix.pread(posix.open(\"/dev/zero\", 0), 9, 0)'" -e 'global calls, entries, bytes, asked
	probe syscall.pread { calls++; asked += count }
	probe kernel.function("ksys_pread64") { if (pid() == target()) { entries++; bytes += ulong_arg(3) } }
	probe end { printdln(" ", calls > 0, entries - calls, bytes - asked) }'
check_output "a plain point includes inlined copies" '1 0 0'
