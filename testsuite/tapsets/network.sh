# shellcheck shell=bash
# needs: stock
# The network aliases, against a workload that does known things and the kernel's own counters.

run stap -I "$HERE/data/library" "$HERE/data/network.stp" \
	-c 'activities network tcp udp ipv6 counters'
check_equal 'the run' "$STATUS $ERR" '0 '

# check_lines PREFIX: the lines that count something with that prefix are those of the input.
check_lines() {
	local line lines=''
	while read -r line; do
		[[ ${line#* } != "$1"* ]] || lines+=$line$'\n'
	done <<<"$OUT"
	check_equal "$1" "${lines%$'\n'}" "$(</dev/stdin)"
}

read -r _ _ packets _ < <(grep lo: dev)
check_lines netdev <<END
1 netdev.change_mtu lo 65536 1500
$packets netdev.hard_transmit lo
1 netdev.ioctl 8914 lo
1 netdev.ioctl 8922 lo
1 netdev.open lo
$packets netdev.receive lo
$packets netdev.rx lo
1 netdev.set_promiscuity lo
$packets netdev.transmit lo
END
client=127.0.0.2:5000 server=127.0.0.1:4000
check_lines tcp <<END
1 tcp.receive $server>$client 1 1 0
1 tcp.receive 127.0.0.1:4001>127.0.0.2:5001 0 1 1
1 tcp.receive $client>$server 0 1 1
1 tcp.receive $client>$server 1 0 0
1 tcp.receive 127.0.0.2:5001>127.0.0.1:4001 1 0 0
1 tcp.recvmsg.return $server>$client -104
1 tcp.recvmsg.return $server>$client 100
1 tcp.recvmsg.return $client>$server 40
1 tcp.sendmsg $server>$client 40
1 tcp.sendmsg $client>$server 100
1 tcp.setsockopt TCP_NODELAY 4
END
check_lines udp <<END
1 udp.disconnect $client>$server
1 udp.recvmsg.return $server>$client 2000
1 udp.sendmsg $client>$server 2000
END
check_lines info <<<'some info TCP_ESTABLISHED 1 1 536 2147483647'
check_lines inet <<<'1 inet 5000 127.0.0.1 4000'
check_lines socket <<END
4 socket.close INET
3 socket.create.return INET
1 socket.receive INET TCP -104
1 socket.receive INET TCP 100
1 socket.receive INET TCP 40
1 socket.receive INET UDP 2000
1 socket.recvmsg INET TCP 1
1 socket.recvmsg INET TCP 150
1 socket.recvmsg INET TCP 200
1 socket.recvmsg INET UDP 3000
1 socket.send INET TCP 100
1 socket.send INET TCP 40
1 socket.send INET UDP 2000
1 socket.send INET6 UDP 7
1 socket.sendmsg INET TCP 100
1 socket.sendmsg INET TCP 40
1 socket.sendmsg INET UDP 2000
1 socket.sendmsg INET6 UDP 7
END
six=0000:0000:0000:0000:0000:0000:0000:0001:4000
check_lines netfilter <<END
1 netfilter.ip.local_in $six lo> 55
1 netfilter.ip.local_in $client>$server lo> 60
1 netfilter.ip.local_out $six >lo 55
1 netfilter.ip.local_out $client>$server >lo 60
1 netfilter.ip.post_routing $six >lo 55
1 netfilter.ip.post_routing $client>$server >lo 60
1 netfilter.ip.pre_routing $six lo> 55
1 netfilter.ip.pre_routing $client>$server lo> 60
END

# The file has a line of names and then one of values for each protocol.
declare -A counters
while read -ra names && read -ra values; do
	for index in "${!names[@]}"; do counters[${names[0]}${names[index]}]=${values[index]}; done
done <snmp

# check_counters PROTOCOL NAME...
check_counters() {
	local name wanted=$1
	for name in "${@:2}"; do wanted+=" ${counters[$1:$name]}"; done
	check_equal "the counters of $1" "$(grep "^$1 " <<<"$OUT")" "$wanted"
}
check_counters Tcp ActiveOpens PassiveOpens AttemptFails EstabResets CurrEstab InSegs OutSegs \
	RetransSegs OutRsts
check_counters Ip InReceives InAddrErrors ForwDatagrams InUnknownProtos InDiscards OutRequests \
	ReasmTimeout ReasmReqds FragOKs FragFails
