/* Shared data
 * Every load is checked, so a reader needs no lock against what is being freed.  The functions that
 * write work on the code's own variables, which are locked as the script's globals are. */
#define READ_ONCE(place) (place)
#define ACCESS_ONCE(place) (place)
#define WRITE_ONCE(place, value) ((place) = (value))
#define data_race(value) (value)
#define smp_load_acquire(pointer) (*(pointer))
#define barrier() ((void)0)
#define mb() barrier()
#define rmb() barrier()
#define wmb() barrier()
#define smp_mb() barrier()
#define smp_rmb() barrier()
#define smp_wmb() barrier()
#define rcu_read_lock() barrier()
#define rcu_read_unlock() barrier()
#define rcu_read_lock_bh() barrier()
#define rcu_read_unlock_bh() barrier()
#define rcu_read_lock_sched() barrier()
#define rcu_read_unlock_sched() barrier()
#define preempt_disable() barrier()
#define preempt_enable() barrier()
#define pagefault_disable() barrier()
#define pagefault_enable() barrier()
#define rcu_dereference(pointer) (pointer)
#define rcu_dereference_raw(pointer) (pointer)
#define rcu_dereference_bh(pointer) (pointer)
#define rcu_dereference_sched(pointer) (pointer)
#define rcu_dereference_rtnl(pointer) (pointer)
#define rcu_dereference_check(pointer, condition) (pointer)
#define rcu_dereference_protected(pointer, condition) (pointer)
#define rcu_access_pointer(pointer) (pointer)
#define rtnl_dereference(pointer) (pointer)
#define ATOMIC_INIT(value) { value }
#define ATOMIC64_INIT(value) { value }
#define ATOMIC_LONG_INIT(value) { value }
#define atomic_read(atomic) ((atomic)->counter)
#define atomic_set(atomic, value) ((void)((atomic)->counter = (value)))
#define atomic_add(value, atomic) ((void)((atomic)->counter += (value)))
#define atomic_sub(value, atomic) ((void)((atomic)->counter -= (value)))
#define atomic_inc(atomic) atomic_add(1, atomic)
#define atomic_dec(atomic) atomic_sub(1, atomic)
#define atomic_add_return(value, atomic) ((atomic)->counter += (value))
#define atomic_inc_return(atomic) (++(atomic)->counter)
#define atomic_dec_return(atomic) (--(atomic)->counter)
#define atomic64_read(atomic) ((atomic)->counter)
#define atomic64_set(atomic, value) ((void)((atomic)->counter = (value)))
#define atomic64_add(value, atomic) ((void)((atomic)->counter += (value)))
#define atomic64_sub(value, atomic) ((void)((atomic)->counter -= (value)))
#define atomic64_inc(atomic) atomic64_add(1, atomic)
#define atomic64_dec(atomic) atomic64_sub(1, atomic)
#define atomic64_add_return(value, atomic) ((atomic)->counter += (value))
#define atomic64_inc_return(atomic) (++(atomic)->counter)
#define atomic64_dec_return(atomic) (--(atomic)->counter)
#define atomic_long_read(atomic) ((atomic)->counter)
#define atomic_long_set(atomic, value) ((void)((atomic)->counter = (value)))
#define atomic_long_add(value, atomic) ((void)((atomic)->counter += (value)))
#define atomic_long_sub(value, atomic) ((void)((atomic)->counter -= (value)))
#define atomic_long_inc(atomic) atomic_long_add(1, atomic)
#define atomic_long_dec(atomic) atomic_long_sub(1, atomic)
#define atomic_long_add_return(value, atomic) ((atomic)->counter += (value))
#define atomic_long_inc_return(atomic) (++(atomic)->counter)
#define atomic_long_dec_return(atomic) (--(atomic)->counter)
#define refcount_read(count) ((unsigned int)(count)->refs.counter)
#define kref_read(kref) refcount_read(&(kref)->refcount)
#define local_read(local) ((local)->a.counter)
#define local64_read(local) local_read(&(local)->a)
static s64 percpu_counter_read(const struct percpu_counter *counter) { return counter->count; }
static s64 percpu_counter_read_positive(const struct percpu_counter *counter) { return max(counter->count, 0L); }
static s64 percpu_counter_sum(const struct percpu_counter *counter)
{
	s64 sum = counter->count;
	int cpu;
	for_each_possible_cpu(cpu)
		sum += *per_cpu_ptr(counter->counters, cpu);
	return sum;
}
#define percpu_counter_sum_positive(counter) max(percpu_counter_sum(counter), 0L)
#define spin_is_locked(lock) (*(const u32 *)(lock) != 0)
#define raw_spin_is_locked(lock) spin_is_locked(lock)
#define mutex_is_locked(mutex) (((mutex)->owner.counter & ~7L) != 0)
#define rwsem_is_locked(semaphore) ((semaphore)->count.counter != 0)
#define waitqueue_active(queue) (!list_empty(&(queue)->head))

