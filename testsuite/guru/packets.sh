# shellcheck shell=bash disable=SC2016
# needs: stock
ip link set lo up 2>/dev/null
script='global sizes
probe __netfilter.deciding.ipv4.local_in {
	if (protocol != ipproto_udp || dport != 4790) next
	for (n = 0; n < 2; n++) sizes[length]++
	if (length == 30) $verdict = nf_drop
	println(daddr, " ", length, " ", $verdict)
}
probe __netfilter.deciding.ipv6.local_out { if (dport == 4790) $verdict = nf_drop }
probe kernel.function("udp_rcv") { if (pid() == target()) delivered = delivered . sprint($skb->len, " ") }
global delivered
probe end { println(delivered, sizes[30], sizes[31]) }'
cat >send <<'END'
for text in a bb ccc; do echo -n $text >/dev/udp/127.0.0.9/4790; done
echo -n d 2>/dev/null >/dev/udp/::1/4790 || echo refused >result
END
run stap -g -e "$script" -c 'bash send'
if [[ $GUEST == 6.1 ]]; then
	check_error "the missing feature is named" "CONFIG_NETFILTER_BPF_LINK"
else
	check_output "a packet is dropped" $'127.0.0.9 29 1\n127.0.0.9 30 0\n127.0.0.9 31 1\n9 11 22'
	check_equal "on its way out too" "$(cat result)" refused
	run stap -g -p4 -e 'probe __netfilter.deciding.ipv4.forward { if (execname() == "x") $verdict = 0 }'
	check_error "what a real hook lacks" "task_execname"
fi
run stap -p2 -e 'probe netfilter.ipv4.forward { $verdict = nf_drop }'
check_error "a verdict needs -g" "need stap -g"
run stap -g -p2 -e 'probe netfilter.arp.in { $verdict = nf_drop }'
check_error "only IP" "only on IPv4 and IPv6"
