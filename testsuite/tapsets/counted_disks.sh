# shellcheck shell=bash
# needs: stock slow 6.1
# timeout: 120
# The aliases for block devices, memory, files and the scheduler, against the kernel's own counts.
# shellcheck source=testsuite/lib/modules.sh
. "$SOURCE/testsuite/lib/modules.sh"

load_module loop || unsupported 'no simulated disks'
load_module brd rd_nr=1 || unsupported 'no simulated disks'
image=$(mktemp -p /dev/shm)
truncate -s 32M "$image"
disk=$(losetup -f --show "$image")
name=${disk#/dev/}
echo 64 >"/sys/block/$name/queue/max_sectors_kb"

# watch DEVICE COMMAND: for each operation, the range of sectors that has ended and its bytes.
watch() {
	run stap -c "$2" -e 'global asked, starts, ends, done, failed, requests
probe ioblock.request { if (devname == @1) asked[opf & 0xff] += size }
probe ioblock.end {
	if (devname != @1 || !size) next
	starts[opf & 0xff] <<< sector; ends[opf & 0xff] <<< sector + size / 512
	done[opf & 0xff] += bytes_done; failed[opf & 0xff] += error ? size : 0
}
probe ioscheduler.elv_completed_request { if (disk_major == 7) requests++ }
probe end {
	foreach (op+ in done)
		printf("%d: %d-%d, %d + %d of %d\n", op, @min(starts[op]), @max(ends[op]), done[op], failed[op], asked[op])
	println(requests)
}' "$1"
}

# Of reads, writes, discards and flushes.
completed() { awk '{ print $1 + $5 + $12 + $16 }' "/sys/block/$name/stat"; }

before=$(completed)
watch "$name" "oddities disk $disk"
check_output "pieces cover what was asked, and requests are those of diskstats" "0: 1000-1512, 262144 + 0 of 262144
1: 2000-3008, 24576 + 0 of 24576
3: 4096-4224, 65536 + 0 of 65536
$(($(completed) - before))"

watch ram0 'dd if=/dev/ram0 of=/dev/null bs=8192 skip=3 count=2 iflag=direct status=none'
check_output "a driver that takes bios" $'0: 48-80, 16384 + 0 of 16384\n0'

sync "$disk"
echo 1 >/proc/sys/vm/drop_caches
run stap -c "oddities costs $disk" -e 'global counting, minor, major, sleeps, bytes, faults
@define counts %( pid() == target() && counting[tid()] %)
probe syscall.getppid { if (pid() == target()) counting[tid()] = !counting[tid()] }
probe vm.pagefault { if (@counts) faults++ }
probe vm.pagefault.return {
	if (@counts) { minor += vm_fault_contains(fault_type, VM_FAULT_MINOR); major += vm_fault_contains(fault_type, VM_FAULT_MAJOR) }
}
probe scheduler.ctxswitch { if (@counts && prevtsk_state && !$preempt) sleeps++ }
probe vfs.write.return, vfs.writev.return { if (@counts) bytes += bytes_written }
probe end { printf("%d minor, %d major, %d sleeps, %d bytes\n%d\n", minor, major, sleeps, bytes, faults - minor - major) }'
counted=$(head -n 1 <<<"$OUT")
check_output "faults, sleeps and writes are those of getrusage and /proc" "$counted"$'\n'"$counted"$'\n0'
check_match "and some faults are major" "$counted" ' 7 major'

losetup -d "$disk"
rm "$image"
