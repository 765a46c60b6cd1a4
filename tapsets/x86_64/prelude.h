/* x86-64 */
#define __x86_64__ 1
#define PAGE_SHIFT 12
#define L1_CACHE_BYTES 64
#define THREAD_SIZE (PAGE_SIZE << (IS_ENABLED(CONFIG_KASAN) ? 3 : 2))
#define TASK_SIZE ((1UL << 47) - PAGE_SIZE)
#define __START_KERNEL_map 0xffffffff80000000UL
extern unsigned long page_offset_base;
extern unsigned long vmemmap_base;
extern unsigned long phys_base;
#define PAGE_OFFSET (page_offset_base)
#define vmemmap ((struct page *)vmemmap_base)
#define __va(address) ((void *)((unsigned long)(address) + PAGE_OFFSET))
#define __pa(address) __physical((unsigned long)(address))
static unsigned long __physical(unsigned long address)
{
	return address >= __START_KERNEL_map ? address - __START_KERNEL_map + phys_base : address - PAGE_OFFSET;
}
static int preempt_count(void)
{
	return this_cpu_read(__either(pcpu_hot.preempt_count, __preempt_count)) & INT_MAX;
}
#define task_pt_regs(task) ((struct pt_regs *)(task_stack_page(task) + THREAD_SIZE - 16 * IS_ENABLED(CONFIG_X86_FRED)) - 1)
#define current_pt_regs() task_pt_regs(current)
#define instruction_pointer(registers) ((registers)->ip)
#define kernel_stack_pointer(registers) ((registers)->sp)
#define user_stack_pointer(registers) ((registers)->sp)
#define frame_pointer(registers) ((registers)->bp)
#define regs_return_value(registers) ((registers)->ax)
#define user_mode(registers) (((registers)->cs & 3) != 0)
#define syscall_get_nr(task, registers) ((int)(registers)->orig_ax)
#define syscall_get_return_value(task, registers) ((long)(registers)->ax)
