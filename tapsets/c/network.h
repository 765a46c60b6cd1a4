/* Packets */
#define skb_mac_header(packet) ((packet)->head + (packet)->mac_header)
#define skb_network_header(packet) ((packet)->head + (packet)->network_header)
#define skb_transport_header(packet) ((packet)->head + (packet)->transport_header)
#define skb_inner_mac_header(packet) ((packet)->head + (packet)->inner_mac_header)
#define skb_inner_network_header(packet) ((packet)->head + (packet)->inner_network_header)
#define skb_inner_transport_header(packet) ((packet)->head + (packet)->inner_transport_header)
#define skb_mac_header_was_set(packet) ((packet)->mac_header != 0xffff)
#define skb_transport_header_was_set(packet) ((packet)->transport_header != 0xffff)
#define skb_mac_offset(packet) ((int)(skb_mac_header(packet) - (packet)->data))
#define skb_network_offset(packet) ((int)(skb_network_header(packet) - (packet)->data))
#define skb_transport_offset(packet) ((int)(skb_transport_header(packet) - (packet)->data))
#define skb_mac_header_len(packet) ((u32)((packet)->network_header - (packet)->mac_header))
#define skb_network_header_len(packet) ((u32)((packet)->transport_header - (packet)->network_header))
#define skb_tail_pointer(packet) ((packet)->head + (packet)->tail)
#define skb_end_pointer(packet) ((packet)->head + (packet)->end)
#define skb_end_offset(packet) ((packet)->end)
#define skb_shinfo(packet) ((struct skb_shared_info *)skb_end_pointer(packet))
#define skb_headlen(packet) ((packet)->len - (packet)->data_len)
#define skb_headroom(packet) ((unsigned int)((packet)->data - (packet)->head))
#define skb_tailroom(packet) ((packet)->data_len ? 0 : (int)((packet)->end - (packet)->tail))
#define skb_is_nonlinear(packet) ((packet)->data_len != 0)
#define skb_is_gso(packet) (skb_shinfo(packet)->gso_size != 0)
#define skb_cloned(packet) ((packet)->cloned && (skb_shinfo(packet)->dataref.counter & 0xffff) != 1)
#define skb_shared(packet) (refcount_read(&(packet)->users) != 1)
#define skb_get_queue_mapping(packet) ((packet)->queue_mapping)
#define skb_get_hash_raw(packet) ((packet)->hash)
#define skb_dst(packet) ((struct dst_entry *)((packet)->_skb_refdst & ~1UL))
#define skb_rtable(packet) ((struct rtable *)skb_dst(packet))
#define skb_nfct(packet) ((struct nf_conntrack *)((packet)->_nfct & ~7UL))
#define nf_ct_get(packet, state) (*(state) = (packet)->_nfct & 7, (struct nf_conn *)skb_nfct(packet))
#define skb_vlan_tag_present(packet) __either((packet)->vlan_present, (packet)->vlan_all != 0)
#define skb_vlan_tag_get(packet) ((packet)->vlan_tci)
#define skb_vlan_tag_get_id(packet) ((packet)->vlan_tci & VLAN_VID_MASK)
#define skb_frag_size(fragment) __either((fragment)->len, (fragment)->bv_len)
#define skb_frag_off(fragment) __either((fragment)->offset, (fragment)->bv_offset)
#define skb_frag_page(fragment) ((struct page *)__either((fragment)->netmem, (fragment)->bv_page))
#define skb_frag_address(fragment) (page_address(skb_frag_page(fragment)) + skb_frag_off(fragment))
#define skb_queue_len(queue) ((queue)->qlen)
#define skb_queue_empty(queue) ((void *)(queue)->next == (void *)(queue))
#define skb_peek(queue) (skb_queue_empty(queue) ? NULL : (queue)->next)
#define skb_peek_tail(queue) (skb_queue_empty(queue) ? NULL : (queue)->prev)
#define skb_queue_walk(queue, packet) \
	for ((packet) = (queue)->next; (void *)(packet) != (void *)(queue); (packet) = (packet)->next)
