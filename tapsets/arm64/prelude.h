/* arm64 */
#define __aarch64__ 1
#define PAGE_SHIFT (IS_ENABLED(CONFIG_ARM64_64K_PAGES) ? 16 : IS_ENABLED(CONFIG_ARM64_16K_PAGES) ? 14 : 12)
#define L1_CACHE_BYTES 64
#define THREAD_SIZE (PAGE_SHIFT == 16 ? PAGE_SIZE : 16384UL << IS_ENABLED(CONFIG_KASAN))
#define TASK_SIZE (1UL << CONFIG_ARM64_VA_BITS)
extern long memstart_addr;
extern unsigned long kimage_voffset;
#define PAGE_OFFSET (-(1UL << CONFIG_ARM64_VA_BITS))
#define vmemmap (__first_mapped_page - (memstart_addr >> PAGE_SHIFT))
#define __va(address) ((void *)(((unsigned long)(address) - memstart_addr) | PAGE_OFFSET))
#define __pa(address) __physical((unsigned long)(address))
static unsigned long __physical(unsigned long address)
{
	return address - PAGE_OFFSET < -PAGE_OFFSET / 2 ? address - PAGE_OFFSET + memstart_addr : address - kimage_voffset;
}
/* The page that PAGE_OFFSET maps.  This needs none of the kernel's variables, which Debian's does not list. */
#define __first_mapped_page ((struct page *)(LINUX_VERSION_CODE < KERNEL_VERSION(6, 9, 0) ? 0 - (-PAGE_OFFSET >> PAGE_SHIFT) * sizeof(struct page) : -(1UL << 30) - (-PAGE_OFFSET - (1UL << (CONFIG_ARM64_VA_BITS > 48 ? 47 : CONFIG_ARM64_VA_BITS - 1)) >> PAGE_SHIFT) * sizeof(struct page)))
#define page_address(page) ((void *)(PAGE_OFFSET + ((unsigned long)((page) - __first_mapped_page) << PAGE_SHIFT)))
#define virt_to_page(address) (__first_mapped_page + ((unsigned long)(address) - PAGE_OFFSET >> PAGE_SHIFT))
static int preempt_count(void) { return current->thread_info.preempt.count; }
#define task_pt_regs(task) ((struct pt_regs *)(task_stack_page(task) + THREAD_SIZE) - 1)
#define current_pt_regs() task_pt_regs(current)
#define instruction_pointer(registers) ((registers)->pc)
#define kernel_stack_pointer(registers) ((registers)->sp)
#define user_stack_pointer(registers) ((registers)->sp)
#define frame_pointer(registers) ((registers)->regs[29])
#define regs_return_value(registers) ((registers)->regs[0])
#define user_mode(registers) (((registers)->pstate & 15) == 0)
#define syscall_get_nr(task, registers) ((int)(registers)->syscallno)
#define syscall_get_return_value(task, registers) ((long)(registers)->regs[0])
