# shellcheck shell=bash
# needs: stock slow 6.1
# The aliases for devices, ARP, bridges and routing, on a small network inside the guest.
# shellcheck source=testsuite/lib/modules.sh
. "$SOURCE/testsuite/lib/modules.sh"

require ip
load_module veth || unsupported 'no virtual devices'
load_module bridge || unsupported 'no virtual devices'
run stap -g -I "$HERE/data/library" "$HERE/data/forwarding.stp" \
	-c "$HERE/data/forwarding-work"
check_output events "some ipmib.ForwDatagrams 10.0.0.2 10.0.1.2 1
some ipmib.ForwDatagrams 10.0.1.2 10.0.0.2 1
some ipmib.InNoRoutes 10.0.0.2 10.9.9.9 1
some linuxmib.ListenDrops 127.0.0.1 4000 0 10 1
some linuxmib.ListenOverflows 127.0.0.1 4000 0 10 1
some netdev.change_mac 02:00:00:00:00:0a 02:00:00:00:00:0b
some netdev.close
some netdev.get_stats
some netdev.register
some netdev.unregister
some netfilter.arp.in fwport 02:00:00:00:00:02 10.0.0.1
some netfilter.arp.out fwleft 02:00:00:00:00:02 10.0.0.1
some netfilter.bridge.local_in 77 02:00:00:00:00:09 0 2
some netfilter.bridge.local_in fwbridge
some netfilter.bridge.local_out fwport
some netfilter.bridge.pre_routing fwport
some netfilter.ipv4.forward 10.0.0.2 10.0.1.2 fwbridge fwout 45000054
some netfilter.ipv4.forward 10.0.1.2 10.0.0.2 fwout fwbridge 45000054"

check_match printk "$(busybox dmesg -r | tail -n 50)" '<15>[^<]* bpftap saw %s go'
check ftrace grep -q 'bpftap saw it go' /sys/kernel/tracing/trace
