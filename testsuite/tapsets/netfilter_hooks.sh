# shellcheck shell=bash disable=SC2016
# needs: stock
# One ping of 100 bytes over the loopback device is a request and a reply at each hook.
busybox ip link set lo up
run stap -I "$HERE/data/library" -e '
	function device(pointer) { return pointer ? kernel_string(@cast(pointer, "net_device")->name) : "-" }
	probe netfilter.pf("NFPROTO_IPV4").hook("NF_INET_PRE_ROUTING"), netfilter.hook("NF_IP_LOCAL_IN").pf("NFPROTO_IPV4"),
	      netfilter.hook("NF_INET_LOCAL_OUT").pf("NFPROTO_IPV4").priority("NF_IP_PRI_FIRST"), netfilter.pf("2").hook("4") {
		if ($skb->len == 128) saw_anywhere(sprintd(" ", $hooknum, device($in), $out ? kernel_string($out->name) : "-", $verdict))
	}' -c 'busybox ping -q -c 1 -s 100 127.0.0.1 >/dev/null'
check_output "the hooks" $'2 0 lo - 1\n2 1 lo - 1\n2 3 - lo 1\n2 4 - lo 1'
run stap -p2 -e 'probe netfilter.pf("NFPROTO_ARP").hook("NF_INET_LOCAL_IN") { exit() }'
check_error "a hook of another family" 'NFPROTO_ARP has no hook .*NF_ARP_FORWARD'
run stap -g -p2 -e 'probe netfilter.pf("NFPROTO_IPV4").hook("NF_INET_FORWARD") { $verdict = 0 }'
check_error "no verdicts" 'verdict'

run stap -e 'probe kernel.tracepoint("sched_process_exit") { if (pid() == target()) println(kernel_string($arg1->comm)) }' -c trigger
check_output "a tracepoint's parameters by number" trigger
