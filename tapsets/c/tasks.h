/* Tasks */
#define current (get_current())
static struct task_struct *get_current(void) { return __script(struct task_struct *, "__builtin_task"); }
extern struct task_struct init_task;
extern struct pid_namespace init_pid_ns;
extern struct user_namespace init_user_ns;
#define TASK_COMM_LEN 16
#define TASK_RUNNING 0
#define TASK_INTERRUPTIBLE 1
#define TASK_UNINTERRUPTIBLE 2
#define __TASK_STOPPED 4
#define __TASK_TRACED 8
#define EXIT_DEAD 0x10
#define EXIT_ZOMBIE 0x20
#define TASK_PARKED 0x40
#define TASK_DEAD 0x80
#define TASK_WAKEKILL 0x100
#define TASK_WAKING 0x200
#define TASK_NOLOAD 0x400
#define TASK_NEW 0x800
#define TASK_KILLABLE (TASK_WAKEKILL | TASK_UNINTERRUPTIBLE)
#define TASK_STOPPED (TASK_WAKEKILL | __TASK_STOPPED)
#define TASK_TRACED (__TASK_TRACED)
#define TASK_IDLE (TASK_UNINTERRUPTIBLE | TASK_NOLOAD)
#define TASK_NORMAL (TASK_INTERRUPTIBLE | TASK_UNINTERRUPTIBLE)
#define TASK_REPORT 0x7f
#define PF_VCPU 1
#define PF_IDLE 2
#define PF_EXITING 4
#define PF_IO_WORKER 0x10
#define PF_WQ_WORKER 0x20
#define PF_FORKNOEXEC 0x40
#define PF_SUPERPRIV 0x100
#define PF_DUMPCORE 0x200
#define PF_SIGNALED 0x400
#define PF_MEMALLOC 0x800
#define PF_NOFREEZE 0x8000
#define PF_KSWAPD 0x20000
#define PF_KTHREAD 0x200000
#define PF_RANDOMIZE 0x400000
#define MAX_NICE 19
#define MIN_NICE (-20)
#define MAX_RT_PRIO 100
#define MAX_PRIO 140
#define DEFAULT_PRIO 120
#define NICE_TO_PRIO(nice) ((nice) + DEFAULT_PRIO)
#define PRIO_TO_NICE(priority) ((priority) - DEFAULT_PRIO)
#define __member_state __state
#define task_pid_nr(task) ((task)->pid)
#define task_tgid_nr(task) ((task)->tgid)
#define task_ppid_nr(task) ((task)->real_parent->tgid)
#define task_pid(task) ((task)->thread_pid)
#define task_tgid(task) ((task)->signal->pids[PIDTYPE_TGID])
#define task_pgrp(task) ((task)->signal->pids[PIDTYPE_PGID])
#define task_session(task) ((task)->signal->pids[PIDTYPE_SID])
static struct pid_namespace *ns_of_pid(const struct pid *pid) { return pid ? pid->numbers[pid->level].ns : NULL; }
#define task_active_pid_ns(task) ns_of_pid(task_pid(task))
static pid_t pid_nr(const struct pid *pid) { return pid ? pid->numbers[0].nr : 0; }
static pid_t pid_nr_ns(const struct pid *pid, const struct pid_namespace *space)
{
	bool is_seen = pid && space->level <= pid->level && pid->numbers[space->level].ns == space;
	return is_seen ? pid->numbers[space->level].nr : 0;
}
static pid_t pid_vnr(const struct pid *pid) { return pid_nr_ns(pid, task_active_pid_ns(current)); }
#define task_pid_vnr(task) pid_vnr(task_pid(task))
#define task_tgid_vnr(task) pid_vnr(task_tgid(task))
#define task_pgrp_vnr(task) pid_vnr(task_pgrp(task))
#define task_session_vnr(task) pid_vnr(task_session(task))
#define task_pid_nr_ns(task, space) pid_nr_ns(task_pid(task), space)
#define task_tgid_nr_ns(task, space) pid_nr_ns(task_tgid(task), space)
#define task_pgrp_nr_ns(task, space) pid_nr_ns(task_pgrp(task), space)
#define task_session_nr_ns(task, space) pid_nr_ns(task_session(task), space)
static struct pid *find_pid_ns(int number, const struct pid_namespace *space) { return idr_find(&space->idr, number); }
static struct pid *find_vpid(int number) { return find_pid_ns(number, task_active_pid_ns(current)); }
static struct task_struct *pid_task(const struct pid *pid, int type)
{
	return pid ? __owner_or_null(pid->tasks[type].first,
				     offsetof(struct task_struct, pid_links) + type * sizeof(struct hlist_node))
		   : NULL;
}
#define find_task_by_vpid(number) pid_task(find_vpid(number), PIDTYPE_PID)
#define find_task_by_pid_ns(number, space) pid_task(find_pid_ns(number, space), PIDTYPE_PID)
#define pid_alive(task) (task_pid(task) != NULL)
#define thread_group_leader(task) ((task)->exit_signal >= 0)
#define same_thread_group(first, second) ((first)->signal == (second)->signal)
#define get_nr_threads(task) ((task)->signal->nr_threads)
#define is_idle_task(task) (!!((task)->flags & PF_IDLE))
#define task_is_running(task) ((task)->__state == TASK_RUNNING)
#define task_nice(task) PRIO_TO_NICE((task)->static_prio)
#define task_prio(task) ((task)->prio - MAX_RT_PRIO)
#define rt_task(task) ((task)->prio < MAX_RT_PRIO)
static unsigned int task_cpu(const struct task_struct *task) { return __script(long, "task_cpu", task); }
#define task_thread_info(task) (&(task)->thread_info)
#define current_thread_info() task_thread_info(current)
#define task_stack_page(task) ((task)->stack)
#define current_pt_regs() task_pt_regs(current)
#define task_rlimit(task, limit) ((task)->signal->rlim[limit].rlim_cur)
#define rlimit(limit) task_rlimit(current, limit)
#define get_task_comm(buffer, task) (strncpy(buffer, (task)->comm, TASK_COMM_LEN))
static char task_state_to_char(const struct task_struct *task)
{
	unsigned int state = task->__state;
	return (state & TASK_IDLE) == TASK_IDLE ? 'I' : "RSDTtXZP"[fls((state | task->exit_state) & TASK_REPORT)];
}
#define next_task(task) list_entry((task)->tasks.next, struct task_struct, tasks)
#define for_each_process(task) for ((task) = &init_task; ((task) = next_task(task)) != &init_task;)
#define for_each_thread(task, thread) list_for_each_entry(thread, &(task)->signal->thread_head, thread_node)
#define for_each_process_thread(task, thread) for_each_process(task) for_each_thread(task, thread)
static struct task_struct *next_thread(const struct task_struct *task)
{
	const struct list_head *next = task->thread_node.next;
	return list_entry(next == &task->signal->thread_head ? next->next : next, struct task_struct, thread_node);
}
#define do_each_thread(task, thread) for ((task) = &init_task; ((thread) = (task) = next_task(task)) != &init_task;) do
#define while_each_thread(task, thread) while (((thread) = next_thread(thread)) != (task))
#define utsname() (&current->nsproxy->uts_ns->name)
#define task_dfl_cgroup(task) ((task)->cgroups->dfl_cgrp)
#define task_css(task, subsystem) ((task)->cgroups->subsys[subsystem])
#define task_cgroup(task, subsystem) (task_css(task, subsystem)->cgroup)
#define cgroup_id(cgroup) ((cgroup)->kn->id)
#define cgroup_name(cgroup, to, size) \
	strlcpy(to, __either((cgroup)->kn->parent, (cgroup)->kn->__parent) ? (cgroup)->kn->name : "/", size)
