# Writes a script that uses each name of the prelude, in a function of its own.
# An argument is the variable that has its parameter's name; what has no such variables is left out.
function declare(type, names,    list, index_) {
	split(names, list, " ")
	for (index_ in list)
		types[list[index_]] = type
}
function use(name, declarations, code) {
	if (name in skipped)
		return
	printf "function use_%d:long(n:long) %%{ /* %s */ %s %s; %%}\n", ++count, name, declarations, code
}
function call(name, parameters, is_macro,    list, total, index_, declarations, arguments, each) {
	total = parameters == "void" ? 0 : split(parameters, list, ", ")
	for (index_ = 1; index_ <= total; index_++) {
		each = list[index_]
		if (is_macro && !(each in types))
			return
		if (!is_macro)
			each = each ~ /__text/ ? "\"jiffies\"" : each ~ /\*/ ? "(void *)room" : "STAP_ARG_n"
		else
			declarations = declarations (each in special && name ~ special[each] ? other[each] : types[each]) \
				" " each " = (void *)(STAP_ARG_n ? 0 : room);"
		arguments = arguments (index_ > 1 ? ", " : "") each
	}
	use(name, "char room[64];" declarations, name "(" arguments ")" (name ~ /for_each|_walk/ ? " {}" : ""))
}
BEGIN {
	declare("long", "x a b c n number value word size cpu index descriptor high low step divisor bits " \
		"count mode time later earlier seconds nanoseconds condition error nice priority byte frame " \
		"address base flag limit item major minor operation subsystem capability")
	declare("char *", "text to from buffer result pointer words")
	declare("struct sk_buff *", "packet")
	declare("struct task_struct *", "task thread")
	declare("struct sock *", "socket")
	declare("struct tcp_sock *", "tcp")
	declare("struct file *", "file")
	declare("struct files_struct *", "files")
	declare("struct dentry *", "dentry")
	declare("struct inode *", "inode")
	declare("struct page *", "page")
	declare("struct bio *", "bio")
	declare("struct request *", "request")
	declare("struct mm_struct *", "mm")
	declare("struct vm_area_struct *", "area")
	declare("struct pt_regs *", "registers")
	declare("struct cpumask *", "mask")
	declare("struct cgroup *", "cgroup")
	declare("struct net_device *", "device")
	declare("struct Qdisc *", "discipline")
	declare("struct rb_root *", "root")
	declare("struct timer_list *", "timer")
	declare("struct mutex *", "mutex")
	declare("skb_frag_t *", "fragment")
	declare("atomic_t *", "atomic")
	special["device"] = "^(MAJOR|MINOR)$"
	other["device"] = "long"
	special["request"] = "^_IOC"
	other["request"] = "long"
	special["address"] = "ether|ipv6_addr"
	other["address"] = "struct in6_addr *"
	# These are no statements by themselves, or want other arguments.
	total = split("BUILD_BUG_ON do_each_thread while_each_thread put_task_struct mmput fput dput dev_put " \
		"sockfd_put refcount_read bdev_get_queue dev_get_drvdata to_pci_dev pci_name rb_first_cached " \
		"radix_tree_lookup NIP6 MODULE_LICENSE _stp_read_address get_user " \
		"ATOMIC_INIT ATOMIC64_INIT ATOMIC_LONG_INIT kderef deref store_kderef store_deref store_uderef free_page", list, " ")
	for (each in list)
		skipped[list[each]]
}
/^#define [A-Za-z][A-Za-z0-9_]* [(0-9]/ { use($2, "", "(void)" $2) }
/^#define _?[A-Za-z][A-Za-z0-9_]*\(/ || /^static [^=]* \**_?[A-Za-z][A-Za-z0-9_]*\(/ {
	name = parameters = $0
	sub(/\(.*/, "", name)
	sub(/.*[ *]/, "", name)
	sub(/^[^(]*\(/, "", parameters)
	sub(/\).*/, "", parameters)
	call(name, parameters, /^#/)
}
END {
	for (each = 1; each <= count; each++)
		printf "probe timer.profile { if (pid() == -1) { used[%d] = use_%d(cpu()) } }\n", each, each
	print "global used probe begin { println(\"loaded\"); exit() }"
}