/* Lists */
#define list_entry(link, type, member) container_of(link, type, member)
#define list_entry_rcu(link, type, member) list_entry(link, type, member)
#define list_first_entry(head, type, member) list_entry((head)->next, type, member)
#define list_last_entry(head, type, member) list_entry((head)->prev, type, member)
#define list_first_entry_or_null(head, type, member) (list_empty(head) ? NULL : list_first_entry(head, type, member))
#define list_next_entry(entry, member) list_entry((entry)->member.next, __typeof__(*(entry)), member)
#define list_prev_entry(entry, member) list_entry((entry)->member.prev, __typeof__(*(entry)), member)
#define list_entry_is_head(entry, head, member) (&(entry)->member == (head))
static int list_empty(const struct list_head *head) { return head->next == head; }
static int list_is_last(const struct list_head *link, const struct list_head *head) { return link->next == head; }
static int list_is_singular(const struct list_head *head) { return head->next != head && head->next == head->prev; }
static size_t list_count_nodes(const struct list_head *head)
{
	const struct list_head *link;
	size_t count = 0;
	list_for_each(link, head)
		count++;
	return count;
}
#define list_for_each(link, head) for ((link) = (head)->next; (link) != (head); (link) = (link)->next)
#define list_for_each_prev(link, head) for ((link) = (head)->prev; (link) != (head); (link) = (link)->prev)
#define list_for_each_safe(link, following, head) \
	for ((link) = (head)->next; (following) = (link)->next, (link) != (head); (link) = (following))
#define list_for_each_entry_from(entry, head, member) \
	for (; !list_entry_is_head(entry, head, member); (entry) = list_next_entry(entry, member))
#define list_for_each_entry_continue(entry, head, member) \
	while ((entry) = list_next_entry(entry, member), !list_entry_is_head(entry, head, member))
#define list_for_each_entry(entry, head, member) \
	for ((entry) = list_first_entry(head, __typeof__(*(entry)), member); \
	     !list_entry_is_head(entry, head, member); (entry) = list_next_entry(entry, member))
#define list_for_each_entry_rcu(entry, head, member, ...) list_for_each_entry(entry, head, member)
#define list_for_each_entry_reverse(entry, head, member) \
	for ((entry) = list_last_entry(head, __typeof__(*(entry)), member); \
	     !list_entry_is_head(entry, head, member); (entry) = list_prev_entry(entry, member))
#define list_for_each_entry_safe(entry, following, head, member) \
	for ((entry) = list_first_entry(head, __typeof__(*(entry)), member); \
	     (following) = list_next_entry(entry, member), !list_entry_is_head(entry, head, member); \
	     (entry) = (following))

static void *__owner_or_null(const void *link, size_t offset) { return link ? (void *)link - offset : NULL; }
#define hlist_entry(link, type, member) container_of(link, type, member)
#define hlist_entry_safe(link, type, member) ((type *)__owner_or_null(link, offsetof(type, member)))
#define hlist_empty(head) (!(head)->first)
#define hlist_unhashed(link) (!(link)->pprev)
#define hlist_for_each(link, head) for ((link) = (head)->first; (link); (link) = (link)->next)
#define hlist_for_each_entry(entry, head, member) \
	for ((entry) = hlist_entry_safe((head)->first, __typeof__(*(entry)), member); (entry); \
	     (entry) = hlist_entry_safe((entry)->member.next, __typeof__(*(entry)), member))
#define hlist_for_each_entry_rcu(entry, head, member, ...) hlist_for_each_entry(entry, head, member)
#define hlist_for_each_entry_safe(entry, following, head, member) hlist_for_each_entry(entry, head, member)
#define hash_for_each(table, bucket, entry, member) \
	for ((bucket) = 0, (entry) = NULL; !(entry) && (bucket) < ARRAY_SIZE(table); (bucket)++) \
		hlist_for_each_entry(entry, &(table)[bucket], member)