static int skb_copy_bits(const struct sk_buff *packet, int offset, void *to, int size)
{
	if (offset > (int)packet->len - size)
		return -EFAULT;
	const struct sk_buff *holder = packet;
	for (int piece = -1; size > 0;) {
		const struct skb_shared_info *shared = skb_shinfo(holder);
		if (piece == shared->nr_frags) {
			holder = holder == packet ? shared->frag_list : holder->next;
			piece = -1;
			continue;
		}
		int length = piece < 0 ? skb_headlen(holder) : skb_frag_size(&shared->frags[piece]);
		int taken = clamp(length - offset, 0, size);
		memcpy(to, (piece < 0 ? (void *)holder->data : skb_frag_address(&shared->frags[piece])) + offset, taken);
		to += taken;
		size -= taken;
		offset += taken - length;
		piece++;
	}
	return 0;
}
static void *skb_header_pointer(const struct sk_buff *packet, int offset, int size, void *buffer)
{
	if ((int)skb_headlen(packet) - offset >= size)
		return packet->data + offset;
	return skb_copy_bits(packet, offset, buffer, size) ? NULL : buffer;
}
static bool pskb_may_pull(const struct sk_buff *packet, unsigned int size)
{
	if (size > skb_headlen(packet) && size <= packet->len)
		__fail("BPF cannot rearrange a packet: use skb_header_pointer");
	return size <= packet->len;
}
static u16 ip_compute_csum(const void *bytes, int size)
{
	u32 sum = size % 2 ? ((const u8 *)bytes)[size - 1] : 0;
	for (int index = 0; index < size / 2; index++)
		sum += ((const u16 *)bytes)[index];
	sum = (sum & 0xffff) + (sum >> 16);
	return ~(sum + (sum >> 16));
}
#define ip_fast_csum(header, words) ip_compute_csum(header, 4 * (words))
#define CHECKSUM_NONE 0
#define CHECKSUM_UNNECESSARY 1
#define CHECKSUM_COMPLETE 2
#define CHECKSUM_PARTIAL 3
#define NET_RX_SUCCESS 0
#define NET_RX_DROP 1
#define NET_XMIT_SUCCESS 0
#define NET_XMIT_DROP 1
#define NET_XMIT_CN 2