static int cgroup_path(const struct cgroup *cgroup, char *to, size_t size)
{
	__text path = "";
	for (; cgroup->self.parent; cgroup = cgroup->self.parent->cgroup)
		path = __format("/%s%s", cgroup->kn->name, path);
	return __put_text(to, size, __text_length(path) ? path : (__text)"/");
}
#define test_tsk_thread_flag(task, flag) test_bit(flag, &task_thread_info(task)->flags)
#define test_thread_flag(flag) test_tsk_thread_flag(current, flag)
#define in_compat_syscall() _stp_is_compat_task()

/* References
 * A checked read needs none, so none is taken.  Giving one up is refused unless the same function
 * takes one. */
static struct task_struct *get_task_struct(struct task_struct *task) { return task; }
static struct task_struct *get_pid_task(const struct pid *pid, int type) { return pid_task(pid, type); }
#define put_task_struct(task) (__release(put_task_struct, get_task_struct, get_pid_task), (void)(task))
static struct pid *find_get_pid(int number) { return find_vpid(number); }
#define put_pid(pid) (__release(put_pid, find_get_pid), (void)(pid))
static struct mm_struct *get_task_mm(const struct task_struct *task) { return task->flags & PF_KTHREAD ? NULL : task->mm; }
#define mmput(mm) (__release(mmput, get_task_mm), (void)(mm))
static const struct cred *get_task_cred(const struct task_struct *task) { return task->real_cred; }
#define put_cred(cred) (__release(put_cred, get_task_cred), (void)(cred))
static struct file *fget(unsigned int descriptor)
{
	struct file *file = fcheck(descriptor);
	return file && file->f_flags & O_PATH ? NULL : file;
}
static struct file *get_file(struct file *file) { return file; }
static struct file *get_mm_exe_file(const struct mm_struct *mm) { return mm->exe_file; }
#define fput(file) (__release(fput, fget, get_file, get_mm_exe_file, sockfd_lookup), (void)(file))
static struct dentry *dget(struct dentry *dentry) { return dentry; }
static struct dentry *dget_parent(const struct dentry *dentry) { return dentry->d_parent; }
#define dput(dentry) (__release(dput, dget, dget_parent), (void)(dentry))
static void path_get(const struct path *path) {}
#define path_put(path) (__release(path_put, path_get), (void)(path))
#define sockfd_put(socket) (__release(sockfd_put, sockfd_lookup), (void)(socket))

