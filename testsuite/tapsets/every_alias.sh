# shellcheck shell=bash
# needs: stock slow 6.12
# timeout: 120
# Every alias that needs no module loads, and reads all its variables without a fault.
# shellcheck source=testsuite/lib/aliases.sh
. "$SOURCE/testsuite/lib/aliases.sh"

families='generic,ioblock,ioblock_trace,ioscheduler,ioscheduler_trace,ipmib,irq_handler,kprocess'
families+=',linuxmib,netdev,netfilter,scheduler,signal,socket,softirq,tcp,tcpmib,tty,udp,vfs,vm'
run stap -L "{$families,workqueue}.**"
# The table of software interrupts is a variable, which some kernels do not list.
grep -qw softirq_vec /proc/kallsyms || OUT=$(sed -E '/^softirq\./s/ (vec|h|action):long//g' <<<"$OUT")

sum_every_variable 'pid() == target()' <<<"$OUT" >all.stp
check 'there are aliases' test "$(grep -c . all.stp)" -gt 180

run stap -w -DMAXERRORS=50 -DMAXSKIPPED=100000 all.stp \
	-c 'activities files memory signals terminal network tcp udp ipv6'
check_equal 'the run' "$STATUS" 0
check_no_match 'no faults' "$ERR" ERROR
check_match 'events were seen' "$OUT" '^events=[0-9]{3}'