/* Protocols */
#define eth_hdr(packet) ((struct ethhdr *)skb_mac_header(packet))
#define vlan_eth_hdr(packet) ((struct vlan_ethhdr *)skb_mac_header(packet))
#define arp_hdr(packet) ((struct arphdr *)skb_network_header(packet))
#define ip_hdr(packet) ((struct iphdr *)skb_network_header(packet))
#define ipv6_hdr(packet) ((struct ipv6hdr *)skb_network_header(packet))
#define inner_ip_hdr(packet) ((struct iphdr *)skb_inner_network_header(packet))
#define ipip_hdr(packet) ((struct iphdr *)skb_transport_header(packet))
#define tcp_hdr(packet) ((struct tcphdr *)skb_transport_header(packet))
#define inner_tcp_hdr(packet) ((struct tcphdr *)skb_inner_transport_header(packet))
#define udp_hdr(packet) ((struct udphdr *)skb_transport_header(packet))
#define icmp_hdr(packet) ((struct icmphdr *)skb_transport_header(packet))
#define icmp6_hdr(packet) ((struct icmp6hdr *)skb_transport_header(packet))
#define nlmsg_hdr(packet) ((struct nlmsghdr *)(packet)->data)
#define nlmsg_data(header) ((void *)((struct nlmsghdr *)(header) + 1))
#define NLMSG_DATA(header) nlmsg_data(header)
#define ip_hdrlen(packet) (ip_hdr(packet)->ihl * 4U)
#define __tcp_hdrlen(header) ((header)->doff * 4U)
#define tcp_hdrlen(packet) __tcp_hdrlen(tcp_hdr(packet))
#define tcp_optlen(packet) (tcp_hdrlen(packet) - 20)
#define tcp_flag_byte(header) (((u8 *)(header))[13])
#define tcp_flag_word(header) (((__be32 *)(header))[3])
#define ip_is_fragment(header) (((header)->frag_off & htons(IP_MF | IP_OFFSET)) != 0)
#define IPCB(packet) ((struct inet_skb_parm *)(packet)->cb)
#define TCP_SKB_CB(packet) ((struct tcp_skb_cb *)(packet)->cb)
#define tcp_skb_pcount(packet) (TCP_SKB_CB(packet)->tcp_gso_segs)
#define VLAN_HLEN 4
#define VLAN_ETH_HLEN 18
#define VLAN_VID_MASK 0xfff
#define IP_DF 0x4000
#define IP_MF 0x2000
#define IP_OFFSET 0x1fff
#define TCPHDR_FIN 1
#define TCPHDR_SYN 2
#define TCPHDR_RST 4
#define TCPHDR_PSH 8
#define TCPHDR_ACK 0x10
#define TCPHDR_URG 0x20
#define TCPHDR_ECE 0x40
#define TCPHDR_CWR 0x80
#define TCP_FLAG_FIN (TCPHDR_FIN << 8)
#define TCP_FLAG_SYN (TCPHDR_SYN << 8)
#define TCP_FLAG_RST (TCPHDR_RST << 8)
#define TCP_FLAG_PSH (TCPHDR_PSH << 8)
#define TCP_FLAG_ACK (TCPHDR_ACK << 8)
#define TCP_FLAG_URG (TCPHDR_URG << 8)
#define TCPOPT_EOL 0
#define TCPOPT_NOP 1
#define TCPOPT_MSS 2
#define TCPOPT_WINDOW 3
#define TCPOPT_SACK_PERM 4
#define TCPOPT_SACK 5
#define TCPOPT_TIMESTAMP 8
#define TCPOLEN_MSS 4
#define TCPOLEN_WINDOW 3
#define TCPOLEN_SACK_PERM 2
#define TCPOLEN_TIMESTAMP 10
#define __member_icmp6_identifier icmp6_dataun.u_echo.identifier
#define __member_icmp6_sequence icmp6_dataun.u_echo.sequence

/* Addresses */
#define INET_ADDRSTRLEN 16
#define INET6_ADDRSTRLEN 48
#define __member_s6_addr in6_u.u6_addr8
#define __member_s6_addr16 in6_u.u6_addr16
#define __member_s6_addr32 in6_u.u6_addr32
#define NIPQUAD_FMT "%u.%u.%u.%u"
#define NIPQUAD(address) ((u8 *)&(address))[0], ((u8 *)&(address))[1], ((u8 *)&(address))[2], ((u8 *)&(address))[3]
#define NIP6_FMT "%04x:%04x:%04x:%04x:%04x:%04x:%04x:%04x"
#define __group(address, index) ntohs((address).s6_addr16[index])
#define NIP6(address) __group(address, 0), __group(address, 1), __group(address, 2), __group(address, 3), \
	__group(address, 4), __group(address, 5), __group(address, 6), __group(address, 7)
static __be32 in_aton(const char *text)
{
	u32 address = 0;
	for (int part = 0; part < 4; part++) {
		u32 number = 0;
		for (; *text && *text != '.' && *text != '\n'; text++)
			number = 10 * number + *text - '0';
		address = address << 8 | number;
		text += *text != 0;
	}
	return htonl(address);
}
#define ipv4_is_loopback(address) (ntohl(address) >> 24 == 127)
#define ipv4_is_multicast(address) (ntohl(address) >> 28 == 14)
#define ipv6_addr_equal(first, second) (!memcmp(first, second, 16))
#define ipv6_addr_any(address) (!(((u64 *)(address))[0] | ((u64 *)(address))[1]))
#define ipv6_addr_v4mapped(address) (!*(u64 *)(address) && (address)->s6_addr32[2] == htonl(0xffff))
#define ether_addr_equal(first, second) (!memcmp(first, second, ETH_ALEN))
#define ether_addr_copy(to, from) ((void)memcpy(to, from, ETH_ALEN))
#define is_multicast_ether_addr(address) (*(const u8 *)(address) & 1)
#define is_broadcast_ether_addr(address) ether_addr_equal(address, "\xff\xff\xff\xff\xff\xff")
#define is_zero_ether_addr(address) ether_addr_equal(address, __zeros)