/* Credentials */
#define __task_cred(task) ((task)->real_cred)
#define current_cred() (current->cred)
#define current_real_cred() (current->real_cred)
#define current_user_ns() (current_cred()->user_ns)
#define current_uid() (current_cred()->uid)
#define current_gid() (current_cred()->gid)
#define current_euid() (current_cred()->euid)
#define current_egid() (current_cred()->egid)
#define current_suid() (current_cred()->suid)
#define current_fsuid() (current_cred()->fsuid)
#define current_fsgid() (current_cred()->fsgid)
#define task_uid(task) (__task_cred(task)->uid)
#define task_euid(task) (__task_cred(task)->euid)
#define task_cred_xxx(task, member) (__task_cred(task)->member)
#define __kuid_val(id) ((id).val)
#define __kgid_val(id) ((id).val)
#define KUIDT_INIT(value) ((kuid_t){ value })
#define KGIDT_INIT(value) ((kgid_t){ value })
#define GLOBAL_ROOT_UID (KUIDT_INIT(0))
#define uid_eq(first, second) ((first).val == (second).val)
#define gid_eq(first, second) ((first).val == (second).val)
static u32 __map_id(const struct uid_gid_map *map, u32 id, u32 unmapped)
{
	u32 count = map->nr_extents;
	const struct uid_gid_extent *extent = count <= ARRAY_SIZE(map->extent) ? map->extent : map->forward;
	for (; count--; extent++)
		if (id - extent->lower_first < extent->count)
			return id - extent->lower_first + extent->first;
	return unmapped;
}
#define from_kuid(space, id) __map_id(&(space)->uid_map, (id).val, -1)
#define from_kgid(space, id) __map_id(&(space)->gid_map, (id).val, -1)
#define from_kuid_munged(space, id) __map_id(&(space)->uid_map, (id).val, 65534)
#define from_kgid_munged(space, id) __map_id(&(space)->gid_map, (id).val, 65534)
#define cap_raised(set, capability) test_bit(capability, &(set))

