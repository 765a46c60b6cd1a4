# shellcheck shell=bash disable=SC2016
# needs: stock
# What C reads from the kernel agrees with what the process itself is told.
mkdir -p folder
exec 7>folder/kept 8>folder/gone
rm folder/gone
cat >read.stp <<'END'
function describe() %{
	struct task_struct *task, *found = NULL;
	char name[TASK_COMM_LEN], buffer[256];
	rcu_read_lock();
	for_each_process(task)
		if (task->tgid == current->real_parent->tgid)
			found = task;
	rcu_read_unlock();
	get_task_comm(name, current);
	STAP_PRINTF("%s %d %d %u %d\n", name, task_pid_vnr(current) == _stp_target,
		    found == find_task_by_vpid(found->pid), from_kuid(&init_user_ns, current_uid()),
		    num_online_cpus());
	for (int descriptor = 7; descriptor <= 8; descriptor++) {
		struct file *file = fget(descriptor);
		STAP_PRINTF("%s %d\n", d_path(&file->f_path, buffer, sizeof buffer), S_ISREG(file_inode(file)->i_mode));
		fput(file);
	}
	STAP_PRINTF("%d %d %d\n", cpu_curr(smp_processor_id()) == current, in_task(),
		    page_address(virt_to_page(current)) == (void *)((long)current & PAGE_MASK));
%}
function check_memory() %{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *area;
	unsigned long address = mm->arg_start;
	int count = 0;
	VMA_ITERATOR(iterator, mm, 0);
	for_each_vma(iterator, area)
		count++;
	pte_t *entry = pte_offset_kernel(pmd_offset(pud_offset(p4d_offset(pgd_offset(mm, address), address), address), address), address);
	const char *text = page_address(pte_page(*entry)) + offset_in_page(address);
	char *page = (char *)__get_free_page(GFP_ATOMIC);
	memcpy(page, text, 1);
	STAP_PRINTF("%d %d %c\n", count == mm->map_count && pte_present(*entry) && pte_write(*entry) && pte_dirty(*entry), !vma_lookup(mm, 4096), page[0]);
	free_page((unsigned long)page);
%}
function first_word:string() %{
	if (strncpy_from_user(STAP_RETVALUE, (char *)current->mm->arg_start, MAXSTRINGLEN) < 0)
		STAP_ERROR("unreadable");
%}
probe process.function("trigger") { describe(); check_memory(); println(first_word()) }
END
run stap -g read.stp -c 'trigger 1'
grep -qw init_task /proc/kallsyms || check_error "the kernel's variables must be listed" CONFIG_KALLSYMS_ALL
! grep -qw init_task /proc/kallsyms || check_output "tasks, files, CPUs and pages" "trigger 1 1 $(id -u) $(nproc)
$(readlink /proc/$$/fd/7) 1
$(readlink /proc/$$/fd/8) 1
1 1 1
1 1 t
trigger"

cat >packets.stp <<'END'
function show:string(packet:long) %{ /* pure */
	struct sk_buff *skb = (struct sk_buff *)STAP_ARG_packet;
	struct iphdr *ip = ip_hdr(skb);
	char payload[8] = "";
	if (skb->protocol != htons(ETH_P_IP) || ip->protocol != IPPROTO_UDP || ntohs(udp_hdr(skb)->dest) != 4789)
		return;
	skb_copy_bits(skb, skb_transport_offset(skb) + sizeof(struct udphdr), payload, 5);
	snprintf(STAP_RETVALUE, MAXSTRINGLEN, "%s %pI4 %d %d %s %d\n", skb->dev->name, &ip->daddr, ip->version,
		 ip_hdrlen(skb), payload, skb->sk->sk_family == AF_INET && inet_sk(skb->sk)->inet_dport == udp_hdr(skb)->dest);
%}
probe kernel.trace("net_dev_queue") { print(show($skb)) }
END
ip link set lo up 2>/dev/null
run stap -g packets.stp -c "bash -c 'echo -n hello >/dev/udp/127.0.0.9/4789'"
check_output "packets and sockets" "lo 127.0.0.9 4 20 hello 1"