/* Sockets */
#define inet_sk(socket) ((struct inet_sock *)(socket))
#define inet_csk(socket) ((struct inet_connection_sock *)(socket))
#define inet_twsk(socket) ((struct inet_timewait_sock *)(socket))
#define inet_rsk(request) ((struct inet_request_sock *)(request))
#define inet_reqsk(socket) ((struct request_sock *)(socket))
#define inet6_sk(socket) (sk_fullsock(socket) ? inet_sk(socket)->pinet6 : NULL)
#define inet_csk_ca(socket) ((void *)inet_csk(socket)->icsk_ca_priv)
#define tcp_sk(socket) ((struct tcp_sock *)(socket))
#define tcp_rsk(request) ((struct tcp_request_sock *)(request))
#define tcp_twsk(socket) ((struct tcp_timewait_sock *)(socket))
#define udp_sk(socket) ((struct udp_sock *)(socket))
#define unix_sk(socket) ((struct unix_sock *)(socket))
#define SOCKET_I(inode) (&container_of(inode, struct socket_alloc, vfs_inode)->socket)
#define SOCK_INODE(held) (&container_of(held, struct socket_alloc, socket)->vfs_inode)
static struct socket *sock_from_file(const struct file *file)
{
	const struct inode *inode = file->f_inode;
	return inode->i_sb->s_magic == SOCKFS_MAGIC ? file->private_data : NULL;
}
static struct socket *sockfd_lookup(int descriptor, int *error)
{
	const struct file *file = fget(descriptor);
	struct socket *socket = file ? sock_from_file(file) : NULL;
	if (!socket)
		*error = file ? -ENOTSOCK : -EBADF;
	return socket;
}
static unsigned long sock_i_ino(const struct sock *socket)
{
	return socket->sk_socket ? SOCK_INODE(socket->sk_socket)->i_ino : 0;
}
#define sock_i_uid(socket) ((socket)->sk_socket ? SOCK_INODE((socket)->sk_socket)->i_uid : GLOBAL_ROOT_UID)
#define sock_flag(socket, flag) test_bit(flag, &(socket)->sk_flags)
#define sock_owned_by_user(socket) ((socket)->sk_lock.owned != 0)
#define sk_fullsock(socket) ((socket)->sk_state != TCP_TIME_WAIT && (socket)->sk_state != TCP_NEW_SYN_RECV)
#define sk_acceptq_is_full(socket) ((socket)->sk_ack_backlog > (socket)->sk_max_ack_backlog)
#define sk_rmem_alloc_get(socket) atomic_read(&(socket)->sk_rmem_alloc)
#define sk_wmem_alloc_get(socket) ((int)refcount_read(&(socket)->sk_wmem_alloc) - 1)
#define sk_stream_wspace(socket) ((socket)->sk_sndbuf - (socket)->sk_wmem_queued)
#define sk_stream_min_wspace(socket) ((socket)->sk_wmem_queued >> 1)
#define __sk_dst_get(socket) ((socket)->sk_dst_cache)
#define sk_nulls_for_each(socket, link, head) hlist_nulls_for_each_entry(socket, link, head, sk_nulls_node)
#define sk_nulls_for_each_rcu(socket, link, head) sk_nulls_for_each(socket, link, head)
#define sk_for_each(socket, head) hlist_for_each_entry(socket, head, sk_node)
#define reqsk_queue_len(queue) atomic_read(&(queue)->qlen)
#define reqsk_queue_len_young(queue) atomic_read(&(queue)->young)
#define inet_csk_reqsk_queue_len(socket) reqsk_queue_len(&inet_csk(socket)->icsk_accept_queue)
#define inet_csk_reqsk_queue_young(socket) reqsk_queue_len_young(&inet_csk(socket)->icsk_accept_queue)
#define inet_csk_reqsk_queue_is_full(socket) (inet_csk_reqsk_queue_len(socket) >= (socket)->sk_max_ack_backlog)
#define tcp_snd_cwnd(tcp) ((tcp)->snd_cwnd)
#define tcp_left_out(tcp) ((tcp)->sacked_out + (tcp)->lost_out)
#define tcp_packets_in_flight(tcp) ((tcp)->packets_out - tcp_left_out(tcp) + (tcp)->retrans_out)
#define tcp_in_slow_start(tcp) ((tcp)->snd_cwnd < (tcp)->snd_ssthresh)
#define tcp_wnd_end(tcp) ((tcp)->snd_una + (tcp)->snd_wnd)
#define tcp_min_rtt(tcp) ((tcp)->rtt_min.s[0].v)
#define tcp_receive_window(tcp) ((u32)max((s32)((tcp)->rcv_wup + (tcp)->rcv_wnd - (tcp)->rcv_nxt), 0))
#define tcp_send_head(socket) skb_peek(&(socket)->sk_write_queue)
#define tcp_write_queue_head(socket) tcp_send_head(socket)
#define tcp_write_queue_tail(socket) skb_peek_tail(&(socket)->sk_write_queue)
#define tcp_rtx_queue_head(socket) rb_entry_safe(rb_first(&(socket)->tcp_rtx_queue), struct sk_buff, rbnode)
#define tcp_jiffies32 ((u32)jiffies)
static bool before(u32 first, u32 second) { return (s32)(first - second) < 0; }
static bool after(u32 first, u32 second) { return before(second, first); }
static bool between(u32 number, u32 first, u32 last) { return last - first >= number - first; }
#define TCP_RTO_MIN ((unsigned int)(HZ / 5))
#define TCP_RTO_MAX ((unsigned int)(120 * HZ))
#define TCP_TIMEOUT_INIT ((unsigned int)HZ)
#define TCP_INIT_CWND 10
#define TCP_INFINITE_SSTHRESH 0x7fffffff
#define TCP_CA_NAME_MAX 16
#define ICSK_TIME_RETRANS 1
#define ICSK_TIME_DACK 2
#define ICSK_TIME_PROBE0 3
#define ICSK_TIME_LOSS_PROBE 5
#define ICSK_TIME_REO_TIMEOUT 6
#define RCV_SHUTDOWN 1
#define SEND_SHUTDOWN 2
#define SHUTDOWN_MASK 3
#define SHUT_RD 0
#define SHUT_WR 1
#define SHUT_RDWR 2
#define __member_sk_node __sk_common.skc_node
#define __member_sk_nulls_node __sk_common.skc_nulls_node
#define __member_sk_refcnt __sk_common.skc_refcnt
#define __member_sk_tx_queue_mapping __sk_common.skc_tx_queue_mapping
#define __member_sk_hash __sk_common.skc_hash
#define __member_sk_portpair __sk_common.skc_portpair
#define __member_sk_num __sk_common.skc_num
#define __member_sk_dport __sk_common.skc_dport
#define __member_sk_addrpair __sk_common.skc_addrpair
#define __member_sk_daddr __sk_common.skc_daddr
#define __member_sk_rcv_saddr __sk_common.skc_rcv_saddr
#define __member_sk_family __sk_common.skc_family
#define __member_sk_state __sk_common.skc_state
#define __member_sk_reuse __sk_common.skc_reuse
#define __member_sk_reuseport __sk_common.skc_reuseport
#define __member_sk_ipv6only __sk_common.skc_ipv6only
#define __member_sk_bound_dev_if __sk_common.skc_bound_dev_if
#define __member_sk_bind_node __sk_common.skc_bind_node
#define __member_sk_prot __sk_common.skc_prot
#define __member_sk_net __sk_common.skc_net
#define __member_sk_v6_daddr __sk_common.skc_v6_daddr
#define __member_sk_v6_rcv_saddr __sk_common.skc_v6_rcv_saddr
#define __member_sk_cookie __sk_common.skc_cookie
#define __member_sk_incoming_cpu __sk_common.skc_incoming_cpu
#define __member_sk_flags __sk_common.skc_flags
#define __member_sk_rxhash __sk_common.skc_rxhash
#define __member_sk_rmem_alloc sk_backlog.rmem_alloc
#define __member_inet_daddr sk.__sk_common.skc_daddr
#define __member_inet_rcv_saddr sk.__sk_common.skc_rcv_saddr
#define __member_inet_dport sk.__sk_common.skc_dport
#define __member_inet_num sk.__sk_common.skc_num
#define __member_tw_family __tw_common.skc_family
#define __member_tw_state __tw_common.skc_state
#define __member_tw_daddr __tw_common.skc_daddr
#define __member_tw_rcv_saddr __tw_common.skc_rcv_saddr
#define __member_tw_dport __tw_common.skc_dport
#define __member_tw_num __tw_common.skc_num
#define __member_tw_v6_daddr __tw_common.skc_v6_daddr
#define __member_tw_v6_rcv_saddr __tw_common.skc_v6_rcv_saddr
#define __member_ir_loc_addr req.__req_common.skc_rcv_saddr
#define __member_ir_rmt_addr req.__req_common.skc_daddr
#define __member_ir_num req.__req_common.skc_num
#define __member_ir_rmt_port req.__req_common.skc_dport
#define __member_ir_v6_rmt_addr req.__req_common.skc_v6_daddr
#define __member_ir_v6_loc_addr req.__req_common.skc_v6_rcv_saddr
#define __member_ireq_family req.__req_common.skc_family
#define __member_rsk_listener __req_common.skc_listener