/* Signals */
#define _NSIG 64
#define sigmask(number) (1UL << ((number) - 1))
#define sigismember(set, number) test_bit((number) - 1, (set)->sig)
#define sigisemptyset(set) (!(set)->sig[0])
#define fatal_signal_pending(task) sigismember(&(task)->pending.signal, SIGKILL)
static int send_sig(int number, const struct task_struct *task, int is_privileged)
{
	if (task != current)
		__fail("BPF sends signals only to the current task");
	return __script(int, "__builtin_raise", number);
}
#define force_sig(number, ...) ((void)send_sig(number, current, 1))

/* CPUs */
extern unsigned long __per_cpu_offset[];
extern unsigned int nr_cpu_ids;
extern unsigned long __cpu_online_mask[];
extern unsigned long __cpu_possible_mask[];
#define NR_CPUS (CONFIG_NR_CPUS)
static int smp_processor_id(void) { return __script(int, "__builtin_cpu"); }
#define raw_smp_processor_id() smp_processor_id()
#define get_cpu() smp_processor_id()
#define put_cpu() barrier()
#define cpu_online_mask ((const struct cpumask *)__cpu_online_mask)
#define cpu_possible_mask ((const struct cpumask *)__cpu_possible_mask)
#define cpumask_bits(mask) ((mask)->bits)
#define cpumask_test_cpu(cpu, mask) test_bit(cpu, cpumask_bits(mask))
#define cpumask_first(mask) find_first_bit(cpumask_bits(mask), nr_cpu_ids)
#define cpu_online(cpu) cpumask_test_cpu(cpu, cpu_online_mask)
#define for_each_cpu(cpu, mask) for_each_set_bit(cpu, cpumask_bits(mask), nr_cpu_ids)
#define for_each_online_cpu(cpu) for_each_cpu(cpu, cpu_online_mask)
#define for_each_possible_cpu(cpu) for_each_cpu(cpu, cpu_possible_mask)
static unsigned int cpumask_weight(const struct cpumask *mask)
{
	unsigned int cpu, count = 0;
	for_each_cpu(cpu, mask)
		count++;
	return count;
}
#define num_online_cpus() cpumask_weight(cpu_online_mask)
#define num_possible_cpus() cpumask_weight(cpu_possible_mask)
#define DECLARE_PER_CPU(type, name) extern __typeof__(type) name
#define DECLARE_PER_CPU_SHARED_ALIGNED(type, name) DECLARE_PER_CPU(type, name)
#define per_cpu_offset(cpu) (__per_cpu_offset[cpu])
#define per_cpu_ptr(pointer, cpu) ((__typeof__(&*(pointer)))((unsigned long)(pointer) + per_cpu_offset(cpu)))
#define per_cpu(variable, cpu) (*per_cpu_ptr(&(variable), cpu))
#define this_cpu_ptr(pointer) per_cpu_ptr(pointer, smp_processor_id())
#define raw_cpu_ptr(pointer) this_cpu_ptr(pointer)
#define this_cpu_read(variable) per_cpu(variable, smp_processor_id())
#define __this_cpu_read(variable) this_cpu_read(variable)
#define raw_cpu_read(variable) this_cpu_read(variable)
extern struct rq runqueues;
extern int numa_node;
#define cpu_rq(cpu) (&per_cpu(runqueues, cpu))
#define this_rq() cpu_rq(smp_processor_id())
#define task_rq(task) cpu_rq(task_cpu(task))
#define cpu_curr(cpu) (cpu_rq(cpu)->curr)
#define cpu_to_node(cpu) per_cpu(numa_node, cpu)
#define numa_node_id() cpu_to_node(smp_processor_id())
extern struct kernel_cpustat kernel_cpustat;
extern struct kernel_stat kstat;
#define kcpustat_cpu(cpu) per_cpu(kernel_cpustat, cpu)
#define kstat_cpu(cpu) per_cpu(kstat, cpu)
#define PREEMPT_MASK 0xff
#define SOFTIRQ_OFFSET 0x100
#define SOFTIRQ_MASK 0xff00
#define HARDIRQ_MASK 0xf0000
#define NMI_MASK 0xf00000
#define in_hardirq() (preempt_count() & HARDIRQ_MASK)
#define in_irq() in_hardirq()
#define in_softirq() (preempt_count() & SOFTIRQ_MASK)
#define in_serving_softirq() (preempt_count() & SOFTIRQ_OFFSET)
#define in_nmi() (preempt_count() & NMI_MASK)
#define in_interrupt() (preempt_count() & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_MASK))
#define in_task() (!(preempt_count() & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET)))
extern unsigned long avenrun[3];
#define FSHIFT 11
#define FIXED_1 (1 << FSHIFT)
#define LOAD_INT(load) ((load) >> FSHIFT)
#define LOAD_FRAC(load) LOAD_INT(((load) & (FIXED_1 - 1)) * 100)

