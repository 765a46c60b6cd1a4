# shellcheck shell=bash
# needs: stock slow 6.12
# timeout: 180
# The network aliases against nftables' counters and /proc/net, on the less usual paths.  Nothing else
# in a guest uses the network.
# shellcheck source=testsuite/lib/modules.sh
. "$SOURCE/testsuite/lib/modules.sh"

require ip nft
load_module crc32c_generic 2>/dev/null
load_module veth || unsupported 'no virtual devices or rules'
load_module nf_tables || unsupported 'no virtual devices or rules'

ip_counters=(ForwDatagrams FragFails FragOKs InAddrErrors InDiscards InNoRoutes InReceives InUnknownProtos
	OutRequests ReasmReqds ReasmTimeout)
tcp_counters=(ActiveOpens AttemptFails CurrEstab EstabResets InSegs OutRsts OutSegs PassiveOpens RetransSegs)
other_counters=(DelayedACKs ListenDrops ListenOverflows)

run stap -c "$HERE/data/network-work" -e 'global packets, bytes
probe netfilter.ipv4.*, netfilter.ipv6.* { packets[pn()]++; bytes[pn()] += length }
probe netfilter.ipv4.local_in { if (protocol == ipproto_udp && length > 1500) println(daddr, ":", dport, " ", length) }
probe end { foreach (hook+ in packets) println(hook, " ", packets[hook], " ", bytes[hook]) }'
check_equal "a datagram comes in whole" "$(head -n 1 <<<"$OUT")" '10.0.0.1:4000 4028'
check_equal "every hook" "$(tail -n +2 <<<"$OUT")" "$(awk '
	BEGIN { alias["prerouting"] = "pre_routing"; alias["input"] = "local_in"; alias["forward"] = "forward"
		alias["output"] = "local_out"; alias["postrouting"] = "post_routing" }
	$1 == "table" { family = $2 == "ip" ? "ipv4" : "ipv6" }
	$1 == "chain" { hook = "netfilter." family "." alias[$2] }
	$1 == "counter" { packets[hook] += $3; bytes[hook] += $5 }
	END { for (hook in packets) print hook, packets[hook], bytes[hook] }' hooks | sort)"

rm hooks snmp
report=$(for name in "${ip_counters[@]}"; do echo "println(\"Ip:$name \", ${name}[1])"; done
	for name in "${tcp_counters[@]}"; do echo "println(\"Tcp:$name \", ${name}[1])"; done
	for name in "${other_counters[@]}"; do echo "println(\"TcpExt:$name \", ${name}[1])"; done)
run stap -c "$HERE/data/network-work" -e "probe ipmib.*, tcpmib.*, linuxmib.* {} probe end { $report }"
# The files have a line of names and then one of values for each protocol.
declare -A counters
while read -ra names && read -ra values; do
	for ((index = 1; index < ${#names[@]}; index++)); do
		name=${names[0]}${names[index]}
		counters[$name]=$((${counters[$name]:-0} + values[index]))
	done
done <snmp
counters[Ip:InNoRoutes]=${counters[IpExt:InNoRoutes]}
check_equal "every counter" "$STATUS $OUT" "0 $(for name in "${ip_counters[@]/#/Ip:}" "${tcp_counters[@]/#/Tcp:}" \
	"${other_counters[@]/#/TcpExt:}"; do echo "$name ${counters[$name]}"; done)"
for name in Ip:{FragFails,InNoRoutes,InUnknownProtos,ReasmTimeout} Tcp:{AttemptFails,RetransSegs} TcpExt:ListenDrops; do
	check "the work has some $name" test "${counters[$name]}" -gt 0
done

run stap -c "unshare -n sh -c 'ip link set lo up && exec oddities batches'" -e '
probe socket.{sendmsg,recvmsg}, socket.{sendmsg,recvmsg}.return {
	if (execname() == "oddities") printf("%s %d\n", name, size)
}'
check_output "each message of a batch" "$(for name in sendmsg recvmsg; do
	printf "socket.$name %d\nsocket.$name.return %d\n" 10 10 20 20 30 30
done)
socket.recvmsg 40
socket.recvmsg.return -11"