/* Network devices */
extern struct net init_net;
extern struct list_head net_namespace_list;
#define for_each_net(space) list_for_each_entry(space, &net_namespace_list, list)
#define for_each_net_rcu(space) for_each_net(space)
#define IFNAMSIZ 16
#define MAX_ADDR_LEN 32
#define __member_ifr_name ifr_ifrn.ifrn_name
#define read_pnet(holder) ((holder)->net)
#define sock_net(socket) read_pnet(&(socket)->sk_net)
#define dev_net(device) read_pnet(&(device)->nd_net)
#define net_eq(first, second) ((first) == (second))
#define netdev_name(device) ((const char *)(device)->name)
#define netdev_priv(device) ((void *)__either((device)->priv, (char *)(device) + ALIGN(sizeof(struct net_device), 32)))
#define netdev_get_tx_queue(device, index) (&(device)->_tx[index])
#define netif_running(device) test_bit(__LINK_STATE_START, &(device)->state)
#define netif_carrier_ok(device) (!test_bit(__LINK_STATE_NOCARRIER, &(device)->state))
#define netif_tx_queue_stopped(queue) test_bit(0, &(queue)->state)
#define netif_queue_stopped(device) netif_tx_queue_stopped(netdev_get_tx_queue(device, 0))
#define for_each_netdev(space, device) list_for_each_entry(device, &(space)->dev_base_head, dev_list)
#define for_each_netdev_rcu(space, device) for_each_netdev(space, device)
static struct net_device *dev_get_by_name_rcu(const struct net *space, const char *name)
{
	struct net_device *device;
	for_each_netdev(space, device)
		if (!strcmp(device->name, name))
			return device;
	return NULL;
}
static struct net_device *dev_get_by_index_rcu(const struct net *space, int index)
{
	struct net_device *device;
	for_each_netdev(space, device)
		if (device->ifindex == index)
			return device;
	return NULL;
}
static struct net_device *dev_get_by_name(const struct net *space, const char *name) { return dev_get_by_name_rcu(space, name); }
static struct net_device *dev_get_by_index(const struct net *space, int index) { return dev_get_by_index_rcu(space, index); }
#define __dev_get_by_name(space, name) dev_get_by_name_rcu(space, name)
#define __dev_get_by_index(space, index) dev_get_by_index_rcu(space, index)
#define dev_put(device) (__release(dev_put, dev_get_by_name, dev_get_by_index), (void)(device))
#define __in_dev_get_rcu(device) ((device)->ip_ptr)
#define qdisc_dev(discipline) ((discipline)->dev_queue->dev)
#define qdisc_qlen(discipline) ((discipline)->q.qlen)