/* Symbols */
#define KSYM_NAME_LEN 512
#define KSYM_SYMBOL_LEN 640
#define MODULE_NAME_LEN 56
/* NAME must be a literal. */
static unsigned long kallsyms_lookup_name(__text name) { return __script(long, "__builtin_kernel_symbol", name); }
static int sprint_symbol(char *to, unsigned long address) { return sprintf(to, "%pS", address); }
static int sprint_symbol_no_offset(char *to, unsigned long address) { return sprintf(to, "%ps", address); }

/* Time */
#define MSEC_PER_SEC 1000L
#define USEC_PER_MSEC 1000L
#define NSEC_PER_USEC 1000L
#define USEC_PER_SEC 1000000L
#define NSEC_PER_MSEC 1000000L
#define NSEC_PER_SEC 1000000000L
#define USER_HZ 100
#define HZ (CONFIG_HZ)
/* For a kernel whose configuration is not installed. */
#define CONFIG_HZ (__tick_rate())
static int __tick_rate(void) { return __script(int, "HZ"); }
#define TICK_NSEC ((NSEC_PER_SEC + HZ / 2) / HZ)
#define INITIAL_JIFFIES ((unsigned long)(unsigned int)(-300 * HZ))
static u64 get_jiffies_64(void) { return __script(u64, "__builtin_jiffies"); }
#define jiffies (get_jiffies_64())
#define jiffies_64 (get_jiffies_64())
static unsigned int jiffies_to_msecs(unsigned long ticks) { return DIV_ROUND_UP(ticks * MSEC_PER_SEC, HZ); }
static unsigned int jiffies_to_usecs(unsigned long ticks) { return ticks * USEC_PER_SEC / HZ; }
static u64 jiffies_to_nsecs(unsigned long ticks) { return jiffies_to_usecs(ticks) * NSEC_PER_USEC; }
static long jiffies_to_clock_t(unsigned long ticks) { return ticks * USER_HZ / HZ; }
static unsigned long msecs_to_jiffies(unsigned int time) { return DIV_ROUND_UP((u64)time * HZ, MSEC_PER_SEC); }
static unsigned long usecs_to_jiffies(unsigned int time) { return DIV_ROUND_UP((u64)time * HZ, USEC_PER_SEC); }
static u64 nsec_to_clock_t(u64 time) { return time / (NSEC_PER_SEC / USER_HZ); }
#define time_after(a, b) ((long)((b) - (a)) < 0)
#define time_before(a, b) time_after(b, a)
#define time_after_eq(a, b) (!time_before(a, b))
#define time_before_eq(a, b) (!time_after(a, b))
static ktime_t ktime_get(void) { return __script(s64, "__builtin_monotonic_time"); }
static ktime_t ktime_get_boottime(void) { return __script(s64, "__builtin_boot_time"); }
static ktime_t ktime_get_real(void) { return __script(s64, "gettimeofday_ns"); }
#define ktime_get_ns() ((u64)ktime_get())
#define ktime_get_mono_fast_ns() ktime_get_ns()
#define ktime_get_boottime_ns() ((u64)ktime_get_boottime())
#define ktime_get_boot_ns() ktime_get_boottime_ns()
#define ktime_get_real_ns() ((u64)ktime_get_real())
#define ktime_get_seconds() (ktime_get() / NSEC_PER_SEC)
#define ktime_get_boottime_seconds() (ktime_get_boottime() / NSEC_PER_SEC)
#define ktime_get_real_seconds() (ktime_get_real() / NSEC_PER_SEC)
#define get_seconds() ktime_get_real_seconds()
#define sched_clock() ktime_get_ns()
#define local_clock() ktime_get_ns()
#define cpu_clock(cpu) ktime_get_ns()
static cycles_t get_cycles(void) { return __script(u64, "get_cycles"); }
#define ktime_set(seconds, nanoseconds) ((ktime_t)((seconds) * NSEC_PER_SEC + (nanoseconds)))
#define ktime_add(a, b) ((a) + (b))
#define ktime_sub(a, b) ((a) - (b))
#define ktime_add_ns(time, nanoseconds) ((time) + (nanoseconds))
#define ktime_after(a, b) ((a) > (b))
#define ktime_before(a, b) ((a) < (b))
static int ktime_compare(ktime_t first, ktime_t second) { return (first > second) - (first < second); }
#define ktime_to_ns(time) ((s64)(time))
#define ktime_to_us(time) ((s64)(time) / NSEC_PER_USEC)
#define ktime_to_ms(time) ((s64)(time) / NSEC_PER_MSEC)
#define ns_to_ktime(time) ((ktime_t)(time))
#define ktime_us_delta(later, earlier) ktime_to_us((later) - (earlier))
#define ktime_ms_delta(later, earlier) ktime_to_ms((later) - (earlier))
struct timespec {
	long tv_sec, tv_nsec;
};
struct timeval {
	long tv_sec, tv_usec;
};
static struct timespec64 ns_to_timespec64(s64 time)
{
	s64 seconds = time / NSEC_PER_SEC - (time % NSEC_PER_SEC < 0);
	return (struct timespec64){ seconds, time - seconds * NSEC_PER_SEC };
}
#define ktime_to_timespec64(time) ns_to_timespec64(time)
static s64 timespec64_to_ns(const struct timespec64 *time) { return ktime_set(time->tv_sec, time->tv_nsec); }
#define timespec_to_ns(time) timespec64_to_ns((const void *)(time))
static void ktime_get_ts64(struct timespec64 *time) { *time = ns_to_timespec64(ktime_get()); }
static void ktime_get_real_ts64(struct timespec64 *time) { *time = ns_to_timespec64(ktime_get_real()); }
static void ktime_get_boottime_ts64(struct timespec64 *time) { *time = ns_to_timespec64(ktime_get_boottime()); }
#define getnstimeofday(time) ktime_get_real_ts64((void *)(time))
static void do_gettimeofday(struct timeval *time)
{
	s64 now = ktime_get_real() / NSEC_PER_USEC;
	*time = (struct timeval){ now / USEC_PER_SEC, now % USEC_PER_SEC };
}
/* Counts in eras of 400 years, whose years start in March. */
static void time64_to_tm(time64_t time, int offset, struct tm *parts)
{
	long days = (time + offset) / 86400 - ((time + offset) % 86400 < 0), second = time + offset - 86400 * days;
	long since = days + 719468, era = (since - (since < 0) * 146096) / 146097, day = since - 146097 * era;
	long year = (day - day / 1460 + day / 36524 - day / 146096) / 365;
	day -= 365 * year + year / 4 - year / 100;
	long month = (5 * day + 2) / 153;
	bool is_leap = year % 4 == 0 && (year % 100 || !year);
	*parts = (struct tm){ .tm_sec = second % 60, .tm_min = second / 60 % 60, .tm_hour = second / 3600,
			      .tm_mday = day - (153 * month + 2) / 5 + 1, .tm_mon = (month + 2) % 12,
			      .tm_year = year + 400 * era + (month >= 10) - 1900, .tm_wday = (days % 7 + 11) % 7,
			      .tm_yday = month >= 10 ? day - 306 : day + 59 + is_leap };
}
#define time_to_tm(time, offset, parts) time64_to_tm(time, offset, parts)
#define timer_pending(timer) (!hlist_unhashed(&(timer)->entry))
static void udelay(unsigned long time) { __script(void, "udelay", time); }
#define mdelay(time) udelay((time) * 1000UL)
#define ndelay(time) udelay(DIV_ROUND_UP(time, 1000))
