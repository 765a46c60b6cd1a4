# shellcheck shell=bash
# needs: stock slow 6.12
# The examples that watch the whole machine, or need kernel functions.

run stap "$SOURCE/examples/file-top.stp" -c 'activities files' 1000
check_match file-top.stp "$OUT" 'activities +1030 +5030 /.*/sample'

run stap "$SOURCE/examples/network-top.stp" -c 'activities network tcp udp' 1000
check_match network-top.stp "$OUT" ' activities +2140 +2140'

run stap "$SOURCE/examples/tcp-connections.stp" -c 'activities network tcp'
check_match 'tcp-connections.stp, the client' "$OUT" '127.0.0.2:5000 +127.0.0.1:4000 +[0-9]+ +100 +40'
check_match 'tcp-connections.stp, the server' "$OUT" '127.0.0.1:4000 +127.0.0.2:5000 +[0-9]+ +40 +100'

run stap "$SOURCE/examples/function-latency.stp" 'kernel.function("ksys_read")' \
	-c 'dd if=/dev/zero of=/dev/null bs=1 count=40 status=none'
check_match 'function-latency.stp, for the target alone' "$OUT" '^ksys_read: 4[0-3] calls'

# shellcheck source=testsuite/lib/modules.sh
source "$SOURCE/testsuite/lib/modules.sh"
load_module loop
truncate -s 1M image
busybox losetup /dev/loop0 image
requests() { awk '{ print $1 }' /sys/block/loop0/stat; }
before=$(requests)
run stap "$SOURCE/examples/block-latency.stp" -c 'chores disk'
check_match block-latency.stp "$OUT" "^loop0: $(($(requests) - before)) requests"
(until [[ -e stop ]]; do chores disk; sleep 0.2; done) &
run stap "$SOURCE/examples/block-latency.stp" -c 'sh -c "sleep 1; chores disk"'
: >stop
wait
check_match 'block-latency.stp, for the target alone' "$OUT" '^loop0: 25 requests'
busybox losetup -d /dev/loop0
