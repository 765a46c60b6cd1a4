# shellcheck shell=bash
# needs: x86_64 stock slow 6.1
# The aliases for block and SCSI devices, on a disk that the kernel simulates: the arm64 ones cannot.
# shellcheck source=testsuite/lib/modules.sh
. "$SOURCE/testsuite/lib/modules.sh"

load_module sd_mod || unsupported 'no simulated disk'
load_module scsi_debug delay=0 || unsupported 'no simulated disk'
wait_for test -b /dev/sda
# Newer kernels keep it in a module.
grep -q mq-deadline /sys/block/sda/queue/scheduler || load_module mq-deadline
echo mq-deadline >/sys/block/sda/queue/scheduler

transfers='dd if=/dev/zero of=/dev/sda bs=12288 seek=2 count=1 oflag=direct status=none
dd if=/dev/sda of=/dev/sda bs=4096 skip=1000 seek=1000 count=1 conv=notrunc,fsync status=none
echo offline >/sys/block/sda/device/state; echo running >/sys/block/sda/device/state'
run stap -I "$HERE/data/library" "$HERE/data/storage.stp" -c "$transfers"
check_output 'one write' "some generic.aop.writepages
some ioblock.end done 12288 1
some ioblock.end sda W 48 1 1
some ioblock.request done 0 1
some ioblock.request sda W 48 1 1
some ioblock_trace.request sda W 48 1 1
some ioscheduler.elv_completed_request 8 0 mq-deadline sda2
some ioscheduler_trace.elv_issue_request 8 0 mq-deadline sda2
some irq_handler.exit
some scsi.iocompleted TO_DEVICE RUNNING 0 8
some scsi.iodispatching TO_DEVICE RUNNING 0 8
some scsi.iodone TO_DEVICE RUNNING 0 8
some scsi.ioentry 8
some scsi.set_state OFFLINE RUNNING
some scsi.set_state RUNNING OFFLINE
some softirq.entry run_timer_softirq
some vfs.add_to_page_cache 1000
some vfs.do_mpage_readpage 1000
some vfs.remove_from_page_cache 1000
some workqueue.execute
some workqueue.insert"

run stap -I "$HERE/data/library" -c 'echo 1 >/sys/block/sda/device/rescan' -e '
	probe scsi.ioexecute { if (request_bufflen) saw_some(sprintd(" ", data_direction_str, device_state_str, retries > 0)) }'
check_output "the kernel's own commands" 'some FROM_DEVICE RUNNING 1'

run stap "$SOURCE/examples/block-latency.stp" \
	-c 'dd if=/dev/sda of=/dev/null bs=4096 count=7 iflag=direct status=none'
check_match block-latency.stp "$OUT" '^sda: 7 requests'