#define is_a_nulls(link) ((unsigned long)(link) & 1)
#define hlist_nulls_empty(head) is_a_nulls((head)->first)
#define hlist_nulls_entry(link, type, member) container_of(link, type, member)
#define hlist_nulls_for_each_entry(entry, link, head, member) \
	for ((link) = (head)->first; \
	     !is_a_nulls(link) && ((entry) = container_of(link, __typeof__(*(entry)), member), 1); \
	     (link) = (link)->next)
#define hlist_nulls_for_each_entry_rcu(entry, link, head, member) hlist_nulls_for_each_entry(entry, link, head, member)

/* Trees */
#define rb_entry(node, type, member) container_of(node, type, member)
#define rb_entry_safe(node, type, member) hlist_entry_safe(node, type, member)
#define rb_parent(node) ((struct rb_node *)((node)->__rb_parent_color & ~3UL))
#define RB_EMPTY_ROOT(root) (!(root)->rb_node)
#define RB_EMPTY_NODE(node) ((node)->__rb_parent_color == (unsigned long)(node))
#define rb_first_cached(root) ((root)->rb_leftmost)
#define __child(node, is_right) ((is_right) ? (node)->rb_right : (node)->rb_left)
static struct rb_node *__outermost(struct rb_node *node, bool is_right)
{
	while (node && __child(node, is_right))
		node = __child(node, is_right);
	return node;
}
static struct rb_node *__neighbour(const struct rb_node *node, bool is_right)
{
	if (RB_EMPTY_NODE(node))
		return NULL;
	if (__child(node, is_right))
		return __outermost(__child(node, is_right), !is_right);
	while (rb_parent(node) && __child(rb_parent(node), is_right) == node)
		node = rb_parent(node);
	return rb_parent(node);
}
#define rb_first(root) __outermost((root)->rb_node, false)
#define rb_last(root) __outermost((root)->rb_node, true)
#define rb_next(node) __neighbour(node, true)
#define rb_prev(node) __neighbour(node, false)
#define xa_is_value(entry) ((unsigned long)(entry) & 1)
#define __is_xarray_node(entry) (((unsigned long)(entry) & 3) == 2 && (unsigned long)(entry) > 4096)
static void *xa_load(const struct xarray *array, unsigned long index)
{
	void *entry = array->xa_head;
	const struct xa_node *node = entry - 2;
	const size_t width = ARRAY_SIZE(node->slots);
	if (__is_xarray_node(entry) ? index >> node->shift >= width : index)
		return NULL;
	while (__is_xarray_node(entry)) {
		node = entry - 2;
		entry = node->slots[(index >> node->shift) % width];
		/* An entry that covers several slots is in the first of them. */
		if (((unsigned long)entry & 3) == 2 && (unsigned long)entry >> 2 < width)
			entry = node->slots[(unsigned long)entry >> 2];
	}
	return ((unsigned long)entry & 3) == 2 ? NULL : entry;
}
/* The first entry of a maple tree that covers INDEX or lies after it. */
static void *__maple_find(const struct maple_tree *tree, unsigned long index)
{
	for (;;) {
		void *entry = tree->ma_root;
		unsigned long last = ULONG_MAX;
		if (!__is_xarray_node(entry))
			return index ? NULL : entry;
		for (int type = -1; entry && type != maple_leaf_64;) {
			const struct maple_node *node = (void *)((unsigned long)entry & ~255UL);
			type = (unsigned long)entry >> 3 & 15;
			bool has_gaps = type == maple_arange_64;
			size_t place = 0, count = has_gaps ? ARRAY_SIZE(node->ma64.pivot) : ARRAY_SIZE(node->mr64.pivot);
			for (; place < count && (node->mr64.pivot[place] || !place); place++)
				if (index <= node->mr64.pivot[place]) {
					last = node->mr64.pivot[place];
					break;
				}
			entry = has_gaps ? node->ma64.slot[place] : node->mr64.slot[place];
		}
		if (entry || last == ULONG_MAX)
			return entry;
		index = last + 1;
	}
}
#define radix_tree_lookup(root, index) xa_load(root, index)
static void *idr_find(const struct idr *idr, unsigned long id) { return xa_load(&idr->idr_rt, id - idr->idr_base); }
